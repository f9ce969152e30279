"""What all tasks share: the `Task` contract, and the two Gymnasium forms of a task."""

from .single import TaskEnv
from .task import RUNNING, TERMINATED, TRUNCATED, Task, TaskArguments
from .vector import TaskVectorEnv

__all__ = [
    "RUNNING",
    "TERMINATED",
    "TRUNCATED",
    "Task",
    "TaskArguments",
    "TaskEnv",
    "TaskVectorEnv",
]
