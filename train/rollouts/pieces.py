"""Cuts a batch into pieces for several processes, and puts their results together."""

from itertools import pairwise, product

import numpy as np

from ...agents.networks import Networks
from .results import Plan, Results

type Piece = tuple[Networks, Plan]
"""Some of a batch's networks, on some of its lanes."""


class Pieces(list[Piece]):
    """At most `count`. Lanes are divided only where there are too few networks."""

    def __init__(self, networks: Networks, plan: Plan, count: int) -> None:
        rows = [networks[span] for span in _spans(len(networks), count)]
        columns = [plan.part(span) for span in _spans(len(plan.seeds), count // len(rows))]
        super().__init__(product(rows, columns))
        self._columns = len(columns)

    def joined(self, parts: list[Results]) -> Results:
        """The whole batch's results, from each piece's in order."""
        starts = range(0, len(parts), self._columns)
        rows = [Results.join(parts[at : at + self._columns], axis=1) for at in starts]
        return Results.join(rows, axis=0)


def _spans(size: int, count: int) -> list[slice]:
    edges = np.linspace(0, size, min(count, size) + 1).astype(int).tolist()
    return [slice(*pair) for pair in pairwise(edges)]
