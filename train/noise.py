"""How many episodes a network must play for its rank to mean something."""

from dataclasses import dataclass

import numpy as np

from ..common.jit import Array

_WANTED = 0.5  # the share of the variance in fitness that should be real
_MIN_EPISODES = 2.0  # noise cannot be told from one


def reliability(lane_means: Array) -> float | None:
    """The share of the variance between networks' fitnesses that is not luck (Cronbach's alpha).

    All networks play the same lanes, so a lane's difficulty is no luck: it is taken out first.
    None if it cannot be told: with one lane, or when all networks tie in every lane.
    """
    networks, lanes = lane_means.shape
    if lanes < 2:
        return None
    centred = lane_means - lane_means.mean(axis=0)
    fitness = centred.mean(axis=1, keepdims=True)
    luck = ((centred - fitness) ** 2).sum() / ((networks - 1) * (lanes - 1)) / lanes
    spread = fitness.var(ddof=1)
    if max(spread, luck) <= 1e-12 * lane_means.var():
        return None
    return float(1 - luck / max(spread, luck / 2))


@dataclass
class EpisodeCount:
    """Grows as the signal in fitness fades, and shrinks as it returns."""

    value: float = _MIN_EPISODES

    def __int__(self) -> int:
        return round(self.value)

    def adapt(self, signal: float, headroom: float) -> None:
        """Learn from a generation's reliability. The next may be `headroom` times as costly."""
        wanted = self.value * 2 ** np.clip(_WANTED - signal, -0.5, 0.5)
        self.value = float(max(_MIN_EPISODES, min(wanted, int(self) * headroom)))
