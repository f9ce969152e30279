"""What PPO climbs: advantages, and the chances of the actions that were tried."""

import numpy as np

from ...common.jit import Array, kernel
from ..networks.explorer import AFTERMATH, TERMINATES
from ..networks.interface import Decoding, Interface

_LARGEST, _POSITIVE = int(Decoding.LARGEST), int(Decoding.POSITIVE)
_FAINTEST = -30.0  # a log chance; below, slopes would be denormal numbers, which are slow


def advantages(rewards: Array, values: Array, kinds: Array, discount: float, decay: float) -> Array:
    """How much better each step went than its value promised (Schulman et al., 2016, eq. 16)."""
    result = np.empty_like(rewards)
    _advantages(rewards, values, kinds, discount, decay, result)
    return result


@kernel
def _advantages(
    rewards: Array, values: Array, kinds: Array, discount: float, decay: float, result: Array
) -> None:
    ahead = advantage = 0.0
    for row in range(len(rewards) - 1, -1, -1):
        if kinds[row] == TERMINATES:
            ahead = advantage = 0.0
        advantage = rewards[row] + discount * (ahead + decay * advantage) - values[row]
        if kinds[row] == AFTERMATH:  # no step: it only lends its value to the one before
            advantage = 0.0
        result[row], ahead = advantage, values[row]


def chances(
    interface: Interface, sums: Array, tried: Array, log_spreads: Array
) -> tuple[Array, Array, Array]:
    """Each row's log chance of acting as the noisy sums `tried` did, up to a constant.

    Then its slopes by `sums`, and those of the log barrier, which is the choices' mean log chance
    (Agarwal et al., 2021): both (rows, outputs).
    """
    logs, slopes = np.zeros(len(sums), np.float32), np.zeros((2, *sums.shape), np.float32)
    if interface.decoding == _LARGEST:
        _of_choices(sums, tried, interface.components, logs, slopes[0], slopes[1])
    elif interface.decoding == _POSITIVE:
        sums = sums.clip(_FAINTEST, -_FAINTEST)
        on = 1 / (1 + np.exp(-sums))
        logs = -np.log1p(np.exp(np.where(tried > 0, -sums, sums))).sum(axis=1)
        slopes[0], slopes[1] = (tried > 0) - on, 0.5 - on
    else:
        slopes[0] = (tried - sums) * np.exp(-2 * log_spreads)
        logs = (slopes[0] * (sums - tried)).sum(axis=1) / 2 - log_spreads.sum()
    return logs, slopes[0], slopes[1]


@kernel
def _of_choices(
    sums: Array, tried: Array, components: Array, logs: Array, slopes: Array, bonuses: Array
) -> None:
    for row in range(len(sums)):
        stop = 0
        for component in range(len(components)):
            start, stop = stop, stop + int(components[component, 0])
            chosen, top = start, sums[row, start]
            for k in range(start + 1, stop):
                chosen = k if tried[row, k] > tried[row, chosen] else chosen
                top = max(top, sums[row, k])
            total = np.float32(0)
            for k in range(start, stop):
                slopes[row, k] = np.exp(max(sums[row, k] - top, np.float32(_FAINTEST)))
                total += slopes[row, k]
            for k in range(start, stop):
                chance = slopes[row, k] / total
                slopes[row, k] = np.float32(k == chosen) - chance
                bonuses[row, k] = np.float32(1 / (stop - start)) - chance
            logs[row] += sums[row, chosen] - top - np.log(total)
