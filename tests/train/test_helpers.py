import sys
import threading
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

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="forks only there")


@pytest.fixture
def hiring(monkeypatch):
    """Every batch is worth sharing, and one core is idle."""
    monkeypatch.setattr(helpers, "_PIECE_SECONDS", 1e-9)
    monkeypatch.setattr(helpers, "_HIRING_SECONDS", 0)
    monkeypatch.setattr(helpers, "_FORKING_SECONDS", 0)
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


def leaving_the_rest_to_the_helper(stage):
    """Returns the list of how many networks each piece had that this process played."""
    play, played = stage._stage.play, []

    def slowly(networks, *rest):
        (helper,) = stage._helpers
        if helper._owed and not helper._pipe.closed:
            helper._pipe.poll(60)
        played.append(len(networks))
        return play(networks, *rest)

    stage._stage.play = slowly
    return played


@pytest.mark.parametrize(
    ("env", "forks"),
    [
        ("CartPole-v1", False),
        ("KalyanGrid-v0", False),
        pytest.param("KalyanGrid-v0", True, marks=only_on_linux),
    ],
)
def test_a_helper_changes_no_result_whether_it_plays_is_cut_short_or_dies(
    hiring, monkeypatch, env, forks
):
    monkeypatch.setattr(helpers, "can_fork", lambda: forks)
    with Rollouts(Recipe(env)) as alone:
        expected = batch(alone)
    with Rollouts(Recipe(env), jobs=None) as rollouts:
        helper = helper_of(rollouts)
        process = psutil.Process(helper._worker._process.pid)
        assert (process.cmdline() == psutil.Process().cmdline()) == forks
        played = leaving_the_rest_to_the_helper(rollouts._stage)
        assert np.array_equal(batch(rollouts).totals, expected.totals)
        assert len(played) == 1
        assert played[0] < len(expected.totals)

        for steps in (3, int(expected.steps.sum()) - 1):
            with pytest.raises(LimitReached, match="max_steps"):
                batch(rollouts, Allowance(steps=steps))
            assert np.array_equal(batch(rollouts).totals, expected.totals)

        helper_of(rollouts)
        played.clear()
        give = helper.give
        helper.give = lambda *batch: (process.kill(), give(*batch))
        assert np.array_equal(batch(rollouts).totals, expected.totals)
        assert sum(played) == len(expected.totals)


def test_a_piece_that_a_helper_claimed_and_never_returned_is_played_here(hiring):
    with Rollouts(Recipe("CartPole-v1"), jobs=None) as rollouts:
        expected, helper, unclaimed = (
            batch(rollouts),
            helper_of(rollouts),
            rollouts._stage._unclaimed,
        )
        helper.give = lambda *_: setattr(unclaimed, "value", 2)
        helper.parts = lambda _: {}
        assert np.array_equal(batch(rollouts).totals, expected.totals)


def test_a_run_goes_on_alone_where_no_helper_can_start(hiring, monkeypatch):
    def refuse(*_, **__):
        raise OSError("Cannot allocate memory")

    monkeypatch.setattr(helpers, "Worker", refuse)
    options = {"generations": 2, "progress": False}
    alone = train("KalyanGrid-v0", "neat", jobs=1, **options)
    assert train("KalyanGrid-v0", "neat", **options).policy == alone.policy


def test_only_our_own_kernels_are_forked_and_never_beside_another_thread(monkeypatch):
    assert Recipe("Platformer-v0").is_forkable
    assert not Recipe("CartPole-v1").is_forkable
    assert not Recipe("KalyanGrid-v0", wrappers=[gym.Wrapper]).is_forkable
    monkeypatch.setattr(threading, "active_count", lambda: 2)
    assert not workers.can_fork()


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
