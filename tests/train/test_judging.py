"""The saved network, the claimed target and the reported curve can be trusted."""

from itertools import pairwise

import gymnasium as gym
import numpy as np
import pytest
from faulty import Gamble, Sign

from tweann.agents import AGENTS, Neat
from tweann.train import evaluate, train
from tweann.train.champion import Champion
from tweann.train.noise import Noise
from tweann.train.rollouts import Recipe, Results

QUIET = {"progress": False}
SMALL = {agent: {"population": 10} for agent in AGENTS if "neat" in agent}
SMALL |= {"ppo": {"steps": 256}}
A, B, *_ = Neat(Sign.observation_space, Sign.action_space).ask()


def results(returns):
    totals = np.array(returns, float, ndmin=2)
    return Results(np.ones(totals.shape[1], int), totals, 0 * totals + 10, totals, None, None, None)


def test_reliability_is_the_share_of_real_variance():
    rng = np.random.default_rng(0)
    quality, difficulty = rng.normal(size=(4000, 1)), rng.normal(0, 9, size=4)
    noisy = results(quality + difficulty + rng.normal(0, 2, (4000, 4)))
    assert Noise().observe(noisy) == pytest.approx(0.5, abs=0.03)
    assert Noise().observe(results(0 * quality + 0 * difficulty)) is None
    assert Noise().observe(results(np.eye(4))) == 0  # a tie that is all luck


@pytest.mark.parametrize("event", [-1000, 1000])
def test_a_rare_event_is_remembered_in_generations_that_lack_it(event):
    noise, calm = Noise(), np.arange(10)[:, None] + np.zeros(20)
    assert noise.observe(results(calm)) == 1
    struck = calm.copy()
    struck[3, 7] += event
    noise.observe(results(struck))
    assert noise.observe(results(calm)) < 0.1
    assert noise.rarity == pytest.approx(600, rel=0.1)  # one in all episodes so far
    assert (noise.disaster > 900) == (event < 0)


@pytest.mark.parametrize(
    ("leads", "disaster", "wins"),
    [([1, 2, 1, 2], 0, True), ([9, -8, 9, -8], 0, False), ([1, 2, 1, 2], 100, False)],
)
def test_the_title_passes_only_on_evidence(leads, disaster, wins):
    champion = Champion(A)
    champion.challenge(
        [B], 4, lambda *_: results([[0] * 4, leads]), Noise(disaster=disaster, rarity=disaster / 10)
    )
    assert (champion.network == B) == wins


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_plays_more_episodes_on_a_gamble_and_declines_it(agent):
    run = train(Gamble, agent, settings=SMALL.get(agent), generations=36, **QUIET)
    each = [(b["episodes"] - a["episodes"]) / b["population"] for a, b in pairwise(run.metrics)]
    assert np.median(each[-10:]) >= 4
    assert evaluate(run.policy, Gamble).mean_return == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize("seed", range(2))
def test_lucky_episodes_do_not_prove_a_target(seed):
    run = train(lambda: Gamble(0.01, 5000), target_return=15, generations=20, seed=seed, **QUIET)
    assert run.ending == "generations"


def test_a_run_ends_with_a_champion_no_worse_than_aimless_driving():
    run = train("Taxi-v4", generations=15, **QUIET)
    assert evaluate(run.policy, "Taxi-v4").mean_return >= -200


def test_ties_unlearn_nothing():
    options = {"generations": 55, "seed": 100, "test_episodes": 200, "test_every": 11, **QUIET}
    run = train("FrozenLake-v1", settings={"learners": "evolution"}, **options)
    tests = [row["test_return"] for row in run.metrics if row["test_return"] is not None]
    assert tests[-1] > max(max(tests) - 0.1, 0.3)


def test_a_wrapper_that_adds_noise_is_not_taken_as_deterministic():
    def make():
        env = gym.make("DoublePole-v0", max_episode_steps=300)

        def blur(seen):
            return (seen + env.np_random.normal(0, 0.05, seen.shape)).astype("f")

        return gym.wrappers.TransformObservation(env, blur, env.observation_space)

    assert "deterministic" not in Recipe(make).metadata
    run = train(make, target_return=40, generations=60, **QUIET)
    assert run.ending == "target_return"
    assert evaluate(run.policy, make).mean_return > 38


@pytest.mark.parametrize(
    ("env", "kwargs", "threshold"),
    [
        ("CartPole-v1", {}, 475),
        ("CartPole-v1", {"max_episode_steps": None, "render_mode": "rgb_array"}, 475),
        ("CartPole-v1", {"max_episode_steps": 5000}, None),
        ("CartPole-v1", {"sutton_barto_reward": True}, None),
        ("DoublePole-v0", {"max_episode_steps": 200}, None),
        ("DoublePole-v0", {"velocities": False}, 100_000),
        (lambda: gym.wrappers.FrameStackObservation(gym.make("CartPole-v1"), 2), {}, 475),
        (lambda: gym.wrappers.TransformReward(gym.make("CartPole-v1"), np.negative), {}, None),
    ],
)
def test_a_threshold_belongs_to_the_registered_task(env, kwargs, threshold):
    assert Recipe(env, kwargs).reward_threshold == threshold


def test_the_curve_is_the_champions_and_knows_its_error():
    run = train("KalyanGrid-v0", "neat-behavior", generations=20, episodes=30, **QUIET)
    truth, last = evaluate(run.policy, "KalyanGrid-v0").score, run.metrics[-1]
    assert abs(last["test_score"] - truth) < 3 * last["test_score_error"] < 0.15
    assert last["links"] == len(run.champion.links.weights)


def test_inputs_of_any_scale_are_learned():
    class Tiny(Sign):
        def look(self):
            return super().look() * np.float32(1e-7)

    assert evaluate(train(Tiny, generations=60, **QUIET).policy, Tiny).mean_return > 4.8


def test_a_run_saves_nothing_worse_than_its_start():
    reckless = {"settings": {"sigma": 100.0}, "generations": 5, **QUIET}
    run = train("KalyanGrid-v0", "cma-tweann", start="KalyanGrid-v0", **reckless)
    assert evaluate(run).score > 0.97
