"""Two other learners, each a function from an env and a budget of steps to a policy."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

type Make = Callable[[], gym.Env[Any, Any]]


def sb3_ppo(make: Make, steps: int, seed: int) -> Callable[[Any], Any]:
    """Stable-Baselines3's PPO with settings like ours, and the normalisation that its zoo uses."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    torch.set_num_threads(1)
    space = make().observation_space
    is_box = isinstance(space, gym.spaces.Box)
    envs = VecNormalize(
        DummyVecEnv([lambda: gym.wrappers.FlattenObservation(make())] * 16), norm_obs=is_box
    )
    entropy = 0.0 if isinstance(envs.action_space, gym.spaces.Box) else 0.01
    model = PPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda left: 0.001 * left,
        n_steps=128,
        batch_size=256,
        n_epochs=8,
        ent_coef=entropy,
        seed=seed,
    ).learn(steps)

    def act(observation: Any) -> Any:
        flat = envs.normalize_obs(gym.spaces.flatten(space, observation))
        return model.predict(flat, deterministic=True)[0][()]

    return act


def ars(make: Make, steps: int, seed: int) -> Callable[[Any], Any]:
    """Augmented random search, V2-t (Mania et al., 2018): a linear policy on normalised inputs.

    It has one set of settings for all tasks. Its authors tune them for each.
    """
    directions, kept, rate, noise = 8, 4, 0.02, 0.03
    env, rng = make(), np.random.default_rng(seed)
    seen, actions = env.observation_space, env.action_space
    is_choice = isinstance(actions, gym.spaces.Discrete)
    weights = np.zeros((gym.spaces.flatdim(actions), gym.spaces.flatdim(seen)))
    sums, mean, deviation, spent = np.zeros((2, weights.shape[1])), 0.0, 1.0, 0

    def act(weights: np.ndarray, flat: np.ndarray) -> Any:
        out = weights @ ((flat - mean) / deviation)
        if is_choice:
            return int(out.argmax())
        return out.clip(actions.low, actions.high).astype(actions.dtype)

    def play(weights: np.ndarray) -> float:
        nonlocal spent
        (observation, _), total, ended, rows = (
            env.reset(seed=int(rng.integers(2**31))),
            0,
            False,
            [],
        )
        while not ended:
            rows.append(gym.spaces.flatten(seen, observation).astype(float))
            observation, reward, terminated, truncated, _ = env.step(act(weights, rows[-1]))
            total, ended = total + reward, terminated or truncated
        sums[:] += np.sum(rows, axis=0), np.square(rows).sum(axis=0)
        spent += len(rows)
        return total

    while spent < steps:
        deltas = rng.standard_normal((directions, *weights.shape))
        returns = np.array([[play(weights + s * noise * d) for s in (1, -1)] for d in deltas])
        best = np.argsort(-returns.max(axis=1))[:kept]
        gradient = np.tensordot(returns[best] @ [1, -1], deltas[best], 1) / kept
        weights = weights + rate * gradient / (returns[best].std() or 1)
        mean = sums[0] / spent
        variance = sums[1] / spent - mean**2
        deviation = np.sqrt(np.where(variance > 1e-8, variance, 1))
    return lambda observation: act(weights, gym.spaces.flatten(seen, observation))
