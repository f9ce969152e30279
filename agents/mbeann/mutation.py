"""How a child differs from its one parent: noise on every weight, then nearly neutral growth."""

from typing import NamedTuple

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ...common.random import below, uniform
from ..networks import Links, Networks
from ..networks.batch import check_weights
from .genomes import Genomes
from .settings import MbeannSettings

_MOST_NEW_LINKS = 3  # in one module: a split's second link and its bias, and an added link


class _Rules(NamedTuple):
    """What the kernel needs of the interface and the settings."""

    first_output: int
    first_hidden: int
    max_hidden: int
    recurrent: bool
    new_bias: float


def mutate(
    genomes: Genomes, parents: Array, settings: MbeannSettings, rng: np.random.Generator
) -> Genomes:
    """A child of each of the genomes that `parents` indexes."""
    networks = genomes.networks.take(parents)
    sizes, (sources, _, weights, _) = np.diff(networks.offsets), networks.links
    # Log-normal self-adaptation, at the usual rate of 1 / sqrt(parameters).
    changes = np.exp(rng.standard_normal(len(parents)) / np.sqrt(sizes.clip(1)))
    factors = (genomes.step_factors[parents] * changes).clip(
        1 / settings.step_range, settings.step_range
    )
    steps = np.where(sources == networks.interface.bias, settings.bias_step, settings.weight_step)
    weights += steps * factors.repeat(sizes) * rng.standard_normal(len(weights), np.float32)
    weights.clip(-settings.weight_limit, settings.weight_limit, out=weights)
    modules = genomes.modules[parents]
    return Genomes(_grown(networks, modules, settings, rng), modules, factors)


def _grown(
    networks: Networks, modules: Array, settings: MbeannSettings, rng: np.random.Generator
) -> Networks:
    """The networks after each module's chance of a node and of a link. It updates `modules`."""
    interface, count = networks.interface, len(networks)
    module_counts = modules.max(axis=1, initial=0).astype(np.int64) + 1
    shares = 1 / module_counts if settings.rates_per == "network" else np.ones(count)
    rates = 1 - (1 - np.array([settings.add_node_rate, settings.add_link_rate])) ** shares[:, None]
    # A new node passes its input on: a sigmoid does so around 1/2, and the others around 0.
    new_bias = -0.5 if networks.activation == "sigmoid" else 0.0
    firsts = interface.first_output, interface.first_hidden
    rules = _Rules(*firsts, settings.max_hidden, settings.recurrent, new_bias)

    room = int(networks.offsets[-1] + _MOST_NEW_LINKS * (module_counts.sum() + count))
    check_weights(room)
    links = Links(*(np.empty(room, column.dtype) for column in networks.links))
    hidden, offsets = networks.hidden.astype(np.int64), np.zeros(count + 1, np.int64)
    neurons = interface.num_outputs + modules.shape[1]
    joined = np.zeros((neurons, interface.first_output + neurons), bool)
    streams = rng.integers(2**64, size=count, dtype=np.uint64)
    _grow(
        *(networks.offsets, networks.links, module_counts, rates, rules, streams, joined),
        *(hidden, modules, offsets, links),
    )
    return Networks(interface, networks.activation, hidden, offsets, links.take(slice(offsets[-1])))


@kernel
def _grow(
    old_offsets: Array,
    old_links: Links,
    module_counts: Array,
    rates: Array,
    rules: _Rules,
    streams: Array,
    joined: Array,
    hidden: Array,
    modules: Array,
    offsets: Array,
    links: Links,
) -> None:
    """Copy each network to `links`, and grow it there. `rates` is (networks, node or link)."""
    sources, targets, weights, delayed = old_links
    for net in range(len(hidden)):
        start = stop = offsets[net]
        for old in range(old_offsets[net], old_offsets[net + 1]):
            _put(links, stop, sources[old], targets[old], weights[old], delayed[old])
            stop += 1

        homes, count = modules[net], module_counts[net]
        for module in range(module_counts[net]):
            if hidden[net] >= rules.max_hidden or uniform(streams, net) >= rates[net, 0]:
                continue
            link = _pick_link(links, start, stop, homes, module, rules, streams, net)
            if link >= 0:
                node = _split(links, start, stop, link, hidden[net], rules) - rules.first_hidden
                for later in range(hidden[net], node, -1):
                    homes[later] = homes[later - 1]
                homes[node] = module if module else count  # a split in module 0 founds one
                count += module == 0
                hidden[net] += 1
                stop += 2

        for module in range(count):
            if uniform(streams, net) < rates[net, 1]:
                own = homes[: hidden[net]]
                stop += _add_link(links, start, stop, own, module, rules, joined, streams, net)
        offsets[net + 1] = stop


@subroutine
def _put(links: Links, at: int, source: int, target: int, weight: float, delayed: bool) -> None:
    links.sources[at], links.targets[at] = source, target
    links.weights[at], links.delayed[at] = weight, delayed


@subroutine
def _module_of(node: int, homes: Array, rules: _Rules) -> int:
    return int(homes[node - rules.first_hidden]) if node >= rules.first_hidden else 0


@subroutine
def _is_delayed(source: int, target: int, rules: _Rules) -> bool:
    """Where hidden nodes update together, a neuron reaches only an output within the step."""
    from_hidden_to_output = source >= rules.first_hidden > target
    return source >= rules.first_output and not from_hidden_to_output


@subroutine
def _pick_link(
    links: Links,
    start: int,
    stop: int,
    homes: Array,
    module: int,
    rules: _Rules,
    streams: Array,
    net: int,
) -> int:
    """A random one of a module's links, never a bias. -1 if it has none."""
    picked, seen = -1, 0
    for link in range(start, stop):
        source, target = links.sources[link], links.targets[link]
        owner = max(_module_of(source, homes, rules), _module_of(target, homes, rules))
        if owner == module and source != rules.first_output - 1:
            seen += 1
            picked = link if below(streams, net, seen) == 0 else picked
    return picked


@subroutine
def _split(links: Links, start: int, stop: int, link: int, hidden: int, rules: _Rules) -> int:
    """Put a node into a link, with weight 1 in and the old weight out. Return its number.

    It fires just before the link's target, so that the links which act at once still can.
    """
    feeds_hidden = links.targets[link] >= rules.first_hidden
    node = links.targets[link] if feeds_hidden else rules.first_hidden + hidden
    for other in range(start, stop):
        links.sources[other] += links.sources[other] >= node
        links.targets[other] += links.targets[other] >= node
    source, target = links.sources[link], links.targets[link]
    late_in = links.delayed[link] or (rules.recurrent and _is_delayed(source, node, rules))
    _put(links, stop, source, node, 1.0, late_in)
    _put(links, stop + 1, rules.first_output - 1, node, rules.new_bias, False)
    _put(links, link, node, target, links.weights[link], rules.recurrent and feeds_hidden)
    return int(node)


@subroutine
def _add_link(
    links: Links,
    start: int,
    stop: int,
    homes: Array,
    module: int,
    rules: _Rules,
    joined: Array,
    streams: Array,
    net: int,
) -> bool:
    """Add a random link that is missing in a module, or between it and module 0, if there is one.

    `joined` is scratch, (neurons, nodes), and is left all false.
    """
    for link in range(start, stop):
        joined[links.targets[link] - rules.first_output, links.sources[link]] = True
    nodes, seen = rules.first_hidden + len(homes), 0
    for target in range(rules.first_output, nodes):
        theirs = _module_of(target, homes, rules)
        for source in range(nodes if theirs in (0, module) else 0):
            ours, delayed = _module_of(source, homes, rules), _is_delayed(source, target, rules)
            if (
                max(ours, theirs) == module
                and ours in (0, module)
                and (rules.recurrent or not delayed)
                and not joined[target - rules.first_output, source]
            ):
                seen += 1
                if below(streams, net, seen) == 0:
                    _put(links, stop, source, target, 0.0, delayed)
    for link in range(start, stop):
        joined[links.targets[link] - rules.first_output, links.sources[link]] = False
    return seen > 0
