"""Novelty search (Lehman and Stanley, 2011): NEAT that selects for behaving unlike any before."""

from bisect import bisect_right

import numpy as np

from ...common.jit import Array
from ..base import Experience, State, restore_array
from ..networks import Networks
from .agent import FLOOR, Neat
from .behavior import nearest
from .genomes import Genomes
from .profiles import Specimens
from .settings import NoveltySettings
from .variation import mutate

MAX_ARCHIVED_VALUES = 2**21
"""Genes and recorded values. Where they are many, this bounds the archive before its size."""
_FRONTIER = 30  # archived networks that may be revived
# The published rule for the archive's threshold.
_CROWD, _RISE = 4, 1.2  # more admissions than this in a generation raise it
_PATIENCE, _FALL = 10, 0.95  # so many generations without one lower it


class NeatNovelty(Neat):
    """Novelty search: NEAT that rewards new behaviour in place of fitness (Lehman and Stanley)."""

    settings_type = NoveltySettings
    settings: NoveltySettings

    def _begin(self, start: Networks | None) -> None:
        super()._begin(start)
        self.wants_visits = self.wants_observations = True
        self._archive, self._archived_fitness = Specimens.none(self._genomes), np.zeros(0)
        self._admission, self._idle = self.settings.archive_threshold, 0

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        contender = super()._learn(networks, fitness, experience)
        self._genomes = self._genomes.followed_by(self._extra_children)
        return contender

    def _merits(self, networks: Networks, fitness: Array, experience: Experience) -> Array:
        records, profile = self._profiler.compare(self._archive, networks, experience)
        archived = len(self._archived_fitness)
        known_fitness = np.append(self._archived_fitness, fitness)
        neighbors, distances = nearest(profile, self.settings.neighbors)
        novelty = distances.mean(axis=1)
        self._extra_children = self._breed_outside_species(novelty, known_fitness)
        self._reserved = len(self._extra_children.sizes)
        neighbors, novelty = neighbors[archived:], novelty[archived:]
        self._admit(Specimens(self._genomes, records), fitness, novelty)
        if not self.settings.local_competition:
            return np.asarray(novelty)
        beaten = (known_fitness[neighbors] < fitness[:, None]).sum(axis=1)
        # Novelty is at most 1, so it only orders the networks within a front.
        return np.asarray(1 / (2 + pareto_fronts(novelty, beaten) - novelty / 2))

    def _positive(self, fitness: Array) -> Array:
        return fitness + FLOOR

    def _breed_outside_species(self, novelty: Array, fitness: Array) -> Genomes:
        """Mutants of the generation's fittest, and of the archive's most novel.

        The arguments list the archive, then the generation. Novelty alone loses a frontier once
        its first visitors die out, and passes by a goal that it has all but reached.
        """
        settings, archived = self.settings, len(self._archived_fitness)
        room = settings.population - 1
        climbers = min(round(settings.fittest_rate * settings.population), room)
        revived = min(round(settings.revival_rate * settings.population), room - climbers)
        frontier = np.argsort(-novelty[:archived], kind="stable")[:_FRONTIER]
        parents = np.append(
            np.full(climbers, archived + fitness[archived:].argmax()),
            self.rng.choice(frontier, revived if archived else 0),
        )
        copies = self._archive.genomes.followed_by(self._genomes).take(parents)
        changed = np.arange(len(parents)) >= (climbers > 0)  # the fittest itself lives on
        return mutate(copies, changed, self._record, settings, self.rng)

    def _admit(self, generation: Specimens, fitness: Array, novelty: Array) -> None:
        admitted = np.flatnonzero(novelty > self._admission)
        self._idle = 0 if len(admitted) else self._idle + 1
        if len(admitted) > _CROWD:
            self._admission *= _RISE
        elif self._idle == _PATIENCE:
            self._admission, self._idle = self._admission * _FALL, 0
        if len(admitted):
            archive = self._archive.followed_by(generation.take(admitted))
            sizes = archive.genomes.sizes + archive.records.shape[1]
            kept = np.flatnonzero(sizes[::-1].cumsum()[::-1] <= MAX_ARCHIVED_VALUES)
            kept = kept[max(len(kept) - self.settings.archive_size, 0) :]
            self._archive = archive.take(kept)
            self._archived_fitness = np.append(self._archived_fitness, fitness[admitted])[kept]

    def report(self) -> dict[str, float]:
        return super().report() | {"archive": len(self._archived_fitness)}

    def state(self) -> State:
        archive = {"genomes": self._archive.genomes._asdict(), "records": self._archive.records}
        archive |= {"fitness": self._archived_fitness, "admission": [self._admission, self._idle]}
        return super().state() | {"archive": archive}

    def restore(self, state: State) -> None:
        super().restore(state)
        archive, count = state["archive"], len(state["archive"]["fitness"])
        self._archive = self._specimens(archive["genomes"], archive["records"], count)
        self._archived_fitness = restore_array(archive, "fitness", (count,))
        self._admission, self._idle = archive["admission"]


def pareto_fronts(first: Array, second: Array) -> Array:
    """Each point's front, for two aims to maximise: 0 if none dominates it, 1 if only those do."""
    points, inverse = np.unique(np.column_stack([-first, -second]), axis=0, return_inverse=True)
    # In this order a point is dominated by just those before it that are as good in `second`.
    bests: list[float] = []
    fronts = []
    for shortfall in points[:, 1].tolist():
        fronts.append(front := bisect_right(bests, shortfall))
        bests[front : front + 1] = [shortfall]
    return np.asarray(np.array(fronts)[inverse.ravel()])
