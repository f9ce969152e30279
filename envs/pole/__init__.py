"""`DoublePole-v0`: the standard yardstick of neuroevolution. See docs/double-pole.md."""

from ..core import TaskEnv, TaskVectorEnv
from .task import DoublePole, DoublePoleArguments


class DoublePoleEnv(TaskEnv):
    """Push a cart so that two poles of different lengths stay upright on it.

    The equations and constants are those of Gomez, Schmidhuber and Miikkulainen (2008).

    ## Action space
    `Box(-1, 1, (1,))`: the force to the right, in units of 10 N, for 0.02 s.

    ## Observation space
    `Box(-2, 2, (6,))`: the cart's position / 2.4 m, the long and the short pole's angle / 36
    degrees, then their velocities / 10 m/s, 5 and 16 rad/s. `velocities=False` keeps three.

    ## Rewards
    1 for each step that ends balanced.

    ## Start and end
    Every episode starts at rest, with the long pole at 4 degrees. It terminates when the cart is
    over 2.4 m from the middle or a pole leans over 36 degrees, and is truncated at 100,000 steps.

    ## Arguments
    velocities, pixels. `tweann list DoublePole-v0` explains them.
    """

    task_type, arguments_type = DoublePole, DoublePoleArguments


class DoublePoleVectorEnv(TaskVectorEnv):
    """Many carts at once. `DoublePoleEnv` tells the rules."""

    task_type = DoublePole
