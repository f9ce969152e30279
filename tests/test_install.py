"""The set-up, on platforms that are only imitated here."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def make(folder, *words):
    shutil.copy(ROOT / "pyproject.toml", folder)
    command = ["make", "-f", ROOT / "Makefile", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@needs_make
def test_an_old_python_is_named_and_leaves_nothing(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 9, 0)")
    done = make(tmp_path, "demo", "PYTHON=PYTHONPATH=. python3 -B")
    assert (done.returncode, "needs Python 3.14 or later" in done.stdout) == (2, True)
    assert not (tmp_path / ".venv").exists()


@needs_make
def test_make_finds_the_programs_on_windows(tmp_path):
    commands = make(tmp_path, "--dry-run", "demo", "OS=Windows_NT").stdout
    assert '.venv/Scripts/python -m pip install --quiet --editable "."' in commands
    assert ".venv/bin" not in commands
