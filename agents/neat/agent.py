"""One generation of NEAT: form species, share fitness, choose parents, breed."""

from functools import partial

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..networks import Networks
from ..networks.batch import check_weights
from .behavior import behavior_distances, crowding
from .genomes import Genomes, Innovations
from .profiles import Profiler, Specimens
from .settings import NeatSettings
from .species import SPECIES, allot, speciate, topology_distances
from .variation import cross, mutate

FLOOR = 1e-6  # sharing divides fitness, so it must be positive
_PENALTY = 0.01
_PURGE_PERIOD, _PURGE_AGE, _PURGE_PATIENCE = 30, 20, 5


class Neat(Agent[NeatSettings]):
    """NEAT: topologies grow by mutation, protected by species that share their fitness."""

    settings_type = NeatSettings
    records_diversity = True
    _reserved = 0
    """Places in the next generation that a subclass fills, and species do not."""

    @property
    def population(self) -> int:
        return self.settings.population

    def _begin(self, start: Networks | None) -> None:
        interface, settings = self.interface, self.settings
        inputs, outputs = interface.first_output, interface.num_outputs
        links = inputs * outputs + settings.initial_hidden * (inputs + outputs)
        check_weights(settings.population * links)
        self.wants_visits = self.wants_observations = self._compares_behavior()
        self._activation = start.activation if start else settings.activation
        self._record = Innovations(interface)
        if start:
            copies = self._record.copies(start, settings.population)
            others = np.arange(settings.population) > 0
            self._genomes = mutate(copies, others, self._record, settings, self.rng)
        else:
            self._genomes = self._record.first_generation(settings, self.rng)
        self._species = np.zeros(0, SPECIES)
        self._numbers, self._founded = np.zeros(0, int), 0  # of living species, and of all so far
        self._representatives = Specimens.none(self._genomes)
        self._profiler = Profiler(self._express)
        self._threshold = settings.species_threshold
        self._best, self._stalled = -np.inf, 0

    def _compares_behavior(self) -> bool:
        return self.settings.species_by == "behavior"

    def _crowding(self, labels: Array, profile: Array) -> Array:
        """What each fitness is divided by: in NEAT, the size of the genome's species."""
        return np.bincount(labels)[labels]

    def _merits(self, networks: Networks, fitness: Array, experience: Experience) -> Array:
        """What genomes are selected for: in NEAT, their fitness."""
        return fitness

    def _propose(self) -> Networks:
        return self._express(self._genomes)

    def _express(self, genomes: Genomes) -> Networks:
        return self._record.express(genomes, self._activation)

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        known = len(self._species)
        profile = np.zeros((known + len(networks), 0), np.float32)
        records = profile[known:]
        if self._compares_behavior():
            records, profile = self._profiler.compare(self._representatives, networks, experience)
        merits = self._merits(networks, fitness, experience)
        labels = self._speciate(profile)
        shared = self._positive(merits) / self._crowding(labels, profile[known:])

        firsts = np.concatenate([[0], np.bincount(labels).cumsum()])
        champions = np.lexsort((-merits, labels))[firsts[:-1]]
        counts = self._offspring(labels, shared, merits[champions])
        self._species, self._numbers = self._species[counts > 0], self._numbers[counts > 0]
        self._representatives = Specimens(self._genomes, records).take(champions[counts > 0])
        ranked = np.lexsort((-shared, labels))
        self._genomes = self._breed(counts, ranked, firsts, champions, merits)
        return networks[int(fitness.argmax())]

    def _positive(self, fitness: Array) -> Array:
        """Fitness on a scale that starts just above 0: sharing is not shift-invariant."""
        worst, best = self.metadata.get("return_range", (0, 0))
        if best <= worst:
            worst, best = fitness.min(), fitness.max()
        return np.asarray(np.maximum((fitness - worst) / (best - worst or 1), FLOOR))

    def _speciate(self, profile: Array) -> Array:
        """Each genome's row in `self._species`, which this brings up to date."""
        settings, known = self.settings, len(self._species)
        if settings.species_by == "behavior":
            distances = partial(behavior_distances, profile)
        else:
            pool = self._representatives.genomes.followed_by(self._genomes)
            distances = partial(topology_distances, pool, settings)
        if self._threshold is None:
            self._threshold = float(distances(0, np.arange(1, settings.population)).mean()) + FLOOR
        labels = speciate(distances, known, settings.population, self._threshold)

        founded = np.zeros(max(0, labels.max() + 1 - known), SPECIES)
        founded[:] = (self.generation, self.generation, -np.inf)
        occupied, labels = np.unique(labels, return_inverse=True)
        self._species = np.concatenate([self._species, founded])[occupied]
        self._numbers = np.append(self._numbers, self._founded + np.arange(len(founded)))[occupied]
        self._founded, self.species = self._founded + len(founded), self._numbers[labels]
        if settings.species_threshold is None:
            target = min(settings.target_species, max(1, settings.population / 10))
            self._threshold *= (len(occupied) / target) ** 0.15
        return labels

    def _offspring(self, labels: Array, shared: Array, bests: Array) -> Array:
        """Each species' number of children, after the penalties for standing still."""
        settings, species, now = self.settings, self._species, self.generation
        species["improved"][bests > species["record"]] = now
        species["record"] = np.maximum(species["record"], bests)
        self._stalled = 0 if bests.max() > self._best else self._stalled + 1
        self._best = max(self._best, float(bests.max()))

        ranking = np.argsort(-bests, kind="stable")
        penalised = now - species["improved"] >= settings.stagnation
        if settings.purges and (now + 1) % _PURGE_PERIOD == 0:
            penalised[ranking[now - species["born"][ranking] >= _PURGE_AGE][-1:]] = True
        penalised[ranking[0]] = False
        shares = np.bincount(labels, shared) * np.where(penalised, _PENALTY, 1)
        if settings.purges and self._stalled >= settings.stagnation + _PURGE_PATIENCE:
            shares = np.isin(np.arange(len(species)), ranking[:2]).astype(float)
            species["improved"][ranking[:2]], self._stalled = now, 0
        return allot(shares, settings.population - self._reserved, ranking[0])

    def _breed(
        self, counts: Array, ranked: Array, firsts: Array, champions: Array, merits: Array
    ) -> Genomes:
        """The next generation. `ranked[firsts[s]:]` lists species s by shared fitness."""
        settings, rng = self.settings, self.rng
        home = np.repeat(np.arange(len(counts)), counts)
        sizes = np.diff(firsts)
        breeders = np.minimum(sizes, (settings.survival * sizes + 1).astype(int))
        draws = rng.random((6, len(home)))
        mothers, fathers = ranked[firsts[home] + (draws[:2] * breeders[home]).astype(int)]
        outsiders = champions[(draws[2] * len(champions)).astype(int)]
        fathers = np.where(draws[3] < settings.interspecies_rate, outsiders, fathers)
        fathers = np.where(draws[4] < settings.mutate_only_rate, mothers, fathers)
        mutated = (mothers == fathers) | (draws[5] >= settings.mate_only_rate)

        keeps_elite = counts > settings.elite_above
        keeps_elite[merits[champions].argmax()] = True
        elites = (counts.cumsum() - counts)[keeps_elite]
        mothers[elites] = fathers[elites] = champions[keeps_elite]
        mutated[elites] = False

        swap = merits[fathers] > merits[mothers]
        fitter, other = np.where(swap, fathers, mothers), np.where(swap, mothers, fathers)
        children = cross(self._genomes, fitter, other, settings, rng)
        return mutate(children, mutated, self._record, settings, rng)

    def report(self) -> dict[str, float]:
        return {"species": 0 if self.species is None else len(set(self.species.tolist()))}

    def state(self) -> State:
        return super().state() | {
            "activation": self._activation,
            "record": self._record.state(),
            "genomes": self._genomes._asdict(),
            "representatives": self._representatives.genomes._asdict(),
            "species": self._species.copy(),
            "numbers": self._numbers,
            "founded": self._founded,
            "profile": self._representatives.records,
            "span": self._profiler.span,
            "progress": [self._threshold, self._best, self._stalled],
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self._activation = state["activation"]
        self._record.restore(state["record"])
        self._genomes = self._record.checked(Genomes(**state["genomes"]), self.settings.population)
        self._species = state["species"].astype(SPECIES)
        living = len(self._species)
        # Release 0.1.0 gave species no numbers, and knew of no info["behavior"].
        self._numbers = state.get("numbers", np.arange(living)).astype(int).reshape(living)
        self._founded, self._profiler.span = int(state.get("founded", living)), state.get("span")
        self._representatives = self._specimens(state["representatives"], state["profile"], living)
        self._threshold, self._best, self._stalled = state["progress"]

    def _specimens(self, genomes: State, records: Array, count: int) -> Specimens:
        """Stored ones, checked."""
        if records.ndim != 2 or len(records) != count:
            raise ValueError("its behaviours do not fit its genomes")
        return Specimens(
            self._record.checked(Genomes(**genomes), count), records.astype(np.float32)
        )


class NeatBehavior(Neat):
    """NEAT whose fitness is shared among networks that behave alike (Moriguchi)."""

    def _compares_behavior(self) -> bool:
        return True

    def _crowding(self, labels: Array, profile: Array) -> Array:
        return crowding(profile, self.settings.sharing_radius, self.settings.sharing_shape)
