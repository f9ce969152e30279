"""Intervals and tests over seeds."""

from typing import Any

import numpy as np
from scipy import special

from ..common.jit import Array


def mean_and_margin(samples: Array) -> tuple[Any, Any]:
    """The mean along the first axis, and half of its 95% t interval (NaN for one sample)."""
    count, mean = len(samples), samples.mean(axis=0)
    if count < 2:
        return mean, mean * np.nan
    return mean, special.stdtrit(count - 1, 0.975) * samples.std(axis=0, ddof=1) / np.sqrt(count)


def paired_p_value(differences: Array) -> float:
    """Of the two-sided t test that their mean is 0."""
    if len(differences) < 2:
        return np.nan
    mean, error = differences.mean(), differences.std(ddof=1) / np.sqrt(len(differences))
    if error == 0:
        return float(mean == 0)
    return float(2 * special.stdtr(len(differences) - 1, -abs(mean) / error))


def holm(p_values: Array) -> Array:
    """Holm's correction for the number of comparisons. NaNs do not count, and stay."""
    order = np.argsort(p_values)
    remaining = np.count_nonzero(~np.isnan(p_values)) - np.arange(len(order))
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * remaining))
    return corrected
