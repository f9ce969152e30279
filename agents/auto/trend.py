"""Where a learner's returns are heading."""

from dataclasses import dataclass
from math import erf, hypot, inf, sqrt

import numpy as np

_MIN_POINTS = 4  # for a line, and some idea of the scatter about it
_MAX_POINTS = 256
_REACH = 4  # times the learner's own effort so far; beyond, the line says nothing


@dataclass(frozen=True)
class Trend:
    """A straight line through the later half of a learner's generations."""

    level: float = -inf
    """Its return now."""
    level_error: float = inf
    gain: float = 0.0
    """What the line promises for the effort to come."""
    gain_error: float = 0.0
    is_flat: bool = False
    """Whether every generation had the very same return, which shows no way up."""

    @classmethod
    def of(cls, history: list[list[float]], ahead: float) -> Trend:
        """From each generation's running total of effort and its return, for so much more."""
        later = history[len(history) // 2 :]
        if len(history) > 1 and all(level == history[0][1] for _, level in history):
            return cls(history[0][1], 0, is_flat=True)
        if len(later) < _MIN_POINTS:
            return cls(history[-1][1]) if history else cls()
        efforts, returns = np.array(later[:: -(-len(later) // _MAX_POINTS)]).T
        offsets, ahead = efforts - efforts.mean(), min(ahead, _REACH * efforts[-1])
        slope = offsets @ (returns - returns.mean()) / (offsets @ offsets)
        # Few points understate their scatter, as Student's t allows for.
        scatter = (returns - slope * offsets).std(ddof=2) * (1 + 2 / (len(efforts) - 2))
        level, level_error = returns.mean() + slope * offsets[-1], 2 * scatter / sqrt(len(efforts))
        return cls(level, level_error, slope * ahead, scatter / sqrt(offsets @ offsets) * ahead)

    @property
    def promise(self) -> float:
        """A return that the learner has, or will very likely reach."""
        return self.level + max(self.gain - self.gain_error, 0)

    def chance_to_pass(self, bar: float, doubt: float) -> float:
        """That the line ends above a bar, whose height is known to within `doubt`."""
        error = hypot(self.level_error, self.gain_error, doubt)
        if self.is_flat or error == inf:
            return 0.0 if self.is_flat else 0.5
        return 0.5 + 0.5 * erf((self.level + self.gain - bar) / (sqrt(2) * error or 1))
