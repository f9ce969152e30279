"""How children differ from their parents: crossover and mutation."""

import numpy as np

from ...common.jit import Array, kernel
from .genomes import Genomes, Innovations
from .settings import NeatSettings

_LINK_TRIES = 20
_STAYS_DISABLED = 0.75


def cross(
    genomes: Genomes, fitter: Array, other: Array, settings: NeatSettings, rng: np.random.Generator
) -> Genomes:
    """One child of each pair of parents. A genome paired with itself is copied."""
    both = settings.inherit == "both"
    sizes = genomes.sizes
    room = int(sizes[fitter].sum() + both * sizes[other].sum())
    children = Genomes(
        np.zeros(len(fitter) + 1, np.int64), *(np.empty(room, c.dtype) for c in genomes[1:])
    )
    averages = rng.random(len(fitter)) < settings.averaging_rate
    draws = rng.integers(256, size=room, dtype=np.uint8)
    _cross(*genomes, fitter, other, averages, both, draws, *children)
    return Genomes(children.offsets, *(column[: children.offsets[-1]] for column in children[1:]))


@kernel
def _cross(
    offsets: Array,
    innovations: Array,
    weights: Array,
    enabled: Array,
    fitter: Array,
    other: Array,
    averages: Array,
    both: bool,
    draws: Array,
    child_offsets: Array,
    child_innovations: Array,
    child_weights: Array,
    child_enabled: Array,
) -> None:
    gene = 0
    for child in range(len(fitter)):
        a, a_stop = offsets[fitter[child]], offsets[fitter[child] + 1]
        b, b_stop = offsets[other[child]], offsets[other[child] + 1]
        while a < a_stop or (both and b < b_stop):
            in_a = a < a_stop and (b == b_stop or innovations[a] <= innovations[b])
            in_b = b < b_stop and (a == a_stop or innovations[b] <= innovations[a])
            if in_a or both:
                giver = a if in_a else b
                weight, on = weights[giver], enabled[giver]
                if in_a and in_b and a != b:
                    # A draw's lowest bit picks the parent, and the whole of it decides the switch.
                    picked = weights[a + (b - a) * (draws[gene] & 1)]
                    weight = (
                        (weights[a] + weights[b]) / np.float32(2) if averages[child] else picked
                    )
                    on = (enabled[a] and enabled[b]) or draws[gene] >= 256 * _STAYS_DISABLED
                child_innovations[gene] = innovations[giver]
                child_weights[gene], child_enabled[gene] = weight, on
                gene += 1
            a += in_a
            b += in_b
        child_offsets[child + 1] = gene


def mutate(
    genomes: Genomes,
    chosen: Array,
    record: Innovations,
    settings: NeatSettings,
    rng: np.random.Generator,
) -> Genomes:
    """Give each chosen genome a node, else a link, else new weights; then perhaps delete.

    It reuses the arrays of `genomes`.
    """
    draws = rng.random((4, len(chosen)))
    gets_node = chosen & (draws[0] < settings.add_node_rate)
    gets_link = chosen & ~gets_node & (draws[1] < settings.add_link_rate)
    rest = chosen & ~gets_node & ~gets_link
    _mutate_weights(genomes, rest & (draws[2] < settings.weight_rate), settings, rng)
    for genome in np.flatnonzero(rest & (draws[3] < settings.toggle_rate)):
        genomes.enabled[rng.integers(genomes.offsets[genome], genomes.offsets[genome + 1])] ^= True
    nodes = _add_nodes(genomes, np.flatnonzero(gets_node), record, settings, rng)
    links = _add_links(genomes, np.flatnonzero(gets_link), record, settings, rng)
    grown = genomes.with_genes(nodes + links)
    if settings.delete_node_rate or settings.delete_link_rate:
        return _delete(grown, chosen, record, settings, rng)
    return grown


def _mutate_weights(
    genomes: Genomes, chosen: Array, settings: NeatSettings, rng: np.random.Generator
) -> None:
    """rtNEAT's scheme: a severe mutation may replace any weight, a mild one only the newest."""
    severe, scale = rng.random((2, len(chosen)))
    powers = chosen * settings.weight_power * 10 ** (-settings.power_decades * scale)
    draws = rng.random((2, len(genomes.weights)), np.float32)
    _shift_weights(
        *(genomes.offsets, genomes.weights, powers, severe < 0.5, draws),
        *(settings.replace_rate, settings.weight_limit),
    )


@kernel
def _shift_weights(
    offsets: Array,
    weights: Array,
    powers: Array,
    severe: Array,
    draws: Array,
    replace_rate: float,
    limit: float,
) -> None:
    for genome in range(len(powers)):
        if powers[genome] == 0:
            continue
        start, stop = offsets[genome], offsets[genome + 1]
        newest = stop - (stop - start) // 5 if stop - start >= 10 else stop
        for gene in range(start, stop):
            replace = replace_rate if severe[genome] or gene >= newest else 0.0
            keep = 0.1 if severe[genome] else 0.3 if gene >= newest else 0.0
            step, draw = powers[genome] * (2 * draws[0, gene] - 1), draws[1, gene]
            weight = weights[gene] * (draw >= replace) + step * (draw < 1 - keep or draw < replace)
            weights[gene] = min(max(weight, -limit), limit)


def _add_nodes(
    genomes: Genomes,
    chosen: Array,
    record: Innovations,
    settings: NeatSettings,
    rng: np.random.Generator,
) -> list[tuple[int, int, float]]:
    """Disable one link of each chosen genome, and return the two genes that replace it."""
    new = []
    for genome in chosen.tolist():
        start, stop = genomes.offsets[genome : genome + 2]
        ends = record.ends[genomes.innovations[start:stop]]
        splittable = np.flatnonzero(
            genomes.enabled[start:stop] & (ends[:, 0] != record.interface.bias)
        )
        if len(splittable):
            picked = splittable[int(rng.random() * len(splittable))]
            gene, (source, target, delayed) = start + picked, ends[picked].tolist()
            node = record.split(int(genomes.innovations[gene]), set(ends[:, 1].tolist()), rng)
            genomes.enabled[gene] = False
            weight = settings.split_scale * float(genomes.weights[gene])
            into, out_of = record.link(source, node, delayed), record.link(node, target)
            new += [(genome, into, 1.0), (genome, out_of, weight)]
    return new


def _add_links(
    genomes: Genomes,
    chosen: Array,
    record: Innovations,
    settings: NeatSettings,
    rng: np.random.Generator,
) -> list[tuple[int, int, float]]:
    """A link that each chosen genome lacks, where a few random pairs of its nodes offer one."""
    if not len(chosen):
        return []
    interface, subset = record.interface, genomes.take(chosen)
    owners, ends = subset.owners, record.ends[subset.innovations].astype(np.int64)
    # Every neuron is the target of some gene, enabled or not.
    neurons = np.unique(owners << 32 | ends[:, 1])
    bounds = np.searchsorted(neurons, np.arange(len(chosen) + 1) << 32)
    firsts, counts = bounds[:-1, None], np.diff(bounds)[:, None]
    neurons &= 2**32 - 1

    recurrent = rng.random((len(chosen), 1)) < settings.recurrent_rate
    inputs = np.where(recurrent, 0, interface.first_output)
    draws = rng.random((2, len(chosen), _LINK_TRIES))
    targets = neurons[firsts + (draws[0] * counts).astype(int)]
    picks = (draws[1] * (inputs + counts)).astype(int)
    sources = np.where(picks < inputs, picks, neurons[firsts + np.maximum(picks - inputs, 0)])

    nodes = len(record.depths)
    present = np.sort((owners * nodes + ends[:, 0]) * nodes + ends[:, 1])
    tried = (np.arange(len(chosen))[:, None] * nodes + sources) * nodes + targets
    usable = present.take(np.searchsorted(present, tried), mode="clip") != tried
    usable &= (record.depths[sources] >= record.depths[targets]) == recurrent
    rows = np.flatnonzero(usable.any(axis=1))
    tries = usable[rows].argmax(axis=1)
    links = map(
        record.link, sources[rows, tries].tolist(), targets[rows, tries].tolist(), strict=True
    )
    weights = rng.uniform(-1, 1, len(rows)).tolist()
    return list(zip(chosen[rows].tolist(), links, weights, strict=True))


def _delete(
    genomes: Genomes,
    chosen: Array,
    record: Innovations,
    settings: NeatSettings,
    rng: np.random.Generator,
) -> Genomes:
    """Take a link or a hidden node from some chosen genomes, and the nodes that this starves."""
    draws, interface, owners = rng.random((2, len(chosen))), record.interface, genomes.owners
    loses_link = (chosen & (draws[0] < settings.delete_link_rate))[owners]
    loses_node = (chosen & (draws[1] < settings.delete_node_rate))[owners]
    ends = record.ends[genomes.innovations, :2].T
    from_hidden, to_hidden = ends >= interface.first_hidden
    sources, targets = owners << 32 | ends

    nodes = np.unique(targets[loses_node & to_hidden])
    kept = ~np.isin(targets, nodes[_one_each(nodes >> 32, rng)])
    # Biases stay, so that every output remains the target of some gene.
    links = np.flatnonzero(loses_link & (ends[0] != interface.bias))
    kept[links[_one_each(owners[links], rng)]] = False
    while (starved := kept & from_hidden & ~np.isin(sources, targets[kept & to_hidden])).any():
        kept &= ~starved
    return genomes.only(kept)


def _one_each(owners: Array, rng: np.random.Generator) -> Array:
    """The index of one random entry for each genome in a sorted list of owners."""
    _, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    return np.asarray(firsts + rng.integers(counts))
