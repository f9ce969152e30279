"""Whatever stands for a policy is taken everywhere, and all are scored alike."""

import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image
from toys import DelayedCue, Scripted

from tweann.train import Team, TensorBoard, evaluate, resume, screen, train
from tweann.train.sources import find_policy

TINY = {"agent": "neat", "settings": {"population": 6}, "generations": 2, "progress": False}

pytestmark = pytest.mark.usefixtures("no_pictures")


class Model:
    """As in Stable-Baselines3, the caller keeps the memory."""

    def __init__(self, policy):
        self.policy = policy

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        assert deterministic
        return self.policy.predict(observation, state, episode_start)


@pytest.mark.parametrize("env", ["CartPole-v1", "FrozenLake-v1", "Pendulum-v1", "KalyanGrid-v0"])
def test_every_form_of_one_policy_gets_the_same_score(tmp_path, env):
    run = train(env, out=tmp_path, **TINY | {"settings": {"population": 6, "recurrent_rate": 0}})
    knowing = [evaluate(source, episodes=20) for source in (run, tmp_path)]
    others = [
        run.policy,
        tmp_path / "policy.json",
        lambda seen: run.policy(seen),
        Model(run.policy),
    ]
    for result in knowing + [evaluate(source, env, episodes=20) for source in others]:
        assert vars(result) == pytest.approx(vars(knowing[0]))


def test_a_models_memory_is_kept_within_an_episode_and_no_longer():
    class Remembering:
        def predict(self, observation, state):
            state = (observation[0] > 0,) if state is None else state
            return int(state[0]), state

    assert evaluate(Remembering(), DelayedCue, episodes=20).mean_return == 1


def test_the_baseline_is_a_policy_too(tmp_path):
    pursuit = {"env": "ContinuousPursuit-v0", "env_kwargs": {"max_episode_steps": 20}}
    script = gym.make("ContinuousPursuit-v0").metadata["baseline"]
    assert evaluate("baseline", **pursuit, episodes=3) == evaluate(script, **pursuit, episodes=3)
    screen.record("baseline", tmp_path / "chase.gif", **pursuit, seconds=0.2)
    assert Image.open(tmp_path / "chase.gif").n_frames > 1
    with pytest.raises(ValueError, match="CartPole-v1 has no baseline"):
        evaluate("baseline", "CartPole-v1")


@pytest.mark.parametrize("action", [None, 2, 0.5, [0, 1]])
def test_a_wrong_action_is_named(action):
    with pytest.raises(ValueError, match=r"must return an action in Discrete\(2\)"):
        evaluate(lambda seen: action, "CartPole-v1")


def test_a_run_starts_from_any_source(tmp_path):
    run = train("KalyanGrid-v0", start="KalyanGrid-v0", out=tmp_path / "a", episodes=200, **TINY)
    assert run.metrics[0]["test_score"] > 0.8
    sources = [run, run.policy, tmp_path / "a", tmp_path / "a" / "policy.json"]
    assert all(find_policy(source) == run.policy for source in sources)


def test_wrappers_apply_and_a_folder_asks_for_them_again(tmp_path):
    name = "gymnasium.wrappers:TimeAwareObservation"
    run = train("CartPole-v1", wrappers=[name], out=tmp_path, **TINY)
    assert run.policy.interface.num_inputs == 5
    for call in (evaluate, resume):
        with pytest.raises(ValueError, match=f"'{name}', imports a module.*--wrapper"):
            call(tmp_path)
    with pytest.raises(ValueError, match="the run had the wrappers"):
        resume(tmp_path, wrappers=[gym.wrappers.FlattenObservation])
    assert evaluate(tmp_path, wrappers=[gym.wrappers.TimeAwareObservation]) == evaluate(run)
    with pytest.raises(ValueError, match=r"TimeLimit must take an env alone.*max_episode_steps"):
        evaluate(run, wrappers=[gym.wrappers.TimeLimit])


def test_an_env_that_cannot_go_to_workers_is_named():
    lock = threading.Lock()
    with pytest.raises(ValueError, match=r"cannot pickle '_thread\.lock' object: make that"):
        train(lambda: lock and Scripted(), jobs=2, **TINY)


def test_a_parallel_env_trains_as_our_pursuit_does():
    pytest.importorskip("pettingzoo")
    from tweann.envs.pursuit.parallel import PursuitParallelEnv

    brief = {"env_kwargs": {"max_episode_steps": 15}, "episodes": 2}
    run = train(PursuitParallelEnv, **brief, **TINY)
    assert run.policy.interface.num_agents == 4
    assert vars(evaluate(run, episodes=3)) == pytest.approx(
        vars(evaluate(run, "ContinuousPursuit-v0", episodes=3))
    )


class Race:
    """Two runners. The first leaves after a step, and the second after two."""

    possible_agents = ("a", "b")

    def observation_space(self, agent):
        return gym.spaces.Discrete(2)

    action_space = observation_space

    def reset(self, seed=None, options=None):
        self.agents = ["a", "b"]
        return {"a": 0, "b": 1}, {}

    def step(self, actions):
        assert list(actions) == self.agents
        self.agents = self.agents[1:]
        return dict.fromkeys(self.agents, 1), actions, {}, dict.fromkeys(actions, False), {}


def test_an_agent_that_has_left_sees_and_earns_nothing():
    team = Team(Race())
    assert team.reset()[0].tolist() == [1, 0, 0, 1]
    steps = [team.step(np.array([1, 1])) for _ in range(2)]
    assert [(seen.tolist(), *rest[:3]) for seen, *rest in steps] == [
        ([0, 0, 0, 1], 1, False, False),
        ([0, 0, 0, 0], 0.5, True, False),
    ]
    unlike = {"action_space": lambda self, agent: gym.spaces.Discrete(ord(agent))}
    with pytest.raises(ValueError, match="those of a and b differ"):
        Team(type("Unlike", (Race,), unlike)())


@pytest.mark.parametrize("agent", ["neat", "auto", "ppo"])
def test_unbounded_actions_go_beyond_one(agent):
    def make():
        space = gym.spaces.Box(-np.inf, np.inf, (1,))
        return Scripted(action_space=space, reward=lambda seen, act: -abs(act[0] - 3), length=1)

    settings = {"steps": 64} if agent == "ppo" else {}
    run = train(make, agent, settings=settings, target_return=-0.7, progress=False)
    assert run.ending == "target_return"


def test_a_run_is_short_in_print_a_curve_in_a_notebook_and_pickles(monkeypatch):
    run = train(lambda: Scripted(reward=1.0), **TINY)
    assert (
        repr(run) == "<Run of neat on <lambda>: 2 generations, test return 3, ended by generations>"
    )
    monkeypatch.undo()
    assert run._repr_png_().startswith(b"\x89PNG")
    assert pickle.loads(pickle.dumps(run)) == run


def test_tensorboard_reads_what_the_callback_logs(tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    run = train(DelayedCue, callback=TensorBoard(tmp_path), **TINY)
    logged = events.EventAccumulator(str(tmp_path)).Reload().Tensors("mean_fitness")
    values = [event.tensor_proto.float_val for event in logged]
    assert np.ravel(values) == pytest.approx([row["mean_fitness"] for row in run.metrics])
    assert logged[0].step == run.metrics[0]["env_steps"]
