"""Cuts a batch into pieces for several processes, and puts their results together."""

from itertools import batched, pairwise, product

import numpy as np

from ...agents.networks import Networks
from .results import Plan, Results

type Piece = tuple[Networks, Plan]
"""Some of a batch's networks, on some of its lanes."""


class Pieces(list[Piece]):
    """At most `count`. Lanes are divided only where there are too few networks.

    Networks are dealt out in turn, as neighbours are often relatives whose episodes last alike.
    """

    def __init__(self, networks: Networks, plan: Plan, count: int) -> None:
        rows = min(count, len(networks))
        self._columns = min(count // rows, len(plan.seeds))
        edges = np.linspace(0, len(plan.seeds), self._columns + 1).astype(int).tolist()
        plans = [plan.part(slice(*span)) for span in pairwise(edges)]
        super().__init__(product((networks[row::rows] for row in range(rows)), plans))
        self._dealt = np.argsort(np.arange(len(networks)) % rows, stable=True)

    def joined(self, parts: list[Results]) -> Results:
        """The whole batch's results, from each piece's in order."""
        rows = [
            Results.join(list(row), axis=1) for row in batched(parts, self._columns, strict=True)
        ]
        return Results.join(rows, axis=0).reordered(np.argsort(self._dealt))
