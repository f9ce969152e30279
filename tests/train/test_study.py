import csv
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import toys  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tweann.train import evaluate, train
from tweann.train.statistics import holm, mean_and_margin, paired_p_value
from tweann.train.study import Study, load_study, report_study, run_study
from tweann.train.study.plan import SHIPPED

TEXT = """
env = "KalyanGrid-v0"
agents = ["neat", { name = "=wide", agent = "neat-behavior", settings = { sharing_radius = 0.9 } }]
seeds = 2
seed_argument = "map_seed"
generations = 3
episodes = 10
measure = "generation-best"
settings = { population = 10 }

[vary.env_kwargs]
size = [3, 4]
action_noise = [0.0, 0.2]
"""


def read(path):
    with path.open() as file:
        return [row | {"seconds": None} for row in csv.DictReader(file)]


def study_of(folder, text, **changes):
    (folder / "study.toml").write_bytes(text.encode())
    return load_study(folder / "study.toml", **changes)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return run_study(study_of(folder, TEXT), folder, jobs=2, progress=False)


def test_a_study_is_its_single_runs_and_reports_them(finished, quick_studies):
    rows = read(finished.out / "results.csv")
    assert len(rows) == 16
    assert rows[-1]["agent"] == "'=wide"  # stays text in a spreadsheet
    alone = train(
        "KalyanGrid-v0",
        "neat-behavior",
        env_kwargs={"size": 4, "action_noise": 0.2, "map_seed": 1},
        settings={"population": 10, "sharing_radius": 0.9},
        generations=3,
        episodes=10,
        measure="generation-best",
        seed=1,
        progress=False,
    )
    assert float(rows[-1]["score"]) == alone.metrics[-1]["test_score"]
    assert finished.policy("=wide", seed=1, condition=3) == alone.policy
    scores = np.array([float(row["score"]) for row in rows[-4:]])
    assert finished.comparisons[-1]["difference"] == pytest.approx((scores[2:] - scores[:2]).mean())
    assert all(
        (finished.out / f"{name}.{suffix}").exists()
        for name in ("curves", "sizes", "differences")
        for suffix in ("png", "pdf")
    )
    assert report_study(finished.out).summary == finished.summary


def test_resuming_runs_only_what_is_missing_and_never_mixes_settings(
    finished, tmp_path, quick_studies
):
    def stored():
        with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as database:
            return set(database.execute("SELECT key, result FROM runs"))

    run_study(study_of(tmp_path, TEXT, seeds=1), tmp_path, jobs=1, progress=False)
    first = stored()
    changed = TEXT.replace("sharing_radius = 0.9", "sharing_radius = 0.1")
    run_study(study_of(tmp_path, changed, seeds=1), tmp_path, jobs=1, progress=False)
    assert len(stored()) == 8 + 4
    run_study(study_of(tmp_path, TEXT), tmp_path, jobs=1, progress=False)
    assert first < stored()  # their times would differ, had they run again
    assert read(tmp_path / "results.csv") == read(finished.out / "results.csv")


def test_a_result_is_the_champions_as_evaluate_measures_it(tmp_path, quick_studies):
    grid = {"env": "KalyanGrid-v0", "env_kwargs": {"size": 4}}
    result = run_study(Study(**grid, agents=["auto"], seeds=2, max_steps=20_000), tmp_path)
    for seed, row in enumerate(read(tmp_path / "results.csv")):
        fresh = evaluate(result.policy("auto", seed), **grid, seed=seed)
        assert (float(row["score"]), fresh.episodes > 10_000) == (fresh.score, True)
        assert 10_000 < int(row["env_steps"]) <= 20_000


def test_a_failed_run_or_a_lost_worker_costs_only_that_run(tmp_path):
    faults = {"env_kwargs": {"fault": ["exit", "raise", "none"]}}
    study = Study(env="Fragile-v0", agents=["neat"], seeds=1, generations=1, vary=faults)
    result = run_study(study, tmp_path, jobs=1, test_on="Fragile-v0", progress=False)
    assert [(row["fault"], "return on Fragile-v0" in row) for row in result.summary] == [
        ("none", True)
    ]
    assert "fault=exit, seed 0: WorkerDied: its worker process died" in result.failures[0]
    assert "the simulator broke" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seeds =", "sedes =", "unknown key 'sedes'"),
        ("seeds = 2", 'seeds = "2"', "seeds: should be a valid integer"),
        ("seeds = 2", "seeds = 900000", "7,200,000 runs"),
        ("seeds = 2", "seeds = 2\nseeds = 3", "line 5"),
        ("vary.env_kwargs", "vary.env", "vary: unknown key 'env'"),
        ("size =", "sise =", "unknown key 'sise'"),
        ("[3, 4]", "[3, 4000]", "size: should be less"),
        ("[3, 4]", "[3, 3]", "same condition twice"),
        ("[3, 4]", "3", "vary: env_kwargs.size: should be a valid list"),
        ("population", "populace", "unknown key 'populace'"),
        ('"neat",', '"neet",', "no agent 'neet'"),
        ('"=wide"', '"neat"', "another name"),
        (
            "[vary.env_kwargs]",
            "[vary.settings]\nsharing_radius = [0.1]\n[vary.env_kwargs]",
            "not run",
        ),
        ("seeds = 2", "cases = [{ env_kwargs = { size = 5 } }]", "in both cases and vary"),
    ],
)
def test_a_wrong_file_is_refused_before_any_run(tmp_path, old, new, cause):
    with pytest.raises(ValueError, match=cause):
        run_study(study_of(tmp_path, TEXT.replace(old, new, 1)), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert study_of(tmp_path, "\ufeff" + TEXT.replace("\n", "\r\n")) == study_of(tmp_path, TEXT)


@given(st.integers(0, len(TEXT)), st.integers(0, 9), st.text('0123456789"=[]{},.-\nx', max_size=3))
def test_a_damaged_file_is_refused_or_still_a_study(tmp_path_factory, at, cut, junk):
    try:
        study = study_of(tmp_path_factory.getbasetemp(), TEXT[:at] + junk + TEXT[at + cut :])
        config = study.config(study.conditions[0], study.agents[0], 0).spelt_out()
    except ValueError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert config.env == study.env


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.toml")), ids=lambda path: path.stem)
def test_shipped_studies_have_a_smaller_quick_form(path):
    full, quick = (load_study(path.stem, quick=quick) for quick in (False, True))
    assert (full.measure == "generation-best") == path.stem.startswith("niching")
    assert quick.seeds * len(quick.conditions) < full.seeds * len(full.conditions)
    assert all(quick.config(quick.conditions[0], a, 0).spelt_out() for a in quick.agents)


def test_statistics_agree_with_scipy_and_a_worked_case():
    differences = np.random.default_rng(0).normal(0.5, 1, 9)
    test, (mean, margin) = stats.ttest_1samp(differences, 0), mean_and_margin(differences)
    assert paired_p_value(differences) == pytest.approx(test.pvalue)
    assert (mean - margin, mean + margin) == pytest.approx(test.confidence_interval())
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06]
    )
