"""Tabular Q-learning on the gridworld, from the true state in `info["state"]`.

    python examples/q_learning.py

It never looks at the noisy features, so its task is easier than a network's.
"""

import gymnasium as gym
import numpy as np

import tweann  # noqa: F401

ARGUMENTS = {"size": 9, "action_noise": 0.4}
EPISODES, TEST_EPISODES, EXPLORATION = 20_000, 10_000, 0.3

env = gym.make("KalyanGrid-v0", **ARGUMENTS)
rng = np.random.default_rng(0)
values = np.zeros((env.metadata["num_states"], 2))
visits = np.zeros_like(values)

for episode in range(EPISODES):
    _, info = env.reset(seed=episode)
    terminated = False
    while not terminated:
        state = info["state"]
        action = rng.integers(2) if rng.random() < EXPLORATION else values[state].argmax()
        _, reward, terminated, _, info = env.step(action)
        target = reward + values[info["state"]].max()  # a terminal cell's values stay 0
        visits[state, action] += 1
        values[state, action] += (target - values[state, action]) / visits[state, action] ** 0.8

# Each lane plays one episode and then parks, earning nothing more.
envs = gym.make_vec("KalyanGrid-v0", TEST_EPISODES, **ARGUMENTS)
_, infos = envs.reset(seed=EPISODES, options={"episodes": 1})
returns = np.zeros(TEST_EPISODES)
for _ in range(2 * ARGUMENTS["size"]):
    _, rewards, _, _, infos = envs.step(values[infos["state"]].argmax(axis=1))
    returns += rewards

worst, best = env.metadata["return_range"]
scores = (returns - worst) / (best - worst)
error = scores.std(ddof=1) / np.sqrt(TEST_EPISODES)
print(f"score: {scores.mean():.3f} +- {error:.3f} on {TEST_EPISODES:,} fresh episodes")
