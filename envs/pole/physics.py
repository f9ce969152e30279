"""Two poles on a cart, with the constants of Gomez, Schmidhuber and Miikkulainen (2008).

Units are SI. A state is three coordinates (the cart, the long pole's angle, the short pole's),
then their velocities. Positive is rightward for all.
"""

from math import copysign, factorial, radians

from ..._jit import Array, kernel, subroutine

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

Triple = tuple[float, float, float]


@subroutine
def _sin_cos(angle: float) -> tuple[float, float]:
    """Taylor series, within 1e-12 up to the 1.2 radians that no falling pole gets past."""
    square, sin, cos = angle * angle, 0.0, 0.0
    for sin_term, cos_term in _SERIES:
        sin, cos = sin * square + sin_term, cos * square + cos_term
    return sin * angle, cos


@subroutine
def _pole(angle: float, spin: float, mass: float, half: float) -> tuple[float, float, float, float]:
    """A pole's effective force and mass on the cart, its cosine, and its own pull."""
    sin, cos = _sin_cos(angle)
    pull = _HINGE_FRICTION / (mass * half) * spin + _GRAVITY * sin
    force = mass * half * spin * spin * sin + 0.75 * mass * cos * pull
    return force, mass * (1 - 0.75 * cos * cos), cos, pull


@subroutine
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


@subroutine
def _add(base: Triple, rate: Triple, time: float) -> Triple:
    return base[0] + time * rate[0], base[1] + time * rate[1], base[2] + time * rate[2]


@subroutine
def _runge_kutta(place: Triple, speed: Triple, push: float) -> tuple[Triple, Triple]:
    """One classical fourth-order step."""
    trial_place, trial_speed, next_place, next_speed = place, speed, place, speed
    for weight, reach in ((1 / 6, 0.5), (1 / 3, 0.5), (1 / 3, 1.0), (1 / 6, 0.0)):
        change = _accelerations(trial_place, trial_speed, push)
        next_place = _add(next_place, trial_speed, weight * SUBSTEP)
        next_speed = _add(next_speed, change, weight * SUBSTEP)
        trial_place = _add(place, trial_speed, reach * SUBSTEP)
        trial_speed = _add(speed, change, reach * SUBSTEP)
    return next_place, next_speed


@kernel
def advance(
    lanes: Array,
    states: Array,
    actions: Array,
    observations: Array,
    rewards: Array,
    outcomes: Array,
) -> None:
    """Push each cart for one action. The last column of `states` counts the actions."""
    for lane in lanes:
        push = MAX_FORCE * actions[lane, 0]
        push = copysign(max(abs(push), MIN_FORCE), push + 0.0)  # adding 0 turns -0 into 0
        place = states[lane, 0], states[lane, 1], states[lane, 2]
        speed = states[lane, 3], states[lane, 4], states[lane, 5]
        for _ in range(SUBSTEPS):
            place, speed = _runge_kutta(place, speed, push)
        for k, value in enumerate((*place, *speed)):
            states[lane, k] = value
            if k < observations.shape[1]:
                observations[lane, k] = value / SCALES[k]
        states[lane, 6] += 1
        fallen = max(abs(place[1]), abs(place[2])) > ANGLE_LIMIT or abs(place[0]) > TRACK_LIMIT
        rewards[lane], outcomes[lane] = not fallen, fallen
