"""A search for noisy fitness: it climbs a gradient that it estimates from ranks."""

import numpy as np

from ...common.jit import Array
from ..base import State, restore_array
from ..cmaes.search import check_sampled, normal_draws

_STRIDE = 3.0  # how far the mean moves in a generation, in steps
_SHAPING, _MAX_SHAPING = 3.0, 0.15  # the step sizes' rate is the first over the dimension
_MAX_STRETCH = np.log(10)
_USUAL_QUANTILE, _OUTLYING = 0.9, 2  # a lead is an outlier beyond so many times that quantile
_MAX_LEAP = 20  # times the usual step


class Ascent:
    """A separable natural evolution strategy, whose steps keep their geometric mean.

    Noise would make an adapted step size collapse or wander. Unlike CMA-ES, it also learns from
    the worse half of a generation, and costs time in proportion to the dimension.
    """

    def __init__(
        self, mean: Array, sigma: float, population: int, rng: np.random.Generator
    ) -> None:
        check_sampled(population, len(mean))
        self.mean, self.step_size, self.population = mean, sigma, population
        self._rng = rng
        self._stretches = np.zeros(len(mean))  # the logarithm of each step over `step_size`

    def ask(self, leaping: Array | None = None) -> Array:
        """A generation's points, one a row. Half of them go far in the coordinates `leaping`."""
        self._draws = normal_draws(self._rng, self.population, len(self.mean), mirrored=True)
        if leaping is not None:
            leaps = _MAX_LEAP ** self._rng.uniform(-1, 1, (self.population // 2, 1)).clip(0)
            self._draws[:, leaping] *= np.tile(leaps, (2, 1))
        return np.asarray(self.mean + self._steps() * self._draws)

    def tell(self, fitness: Array) -> None:
        """Learn from the points last asked for."""
        ranks = _centred_ranks(fitness)
        utilities = ranks / max(abs(ranks).sum(), 1)
        gradient, stride = utilities @ self._draws, min(_STRIDE, len(self.mean) ** 0.5 / 2)
        if (length := np.linalg.norm(gradient)) > 1e-9:
            self.mean = self.mean + self._steps() * gradient * (stride / length)
        rate = min(_SHAPING / len(self.mean), _MAX_SHAPING)
        stretches = self._stretches + rate * utilities @ self._draws.clip(-3, 3) ** 2
        self._stretches = (stretches - stretches.mean()).clip(-_MAX_STRETCH, _MAX_STRETCH)

    def state(self) -> State:
        """What `restore` needs, given a new search of the same size and settings."""
        return {"mean": self.mean, "stretches": self._stretches}

    def restore(self, state: State) -> None:
        """The inverse of `state`."""
        self.mean = restore_array(state, "mean", self.mean.shape)
        self._stretches = restore_array(state, "stretches", self.mean.shape)

    def _steps(self) -> Array:
        return np.asarray(self.step_size * np.exp(self._stretches))


def steadied(fitness: Array, lane_returns: Array) -> Array:
    """What to rank by, lest a few disasters drown all else: it also weighs winsorised means.

    `lane_returns` has shape (networks, lanes). Without outliers the order is that of `fitness`.
    """
    leads = lane_returns - np.median(lane_returns, axis=0)
    limit = _OUTLYING * np.quantile(abs(leads), _USUAL_QUANTILE)
    excess = (leads - leads.clip(-limit, limit)).mean(axis=1) if limit else 0
    ranks, usual_ranks = _centred_ranks(fitness), _centred_ranks(fitness - excess)
    # Where the two disagree, what usually wins is a bad gamble.
    return np.asarray(ranks + 2 * usual_ranks * (ranks @ usual_ranks > 0))


def _centred_ranks(values: Array) -> Array:
    """For each value, how many are lower less how many are higher."""
    order = np.sort(values)
    return order.searchsorted(values) + order.searchsorted(values, "right") - len(order)
