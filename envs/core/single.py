"""A task as a Gymnasium `Env`: a batch of one lane."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ...common.jit import Array
from .display import RENDER_MODES, Display
from .pixels import as_observed
from .task import TERMINATED, TRUNCATED, Task, TaskArguments

_LANE = np.zeros(1, np.uint32)


def describe(task: Task) -> dict[str, Any]:
    """The `metadata` of an env that serves this task."""
    metadata = {"render_modes": RENDER_MODES, "render_fps": task.frames_per_second}
    if not task.arguments.pixels:  # the hint also promises flat observations
        metadata["parks_lanes"] = True  # of the native vector form; see `TaskVectorEnv`
    return metadata | task.hints


def seed_sampling(action_space: gymnasium.Space[Any], unseeded: object, seed: int) -> None:
    """Make a random baseline repeat under `reset(seed=...)`, unless the user seeded it already."""
    if action_space.np_random is unseeded:
        action_space.seed(seed)


class TaskEnv(gymnasium.Env[Array, Any]):
    """One episode at a time. A subclass only names its task and that task's arguments."""

    task_type: ClassVar[Any]
    arguments_type: ClassVar[type[TaskArguments]]
    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        self.task: Task = as_observed(self.task_type(1, **arguments))
        self.observation_space = self.task.observation_space
        self.action_space = self.task.action_space
        self._first_sampler = self.action_space.np_random
        self.metadata = describe(self.task)
        self.render_mode = render_mode
        self._display = Display(self.task, render_mode)
        self._action_shape = self.action_space.shape or ()
        space = self.action_space
        self._num_choices = int(space.n) if isinstance(space, gymnasium.spaces.Discrete) else 0
        self._seeded = self._playing = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if seed is not None or not self._seeded:
            super().reset(seed=seed)
            seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self.task.seed(_LANE, np.array([seed % 2**64], np.uint64))
            seed_sampling(self.action_space, self._first_sampler, seed)
            self._seeded = True
        self._playing = False
        self.task.start(_LANE, options)
        self._playing = True
        return self.task.observations[0].copy(), self._report()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        task = self.task
        if not self._playing:
            raise ResetNeeded("no episode is running: call reset() before step()")
        if isinstance(action, (int, np.integer)) and 0 <= action < self._num_choices:
            task.actions[0, 0] = action  # the general check costs as much as a gridworld step
        else:
            task.take(_LANE, action, self._action_shape)
        task.step(_LANE)
        outcome = task.outcomes.item()
        self._playing = not outcome
        observation, reward = task.observations[0].copy(), task.rewards.item()
        return observation, reward, outcome == TERMINATED, outcome == TRUNCATED, self._report()

    def render(self) -> Any:
        if not self._seeded:
            raise ResetNeeded("there is nothing to draw yet: call reset() before render()")
        return self._display.frame(0) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._display.close()
        self.task.close()

    def _report(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self._display.show([0])
        info = {}
        for key, values in self.task.infos.items():
            info[key] = values.item() if values.ndim == 1 else values[0].copy()
        return info
