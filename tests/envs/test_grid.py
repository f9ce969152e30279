"""The gridworld against its rules. Statistical bounds are about five standard errors wide."""

import runpy
from functools import cache
from itertools import product
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import chisquare

ID = "KalyanGrid-v0"
NORTH, EAST = 0, 1
LANES = 40_000


def world_of(**arguments):
    return gym.make(ID, **arguments).unwrapped.task.world


def expected_return(rewards, slip, moves):
    side = len(moves)

    @cache
    def value(x, y):
        if side in (x, y):
            return 0
        east = 1 - slip if moves[y][x] == EAST else slip
        after_east, after_north = (rewards[b, a] + value(a, b) for a, b in [(x + 1, y), (x, y + 1)])
        return east * after_east + (1 - east) * after_north

    return np.mean([value(x, y) for x, y in product(range(side), repeat=2)])


def bells(world, states, width):
    y, x = np.divmod(states[:, None], len(world.rewards))
    squares = (x - world.centres[:, 0]) ** 2 + (y - world.centres[:, 1]) ** 2
    return np.exp(-squares / (2 * width**2))


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("slip", [0, 0.3, 0.8])
def test_the_bounds_are_those_of_every_policy(size, slip):
    env = gym.make(ID, size=size, action_noise=slip, map_seed=size)
    world, side = env.unwrapped.task.world, size - 1
    returns = [
        expected_return(world.rewards, slip, np.reshape(moves, (side, side)))
        for moves in product([NORTH, EAST], repeat=side**2)
    ]
    assert env.metadata["return_range"] == pytest.approx((min(returns), max(returns)))
    assert expected_return(world.rewards, slip, world.optimal_moves) == pytest.approx(max(returns))


@pytest.mark.parametrize("slip", [0, 0.1, 0.4])
def test_the_optimal_policy_scores_1(slip):
    envs = gym.make_vec(ID, 5 * LANES, action_noise=slip, feature_fraction=0.01)
    moves = np.pad(envs.unwrapped.task.world.optimal_moves, (0, 1)).ravel()
    _, infos = envs.reset(seed=0, options={"episodes": 1})
    returns = 0
    for _ in range(15):
        _, rewards, _, _, infos = envs.step(moves[infos["state"]])
        returns = returns + rewards
    worst, best = envs.metadata["return_range"]
    assert (returns.mean() - worst) / (best - worst) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("slip", [0, 0.25, 1])
@pytest.mark.parametrize("action", [NORTH, EAST])
def test_a_step_slips_at_the_given_rate_and_pays_for_the_cell_entered(slip, action):
    envs = gym.make_vec(ID, LANES, size=5, action_noise=slip)
    before = envs.reset(seed=0)[1]["state"]
    _, rewards, terminated, truncated, infos = envs.step(np.full(LANES, action))
    strides = infos["state"] - before
    assert np.isin(strides, [1, 5]).all()
    slipped = strides == (5 if action == EAST else 1)
    assert slipped.mean() == pytest.approx(slip, abs=5 * np.sqrt(slip * (1 - slip) / LANES))
    y, x = np.divmod(infos["state"], 5)
    assert (rewards == envs.unwrapped.task.world.rewards[y, x]).all()
    assert (terminated == ((x == 4) | (y == 4))).all()
    assert not truncated.any()


def test_starts_are_uniform_over_the_ordinary_cells():
    states = gym.make_vec(ID, LANES, size=6).reset(seed=0)[1]["state"]
    counts = np.bincount(states, minlength=36).reshape(6, 6)
    assert counts[:5, :5].sum() == LANES
    assert chisquare(counts[:5, :5].ravel()).pvalue > 1e-6


@pytest.mark.parametrize(("size", "fraction", "width"), [(3, 1, 1), (5, 1, 0.5), (9, 0.6, 2)])
def test_noiseless_features_are_bells_around_their_centres(size, fraction, width):
    envs = gym.make_vec(
        ID, 500, size=size, feature_fraction=fraction, rbf_width=width, observation_noise=0
    )
    for observations, *_, infos in (envs.reset(seed=0), envs.step(np.arange(500) % 2)):
        expected = bells(envs.unwrapped.task.world, infos["state"], width)
        np.testing.assert_allclose(observations, expected, atol=1e-6)


def test_noise_is_uniform_and_independent_across_features_steps_lanes_and_slips():
    envs = gym.make_vec(ID, LANES, size=7, observation_noise=0.4, action_noise=0.5)
    results = [envs.reset(seed=0), *(envs.step(np.full(LANES, EAST)) for _ in range(2))]
    states = [infos["state"] for *_, infos in results]
    seen = np.hstack([observations for observations, *_ in results])
    noise = (seen - np.hstack([bells(envs.unwrapped.task.world, s, 1) for s in states])) / 0.4
    assert np.abs(noise).max() < 1 + 1e-5
    assert np.abs(np.sort(noise.T) - np.linspace(-1, 1, LANES)).max() < 0.03

    next_lane, slipped = np.roll(noise[:, 0], 1), states[1] - states[0] != 1
    # Magnitudes too: a dependence need not be linear.
    columns = np.column_stack([noise, np.abs(noise), next_lane, slipped, states[0]]).T
    assert np.abs(np.corrcoef(columns) - np.eye(len(columns))).max() < 6 / np.sqrt(LANES)


@pytest.mark.parametrize(
    ("size", "fraction", "count"),
    [(9, 1, 64), (9, 0.2, 13), (9, 0.6, 38), (6, 0.1, 3), (6, 0.58, 15), (9, 1e-6, 1)],
)
def test_the_feature_count_rounds_half_up_and_centres_are_distinct(size, fraction, count):
    env = gym.make(ID, size=size, feature_fraction=fraction)
    centres = {tuple(centre) for centre in env.unwrapped.task.world.centres}
    assert env.observation_space.shape == (count,) == (len(centres),)
    assert centres <= set(product(range(size - 1), repeat=2))


def test_rewards_depend_on_size_and_map_seed_alone():
    rewards = world_of(map_seed=3).rewards
    other = world_of(
        map_seed=3, action_noise=0.4, feature_fraction=0.2, observation_noise=0, rbf_width=2
    )
    assert (other.rewards == rewards).all()
    assert (world_of(map_seed=4).rewards != rewards).all()
    assert 0 <= rewards.min() < rewards.max() < 1


@pytest.mark.parametrize(
    "wrong",
    [
        {"size": 1},
        {"size": 10**6},
        {"size": 4.5},
        {"action_noise": 1.1},
        {"feature_fraction": 0},
        {"observation_noise": -0.1},
        {"observation_noise": float("nan")},
        {"rbf_width": 0},
        {"map_seed": -1},
        {"show_policy": "yes"},
    ],
    ids=str,
)
def test_bad_arguments_are_refused_by_name(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))}: should"):
        gym.make(ID, **wrong)


def test_the_q_learning_example_nearly_finds_the_optimal_policy(capsys):
    example = runpy.run_path(Path(__file__).parents[2] / "examples" / "q_learning.py")
    env = example["env"]
    moves = example["values"].argmax(axis=1).reshape(9, 9)[:8, :8]
    worst, best = env.metadata["return_range"]
    learned = expected_return(env.unwrapped.task.world.rewards, 0.4, moves)
    assert (learned - worst) / (best - worst) > 0.9
    assert capsys.readouterr().out.startswith("score: ")
