"""The pursuit against its rules, written out plainly."""

import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

ID = "ContinuousPursuit-v0"
DEFAULTS = {
    "actions": "discrete",
    "num_hunters": 4,
    "map_size": 200,
    "view_fraction": 0.4,
    "prey_speed": 0.5,
    "prey_policy": "flee",
    "capture_radius": 10,
}


class Reference:
    """Places are complex numbers, headings are angles, and body 0 is the prey."""

    def __init__(self, env, **arguments):
        vars(self).update(DEFAULTS | arguments)
        self.view = math.sqrt(self.view_fraction * self.map_size**2 / math.pi)
        hunt = env.unwrapped.task.hunts[0]
        self.places = ((hunt["x"] + 1j * hunt["y"]) * self.map_size / 2**32).tolist()
        self.angles = [math.atan2(s, c) for s, c in zip(hunt["sin"], hunt["cos"], strict=True)]
        self.hunters = list(range(1, self.num_hunters + 1))

    def offset(self, origin, body):
        way = self.places[body] - self.places[origin]
        return complex(*(math.remainder(part, self.map_size) for part in (way.real, way.imag)))

    def move(self, body, turn, distance):
        self.angles[body] += turn
        self.places[body] += distance * np.exp(1j * self.angles[body])

    def step(self, action, wandering_turn):
        """Return whether the prey wandered."""
        for hunter, (move, turn) in enumerate(np.reshape(action, (-1, 2)).tolist(), 1):
            move, turn = ((move + 1) / 2, turn) if self.actions == "real" else (move, turn - 1)
            self.move(hunter, turn * math.pi / 4, move)
        away = min((self.offset(hunter, 0) for hunter in self.hunters), key=abs)
        wanders = self.prey_policy == "wander" or abs(away) > self.view
        self.move(
            0, wandering_turn if wanders else np.angle(away) - self.angles[0], self.prey_speed
        )
        return wanders

    def captured(self):
        return all(abs(self.offset(hunter, 0)) <= self.capture_radius for hunter in self.hunters)

    def observation(self):
        values = []
        for hunter in self.hunters:
            for body in [0, *self.hunters[hunter:], *self.hunters[: hunter - 1]]:
                way = self.offset(hunter, body) * np.exp(-1j * self.angles[hunter]) / self.view
                values += [way.real, way.imag] if abs(way) <= 1 else [0, 0]
        return values


def hunt_lengths(envs, policy):
    observations, _ = envs.reset(seed=0, options={"episodes": 1})
    steps, rewards = 0, np.ones(1)
    while rewards.any():
        observations, rewards, _, _, infos = envs.step(policy(observations))
        steps = steps - rewards
    return steps, infos["is_success"]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"actions": "real"},
        {"num_hunters": 2, "map_size": 50, "view_fraction": 0.1, "capture_radius": 4},
        {"actions": "real", "map_size": 30, "prey_policy": "wander", "prey_speed": 0.8},
    ],
    ids=str,
)
def test_each_step_follows_the_rules(arguments):
    env = gym.make(ID, **arguments)
    env.action_space.seed(0)
    observation, _ = env.reset(seed=0)
    turns, captures = [], 0
    for step in range(2500):
        reference = Reference(env, **arguments)  # anew, since a chase amplifies rounding
        np.testing.assert_allclose(observation, reference.observation(), atol=1e-5)
        chasing = env.metadata["baseline"](observation[None])[0]
        action = chasing if step % 400 > 100 else env.action_space.sample()
        observation, reward, terminated, _, info = env.step(action)
        after = Reference(env, **arguments)
        turn = math.remainder(after.angles[0] - reference.angles[0], math.tau)
        if reference.step(action, turn):
            turns.append(turn / (math.pi / 4))
        np.testing.assert_allclose(observation, reference.observation(), atol=1e-5)
        assert terminated == info["is_success"] == reference.captured()
        assert reward == -1
        if terminated:
            captures += 1
            observation, info = env.reset()
            assert not info["is_success"]
    assert captures >= 2
    assert 0.8 < np.abs(turns).max() <= 1 + 1e-6


def test_starts_and_wandering_turns_are_uniform():
    envs = gym.make_vec(ID, 20_000, prey_policy="wander")
    envs.reset(seed=0)
    hunts = envs.unwrapped.task.hunts
    headings = hunts["cos"] + 1j * hunts["sin"]
    draws = [hunts["x"] / 2**31, hunts["y"] / 2**31, np.angle(headings) / np.pi]
    envs.step(np.ones((20_000, 8), int))
    turns = np.angle((hunts["cos"] + 1j * hunts["sin"]) / headings)[:, 0]
    draws = np.column_stack([*draws, turns / (np.pi / 4)]).T
    assert np.abs(np.sort(draws) - np.linspace(-1, 1, 20_000)).max() < 0.03
    assert np.abs(np.corrcoef(draws) - np.eye(len(draws))).max() < 0.03


@pytest.mark.parametrize("actions", ["discrete", "real"])
def test_random_hunters_fail_and_their_headings_stay_unit_vectors(actions):
    envs = gym.make_vec(ID, 20, actions=actions)
    rng = np.random.default_rng(0)
    shape = envs.action_space.shape
    draw = {
        "discrete": lambda _: rng.integers([2, 3] * 4, size=shape),
        "real": lambda _: rng.uniform(-1, 1, shape),
    }
    steps, successes = hunt_lengths(envs, draw[actions])
    assert (steps == 10_000).all()
    assert not successes.any()
    hunts = envs.unwrapped.task.hunts
    np.testing.assert_allclose(np.hypot(hunts["cos"], hunts["sin"]), 1, atol=1e-6)


@pytest.mark.parametrize("actions", ["discrete", "real"])
def test_straight_chasers_need_about_330_steps(actions):
    envs = gym.make_vec(ID, 400, actions=actions, max_episode_steps=3000)
    baseline = pickle.loads(pickle.dumps(envs.metadata["baseline"]))
    assert baseline(envs.reset(seed=0)[0]) in envs.action_space
    steps, successes = hunt_lengths(envs, baseline)
    assert 270 < steps.mean() < 390
    assert successes.mean() > 0.97


@pytest.mark.parametrize("actions", ["discrete", "real"])
def test_the_keys_steer_the_first_hunter_while_the_others_chase(actions):
    env = gym.make(ID, actions=actions)
    observation, _ = env.reset(seed=0)
    for keys, moved, side in [({"up", "left"}, 1, 1), ({"right"}, 0, -1), (set(), 0, 0)]:
        action = env.metadata["keyboard"]["action"](keys, observation)
        assert action in env.action_space
        assert (action[2:] == env.metadata["baseline"](observation[None])[0, 2:]).all()
        before = Reference(env)
        observation, *_ = env.step(action)
        after = Reference(env)
        turn = math.remainder(after.angles[1] - before.angles[1], math.tau)
        assert np.sign(round(turn, 4)) == side
        assert abs(after.places[1] - before.places[1]) == pytest.approx(moved, abs=1e-5)


def test_a_picture_shows_no_trail_of_an_earlier_episode():
    used, fresh = (gym.make(ID, render_mode="rgb_array") for _ in range(2))
    for env, episodes in ((used, [(1, 90), (2, 9)]), (fresh, [(2, 9)])):
        for seed, steps in episodes:
            env.reset(seed=seed)
            for _ in range(steps):
                env.step(np.ones(8, int))
    assert (used.render() == fresh.render()).all()


@pytest.mark.parametrize(
    "wrong",
    [
        {"actions": "continuous"},
        {"num_hunters": 0},
        {"num_hunters": 10**9},
        {"map_size": 0},
        {"view_fraction": 0.9},
        {"prey_speed": float("nan")},
        {"prey_policy": "hide"},
        {"capture_radius": -1},
    ],
    ids=str,
)
def test_bad_arguments_are_refused_by_name(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))}: should"):
        gym.make(ID, **wrong)


@pytest.mark.parametrize("actions", ["discrete", "real"])
class TestPettingZoo:
    @pytest.fixture
    def make(self, actions):
        pytest.importorskip("pettingzoo")
        from tweann.envs.pursuit.parallel import PursuitParallelEnv

        return lambda **arguments: PursuitParallelEnv(actions=actions, **arguments)

    def test_pixels_are_refused(self, make):
        with pytest.raises(ValueError, match="pixels show the whole map"):
            make(pixels=True)

    @pytest.mark.filterwarnings("error::UserWarning")
    def test_its_own_checks_pass(self, make):
        from pettingzoo.test import parallel_api_test, parallel_seed_test

        parallel_api_test(make(max_episode_steps=50), num_cycles=100)
        parallel_seed_test(make, num_cycles=100)

    def test_it_plays_the_same_hunt(self, make, actions):
        ours, team = make(render_mode="rgb_array"), gym.make(ID, actions=actions)
        views, _ = ours.reset(seed=5)
        observation, _ = team.reset(seed=5)
        while ours.agents:
            assert (np.concatenate(list(views.values())) == observation).all()
            action = team.metadata["baseline"](observation[None])[0]
            views, *shared = ours.step(dict(zip(ours.agents, action.reshape(4, 2), strict=True)))
            observation, *expected = team.step(action)
            assert shared == [dict.fromkeys(ours.possible_agents, value) for value in expected]
        assert expected[-1]["is_success"]
        assert ours.render().ndim == 3

    def test_misuse_is_refused(self, make):
        env = make()
        with pytest.raises(ResetNeeded):
            env.step({})
        env.reset(seed=0)
        for wrong in ({"hunter_0": [1, 1]}, dict.fromkeys(env.agents, 1)):
            with pytest.raises(ValueError, match="to a move and a turn"):
                env.step(wrong)
