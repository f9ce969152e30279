"""The maze against plain geometry, and what its return promises."""

from cmath import phase, rect
from math import degrees, radians

import gymnasium as gym
import numpy as np
import pytest

from tweann.envs.maze.layouts import LAYOUTS
from tweann.train import evaluate

WAYS = {
    "hard": [
        (75, 170),
        (104, 147),
        (160, 180),
        (178, 155),
        (72, 98),
        (76, 72),
        (150, 45),
        (140, 16),
    ],
    "medium": [(55, 50), (85, 56), (105, 30), (135, 64), (185, 45), (218, 80), (250, 70)],
}
"""Places to drive through, on the way to the goal."""
each_layout = pytest.mark.parametrize("layout", LAYOUTS)


def cross(a, b):
    return (a.conjugate() * b).imag


def clearance(place, walls):
    shares = [np.clip(((place - a) / (b - a)).real, 0, 1) for a, b in walls]
    return min(
        abs(a + share * (b - a) - place) for share, (a, b) in zip(shares, walls, strict=True)
    )


def sensed(place, heading, walls, goal):
    """One ray and one wall at a time, with places as complex numbers."""
    seen = []
    for angle in (-90, -45, 0, 45, 90, 180):
        ray, hits = rect(100, heading + radians(angle)), [1]
        for a, b in walls:
            if (slant := cross(ray, b - a)) and 0 <= cross(a - place, ray) / slant <= 1:
                hits.append(cross(a - place, b - a) / slant)
        seen.append(min(hit for hit in hits if hit > 0))
    quarter = round(degrees(phase(goal - place) - heading) / 90) % 4
    return [*seen, *np.eye(4)[quarter]]


@each_layout
def test_steps_and_senses_follow_plain_geometry(layout):
    envs, rng = gym.make_vec("Maze-v0", 19, layout=layout), np.random.default_rng(0)
    walls = [(complex(*wall[:2]), complex(*wall[2:])) for wall in LAYOUTS[layout].walls]
    envs.reset()
    robots, goal, blocked = envs.unwrapped.task.robots, complex(*LAYOUTS[layout].goal), []
    for _ in range(30):
        for name, high in zip("xy", LAYOUTS[layout].size, strict=True):
            robots[name] = rng.uniform(14, high - 14, 19)
        robots["speed"], robots["spin"], robots["heading"] = rng.uniform(-3, 3, (3, 19))
        robots["cos"], robots["sin"] = np.cos(robots["heading"]), np.sin(robots["heading"])
        before, actions = robots.copy(), rng.uniform(-1, 1, (19, 2))
        observations, _, terminated, _, infos = envs.step(actions)
        for lane, old in enumerate(before):
            spin, speed = np.clip((old["spin"], old["speed"]) + actions[lane] / 2, -3, 3)
            place = complex(old["x"], old["y"])
            target = place + rect(speed, old["heading"])
            blocked.append(clearance(target, walls) < 8)
            place = place if blocked[-1] else target
            assert complex(*infos["behavior"][lane]) == pytest.approx(place, abs=1e-3)
            expected = sensed(place, old["heading"] + radians(spin), walls, goal)
            assert observations[lane] == pytest.approx(expected, abs=1e-3)
            assert terminated[lane] == (abs(place - goal) < 5)
        envs.reset()
    assert 0.05 < np.mean(blocked) < 0.5


def drive(env, places):
    """By the keys alone. Gives the return after each step, and the last step's results."""
    observation, _ = env.reset()
    robot, steer = env.unwrapped.task.robots, env.metadata["keyboard"]["action"]
    returns, ended, places = [0.0], False, list(places)
    while not ended:
        way = complex(*places[0]) - complex(robot["x"][0], robot["y"][0])
        off = degrees(phase(way / rect(1, robot["heading"][0])))
        keys = {"right": off > 8, "left": off < -8, "up": abs(off) < 15}
        step = env.step(steer({key for key in keys if keys[key]}, observation))
        returns.append(returns[-1] + step[1])
        ended, places = any(step[2:4]), places[abs(way) < 9 and len(places) > 1 :]
    return returns, step


@each_layout
def test_the_threshold_is_met_just_when_the_goal_is_reached(layout):
    env = gym.make("Maze-v0", layout=layout, max_episode_steps=1000)
    returns, (*_, terminated, _, info) = drive(env, [*WAYS[layout], LAYOUTS[layout].goal])
    assert terminated
    assert info["is_success"]
    assert max(returns[:-1]) < returns[-1] == env.spec.reward_threshold


@each_layout
def test_heading_for_the_goal_ends_at_a_wall(layout):
    maze = LAYOUTS[layout]
    returns, (*_, truncated, info) = drive(gym.make("Maze-v0", layout=layout), [maze.goal])
    left, whole = (np.hypot(*np.subtract(maze.goal, at)) for at in (info["behavior"], maze.start))
    assert (truncated, info["is_success"], len(returns) - 1) == (True, False, 400)
    assert 0 < returns[-1] == pytest.approx(1 - left / whole, abs=1e-6)


def test_an_unknown_layout_is_refused():
    with pytest.raises(ValueError, match="layout: should be 'hard' or 'medium', got 'easy'"):
        gym.make("Maze-v0", layout="easy")


@each_layout
def test_the_shipped_policy_for_the_layout_reaches_the_goal(layout):
    assert evaluate("Maze-v0", env_kwargs={"layout": layout}, episodes=1).success_rate == 1
