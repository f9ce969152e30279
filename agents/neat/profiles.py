"""The one notion of behaviour: what the env says of it, else what networks choose."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...common.jit import Array
from ..base import Experience
from ..networks import Networks
from .behavior import profile_of_visits, profile_on_sample
from .genomes import Genomes


def recorded(experience: Experience) -> Array | None:
    """Each network's behaviour as its episodes showed it, (networks, values), if they did."""
    if experience.behaviors is not None:
        return np.asarray(experience.behaviors, np.float32, "C")
    return None if experience.visits is None else profile_of_visits(experience.visits)


class Specimens(NamedTuple):
    """Networks of earlier generations, kept for comparison."""

    genomes: Genomes
    records: Array
    """What `recorded` gave for each. It has no columns where networks must be asked again."""

    @staticmethod
    def none(like: Genomes) -> Specimens:
        """An empty collection."""
        return Specimens(like.take(np.zeros(0, int)), np.zeros((0, 0), np.float32))

    def take(self, chosen: Array) -> Specimens:
        """Copies of the chosen ones."""
        return Specimens(self.genomes.take(chosen), self.records[chosen])

    def followed_by(self, other: Specimens) -> Specimens:
        """Two collections as one."""
        genomes = self.genomes.followed_by(other.genomes)
        return Specimens(genomes, _stacked(self.records, other.records))


class Profiler:
    """Sets a generation's behaviour beside that of earlier networks, on one scale."""

    def __init__(self, express: Callable[[Genomes], Networks]) -> None:
        self._express = express
        self.span: Array | None = None
        """The least and the greatest of each value of `info["behavior"]` so far: (2, values)."""

    def compare(
        self, earlier: Specimens, networks: Networks, experience: Experience
    ) -> tuple[Array, Array]:
        """The generation's records, and the profile of the earlier networks followed by it."""
        if experience.behaviors is not None or self.span is not None:
            low, high = self._widened(experience.behaviors, len(networks))
            records = np.asarray(recorded(experience))
            scaled = (_stacked(earlier.records, records) - low) / np.where(
                high > low, high - low, 1
            )
            return records, np.asarray(scaled, np.float32)
        if (visited := recorded(experience)) is not None:
            return visited, _stacked(earlier.records, visited)
        if experience.observations is None:
            raise ValueError(
                "to compare behaviours, tell() needs behaviors, visits or observations"
            )
        everyone = Networks.join([self._express(earlier.genomes), networks])
        unrecorded = np.zeros((len(networks), 0), np.float32)
        return unrecorded, profile_on_sample(everyone, experience.observations)

    def _widened(self, behaviors: Array | None, count: int) -> Array:
        """An env's units are unknown, so each value counts by the span that the run has seen."""
        rows = np.asarray(np.nan if behaviors is None else behaviors, np.float32)
        if not (
            rows.ndim == 2
            and rows.shape == (count, (rows if self.span is None else self.span).shape[1])
            and rows.size
            and np.isfinite(rows).all()
        ):
            raise ValueError(
                'info["behavior"] must be finite numbers, always equally many, on the last step of '
                "every episode or of none, also where a time limit ends it; so tell() needs "
                "behaviors of shape (networks, values) in every generation or in none"
            )
        rows = rows if self.span is None else np.concatenate([rows, self.span])
        self.span = np.array([rows.min(axis=0), rows.max(axis=0)])
        return self.span


def _stacked(earlier: Array, records: Array) -> Array:
    """Earlier records of another kind count as unknown."""
    if earlier.shape[1] != records.shape[1]:
        earlier = np.full((len(earlier), records.shape[1]), np.nan, np.float32)
    return np.concatenate([earlier, records])
