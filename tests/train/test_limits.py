"""Limits hold inside a generation, and a run that one ended goes on exactly."""

import time
from types import SimpleNamespace

import pytest
from faulty import Sign
from toys import timeless

from tweann.train import evaluate, limits, resume, train
from tweann.train.folder import RunFolder
from tweann.train.rollouts import allowance

QUIET = {"progress": False}
GRID = {"env": "KalyanGrid-v0", "env_kwargs": {"size": 4}, **QUIET}


pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.fixture
def slow(monkeypatch):
    """An env whose every step takes a second of a made-up clock."""

    class Slow(Sign):
        now = time.time()

        def step(self, action):
            Slow.now += 1
            return super().step(action)

    for module in (limits, allowance):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: Slow.now))
    monkeypatch.setattr(allowance, "_compiling", SimpleNamespace(done=False))
    monkeypatch.setattr("tweann.train.rollouts.inspection._SLOW_STEP", 0)
    return Slow


@pytest.mark.parametrize("agent", ["auto", "ppo"])
def test_a_run_that_max_steps_ended_extends_to_an_unbroken_one(tmp_path, agent):
    gradient = {"steps": 300}
    settings = gradient if agent == "ppo" else {"gradient": gradient}
    unbroken = train(**GRID, agent=agent, settings=settings, max_steps=12_000)
    first = train(**GRID, agent=agent, settings=settings, max_steps=6000, out=tmp_path)
    assert first.ending == "max_steps"
    assert 5000 < first.metrics[-1]["env_steps"] <= 6000
    assert resume(tmp_path, **QUIET).metrics == first.metrics
    run = resume(tmp_path, max_steps=12_000, **QUIET)
    assert (timeless(run.metrics), run.policy) == (timeless(unbroken.metrics), unbroken.policy)


def test_max_steps_ends_at_the_same_place_for_any_number_of_jobs():
    options = {"settings": {"gradient": {"steps": 100}}, "max_steps": 4000, **QUIET}
    one, two = (train("Sign-v0", jobs=jobs, **options) for jobs in (1, 2))
    assert (timeless(one.metrics), one.policy) == (timeless(two.metrics), two.policy)
    assert {row["gradient"] for row in one.metrics} == {0, 1}


def test_too_few_steps_are_refused():
    with pytest.raises(ValueError, match="max_steps must cover one generation"):
        train(**GRID, max_steps=5)


def test_max_seconds_cuts_a_generation_and_keeps_the_finished_ones(tmp_path, slow):
    clock = []
    options = {"out": tmp_path, "callback": lambda run: clock.append(slow.now), **QUIET}
    run = train(slow, max_seconds=250, **options)
    assert run.ending == "max_seconds"
    began = clock[0] - RunFolder(tmp_path).read_metrics()[0]["seconds"]
    assert 240 < slow.now - began < 255
    run = resume(tmp_path, env=slow, generations=6, **QUIET)
    assert timeless(run.metrics) == timeless(train(Sign, generations=6, **QUIET).metrics)


def test_a_first_generation_that_is_cut_is_said_to_have_trained_nothing(slow):
    with pytest.warns(UserWarning, match="untrained"):
        assert train(slow, max_seconds=1, **QUIET).metrics == []


def test_an_evaluation_plays_what_its_time_allows(slow, monkeypatch):
    policy = train(Sign, generations=1, **QUIET).policy
    monkeypatch.setattr("tweann.train.evaluation.time", limits.time)
    assert evaluate(policy, slow, max_seconds=100).episodes == 10


def test_a_long_generation_shows_its_progress_and_time_left(slow, monkeypatch):
    captions = []
    monkeypatch.setattr(
        "rich.progress.Progress.update", lambda *_, caption, **__: captions.append(caption)
    )
    train(slow, generations=1, episodes=2, settings={"population": 10})
    assert "generation 1, training: 10 of 20 episodes, 0:00:5" in " ".join(captions)
