"""A method of your own against NEAT: hill climbing, with its step set by the one-fifth rule."""

import numpy as np

from tweann.agents import Agent, Links, Networks, Settings
from tweann.train.study import Study, run_study


class ClimberSettings(Settings):
    population: int = 20
    step: float = 1.0
    """The first size of a mutation."""


class Climber(Agent):
    """Mutants of one linear network. The best takes its place."""

    settings_type = ClimberSettings

    @property
    def population(self):
        return self.settings.population

    def _begin(self, start):
        self.weights = np.zeros((self.interface.num_outputs, self.interface.num_inputs + 1))
        self.step = self.settings.step

    def _propose(self):
        noise = self.rng.normal(0, self.step, (self.population, *self.weights.shape))
        noise[0] = 0  # the parent plays the same episodes as its mutants
        self.tried = self.weights + noise
        return [self.network(weights) for weights in self.tried]

    def network(self, weights):
        outputs, sources = np.indices(weights.shape).reshape(2, -1)  # the last source is the bias
        targets = self.interface.first_output + outputs
        links = Links(sources, targets, weights.ravel(), delayed=np.zeros(weights.size, bool))
        return Networks.of_one(self.interface, "tanh", 0, links)

    def _learn(self, networks, fitness, experience):
        self.step *= 1.2 if np.mean(fitness[1:] > fitness[0]) > 1 / 5 else 0.9
        self.weights = self.tried[fitness.argmax()]
        return networks[int(fitness.argmax())]

    def report(self):
        return {"step": self.step}

    def state(self):
        return super().state() | {"weights": self.weights, "step": self.step}

    def restore(self, state):
        super().restore(state)
        self.weights, self.step = state["weights"], state["step"]


if __name__ == "__main__":
    study = Study(env="KalyanGrid-v0", agents=["neat", Climber], seeds=3, max_episodes=10_000)
    print(run_study(study, "runs/climber").comparisons)
