"""How many steps, and how long, a call for episodes may take."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from numba.core import event

from .results import Results

_REPORT_SECONDS = 0.25
_compiling = event.TimingListener()
event.register("numba:compile", _compiling)


class LimitReached(Exception):
    """Episodes were cut short. Its argument names the limit."""


@dataclass
class Allowance:
    """It is spent as the episodes go, and raises `LimitReached` when it runs out."""

    steps: float = inf
    deadline: float = inf
    """By `time.time`, which worker processes share."""
    excuses_compiling: bool = False
    on_progress: Callable[[int], None] | None = None
    """Told, a few times a second, how many of the call's episodes have ended."""
    ended: int = 0
    _next_look: float = 0.0

    def spend(self, steps: int) -> bool:
        """Pay for steps before they are taken. Return whether it is time to `report`."""
        self.steps -= steps
        if self.steps < 0:
            raise LimitReached("max_steps")
        if (now := time.time()) < self._next_look:
            return False
        excused = _compiling.duration if self.excuses_compiling and _compiling.done else 0
        if now > self.deadline + excused:
            raise LimitReached("max_seconds")
        is_first, self._next_look = not self._next_look, now + _REPORT_SECONDS
        return not is_first

    def pay(self, part: Results) -> Results:
        """Count episodes that another process has played."""
        is_due = self.spend(int(part.steps.sum()))
        self.ended += len(part.steps) * int(part.episodes.sum())
        if is_due:
            self.report()
        return part

    def report(self, more: int = 0) -> None:
        """Tell of the episodes that have `ended`, and of `more`."""
        if self.on_progress:
            self.on_progress(self.ended + more)
