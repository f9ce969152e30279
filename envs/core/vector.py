"""A task as a Gymnasium `VectorEnv`: seeding, autoreset and truncation for every task."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ...common.jit import Array, Primed, kernel
from .display import RENDER_MODES, Display
from .pixels import as_observed
from .single import describe, seed_sampling
from .task import TERMINATED, TRUNCATED

_ENDLESS = 2**31 - 1
_PARKED, _PLAYING, _RESTARTING = 0, 1, 2


class TaskVectorEnv(VectorEnv[Array, Any, Array]):
    """Many episodes at once, equal to `SyncVectorEnv` lane for lane.

    Beyond the standard, a lane can *park*: it then costs nothing, keeps its last observation,
    and reports no reward and no flags. A lane parks when its episode ends under
    `AutoresetMode.DISABLED`, or when it has played the count that
    `reset(options={"episodes": counts})` gave it. With `copy=False`, `step` returns its own
    buffers, which the next call overwrites.
    """

    task_type: ClassVar[Any]
    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        copy: bool = True,
        disable_env_checker: bool | None = None,  # `make_vec` hands this on; there is no checker
        **arguments: Any,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be at least 1, got {num_envs}")
        if max_episode_steps is None or max_episode_steps == -1:
            max_episode_steps = _ENDLESS
        if max_episode_steps < 1:
            raise ValueError(f"max_episode_steps must be positive, got {max_episode_steps}")
        self.task = as_observed(self.task_type(num_envs, **arguments))
        self.num_envs = num_envs
        self.single_observation_space = self.task.observation_space
        self.single_action_space = self.task.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._first_sampler = self.action_space.np_random
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = describe(self.task) | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = render_mode
        self.copy = copy
        self._display = Display(self.task, render_mode)
        self._action_shape = self.action_space.shape or ()
        self._same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._started = False

        self._everyone = np.ones(num_envs, bool)
        self._terminated, self._truncated = (np.zeros(num_envs, bool) for _ in range(2))
        self._phases = np.zeros(num_envs, np.int8)
        self._steps, self._episodes_left = (np.zeros(num_envs, np.int32) for _ in range(2))
        self._lists = [np.zeros(num_envs + 1, np.uint32) for _ in range(2)]
        self._list_lanes = Primed(_list_lanes, self._phases, *self._lists)
        buffers = self.task.observations, self.task.rewards, self._terminated, self._truncated
        self._outcome = *buffers, self._infos(self._everyone)
        self._span = 0  # no lane from here on has played since the last reset
        self._settle = Primed(
            _settle,
            *(min(max_episode_steps, _ENDLESS), self.task.outcomes, self.task.rewards),
            *(self._terminated, self._truncated, self._steps, self._episodes_left, self._phases),
        )

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | Array | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        options = dict(options or {})
        mask = self._check_mask(options.pop("reset_mask", self._everyone))
        quota = 1 if self.autoreset_mode is AutoresetMode.DISABLED else _ENDLESS
        episodes = np.broadcast_to(options.pop("episodes", quota), self.num_envs)
        if episodes.dtype.kind not in "iu" or episodes.min() < 0:
            raise ValueError(f"episodes must be whole numbers from 0 up, got {episodes}")
        self._seed(seed, mask)
        starting = mask & (episodes > 0)
        self.task.start(_lanes(starting), options)  # first, as it may refuse the options
        np.copyto(self._phases, _PARKED, where=mask)
        episodes = np.minimum(episodes, np.int64(_ENDLESS))
        np.copyto(self._episodes_left, episodes, "unsafe", where=mask)
        self._terminated[:] = self._truncated[:] = self.task.rewards[:] = 0
        self._span = self.num_envs - int(np.argmax((starting | (self._phases != _PARKED))[::-1]))
        self._mark_started(starting)
        self._started = True
        self._show()
        return self.task.observations.copy(), self._infos(mask)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if not self._started:
            raise ResetNeeded("no episode is running: call reset() before step()")
        task = self.task
        task.take(self._playing, actions, self._action_shape)
        task.step(self._playing)
        if len(self._restarting):
            task.start(self._restarting)
        if self._settle(self._span):
            self._relist()
        final = self._restart_at_once() if self._same_step and len(self._restarting) else None
        if self.render_mode:
            self._show()
        outcome = self._outcome
        if self.copy:
            outcome = (
                task.observations.copy(),
                task.rewards.copy(),
                self._terminated.copy(),
                self._truncated.copy(),
                self._infos(self._everyone),
            )
        return (*outcome[:4], outcome[4] | final) if final else outcome

    def render(self) -> Any:
        if not self._started:
            raise ResetNeeded("there is nothing to draw yet: call reset() before render()")
        if self.render_mode != "rgb_array":
            return None
        return tuple(self._display.frame(lane) for lane in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_display"):  # Gymnasium also closes an env whose arguments were refused
            self._display.close()
            self.task.close()

    def _check_mask(self, mask: Any) -> Array:
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != (self.num_envs,) or not mask.any():
            raise ValueError(f"reset_mask must be {self.num_envs} bools, not all False; got {mask}")
        if not self._started and not mask.all():
            raise ResetNeeded("the first reset() must reset every lane")
        return np.asarray(mask)

    def _seed(self, seed: int | Sequence[int | None] | Array | None, mask: Array) -> None:
        if not self._started:
            self.task.seed(_lanes(mask), self.np_random.integers(2**63, size=self.num_envs))
        if seed is None:
            return
        if isinstance(seed, (int, np.integer)):
            seed_sampling(self.action_space, self._first_sampler, abs(int(seed)))
            seed = range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"a list of seeds must have {self.num_envs} entries, got {len(seed)}")
        if not (isinstance(seed, np.ndarray) and seed.dtype == np.uint64):
            if not all(s is None or (isinstance(s, (int, np.integer)) and s >= 0) for s in seed):
                raise ValueError(f"seeds must be whole numbers from 0 up, got {seed!r:.80}")
            mask = mask & [s is not None for s in seed]
            seed = np.array([int(s or 0) % 2**64 for s in seed], np.uint64)
        self.task.seed(_lanes(mask), seed[mask])

    def _mark_started(self, mask: Array) -> None:
        np.copyto(self._phases, _PLAYING, where=mask)
        np.copyto(self._steps, 0, where=mask)
        self._relist()

    def _relist(self) -> None:
        playing, restarting = self._list_lanes(self._span)
        self._playing, self._restarting = self._lists[0][:playing], self._lists[1][:restarting]

    def _restart_at_once(self) -> dict[str, Any]:
        """Restart the lanes that just ended, and return their last observations and infos."""
        mask = self._phases == _RESTARTING
        observations = np.full(self.num_envs, None, object)
        for lane in np.flatnonzero(mask):
            observations[lane] = self.task.observations[lane].copy()
        final = {"final_obs": observations, "final_info": self._infos(mask)}
        rewards = self.task.rewards.copy()  # a task's reset may write them
        self.task.start(_lanes(mask))
        self.task.rewards[:] = rewards
        self._mark_started(mask)
        return final | {"_final_obs": mask, "_final_info": mask.copy()}

    def _infos(self, mask: Array) -> dict[str, Any]:
        infos = {}
        for key, values in self.task.infos.items():
            if mask is not self._everyone:
                values = values.copy()
                values[~mask] = 0
            infos[key] = values.copy() if self.copy else values
            infos["_" + key] = mask.copy() if self.copy else mask
        return infos

    def _show(self) -> None:
        if self.render_mode == "human":
            self._display.show(range(self.num_envs))


def _lanes(mask: Array) -> Array:
    return np.flatnonzero(mask).astype(np.uint32)


@kernel
def _settle(
    span: int,
    max_steps: int,
    outcomes: Array,
    rewards: Array,
    all_terminated: Array,
    all_truncated: Array,
    all_steps: Array,
    episodes_left: Array,
    phases: Array,
) -> bool:
    """Set the step's flags and the next step's phases, and return whether any phase changed.

    Having no branches, it vectorises.
    """
    changed = False
    for lane in range(span):
        phase, outcome, left = phases[lane], outcomes[lane], episodes_left[lane]
        stepped = phase == _PLAYING
        steps = np.int32((all_steps[lane] + 1) * stepped)
        terminated = stepped & (outcome == TERMINATED)
        truncated = stepped & ((outcome == TRUNCATED) | (steps >= np.int32(max_steps)))
        ended = terminated | truncated
        left = np.int32(left - (ended & (left != _ENDLESS)))
        reward = rewards[lane]
        rewards[lane] = reward if stepped else 0.0
        all_terminated[lane], all_truncated[lane] = terminated, truncated
        all_steps[lane], episodes_left[lane] = steps, left
        phases[lane] = (left > 0) * (_PLAYING + ended)
        changed |= ended | (phase == _RESTARTING)
    return changed


@kernel
def _list_lanes(span: int, phases: Array, to_step: Array, to_restart: Array) -> tuple[int, int]:
    """List the lanes to step and those to restart, and return how many there are of each."""
    playing = restarting = np.uint64(0)
    for lane in range(span):
        phase = np.uint64(phases[lane])
        to_step[playing] = to_restart[restarting] = lane
        playing += phase & np.uint64(_PLAYING)
        restarting += phase >> np.uint64(1)
    return int(playing), int(restarting)
