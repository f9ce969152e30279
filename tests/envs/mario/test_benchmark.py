"""Both games against the real benchmark: its recorded episodes, and if it is here, itself."""

import json
import os
from contextlib import closing
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from tweann.envs.mario import scripts
from tweann.envs.mario.controls import actions_for
from tweann.envs.mario.levels import describe_level

needs_benchmark = pytest.mark.skipif(
    not os.environ.get("TWEANN_MARIO_CLASSPATH"), reason="TWEANN_MARIO_CLASSPATH is not set"
)
EPISODES = [
    json.loads(line) for line in Path(__file__).with_name("episodes.jsonl").read_text().splitlines()
]
"""Recorded through the bridge at difficulty 2 and length 50; observations are bits in hex."""
# Mean distance and wins of walk, sprint and hop on level seeds 0 to 199.
FIGURES = {
    0: [(196.925, 0), (1594.855, 15), (1753.105, 28)],
    1: [(172.490, 0), (353.225, 0), (355.855, 0)],
}
SCRIPTS = (scripts.walk, scripts.sprint, scripts.hop)


def play(envs, policy):
    seeds = np.arange(envs.num_envs)
    observations, infos = envs.reset(options={"level_seed": seeds, "episodes": 1})
    playing, history = np.ones(envs.num_envs, bool), [observations[:3]]
    while playing.any():
        observations, _, terminated, truncated, infos = envs.step(policy(observations))
        playing &= ~(terminated | truncated)
        history.append(observations[:3])
    return infos, np.array(history)


@pytest.mark.parametrize(
    "game", ["Platformer-v0", pytest.param("MarioAI-v0", marks=needs_benchmark)]
)
def test_recorded_episodes_repeat_exactly(game):
    with gym.make(game, difficulty=2, length=50) as env:
        for episode in EPISODES:
            key = "level" if game == "Platformer-v0" else "level_seed"
            env.reset(options={key: episode[key]})
            assert describe_level(env.unwrapped.task.scene, 0) == episode["level"]
            steps = [env.step(action) for action in actions_for(np.array(episode["keys"]), False)]
            for axis in "xy":
                assert [step[4][axis] for step in steps] == np.float32(episode[axis]).tolist()
            seen = [np.packbits(step[0] > 0).tobytes().hex() for step in steps]
            assert seen == episode["observations"]
            assert (steps[-1][2], steps[-1][4]["is_success"]) == (True, episode["is_success"])


@needs_benchmark
@pytest.mark.parametrize("difficulty", FIGURES)
def test_scripts_give_the_reference_figures_and_lanes_equal_solo_games(difficulty):
    envs = gym.make_vec("MarioAI-v0", 200, difficulty=difficulty)
    with closing(envs), gym.make("MarioAI-v0", difficulty=difficulty) as env:
        for script, (distance, wins) in zip(SCRIPTS, FIGURES[difficulty], strict=True):
            infos, history = play(envs, script)
            assert infos["distance"].mean() == pytest.approx(distance)
            assert infos["is_success"].sum() == wins
            for lane in range(3):
                seen, ended = [env.reset(options={"level_seed": lane})[0]], False
                while not ended:
                    observation, _, terminated, truncated, info = env.step(script(seen[-1]))
                    seen.append(observation)
                    ended = terminated or truncated
                assert np.array_equal(seen, history[: len(seen), lane])
                assert info["distance"] == infos["distance"][lane]
        assert np.array_equal(play(envs, script)[1], history)


@pytest.mark.parametrize(
    ("difficulty", "distances"), [(0, [201, 1700, 1783]), (1, [174, 354, 327])]
)
def test_scripts_get_as_far_in_platformer_as_in_the_benchmark(difficulty, distances):
    """The benchmark's means are over 2,000 levels, from `benchmarks/mario_fidelity.py`."""
    envs = gym.make_vec("Platformer-v0", 2000, difficulty=difficulty, time_limit=70, copy=False)
    means = [play(envs, script)[0]["distance"].mean() for script in SCRIPTS]
    assert means == pytest.approx(distances, rel=0.1)
