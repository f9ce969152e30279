"""Proximal policy optimisation (Schulman et al., 2017), on whole episodes."""

from math import ceil

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State, restore_array
from ..networks import Exploration, Links, Networks, Trajectories
from ..networks.batch import check_weights
from ..networks.explorer import AFTERMATH
from ..networks.interface import Decoding
from ..threads import one_thread
from .inputs import Dense, Sparse, standardised
from .moments import Moments
from .objective import advantages, chances
from .perceptron import Adam, Perceptron
from .settings import PpoSettings

_DEAR_STEPS, _CHEAP_STEPS = (2048, 256, 8), (65_536, 1024, 1)  # steps, minibatch, epochs
_MAX_RECORDED_VALUES = 2**25
_MAX_FIRST_LAYER = 2**19  # links; a wide image gets a narrower layer, so its file stays small
_AVERAGED_SHARE = 1 / 8  # of the run's generations, in the contender
_SHORT_RUN = 4_000_000  # steps
_POOLED_GENERATIONS = 10  # in the variance of advantages
_CHUNK = 1024  # rows, so that a pass stays in the cache


class Ppo(Agent[PpoSettings]):
    """A clipped policy gradient on a layered network: it learns from every step's reward."""

    settings_type = PpoSettings
    population = 1

    def _begin(self, start: Networks | None) -> None:
        settings, interface = self.settings, self.interface
        usual = _CHEAP_STEPS if self.metadata.get("parks_lanes") else _DEAR_STEPS
        given = settings.steps, settings.minibatch, settings.epochs
        self.steps, self._minibatch, self._epochs = (
            value or default for value, default in zip(given, usual, strict=True)
        )
        first = min(settings.hidden[0], max(_MAX_FIRST_LAYER // interface.num_inputs, 1))
        widths = [interface.num_inputs, first, *settings.hidden[1:]]
        check_weights(32 * widths[-1] * interface.num_outputs)  # links take more than weights
        activation = start.activation if start else settings.activation
        self._actor = Perceptron([*widths, interface.num_outputs], activation, self.rng)
        self._critic = Perceptron([*widths, 1], "tanh", self.rng)
        self._is_real = interface.decoding >= Decoding.SCALED
        self._log_spreads = Adam(interface.num_outputs)
        self._log_spreads.values[:] = np.log(settings.spread) if self._is_real else 0
        self._inputs = Moments(interface.num_inputs)
        self._mean_square = self._variance = 0.0  # of discounted returns; of advantages
        self._adam_steps, self._episodes = 0, 2

        # Links that do not fit the layers stay as they are, and the layers learn to correct them.
        values, fixed = self._actor.split(start) if start else (None, None)
        self._inherits = values is not None
        if values is not None:
            self._actor.values[:] = values
        self._average = self._actor.values.copy()
        self._fix(fixed or Networks.of_one(interface, activation, 0, Links.none()))

    def _fix(self, fixed: Networks) -> None:
        self._fixed, self._actor.activation = fixed, fixed.activation
        self._links = self._actor.links(self.interface, int(fixed.hidden[0]))

    def episodes(self, advised: int) -> int:
        return self._episodes

    @property
    def exploration(self) -> Exploration:
        interface = self.interface
        width = interface.num_agents * (interface.num_inputs + 2 * interface.num_outputs)
        max_steps = max(_MAX_RECORDED_VALUES // (width * min(self._episodes, 128)), 1)
        return Exploration(
            np.exp(self._log_spreads.values), max_steps, min(self.steps, max_steps * self._episodes)
        )

    @property
    def mean_network(self) -> Networks:
        """The network that explores."""
        return self._propose()

    def _propose(self) -> Networks:
        return self._network(self._actor.values)

    def _network(self, values: Array) -> Networks:
        weights, fixed = values.copy(), self._fixed
        self._inputs.fold(self._actor.layers_of(weights)[0])
        links = Links.join([fixed.links, self._links._replace(weights=weights)])
        hidden, offsets = fixed.hidden + self._actor.hidden, np.array([0, len(links.weights)])
        return Networks(self.interface, fixed.activation, hidden, offsets, links)

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        record = experience.trajectories
        if record is None:
            raise ValueError("ppo learns from steps: tell() needs an Explorer's trajectories")
        with one_thread():
            if is_first := not self._inputs.count:
                self._inputs.add(record.observations)
                if self._inherits:
                    self._inputs.unfold(self._actor.layers[0])
            self._improve(record)
            if not is_first:  # only now, as the record must be read in the units it was made in
                self._inputs.add(record.observations)
        wanted = experience.episodes * self.steps / len(record.rewards)
        self._episodes = min(max(ceil(wanted), 2), 4 * experience.episodes)
        rate = 1 / (1 + _AVERAGED_SHARE * self.generation)
        self._average = self._average + rate * (self._actor.values - self._average)
        return self._network(self._average)

    def _improve(self, record: Trajectories) -> None:
        settings, actor, critic = self.settings, self._actor, self._critic
        inputs, tried = standardised(record.observations, self._inputs), record.sums + record.noise
        gains, targets = self._appraise(record, _in_chunks(critic, inputs, len(tried))[:, 0])
        log_spreads = self._log_spreads.values
        before = chances(self.interface, record.sums, tried, log_spreads)[0]
        has_fixed = len(self._fixed.links.weights) > 0
        fixed_sums = (
            record.sums - _in_chunks(actor, inputs, len(tried)) if has_fixed else 0 * record.sums
        )

        fade = (1 + self.generation / settings.cooling) ** -0.5
        steps = np.flatnonzero(record.kinds != AFTERMATH)
        batches = max(round(len(steps) / self._minibatch), 1)
        for _ in range(self._epochs):
            for rows in np.array_split(self.rng.permutation(steps), batches):
                seen, gain = inputs.take(rows), gains[rows]
                sums = actor.forward(seen) + fixed_sums.take(rows, axis=0)
                logs, slopes, bonuses = chances(
                    self.interface, sums, tried.take(rows, axis=0), log_spreads
                )
                ratios = np.exp(np.minimum(logs - before[rows], 10))
                weights = gain * ratios * (np.sign(gain) * (ratios - 1) < settings.clip) / len(rows)
                bonuses *= settings.log_barrier * fade**4 / len(rows)
                actor.backward(slopes * weights[:, None] + bonuses)
                critic.backward((targets[rows, None] - critic.forward(seen)) / len(rows))
                if self._is_real:
                    self._log_spreads.gradient[:] = weights @ (
                        slopes**2 * np.exp(2 * log_spreads) - 1
                    )
                self._adam_steps += 1
                for part in (actor, critic, self._log_spreads):
                    part.climb(settings.learning_rate * fade, self._adam_steps)

    def _appraise(self, record: Trajectories, values: Array) -> tuple[Array, Array]:
        """Each row's standardised advantage, and the value that the critic should have given."""
        # A long run can afford the noise of a longer view, and would otherwise learn to hurry.
        stretch = max(self.generation * self.steps / _SHORT_RUN, 1) ** 0.5
        discount, kinds = 1 - (1 - self.settings.discount) / stretch, record.kinds
        returns = advantages(record.rewards, 0 * values, kinds, discount, 1.0)
        square = float(np.square(returns, dtype=float).mean())
        self._mean_square += (square - self._mean_square) / (self.generation + 1)
        rewards = record.rewards / np.float32(self._mean_square**0.5 or 1)
        gains = advantages(rewards, values, kinds, discount, self.settings.trace_decay)
        # By its own spread, a batch that missed a rare loss would count as much as one that met it.
        rate = max(1 / (self.generation + 1), 1 / _POOLED_GENERATIONS)
        self._variance += rate * (float(gains.var()) - self._variance)
        return (gains - gains.mean()) / (self._variance**0.5 + 1e-8), gains + values

    def _tables(self) -> dict[str, Array]:
        return {
            "actor": self._actor.table,
            "critic": self._critic.table,
            "spreads": self._log_spreads.table,
            "inputs": self._inputs.table,
            "average": self._average,
        }

    def state(self) -> State:
        counts = [self._inputs.count, self._adam_steps, self._episodes, self._inherits]
        rest = {
            "fixed": self._fixed.state(),
            "scales": [self._mean_square, self._variance],
            "counts": counts,
        }
        return super().state() | {name: t.copy() for name, t in self._tables().items()} | rest

    def restore(self, state: State) -> None:
        super().restore(state)
        for name, table in self._tables().items():
            table[:] = restore_array(state, name, table.shape)
        self._inputs.count, self._adam_steps, self._episodes, self._inherits = state["counts"]
        self._mean_square, self._variance = state["scales"]
        self._fix(Networks.from_state(self.interface, state["fixed"]))


def _in_chunks(perceptron: Perceptron, inputs: Dense | Sparse, rows: int) -> Array:
    chunks = np.array_split(np.arange(rows), -(-rows // _CHUNK))
    return np.concatenate([perceptron.forward(inputs.take(chunk)) for chunk in chunks])
