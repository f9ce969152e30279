"""A study knows what it ran on, and replaces nothing that it could not make again."""

import csv
import errno
from pathlib import Path

import pytest
from toys import Scripted

from tweann.train.study import Study, report_study, run_study, runner

pytestmark = pytest.mark.usefixtures("quick_studies")


def paid_by_file(prize_file="prize.txt", **others):
    return Scripted(reward=float(Path(prize_file).read_text()), length=1)


def run(out="study", **keys):
    tiny = {"agents": ["neat"], "settings": {"population": 4}, "seeds": 1, "generations": 1}
    given = {"env": paid_by_file, "env_kwargs": {"prize_file": "prize.txt"}, "final_episodes": 2}
    return run_study(Study(**tiny | given | keys), out, jobs=1, progress=False)


@pytest.fixture(autouse=True)
def prize(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prize.txt").write_text("1")


def test_an_edited_file_runs_anew_and_the_old_runs_stay(quick_studies, caplog):
    means = []
    for prize in "121":
        Path("prize.txt").write_text(prize)
        means.append(run().summary[0]["mean"])
    assert (means, len(quick_studies)) == ([1, 2, 1], 2)
    assert "has changed for 1 of the cells" in caplog.text


def test_edited_code_runs_anew(monkeypatch):
    assert run().summary[0]["mean"] == 1
    monkeypatch.setattr(Scripted, "step", lambda self, action: (self.last, 3.0, True, False, {}))
    assert run().summary[0]["mean"] == 3


def test_a_file_edited_while_the_study_runs_gives_no_row(monkeypatch):
    take = runner.take_folder
    monkeypatch.setattr(
        runner, "take_folder", lambda *given: take(*given) or Path("prize.txt").write_text("2")
    )
    result = run()
    assert (result.summary, "what prize_file names is not" in result.failures[0]) == ([], True)


def test_rows_carry_the_very_values_that_ran():
    values = {"episodes": [0.123456789], "population": ["of the env"]}
    run(vary={"env_kwargs": values, "settings": {"population": [6]}})
    for table in ("results", "summary", "curves"):
        row = next(csv.DictReader(Path(f"study/{table}.csv").read_text().splitlines()))
        assert list(row.items())[:3] == [
            ("env_kwargs.episodes", "0.123456789"),
            ("env_kwargs.population", "of the env"),
            ("settings.population", "6"),
        ]


@pytest.mark.parametrize("name", ["report.md", "study.json", "curves.png", "runs.sqlite"])
def test_a_strangers_file_is_not_replaced(name):
    Path(name).write_text("mine")
    with pytest.raises(ValueError, match=f"would replace {name}"):
        run(".")
    assert {path.name for path in Path().iterdir()} == {name, "prize.txt"}
    assert Path(name).read_text() == "mine"


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_report_outlives_its_store(lose):
    run()
    lose(Path("study/runs.sqlite"))
    before = {path: path.read_bytes() for path in Path("study").iterdir()}
    for call in (report_study, lambda out: run(out, seeds=2)):
        with pytest.raises(ValueError, match=r"runs\.sqlite is gone"):
            call("study")
    assert {path: path.read_bytes() for path in Path("study").iterdir()} == before


def test_a_lost_scheduler_leaves_a_report(monkeypatch):
    def one_then_lost(_, tasks):
        job, task = next(tasks)
        yield job, task()
        raise ConnectionError("lost the scheduler")

    monkeypatch.setattr(runner.Executor, "run", one_then_lost)
    with pytest.raises(RuntimeError, match=r"lost the scheduler\. study has the finished runs"):
        run(seeds=2)
    assert "1 of 2 runs" in Path("study/report.md").read_text()


def test_a_study_runs_on_a_drive_without_locks(monkeypatch, caplog):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    assert run("a #1?").summary[0]["mean"] == report_study("a #1?").summary[0]["mean"] == 1
    assert "a #1? is not guarded" in caplog.text


def test_a_table_that_is_open_elsewhere_catches_up(held_open, caplog):
    run()
    with held_open("results.csv"):
        run(seeds=2)
    assert "close it and run `tweann report`" in caplog.text
    report_study("study")
    assert len(Path("study/results.csv").read_text().splitlines()) == 3
