import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from toys import DelayedCue, timeless

from tweann.agents import Agent
from tweann.train import resume, train
from tweann.train.study import Study, report_study, run_study

sys.path.append(str(Path(__file__).parents[2] / "examples"))
from own_agent import Climber

TINY = {"settings": {"population": 4}, "episodes": 2, "progress": False}

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.mark.parametrize("agent", [Climber, "own_agent:Climber"])
def test_it_trains_keeps_its_metrics_and_resumes_only_on_the_users_word(tmp_path, agent):
    unbroken = train("DelayedCue-v0", agent, generations=4, **TINY)
    train("DelayedCue-v0", agent, generations=2, out=tmp_path, **TINY)
    with pytest.raises(ValueError, match=r"'own_agent:Climber', imports a module.*--agent"):
        resume(tmp_path)
    with pytest.raises(ValueError, match="agent is own_agent:Climber, not neat"):
        resume(tmp_path, agent="neat")
    run = resume(tmp_path, agent=agent, generations=4, progress=False)
    assert (timeless(run.metrics), run.policy) == (timeless(unbroken.metrics), unbroken.policy)
    assert run.metrics[0]["step"] in (0.9, 1.2)
    assert ",step," in (tmp_path / "metrics.csv").read_text()


def stray_link(self):
    networks = Climber._propose(self)
    links = networks[0].links._replace(sources=networks[0].links.sources + 99)
    return [replace(networks[0], links=links), *networks[1:]]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"_propose": lambda self: np.zeros(4)}, "_propose must return Networks, got ndarray"),
        ({"_propose": lambda self: Climber._propose(self)[1:]}, "population = 4 networks, got 3"),
        ({"_propose": stray_link}, "returned a broken network: link 0 must start at"),
        ({"_learn": lambda self, *_: None}, "_learn must return Networks, got NoneType"),
        ({"_learn": lambda self, networks, *_: networks}, "must return one network, got 4"),
        ({"report": lambda self: {"episodes": 1}}, "cannot call a metric 'episodes'"),
        ({"report": lambda self: {"mood": "good"}}, "must return numbers, got 'good'"),
        ({"state": lambda self: {}}, r"must return super\(\).state\(\)"),
        ({"state": lambda self: Climber.state(self) | {"me": self}}, "but not this Broken"),
    ],
)
def test_a_broken_contract_gets_one_line_and_leaves_the_checkpoint(tmp_path, members, cause):
    train("DelayedCue-v0", type("Broken", (Climber,), {}), generations=2, out=tmp_path, **TINY)
    policy = (tmp_path / "policy.json").read_text()
    with pytest.raises(ValueError, match=cause) as raised:
        resume(tmp_path, agent=type("Broken", (Climber,), members), generations=3, progress=False)
    assert ("\n" in str(raised.value), "Broken." in str(raised.value)) == (False, True)
    sound = resume(tmp_path, agent=type("Broken", (Climber,), {}), generations=2, progress=False)
    assert sound.policy.to_json() == policy


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (type("Bare", (Agent,), {}), "Bare must define _begin, _learn, _propose, population"),
        (type("Odd", (Climber,), {"__init__": lambda self: None}), "must take Agent's arguments"),
        (type("Odd", (Climber,), {"settings_type": dict}), "must subclass tweann.agents.Settings"),
        (dict, "a subclass of tweann.agents.Agent"),
        ("own_agent:Climbr", "cannot load own_agent:Climbr"),
    ],
)
def test_a_class_that_cannot_be_made_is_named(agent, cause):
    with pytest.raises(ValueError, match=cause):
        train("DelayedCue-v0", agent)


def test_an_agent_that_stores_no_state_does_not_resume_as_if_it_did(tmp_path):
    forgetful = type("Forgetful", (Climber,), {"_begin": Climber._begin})
    train("DelayedCue-v0", forgetful, generations=1, out=tmp_path, **TINY)
    with pytest.raises(ValueError, match="Forgetful cannot resume"):
        resume(tmp_path, agent=forgetful)


def test_a_study_is_the_same_with_one_job_two_jobs_and_dask(tmp_path, monkeypatch):
    from distributed import LocalCluster

    def results(name, **where):
        assert not run_study(study, tmp_path / name, progress=False, **where).failures
        with (tmp_path / name / "results.csv").open() as file:
            return timeless(csv.DictReader(file))

    class Mine(Climber):
        """No other process could import it."""

    monkeypatch.setattr("tweann.train.study.report.draw_figures", lambda *_: [])
    agents = [Mine, "neat", {"agent": "ppo", "settings": {"steps": 32}}]
    protocol = {"seeds": 1, "generations": 2, "episodes": 2, "final_episodes": 5}
    study = Study(env=lambda: DelayedCue(delay=1), agents=agents, **protocol)
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        rows = results("dask", scheduler=cluster.scheduler_address)
    assert rows == results("one", jobs=1) == results("two", jobs=2)
    assert [(row["agent"], bool(row["step"])) for row in rows[:2]] == [
        ("Mine", True),
        ("neat", False),
    ]
    assert len(report_study(tmp_path / "two").comparisons) == 3
