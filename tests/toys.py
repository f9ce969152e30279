"""Small plain Gymnasium envs, written as a user would write them."""

import os

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Xor(gym.Env):
    """The four cases in a random order. Each pays 1 less its error; all four right is success."""

    observation_space = spaces.Box(0, 1, (2,))
    action_space = spaces.Box(0, 1, (1,))
    CASES = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.waiting, self.right = self.np_random.permutation(4).tolist(), 0
        return self.CASES[self.waiting[-1]], {}

    def step(self, action):
        error = abs(float(action[0]) - (self.waiting.pop() in (1, 2)))
        self.right += error < 0.5
        observation = self.CASES[self.waiting[-1] if self.waiting else 0]
        return observation, 1 - error**2, not self.waiting, False, {"is_success": self.right == 4}


def answers_xor(policy):
    """Whether all four answers are right, each from an empty memory."""
    answers = [policy.reset() or bool(policy(case)[0] > 0.5) for case in Xor.CASES]
    return answers == [False, True, True, False]


class DelayedCue(gym.Env):
    """A cue, then blank steps, then a question whose answer is the cue."""

    observation_space = spaces.Box(-1, 1, (2,))
    action_space = spaces.Discrete(2)

    def __init__(self, delay=5):
        self.delay = delay

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.time = int(self.np_random.integers(2)), 0
        return np.array([2 * self.cue - 1, 0], np.float32), {}

    def step(self, action):
        answered, self.time = self.time == self.delay, self.time + 1
        observation = np.array([0, self.time == self.delay], np.float32)
        return observation, float(answered and action == self.cue), answered, False, {}


class Scripted(gym.Env):
    """Any spaces, with random observations and a chosen reward and length."""

    def __init__(self, observation_space=None, action_space=None, reward=0.0, length=3):
        self.observation_space = observation_space or spaces.Box(-1, 1, (2,))
        self.action_space = action_space or spaces.Discrete(2)
        self.reward, self.length = reward, length

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        self.time, self.last = 0, self.observation_space.sample()
        return self.last, {}

    def step(self, action):
        assert action in self.action_space
        self.time += 1
        reward = self.reward(self.last, action) if callable(self.reward) else self.reward
        self.last = self.observation_space.sample() if self.length else self.last
        return self.last, reward, self.time == self.length, False, {}


class Fragile(DelayedCue):
    """Raises, or ends its process, when asked to."""

    def __init__(self, fault="none"):
        super().__init__(delay=1)
        self.fault = fault

    def step(self, action):
        if self.fault == "raise":
            raise ZeroDivisionError("the simulator broke")
        if self.fault == "exit":
            os._exit(1)
        return super().step(action)


gym.register("Xor-v0", Xor, max_episode_steps=4)
gym.register("DelayedCue-v0", DelayedCue, max_episode_steps=100, reward_threshold=1.0)
gym.register("Fragile-v0", Fragile, max_episode_steps=100)


def timeless(metrics):
    """Metrics without what a clock measured."""
    return [{key: value for key, value in row.items() if key != "seconds"} for row in metrics]
