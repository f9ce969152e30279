"""How much luck there is in a return, and so how many episodes a comparison needs."""

from dataclasses import dataclass

import numpy as np

from .rollouts import Results

_WANTED_RELIABILITY = 0.5
_LONE_EPISODE_RELIABILITY = 0.85  # with two episodes; above it, one will do where they are dear
_MEASURING_PERIOD = 8  # generations; luck cannot be told from one episode, so some have two
_ORDINARY_DEVIATIONS = 4  # luck within so many standard deviations is no rare event
_MAX_LIFT = 10  # of a generation's cost, for the sake of rare events


@dataclass
class Noise:
    """Pooled over the whole run, since a generation that saw no rare event cannot know of it."""

    squares: float = 0.0
    """Of the luck that differs between networks on the same episodes."""
    degrees: int = 0
    """Their degrees of freedom."""
    disaster: float = 0.0
    """The most by which an episode fell short of its own network's mean."""
    rarity: float = 0.0
    """About one in so many episodes is a rare, large loss or win. 0 if none was seen."""
    scatter: float = 0.0
    """The squares of all luck, and then their count."""
    samples: int = 0
    outlier: float = 0.0
    wanted: float = 2.0
    """Episodes for each network."""

    def advice(self, generation: int) -> int:
        """The episodes that each network of a generation should play."""
        return max(round(self.wanted), 1 if generation % _MEASURING_PERIOD else 2)

    def observe(self, results: Results) -> float | None:
        """Pool what networks did on the same episodes. Return the reliability of their means.

        That is the share of the variance between them that is not luck, or None if unknown.
        """
        means, counts = results.lane_means, results.episodes
        networks, lanes = means.shape
        fitness = results.returns
        spread, luck = float(fitness.var(ddof=1)) if networks > 1 else 0.0, None
        if lanes > 1:
            deviations = means - fitness[:, None]
            self._watch_extremes(deviations * counts, int(counts.sum()))
            if networks > 1:  # all play the same lanes, so a lane's difficulty is no luck
                squares = float((counts * (deviations - deviations.mean(axis=0)) ** 2).sum())
                degrees = (networks - 1) * (lanes - 1)
                self.squares, self.degrees = self.squares + squares, self.degrees + degrees
                luck = squares / degrees / counts.sum()
        if networks < 2 or not self.degrees:
            return None
        pooled = self.squares / self.degrees / counts.sum()
        signal = max(spread - (pooled if luck is None else luck), 0)
        negligible = 1e-12 * float(np.square(means).mean())
        if signal + pooled > negligible:
            return float(signal / (signal + pooled))
        return 0.0 if self.disaster**2 > negligible else None  # more episodes may break the tie

    def _watch_extremes(self, totals: np.ndarray, episodes: int) -> None:
        """`totals` is each lane's luck. An event in one of its episodes shows there whole."""
        networks, lanes = totals.shape
        self.scatter += float(np.square(totals).sum()) * lanes / (lanes - 1)
        self.samples += networks * episodes
        totals = totals * (lanes / (lanes - 1))  # the event has also moved the mean
        variance = self.scatter / self.samples
        self.disaster = max(self.disaster, float(-totals.min()))
        if (largest := float(abs(totals).max())) ** 2 > (
            _ORDINARY_DEVIATIONS**2 * variance * episodes / lanes
        ):
            self.outlier = max(self.outlier, largest)
        self.rarity = self.outlier**2 / variance if self.outlier else 0.0

    def adapt(self, reliability: float, played: int, headroom: float) -> None:
        """After a generation of `played` episodes each, which may grow by `headroom` in cost."""
        lift = np.clip(self.rarity / _ORDINARY_DEVIATIONS**2, 1, _MAX_LIFT)
        wanted = self.wanted * 2 ** np.clip(_WANTED_RELIABILITY - reliability, -0.5, 0.5)
        # As if there had been two (Spearman and Brown).
        with_two = 2 * reliability / (played + (2 - played) * reliability)
        least = 1 if with_two > _LONE_EPISODE_RELIABILITY and played * headroom < 2 else 2
        self.wanted = float(max(least, min(wanted, played * min(headroom * lift, 2))))
