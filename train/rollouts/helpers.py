"""The default for `jobs`: this process plays, and idle cores join in where that pays."""

import atexit
import pickle
import time
from collections.abc import Callable
from contextlib import closing, suppress
from ctypes import c_int
from dataclasses import replace
from functools import partial
from math import inf
from multiprocessing.sharedctypes import RawValue
from typing import Any

import numpy as np

from ...agents.networks import Networks
from ..workers import Spare, Worker, can_fork, pickled
from .allowance import Allowance, LimitReached
from .pieces import Piece, Pieces
from .problem import Problem
from .results import Plan, Results

_PIECE_SECONDS = 0.001  # at least, or handing it over costs more than it saves
_PIECE_LANES = 16  # of a quick env: with fewer, much of a step's time is Python's
_FULL_STEP_SECONDS = 0.0003  # of all a piece's lanes together, at which Python's share is slight
_PIECES_EACH, _FIRST_PIECES = 16, 8  # at most for a process; and while the env's pace is unknown
# Of play that could have used more helpers, between looks at the cores:
_FORKING_SECONDS, _HIRING_SECONDS = 0.1, 0.25
_REHEARSED = slice(2)  # networks, and lanes

type Parts = dict[int, Results]
"""By the index of their piece."""


class Helpers:
    """Plays as one process would, and never waits for a helper to start.

    Every process gets the whole batch, and claims one piece after another.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, self._stage, self._spare = problem, problem.open(), Spare()
        self._helpers: list[_Helper] = []
        self._unclaimed: Any = c_int()  # the first such piece; in shared memory once there is help
        self._paces: dict[bool, tuple[float, float]] = {}
        """The seconds of an episode and of a step, by whether the networks explore."""
        self._shorthanded = 0.0  # seconds

    def play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        """As `Stage.play`."""
        processes, count = self._division(networks, plan)
        pieces = Pieces(networks, plan, count)
        ended = allowance.ended + len(networks) * int(plan.episodes.sum())
        parts, working = self._play_along(pieces, processes - 1, allowance, ended)
        for helper in working:
            for index, part in helper.parts(partial(allowance.spend, 0)).items():
                if parts.setdefault(index, part) is part:
                    allowance.spend(int(part.steps.sum()))
        # What a helper failed at is played here, where an error reads as it always does.
        results = pieces.joined(
            [parts.get(k) or self._stage.play(*pieces[k], allowance) for k in range(len(pieces))]
        )
        allowance.ended = ended
        return results

    def _play_along(
        self, pieces: Pieces, wanted: int, allowance: Allowance, ended: int
    ) -> tuple[Parts, list[_Helper]]:
        """Play until no piece is left to claim. Between pieces, hire and bring in helpers."""
        parts: Parts = {}
        working: list[_Helper] = []
        seconds, before = 0.0, allowance.ended
        self._unclaimed.value = 0
        while (index := _claim(self._unclaimed)) < len(pieces) and index not in parts:
            for helper in self._helpers[:wanted]:
                is_wanted = helper not in working and self._unclaimed.value < len(pieces)
                if is_wanted and helper.is_ready():
                    helper.give(pieces, allowance)
                    working.append(helper)
            finished = max(index - len(working), 0)  # by all processes, as near as is known
            allowance.ended = before + (ended - before) * finished // len(pieces)
            began, piece = time.perf_counter(), pieces[index]
            parts[index] = self._stage.play(*piece, allowance)
            seconds += (spent := time.perf_counter() - began)
            if wanted > len(self._helpers):
                self._hire(wanted, spent, piece, parts[index])
        if parts:
            episodes = sum(len(part.steps) * part.episodes.sum() for part in parts.values())
            steps = sum(part.steps.sum() for part in parts.values())
            self._paces[bool(piece[1].exploration)] = seconds / episodes, seconds / steps
        return parts, working

    def _division(self, networks: Networks, plan: Plan) -> tuple[int, int]:
        """How many processes the batch could use, and how many pieces to cut it into."""
        lanes, is_native = len(networks) * len(plan.seeds), self._problem.is_native
        most = max(lanes // _PIECE_LANES, min(lanes, 2)) if is_native else lanes
        if (pace := self._paces.get(bool(plan.exploration))) is None:
            count = 1 if is_native else int(np.clip(lanes // _PIECE_LANES, 1, _FIRST_PIECES))
            return min(most, _FIRST_PIECES), count
        episode, step = pace
        seconds = episode * len(networks) * plan.episodes.sum()
        most = int(np.clip(seconds / _PIECE_SECONDS, 1, most))
        # More pieces than processes even out the work, but each takes its own steps in Python.
        at_hand = 1 + sum(helper.is_ready() for helper in self._helpers)
        affordable = 0 if is_native or not self._helpers else int(lanes * step / _FULL_STEP_SECONDS)
        return most, min(most, max(at_hand, min(affordable, at_hand * _PIECES_EACH)))

    def _hire(self, wanted: int, seconds: float, played: Piece, results: Results) -> None:
        self._shorthanded += seconds
        forked = self._problem.is_forkable and can_fork()
        if self._shorthanded < (_FORKING_SECONDS if forked else _HIRING_SECONDS):
            return
        self._shorthanded, hired = 0, len(self._helpers)
        rehearsal = played[0][_REHEARSED], played[1].part(_REHEARSED)
        totals = results.totals[_REHEARSED, _REHEARSED]
        for _ in range(min(wanted - hired, self._spare.processes(hired))):
            with suppress(OSError):  # the system has no room for one, and the run goes on without
                if not self._helpers:
                    self._unclaimed = RawValue(c_int, self._unclaimed.value)
                helper = _Helper(self._problem, rehearsal, totals, self._unclaimed, forked)
                self._helpers.append(helper)

    def close(self) -> None:
        """End the helpers, and close this process's env."""
        with closing(self._stage):
            while self._helpers:
                self._helpers.pop().close()


def _claim(unclaimed: Any) -> int:
    """It takes no lock, which a killed helper could keep. A race only plays a piece twice."""
    index: int = unclaimed.value
    unclaimed.value = index + 1
    return index


class _Helper:
    """A process that plays pieces, once it has repeated some of our episodes exactly.

    An env may have been changed in this process alone, or take its luck from elsewhere than seeds.
    """

    def __init__(
        self, problem: Problem, rehearsal: Piece, totals: np.ndarray, unclaimed: Any, forked: bool
    ) -> None:
        self._worker = Worker(_serve, unclaimed, forked=forked)
        self._pipe, self._totals = self._worker.pipe, totals
        self._has_started = self._is_trusted = False
        self._is_forked = forked
        self._owed = 1  # replies: the first says that it has started
        self._send(pickled((problem, rehearsal)))

    def is_ready(self) -> bool:
        """Whether it would begin a piece at once."""
        self._catch_up()
        return not (self._owed or self._pipe.closed)

    def give(self, pieces: Pieces, allowance: Allowance) -> None:
        self._send((pieces, replace(allowance, on_progress=None, deadline=inf)))

    def parts(self, check_time: Callable[[], object]) -> Parts:
        """What it has played of the last batch given."""
        while not (self._pipe.closed or self._pipe.poll(0.1)):
            check_time()
        return self._receive()

    def close(self) -> None:
        self._catch_up()
        self._worker.close(has_envs=self._has_started and not self._is_forked)

    def _catch_up(self) -> None:
        while self._owed and not self._pipe.closed and self._pipe.poll():
            reply = self._receive()
            if self._has_started and not self._is_trusted:
                self._is_trusted = bool(reply) and np.array_equal(reply[0].totals, self._totals)
                if not self._is_trusted:
                    self._pipe.close()
            self._has_started = True

    def _send(self, message: object) -> None:
        self._owed += 1
        with suppress(OSError):  # `_receive` will find it gone
            self._pipe.send(message)

    def _receive(self) -> Parts:
        self._owed -= 1
        try:
            reply: Parts = self._pipe.recv()
        except EOFError, OSError:
            self._pipe.close()
            return {}
        return reply


def _serve(pipe: Any, unclaimed: Any) -> None:
    """Play pieces until the pipe ends. Any other error ends it too, and so this helper's part."""
    problem, rehearsal = pickle.loads(pipe.recv())
    with pipe, closing(problem.open()) as stage:
        atexit.register(stage.close)  # for a helper that is stopped midway
        pipe.send({})
        pipe.send({0: stage.play(*rehearsal, Allowance())})
        while True:
            pieces, allowance = pipe.recv()
            parts = {}
            with suppress(LimitReached):
                while (index := _claim(unclaimed)) < len(pieces):
                    parts[index] = stage.play(*pieces[index], allowance)
            pipe.send(parts)
