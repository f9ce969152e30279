"""`KalyanGrid-v0`: the gridworld of Kalyanakrishnan and Stone (2009). See docs/gridworld.md."""

from ..core import TaskEnv, TaskVectorEnv
from .task import Grid
from .world import GridArguments


class GridEnv(TaskEnv):
    """Walk north or east over a map of rewards, seeing only noisy features of the position.

    The benchmark of Kalyanakrishnan and Stone (2009). Dynamic programming gives the returns of
    the worst and the best policy, as `metadata["return_range"]`.

    ## Action space
    `Discrete(2)`: 0 north, 1 east. With chance `action_noise` the other move is made.

    ## Observation space
    `Box(-d, 1 + d, (features,))`, by default 64 values: a bell around each feature's cell, with
    fresh noise from U[-d, d], where d is `observation_noise`. `info["state"]` is the true cell.

    ## Rewards
    Each cell has a fixed reward from U[0, 1), paid on entering it.

    ## Start and end
    An episode starts in a random cell, and terminates in the north row or the east column.

    ## Arguments
    size, action_noise, feature_fraction, observation_noise, rbf_width, map_seed, show_policy,
    pixels. `tweann list KalyanGrid-v0` explains them.
    """

    task_type, arguments_type = Grid, GridArguments


class GridVectorEnv(TaskVectorEnv):
    """Many walks over one map. `GridEnv` tells the rules."""

    task_type = Grid
