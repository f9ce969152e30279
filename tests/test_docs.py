"""The manual's snippets and the examples work as pasted, and its links lead somewhere."""

import os
import re
import runpy
import shlex
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
import typer

from tweann.agents import NeatSettings
from tweann.train.cli import app
from tweann.train.screen.window import Window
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
    monkeypatch.syspath_prepend(ROOT / "examples")


def can_run(code):
    """A `py` block needs what may not be installed."""
    if "MarioAI" in code:
        return os.environ.get("TWEANN_MARIO_CLASSPATH")
    needs = {"TensorBoard": "tensorboard", "ParallelEnv": "pettingzoo"}
    return find_spec(next((needs[word] for word in needs if word in code), "stable_baselines3"))


@each_page
def test_snippets_run(page, monkeypatch, request):
    if page.name == "training.md":
        request.getfixturevalue("no_pictures")
    monkeypatch.setattr(Window, "closed", property(lambda _: True, lambda *_: None), raising=False)
    monkeypatch.setattr(
        "tweann.train.study.report.draw_figures", lambda *_: []
    )  # they take seconds
    for text in blocks(page, "toml"):
        Path("compare.toml").write_text(text)
    names = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(code, names)
    for code in blocks(page, "py"):
        compiled = compile(code, page, "exec")
        if can_run(code):
            exec(compiled, names)
    for line in "".join(blocks(page, "sh") + blocks(page, "bat")).replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True) or [""]
        if program.endswith("tweann"):
            run_command(*words)


def run_command(name, *words):
    """Windows close at once, and training is cut short."""
    group = typer.main.get_command(app)
    given = group.commands[name].make_context(name, list(words)).params
    if name == "study" and (given["scheduler"] or not Path(given["source"]).exists()):
        assert load_study(given["source"], quick=given["quick"])  # it needs a cluster, or minutes
    elif given.get("scheduler"):
        pass  # it parses; tests/train/test_workers.py has the cluster
    elif can_run("MarioAI") or not any("MarioAI" in word for word in words):
        is_short = name != "train" or (given["generations"] or 99) <= 20
        briefly = [] if is_short else ["--generations", "2"]
        assert not group.main([name, *words, *briefly], standalone_mode=False)


@each_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_example_of_a_users_env_learns_and_exports():
    rows = example("own_env")["run"].metrics
    assert rows[-1]["mean_fitness"] > rows[0]["mean_fitness"] / 2
    assert Path("thermostat_policy.py").exists()


def example(name):
    return runpy.run_path(ROOT / "examples" / f"{name}.py", run_name="__main__")


def test_the_examples_of_xor_and_a_table_learn(no_pictures):
    assert example("xor")["run"].ending == "target_return"
    assert example("table")["accuracy"] > 0.75


def test_the_flock_learns_to_fly(monkeypatch):
    monkeypatch.setattr(pygame.time, "Clock", lambda: SimpleNamespace(tick=lambda rate: None))
    run = example("flock")["run"]
    assert run.metrics[0]["best_fitness"] < run.metrics[-1]["best_fitness"] == 1000


def test_self_play_finds_the_winning_moves():
    left = example("self_play")["left"]
    assert np.delete(left, [3, 7]).tolist() == [0, 0, 0, 4, 4, 4, 8, 8]


def test_the_example_of_an_agent_is_short_and_meets_neat(quick_studies, capsys):
    assert len((ROOT / "examples" / "own_agent.py").read_text().splitlines()) < 60
    example("own_agent")
    assert "'agent': 'Climber', 'against': 'neat', 'pairs': 3" in capsys.readouterr().out


def test_the_page_for_neat_python_pairs_its_keys_with_real_settings():
    table = (ROOT / "docs" / "neat-python.md").read_text("utf-8").partition("## Settings")[2]
    for theirs, ours in re.findall(r"(?m)^\| (`.*) \| (.*) \|$", table):
        if setting := re.match(r"`(\w+)`", ours):
            assert setting[1] in NeatSettings.model_fields
        for key in re.findall(r"`(\w+)", theirs):
            with pytest.raises(ValueError, match=r"docs/neat-python\.md"):
                NeatSettings(**{key: 1})
