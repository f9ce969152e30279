"""`Platformer-v0`, our own platform game, and `MarioAI-v0`, the Java one. See docs/mario.md."""

from ..core import TaskEnv, TaskVectorEnv
from .bridge import Bridge, BridgeArguments
from .platformer import Platformer, PlatformerArguments


class PlatformerEnv(TaskEnv):
    """Run and jump to the right end of a level, by the rules of the Mario AI Benchmark.

    ## Action space
    `MultiBinary(5)`: left, right, down, jump, dash. With `actions="discrete"` it is `Discrete(9)`.
    A jump needs a fresh press, and holding the key for up to 8 steps makes it higher.

    ## Observation space
    `Box(0, 1, (58,))`: a grid of enemies and one of terrain, each `view` cells a side around the
    player; may jump, can fire, on the ground; and whether five columns from his own on are gaps.
    `motion` and `enemy_motion` add reals from -1 to 1. `metadata["input_names"]` names them all.

    ## Rewards
    The step's progress to the right, in pixels: 4,064 in all for a win, by default.

    ## Start and end
    Each episode has a new level, unless `level_file` or `reset(options={"level_seed": n})` fixes
    it. The goal (`info["is_success"]`), a gap or any hit terminates it; `time_limit` truncates it.

    ## Arguments
    difficulty, view, motion, enemy_motion, smooth, actions, time_limit, length, enemies,
    show_view, level_file, level_format, pixels. `tweann list Platformer-v0` explains them.
    """

    task_type, arguments_type = Platformer, PlatformerArguments


class PlatformerVectorEnv(TaskVectorEnv):
    """Many games, each on a level of its own. `PlatformerEnv` tells the rules."""

    task_type = Platformer


class MarioAIEnv(TaskEnv):
    """The Mario AI Benchmark itself, from the user's copy, in a JVM that this env owns.

    It needs a JDK, and the benchmark's jars in `classpath` or `TWEANN_MARIO_CLASSPATH`. A policy
    for `Platformer-v0` plays here unchanged: `help(PlatformerEnv)` tells more of the rules.

    ## Action space
    `MultiBinary(5)`: left, right, down, jump, dash; or `Discrete(9)`.

    ## Observation space
    `Box(0, 1, (58,))` by default: grids of enemies and terrain around Mario, and eight flags.

    ## Rewards
    The step's progress to the right, in pixels.

    ## Start and end
    Mario starts small, on a new level. The goal, a gap or any hit terminates the episode, even
    if he has grown; `time_limit` truncates it.

    ## Arguments
    difficulty, view, motion, enemy_motion, smooth, actions, time_limit, length, enemies,
    show_view, classpath, pixels. `tweann list MarioAI-v0` explains them.
    """

    task_type, arguments_type = Bridge, BridgeArguments


class MarioAIVectorEnv(TaskVectorEnv):
    """Many games in one JVM. `MarioAIEnv` tells the rules."""

    task_type = Bridge
