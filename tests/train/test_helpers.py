import time
from contextlib import closing

import gymnasium as gym
import numpy as np
import psutil
import pytest
from faulty import Sign

from tweann.agents import Seamless
from tweann.train import train, workers
from tweann.train.rollouts import Allowance, LimitReached, Purpose, Recipe, Rollouts, helpers


@pytest.fixture
def hiring(monkeypatch):
    """Every batch is worth sharing, and one core is idle."""
    monkeypatch.setattr(helpers, "_PIECE_SECONDS", 1e-9)
    monkeypatch.setattr(helpers, "_HIRING_SECONDS", 0)
    monkeypatch.setattr(workers.Spare, "processes", lambda _, started: 1 - started)


def batch(rollouts, allowance=None):
    interface = rollouts.recipe.interface
    networks = Seamless(interface.observation_space, interface.action_space, seed=1).ask()
    return rollouts.play(networks, 5, Purpose.TRAINING, (0,), allowance)


def helper_of(rollouts):
    """Once it has rehearsed."""
    batch(rollouts), batch(rollouts)
    (helper,) = rollouts._stage._helpers
    while not (helper.is_ready() or helper._pipe.closed):
        time.sleep(0.05)
    return helper


def test_a_helper_changes_no_result_whether_it_plays_is_cut_short_or_dies(hiring):
    with Rollouts(Recipe("CartPole-v1")) as alone:
        expected = batch(alone)
    with Rollouts(Recipe("CartPole-v1"), jobs=None) as rollouts:
        helper, own, played = helper_of(rollouts), rollouts._stage._stage, []
        play = own.play
        own.play = lambda networks, *rest: played.append(len(networks)) or play(networks, *rest)
        assert np.array_equal(batch(rollouts).totals, expected.totals)
        assert played == [len(expected.totals[::2])]

        for steps in (3, int(expected.steps.sum()) - 1):
            with pytest.raises(LimitReached, match="max_steps"):
                batch(rollouts, Allowance(steps=steps))
            assert np.array_equal(batch(rollouts).totals, expected.totals)

        helper_of(rollouts)
        (process,) = helper._pool._executor._processes
        helper.is_ready = lambda: psutil.Process(process).kill() or True
        assert np.array_equal(batch(rollouts).totals, expected.totals)
        del helper.is_ready
        assert sum(played[-2:]) == len(expected.totals)


def test_an_env_that_was_patched_in_this_process_gets_no_help(hiring, monkeypatch):
    monkeypatch.setattr("gymnasium.envs.classic_control.pendulum.DEFAULT_X", 0.1)
    with Rollouts(Recipe("Pendulum-v1", {"max_episode_steps": 5}), jobs=None) as rollouts:
        assert not helper_of(rollouts).is_ready()


def test_a_run_that_ends_while_a_helper_starts_leaves_no_process(hiring):
    processes = []

    def note(_):
        children = psutil.Process().children()
        processes.extend(each for each in children if "popen_loky" in str(each.cmdline()))

    train("CartPole-v1", "seamless", generations=3, callback=note, progress=False)
    assert processes
    assert not any(each.is_running() for each in processes)


def test_the_users_own_code_stays_in_their_process(monkeypatch):
    monkeypatch.setitem(gym.registry, "Own-v0", gym.envs.registration.EnvSpec("Own-v0", Sign))
    assert Recipe("CartPole-v1", {"sutton_barto_reward": True}).is_stock
    for own in (
        Recipe(Sign),
        Recipe("Own-v0"),
        Recipe("CartPole-v1", wrappers=[gym.Wrapper]),
        Recipe("CartPole-v1", {"sutton_barto_reward": object()}),
    ):
        with closing(Rollouts(own, jobs=None)) as rollouts:
            assert not isinstance(rollouts._stage, helpers.Helpers)


def test_a_busy_machine_and_a_worker_process_have_nothing_to_spare(monkeypatch):
    spare = workers.Spare()
    monkeypatch.setattr("loky.cpu_count", lambda: 4)
    spare._idle, spare._time = spare._idle - 8000, spare._time - 1000
    assert spare.processes(started=1) == 2
    spare._time -= 1000
    assert spare.processes(started=0) == 0
    spare._idle, spare._time = spare._idle - 8000, spare._time - 1000
    monkeypatch.setattr(workers, "parent_process", object)
    assert spare.processes(started=0) == 0
