"""An env with a slip either trains, or gets one line that names the cause."""

import gymnasium as gym
import numpy as np
import pytest
from faulty import Hover, Sign
from toys import timeless

from tweann.train import evaluate, referee, train
from tweann.train.rollouts import Recipe, lanes

BRIEFLY = {"generations": 3, "progress": False}
ZEROS = np.zeros(2, "f")


def sign_with(**methods):
    return type("Env", (Sign,), methods)


def resized(env, **options):
    env.action_space = gym.spaces.Discrete(2 + options.get("seed", 1) // 1000 % 2)
    return Sign.reset(env, **options)


@pytest.mark.parametrize("wrap", [lambda env: env, lambda env: gym.wrappers.TimeLimit(env, 9)])
@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ({"reset": lambda env, **kw: Sign.reset(env, **kw)[0]}, r"reset\(\) must return \(obs"),
        ({"reset": lambda env: Sign.reset(env)}, r"declared as reset\(self, \*, seed=None"),
        ({"step": lambda env, a: (ZEROS, 1.0, True, {})}, r"step\(\) must return \(observation, r"),
        ({"step": lambda env, a: None}, r"step\(\) must return \(observation, r"),
        ({"step": lambda env, a: (ZEROS, ZEROS, True, False, {})}, "one value as reward"),
        ({"step": lambda env, a: (ZEROS, None, True, False, {})}, "one value as reward"),
        ({"reset": resized}, "spaces changed"),
        ({"action_space": None}, "must set self.action_space"),
    ],
)
def test_a_slip_is_named(slip, cause, wrap):
    with pytest.raises(ValueError, match=cause) as error:
        train(lambda: wrap(sign_with(**slip)()), **BRIEFLY)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "result", [(ZEROS, np.ones(1), np.ones(1, bool), False, {}), (ZEROS, 1, True, False, None)]
)
def test_a_slip_with_one_meaning_works(result):
    assert train(sign_with(step=lambda env, a: result), **BRIEFLY).metrics[-1]["best_fitness"] == 1


def test_one_object_for_all_copies_is_refused():
    env = gym.make("CartPole-v1")
    with pytest.raises(ValueError, match="returned the same env twice"):
        train(lambda: gym.wrappers.RecordEpisodeStatistics(env), **BRIEFLY)


def test_a_wrapper_that_learns_is_refused():
    with pytest.raises(ValueError, match="NormalizeObservation keeps statistics"):
        train(lambda: gym.wrappers.NormalizeObservation(Sign()), **BRIEFLY)


def test_an_ignored_seed_gets_one_warning():
    rng = np.random.default_rng(0)

    def look(env):
        env.x = rng.uniform(-1, 1, 2).astype("f")
        return env.x

    with pytest.warns(UserWarning, match="two different episodes for one seed") as warnings:
        train(sign_with(look=look), **BRIEFLY)
    assert len(warnings) == 1


class Console(Sign):
    """A process can hold only one."""

    is_in_use = False

    def __init__(self):
        super().__init__()
        if Console.is_in_use:
            raise RuntimeError("the console is in use")
        Console.is_in_use = True

    def close(self):
        Console.is_in_use = False


class SharedState(Sign):
    """All copies keep what they show in the class."""

    def look(self):
        SharedState.x = self.np_random.uniform(-1, 1, 2).astype("f")
        return SharedState.x


@pytest.mark.parametrize("agent", ["neat-behavior", "ppo"])
@pytest.mark.parametrize("env", [Console, SharedState])
def test_an_env_that_cannot_have_copies_gives_the_same_run_with_one(env, agent):
    settings = {"population": 10} if agent != "ppo" else None
    alone, usual = (train(each, agent, settings=settings, **BRIEFLY) for each in (env, Sign))
    assert (timeless(alone.metrics), alone.policy) == (timeless(usual.metrics), usual.policy)


@pytest.fixture
def short_eternity(monkeypatch):
    for module in (lanes, referee):
        monkeypatch.setattr(module, "MAX_UNLIMITED_STEPS", 1000)


def test_a_network_that_never_loses_is_saved(short_eternity):
    run = train(Hover, generations=30, progress=False)
    assert run.ending == "mastered"
    assert evaluate(run.policy, Hover, episodes=3).mean_return == 1000


def test_a_network_that_never_finishes_is_no_master(short_eternity):
    stuck = sign_with(step=lambda env, action: (ZEROS, float(action), bool(action), False, {}))
    with pytest.raises(ValueError, match="no time limit"):
        train(stuck, **BRIEFLY)


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_env_is_closed(tmp_path, jobs):
    log = tmp_path / "log"
    train("Sign-v0", "seamless", env_kwargs={"log": str(log)}, jobs=jobs, **BRIEFLY)
    words = log.read_text().split()
    assert words.count("open") == words.count("close") > 4


@pytest.mark.parametrize(
    ("env", "wrap", "lost"),
    [
        ("KalyanGrid-v0", gym.wrappers.RecordEpisodeStatistics, set()),
        ("KalyanGrid-v0", lambda e: gym.wrappers.TransformReward(e, np.exp), {"return_range"}),
        (
            "ContinuousPursuit-v0",
            lambda e: gym.wrappers.FrameStackObservation(e, 2),
            {"num_agents", "baseline", "input_names"},
        ),
    ],
)
def test_only_the_hints_that_a_wrapper_left_true_are_kept(env, wrap, lost):
    wrapped = Recipe(lambda: wrap(gym.make(env)))
    assert Recipe(env).metadata.keys() - wrapped.metadata.keys() == lost
