"""`Platformer-v0`, our own platform game, and `MarioAI-v0`, the Java one. See docs/mario.md."""

from ..core import TaskEnv, TaskVectorEnv
from .bridge import Bridge
from .platformer import Platformer


class PlatformerEnv(TaskEnv):
    """Run and jump to the right end of a level, by the rules of the Mario AI Benchmark."""

    task_type = Platformer


class PlatformerVectorEnv(TaskVectorEnv):
    """Many games, each on a level of its own."""

    task_type = Platformer


class MarioAIEnv(TaskEnv):
    """The Mario AI Benchmark itself, from the user's copy, in a JVM that this env owns."""

    task_type = Bridge


class MarioAIVectorEnv(TaskVectorEnv):
    """Many games in one JVM."""

    task_type = Bridge
