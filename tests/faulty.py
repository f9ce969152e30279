"""Envs on which a careless trainer goes wrong."""

import time

import gymnasium as gym
import numpy as np


class Sign(gym.Env):
    """Five steps; one point for naming the first input's sign."""

    observation_space = gym.spaces.Box(-1, 1, (2,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, steps=5, pause=0.0, log=None):
        self.steps, self.pause, self.log = steps, pause, log
        self.note("open")

    def note(self, word):
        if self.log:
            with open(self.log, "a") as file:  # noqa: PTH123
                print(word, file=file)

    def close(self):
        self.note("close")

    def look(self):
        self.x = self.np_random.uniform(-1, 1, 2).astype("f")
        return self.x

    def pay(self, action):
        return float(action == (self.x[0] > 0))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self.look(), {}

    def step(self, action):
        if self.pause:
            time.sleep(self.pause)
        reward, self.time = self.pay(action), self.time + 1
        return self.look(), reward, self.time >= self.steps, False, {}


class Gamble(Sign):
    """One choice. The safe one earns 10. The other has a median of 20 and a mean of -30."""

    def __init__(self, chance=0.05, loss=1000):
        super().__init__(steps=1)
        self.chance, self.loss, self.view = chance, loss, np.ones(2, "f")

    def look(self):
        return self.view

    def pay(self, action):
        lost, noise = self.np_random.random() < self.chance, self.np_random.normal()
        return noise + (20 - self.loss * lost if action else 10)


class Hover(Sign):
    """Flap to stay aloft. It has no end for those who do."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.y, self.speed = self.np_random.uniform(-0.1, 0.1), 0.0
        return np.array([self.y, 0], "f"), {}

    def step(self, action):
        self.speed = 0.08 if action else self.speed - 0.01
        self.y += self.speed
        return np.array([self.y, 0], "f"), 1.0, abs(self.y) > 0.52, False, {}


gym.register("Sign-v0", Sign)
