"""Train Stable-Baselines3's PPO on one of the tasks, and test it on fresh episodes.

pip install ".[sb3]"
python examples/ppo.py gridworld
"""

import argparse
import time
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize

from tweann.envs.pursuit.arguments import PursuitArguments
from tweann.envs.pursuit.task import hunter_spaces
from tweann.envs.sb3 import NativeVecEnv

Array = NDArray[Any]
LANES = 64
TEST_SEED = 10**9  # training seeds its lanes with `seed`, `seed + 1`, ...


@dataclass(frozen=True)
class Experiment:
    env_id: str
    steps: int
    test_episodes: int
    discount: float = 0.99
    arguments: dict[str, Any] = field(default_factory=dict)


EXPERIMENTS = {
    "gridworld": Experiment(
        "KalyanGrid-v0",
        steps=1_500_000,
        test_episodes=10_000,
        discount=1.0,
        arguments={"size": 9, "action_noise": 0.4, "observation_noise": 0.4},
    ),
    "pursuit": Experiment("ContinuousPursuit-v0", steps=2_000_000, test_episodes=200),
    "platformer": Experiment("Platformer-v0", steps=2_500_000, test_episodes=200),
}


class EachHunter(VecEnvWrapper):
    """Shows PPO each hunter as an env of its own, so that they all share one policy.

    Random hunters never capture, so the task's reward is the same whatever PPO tries at first.
    With `shaped`, a hunter is instead paid for the distance that it gains on the prey.
    """

    def __init__(self, hunts: VecEnv, shaped: bool) -> None:
        arguments = PursuitArguments()
        super().__init__(hunts, *hunter_spaces(1, arguments))
        self.hunters, self.shaped = arguments.num_hunters, shaped
        self.num_envs *= self.hunters

    def reset(self) -> Array:
        self.views = self.venv.reset().reshape(self.num_envs, -1)
        return self.views

    def step_async(self, actions: Array) -> None:
        self.venv.step_async(actions.reshape(self.venv.num_envs, -1))

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, dones, team_infos = self.venv.step_wait()
        views = observations.reshape(self.num_envs, -1)
        infos = [dict(info) for info in team_infos for _ in range(self.hunters)]
        dones, reached = dones.repeat(self.hunters), views.copy()
        for lane in np.flatnonzero(dones):
            last_views = infos[lane]["terminal_observation"].reshape(self.hunters, -1)
            reached[lane] = infos[lane]["terminal_observation"] = last_views[lane % self.hunters]
        gains = distance_to_prey(self.views) - distance_to_prey(reached)
        self.views = views
        return views, gains if self.shaped else rewards.repeat(self.hunters), dones, infos


def distance_to_prey(views: Array) -> Array:
    """In view radii. An unseen prey reads 0, and counts as 1."""
    distances = np.hypot(views[:, 0], views[:, 1])
    return np.where(distances > 0, distances, 1)


def train(experiment: Experiment, steps: int, seed: int, shaped: bool) -> PPO:
    if experiment is EXPERIMENTS["pursuit"]:
        # Short episodes show more starts, and so more of the search for an unseen prey.
        envs = EachHunter(NativeVecEnv(experiment.env_id, LANES, max_episode_steps=500), shaped)
    else:
        envs = NativeVecEnv(experiment.env_id, LANES, **experiment.arguments)
    model = PPO(
        "MlpPolicy",
        VecNormalize(envs, norm_obs=False, gamma=experiment.discount),
        learning_rate=lambda remaining: 1e-3 * max(remaining, 0),
        n_steps=128,
        batch_size=1024,
        n_epochs=4,
        gamma=experiment.discount,
        ent_coef=0.01,
        seed=seed,
        device="cpu",
    )
    return model.learn(steps)


def play(model: PPO, envs: gym.vector.VectorEnv) -> Array:
    """The return of one whole episode in each lane, with the policy's likeliest actions."""
    observations, _ = envs.reset(seed=TEST_SEED, options={"episodes": 1})
    returns, running = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    while running.any():
        views = observations.reshape(-1, *model.observation_space.shape)
        actions, _ = model.predict(views, deterministic=True)
        observations, rewards, terminated, truncated, _ = envs.step(
            actions.reshape(envs.action_space.shape)
        )
        returns += rewards
        running &= ~(terminated | truncated)
    return returns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=EXPERIMENTS)
    parser.add_argument("--steps", type=int, help="training steps; each hunter's count apart")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shaped", action="store_true", help="pursuit: reward gaining on the prey")
    given = parser.parse_args()
    if given.shaped and given.task != "pursuit":
        parser.error("--shaped is for pursuit only")
    experiment = EXPERIMENTS[given.task]
    torch.set_num_threads(1)

    started = time.process_time()
    model = train(experiment, given.steps or experiment.steps, given.seed, given.shaped)
    print(f"trained for {model.num_timesteps:,} steps in {time.process_time() - started:.0f} CPU s")

    envs = gym.make_vec(experiment.env_id, experiment.test_episodes, **experiment.arguments)
    returns = play(model, envs)
    if given.task == "gridworld":
        worst, best = envs.metadata["return_range"]
        name, results = "score", (returns - worst) / (best - worst)
    elif given.task == "pursuit":
        name, results = "steps to capture (10,000 is failure)", -returns
    else:
        name, results = "distance in pixels", returns
    error = results.std(ddof=1) / np.sqrt(len(results))
    print(f"{name}: {results.mean():.3f} +- {error:.3f} on {len(results):,} fresh episodes")


if __name__ == "__main__":
    main()
