"""Cuts a batch into pieces for several processes, and puts their results together."""

from itertools import batched

import numpy as np

from ...agents.networks import Networks
from .results import Plan, Results

type Piece = tuple[Networks, Plan]
"""Some of a batch's networks, on some of its lanes."""


class Pieces:
    """At most `count`, each cut when asked for. Lanes are divided only where networks are too few.

    Networks are dealt out in turn, as neighbours are often relatives whose episodes last alike.
    """

    def __init__(self, networks: Networks, plan: Plan, count: int) -> None:
        self._networks, self._plan = networks, plan
        self._rows = min(count, len(networks))
        self._columns = min(count // self._rows, len(plan.seeds))

    def __len__(self) -> int:
        return self._rows * self._columns

    def __getitem__(self, index: int) -> Piece:
        row, column = divmod(range(len(self))[index], self._columns)
        start, stop = (
            edge * len(self._plan.seeds) // self._columns for edge in (column, column + 1)
        )
        return self._networks[row :: self._rows], self._plan.part(slice(start, stop))

    def joined(self, parts: list[Results]) -> Results:
        """The whole batch's results, from each piece's in order."""
        rows = [
            Results.join(list(row), axis=1) for row in batched(parts, self._columns, strict=True)
        ]
        if len(rows) == 1:  # nothing was dealt out, as in every batch that is played alone
            return rows[0]
        dealt = np.argsort(np.arange(len(self._networks)) % self._rows, stable=True)
        return Results.join(rows, axis=0).reordered(np.argsort(dealt))
