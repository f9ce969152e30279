"""Evolve a network for an env of your own, with a callback, and export it.

python examples/own_env.py
tweann train own_env:Thermostat-v0    # from this folder
"""

import gymnasium as gym
import numpy as np

from tweann.train import Run, evaluate, train


class Thermostat(gym.Env):
    """Hold a draughty room at the wanted temperature. The heater takes time to warm up."""

    observation_space = gym.spaces.Dict(
        wanted=gym.spaces.Discrete(3), degrees=gym.spaces.Box(-50, 50, (1,))
    )
    action_space = gym.spaces.Box(0, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.wanted, self.heater = int(self.np_random.integers(3)), 0.0
        self.degrees = self.np_random.uniform(10, 25)
        return self._observe(), {}

    def step(self, action):
        self.heater += 0.5 * (float(action[0]) - self.heater)
        self.degrees += 4 * self.heater - 0.2 * (self.degrees - 10)
        return self._observe(), -abs(self.degrees - (17 + 3 * self.wanted)), False, False, {}

    def _observe(self):
        return {"wanted": self.wanted, "degrees": np.float32([self.degrees])}


gym.register("Thermostat-v0", Thermostat, max_episode_steps=20)


def report(run: Run) -> None:
    row = run.metrics[-1]
    if row["generation"] % 10 == 0:
        print(f"generation {row['generation']}: test return {row['test_return']:.1f}")


if __name__ == "__main__":
    run = train("Thermostat-v0", generations=30, callback=report, progress=False)
    print(evaluate(run.policy, "Thermostat-v0"))
    run.policy.export("thermostat_policy.py")
