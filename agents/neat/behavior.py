"""How differently networks behave, and the crowding and novelty that follow from it.

A *profile* has shape (networks, values). It lists what a network does in each of some common
situations, NaN in those that it never met, scaled so that the mean absolute difference between
two networks' values lies in [0, 1].
"""

from functools import partial

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ..networks import Interface, Networks, Player
from ..networks.interface import Decoding

_SAMPLE_SIZE = 64
_MAX_TILED_VALUES = 2**22  # each network needs its own copy of the sample, which may be pictures


def profile_of_visits(visits: Array) -> Array:
    """From counts of each action in each state.

    With two actions, the distance in a state is the difference of the rates of choosing either.
    """
    totals = visits @ np.ones((visits.shape[2], 1), visits.dtype)  # `sum` is slow on a short axis
    rates = visits * (visits.shape[2] / 2) / np.where(totals, totals, np.nan)
    return np.asarray(rates.reshape(len(visits), -1), np.float32)


def common_sample(interface: Interface, observations: Array) -> Array:
    """A few rows, evenly spaced, and equally many for each agent that shares a network."""
    count = -(-_SAMPLE_SIZE // interface.num_agents) * interface.num_agents
    return np.asarray(observations[np.linspace(0, len(observations) - 1, count).astype(int)])


def profile_on_sample(networks: Networks, observations: Array) -> Array:
    """From each network's action, with an empty memory, on the same few observations."""
    interface = networks.interface
    sample = common_sample(interface, observations)
    at_once = max(_MAX_TILED_VALUES // sample.size, 1)
    parts = (networks[first : first + at_once] for first in range(0, len(networks), at_once))
    actions = np.concatenate([_answers(part, sample) for part in parts])
    choices, low, high = interface.components.T
    if interface.decoding is Decoding.LARGEST:
        chosen = [(actions[..., [k]] - low[k]) == np.arange(n) for k, n in enumerate(choices)]
        values = np.concatenate(chosen, axis=2) * (choices.mean() / 2)
    elif interface.decoding is Decoding.LINEAR:  # with no bounds, the generation sets the scale
        values = actions / (np.ptp(actions, axis=(0, 1)) + 1e-30)
    else:
        values = (actions - low) / np.where(high > low, high - low, 1)
    return np.asarray(values.reshape(len(networks), -1), np.float32, "C")


def _answers(networks: Networks, sample: Array) -> Array:
    """Shape (networks, observations, components of an action)."""
    player = Player(networks, len(sample) // networks.interface.num_agents)
    return player.act(np.tile(sample, (len(networks), 1))).reshape(len(networks), len(sample), -1)


def behavior_distances(profile: Array, network: int, others: Array) -> Array:
    """From one network to several. Two that share no situation are at distance 1."""
    distances = np.empty(len(others))
    _distances(profile, network, others, distances)
    return distances


def crowding(profile: Array, radius: float, shape: float) -> Array:
    """Each network's sum of sh(b) = max(0, 1 - (b / radius) ^ shape) over the whole population."""
    totals = np.ones(len(profile))
    _add_shares(profile, radius, shape, totals)
    return totals


def nearest(profile: Array, count: int) -> tuple[Array, Array]:
    """Each network's `count` nearest others, and how far they are: both (networks, count)."""
    shape = len(profile), min(count, len(profile) - 1)
    neighbors, distances = np.zeros(shape, np.int64), np.full(shape, np.inf)
    _find_nearest(profile, neighbors, distances)
    return neighbors, distances


def spread(profile: Array) -> float:
    """The mean distance between two of at least two networks."""
    return _sum_distances(profile) / (len(profile) * (len(profile) - 1) / 2)


@partial(subroutine, fastmath={"reassoc"})  # lets the sums vectorise
def _distance(profile: Array, a: int, b: int) -> float:
    total = common = np.float32(0)
    for k in range(profile.shape[1]):
        difference = abs(profile[a, k] - profile[b, k])
        known = difference >= 0  # not NaN
        total += difference if known else np.float32(0)
        common += np.float32(known)
    return float(total / common) if common else 1.0


@kernel
def _distances(profile: Array, network: int, others: Array, distances: Array) -> None:
    for index in range(len(others)):
        distances[index] = _distance(profile, network, others[index])


@kernel
def _add_shares(profile: Array, radius: float, shape: float, totals: Array) -> None:
    for a in range(len(profile)):
        for b in range(a):
            share = max(0.0, 1 - (_distance(profile, a, b) / radius) ** shape)
            totals[a] += share
            totals[b] += share


@subroutine
def _offer(neighbors: Array, distances: Array, row: int, other: int, distance: float) -> None:
    """Put another network in a row's sorted list, if it is nearer than the last there."""
    at = neighbors.shape[1] - 1
    if distance < distances[row, at]:
        while at and distances[row, at - 1] > distance:
            neighbors[row, at], distances[row, at] = neighbors[row, at - 1], distances[row, at - 1]
            at -= 1
        neighbors[row, at], distances[row, at] = other, distance


@kernel
def _find_nearest(profile: Array, neighbors: Array, distances: Array) -> None:
    for a in range(len(profile)):
        for b in range(a):
            distance = _distance(profile, a, b)
            _offer(neighbors, distances, a, b, distance)
            _offer(neighbors, distances, b, a, distance)


@kernel
def _sum_distances(profile: Array) -> float:
    total = 0.0
    for a in range(len(profile)):
        for b in range(a):
            total += _distance(profile, a, b)
    return total
