"""How networks are compared under noise."""

import numpy as np

from ...common.jit import Array

# In typical leads, which is how far the upper quartile of returns lies above their median:
_SKEW = 0.25  # a mean this far below the median shows disasters
_KNEE = 0.6  # a longer lead counts by its logarithm


def centred_ranks(values: Array) -> Array:
    """For each value, how many are lower less how many are higher."""
    order = np.sort(values)
    return order.searchsorted(values) + order.searchsorted(values, "right") - len(order)


def merits(fitness: Array, lane_returns: Array | None) -> Array:
    """What to rank networks by: their fitness, unless a few disasters would decide it.

    Then each lead over the others on the same episodes is compressed. That makes light of a
    rare loss and so favours a bad gamble, which shows as a disagreement with fitness.
    """
    if lane_returns is None:
        return fitness
    median, upper_quartile = np.quantile(lane_returns, [0.5, 0.75])
    typical = upper_quartile - median
    if not 0 < _SKEW * typical < median - lane_returns.mean():
        return fitness
    leads = lane_returns - np.median(lane_returns, axis=0)
    compressed = np.arcsinh(leads / (_KNEE * typical)).mean(axis=1)
    return compressed if centred_ranks(compressed) @ centred_ranks(fitness) > 0 else fitness
