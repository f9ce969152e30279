"""The scale of an input, in whatever units it comes."""

import numpy as np

from ...common.jit import Array

LEAST_DEVIATION = 0.1
"""As a share of an input's span. Without it, a flag that is rarely set would be blown up."""
_ROUNDING = 1e-6  # of float32, as a share of a value


def spans_between(lows: Array, highs: Array) -> Array:
    """Each input's range. One that has not varied yet counts as a flag."""
    spans = highs - lows
    return np.where(spans > _ROUNDING * abs(highs) + np.finfo(np.float32).tiny, spans, 1)
