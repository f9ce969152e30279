"""Collects the `info["behavior"]` of each episode's last step."""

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

    def add(self, infos: dict[str, Any], terminated: Array, truncated: Array) -> None:
        """After a step. `infos["behavior"]` is an array of rows, or a dict of ended lanes."""
        told = infos["behavior"]
        if isinstance(told, dict):
            for lane, value in told.items():
                self._add(np.array([lane]), _rows([value]))
        elif np.count_nonzero(terminated) or np.count_nonzero(truncated):
            ended = np.flatnonzero((terminated | truncated) & infos.get("_behavior", True))
            if len(ended):
                self._add(ended, _rows(told[ended]))

    def _add(self, lanes: Array, rows: Array) -> None:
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


def _rows(values: Any) -> Array:
    """A flat row of numbers for each value."""
    try:
        if (rows := np.array(list(values), float).reshape(len(values), -1)).size:
            return rows
    except (TypeError, ValueError):
        pass
    return np.full((len(values), 1), np.nan)
