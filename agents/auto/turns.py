"""Whose turn it is, by how each learner is doing."""

from copy import copy
from dataclasses import dataclass, field
from math import inf
from typing import Any

from .trend import Trend

EVOLUTION, GRADIENT = 0, 1
_LEAST_SHARE = 0.02  # of the effort, so that a late starter is still noticed
_TRIALS = (16, 128)  # each learner's first turns, which say too little to judge it by
_LONG_RUN = 60_000_000  # effort, from which evolution gets half: it starts slowly and ends well
_TIE = 0.02  # a lead that counts for nothing, as a share of the way up from the worst generation
_HOPELESS = 0.01  # the chance to catch up, below which a learner takes the other's network
_HANDING_GAP = 2  # times that the run must grow before it does so again


@dataclass
class Turns:
    """The gradient's share follows its chance to lead, given the run's effort once more."""

    owed: float
    """Effort, to the gradient. It starts below 0, as evolution's head start."""
    current: int = EVOLUTION
    effort: float = 0
    played: list[int] = field(default_factory=lambda: [0, 0])
    """Each learner's turns."""
    record: float = -inf
    """The best fitness of evolution's trial, luck included."""
    worst: float = inf
    histories: list[list[list[float]]] = field(default_factory=lambda: [[], []])
    """For each learner's turns since it last began: its effort so far, and its return."""
    began: list[float] = field(default_factory=lambda: [0, 0])
    """The run's effort when each did."""

    def state(self) -> dict[str, Any]:
        """A copy of the fields. It shares the histories' points, which never change."""
        fields = {name: copy(value) for name, value in vars(self).items()}
        return fields | {"histories": list(map(copy, self.histories))}

    def advance(self, level: float, best: float, effort: float, may_hand_over: bool) -> bool:
        """End a turn. Return whether the next learner should take the other's network."""
        history = self.histories[self.current]
        history.append([effort + (history[-1][0] if history else 0), level])
        self.effort, self.worst = self.effort + effort, min(self.worst, level)
        self.played[self.current] += 1
        if self.current == EVOLUTION and self.played[EVOLUTION] <= _TRIALS[EVOLUTION]:
            self.record = max(self.record, best)
        evolution, gradient = trends = [Trend.of(each, self.effort) for each in self.histories]
        # A clear defeat cuts evolution's trial short, and flat returns the gradient's.
        is_on_trial = (
            self.played[EVOLUTION] < _TRIALS[EVOLUTION] and gradient.level < self.record,
            self.played[GRADIENT] < _TRIALS[GRADIENT] and not gradient.is_flat,
        )
        least = 0.5 if is_on_trial[GRADIENT] else _LEAST_SHARE
        most = 0.5 if is_on_trial[EVOLUTION] or self.effort > _LONG_RUN else 1 - _LEAST_SHARE
        bar = max(evolution.promise, gradient.level)
        tie = _TIE * (bar - self.worst)
        # The root favours the gradient when in doubt: exploring hides some of its worth.
        share = min(max(gradient.chance_to_pass(bar, tie) ** 0.5, least), most)
        if self.played[GRADIENT]:
            self.owed += float(effort * (share - self.current))
        else:
            self.owed = min(self.owed + effort, 1)
        self.current = turn = GRADIENT if self.owed > 0 else EVOLUTION

        # On trial a learner keeps its own network, as the other's early lead may be a dead end.
        own, other = trends[turn], trends[1 - turn]
        is_free = may_hand_over and not is_on_trial[turn]
        is_due = is_free and self.effort > _HANDING_GAP * self.began[turn]
        is_behind = own.level + tie < other.level - 2 * other.level_error
        if is_due and is_behind and own.chance_to_pass(other.level, tie) < _HOPELESS:
            self.histories[turn], self.began[turn] = [], self.effort
            return True
        return False
