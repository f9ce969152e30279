"""`reset` and `step` of other people's envs, with their slips mended or named."""

from inspect import signature
from typing import Any

import gymnasium as gym
import numpy as np

from ...agents.networks import Interface

Env = gym.Env[Any, Any]
_NUMBERS = (float, int, np.generic)


def layers(env: Env) -> list[Env]:
    """An env, then all that it wraps, from the outside in."""
    return [env, *layers(env.env)] if isinstance(env, gym.Wrapper) else [env]


def reset(env: Env, seed: int | None) -> tuple[Any, dict[str, Any]]:
    """The first observation and the info."""
    try:
        result = env.reset(seed=seed)
    except TypeError, ValueError:
        if (inner := layers(env)[-1]) is not env:
            reset(inner, seed)  # a wrapper may have tripped over a slip
        try:
            signature(inner.reset).bind(seed=seed, **{"options": None} if inner is not env else {})
        except TypeError:
            raise ValueError(
                "the env's reset() must be declared as reset(self, *, seed=None, options=None)"
            ) from None
        raise
    match result:
        case (observation, dict() | None as info):
            return observation, info or {}
    raise ValueError(f"the env's reset() must return (observation, info), got {_brief(result)}")


def step(env: Env, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
    """The observation, the reward, whether it terminated or was truncated, and the info."""
    try:
        result: Any = env.step(action)
    except TypeError, ValueError:
        if (inner := layers(env)[-1]) is not env and inner.action_space == env.action_space:
            _mended(inner.step(action))  # a wrapper may have tripped over a slip
        raise
    is_sound = (
        type(result) is tuple
        and len(result) == 5
        and isinstance(result[1], _NUMBERS)
        and isinstance(result[2], _NUMBERS)
        and isinstance(result[4], dict)
    )
    return result if is_sound else _mended(result)


def interface_of(env: Env, num_agents: int) -> Interface:
    """The env's spaces as they are now."""
    for name in ("observation_space", "action_space"):
        if not isinstance(getattr(env, name, None), gym.Space):
            raise ValueError(f"the env must set self.{name} to a Gymnasium space in __init__")
    return Interface(env.observation_space, env.action_space, num_agents)


def check_same_spaces(env: Env, interface: Interface) -> None:
    """Refuse an env that no longer fits the networks."""
    if (now := interface_of(env, interface.num_agents)) != interface:
        raise ValueError(
            f"the env's spaces changed, from {interface} to {now}: set them once, "
            "in __init__, large enough for every episode"
        )


def _mended(result: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
    """What `step` returned, with plain numbers in place of arrays of one."""
    match result:
        case (observation, reward, terminated, truncated, dict() | None as info):
            numbers = {"reward": reward, "terminated": terminated, "truncated": truncated}
            for name, value in numbers.items():
                if np.size(value) != 1 or np.asarray(value).dtype.kind not in "biuf":
                    raise ValueError(
                        f"the env's step() must return one value as {name}, got {_brief(value)}"
                    )
            reward, terminated, truncated = (np.asarray(v).item() for v in numbers.values())
            return observation, float(reward), bool(terminated), bool(truncated), info or {}
    raise ValueError(
        "the env's step() must return (observation, reward, terminated, truncated, info), "
        f"got {_brief(result)}"
    )


def _brief(value: Any) -> str:
    return " ".join(f"{value!r:.200}".split())[:80]
