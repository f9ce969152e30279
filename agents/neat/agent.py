"""One generation of NEAT: form species, share fitness, choose parents, breed."""

from functools import partial

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..networks import Networks
from ..networks.batch import check_weights
from .behavior import behavior_distances, crowding, profile_of_visits, profile_on_sample
from .genomes import Genomes, Innovations
from .settings import NeatSettings
from .species import SPECIES, allot, speciate, topology_distances
from .variation import cross, mutate

_FLOOR = 1e-6  # sharing divides fitness, so it must be positive
_PENALTY = 0.01
_PURGE_PERIOD, _PURGE_AGE, _PURGE_PATIENCE = 30, 20, 5


class Neat(Agent[NeatSettings]):
    """NEAT: topologies grow by mutation, protected by species that share their fitness."""

    settings_type = NeatSettings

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
        self._representatives = self._genomes.take(np.zeros(0, int))
        self._their_profile = np.zeros((0, 0), np.float32)
        self._threshold = settings.species_threshold
        self._best, self._stalled, self._num_species = -np.inf, 0, 0

    def _compares_behavior(self) -> bool:
        return self.settings.species_by == "behavior"

    def _crowding(self, labels: Array, profile: Array) -> Array:
        """What each fitness is divided by: in NEAT, the size of the genome's species."""
        return np.bincount(labels)[labels]

    def _propose(self) -> Networks:
        return self._record.express(self._genomes, self._activation)

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        known = len(self._species)
        profile = self._profile(networks, experience)
        labels = self._speciate(profile)
        shared = self._positive(fitness) / self._crowding(labels, profile[known:])

        firsts = np.concatenate([[0], np.bincount(labels).cumsum()])
        champions = np.lexsort((-fitness, labels))[firsts[:-1]]
        counts = self._offspring(labels, shared, fitness[champions])
        alive = champions[counts > 0]
        self._species = self._species[counts > 0]
        self._representatives = self._genomes.take(alive)
        self._their_profile = profile[known + alive]
        ranked = np.lexsort((-shared, labels))
        self._genomes = self._breed(counts, ranked, firsts, champions, fitness)
        return networks[int(fitness.argmax())]

    def _positive(self, fitness: Array) -> Array:
        """Fitness on a scale that starts just above 0: sharing is not shift-invariant."""
        worst, best = self.metadata.get("return_range", (0, 0))
        if best <= worst:
            worst, best = fitness.min(), fitness.max()
        return np.asarray(np.maximum((fitness - worst) / (best - worst or 1), _FLOOR))

    def _profile(self, networks: Networks, experience: Experience) -> Array:
        """The behaviour of the species' representatives, then of the population."""
        known = len(self._species)
        if not self._compares_behavior():
            return np.zeros((known + len(networks), 0), np.float32)
        if experience.visits is not None:
            profile = profile_of_visits(experience.visits)
            return np.concatenate([self._their_profile.reshape(known, profile.shape[1]), profile])
        if experience.observations is None:
            raise ValueError("to compare behaviours, tell() needs visits or observations")
        representatives = self._record.express(self._representatives, self._activation)
        return profile_on_sample(
            Networks.join([representatives, networks]), experience.observations
        )

    def _speciate(self, profile: Array) -> Array:
        """Each genome's row in `self._species`, which this brings up to date."""
        settings, known = self.settings, len(self._species)
        if settings.species_by == "behavior":
            distances = partial(behavior_distances, profile)
        else:
            pool = self._representatives.followed_by(self._genomes)
            distances = partial(topology_distances, pool, settings)
        if self._threshold is None:
            self._threshold = float(distances(0, np.arange(1, settings.population)).mean()) + _FLOOR
        labels = speciate(distances, known, settings.population, self._threshold)

        founded = np.zeros(max(0, labels.max() + 1 - known), SPECIES)
        founded[:] = (self.generation, self.generation, -np.inf)
        occupied, labels = np.unique(labels, return_inverse=True)
        self._species = np.concatenate([self._species, founded])[occupied]
        self._num_species = len(occupied)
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
        return allot(shares, settings.population, ranking[0])

    def _breed(
        self, counts: Array, ranked: Array, firsts: Array, champions: Array, fitness: Array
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
        keeps_elite[fitness[champions].argmax()] = True
        elites = (counts.cumsum() - counts)[keeps_elite]
        mothers[elites] = fathers[elites] = champions[keeps_elite]
        mutated[elites] = False

        swap = fitness[fathers] > fitness[mothers]
        fitter, other = np.where(swap, fathers, mothers), np.where(swap, mothers, fathers)
        children = cross(self._genomes, fitter, other, settings, rng)
        return mutate(children, mutated, self._record, settings, rng)

    def report(self) -> dict[str, float]:
        return {"species": self._num_species}

    def state(self) -> State:
        return super().state() | {
            "activation": self._activation,
            "record": self._record.state(),
            "genomes": self._genomes._asdict(),
            "representatives": self._representatives._asdict(),
            "species": self._species.copy(),
            "profile": self._their_profile,
            "progress": [self._threshold, self._best, self._stalled],
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self._activation = state["activation"]
        self._record.restore(state["record"])
        self._genomes = self._record.checked(Genomes(**state["genomes"]), self.settings.population)
        self._species = state["species"].astype(SPECIES)
        representatives = Genomes(**state["representatives"])
        self._representatives = self._record.checked(representatives, len(self._species))
        self._their_profile = state["profile"].astype(np.float32)
        self._threshold, self._best, self._stalled = state["progress"]


class NeatBehavior(Neat):
    """NEAT whose fitness is shared among networks that behave alike (Moriguchi)."""

    def _compares_behavior(self) -> bool:
        return True

    def _crowding(self, labels: Array, profile: Array) -> Array:
        return crowding(profile, self.settings.sharing_radius, self.settings.sharing_shape)
