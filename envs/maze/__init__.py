"""`Maze-v0`: the standard deceptive task of neuroevolution. See docs/maze.md."""

from ..core import TaskEnv, TaskVectorEnv
from .task import Maze, MazeArguments


class MazeEnv(TaskEnv):
    """Drive a robot through a maze in which heading for the goal leads into dead ends.

    The two mazes of Lehman and Stanley (2011).

    ## Action space
    `Box(-1, 1, (2,))`. Half of the first is added to the rate of turning right, in degrees a step,
    and half of the second to the speed. Both stay within plus or minus 3.

    ## Observation space
    `Box(0, 1, (10,))`: the distance to a wall / 100, at most 1, to the left, half left, ahead, half
    right, right and behind. Then a 1 for the goal's quarter: ahead, right, behind or left.

    ## Rewards
    The step's gain toward the goal, as a share of the straight way from the start. The step that
    reaches the goal pays all that is left, so the return is 1 just then.

    ## Start and end
    Every episode starts alike, at rest. It terminates within 5 units of the goal, with
    `info["is_success"]`, and is truncated at 400 steps. `info["behavior"]` is the robot's place.

    ## Arguments
    layout, pixels. `tweann list Maze-v0` explains them.
    """

    task_type, arguments_type = Maze, MazeArguments


class MazeVectorEnv(TaskVectorEnv):
    """Many robots at once, each in a maze of its own. `MazeEnv` tells the rules."""

    task_type = Maze
