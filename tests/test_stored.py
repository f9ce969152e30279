"""Files of every released format version keep opening. Never regenerate those in `stored/`."""

import shutil
from pathlib import Path

import pytest

from tweann.agents import load_policy
from tweann.train import evaluate, resume
from tweann.train.folder import RunFolder
from tweann.train.study import report_study, run_study

STORED = Path(__file__).parent / "stored" / "v1"


def test_a_policy_acts_as_it_did():
    policy = load_policy(STORED / "policy.json")
    assert [policy(observation) for observation in ([0, 0], [-1, 0], [0, 0])] == [0, 1, 1]


@pytest.mark.parametrize("name", ["run-neat-behavior", "run-gradual", "run-auto"])
def test_a_run_opens_whole_and_goes_on(tmp_path, name):
    folder = shutil.copytree(STORED / name, tmp_path / name)
    stored = RunFolder(folder).read_metrics()
    assert resume(folder, progress=False).policy == load_policy(STORED / name / "policy.json")
    run = resume(folder, generations=8, progress=False)
    assert (run.metrics[:6], len(run.metrics)) == (stored, 8)


def test_a_study_opens_whole_and_runs_nothing_again(tmp_path):
    folder = shutil.copytree(STORED / "study", tmp_path / "study")
    study = report_study(folder).study
    result = run_study(study, folder, progress=False)
    assert (folder / "results.csv").read_text() == (STORED / "study/results.csv").read_text()
    assert result.policy("seamless", seed=1).interface.num_inputs == 4


@pytest.mark.parametrize(
    ("env_id", "episodes", "least"),
    [
        ("KalyanGrid-v0", 10_000, 4.0),
        ("ContinuousPursuit-v0", 100, -500),
        ("DoublePole-v0", 1, 100_000),
        ("Platformer-v0", 1000, 2700),
    ],
)
def test_the_shipped_policies_play_well(env_id, episodes, least):
    assert evaluate(env_id, episodes=episodes).mean_return >= least
