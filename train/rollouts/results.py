"""The episodes that networks are to play, and what came of them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...agents.networks import Exploration, Trajectories
from ...common.jit import Array

_BY_NETWORK = ("totals", "steps", "successes", "visits", "observations")


@dataclass(frozen=True)
class Plan:
    """The episodes that every network plays: a few lanes, each with a seed and a count."""

    seeds: Array
    episodes: Array
    num_states: int = 0
    """Above 0, visits are counted."""
    wants_observations: bool = False
    exploration: Exploration | None = None

    def part(self, lanes: slice) -> Plan:
        """Some of the lanes."""
        return replace(self, seeds=self.seeds[lanes], episodes=self.episodes[lanes])


@dataclass(frozen=True)
class Results:
    """What networks did. Arrays start with the axes (networks, lanes) unless they say otherwise."""

    episodes: Array
    """The number in each lane, shape (lanes,)."""
    totals: Array
    """The sum of the lane's returns."""
    steps: Array
    successes: Array
    """The number of episodes that ended with `info["is_success"]`; NaN if the env never says."""
    visits: Array | None
    """Shape (networks, states, actions)."""
    observations: Array | None
    """One from some moment of each lane's play."""
    trajectories: Trajectories | None
    behaviors: Array | None = None
    """The sum of the lane's `info["behavior"]`s, a vector. NaN where an episode had none to use."""

    @property
    def returns(self) -> Array:
        """Each network's mean return."""
        return np.asarray(self.totals.sum(axis=1) / self.episodes.sum())

    @property
    def lane_means(self) -> Array:
        """The mean return in each lane: independent samples of a network's quality."""
        return np.asarray(self.totals / self.episodes)

    @property
    def mean_behaviors(self) -> Array | None:
        """Shape (networks, values), if the env tells any."""
        return None if self.behaviors is None else self.behaviors.sum(axis=1) / self.episodes.sum()

    @property
    def standard_error(self) -> float | None:
        """Of the first network's mean return. None with one lane."""
        if (lanes := len(self.episodes)) < 2:
            return None
        squares = self.episodes @ (self.lane_means[0] - self.returns[0]) ** 2
        return float(np.sqrt(squares / (lanes - 1) / self.episodes.sum()))

    def reordered(self, networks: Array) -> Results:
        """With the networks in this order. Only a lone network has trajectories."""
        arrays = {name: getattr(self, name) for name in (*_BY_NETWORK, "behaviors")}
        return replace(self, **{k: v[networks] for k, v in arrays.items() if v is not None})

    @staticmethod
    def join(parts: list[Results], axis: int) -> Results:
        """Parts that are different networks (axis 0) or different lanes (axis 1), as one."""
        if len(parts) == 1:
            return parts[0]

        def joined(name: str) -> Any:
            arrays = [getattr(part, name) for part in parts]
            if arrays[0] is None:
                return None
            if name == "trajectories":
                return Trajectories.join(arrays)
            return sum(arrays) if name == "visits" and axis else np.concatenate(arrays, axis)

        episodes = np.concatenate([part.episodes for part in (parts if axis else parts[:1])])
        arrays = {name: joined(name) for name in (*_BY_NETWORK, "trajectories")}
        return Results(episodes, **arrays, behaviors=_joined_behaviors(parts, axis))


def _joined_behaviors(parts: list[Results], axis: int) -> Array | None:
    told = [part.behaviors for part in parts if part.behaviors is not None]
    if len(told) == len(parts) and len({each.shape[2] for each in told}) == 1:
        return np.concatenate(told, axis)
    shape = np.concatenate([part.totals for part in parts], axis).shape
    return np.full((*shape, 1), np.nan) if told else None
