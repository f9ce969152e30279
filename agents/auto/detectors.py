"""Hidden nodes that are imprinted on observations, and so need no search of their own."""

import numpy as np

from ...common.jit import Array
from .scaling import spans_of

_ROUNDS = 8  # of k-means
_FIRING_RATE = 0.1
_LOUDNESS = 1.2  # of all detectors together, where that of all inputs is 1


def imprint(observations: Array, count: int, rng: np.random.Generator) -> Array:
    """Input weights, then a bias, for relu nodes that each fire in one typical situation.

    There are fewer than `count` rows where the sample has few situations, and none where most
    inputs are on or off: those are detectors already.
    """
    is_flag = (observations == observations.min(0)) | (observations == observations.max(0))
    if is_flag.all(axis=0).mean() > 0.5:
        return np.zeros((0, observations.shape[1] + 1))
    centres, spans = observations.mean(axis=0, dtype=float), spans_of(observations)
    inputs = (observations - centres) / spans
    directions = _unit(inputs)
    distinct = np.unique(directions, axis=0)
    prototypes = rng.choice(distinct, min(count, len(distinct)), replace=False)
    for _ in range(_ROUNDS):
        nearest = (directions @ prototypes.T).argmax(axis=1)
        prototypes = _unit((nearest == np.arange(len(prototypes))[:, None]) @ directions)

    matches = inputs @ prototypes.T
    # A situation that is commoner than the rate would otherwise lie on its own threshold.
    thresholds = np.minimum(np.quantile(matches, 1 - _FIRING_RATE, axis=0), 0.8 * matches.max(0))
    energies = (np.maximum(matches - thresholds, 0) ** 2).mean(axis=0)
    weights = prototypes / spans
    rows = np.column_stack([weights, -thresholds - weights @ centres])[energies > 0]
    return np.asarray(rows * _LOUDNESS / np.sqrt(energies[energies > 0, None] * len(rows)))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12))
