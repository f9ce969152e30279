from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.classic_control.cartpole import CartPoleVectorEnv
from toys import DelayedCue, Scripted

from tweann.agents import Policy, Seamless
from tweann.train.rollouts import Purpose, Recipe, Rollouts
from tweann.train.rollouts.rollouts import choose_episodes


def random_networks(recipe, count=5):
    interface = recipe.interface
    settings = {"population": count, "sigma": 2.0}
    return Seamless(
        interface.observation_space, interface.action_space, settings, metadata=recipe.metadata
    ).ask()


@pytest.mark.parametrize(
    ("env", "kwargs", "episodes"),
    [
        ("KalyanGrid-v0", {"size": 4}, 150),
        ("ContinuousPursuit-v0", {"max_episode_steps": 30, "capture_radius": 60.0}, 5),
        ("CartPole-v1", {}, 20),
    ],
)
def test_rollouts_equal_a_plain_loop_of_whole_episodes(env, kwargs, episodes):
    recipe = Recipe(env, kwargs)
    networks, plain = random_networks(recipe), gym.make(env, **kwargs)
    with Rollouts(recipe) as rollouts:
        results = rollouts.play(networks, episodes, Purpose.TRAINING, (7,), visits=True)
    assert results.episodes.sum() == episodes
    seeds = choose_episodes(episodes, len(results.episodes), Purpose.TRAINING, (7,))[0].tolist()
    for index, policy in enumerate(map(Policy, networks)):
        total, steps, visits = 0.0, 0, np.zeros((16, 2))
        for seed, count in zip(seeds, results.episodes, strict=True):
            for episode in range(count):
                (observation, info), ended = plain.reset(seed=None if episode else seed), False
                policy.reset()
                while not ended:
                    action = policy(observation)
                    if "state" in info:
                        visits[info["state"], action] += 1
                    observation, reward, terminated, truncated, info = plain.step(action)
                    total, steps, ended = total + reward, steps + 1, terminated or truncated
        assert results.returns[index] == pytest.approx(total / episodes)
        assert results.steps[index].sum() == steps
        if visits.any():
            assert results.visits[index].tolist() == visits.tolist()


def test_a_finished_lane_is_not_stepped():
    calls = []

    class Counted(gym.Wrapper):
        def step(self, action):
            calls.append(action)
            return super().step(action)

    recipe = Recipe(lambda: Counted(gym.make("CartPole-v1")))
    calls.clear()
    with Rollouts(recipe) as rollouts:
        results = rollouts.play(random_networks(recipe, 30), 3, Purpose.TRAINING, (0,))
    assert len(calls) == results.steps.sum()
    assert np.ptp(results.steps) > 10


def test_purposes_never_share_a_seed():
    seeds = [set(choose_episodes(3000, 3000, purpose, (0,))[0].tolist()) for purpose in Purpose]
    assert len(set.union(*seeds)) == 4 * 3000
    assert max(set.union(*seeds)) < 2**31


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Scripted(reward=np.nan), "reward of nan"),
        (lambda: Scripted(length=None), "no time limit"),
        (
            lambda: gym.wrappers.TransformObservation(DelayedCue(), lambda o: o * np.nan, None),
            "NaN",
        ),
        (
            lambda: gym.wrappers.TransformObservation(DelayedCue(), lambda o: o[:1], None),
            "must be in",
        ),
        (lambda: Scripted(action_space=spaces.Text(3)), "cannot act in Text"),
        (lambda: 3, "must return a gymnasium.Env"),
        ("CartPol-v1", "Did you mean"),
    ],
)
def test_a_broken_env_is_named(make, cause):
    def play():
        with Rollouts(recipe := Recipe(make)) as rollouts:
            rollouts.play(random_networks(recipe), 2, Purpose.TRAINING, (0,))

    with pytest.raises(ValueError, match=cause):
        play()


@pytest.mark.parametrize("episodes", [10, 300])
def test_a_lone_network_plays_whole_episodes_in_an_envs_own_vector_form(episodes):
    recipe = Recipe("CartPole-v1", {"sutton_barto_reward": True})
    networks = random_networks(recipe)
    with Rollouts(recipe) as rollouts:
        separate = rollouts.play(networks, 100, Purpose.TEST, (0,))
        recipe.make = None  # from here no single env can be made
        masked = Rollouts(recipe).play(networks[0], episodes, Purpose.TEST, (0,))
    assert masked.episodes.sum() == episodes
    assert masked.returns == -1  # one fall an episode, and none counted after the last
    assert masked.steps.sum() / episodes == pytest.approx(separate.steps[0].sum() / 100, rel=0.25)


def other_observations(**arguments):
    envs = CartPoleVectorEnv(**arguments)
    envs.single_observation_space = spaces.Box(0, 1, (4,))
    return envs


@pytest.mark.parametrize("vector_form", [other_observations, lambda num_envs: None])
def test_a_vector_form_of_another_task_or_with_other_arguments_is_not_used(vector_form):
    spec = replace(gym.spec("CartPole-v1"), vector_entry_point=vector_form)
    assert Recipe("CartPole-v1").suits_masking
    assert not Recipe(spec).suits_masking
