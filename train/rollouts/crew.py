"""Plays a batch in pieces on other processes, with the result that one process would get."""

import atexit
import pickle
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from uuid import uuid4

from ...agents.networks import Networks
from ..executor import Executor, Task, WorkerDied
from ..provenance import check_same_files
from ..workers import pickled
from .allowance import Allowance, LimitReached
from .pieces import Pieces
from .problem import Problem, Stage
from .results import Plan, Results

_PIECES_EACH = 8  # for a worker, so that all end together; a native env pays for each piece's tail
_MAX_DEATHS = 3  # of the workers of one piece, which is then the cause


class Crew:
    """Workers that each open the problem once. A lost one costs only a replay of its pieces."""

    def __init__(self, problem: Problem, jobs: int, scheduler: str | None) -> None:
        self._problem = pickled((problem, problem.files() if scheduler else {}))
        self._pieces_each = 1 if problem.is_native else _PIECES_EACH
        self._executor, self._name = Executor(jobs, scheduler), uuid4().hex
        self._is_known = False  # to the workers, so that a piece need not carry the problem

    def play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        """As `Stage.play`."""
        pieces = Pieces(networks, plan, self._executor.width * self._pieces_each)
        parts: dict[int, Results] = {}
        deaths = [0] * len(pieces)
        errors: list[BaseException] = []

        def missing(problem: bytes | None) -> Iterator[tuple[int, Task]]:
            for index in range(len(pieces)):
                if index not in parts and not errors:
                    # Another machine's clock may differ, so the deadline travels as time left.
                    left = allowance.deadline - time.time()
                    theirs = replace(allowance, on_progress=None, deadline=left)
                    yield index, partial(_play_piece, self._name, problem, *pieces[index], theirs)

        problem = None if self._is_known else self._problem
        while len(parts) < len(pieces):
            # After an error, the pieces that have begun are waited for, so the workers stay usable.
            for index, part in self._executor.run(missing(problem), partial(allowance.spend, 0)):
                if isinstance(part, Results):
                    try:
                        parts[index] = allowance.pay(part)
                    except LimitReached as reached:
                        errors.append(reached)
                elif part is not None:
                    deaths[index] += 1
                    if not isinstance(part, WorkerDied) or deaths[index] == _MAX_DEATHS:
                        errors.append(part)
            if errors:
                raise errors[0]
            problem, self._is_known = self._problem, True
        return pieces.joined([parts[index] for index in range(len(pieces))])

    def close(self) -> None:
        """Have the workers close their envs, and let them go."""
        self._executor.close(farewell=partial(_close_stages, self._name))


_idle_stages: dict[str, list[Stage]] = {}
"""In a worker, by the crew's name. A worker with several threads opens one for each."""


def _play_piece(
    name: str, problem: bytes | None, networks: Networks, plan: Plan, allowance: Allowance
) -> Results | None:
    """None asks for the problem, as a worker that has just joined must."""
    allowance.deadline += time.time()
    if name not in _idle_stages:
        atexit.register(_close_stages, name)
    idle = _idle_stages.setdefault(name, [])
    try:
        stage = idle.pop()
    except IndexError:
        if problem is None:
            return None
        loaded, files = pickle.loads(problem)
        check_same_files(files, files and loaded.files())
        stage = loaded.open()
    atexit.register(stage.close)  # for a worker that is stopped midway
    try:
        return stage.play(networks, plan, allowance)
    finally:
        atexit.unregister(stage.close)
        idle.append(stage)


def _close_stages(name: str) -> None:
    for stage in _idle_stages.pop(name, []):
        stage.close()
