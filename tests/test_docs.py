"""The manual's snippets and the examples work as pasted, and its links lead somewhere."""

import os
import re
import runpy
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer

from tweann.train.cli import app
from tweann.train.study import load_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@each_page
def test_snippets_run(page):
    for text in blocks(page, "toml"):
        Path("compare.toml").write_text(text)
        assert load_study("compare.toml").conditions
    names = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(code, names)
    for code in blocks(page, "py"):  # these need what the tests do not install
        has_benchmark = os.environ.get("TWEANN_MARIO_CLASSPATH")
        can_run = has_benchmark if "MarioAI" in code else find_spec("stable_baselines3")
        compiled = compile(code, page, "exec")
        if can_run:
            exec(compiled, names)


@each_page
def test_commands_run(page):
    group = typer.main.get_command(app)
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True) or [""]
        if program != "tweann":
            continue
        is_endless = words[0] in ("play", "watch") and "--record" not in words
        if is_endless or words[0] in ("study", "report") or "Platformer-v0" in words or ":" in line:
            # These wait for a person, a cluster, a user's module or many minutes: only parse them.
            group.commands[words[0]].make_context(words[0], words[1:])
        else:
            assert not group.main(words, standalone_mode=False)


@each_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_example_of_a_users_env_learns_and_exports():
    example = runpy.run_path(ROOT / "examples" / "own_env.py", run_name="__main__")
    rows = example["run"].metrics
    assert rows[-1]["mean_fitness"] > rows[0]["mean_fitness"] / 2
    assert Path("thermostat_policy.py").exists()
