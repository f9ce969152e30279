"""What a run has spent, and the limits that end it, also inside a generation."""

import time
from collections.abc import Callable
from math import inf
from typing import Any

from ..agents import Networks
from .config import Limits
from .rollouts import Allowance, LimitReached, Purpose, Results, Rollouts

CLOSING_SHARE = 0.03
"""Of each limit, kept for making sure of the champion."""
GRACE_SECONDS = 2.0
"""Past `max_seconds`: for the first generation, without which there is no result, and the close."""


class Budget:
    """Plays a run's episodes, counts them, and raises `LimitReached` rather than pass a limit."""

    def __init__(self, limits: Limits, rollouts: Rollouts, seed: int, reserves: bool) -> None:
        self._limits, self._rollouts, self._seed = limits, rollouts, seed
        self._share = 1 - CLOSING_SHARE * reserves
        self.episodes = self.steps = 0
        self.on_progress: Callable[[Purpose, int, int, float], None] | None = None
        """Told, during a long call, how many episodes have ended, of how many, and in what time."""
        self.start_clock(0.0, grace=True)

    def start_clock(self, seconds: float, grace: bool) -> None:
        """Count on from `seconds`."""
        self._zero, self._grace = time.time() - seconds, grace

    def release_reserve(self) -> None:
        """Allow what was kept for the close."""
        self._share, self._grace = 1.0, True

    @property
    def seconds(self) -> float:
        """Spent so far."""
        return time.time() - self._zero

    @property
    def episodes_left(self) -> float:
        return self._share * (self._limits.max_episodes or inf) - self.episodes

    @property
    def steps_left(self) -> float:
        return self._share * (self._limits.max_steps or inf) - self.steps

    def play(
        self, networks: Networks, episodes: int, purpose: Purpose, *key: int, **wanted: Any
    ) -> Results:
        """As `Rollouts.play`. Tests take time, but count toward no other limit."""
        total, counts = len(networks) * episodes, purpose is not Purpose.TEST
        if counts and total > self.episodes_left and self.episodes:
            raise LimitReached("max_episodes")
        limit, report, began = self._limits.max_seconds or inf, self.on_progress, time.time()
        allowance = Allowance(
            steps=self.steps_left if counts else inf,
            deadline=self._zero + (limit + GRACE_SECONDS if self._grace else limit * self._share),
            excuses_compiling=self._grace,
            on_progress=report
            and (lambda ended: report(purpose, ended, total, time.time() - began)),
        )
        key = (self._seed, *key)
        results = self._rollouts.play(networks, episodes, purpose, key, allowance, **wanted)
        if counts:
            self.episodes += total
            self.steps += int(results.steps.sum())
        return results
