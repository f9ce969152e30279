"""A population's genes as flat arrays, and the run's record of every innovation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...common.jit import Array, kernel
from ..base import State
from ..networks import Activation, Interface, Links, Networks
from ..networks.batch import gather
from .settings import NeatSettings


class Genomes(NamedTuple):
    """Genome i owns the genes `offsets[i] : offsets[i + 1]`, in order of innovation."""

    offsets: Array
    innovations: Array
    weights: Array
    enabled: Array

    @property
    def sizes(self) -> Array:
        """Each genome's number of genes."""
        return np.diff(self.offsets)

    @property
    def owners(self) -> Array:
        """Each gene's genome."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.sizes)

    def take(self, chosen: Array) -> Genomes:
        """Copies of the chosen genomes."""
        offsets, genes = gather(self.offsets, chosen)
        return Genomes(offsets, *(column[genes] for column in self[1:]))

    def only(self, kept: Array) -> Genomes:
        """The population with only the genes that a mask picks."""
        offsets = np.concatenate([[0], kept.cumsum()])[self.offsets]
        return Genomes(offsets, *(column[kept] for column in self[1:]))

    def followed_by(self, other: Genomes) -> Genomes:
        """Two populations as one."""
        offsets = np.concatenate([self.offsets, self.offsets[-1] + other.offsets[1:]])
        return Genomes(offsets, *map(np.concatenate, zip(self[1:], other[1:], strict=True)))

    def with_genes(self, new: Sequence[tuple[int, int, float]]) -> Genomes:
        """The population with more genes, each given as (genome, innovation, weight)."""
        if not new:
            return self
        owners, innovations, weights = map(np.array, zip(*sorted(new), strict=True))
        at = np.searchsorted(self.owners << 32 | self.innovations, owners << 32 | innovations)
        return Genomes(
            self.offsets + np.searchsorted(owners, np.arange(len(self.offsets))),
            np.insert(self.innovations, at, innovations),
            np.insert(self.weights, at, weights),
            np.insert(self.enabled, at, True),
        )


class Innovations:
    """Numbers each link by its two ends, for the whole run, so that genomes line up.

    Every node has a fixed depth: inputs 0, outputs 1, hidden nodes between. A link that leads
    deeper acts within the step, and any other is recurrent. So no crossover can close a loop
    that has no delay, and sorting by depth gives the order of firing.
    """

    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self._depths = np.repeat([0.0, 1.0], [interface.first_output, interface.num_outputs])
        self._ends = np.zeros((1, 3), np.int32)  # source, target, whether delayed
        self._links: dict[tuple[int, ...], int] = {}
        self._splits: dict[int, list[int]] = {}
        self._num_nodes = len(self._depths)

    @property
    def depths(self) -> Array:
        """Each node's depth."""
        return self._depths[: self._num_nodes]

    @property
    def ends(self) -> Array:
        """Each innovation's source, target, and whether it is delayed."""
        return self._ends[: len(self._links)]

    def link(self, source: int, target: int, delayed: bool = False) -> int:
        """The innovation number of a link. One that leads deeper is delayed only on request."""
        key = (source, target, int(delayed or self._depths[source] >= self._depths[target]))
        if key not in self._links:
            self._ends = _put(self._ends, len(self._links), key)
            self._links[key] = len(self._links)
        return self._links[key]

    def node(self, depth: float) -> int:
        """A new hidden node."""
        self._depths = _put(self._depths, self._num_nodes, depth)
        self._num_nodes += 1
        return self._num_nodes - 1

    def split(self, innovation: int, present: set[int], rng: np.random.Generator) -> int:
        """The node that splits a link: the same in every genome that does not have it yet."""
        known = self._splits.setdefault(innovation, [])
        for node in known:
            if node not in present:
                return node
        source, target, delayed = self._ends[innovation]
        low, high = 0 if delayed else self._depths[source], self._depths[target]
        # Not the midpoint: nodes of one depth could not be joined by a forward link.
        known.append(self.node(low + (high - low) * rng.uniform(0.4, 0.6)))
        return known[-1]

    def first_generation(self, settings: NeatSettings, rng: np.random.Generator) -> Genomes:
        """Inputs joined to outputs, directly and through any hidden nodes, by U[-1, 1] weights."""
        interface = self.interface
        inputs, hidden = range(interface.first_output), self._layer(settings.initial_hidden)
        outputs = range(interface.first_output, interface.first_hidden)
        genes = [
            self.link(source, target)
            for sources, targets in [(inputs, outputs), (inputs, hidden), (hidden, outputs)]
            for target in targets
            for source in sources
        ]
        genomes = _alike(genes, rng.uniform(-1, 1, (settings.population, len(genes))))
        if settings.initial_density == 1:
            return genomes
        is_bias = self.ends[genomes.innovations, 0] == interface.bias
        return genomes.only(is_bias | (rng.random(len(is_bias)) < settings.initial_density))

    def copies(self, start: Networks, population: int) -> Genomes:
        """A first generation in which every genome describes `start`."""
        interface = self.interface
        outputs = range(interface.first_output, interface.first_hidden)
        # A neuron of `start` may have no link; a gene of weight 0 keeps it in the genome.
        neurons = [*outputs, *self._layer(start.hidden[0])]
        genes = {self.link(interface.bias, neuron): 0.0 for neuron in neurons}
        for source, target, weight, delayed in zip(*(c.tolist() for c in start.links), strict=True):
            innovation = self.link(source, target, delayed)
            genes[innovation] = genes.get(innovation, 0.0) + weight
        return _alike(list(genes), np.tile(list(genes.values()), (population, 1)))

    def _layer(self, count: int) -> list[int]:
        """New hidden nodes, each deeper than the last so that forward links can join them."""
        return [self.node(depth) for depth in np.linspace(0, 1, count + 2)[1:-1]]

    def checked(self, genomes: Genomes, count: int) -> Genomes:
        """Stored genomes, once it is sure that they cannot send a kernel out of its arrays."""
        types = (np.int64, np.int32, np.float32, bool)
        genomes = Genomes(*(c.astype(t).ravel() for c, t in zip(genomes, types, strict=True)))
        if (
            len(genomes.offsets) != count + 1
            or genomes.offsets[0] != 0
            or (genomes.sizes < 1).any()
            or {len(column) for column in genomes[1:]} != {genomes.offsets[-1]}
            or not np.isin(genomes.innovations, np.arange(len(self._links))).all()
        ):
            raise ValueError("its genomes do not fit together")
        return genomes

    def express(self, genomes: Genomes, activation: Activation) -> Networks:
        """The networks that genomes describe."""
        count, size = len(genomes.offsets) - 1, np.count_nonzero(genomes.enabled)
        links = Links(*(np.empty(size, column.dtype) for column in Links.none()))
        hidden, offsets = np.zeros(count, np.int64), np.zeros(count + 1, np.int64)
        record = self._ends, self._depths, self.interface.first_hidden
        _express(
            *genomes, *record, np.zeros((2, self._num_nodes), np.int32), hidden, offsets, *links
        )
        return Networks(self.interface, activation, hidden, offsets, links)

    def state(self) -> State:
        """The record as arrays."""
        splits = [(link, node) for link, nodes in self._splits.items() for node in nodes]
        return {"depths": self.depths, "ends": self.ends, "splits": np.array(splits, int)}

    def restore(self, state: State) -> None:
        """The inverse of `state`."""
        self._depths, self._ends = state["depths"].astype(float), state["ends"].astype(np.int32)
        self._num_nodes = len(self._depths)
        lowest = [0, self.interface.first_output]
        if ((self._ends[:, :2] < lowest) | (self._ends[:, :2] >= self._num_nodes)).any():
            raise ValueError("its links join nodes that do not exist")
        self._links = {tuple(key): number for number, key in enumerate(self._ends.tolist())}
        self._splits = {}
        for link, node in state["splits"].tolist():
            self._splits.setdefault(link, []).append(node)


@kernel
def _express(
    gene_offsets: Array,
    innovations: Array,
    gene_weights: Array,
    enabled: Array,
    ends: Array,
    depths: Array,
    first_hidden: int,
    scratch: Array,
    hidden: Array,
    offsets: Array,
    sources: Array,
    targets: Array,
    weights: Array,
    delayed: Array,
) -> None:
    """Copy the enabled genes, and number each genome's hidden nodes anew, by depth."""
    numbers, nodes, link = scratch[0], scratch[1], np.uint64(0)
    for node in range(first_hidden):
        numbers[node] = node
    for genome in range(len(hidden)):
        start, count = link, 0
        for gene in range(np.uint64(gene_offsets[genome]), np.uint64(gene_offsets[genome + 1])):
            if not enabled[gene]:
                continue
            row = np.uint32(innovations[gene])
            sources[link], targets[link], delayed[link] = ends[row, 0], ends[row, 1], ends[row, 2]
            weights[link] = gene_weights[gene]
            link += np.uint64(1)
            for side in range(2):
                node = ends[row, side]
                if node >= first_hidden and not numbers[node]:
                    at, numbers[node], count = count, 1, count + 1
                    while at and (depths[nodes[at - 1]], nodes[at - 1]) > (depths[node], node):
                        nodes[at], at = nodes[at - 1], at - 1
                    nodes[at] = node
        for k in range(count):
            numbers[nodes[k]] = first_hidden + k
        for own in range(start, link if count else start):
            sources[own] = numbers[np.uint32(sources[own])]
            targets[own] = numbers[np.uint32(targets[own])]
        for k in range(count):
            numbers[nodes[k]] = 0
        hidden[genome], offsets[genome + 1] = count, link


def _alike(innovations: list[int], weights: Array) -> Genomes:
    """Genomes with the same genes, and a row of `weights` each."""
    return Genomes(
        np.arange(len(weights) + 1) * len(innovations),
        np.tile(np.array(innovations, np.int32), len(weights)),
        weights.astype(np.float32).ravel(),
        np.ones(weights.size, bool),
    )


def _put(array: Array, index: int, value: object) -> Array:
    """Set an entry, doubling the array first if it is full."""
    if index == len(array):
        array = np.concatenate([array, array])
    array[index] = value
    return array
