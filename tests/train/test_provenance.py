import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tweann.train.fingerprint import fingerprint
from tweann.train.provenance import named_files

MODULE = """
import dataclasses, enum, functools, threading
import gymnasium as gym, numba, numpy as np

PRIZES, RNG, LOCK = {"a", "b", "c"}, np.random.default_rng(), threading.Lock()
Move = enum.Enum("Move", "LEFT RIGHT")

@dataclasses.dataclass
class Rules:
    steps: int = 5

@numba.njit
def pay(action):
    return action * 2

class Game(gym.Env):
    action_space = gym.spaces.Discrete(2)

    @property
    def limit(self):
        return Rules().steps + 10

    def step(self, action):
        return super().step([pay(action) for _ in PRIZES]), RNG, LOCK, Move.LEFT

Game.action_space.sample()
"""


def game(source):
    exec(source, names := {"__name__": "__main__"})
    return fingerprint(names["Game"])


def test_values_differ_by_value_and_by_type():
    def constant(value):
        return lambda: value

    values = [1, 1.0, True, "1", [1], (1,), {1}, {1: 1}, {"1": 1}, np.float32(1), Path("1")]
    values += [np.ones(2), np.ones(2, "f"), np.ones((2, 1)), np.arange(9999.0), np.arange(9999.0)]
    values[-1][5000] = 0
    values += [constant(1), constant(2), lambda x: x + 1, lambda x: x + 2, np.sin, np.cos]
    values += [np.random.default_rng(1), np.random.default_rng(2)]
    assert len(set(map(fingerprint, values))) == len(values)
    assert fingerprint({"a": [np.ones(2)], 2: 3}) == fingerprint({2: 3, "a": [np.ones(2)]})


@pytest.mark.parametrize(
    ("old", "new"),
    [("* 2", "* 3"), ("= 5", "= 6"), ("+ 10", "- 10"), ('"c"', '"d"'), ("(2)", "(3)")],
)
def test_a_class_counts_by_all_the_code_and_data_that_it_uses(old, new):
    assert game(MODULE.replace(old, new)) != game(MODULE)


def test_comments_other_code_and_the_process_do_not_count():
    code = f"# new\n{MODULE}SEEDS = 9\n"
    code += "from tweann.train.fingerprint import fingerprint; print(fingerprint(Game))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == game(MODULE)


def test_what_cannot_be_looked_into_counts_by_its_type_alone():
    def with_prize(prize):
        stream = (step for step in range(3))
        mark = fingerprint(lambda: (prize, stream, later))
        later = None
        return mark

    assert with_prize(1) == with_prize(1) != with_prize(2)


def test_files_count_by_content_wherever_an_argument_names_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("levels", "hard"):
        Path(folder).mkdir()
    arguments = {"one": Path("levels/a"), "deep": {"files": ["levels/a"]}, "all": "levels"}
    others = {"log_dir": "levels", "here": ".", "layout": "hard", "text": "\0" + "x" * 5000}
    Path("levels/a").write_text("1")
    before = named_files(arguments | others, out=Path("hard/run"))
    Path("moved").write_text("1")
    assert named_files({"one": "moved"})["one"] == before["one"]
    Path("levels/a").write_text("2")
    after = named_files(arguments)
    assert [after[name] != digest for name, digest in before.items()] == [True] * 3
