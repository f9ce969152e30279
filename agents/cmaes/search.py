"""The `cma` package behind a small face: it maximises, changes dimension, and stores as arrays."""

import sys
import warnings
from dataclasses import dataclass
from functools import cache, reduce
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ...common.jit import Array
from ...common.settings import Settings
from ..base import State
from ..threads import one_thread

FULL_UP_TO = 500
"""Dimensions. Above, a full covariance costs more than the episodes, and learns too slowly."""
MAX_SAMPLED = 2**26
"""Population times dimensions."""
_MAX_FULL = 5000
_MAX_CONDITION = 1e12
_FLAT_WIDENING, _MAX_WIDENING = 1.05, 100.0

# What `cma` carries from one generation to the next, under CSA and without injected samples.
_COMMON = ("mean", "sigma", "pc", "countiter", "adapt_sigma.ps")
_CARRIED = {
    True: (*_COMMON, "sigma_vec.scaling"),
    False: (*_COMMON, "sm.C", "sm.B", "sm.D", "sm.count_tell", "sm.last_update"),
}


class SearchSettings(Settings):
    """The settings that all CMA-ES agents have."""

    population: Annotated[int, Field(ge=4, le=100_000)] | None = None
    """None gives CMA-ES's 4 + 3 ln(dimension)."""
    sigma: Annotated[float, Field(gt=0, le=1000)] = 0.5
    """The first step size, and that of each new weight."""
    sigma_floor: Annotated[float, Field(ge=0, le=1)] = 0.2
    """The step size stays above this share of `sigma`."""
    covariance: Literal["auto", "full", "diagonal"] = "auto"
    """"auto" is full up to 500 dimensions."""


@dataclass(frozen=True)
class Style:
    """How an agent's search departs from plain CMA-ES."""

    mirrored: bool = False
    floors_shortest_axis: bool = False
    """Otherwise the floor holds for the geometric mean of the axes."""


@cache
def _load() -> Any:
    """`cma`, with two parts that we do not use put off: their imports take seconds."""
    if "cma" not in sys.modules:
        for part in ("cma.s", "cma.fitness_models"):
            sys.modules[part] = _loaded_on_first_use(part)
    import cma

    cma.fitness_models = sys.modules["cma.fitness_models"]  # as importing it would have done
    return cma


def _loaded_on_first_use(name: str) -> ModuleType:
    """`LazyLoader` would not do: the statement that imports its module already counts as a use."""
    package: Any = find_spec("cma")
    spec: Any = PathFinder.find_spec(name, package.submodule_search_locations)
    module = module_from_spec(spec)

    def load(attribute: str) -> Any:
        del module.__getattr__
        spec.loader.exec_module(module)
        return getattr(module, attribute)

    vars(module)["__getattr__"] = load
    return module


def first_population(settings: SearchSettings, size: int, mirrored: bool) -> int:
    """The settings' population, or CMA-ES's for that many dimensions. Even, if in pairs."""
    population = settings.population or 4 + int(3 * np.log(size))
    return population + (mirrored and population % 2)


def check_sampled(population: int, size: int) -> None:
    """Refuse a generation too large to hold."""
    if size * population > MAX_SAMPLED:
        raise ValueError(
            f"population x dimensions must be at most {MAX_SAMPLED:,}, "
            f"got {population:,} x {size:,}"
        )


def normal_draws(rng: np.random.Generator, count: int, size: int, mirrored: bool) -> Array:
    """Standard normal rows. If `mirrored`, the second half is the opposite of the first."""
    if not mirrored:
        return rng.standard_normal((count, size))
    half = rng.standard_normal((count // 2, size))
    return np.concatenate([half, -half])


class Search:
    """One run of CMA-ES. It draws from `rng` alone, reads no file and prints nothing."""

    def __init__(
        self, mean: Array, settings: SearchSettings, style: Style, rng: np.random.Generator
    ) -> None:
        self.settings, self._style, self._rng = settings, style, rng
        size = len(mean)
        self.population = first_population(settings, size, style.mirrored)
        self.diagonal = {"auto": size > FULL_UP_TO, "full": False, "diagonal": True}[
            settings.covariance
        ]
        if size > _MAX_FULL and not self.diagonal:
            raise ValueError(f"full covariance is for up to {_MAX_FULL:,} dimensions, not {size:,}")
        check_sampled(self.population, size)
        cma = _load()
        options = {
            "popsize": self.population,
            "CMA_diagonal": self.diagonal,
            "CMA_mirrors": 0,
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,  # TPA draws from the global RNG
            "conditioncov_alleviate": False,  # it would change the meaning of coordinates
            "seed": np.nan,
            "randn": self._draw,
            "verbose": -10,
        }
        self._samples = np.zeros((0, size))
        self._strategy = cma.CMAEvolutionStrategy(np.zeros(size), settings.sigma, options)
        # `cma` finishes setting itself up in its first generation. Play one, then wipe its trace.
        self._rng = np.random.default_rng(0)
        self.ask()
        self.tell(np.arange(self.population))
        self._rng = rng
        self._place(mean, settings.sigma, np.ones(size), np.zeros((2, size)), generation=0)

    @property
    def mean(self) -> Array:
        """The centre of the distribution."""
        return np.asarray(self._strategy.mean)

    @mean.setter
    def mean(self, value: Array) -> None:
        self._strategy.mean = value

    @property
    def step_size(self) -> float:
        """The geometric mean of the distribution's axes."""
        return float(np.exp(np.log(self._axes()).mean()))

    def ask(self) -> Array:
        """A generation's points, one a row."""
        with one_thread(), warnings.catch_warnings(action="ignore"):
            self._samples = np.ascontiguousarray(self._strategy.ask_geno())
        return self._samples

    def tell(self, fitness: Array) -> None:
        """Learn from the points last asked for. A tie of all only undoes some narrowing."""
        strategy, first = self._strategy, self.settings.sigma
        if np.ptp(fitness) == 0:
            strategy.sigma *= _FLAT_WIDENING if self.step_size < first else 1
            return
        with one_thread(), warnings.catch_warnings(action="ignore"):
            strategy.tell(list(self._samples), (-fitness).tolist(), check_points=False)
        if not self.diagonal and (strategy.sm.D[-1] / strategy.sm.D[0]) ** 2 > _MAX_CONDITION:
            # `cma`'s own limit widens the samples but not the matrix, which then turns indefinite.
            strategy.sm.C += np.eye(len(self.mean)) * strategy.sm.D[-1] ** 2 / _MAX_CONDITION
        least = self._axes().min() if self._style.floors_shortest_axis else self.step_size
        strategy.sigma *= max(1.0, self.settings.sigma_floor * first / least)
        strategy.sigma *= min(1.0, _MAX_WIDENING * first / self._axes().max())

    def reshaped(self, mean: Array, origins: Array) -> Search:
        """A search around `mean`, whose coordinate i continues our `origins[i]`, or is new at -1.

        Old coordinates keep their covariance and paths. New ones are independent, with the first
        step size.
        """
        search, old = Search(mean, self.settings, self._style, self._rng), self._strategy
        at, kept = np.flatnonzero(origins >= 0), origins[origins >= 0]
        covariance = np.full(len(mean), (self.settings.sigma / old.sigma) ** 2)
        covariance[at] = (old.sigma_vec.scaling**2 if self.diagonal else np.diag(old.sm.C))[kept]
        if not (self.diagonal or search.diagonal):
            covariance = np.diag(covariance)
            covariance[np.ix_(at, at)] = old.sm.C[np.ix_(kept, kept)]
        paths = np.zeros((2, len(mean)))
        if self.diagonal == search.diagonal:  # the two forms keep paths in different units
            paths[:, at] = old.pc[kept], old.adapt_sigma.ps[kept]
        search._place(mean, old.sigma, covariance, paths, old.countiter)
        return search

    def state(self) -> State:
        """What `restore` needs, given a new search of the same size and settings."""
        return {
            path: np.array(reduce(getattr, path.split("."), self._strategy))
            for path in _CARRIED[self.diagonal]
        }

    def restore(self, state: State) -> None:
        """The inverse of `state`."""
        for path, expected in self.state().items():
            *parents, name = path.split(".")
            value = state[path]
            if value.shape != expected.shape or not np.isfinite(value).all():
                raise ValueError(f"its search has a bad {path}")
            owner = reduce(getattr, parents, self._strategy)
            setattr(owner, name, value.copy("K") if value.ndim else value.item())

    def _draw(self, count: int, size: int) -> Array:
        return normal_draws(self._rng, count, size, self._style.mirrored)

    def _axes(self) -> Array:
        strategy = self._strategy
        return np.asarray(
            strategy.sigma * (strategy.sigma_vec.scaling if self.diagonal else strategy.sm.D)
        )

    def _place(
        self, mean: Array, sigma: float, covariance: Array, paths: Array, generation: int
    ) -> None:
        """Set the distribution. `covariance` is a matrix or its diagonal."""
        values = dict(
            zip(_COMMON, (mean, sigma, paths[0], max(generation, 1), paths[1]), strict=True)
        )
        if self.diagonal:
            values["sigma_vec.scaling"] = np.sqrt(covariance)
        else:
            matrix = covariance if covariance.ndim == 2 else np.diag(covariance)
            with one_thread():
                variances, basis = np.linalg.eigh(matrix)
            if (lacking := variances[-1] / _MAX_CONDITION - variances[0]) > 0:
                matrix, variances = matrix + lacking * np.eye(len(mean)), variances + lacking
            values |= {
                "sm.C": matrix,
                "sm.B": basis,
                "sm.D": np.sqrt(variances),
            }
            values |= {"sm.count_tell": 0, "sm.last_update": 0}
        self.restore({path: np.array(value) for path, value in values.items()})
