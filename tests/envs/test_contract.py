"""What every env that needs no Java promises."""

import pickle
import warnings
from copy import deepcopy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from tweann.agents.networks import Interface

CASES = [
    ("KalyanGrid-v0", {}),
    ("KalyanGrid-v0", {"size": 4, "feature_fraction": 0.3, "show_policy": True}),
    ("ContinuousPursuit-v0", {}),
    ("ContinuousPursuit-v0", {"actions": "real", "map_size": 20}),
    ("DoublePole-v0", {}),
    ("DoublePole-v0", {"velocities": False}),
    ("Maze-v0", {}),
    ("Maze-v0", {"layout": "medium"}),
    ("Platformer-v0", {}),
    (
        "Platformer-v0",
        {"difficulty": 2, "view": 9, "motion": True, "smooth": True, "actions": "discrete"},
    ),
    ("Platformer-v0", {"difficulty": 1, "enemy_motion": True, "show_view": True}),
    ("KalyanGrid-v0", {"pixels": True}),
    ("ContinuousPursuit-v0", {"pixels": True}),
    ("DoublePole-v0", {"pixels": True}),
    ("Maze-v0", {"pixels": True}),
    ("Platformer-v0", {"pixels": True}),
]
LANES, LIMIT = 5, 9

pytestmark = pytest.mark.parametrize(("env_id", "kwargs"), CASES, ids=str)


def assert_same(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True), f"{ours}\n!=\n{theirs}"


def test_check_env_passes_without_warnings(env_id, kwargs):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(env_id, **kwargs).unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("seed", [11, [5, 5, 0, 2**70, 9]])
def test_native_batch_equals_separate_envs(env_id, kwargs, mode, seed):
    kwargs = kwargs | {"max_episode_steps": LIMIT}
    native = gym.make_vec(env_id, LANES, autoreset_mode=mode, **kwargs)
    separate = gym.make_vec(env_id, LANES, "sync", {"autoreset_mode": mode}, **kwargs)
    assert native.observation_space == separate.observation_space
    assert native.action_space == separate.action_space
    assert_same(native.reset(seed=seed), separate.reset(seed=seed))
    native.action_space.seed(0)
    for step in range(6 * LIMIT):
        actions = native.action_space.sample()
        result = native.step(actions)
        assert_same(result, separate.step(actions))
        mask = (result[2] | result[3]) & (mode is AutoresetMode.DISABLED)
        mask[step % LANES] |= step % 7 == 0
        if mask.any():
            seeds = [None, step, None, 1, None] if step % 2 else None
            assert_same(
                native.reset(seed=seeds, options={"reset_mask": mask}),
                separate.reset(seed=seeds, options={"reset_mask": mask}),
            )


def test_lanes_park_after_their_episodes(env_id, kwargs):
    envs = gym.make_vec(env_id, 3, max_episode_steps=LIMIT, **kwargs)
    envs.reset(seed=0, options={"episodes": [0, 1, 3]})
    envs.action_space.seed(0)
    steps = [envs.step(envs.action_space.sample()) for _ in range(5 * LIMIT)]
    assert sum(terminated | truncated for _, _, terminated, truncated, _ in steps).tolist() == [
        0,
        1,
        3,
    ]
    assert not steps[-1][1].any()
    assert_same(steps[-1], steps[-LIMIT])


def test_observations_stay_in_their_space_and_are_never_overwritten(env_id, kwargs):
    envs = gym.make_vec(env_id, 4 if "pixels" in kwargs else 50, **kwargs)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    first = envs.step(envs.action_space.sample())
    kept = deepcopy(first)
    for _ in range(200):
        assert envs.step(envs.action_space.sample())[0] in envs.observation_space
    envs.reset()
    assert_same(first, kept)


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_pickled_env_plays_on_alike(env_id, kwargs, make):
    env = make(env_id, render_mode="rgb_array", **kwargs)
    env.reset(seed=3)
    env.render()
    twin = pickle.loads(pickle.dumps(env))
    env.action_space.seed(0)
    action = env.action_space.sample()
    assert_same(env.step(action), twin.step(action))
    assert_same(env.reset(), twin.reset())


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_random_baseline_repeats_under_one_seed(env_id, kwargs, make):
    def sampled():
        env = make(env_id, **kwargs)
        env.reset(seed=0)
        return [env.action_space.sample() for _ in range(30)]

    assert_same(sampled(), sampled())


def test_a_lane_looks_like_the_single_env(env_id, kwargs):
    env = gym.make(env_id, render_mode="rgb_array", **kwargs)
    envs = gym.make_vec(env_id, 2, render_mode="rgb_array", **kwargs)
    env.reset(seed=8)
    envs.reset(seed=7)
    assert_same(envs.render()[1], env.render())
    assert len(np.unique(env.render())) > 10


def test_inputs_and_outputs_have_names_and_help_tells_the_arguments(env_id, kwargs):
    env = gym.make(env_id, **kwargs).unwrapped
    assert all(name in env.__doc__ for name in env.arguments_type.model_fields)
    if "pixels" in kwargs:
        assert not {"input_names", "baseline", "num_agents"} & env.metadata.keys()
        return
    interface = Interface(
        env.observation_space, env.action_space, env.metadata.get("num_agents", 1)
    )
    assert len(set(env.metadata["input_names"])) == interface.num_inputs
    assert len(set(env.metadata["output_names"])) == interface.num_outputs


def test_misuse_is_refused_by_name(env_id, kwargs):
    with pytest.raises(ValueError, match="unknown key 'colour'"):
        gym.make(env_id, colour=1, **kwargs)
    with pytest.raises(ValueError, match="num_envs must be at most"):
        gym.make_vec(env_id, 10**10, **kwargs)
    for env in (gym.make(env_id, **kwargs), gym.make_vec(env_id, 2, **kwargs)):
        with pytest.raises(ResetNeeded):
            env.step(env.action_space.sample())
        env.reset(seed=0)
        wrong = [np.full(env.action_space.shape, np.nan), np.zeros(77), "north", None]
        if env.action_space.dtype.kind != "f":
            wrong += [np.full(env.action_space.shape, value) for value in (-1, 99, 0.5)]
        for action in wrong:
            with pytest.raises(ValueError, match="an action must be in"):
                env.step(action)
