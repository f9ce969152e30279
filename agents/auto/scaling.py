"""Whitening of the inputs, folded into the weights, so that a policy needs nothing beside them."""

from typing import NamedTuple

import numpy as np

from ...common.jit import Array
from ..networks.ranges import LEAST_DEVIATION, spans_between

_MAX_AXES = 128


class Scaling(NamedTuple):
    """The coordinates in which a neuron's input weights and its bias are searched.

    There the inputs are uncorrelated and equally loud, so that common ones do not drown rare
    ones. A step of 1 in every coordinate moves the neuron's sum by about 1.
    """

    centres: Array
    spans: Array
    axes: Array
    """The directions in which the inputs vary most, one a row."""
    deviations: Array
    """Along each axis, as a multiple of the least."""
    gain: float

    @classmethod
    def of(cls, observations: Array) -> Scaling:
        """From a sample, one observation a row."""
        sample = observations.astype(float)
        means = sample.mean(axis=0)
        spans = spans_between(sample.min(axis=0), sample.max(axis=0)) * LEAST_DEVIATION
        # A mean near 0 is likely chance, and moving it would spoil a task's symmetry.
        centres = np.where(abs(means) > sample.std(axis=0) / 2, means, 0)
        _, lengths, axes = np.linalg.svd((sample - centres) / spans, full_matrices=False)
        variances = lengths**2 / len(sample)
        energy = 1 + (variances / (1 + variances)).sum()
        deviations = np.sqrt(1 + variances[:_MAX_AXES])
        return cls(centres, spans, axes[:_MAX_AXES].copy(), deviations, float(energy**-0.5))

    def weights(self, points: Array) -> Array:
        """The weights for raw inputs. The last axis runs over one neuron's inputs and its bias."""
        weights = self._stretched(points[..., :-1], 1 / self.deviations) / self.spans
        biases = points[..., -1] - weights @ self.centres
        return np.concatenate([weights, biases[..., None]], axis=-1) * self.gain

    def points(self, weights: Array) -> Array:
        """The inverse of `weights`."""
        points = self._stretched(weights[..., :-1] * self.spans, self.deviations)
        biases = weights[..., -1] + weights[..., :-1] @ self.centres
        return np.asarray(np.concatenate([points, biases[..., None]], axis=-1) / self.gain)

    def _stretched(self, vectors: Array, factors: Array) -> Array:
        return np.asarray(vectors + (vectors @ self.axes.T * (factors - 1)) @ self.axes)
