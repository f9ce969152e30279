"""`KalyanGrid-v0`: the gridworld of Kalyanakrishnan and Stone (2009). See docs/gridworld.md."""

from ..core import TaskEnv, TaskVectorEnv
from .task import Grid


class GridEnv(TaskEnv):
    """Walk north or east over a map of rewards, seeing only noisy features of the position."""

    task_type = Grid


class GridVectorEnv(TaskVectorEnv):
    """Many walks over one map."""

    task_type = Grid
