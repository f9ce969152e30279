"""The double pole against the published equations, written out plainly."""

from math import cos, radians, sin

import gymnasium as gym
import numpy as np
import pytest
from scipy.linalg import solve_discrete_are

ID = "DoublePole-v0"
START = np.array([0, radians(4), 0, 0, 0, 0])
SCALES = np.array([2.4, radians(36), radians(36), 10, 5, 16])
POLES = [(0.1, 0.5), (0.01, 0.05)]  # mass, half-length


def derivative(state, force, friction):
    poles = [(*pole, state[1 + i], state[4 + i]) for i, pole in enumerate(POLES)]
    total_force, total_mass = force - friction * np.sign(state[3]), 1
    for mass, half, angle, spin in poles:
        total_force += mass * half * spin**2 * sin(angle)
        total_force += 0.75 * mass * cos(angle) * (2e-6 * spin / (mass * half) - 9.8 * sin(angle))
        total_mass += mass * (1 - 0.75 * cos(angle) ** 2)
    cart = total_force / total_mass
    angular = [
        -0.75 / half * (cart * cos(angle) - 9.8 * sin(angle) + 2e-6 * spin / (mass * half))
        for mass, half, angle, spin in poles
    ]
    return np.array([*state[3:], cart, *angular])


def reference_step(state, force, friction=5e-4):
    for _ in range(2):
        k1 = derivative(state, force, friction)
        k2 = derivative(state + 0.005 * k1, force, friction)
        k3 = derivative(state + 0.005 * k2, force, friction)
        k4 = derivative(state + 0.01 * k3, force, friction)
        state = state + 0.01 / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return state


def regulator():
    """The weights on an observation of the linear-quadratic regulator about upright."""
    a = np.column_stack([reference_step(1e-6 * unit, 0, 0) for unit in np.eye(6)]) / 1e-6
    b = reference_step(np.zeros(6), 1e-6, 0)[:, None] / 1e-6
    cost = solve_discrete_are(a, b, np.eye(6), np.eye(1))
    return (-np.linalg.solve(1 + b.T @ cost @ b, b.T @ cost @ a) * SCALES / 10).T


@pytest.mark.parametrize("velocities", [True, False])
@pytest.mark.parametrize("strength", [0, 0.003, 0.2, 1, 3])
def test_whole_episodes_follow_the_equations(velocities, strength):
    env, rng = gym.make(ID, velocities=velocities), np.random.default_rng(0)
    width = 6 if velocities else 3
    for seed in range(5):
        observation, _ = env.reset(seed=seed)
        np.testing.assert_allclose(observation, (START / SCALES)[:width], rtol=1e-6)
        state, terminated = START, False
        while not terminated:
            action = np.float32(strength * rng.uniform(-1, 1, 1))
            size = np.clip(10 * abs(action.item()), 10 / 256, 10)
            state = reference_step(state, -size if action < 0 else size)
            observation, reward, terminated, _, _ = env.step(action)
            np.testing.assert_allclose(observation, (state / SCALES)[:width], 1e-6, 1e-9)
            assert terminated == (np.abs(state / SCALES)[:3].max() > 1)
            assert reward == (not terminated)


def test_a_regulator_reaches_the_reward_threshold():
    env, weights = gym.make(ID), regulator()
    observation, _ = env.reset()
    total, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, _ = env.step(observation @ weights)
        total += reward
    assert not terminated
    assert total == env.spec.reward_threshold == 100_000


def test_the_end_of_the_track_is_failure():
    env, weights = gym.make(ID), regulator()
    observation, _ = env.reset()
    for step in range(2000):
        observation[0] -= step / 1000  # the regulator follows a mark that slides off the track
        observation, _, terminated, _, _ = env.step(observation @ weights)
        if terminated:
            break
    assert 1 < observation[0] < 1.01
    assert np.abs(observation[1:3]).max() < 0.1


def test_a_lane_moves_alike_wherever_it_is_in_a_batch():
    """To the last bit: lanes are computed in SIMD blocks, and the motion is chaotic."""
    envs, env = gym.make_vec(ID, 64 + 29), gym.make(ID)
    envs.reset()
    observation, _ = env.reset()
    weights = regulator()
    for _ in range(300):
        action = observation @ weights
        observation, *_ = env.step(action)
        envs.step(np.tile(action, (envs.num_envs, 1)))
    assert (envs.unwrapped.task.states == env.unwrapped.task.states).all()


def test_violent_pushing_stays_in_the_observation_space():
    envs, rng = gym.make_vec(ID, 2000), np.random.default_rng(0)
    observations, _ = envs.reset()
    weights = rng.standard_normal((2000, 6)) * 100
    for _ in range(300):
        observations, *_ = envs.step((observations * weights).sum(axis=1, keepdims=True))
        assert observations in envs.observation_space


def test_the_keys_push_the_cart():
    env = gym.make(ID)
    for key, side in (("left", -1), ("right", 1)):
        action = env.metadata["keyboard"]["action"]({key}, env.reset()[0])
        assert action in env.action_space
        assert np.sign(env.step(action)[0][3]) == side


def test_velocities_must_be_a_bool():
    with pytest.raises(ValueError, match="velocities: should be a valid boolean"):
        gym.make(ID, velocities="no")
