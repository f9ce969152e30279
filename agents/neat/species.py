"""Sorting genomes into species, and deciding how many children each species gets."""

from collections.abc import Callable

import numpy as np

from ...common.jit import Array, kernel
from .genomes import Genomes
from .settings import NeatSettings

SPECIES = np.dtype([("born", np.int64), ("improved", np.int64), ("record", np.float64)])
"""A species' first generation, the generation of its best fitness, and that fitness."""


def topology_distances(
    genomes: Genomes, settings: NeatSettings, genome: int, others: Array
) -> Array:
    """c1 E + c2 D + c3 W from one genome to several, not divided by genome size."""
    distances = np.empty(len(others))
    c1, c2 = settings.excess_coefficient, settings.disjoint_coefficient
    _distances(*genomes[:3], genome, others, c1, c2, settings.weight_coefficient, distances)
    return distances


@kernel
def _distances(
    offsets: Array,
    innovations: Array,
    weights: Array,
    genome: int,
    others: Array,
    c1: float,
    c2: float,
    c3: float,
    distances: Array,
) -> None:
    for index in range(len(others)):
        a, a_stop = np.uint32(offsets[genome]), np.uint32(offsets[genome + 1])
        b, b_stop = np.uint32(offsets[others[index]]), np.uint32(offsets[others[index] + 1])
        disjoint = matching = 0
        difference = 0.0
        while a < a_stop and b < b_stop:
            if innovations[a] == innovations[b]:
                difference += abs(weights[a] - weights[b])
                a, b, matching = np.uint32(a + 1), np.uint32(b + 1), matching + 1
            else:
                lags = innovations[a] < innovations[b]
                a, b, disjoint = np.uint32(a + lags), np.uint32(b + (not lags)), disjoint + 1
        excess = a_stop - a + b_stop - b
        distances[index] = c1 * excess + c2 * disjoint + c3 * difference / max(matching, 1)


def speciate(
    distances: Callable[[int, Array], Array], known: int, population: int, threshold: float
) -> Array:
    """Put each genome in the first species whose representative is closer than the threshold.

    `distances` indexes the `known` representatives, then the population. A genome that fits
    none founds a species, numbered from `known` on.
    """
    labels = np.empty(population, np.int64)
    waiting, species = np.arange(known, known + population), 0
    while len(waiting):
        is_new = species >= known
        joins = distances(int(waiting[0]) if is_new else species, waiting) < threshold
        joins[0] |= is_new
        labels[waiting[joins] - known] = species
        waiting, species = waiting[~joins], species + 1
    return labels


def allot(shares: Array, total: int, favourite: int) -> Array:
    """Split `total` as `shares`, by largest remainder. `favourite` gets at least 1."""
    exact = shares / shares.sum() * total
    counts = exact.astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    if counts[favourite] == 0:
        counts[counts.argmax()] -= 1
        counts[favourite] = 1
    return np.asarray(counts)
