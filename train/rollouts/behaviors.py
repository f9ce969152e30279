"""Collects the `info["behavior"]` of each episode's last step."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...common.jit import Array


class Behaviors:
    """Sums them lane by lane.

    It refuses nothing, since most agents never read them: what is missing, or no vector of the
    first one's length, becomes NaN.
    """

    def __init__(self, lanes: int) -> None:
        self._sums: Array | None = None
        self._counts = np.zeros(lanes, np.int64)

    def add(self, infos: dict[str, Any], terminated: Array, truncated: Array, awake: Array) -> None:
        """After a step of a vector env whose `infos` have the key."""
        if not (np.count_nonzero(terminated) or np.count_nonzero(truncated)):
            return
        told = (terminated | truncated) & infos.get("_behavior", True)
        lanes = np.flatnonzero(told[: len(awake)] * awake)
        if not len(lanes):
            return
        rows = _rows(infos["behavior"], lanes)
        if self._sums is None:
            self._sums = np.zeros((len(self._counts), rows.shape[1]))
        self._sums[lanes] += rows if rows.shape[1] == self._sums.shape[1] else np.nan
        self._counts[lanes] += 1

    def totals(self, episodes: Array) -> Array | None:
        """Shape (networks, lanes, values), given each lane's episodes as (networks, lanes)."""
        if self._sums is None:
            return None
        self._sums[self._counts != episodes.ravel()] = np.nan
        return self._sums.reshape(*episodes.shape, -1)


def _rows(told: Any, lanes: Array) -> Array:
    """A flat row of numbers for each of these lanes."""
    with suppress(TypeError, ValueError):
        if (rows := np.array(told[lanes].tolist(), float).reshape(len(lanes), -1)).size:
            return rows
    return np.full((len(lanes), 1), np.nan)
