import json
import os
import random
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from toys import DelayedCue, Scripted, answers_xor, timeless

from tweann.agents import AGENTS, load_policy
from tweann.train import evaluate, resume, train
from tweann.train.folder import RunFolder
from tweann.train.lock import exclusively

GRID = {"env": "KalyanGrid-v0", "env_kwargs": {"size": 4}, "progress": False}
FILES = {"config.json", "metrics.csv", "policy.json", "checkpoint.npz", "curve.png", "network.png"}
FILES |= {"diversity.csv", "species.png"}


@pytest.mark.parametrize("seed", range(2))
def test_neat_solves_xor(seed):
    run = train(
        "Xor-v0",
        "neat",
        episodes=1,
        seed=seed,
        callback=lambda run: answers_xor(run.policy),
        progress=False,
    )
    assert answers_xor(run.policy)


@pytest.mark.parametrize("agent", ["neat", "neat-behavior", "gradual", "auto"])
def test_defaults_solve_a_task_that_needs_memory(agent):
    run = train("DelayedCue-v0", agent, progress=False)
    assert run.ending == "target_return"
    assert evaluate(run.policy, "DelayedCue-v0").mean_return == 1


@pytest.mark.parametrize("agent", [name for name in AGENTS if name not in ("auto", "ppo")])
def test_each_agent_that_evolves_topologies_balances_the_poles(agent):
    steps = 100 if agent in ("neat-behavior", "neat-novelty") else 1000  # they seek variety
    options = {"target_return": steps, "max_episodes": 30_000, "progress": False}
    run = train("DoublePole-v0", agent, env_kwargs={"max_episode_steps": 1000}, **options)
    assert run.ending == "target_return"
    assert run.metrics[0]["best_fitness"] < steps


def test_without_recurrent_links_the_cue_is_lost():
    run = train(
        "DelayedCue-v0", "neat", settings={"recurrent_rate": 0}, generations=4, progress=False
    )
    assert evaluate(run.policy, "DelayedCue-v0", episodes=400).mean_return < 0.6


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_learns_the_gridworld(agent):
    run = train(**GRID, agent=agent, generations=25, episodes=100)
    assert (
        evaluate(run.policy, "KalyanGrid-v0", env_kwargs={"size": 4}, episodes=50_000).score > 0.8
    )


def test_a_function_with_dict_observations_trains():
    observations = spaces.Dict(noise=spaces.Box(-1, 1, (2,)), cue=spaces.Discrete(3))

    def make():
        return Scripted(
            observations, spaces.Discrete(3), lambda seen, action: float(seen["cue"] == action)
        )

    run = train(make, target_return=3, progress=False)
    assert [run.policy({"noise": np.zeros(2), "cue": cue}) for cue in range(3)] == [0, 1, 2]


def test_flat_fitness_is_survived_and_said(capsys):
    assert len(train(Scripted, "seamless", generations=50).metrics) == 50
    assert "flat" in capsys.readouterr().err


def test_a_run_folder_holds_the_run(tmp_path):
    run = train(**GRID, agent="neat-behavior", generations=3, episodes=20, out=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == FILES
    assert RunFolder(tmp_path).read_metrics() == run.metrics
    assert load_policy(tmp_path / "policy.json") == run.policy
    assert json.loads((tmp_path / "config.json").read_text())["settings"]["population"] == 150
    before = (tmp_path / "policy.json").read_bytes()
    with pytest.raises(ValueError, match="already holds a run"):
        train(**GRID, generations=1, out=tmp_path)
    assert (tmp_path / "policy.json").read_bytes() == before


def test_the_test_chooses_nothing_and_is_not_counted():
    few, many = (train(**GRID, generations=8, test_episodes=count) for count in (1, 500))
    assert few.policy == many.policy
    assert [row["episodes"] for row in few.metrics] == [row["episodes"] for row in many.metrics]


def test_episodes_grow_with_noise_and_stay_within_their_budget():
    rows = train(**GRID, agent="neat", max_episodes=60_000).metrics
    spent = np.diff([0] + [row["episodes"] for row in rows])
    assert spent[-1] > 3 * spent[0]
    assert 60_000 - 2 * spent[-1] < rows[-1]["episodes"] <= 60_000
    with pytest.raises(ValueError, match="max_episodes must cover one generation"):
        train(**GRID, max_episodes=3)


@pytest.mark.parametrize(
    ("env", "agent"), [("KalyanGrid-v0", "auto"), ("DelayedCue-v0", "neat-behavior")]
)
def test_the_result_is_the_same_for_any_number_of_jobs(env, agent):
    one, two = (
        train(env, agent, generations=4, episodes=9, jobs=jobs, progress=False) for jobs in (1, 2)
    )
    assert (timeless(one.metrics), one.policy) == (timeless(two.metrics), two.policy)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_run_resumed_three_times_equals_an_unbroken_one(tmp_path, agent, no_pictures):
    unbroken = train(**GRID, agent=agent, generations=12)
    train(**GRID, agent=agent, generations=3, out=tmp_path)
    for total in (4, 9, 12):
        run = resume(tmp_path, generations=total, progress=False)
    assert (timeless(run.metrics), run.policy) == (timeless(unbroken.metrics), unbroken.policy)


@pytest.mark.parametrize(
    ("agent", "stop"), [("neat-behavior", signal.SIGKILL), ("gradual", signal.SIGINT)]
)
def test_a_killed_run_resumes_exactly(tmp_path, agent, stop, no_pictures):
    command = [sys.executable, "-m", "tweann", "train", "KalyanGrid-v0", "--env", "size=4"]
    command += ["--agent", agent, "--generations", "99999", "--episodes", "5", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "metrics.csv").exists():
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(random.Random(agent).uniform(0, 0.2))
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    total = len(RunFolder(tmp_path).read_metrics()) + 150
    run = resume(tmp_path, generations=total, progress=False)
    unbroken = train(**GRID, agent=agent, generations=total, episodes=5)
    assert (timeless(run.metrics), run.policy) == (timeless(unbroken.metrics), unbroken.policy)
    assert {path.name for path in tmp_path.iterdir()} <= FILES


def test_an_env_that_raises_leaves_the_last_checkpoint_whole(tmp_path, no_pictures):
    steps = iter(range(1500))

    def failing():
        return gym.wrappers.TransformReward(
            gym.make("DelayedCue-v0"), lambda r: r + 0 / (1499 - next(steps))
        )

    with pytest.raises(ZeroDivisionError):
        train(failing, generations=30, out=tmp_path, progress=False)
    with pytest.raises(ValueError, match="pass it again as env="):
        resume(tmp_path)
    with pytest.raises(ValueError, match="the run had 2 observed values"):
        resume(tmp_path, env="CartPole-v1")
    run = resume(tmp_path, env=DelayedCue, progress=False)
    assert timeless(run.metrics) == timeless(
        train(DelayedCue, generations=30, progress=False).metrics
    )


def test_a_full_disk_is_named_and_leaves_the_last_checkpoint_whole(
    tmp_path, monkeypatch, no_pictures
):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    def fill_disk(run):
        monkeypatch.setattr(os, "fsync", full)

    train(**GRID, generations=2, out=tmp_path)
    before = (tmp_path / "checkpoint.npz").read_bytes()
    with pytest.raises(OSError, match=r"cannot write .*checkpoint.npz: No space left"):
        resume(tmp_path, generations=4, callback=fill_disk, progress=False)
    assert (tmp_path / "checkpoint.npz").read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} <= FILES


def test_resuming_refuses_what_would_change_or_harm_the_run(tmp_path, no_pictures):
    train(**GRID, agent="neat", generations=2, out=tmp_path)
    with exclusively(tmp_path), pytest.raises(ValueError, match="another process"):
        resume(tmp_path)
    with pytest.raises(ValueError, match="another env_kwargs"):
        resume(tmp_path, env_kwargs={"action_noise": 0.3})
    config = (tmp_path / "config.json").read_text()
    (tmp_path / "config.json").write_text(config.replace('"KalyanGrid-v0"', '"this:KalyanGrid-v0"'))
    with pytest.raises(ValueError, match="imports a module"):
        resume(tmp_path)
    assert "this" not in sys.modules
    (tmp_path / "config.json").write_text(config)
    sound = (tmp_path / "checkpoint.npz").read_bytes()
    for damaged in (b"", sound[:999], sound[:5000] + b"xx" + sound[5002:]):
        (tmp_path / "checkpoint.npz").write_bytes(damaged)
        with pytest.raises(ValueError, match=r"checkpoint.npz .* damaged"):
            resume(tmp_path)


def test_a_run_from_a_policy_starts_as_good_and_resumes(tmp_path, no_pictures):
    first = train("DelayedCue-v0", "neat", progress=False)
    train("DelayedCue-v0", "neat", start=first.policy, generations=1, out=tmp_path, progress=False)
    assert resume(tmp_path, generations=2, progress=False).metrics[0]["best_fitness"] == 1
