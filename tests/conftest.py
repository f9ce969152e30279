import gc
import os

os.environ["SDL_VIDEODRIVER"] = "dummy"

from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

import tweann  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks all that the test modules import


@pytest.fixture
def quick_studies(monkeypatch):
    """Studies run in this process and draw nothing. Gives the jobs that have run."""
    ran = []

    def run_here(_, tasks):
        for job, task in tasks:
            ran.append(job)
            try:
                yield job, task()
            except ValueError as error:
                yield job, error

    monkeypatch.setattr("tweann.train.study.runner.Executor.run", run_here)
    monkeypatch.setattr("tweann.train.study.report.draw_figures", lambda *_: [])
    return ran


@pytest.fixture
def held_open(monkeypatch):
    """A context in which a file cannot be replaced, as on Windows while a program has it open."""

    @contextmanager
    def holding(name, replace=Path.replace):
        def refusing(source, target):
            if target.name == name:
                raise PermissionError(13, "Access is denied")
            return replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", refusing)
            yield

    return holding


@pytest.fixture
def no_pictures(monkeypatch):
    for name in ("draw_curves", "draw_network", "draw_species", "draw_behaviors"):
        monkeypatch.setattr(f"tweann.train.plots.{name}", lambda *_, **__: None)
