"""Files of every released format version keep opening. Never regenerate those in `stored/`."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from tweann.agents import load_policy
from tweann.train import evaluate, resume
from tweann.train.folder import RunFolder
from tweann.train.study import report_study, run_study

STORED = Path(__file__).parent / "stored"
AGENTS = ["auto", "neat", "neat-behavior", "seamless", "gradual", "cma-tweann"]


def test_a_policy_acts_as_it_did():
    policy = load_policy(STORED / "v1/policy.json")
    assert [policy(observation) for observation in ([0, 0], [-1, 0], [0, 0])] == [0, 1, 1]


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agents_policy_acts_as_it_did(agent):
    policy = load_policy(STORED / "0.1.0" / agent / "policy.json")
    observations = 3 * np.sin(np.arange(12 * policy.interface.num_inputs)).reshape(12, -1)
    expected = json.loads((STORED / "0.1.0/actions.json").read_text())[agent]
    assert list(map(policy, observations)) == expected


@pytest.mark.parametrize(
    "name",
    [f"0.1.0/{agent}" for agent in AGENTS]
    + [f"v1/run-{agent}" for agent in ("neat-behavior", "gradual", "auto")],
)
def test_a_run_opens_whole_and_goes_on(tmp_path, name, no_pictures):
    folder = shutil.copytree(STORED / name, tmp_path / name)
    stored = RunFolder(folder).read_metrics()
    assert resume(folder, progress=False).policy == load_policy(STORED / name / "policy.json")
    run = resume(folder, generations=8, progress=False)
    assert (run.metrics[:6], len(run.metrics)) == (stored, 8)


def test_a_gradual_run_keeps_the_settings_that_it_began_with():
    had = RunFolder(STORED / "0.1.0/gradual").read().config.spelt_out().settings
    assert (had["first_switch"], had["stage_start"], had["sigma"]) == (0, "best", 0.5)


@pytest.mark.parametrize("name", ["v1/study", "0.1.0/study"])
def test_a_study_reports_all_its_rows(tmp_path, name, quick_studies):
    folder = shutil.copytree(STORED / name, tmp_path / "study")
    (folder / "results.csv").unlink()
    result = report_study(folder)
    # The first release labelled an agent that set its own population with the one in `vary`.
    stored = re.sub(r"(?m)^\d+,plain", "6,plain", (STORED / name / "results.csv").read_text())
    assert (folder / "results.csv").read_text() == stored
    assert result.policy("seamless", seed=1).interface.num_inputs == 4


def test_a_study_of_another_release_is_kept_apart(tmp_path, quick_studies):
    folder = shutil.copytree(STORED / "v1/study", tmp_path / "study")
    old = report_study(folder)
    run_study(old.study, folder, progress=False)
    assert len(quick_studies) == old.study.total == 4
    assert report_study(folder / "tweann-0.1.0").summary == old.summary


@pytest.mark.parametrize(
    ("env_id", "episodes", "least"),
    [
        ("KalyanGrid-v0", 10_000, 4.0),
        ("ContinuousPursuit-v0", 100, -500),
        ("DoublePole-v0", 1, 100_000),
        ("Platformer-v0", 200, 3700),
        ("platformer-paper", 1000, 2700),
    ],
)
def test_the_shipped_policies_play_well(env_id, episodes, least):
    assert evaluate(env_id, episodes=episodes).mean_return >= least


def test_the_platformers_policy_plays_difficulty_1_with_its_own_observation():
    assert evaluate("Platformer-v0", env_kwargs={"difficulty": 1}, episodes=200).success_rate > 0.3
