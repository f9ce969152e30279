import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {"envs": {"envs"}, "agents": {"agents"}, "train": {"train", "agents"}}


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
