"""One generation of MBEANN (Ohkura et al., 2007): tournaments, then mutation."""

import numpy as np

from ...common.jit import Array
from ..base import Agent, Experience, State
from ..networks import Networks
from ..networks.batch import check_weights
from .genomes import Genomes
from .mutation import mutate
from .settings import MbeannSettings


class Mbeann(Agent[MbeannSettings]):
    """MBEANN: modules grow by nearly neutral mutations, with no crossover or species."""

    settings_type = MbeannSettings
    records_diversity = True

    @property
    def population(self) -> int:
        return self.settings.population

    def _begin(self, start: Networks | None) -> None:
        interface, settings = self.interface, self.settings
        check_weights(settings.population * interface.first_output * interface.num_outputs)
        if start is None:
            self.genomes = Genomes.minimal(interface, settings, self.rng)
            return
        check_weights(settings.population * len(start.links.weights))
        founder = Genomes.of(start, settings)
        children = mutate(founder, np.zeros(settings.population - 1, int), settings, self.rng)
        heritage = map(np.concatenate, zip(founder[1:], children[1:], strict=True))
        self.genomes = Genomes(Networks.join([start, children.networks]), *heritage)

    def _propose(self) -> Networks:
        return self.genomes.networks

    def _learn(self, networks: Networks, fitness: Array, experience: Experience) -> Networks:
        parents = tournament_winners(fitness, self.settings.tournament, self.rng)
        self.genomes = mutate(self.genomes, parents, self.settings, self.rng)
        return networks[int(fitness.argmax())]

    def report(self) -> dict[str, float]:
        return {"modules": 1 + float(self.genomes.modules.max(axis=1, initial=0).mean())}

    def state(self) -> State:
        return super().state() | {"genomes": self.genomes.state()}

    def restore(self, state: State) -> None:
        super().restore(state)
        genomes = Genomes.from_state(self.interface, state["genomes"], self.population)
        if genomes.modules.shape[1] < self.settings.max_hidden:
            raise ValueError("its modules do not fit max_hidden")
        self.genomes = genomes


def tournament_winners(fitness: Array, size: int, rng: np.random.Generator) -> Array:
    """For each network a parent: the best of `size` different ones, with ties broken at random."""
    count, size = len(fitness), min(size, len(fitness))
    ranking = np.lexsort((rng.random(count), -fitness))
    # Drawing the winner's rank spares drawing whole tournaments.
    left = np.arange(count, 0, -1)
    none_so_far = np.cumprod((left - size).clip(0) / left)
    return ranking[np.searchsorted(1 - none_so_far, rng.random(count), side="right")]
