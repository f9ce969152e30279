"""Plays a batch in pieces on other processes, with the result that one process would get."""

import atexit
import pickle
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from uuid import uuid4

import numpy as np

from ...agents.networks import Networks
from ..executor import Executor, Task, WorkerDied
from ..provenance import check_same_files
from ..workers import pickled
from .allowance import Allowance, LimitReached
from .problem import Problem, Stage
from .results import Plan, Results

_PIECES_EACH = 8  # for a worker, so that all end together; a native env pays for each piece's tail
_MAX_DEATHS = 3  # of the workers of one piece, which is then the cause

_Tile = tuple[int, int]
"""A piece's place: its span of networks, and its span of lanes."""


class Crew:
    """Workers that each open the problem once. A lost one costs only a replay of its pieces."""

    def __init__(self, problem: Problem, jobs: int, scheduler: str | None) -> None:
        self._problem = pickled((problem, problem.files() if scheduler else {}))
        self._pieces_each = 1 if problem.is_native else _PIECES_EACH
        self._executor, self._name = Executor(jobs, scheduler), uuid4().hex
        self._is_known = False  # to the workers, so that a piece need not carry the problem

    def play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        """As `Stage.play`."""
        pieces = self._executor.width * self._pieces_each
        rows = [networks[span] for span in _spans(len(networks), pieces)]
        columns = [plan.part(span) for span in _spans(len(plan.seeds), pieces // len(rows))]
        tiles = list(product(range(len(rows)), range(len(columns))))
        parts: dict[_Tile, Results] = {}
        deaths: dict[_Tile, int] = defaultdict(int)
        errors: list[BaseException] = []

        def missing(problem: bytes | None) -> Iterator[tuple[_Tile, Task]]:
            for row, column in tiles:
                if (row, column) not in parts and not errors:
                    # Another machine's clock may differ, so the deadline travels as time left.
                    left = allowance.deadline - time.time()
                    theirs = replace(allowance, on_progress=None, deadline=left)
                    piece = rows[row], columns[column], theirs
                    yield (row, column), partial(_play_piece, self._name, problem, *piece)

        problem = None if self._is_known else self._problem
        while len(parts) < len(tiles):
            # After an error, the pieces that have begun are waited for, so the workers stay usable.
            for tile, part in self._executor.run(missing(problem)):
                if isinstance(part, Results):
                    parts[tile] = part
                    errors += _paid(allowance, part)
                elif part is not None:
                    deaths[tile] += 1
                    if not isinstance(part, WorkerDied) or deaths[tile] == _MAX_DEATHS:
                        errors.append(part)
            if errors:
                raise errors[0]
            problem, self._is_known = self._problem, True
        lanes = range(len(columns))
        by_row = [Results.join([parts[row, k] for k in lanes], axis=1) for row in range(len(rows))]
        return Results.join(by_row, axis=0)

    def close(self) -> None:
        """Have the workers close their envs, and let them go."""
        self._executor.close(farewell=partial(_close_stages, self._name))


def _spans(size: int, pieces: int) -> list[slice]:
    edges = np.linspace(0, size, min(pieces, size) + 1).astype(int).tolist()
    return [slice(*pair) for pair in pairwise(edges)]


def _paid(allowance: Allowance, part: Results) -> list[LimitReached]:
    """Count a piece, and return the limit that it has reached, if any."""
    try:
        allowance.spend(int(part.steps.sum()))
    except LimitReached as reached:
        return [reached]
    allowance.ended += len(part.steps) * int(part.episodes.sum())
    allowance.report()
    return []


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
