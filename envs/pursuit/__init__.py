"""`ContinuousPursuit-v0`: hunters that must close in on a prey together. See docs/pursuit.md."""

from ..core import TaskEnv, TaskVectorEnv
from .task import Pursuit


class PursuitEnv(TaskEnv):
    """Steer all the hunters on a torus until every one of them is near the prey."""

    task_type = Pursuit


class PursuitVectorEnv(TaskVectorEnv):
    """Many hunts at once."""

    task_type = Pursuit
