"""Stable-Baselines3 on our envs. Skipped without the `sb3` extra, which brings PyTorch."""

import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import data_equivalence

pytest.importorskip("stable_baselines3")

import numpy as np
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from tweann.envs.sb3 import NativeVecEnv

every_env = pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [
        ("KalyanGrid-v0", {}),
        ("ContinuousPursuit-v0", {}),
        ("ContinuousPursuit-v0", {"actions": "real"}),
        ("DoublePole-v0", {}),
        ("DoublePole-v0", {"velocities": False}),
        ("Maze-v0", {}),
        ("Platformer-v0", {}),
        ("Platformer-v0", {"actions": "discrete"}),
        *[("MarioAI-v0", {})] * bool(os.environ.get("TWEANN_MARIO_CLASSPATH")),
    ],
    ids=str,
)


def play(envs, steps=30):
    envs.seed(7)
    envs.action_space.seed(0)
    results = [envs.reset()]
    for _ in range(steps):
        actions = np.array([envs.action_space.sample() for _ in range(envs.num_envs)])
        results.append(envs.step(actions))
    return results


@every_env
@pytest.mark.filterwarnings("error::UserWarning")
def test_its_checker_passes_without_warnings(env_id, kwargs):
    check_env(gym.make(env_id, render_mode="rgb_array", **kwargs), skip_render_check=False)


@every_env
def test_the_adapter_plays_as_separate_envs_do(env_id, kwargs):
    kwargs = kwargs | {"max_episode_steps": 7, "render_mode": "rgb_array"}
    native = NativeVecEnv(env_id, 3, **kwargs)
    separate = DummyVecEnv([lambda: gym.make(env_id, **kwargs)] * 3)
    np.testing.assert_equal(play(native), play(separate))
    np.testing.assert_equal(native.reset_infos, separate.reset_infos)
    assert data_equivalence(native.render(), separate.render(), exact=True)


@pytest.mark.parametrize(
    "env_id", ["KalyanGrid-v0", "ContinuousPursuit-v0", "DoublePole-v0", "Maze-v0", "Platformer-v0"]
)
def test_subprocesses_play_as_the_adapter_does(env_id):
    workers = make_vec_env(f"tweann:{env_id}", 2, vec_env_cls=SubprocVecEnv)
    try:
        theirs = play(workers)
    finally:
        workers.close()
    for our, their in zip(play(NativeVecEnv(env_id, 2))[1:], theirs[1:], strict=True):
        np.testing.assert_array_equal(our[0], their[0])
        np.testing.assert_allclose(our[1], their[1], rtol=1e-6)


def test_the_adapter_refuses_to_treat_lanes_apart():
    envs = NativeVecEnv("KalyanGrid-v0", 2)
    envs.set_attr("note", 1)
    assert envs.get_attr("note") == [1, 1]
    with pytest.raises(ValueError, match="the lanes are one object"):
        envs.set_attr("note", 2, indices=0)
    with pytest.raises(ValueError, match="the lanes are one object"):
        envs.env_method("close", indices=[1])
    envs.set_options([{"a": 1}, {"a": 2}])
    with pytest.raises(ValueError, match="the same reset options"):
        envs.reset()


@pytest.mark.parametrize("task", ["gridworld", "pursuit", "platformer"])
def test_the_ppo_example_runs(task):
    script = Path(__file__).parents[2] / "examples" / "ppo.py"
    output = subprocess.check_output([sys.executable, script, task, "--steps", "1"], text=True)
    assert "fresh episodes" in output
