"""A user's function as the source of fitness. A call is an episode, and a row is a step."""

import pickle
import random
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from math import isfinite
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...agents.networks import Net, Networks
from ...agents.networks.nets import Bench, function_interface
from ...agents.networks.spaces import MAX_VALUES
from ...common import neat_python
from ...common.imports import short_name
from ...common.jit import Array
from ...common.settings import Settings
from .allowance import Allowance
from .problem import Problem
from .results import Plan, Results

_Count = Annotated[int, Field(ge=1, le=MAX_VALUES)]


class Form(Settings):
    """The arguments of `evolve` that say how the function is called."""

    inputs: _Count
    outputs: _Count
    recurrent: bool = False
    together: bool = False


class Fitness(Problem):
    """It is taken to be free of luck, until a champion's second call says otherwise."""

    max_lanes = 2**16

    def __init__(self, function: Callable[[Any], Any], form: Form) -> None:
        if not callable(function):
            raise ValueError(f"fitness must be a function of a network, got {function!r:.60}")
        try:
            with suppress(ValueError):  # some built-in functions have no signature
                signature(function).bind(None)
        except TypeError:
            raise ValueError(
                "the fitness function takes one argument, a network, and returns its fitness. "
                f"For (genomes, config), {neat_python.PAGE}"
            ) from None
        self.name, self.source, self.form = short_name(function), function, form
        self.interface = function_interface(form.inputs, form.outputs)
        self.metadata, self.is_relative = {"deterministic": True}, form.together

    def open(self) -> _Caller:
        return _Caller(self)

    def as_played(self, networks: Networks) -> Networks:
        if self.form.recurrent or not networks.links.delayed.any():
            return networks
        kept = ~networks.links.delayed
        offsets = np.concatenate([[0], kept.cumsum()])[networks.offsets]
        parts = networks.interface, networks.activation, networks.hidden
        return Networks(*parts, offsets, networks.links.take(kept))


class _Caller:
    """A function that draws from `random` or `np.random` finds them seeded for its episode.

    So all networks meet the same luck, and the run's seed fixes the result. Seeding takes longer
    than many a function, so it begins only once one is seen to draw.
    """

    def __init__(self, fitness: Fitness) -> None:
        # A Dask worker's other threads draw too, which would cost it a replay.
        is_guest = threading.current_thread() is not threading.main_thread()
        self._fitness, self._seeds = fitness, fitness.form.together or is_guest

    def play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        before, unspent = _random_states(), (allowance.steps, allowance.ended)
        try:
            results = self._play(networks, plan, allowance)
        finally:
            if has_drawn := _random_states() != before:
                random.setstate(before[0])
                np.random.set_state(pickle.loads(before[1]))  # noqa: NPY002
        if has_drawn and not self._seeds:
            self._seeds, (allowance.steps, allowance.ended) = True, unspent
            return self.play(networks, plan, allowance)
        return results

    def _play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        bench, shape = Bench(self._fitness.as_played(networks)), (len(networks), len(plan.seeds))
        totals, steps = np.zeros(shape), np.zeros(shape, np.int64)
        seen = np.zeros((*shape, bench.width), np.float32) if plan.wants_observations else None
        kind = Net if seen is None else _Watched
        for lane, seed in enumerate(plan.seeds.tolist()):
            for episode in range(plan.episodes[lane]):
                nets: list[Any] = [kind(bench, index) for index in range(len(networks))]
                totals[:, lane] += self._values(nets, hash((seed, episode)) % 2**32, allowance)
                steps[:, lane] += [net.calls or 1 for net in nets]
            if seen is not None:
                seen[:, lane] = [net.sample(seed) for net in nets]
        return Results(plan.episodes, totals, steps, np.full(shape, np.nan), None, seen, None)

    def _values(self, nets: list[Net], seed: int, allowance: Allowance) -> list[float]:
        if self._fitness.form.together:
            values = self._call(list(nets), seed)
            is_list = hasattr(values, "__len__") and getattr(values, "ndim", 1) != 0
            if not is_list or isinstance(values, dict | set | str) or len(values) != len(nets):
                got = f"{len(values)} in a {type(values).__name__}" if is_list else repr(values)
                raise ValueError(
                    f"with together=True the fitness function must return a list of {len(nets)} "
                    f"numbers, one for each network, got {got:.60}"
                )
            allowance.spend(sum(net.calls or 1 for net in nets))
            return list(map(_number, values))
        values = []
        for net in nets:
            values.append(_number(self._call(net, seed)))
            allowance.ended += 1
            if allowance.spend(net.calls or 1):
                allowance.report()
        return values

    def _call(self, argument: Any, seed: int) -> Any:
        if self._seeds:
            random.seed(seed)
            np.random.seed(seed)  # noqa: NPY002
        try:
            return self._fitness.source(argument)
        except Exception as error:
            error.add_note(f"The fitness function {self._fitness.name} raised this.")
            raise

    def close(self) -> None:
        pass


class _Watched(Net):
    """Keeps some of its rows, for agents that scale inputs or compare behaviours."""

    def __init__(self, bench: Bench, index: int) -> None:
        super().__init__(bench, index)
        self._kept, self._due = [np.zeros((0, bench.width))], 0.0

    def __call__(self, inputs: Any) -> Any:
        outputs = super().__call__(inputs)
        if self.calls > self._due:  # ever more rarely, so that a long game stays cheap
            self._kept.append(np.array(inputs, np.float32, ndmin=2))
            self._due = 1.2 * self.calls
        return outputs

    def sample(self, seed: int) -> Array:
        """One of them. The choice does not depend on how the work was divided."""
        rows, networks = np.concatenate(self._kept), self._bench.networks
        weights = networks.links.weights[slice(*networks.offsets[self.index : self.index + 2])]
        chosen = zlib.crc32(weights.tobytes(), seed) % max(len(rows), 1)
        return np.asarray(rows[chosen] if len(rows) else 0)


def _number(value: Any) -> float:
    if isinstance(value, float) and isfinite(value):
        return value
    if np.shape(value) in ((), (1,)) and (array := np.asarray(value)).dtype.kind in "biuf":
        if isfinite(number := float(array.item())):
            return number
        got = str(number)
    elif np.ndim(value):
        got = f"an array of shape {np.shape(value)}"
    else:
        got = f"{value!r:.60}" + ": does it lack a return?" * (value is None)
    raise ValueError(f"the fitness function must give a network one finite number, got {got}")


def _random_states() -> tuple[Any, bytes]:
    """Of the global generators, in a form that is quick to compare."""
    return random.getstate(), pickle.dumps(np.random.get_state(legacy=False))  # noqa: NPY002
