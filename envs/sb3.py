"""Serves a native vector env to Stable-Baselines3. Needs the `sb3` extra."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList

from ..common.jit import Array

try:
    from stable_baselines3.common.vec_env import VecEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("this module needs tweann's [sb3] extra") from error

_Indices = int | Iterable[int] | None


class NativeVecEnv(VecEnv):  # type: ignore[misc]
    """A `VecEnv` that plays as `DummyVecEnv` does, but steps all lanes in one call.

    The arguments are those of `gymnasium.make_vec`. The lanes are one object, so attributes and
    methods are those of the whole batch, `envs`.
    """

    def __init__(self, env_id: str, num_envs: int, **arguments: Any) -> None:
        self.envs = gymnasium.make_vec(
            env_id,
            num_envs,
            "vector_entry_point",
            autoreset_mode=AutoresetMode.SAME_STEP,
            **arguments,
        )
        self._listed = DictInfoToList(self.envs)
        self.reset_infos: list[dict[str, Any]]
        super().__init__(
            num_envs, self.envs.single_observation_space, self.envs.single_action_space
        )
        self.metadata["render_fps"] = self.envs.metadata["render_fps"]

    def reset(self) -> Array:
        options = self._options[0]
        if any(other != options for other in self._options):
            raise ValueError("the lanes of a NativeVecEnv must all get the same reset options")
        observations, self.reset_infos = self._listed.reset(seed=self._seeds, options=options)
        self._reset_seeds()
        self._reset_options()
        return np.asarray(observations)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, infos = self._listed.step(self._actions)
        for lane, info in enumerate(infos):
            if "final_obs" in info:
                infos[lane] = info.pop("final_info", {})
                infos[lane]["terminal_observation"] = info.pop("final_obs")
                self.reset_infos[lane] = info
            infos[lane]["TimeLimit.truncated"] = bool(truncated[lane] and not terminated[lane])
        return observations, rewards.astype(np.float32), terminated | truncated, infos

    def get_images(self) -> Any:
        return self.envs.render()

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: _Indices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: _Indices = None) -> None:
        self._require_every_lane(indices)
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: _Indices = None, **keywords: Any
    ) -> list[Any]:
        self._require_every_lane(indices)
        result = getattr(self.envs, method_name)(*arguments, **keywords)
        return [result for _ in range(self.num_envs)]

    def env_is_wrapped(self, wrapper_class: type, indices: _Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_every_lane(self, indices: _Indices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"indices must be None: the lanes are one object; got {indices}")
