"""`DoublePole-v0`: the standard yardstick of neuroevolution. See docs/double-pole.md."""

from ..core import TaskEnv, TaskVectorEnv
from .task import DoublePole


class DoublePoleEnv(TaskEnv):
    """Push a cart so that two poles of different lengths stay upright on it."""

    task_type = DoublePole


class DoublePoleVectorEnv(TaskVectorEnv):
    """Many carts at once."""

    task_type = DoublePole
