"""Running statistics of inputs, by which a first layer works in standard units."""

import numpy as np

from ...common.jit import Array
from ..networks.ranges import LEAST_DEVIATION, spans_between

_SAMPLED_ROWS = 2048


class Moments:
    """Of every column of all rows so far. Before the first, it scales nothing."""

    def __init__(self, columns: int) -> None:
        self.count = 0
        self.table = np.zeros((4, columns))
        """The means, the variances, the lowest values and the highest."""

    def add(self, rows: Array) -> None:
        """Take in a batch. Each batch weighs the same."""
        sample = rows[:: -(-len(rows) // _SAMPLED_ROWS)].astype(float)
        means, variances, lows, highs = self.table
        if not self.count:
            lows[:], highs[:] = np.inf, -np.inf
        self.count += 1
        share, shift = 1 / self.count, sample.mean(axis=0) - means
        variances += share * (sample.var(axis=0) - variances + (1 - share) * shift**2)
        means += share * shift
        lows[:], highs[:] = np.minimum(lows, rows.min(axis=0)), np.maximum(highs, rows.max(axis=0))

    @property
    def deviations(self) -> Array:
        """What each centred column is divided by."""
        _, variances, lows, highs = self.table
        least = LEAST_DEVIATION * spans_between(lows, highs) if self.count else 1
        return np.asarray(np.maximum(np.sqrt(variances), least))

    def fold(self, layer: Array) -> None:
        """Change a layer of shape (columns + 1, targets) from standard inputs to raw ones."""
        layer[:-1] /= self.deviations[:, None]
        layer[-1] -= self.table[0] @ layer[:-1]

    def unfold(self, layer: Array) -> None:
        """The inverse of `fold`."""
        layer[-1] += self.table[0] @ layer[:-1]
        layer[:-1] *= self.deviations[:, None]
