"""A layered network as matrices: both passes, Adam, and its form as a list of links."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...common.jit import Array, kernel
from ...common.simd import WIDTH, load, store
from ..networks import Activation, Interface, Links, Networks
from ..networks.activations import activate, number_of, slope
from .inputs import Dense, Sparse

_MOMENTUM, _SCALE_MEMORY, _MAX_NORM = 0.9, 0.99, 0.5  # Adam's two betas; of a gradient


class Adam:
    """Parameters that climb a gradient (Kingma and Ba, 2015)."""

    def __init__(self, size: int) -> None:
        self.table = np.zeros((3, size), np.float32)
        """The parameters and their two moments."""
        self.values, self.gradient = self.table[0], np.zeros(size, np.float32)

    def climb(self, rate: float, steps: int) -> None:
        """Take step number `steps`, from 1, along `gradient`."""
        rate *= (1 - _SCALE_MEMORY**steps) ** 0.5 / (1 - _MOMENTUM**steps)
        shrink = _MAX_NORM / max(float(self.gradient @ self.gradient) ** 0.5, _MAX_NORM)
        _climb(self.table, self.gradient, np.float32(shrink), np.float32(rate))


@kernel
def _climb(table: Array, gradient: Array, shrink: np.float32, rate: np.float32) -> None:
    values, means, squares = table[0], table[1], table[2]
    for k in range(len(gradient)):
        # The addition keeps idle moments from decaying into denormal numbers, which are slow.
        rise = gradient[k] * shrink + np.float32(1e-15)
        means[k] += (rise - means[k]) * np.float32(1 - _MOMENTUM)
        squares[k] += (rise * rise - squares[k]) * np.float32(1 - _SCALE_MEMORY)
        values[k] += rate * means[k] / (np.sqrt(squares[k]) + np.float32(1e-6))


class Perceptron(Adam):
    """Dense layers with linear outputs. A layer has shape (sources + 1, targets), bias last."""

    def __init__(
        self, widths: Sequence[int], activation: Activation, rng: np.random.Generator
    ) -> None:
        self._shapes = [(sources + 1, targets) for sources, targets in pairwise(widths)]
        super().__init__(sum(rows * columns for rows, columns in self._shapes))
        self.activation, self.hidden = activation, sum(widths[1:-1])
        self.layers, self._slopes = self.layers_of(self.values), self.layers_of(self.gradient)
        for layer in self.layers[:-1]:  # the last starts at 0, and so prefers no action
            layer[:-1] = rng.standard_normal(layer[:-1].shape) / np.sqrt(len(layer) - 1)

    def layers_of(self, values: Array) -> list[Array]:
        """Views of a vector of parameters."""
        parts = np.split(values, np.cumsum([rows * columns for rows, columns in self._shapes]))
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=False)]

    def forward(self, inputs: Dense | Sparse) -> Array:
        """The outputs' sums, shape (rows, outputs)."""
        self._inputs, self._fired = inputs, []
        for layer in self.layers[:-1]:
            self._fired.append(values := inputs.times(layer[:-1]))
            _fire(values, layer[-1], number_of(self.activation))
            inputs = Dense(values)
        return np.asarray(inputs.times(self.layers[-1][:-1]) + self.layers[-1][-1])

    def backward(self, slopes: Array) -> None:
        """Set `gradient`, given the slopes by the last `forward`'s sums."""
        for depth in range(len(self._fired), 0, -1):
            Dense(values := self._fired[depth - 1]).pass_back(slopes, self._slopes[depth])
            slopes = np.dot(slopes, self.layers[depth][:-1].T)
            _pass_back(slopes, values, number_of(self.activation))
        self._inputs.pass_back(slopes, self._slopes[0])

    def links(self, interface: Interface, skipped: int) -> Links:
        """The parameters as links, whose hidden nodes are numbered after `skipped` others."""
        parts, sources = [], np.arange(interface.num_inputs)
        first = interface.first_hidden + skipped
        for layer in self.layers:
            targets = np.arange(layer.shape[1])
            targets += interface.first_output if layer is self.layers[-1] else first
            ends = np.meshgrid(np.append(sources, interface.bias), targets, indexing="ij")
            parts.append(np.reshape(ends, (2, -1)))
            sources, first = targets, first + len(targets)
        sources, targets = np.concatenate(parts, axis=1, dtype=np.int32)
        return Links(sources, targets, self.values.copy(), np.zeros(len(sources), bool))

    def split(self, network: Networks) -> tuple[Array | None, Networks]:
        """The parameters in a network's last hidden nodes, if those have this form; the rest."""
        skipped = int(network.hidden[0]) - self.hidden
        if skipped < 0:
            return None, network
        theirs, ours = network.links.keys(), self.links(network.interface, skipped).keys()
        rest = network.links.take(~np.isin(theirs, ours))
        touches_ours = np.maximum(rest.sources, rest.targets) >= (
            network.interface.first_hidden + skipped
        )
        if touches_ours.any() or len(theirs) - len(rest.sources) != len(ours):
            return None, network
        order = np.argsort(theirs)
        values = network.links.weights[order[np.searchsorted(theirs, ours, sorter=order)]]
        return values, Networks.of_one(network.interface, network.activation, skipped, rest)


@kernel
def _fire(sums: Array, biases: Array, activation: int) -> None:
    """Turn sums without their biases into values, in place."""
    width = len(biases)
    whole, rest = width - width % WIDTH, width % WIDTH
    for row in range(0, sums.size, width):
        for k in range(0, whole, WIDTH):
            total = load(sums, row + k, WIDTH) + load(biases, k, WIDTH)
            store(sums, row + k, WIDTH, activate(activation, total))
        if rest:
            total = load(sums, row + whole, rest) + load(biases, whole, rest)
            store(sums, row + whole, rest, activate(activation, total))


@kernel
def _pass_back(slopes: Array, values: Array, activation: int) -> None:
    """Turn slopes by the values into slopes by the sums, in place."""
    whole, rest = slopes.size - slopes.size % WIDTH, slopes.size % WIDTH
    for at in range(0, whole, WIDTH):
        store(
            slopes, at, WIDTH, load(slopes, at, WIDTH) * slope(activation, load(values, at, WIDTH))
        )
    store(
        slopes,
        whole,
        rest,
        load(slopes, whole, rest) * slope(activation, load(values, whole, rest)),
    )
