"""The default for `jobs`: this process plays, and idle cores join in where that pays."""

import atexit
import pickle
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from math import inf
from multiprocessing import Pipe
from typing import Any

import numpy as np

from ...agents.networks import Networks
from ..workers import Pool, Spare, pickled
from .allowance import Allowance, LimitReached
from .pieces import Piece, Pieces
from .problem import Problem
from .results import Plan, Results

_PIECE_SECONDS = 0.002  # at least, or handing it over costs more than it saves
_NATIVE_PIECE_LANES = 16  # at least: with fewer, a step's time is all Python's
_HIRING_SECONDS = 0.25  # of batches that could have used more helpers, between looks at the cores
_REHEARSED = slice(4)  # networks, and lanes


class Helpers:
    """Plays as one process would, and never waits for a helper to start."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._stage, self._spare = problem, problem.open(), Spare()
        self._helpers: list[_Helper] = []
        self._paces: dict[tuple[bool, bool], float] = {}  # an episode's seconds, by kind of batch
        self._shorthanded = 0.0  # seconds

    def play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        """As `Stage.play`."""
        kind = plan.exploration is None, len(networks) == 1
        episodes, lanes = len(networks) * int(plan.episodes.sum()), len(networks) * len(plan.seeds)
        most = lanes // _NATIVE_PIECE_LANES if self._problem.is_native else lanes

        def wanted() -> int:
            pieces = min(int(self._paces.get(kind, 0) * episodes / _PIECE_SECONDS), most)
            return max(pieces - 1, 0)

        ready = [helper for helper in self._helpers[: wanted()] if helper.is_ready()]
        began = time.perf_counter()
        if ready:
            results = self._play_with(ready, networks, plan, allowance)
        else:
            results = self._stage.play(networks, plan, allowance)
        seconds = time.perf_counter() - began
        self._paces[kind] = seconds * (1 + len(ready)) / episodes

        if wanted() > len(self._helpers):
            self._shorthanded += seconds
        if self._shorthanded > _HIRING_SECONDS:
            self._shorthanded = 0
            piece = networks[_REHEARSED], plan.part(_REHEARSED)
            totals = results.totals[_REHEARSED, _REHEARSED]
            hired = len(self._helpers)
            for _ in range(min(wanted() - hired, self._spare.processes(hired))):
                self._helpers.append(_Helper(self._problem, piece, totals))
        return results

    def _play_with(
        self, helpers: list[_Helper], networks: Networks, plan: Plan, allowance: Allowance
    ) -> Results:
        pieces = Pieces(networks, plan, 1 + len(helpers))
        shares = list(zip(helpers, pieces[1:], strict=False))
        for helper, piece in shares:
            helper.give(piece, allowance)
        parts = [self._stage.play(*pieces[0], allowance)]
        for helper, piece in shares:
            # What a helper failed at is played here, where an error reads as it always does.
            part = helper.result(partial(allowance.spend, 0))
            parts.append(allowance.pay(part) if part else self._stage.play(*piece, allowance))
        return pieces.joined(parts)

    def close(self) -> None:
        """End the helpers, and close this process's env."""
        with closing(self._stage):
            while self._helpers:
                self._helpers.pop().close()


class _Helper:
    """A process that plays pieces, once it has repeated some of our episodes exactly.

    An env may have been changed in this process alone, or take its luck from elsewhere than seeds.
    The pipe is our own because a pool's threads would wait for the GIL while we play.
    """

    def __init__(self, problem: Problem, rehearsal: Piece, totals: np.ndarray) -> None:
        self._pipe, self._far_end = Pipe()
        self._pool = Pool(1)
        self._serving = self._pool.submit(_serve, self._far_end, pickled((problem, rehearsal)))
        self._totals, self._has_started, self._is_trusted = totals, False, False
        self._owed = 2  # replies: that it has started, and the rehearsal's

    def is_ready(self) -> bool:
        """Whether it would begin a piece at once."""
        while self._owed and not self._pipe.closed and self._pipe.poll():
            reply = self._receive()
            if not self._has_started:
                self._has_started = True
                self._far_end.close()  # from here, its death ends the pipe
            elif not self._is_trusted:
                self._is_trusted = reply is not None and np.array_equal(reply.totals, self._totals)
                if not self._is_trusted:
                    self._pipe.close()
        return not (self._owed or self._pipe.closed)

    def give(self, piece: Piece, allowance: Allowance) -> None:
        self._owed += 1
        with suppress(OSError):  # `result` will find it gone
            self._pipe.send((*piece, replace(allowance, on_progress=None, deadline=inf)))

    def result(self, check_time: Callable[[], object]) -> Results | None:
        """Of the last piece given, or None if it failed."""
        while not self._pipe.poll(0.1):
            check_time()
        return self._receive()

    def _receive(self) -> Results | None:
        self._owed -= 1
        try:
            reply: Results | None = self._pipe.recv()
        except EOFError, OSError:
            self._pipe.close()
            return None
        return reply

    def close(self) -> None:
        self.is_ready()
        self._pipe.close()
        self._far_end.close()
        if self._has_started and not self._owed:
            wait([self._serving], timeout=1)
        self._pool.close(has_envs=self._has_started and not self._serving.done())


def _serve(pipe: Any, work: bytes) -> None:
    """Play pieces until the pipe ends. Any other error ends it too, and so this helper's part."""
    problem, rehearsal = pickle.loads(work)
    with pipe, closing(problem.open()) as stage, suppress(EOFError):
        atexit.register(stage.close)  # for a helper that is stopped midway
        pipe.send(None)
        pipe.send(stage.play(*rehearsal, Allowance()))
        while True:
            try:
                pipe.send(stage.play(*pipe.recv()))
            except LimitReached:
                pipe.send(None)
