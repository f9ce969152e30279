"""`ContinuousPursuit-v0`: hunters that must close in on a prey together. See docs/pursuit.md."""

from ..core import TaskEnv, TaskVectorEnv
from .arguments import PursuitArguments
from .task import Pursuit


class PursuitEnv(TaskEnv):
    """Steer all the hunters on a torus until every one of them is near the prey.

    The task of Ishikawa, Nagata and Ono. The observation and the action are one equal slice for
    each of the `num_hunters`, which is 4 below.

    ## Action space
    `MultiDiscrete([2, 3] * 4)`: stay or move by 1; turn right, not at all or left by 45 degrees.
    With `actions="real"` it is `Box(-1, 1, (8,))`, over the same ranges.

    ## Observation space
    `Box(-1, 1, (32,))`: how far ahead and to the left a hunter sees the prey, then the other
    hunters, in view radii; (0, 0) for one that is out of view.

    ## Rewards
    -1 a step.

    ## Start and end
    Places and headings start at random. The prey runs from the nearest hunter that it sees. The
    episode terminates when all are within `capture_radius` of it, with `info["is_success"]`, and
    is truncated at 10,000 steps.

    ## Arguments
    actions, num_hunters, map_size, view_fraction, prey_speed, prey_policy, capture_radius,
    pixels. `tweann list ContinuousPursuit-v0` explains them.
    """

    task_type, arguments_type = Pursuit, PursuitArguments


class PursuitVectorEnv(TaskVectorEnv):
    """Many hunts at once. `PursuitEnv` tells the rules."""

    task_type = Pursuit
