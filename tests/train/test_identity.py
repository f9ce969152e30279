"""A run knows what it ran on, and its folder replaces nothing of the user's."""

import errno
import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from toys import Scripted

from tweann.train import evaluate, provenance, resume, train
from tweann.train.arguments import decode, encode
from tweann.train.folder import RunFolder
from tweann.train.runs import resume_command

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
TINY = {"agent": "neat", "settings": {"population": 6}, "generations": 2, "progress": False}


class Paying(Scripted):
    """Five steps, each paid from a table by its action."""

    def __init__(self, table=(0.0, 1.0), file=None, log_file=None):
        super().__init__(reward=lambda seen, action: float(table[action]), length=5)
        if log_file:
            with Path(log_file).open("a") as log:
                log.write("made")


gym.register("Paying-v0", Paying)
gym.register("Twin-v0", Paying)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch, no_pictures):
    monkeypatch.chdir(tmp_path)


def goes_on(**given):
    return len(resume("run", generations=3, progress=False, **given).metrics) == 3


@pytest.mark.parametrize(
    "value",
    [
        {0: 1.0},
        (1, [2, (3,)]),
        {"a"},
        b"x",
        np.float32(0.1),
        np.int8(3),
        {"$python": "1"},
        1.0,
        None,
    ],
    ids=repr,
)
def test_an_argument_comes_back_equal_in_value_and_type(value):
    assert repr(decode(json.loads(json.dumps(encode(value))))) == repr(value)


def test_a_stored_argument_runs_no_code():
    with pytest.raises(ValueError, match="damaged"):
        decode({"$python": "open('made', 'w')"})
    assert not Path("made").exists()


def test_integer_keys_stay_integers():
    train("Paying-v0", env_kwargs={"table": {0: 1.0, 1: 5.0}}, out="run", **TINY)
    assert evaluate("run").mean_return == 25
    assert goes_on()


def test_what_cannot_be_stored_is_asked_for_and_checked():
    train("Paying-v0", env_kwargs={"table": np.array([1.0, 5, 0])}, out="run", **TINY)
    for call in (evaluate, resume):
        with pytest.raises(ValueError, match="'table' could not be stored: pass it again"):
            call("run")
    with pytest.raises(ValueError, match=r"another env_kwargs\['table'\].*--start"):
        goes_on(env_kwargs={"table": np.array([1.0, 5, 7])})
    assert goes_on(env_kwargs={"table": np.array([1.0, 5, 0])})


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("Paying-v0", "Twin-v0", "was on Paying-v0, not Twin-v0"),
        ("Paying-v0", lambda: Paying((0, -1)), "answers the same seeds and actions otherwise"),
        (lambda: Paying((0, 1)), lambda: Paying((0, 2)), "otherwise"),
        (lambda: gym.make("CartPole-v1"), lambda: gym.make("CartPole-v1", 900), "step limit 500"),
    ],
)
def test_a_resume_on_another_env_is_refused_and_changes_nothing(first, second, cause):
    train(first, out="run", **TINY)
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    with pytest.raises(ValueError, match=f"{cause}.*--start"):
        goes_on(env=second)
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before
    assert goes_on(env=first)


def test_a_named_file_counts_by_its_content(caplog):
    for name in ("level", "copy"):
        Path(name).write_text("one")
    train("Paying-v0", env_kwargs={"file": "level", "log_file": "log"}, out="run", **TINY)
    Path("level").write_text("two")
    with pytest.raises(ValueError, match="what file names has changed"):
        goes_on()
    evaluate("run", episodes=1)
    assert "What file names has changed" in caplog.text
    assert goes_on(env_kwargs={"file": "copy"})


def test_the_first_releases_doubtful_arguments_are_asked_for():
    shutil.copytree(STORED / "neat", "run")
    config = Path("run/config.json")
    config.write_text(config.read_text().replace('"size": 3', '"table": {"0": 1.0}'))
    with pytest.raises(ValueError, match="'table' could not be stored"):
        evaluate("run")


def test_a_policy_without_dtypes_acts_in_the_envs_own():
    def narrow():
        return Scripted(action_space=gym.spaces.MultiDiscrete([3, 3], dtype=np.int32))

    shutil.copytree(STORED / "int32-actions", "run")
    assert evaluate("run/policy.json", narrow, episodes=2).mean_return == 0  # it checks each action
    assert goes_on(env=narrow)


def test_other_versions_are_said_and_recorded(monkeypatch, caplog):
    train("Paying-v0", out="run", **TINY)
    first = provenance.versions()
    monkeypatch.setattr("tweann.train.folder.versions", lambda: first | {"cma": "9"})
    for _ in range(2):
        assert goes_on()
    assert caplog.text.count(f"cma {first['cma']} is now 9. It may not end exactly") == 1
    stored = RunFolder("run").read()
    assert (stored.versions, stored.resumed_with) == (
        first,
        [first | {"generation": 2, "cma": "9"}],
    )


def test_a_run_that_failed_at_once_does_not_block_the_next():
    with pytest.raises(ValueError, match="max_steps must cover"):
        train("Paying-v0", out="run", max_steps=1, **TINY)
    assert len(train("Paying-v0", out="run", **TINY).metrics) == 2


@pytest.mark.parametrize("name", ["config.json", "start.json", "curve.png", "episode.gif", ".lock"])
def test_a_strangers_file_is_not_replaced(name):
    Path(name).write_text("mine")
    if name == ".lock":
        train("Paying-v0", out=".", **TINY)
    else:
        with pytest.raises(ValueError, match=f"would replace {name}"):
            train("Paying-v0", out=".", **TINY)
    assert Path(name).read_text() == "mine"


def test_a_file_that_is_open_elsewhere_catches_up(held_open, caplog):
    with held_open("metrics.csv"):
        run = train("Paying-v0", out="run", **TINY)
    assert caplog.text.count("close it and run `tweann resume`") == 1
    resume("run", progress=False)
    assert RunFolder("run").read_metrics() == run.metrics


def test_a_run_starts_on_a_drive_without_locks(monkeypatch, caplog):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    assert train("Paying-v0", out="run", **TINY).ending == "generations"
    assert "run is not guarded" in caplog.text


@pytest.mark.parametrize(("platform", "quoted"), [("linux", "'my run'"), ("win32", '"my run"')])
def test_the_hint_to_resume_can_be_pasted(monkeypatch, platform, quoted):
    config = RunFolder(STORED / "neat").read().config.with_values(env="mine:Mine-v0")
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        command = resume_command(Path("my run"), config)
    assert command == f"tweann resume {quoted} --env-id mine:Mine-v0"
