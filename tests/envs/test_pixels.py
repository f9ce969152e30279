"""`pixels=True` shows the same episodes, and its pictures tell the state."""

import gymnasium as gym
import numpy as np
import pytest

from tweann.envs.core import raster
from tweann.envs.pursuit.rules import TICKS


def middle(mask):
    """The (x, y) of a blob."""
    return np.argwhere(mask).mean(axis=0)[::-1] + 0.5


def where(frame, colour):
    return (frame == colour).all(axis=2)


@pytest.mark.parametrize(
    "env_id", ["KalyanGrid-v0", "ContinuousPursuit-v0", "DoublePole-v0", "Maze-v0", "Platformer-v0"]
)
def test_only_the_observation_differs(env_id):
    plain, pictured = (gym.make_vec(env_id, 3, pixels=pixels) for pixels in (False, True))
    plain.reset(seed=0)
    first, _ = pictured.reset(seed=0)
    for _ in range(40):
        actions = plain.action_space.sample()
        frames, *rest = pictured.step(actions)
        np.testing.assert_equal(rest, plain.step(actions)[1:])
    assert (frames.shape, frames.dtype) == ((3, 64, 64, 3), np.uint8)
    assert not np.array_equal(frames, first)


def test_the_gridworld_shows_the_agents_cell_and_the_rewards():
    env = gym.make("KalyanGrid-v0", size=8, pixels=True)
    frame, info = env.reset(seed=3)
    y, x = divmod(info["state"], 8)
    assert middle(where(frame, raster.RED)).tolist() == [8 * x + 4, 60 - 8 * y]
    rewards = env.unwrapped.task.inner.world.rewards
    assert frame[::8, ::8, 1][::-1] / 255 == pytest.approx(rewards, abs=0.005)


def test_the_pursuit_shows_the_prey_where_it_is():
    env = gym.make("ContinuousPursuit-v0", pixels=True)
    frame, _ = env.reset(seed=1)
    hunt = env.unwrapped.task.inner.hunts[0]
    place = 32 + np.array([hunt["x"][0], -hunt["y"][0]]) / TICKS * 64
    assert middle(where(frame, raster.RED)) == pytest.approx(place, abs=1)


def test_the_long_pole_leans_by_four_degrees():
    frame, _ = gym.make("DoublePole-v0", pixels=True).reset()
    upper, lower = (np.average(np.arange(64), weights=frame[y, :, 0]) for y in (10, 28))
    assert np.degrees(np.arctan((upper - lower) / 18)) == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize(
    ("layout", "side", "start", "goal"),
    [("hard", 205, (36, 184), (31, 20)), ("medium", 300, (30, 22), (270, 100))],
)
def test_the_maze_shows_the_robot_and_the_goal(layout, side, start, goal):
    frame, _ = gym.make("Maze-v0", layout=layout, pixels=True).reset()
    for colour, place in [(raster.RED, start), (raster.GREEN, goal)]:
        assert middle(where(frame, colour)) == pytest.approx(np.multiply(place, 64 / side), abs=0.7)


def test_the_platformer_shows_the_player_an_enemy_and_a_gap():
    env = gym.make("Platformer-v0", pixels=True)
    env.reset(options={"level": "..........w\n####..########" + "#" * 20})
    for _ in range(20):
        frame, *_ = env.step([0] * 5)
    assert middle(where(frame, raster.YELLOW)).tolist() == [24, 58.5]
    assert middle(where(frame, raster.RED))[0] == pytest.approx(24 + (168 - 35 - 32) / 4, abs=0.6)
    assert where(frame, raster.GREY)[62, 16::4].tolist() == [1, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1]
