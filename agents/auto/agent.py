"""What `auto` does when: a gradient's climb under noise, CMA-ES with restarts without."""

from dataclasses import replace
from math import isqrt

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..cmaes.search import MAX_SAMPLED, Search, Style, first_population
from ..networks import Networks
from ..threads import one_thread
from .ascent import Ascent
from .body import Body
from .detectors import imprint
from .ranking import merits
from .scaling import Scaling
from .settings import AutoSettings

_NOISELESS, _TRUSTWORTHY = 0.98, 0.9  # reliabilities: of the run so far, and of one generation
_FAINT = 50  # a signal is faint if it would take this many episodes to match the noise
_ENOUGH = 6  # episodes, to tell that it is
_SCARCE = 2.5  # times the decay, with fewer
_SATURATED, _RELEASE = 0.5, 0.1  # where this share of networks tie, the mean shrinks by that
_SMOOTHING = 0.15  # of the recent reliability
_LITTLE = 0.1  # of a stage's gain
_PLAIN_RESTARTS = 2

# Under noise, all goes by the count of generations. A test for a stall would mostly see luck.
_RESCALING_PERIOD, _DOUBLINGS, _IMPRINTING = 4, (8, 16, 24, 32), 64
_COOLING = 200  # from here the decay fades, so that steps become finer beside the weights
_GENERATIONS_PER_EPISODE = 10
_AVERAGING = 9  # the average spans about the last ninth of the run

_MAX_SWELLING = 4  # of the mean, when inputs are whitened anew
_FEW = 48  # a population that even the smallest network can use
_KEPT_ROWS, _KEPT_VALUES = 64, 2**16  # of each generation's observations
_KEPT_GENERATIONS = 32
_MAX_DETECTOR_LINKS = 2**14


class Auto(Agent[AutoSettings]):
    """The default: an evolution strategy that suits itself to the inputs and to the noise."""

    settings_type = AutoSettings
    search: Search | Ascent

    @property
    def population(self) -> int:
        return self.search.population

    @property
    def most_episodes(self) -> float:
        """Many rough steps gain more than a few sure ones, and late steps need to be surer."""
        return self.generation / _GENERATIONS_PER_EPISODE

    @property
    def mean_network(self) -> Networks:
        """The network at the centre of the search."""
        return self.body.networks(self._centre())

    def _begin(self, start: Networks | None) -> None:
        self.body = Body.first(self.interface, start)
        self._scales = self.settings.scale_inputs and start is None
        size = self.body.dimension
        population = first_population(self.settings, size, self.settings.mirrored)
        self._start_search(np.zeros(size), population, noiseless=False)
        self._average = np.zeros((1, size))
        self._reliability = np.zeros(2)  # a sum, and its number of generations
        self._levels: list[float] = []  # without noise: the median fitness since the last restart
        self._restarts = 0
        self._recent = 0.0  # reliability
        self._seen: list[Array] = []
        self.wants_observations = True

    def _start_search(self, mean: Array, population: int, noiseless: bool) -> None:
        settings = self.settings.model_copy(update={"population": population})
        self.search = (
            Search(mean, settings, Style(mirrored=settings.mirrored), self.rng)
            if noiseless
            else Ascent(mean, settings.sigma, population, settings.mirrored, self.rng)
        )

    def _centre(self) -> Array:
        return self.body.changes(self.search.mean[None])

    def _propose(self) -> Networks:
        with one_thread():
            return self.body.networks(self.body.changes(self.search.ask()))

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        with one_thread():
            climbs = isinstance(self.search, Ascent)
            self.search.tell(merits(fitness, experience.lane_returns) if climbs else fitness)
            if experience.reliability or np.ptp(fitness):  # a tie says nothing about noise
                self._reliability = self._reliability + np.array([experience.reliability, 1])
            noiseless = self._reliability[0] >= _NOISELESS * max(self._reliability[1], 1)
            if noiseless != isinstance(self.search, Search):
                self._start_search(self.search.mean, self.population, noiseless)
            self._watch(experience.observations)
            if isinstance(self.search, Ascent):
                self._go_on_under_noise(self.search, fitness, experience)
            else:
                self._go_on_without_noise(fitness)
        if noiseless or experience.reliability >= _TRUSTWORTHY:
            return networks[int(fitness.argmax())]
        return self.body.networks(self._average)

    def _watch(self, observations: Array | None) -> None:
        """Keep some observations. One generation's would show too few episodes."""
        if observations is not None and self.wants_observations:
            most = min(_KEPT_ROWS, max(_KEPT_VALUES // self.interface.num_inputs, 2))
            rows = self.rng.permutation(len(observations))[:most]
            self._seen = [*self._seen, observations[rows]][-_KEPT_GENERATIONS:]

    def _rescale(self) -> None:
        """Whiten by the later half of what was seen. The mean network stays, where it can."""
        if self._scales and self._seen:
            centre, had_scaling = self._centre(), self.body.scaling is not None
            scaling = Scaling.of(np.concatenate(self._seen[len(self._seen) // 2 :]))
            self.body = replace(self.body, scaling=scaling)
            mean = self.body.points(centre)[0]
            before, after = np.linalg.norm(self.search.mean), np.linalg.norm(mean)
            if not had_scaling and after:  # the first step's length was in unknown units
                self.search.mean = mean * (before / after)
            # Beyond, an input has only now begun to vary, and its weight is far too large.
            # The old point then stays, and means a new network.
            elif after <= _MAX_SWELLING * before:
                self.search.mean = mean

    def _go_on_under_noise(self, search: Ascent, fitness: Array, experience: Experience) -> None:
        settings, done = self.settings, self.generation + 1
        if done == 1 or done % _RESCALING_PERIOD == 0:
            self._rescale()
        self._recent += (experience.reliability - self._recent) * _SMOOTHING
        search.mean = search.mean * (1 - self._decay(fitness, experience.episodes))
        if done > _DOUBLINGS[-1] and _mostly_ties(fitness):
            search.widen(self.body.is_recurrent)  # the present tells nothing: try longer memories
        if done == _IMPRINTING:
            self._imprint(search)
        if done in _DOUBLINGS and 2 * search.population <= self._most_networks():
            search.population *= 2
        self.wants_observations = True  # a better policy meets other situations
        rate = _AVERAGING / (_AVERAGING + self.generation) if settings.averages else 1
        average = np.pad(self._average, [(0, 0), (0, len(search.mean) - self._average.size)])
        self._average = average + rate * (self._centre() - average)

    def _decay(self, fitness: Array, episodes: int) -> float:
        """Idle weights wander, and would grow until a step no longer changed any action."""
        if _mostly_ties(fitness):
            return _RELEASE
        decay = self.settings.weight_decay * min(_COOLING / (self.generation + 1), 1)
        if episodes < _ENOUGH:
            return decay * _SCARCE
        return decay if self._recent < episodes / (episodes + _FAINT) else 0.0

    def _most_networks(self) -> int:
        """More networks than dimensions tell less than more episodes of each."""
        size = self.body.dimension
        return min(max(size, _FEW), self.settings.max_population, MAX_SAMPLED // size)

    def _imprint(self, search: Ascent) -> None:
        inputs = self.interface.num_inputs
        if count := min(self.settings.detectors, max(2 * inputs, 8), _MAX_DETECTOR_LINKS // inputs):
            seen = self._seen or [self.rng.standard_normal((_KEPT_ROWS, inputs))]
            self.body = self.body.with_detectors(imprint(np.concatenate(seen), count, self.rng))
            search.extend(self.body.dimension - len(search.mean))

    def _go_on_without_noise(self, fitness: Array) -> None:
        if self.wants_observations:
            self._rescale()
        self.wants_observations, self._seen = False, []
        self._levels.append(float(np.median(fitness)))
        if self._has_stalled():
            self._restart_larger()
        self._average = self._centre()

    def _has_stalled(self) -> bool:
        """Whether the last quarter of this stage added little to what the stage has gained."""
        levels, least = self._levels, self.settings.patience + int(2 * self.body.dimension**0.5)
        span = max(least, len(levels) // 4)
        if len(levels) < 2 * span:
            return False
        before, last = np.reshape(levels[-2 * span :], (2, span)).mean(axis=1)
        return bool(last - before <= _LITTLE * abs(last - levels[0]))

    def _restart_larger(self) -> None:
        """Leave a local optimum, with more samples and, if that failed before, more nodes."""
        settings, hidden = self.settings, self.body.topology.hidden
        inputs = self.interface.num_inputs
        self._restarts += 1
        room = max(settings.max_hidden - hidden, 0) if self._restarts > _PLAIN_RESTARTS else 0
        count = min(max(hidden, 2, isqrt(inputs)), room)
        old, self.body = self.body.dimension, self.body.with_hidden(count)
        mean, incoming = np.zeros(self.body.dimension), count * (inputs + 1)
        mean[old : old + incoming] = self.rng.standard_normal(incoming)
        larger = max(min(self.population * 3 // 2, settings.max_population), self.population)
        self._start_search(mean, larger, noiseless=True)
        self._levels, self.wants_observations = [], True

    def report(self) -> dict[str, float]:
        return {"dimension": self.body.dimension, "sigma": self.search.step_size}

    def state(self) -> State:
        return super().state() | {
            "body": self.body.state(),
            "search": self.search.state(),
            "noiseless": isinstance(self.search, Search),
            "population": self.population,
            "average": self._average,
            "reliability": self._reliability,
            "recent": self._recent,
            "levels": np.array(self._levels),
            "restarts": self._restarts,
            "seen": dict(enumerate(self._seen)),
            "watches": self.wants_observations,
        }

    def restore(self, state: State) -> None:
        self.body = Body.from_state(self.interface, state["body"])
        self._start_search(np.zeros(self.body.dimension), state["population"], state["noiseless"])
        self.search.restore(state["search"])
        super().restore(state)
        self._average, self._reliability = state["average"], state["reliability"]
        self._levels, self._seen = state["levels"].tolist(), list(state["seen"].values())
        self._restarts = state["restarts"]
        self._recent, self.wants_observations = state["recent"], state["watches"]


def _mostly_ties(fitness: Array) -> bool:
    return bool(np.mean(fitness == np.median(fitness)) >= _SATURATED)
