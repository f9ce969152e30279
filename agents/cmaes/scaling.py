"""Input scaling that is folded into the weights, so that a policy needs nothing beside them."""

from typing import NamedTuple

import numpy as np

from ..._jit import Array
from .topology import Topology

# The most that an observation's squared length should be, for outputs and for hidden nodes.
# Beyond, one step of the search would saturate them.
_OUTPUT_ENERGY, _HIDDEN_ENERGY = 50.0, 4.0
_SMALLEST_SPAN = 1e-6  # an input that varies less is taken as constant


class Scaling(NamedTuple):
    """Neurons see `(input - centre) * scale`."""

    centres: Array
    scales: Array
    hidden_gain: float

    @classmethod
    def none(cls, inputs: int) -> "Scaling":
        """Inputs as they are."""
        return cls(np.zeros(inputs), np.ones(inputs), 1.0)

    @classmethod
    def of(cls, observations: Array) -> "Scaling":
        """By range, not by deviation, which would blow up a flag that is rarely set."""
        sample = observations.astype(float)
        means, spans = sample.mean(axis=0), np.ptp(sample, axis=0)
        # A mean near 0 is likely chance, and moving it would spoil a task's symmetry.
        centres = np.where(abs(means) > sample.std(axis=0) / 2, means, 0)
        scales = 2 / np.where(spans > _SMALLEST_SPAN, spans, 2)
        energy = max((((sample - centres) * scales) ** 2).sum(axis=1).mean(), _HIDDEN_ENERGY)
        allowed = min(energy, _OUTPUT_ENERGY)
        return cls(
            centres, scales * np.sqrt(allowed / energy), float(np.sqrt(_HIDDEN_ENERGY / allowed))
        )

    def weights(self, topology: Topology, points: Array) -> Array:
        """The weights for raw inputs that act as `points` would on scaled ones."""
        interface, (sources, targets, _) = topology.interface, topology.links.T
        others = topology.neurons.stop - interface.num_inputs
        gains = np.append(self.scales, np.ones(others))[sources]
        gains[(sources < interface.bias) & (targets >= interface.first_hidden)] *= self.hidden_gain
        weights = points * gains
        shifts = weights * np.append(self.centres, np.zeros(others))[sources]
        for link in np.flatnonzero(sources == interface.bias):
            weights[:, link] -= shifts[:, targets == targets[link]].sum(axis=1)
        return np.asarray(weights)
