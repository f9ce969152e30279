"""`auto`'s evolution: CMA-ES with restarts, or under noise a natural evolution strategy."""

from dataclasses import replace
from math import isqrt

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..cmaes.search import MAX_SAMPLED, Search, Style, first_population
from ..networks import Networks
from ..threads import one_thread
from .ascent import Ascent, steadied
from .body import Body
from .scaling import Scaling
from .settings import AutoSettings

_NOISY_BELOW = 0.6  # the mean reliability of the run's generations
_TRUSTED = 0.9  # the reliability from which a generation's best is better than its mean
_SAMPLE_ROWS, _SAMPLE_VALUES, _SAMPLED_GENERATIONS = 64, 2**16, 16  # kept for whitening
_WHITENING_PERIOD = 4  # generations
_MAX_SWELLING = 4  # of the mean, when inputs are whitened anew

_GENERATIONS_PER_EPISODE = 10  # many rough steps gain more than a few sure ones
_CHEAP_STEPS = 500  # but a generation may always take so many
_POPULATION_GROWTH, _USEFUL_POPULATION = 1.15, 48  # the latter even for the smallest network
_COOLING = 100  # generations, after which the decay fades
_AVERAGED_SHARE = 1 / 9  # of the run's generations, in the contender

_STALLED_GAIN = 0.1  # as a share of what the search has gained since its last restart
_RESTARTS_BEFORE_GROWTH = 2


class Evolution(Agent[AutoSettings]):
    """Searches the links into the outputs, in coordinates in which the inputs are white."""

    settings_type = AutoSettings
    search: Search | Ascent

    @property
    def population(self) -> int:
        return self.search.population

    @property
    def mean_network(self) -> Networks:
        """The network at the centre of the search."""
        return self.body.networks(self._centre())

    def episodes(self, advised: int) -> int:
        return min(advised, max(self.generation // _GENERATIONS_PER_EPISODE, self._cheap, 2))

    def _begin(self, start: Networks | None) -> None:
        self.body = Body.first(self.interface, self.settings.gradient.activation, start)
        size = self.body.dimension
        self._start_search(np.zeros(size), first_population(self.settings, size, True), False)
        self._average = np.zeros((1, size))
        self._reliability = (0.0, 0)  # a sum, and its number of generations
        self._levels: list[float] = []  # the median fitness since the last restart
        self._restarts, self._mostly_tied = 0, False
        self._cheap = 0  # episodes
        self._before: tuple[float, Networks] | None = None  # the best search's level and pick
        self._seen: list[Array] = []
        self.wants_observations = True

    def _start_search(self, mean: Array, population: int, noisy: bool) -> None:
        settings = self.settings.model_copy(update={"population": population})
        self.search = (
            Ascent(mean, settings.sigma, population, self.rng)
            if noisy
            else Search(mean, settings, Style(mirrored=True), self.rng)
        )

    def _centre(self) -> Array:
        return self.body.changes(self.search.mean[None])

    def _propose(self) -> Networks:
        with one_thread():
            if self._mostly_tied and isinstance(self.search, Ascent):
                # The present decides nothing. A memory shows its worth only with a strong loop.
                points = self.search.ask(leaping=self.body.is_recurrent)
            else:
                points = self.search.ask()
            return self.body.networks(self.body.changes(points))

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        reliability, (total, count) = experience.reliability, self._reliability
        if reliability is not None:
            self._reliability = total, count = total + reliability, count + 1
        self._mostly_tied = bool(
            np.unique(fitness, return_counts=True)[1].max() >= len(fitness) / 2
        )
        self._cheap = _CHEAP_STEPS * experience.episodes // max(experience.steps, 1)
        noisy = total < _NOISY_BELOW * count
        with one_thread():
            lanes = experience.lane_returns if isinstance(self.search, Ascent) else None
            self.search.tell(fitness if lanes is None else steadied(fitness, lanes))
            if noisy != isinstance(self.search, Ascent):
                self._start_search(self.search.mean, self.population, noisy)
            if experience.observations is not None and self.wants_observations:
                self._whiten(experience.observations)
            self.wants_observations = noisy  # CMA-ES learns the inputs' correlations by itself
            if isinstance(self.search, Ascent):
                self._allow_for_luck(self.search, 1 - (reliability or 0) if np.ptp(fitness) else 0)
            rate = 1 / (1 + _AVERAGED_SHARE * (self.generation if noisy else len(self._levels)))
            self._average = self._average + rate * (self._centre() - self._average)
        # Unless the ranks are known to be sure, the best sample is mostly lucky.
        is_sure = (reliability or 0) >= (_TRUSTED if noisy else _NOISY_BELOW)
        pick = networks[int(fitness.argmax())] if is_sure else self.body.networks(self._average)
        if noisy:
            return pick
        self._levels = [*self._levels, level := float(np.median(fitness))]
        is_below = not is_sure and self._before is not None and level < self._before[0]
        if self._before and is_below:  # as a restart is at first, and no champion may be kept
            pick = self._before[1]
        if self._has_stalled():
            self._before = self._before if is_below else (level, pick)
            self._restart_larger()
        return pick

    def _whiten(self, observations: Array) -> None:
        """By what recent generations saw. The mean network stays, where it can."""
        most = min(_SAMPLE_ROWS, max(_SAMPLE_VALUES // self.interface.num_inputs, 2))
        rows = self.rng.permutation(len(observations))[:most]
        self._seen = [*self._seen, observations[rows]][-_SAMPLED_GENERATIONS:]
        if self.generation % _WHITENING_PERIOD and isinstance(self.search, Ascent):
            return
        centre, had_scaling = self._centre(), self.body.scaling is not None
        self.body = replace(self.body, scaling=Scaling.of(np.concatenate(self._seen)))
        mean = self.body.points(centre)[0]
        before, after = np.linalg.norm(self.search.mean), np.linalg.norm(mean)
        if not had_scaling and after:  # the first step's length was in unknown units
            self.search.mean = mean * (before / after)
        # Beyond, an input has only now begun to vary, and its weight is far too large.
        elif after <= _MAX_SWELLING * before:
            self.search.mean = mean

    def _allow_for_luck(self, search: Ascent, luck: float) -> None:
        """Sample more, and pull back weights that wander until no step changes any action."""
        fade = min(_COOLING / (self.generation + 1), 1)
        search.mean = search.mean * (1 - self.settings.weight_decay * luck * fade)
        size = self.body.dimension
        most = min(max(size, _USEFUL_POPULATION), self.settings.max_population, MAX_SAMPLED // size)
        larger = 2 * round(search.population * _POPULATION_GROWTH**luck / 2)
        search.population = max(search.population, min(larger, most // 2 * 2))

    def _has_stalled(self) -> bool:
        """Whether the last quarter of this search added little to what it has gained."""
        levels = self._levels
        span = max(self.settings.patience + int(2 * self.body.dimension**0.5), len(levels) // 4)
        if len(levels) < 2 * span:
            return False
        before, last = np.reshape(levels[-2 * span :], (2, span)).mean(axis=1)
        return bool(last - before <= _STALLED_GAIN * abs(last - levels[0]))

    def _restart_larger(self) -> None:
        """Leave a local optimum, with more samples and, if that failed before, more nodes."""
        settings, hidden = self.settings, self.body.topology.hidden
        inputs = self.interface.num_inputs
        self._restarts += 1
        grows = self._restarts > _RESTARTS_BEFORE_GROWTH
        count = min(max(hidden, 2, isqrt(inputs)), max(settings.max_hidden - hidden, 0) * grows)
        old, self.body = self.body.dimension, self.body.with_hidden(count)
        mean, incoming = np.zeros(self.body.dimension), count * (inputs + 1)
        mean[old : old + incoming] = self.rng.standard_normal(incoming)
        larger = max(min(self.population * 3 // 2, settings.max_population), self.population)
        self._start_search(mean, larger, noisy=False)
        self._average = np.zeros((1, len(mean)))
        self._levels, self._seen, self.wants_observations = [], [], True

    def report(self) -> dict[str, float]:
        return {"dimension": self.body.dimension, "sigma": self.search.step_size}

    def state(self) -> State:
        return super().state() | {
            "body": self.body.state(),
            "search": self.search.state(),
            "form": [self.population, isinstance(self.search, Ascent)],
            "average": self._average,
            "before": self._before and {"level": self._before[0], **self._before[1].state()},
            "mostly_tied": self._mostly_tied,
            "cheap": self._cheap,
            "seen": dict(enumerate(self._seen)),
            "progress": [self._reliability, self._levels, self._restarts, self.wants_observations],
        }

    def restore(self, state: State) -> None:
        self.body = Body.from_state(self.interface, state["body"])
        self._start_search(np.zeros(self.body.dimension), *state["form"])
        self.search.restore(state["search"])
        super().restore(state)
        before, self._mostly_tied = state["before"], state["mostly_tied"]
        self._cheap = state["cheap"]
        self._before = before and (before["level"], Networks.from_state(self.interface, before))
        self._average, self._seen = state["average"], list(state["seen"].values())
        self._reliability, self._levels, self._restarts, self.wants_observations = state["progress"]
