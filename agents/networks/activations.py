"""The activation functions and their slopes, on packs."""

from typing import get_args

from ...common.jit import subroutine
from ...common.simd import Pack, if_greater, multiply_add
from .batch import Activation

TANH, SIGMOID, SOFTSIGN, RELU = range(4)  # the order of `Activation`
SIGMOID_SLOPE = 4.924273  # NEAT's steepened sigmoid
RELU_CAP = 6.0  # keeps recurrent loops finite


def number_of(activation: Activation) -> int:
    """What kernels call an activation."""
    return get_args(Activation).index(activation)


@subroutine
def _clip(pack: Pack, low: float, high: float) -> Pack:
    return if_greater(high, pack, if_greater(pack, low, pack, low), high)


@subroutine
def _tanh(x: Pack) -> Pack:
    """Right to float32's precision: Lambert's fraction at x / 4, then two doublings."""
    y = _clip(x, -9.0, 9.0) * 0.25
    z = y * y
    odd = y * multiply_add(multiply_add(z * (1 / 135135) + 378 / 135135, z, 17325 / 135135), z, 1)
    even = multiply_add(multiply_add(z * (28 / 135135) + 3150 / 135135, z, 62370 / 135135), z, 1)
    odd, even = odd * even * 2, multiply_add(odd, odd, even * even)
    return odd * even * 2 / multiply_add(odd, odd, even * even)


@subroutine
def activate(activation: int, x: Pack) -> Pack:
    """The values for these sums."""
    if activation == RELU:
        return _clip(x, 0.0, RELU_CAP)
    if activation == SOFTSIGN:
        x = _clip(x, -1e30, 1e30)
        return x / (if_greater(x, 0, x, x * -1) + 1)
    gain, scale, shift = (1.0, 1.0, 0.0) if activation == TANH else (SIGMOID_SLOPE / 2, 0.5, 0.5)
    return multiply_add(_tanh(x * gain), scale, shift)


@subroutine
def slope(activation: int, value: Pack) -> Pack:
    """The derivative by the sum, from the value that `activate` gave."""
    if activation == RELU:
        return if_greater(value, 0, if_greater(RELU_CAP, value, 1, 0), 0)
    if activation == SOFTSIGN:
        rest = if_greater(value, 0, value * -1, value) + 1
        return rest * rest
    if activation == SIGMOID:
        return multiply_add(value, -1, 1) * value * SIGMOID_SLOPE
    return multiply_add(value * -1, value, 1)
