"""Two poles on a cart, with the constants of Gomez, Schmidhuber and Miikkulainen (2008).

Units are SI. A state is three coordinates (the cart, the long pole's angle, the short pole's),
then their velocities. Positive is rightward for all.
"""

from functools import partial
from math import factorial, radians

import numpy as np

from ...common.jit import Array, kernel, subroutine

TRACK_LIMIT, ANGLE_LIMIT = 2.4, radians(36)
LONG_HALF, SHORT_HALF = 0.5, 0.05
MAX_FORCE, MIN_FORCE = 10.0, 10 / 256
START = (0.0, radians(4), 0.0, 0.0, 0.0, 0.0)
SCALES = (TRACK_LIMIT, ANGLE_LIMIT, ANGLE_LIMIT, 10.0, 5.0, 16.0)
"""An observation is the state divided by these."""
SUBSTEP, SUBSTEPS = 0.01, 2

_CART_MASS, _LONG_MASS, _SHORT_MASS = 1.0, 0.1, 0.01
_TRACK_FRICTION, _HINGE_FRICTION = 5e-4, 2e-6
_GRAVITY = -9.8
_SERIES = tuple(
    ((-1) ** k / factorial(2 * k + 1), (-1) ** k / factorial(2 * k)) for k in reversed(range(8))
)

_BLOCK = 64

type Triple = tuple[float, float, float]

# The motion is chaotic, and must not depend on whether a lane meets SIMD or scalar code, which
# might fuse different multiply-adds.
_exact_kernel = partial(kernel, fastmath=False, _nrt=True)
_exact = partial(subroutine, fastmath=False)


@_exact
def _sin_cos(angle: float) -> tuple[float, float]:
    """Taylor series, within 1e-12 up to the 1.2 radians that no falling pole gets past."""
    square, sin, cos = angle * angle, 0.0, 0.0
    for sin_term, cos_term in _SERIES:
        sin, cos = sin * square + sin_term, cos * square + cos_term
    return sin * angle, cos


@_exact
def _pole(angle: float, spin: float, mass: float, half: float) -> tuple[float, float, float, float]:
    """A pole's effective force and mass on the cart, its cosine, and its own pull."""
    sin, cos = _sin_cos(angle)
    pull = _HINGE_FRICTION / (mass * half) * spin + _GRAVITY * sin
    force = mass * half * spin * spin * sin + 0.75 * mass * cos * pull
    return force, mass * (1 - 0.75 * cos * cos), cos, pull


@_exact
def _accelerations(place: Triple, speed: Triple, push: float) -> Triple:
    long_force, long_mass, long_cos, long_pull = _pole(place[1], speed[1], _LONG_MASS, LONG_HALF)
    short_force, short_mass, short_cos, short_pull = _pole(
        place[2], speed[2], _SHORT_MASS, SHORT_HALF
    )
    friction = _TRACK_FRICTION * ((speed[0] > 0) - (speed[0] < 0))
    cart = (push - friction + long_force + short_force) / (_CART_MASS + long_mass + short_mass)
    return (
        cart,
        -0.75 / LONG_HALF * (cart * long_cos + long_pull),
        -0.75 / SHORT_HALF * (cart * short_cos + short_pull),
    )


@_exact
def _add(base: Triple, rate: Triple, time: float) -> Triple:
    return base[0] + time * rate[0], base[1] + time * rate[1], base[2] + time * rate[2]


@_exact
def _runge_kutta(place: Triple, v1: Triple, push: float) -> tuple[Triple, Triple]:
    """One classical fourth-order step, written out: a loop here would not vectorise."""
    a1 = _accelerations(place, v1, push)
    v2 = _add(v1, a1, SUBSTEP / 2)
    a2 = _accelerations(_add(place, v1, SUBSTEP / 2), v2, push)
    v3 = _add(v1, a2, SUBSTEP / 2)
    a3 = _accelerations(_add(place, v2, SUBSTEP / 2), v3, push)
    v4 = _add(v1, a3, SUBSTEP)
    a4 = _accelerations(_add(place, v3, SUBSTEP), v4, push)
    return (
        _add(place, _add(_add(v1, v4, 1.0), _add(v2, v3, 1.0), 2.0), SUBSTEP / 6),
        _add(v1, _add(_add(a1, a4, 1.0), _add(a2, a3, 1.0), 2.0), SUBSTEP / 6),
    )


@_exact_kernel
def advance(
    lanes: Array,
    states: Array,
    actions: Array,
    observations: Array,
    rewards: Array,
    outcomes: Array,
) -> None:
    """Push each cart for one action. The last column of `states` counts the actions."""
    block = np.empty((7, _BLOCK))  # states and pushes, one lane a column, so that SIMD applies
    for first in range(0, len(lanes), _BLOCK):
        count = min(_BLOCK, len(lanes) - first)
        for i in range(count):
            lane = lanes[first + i]
            for k in range(6):
                block[k, i] = states[lane, k]
            push = MAX_FORCE * actions[lane, 0]
            block[6, i] = max(abs(push), MIN_FORCE) * (1 - 2 * (push < 0))  # with no branch
        for _ in range(SUBSTEPS):
            for i in range(count):
                place, speed = _runge_kutta(
                    (block[0, i], block[1, i], block[2, i]),
                    (block[3, i], block[4, i], block[5, i]),
                    block[6, i],
                )
                block[0, i], block[1, i], block[2, i] = place
                block[3, i], block[4, i], block[5, i] = speed
        for i in range(count):
            lane = lanes[first + i]
            for k in range(6):
                states[lane, k] = block[k, i]
                if k < observations.shape[1]:
                    observations[lane, k] = block[k, i] / SCALES[k]
            states[lane, 6] += 1
            tilt = max(abs(block[1, i]), abs(block[2, i]))
            fallen = tilt > ANGLE_LIMIT or abs(block[0, i]) > TRACK_LIMIT
            rewards[lane], outcomes[lane] = not fallen, fallen
