import ast
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "common": {"common"},
    "envs": {"common", "envs"},
    "agents": {"common", "agents"},
    "train": {"common", "agents", "train"},
}


def trees(folder):
    return {path: ast.parse(path.read_text()) for path in (ROOT / folder).rglob("*.py")}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    reached = set()
    for path, tree in trees(folder).items():
        package = ("tweann", *path.relative_to(ROOT).parts[:-1])
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
                start = package[: len(package) + 1 - level] if level else ()
                names = [
                    ".".join(filter(None, [*start, module, alias.name])) for alias in node.names
                ]
                reached |= {name.split(".")[1] for name in names if name.startswith("tweann.")}
    assert reached & MAY_IMPORT.keys() == MAY_IMPORT[folder]


@pytest.mark.parametrize("folder", ["agents", "train"])
def test_trainers_use_only_the_standard_env_api(folder):
    nodes = (node for tree in trees(folder).values() for node in ast.walk(tree))
    assert not {node.attr for node in nodes if isinstance(node, ast.Attribute)} & {
        "unwrapped",
        "task",
    }


def test_importing_loads_nothing_heavy():
    code = "import sys, tweann; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"numba", "pygame", "py4j", "cma", "matplotlib", "pydantic", "scipy"}
    assert not heavy & set(loaded.stdout.split())


@pytest.mark.parametrize("name", ["tests", "benchmarks", "examples", "docs", "src"])
def test_the_checkouts_other_folders_are_not_in_the_package(name):
    assert find_spec(f"tweann.{name}") is None


def test_a_cached_kernel_follows_an_edit_of_another_file(tmp_path):
    for folder in ("src", "common"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (envs := tmp_path / "envs").mkdir()
    (envs / "__init__.py").write_text(
        "from ..common.jit import kernel\nfrom .rules import PRIZE\n"
        "@kernel\ndef prize():\n    return PRIZE\n"
    )

    def prize_and_cache_hits():
        code = "from tweann.envs import prize; print(prize(), len(prize.stats.cache_hits))"
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=tmp_path / "src", text=True).split()

    (envs / "rules.py").write_text("PRIZE = 1")
    assert [prize_and_cache_hits(), prize_and_cache_hits()] == [["1", "0"], ["1", "1"]]
    (envs / "rules.py").write_text("PRIZE = 22")
    assert prize_and_cache_hits() == ["22", "0"]
