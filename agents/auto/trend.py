"""Where a learner's returns are heading."""

from dataclasses import dataclass
from math import erf, hypot, sqrt

import numpy as np

_MIN_POINTS = 4  # for a line, and some idea of the scatter about it
_MAX_POINTS = 256


@dataclass(frozen=True)
class Trend:
    """A straight line through the later half of a learner's generations."""

    level: float = -np.inf
    """Its return now."""
    slope: float = 0.0
    """For each step."""
    level_error: float = np.inf
    slope_error: float = np.inf

    @classmethod
    def of(cls, history: list[list[float]]) -> "Trend":
        """From each generation's running total of steps and its mean return."""
        later = history[len(history) // 2 :]
        if len(later) < _MIN_POINTS:
            return cls(history[-1][1]) if history else cls()
        steps, returns = np.array(later[:: -(-len(later) // _MAX_POINTS)]).T
        offsets = steps - steps.mean()
        slope = offsets @ (returns - returns.mean()) / (offsets @ offsets)
        # Few points understate their scatter, as Student's t allows for.
        scatter = (returns - slope * offsets).std(ddof=2) * (1 + 2 / (len(steps) - 2))
        level, level_error = returns.mean() + slope * offsets[-1], 2 * scatter / sqrt(len(steps))
        return cls(level, slope, level_error, scatter / sqrt(offsets @ offsets))

    def chance_to_pass(self, level: float, steps: float, tie: float) -> float:
        """That the line is above `level` after so many more steps. It is 1/2 where unknown.

        Differences of about `tie` mean nothing, however exactly they are measured.
        """
        error = hypot(self.level_error, self.slope_error * steps, tie)
        if error == np.inf:
            return 0.5
        lead = self.level + self.slope * steps - level
        return 0.5 + 0.5 * erf(lead / (sqrt(2) * error or 1))
