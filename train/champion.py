"""Which network a run saves, and whether it meets the target."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from ..agents import Networks
from .noise import Noise
from .rollouts import Results

type Play = Callable[[Networks, int], Results]
"""Plays networks on the same fresh episodes, so many each."""

_EVIDENCE = 1.0  # standard errors of a lead that wins the title in mid-run
# A target is tried in rounds: each one's episodes, and the standard errors by which the mean so
# far must clear it. So most false hopes cost little.
_ROUNDS = ((10, 0.0), (20, 1.0), (70, 2.0))
_SHORT_EPISODES, _SHORT_STEPS = 1000, 8000  # where episodes are short, so many more cost little
_SURE_COUNT = 3  # an event that n episodes did not show has a chance under 3 / n, at 95%
SURE_WAITS = 12  # a rare event all but never stays away for so many of its mean waits
_MAX_CONFIRMING = 100_000  # episodes


@dataclass
class Champion:
    """The best network that the run knows of, by its mean return."""

    network: Networks | None = None
    mean: float = -inf
    """On the episodes of its last trial."""
    length: float = 1.0
    """Of an episode, for the slowest network of the last trial."""
    reached: float = -inf
    """The highest target that it is known to meet."""

    def crown(self, network: Networks, mean: float) -> None:
        """Give the title to a network."""
        self.network, self.mean, self.reached = network, mean, -inf

    def challenge(
        self, rivals: list[Networks], episodes: int, play: Play, noise: Noise, final: bool = False
    ) -> None:
        """Play rivals and champion alike. The title passes on evidence, or at the end on odds."""
        assert self.network is not None
        field = [self.network, *(rival for rival in rivals if rival != self.network)]
        if len(field) == 1:
            return
        results = play(Networks.join(field), episodes)
        self.length = float(results.steps.sum(axis=1).max() / episodes)
        returns, leads = results.returns, results.lane_means - results.lane_means[0]
        errors = leads.std(axis=1, ddof=1) / np.sqrt(leads.shape[1])
        # A rival's lead may only mean that it has not met the run's rare disaster yet.
        unseen = noise.disaster / max(episodes, noise.rarity) if noise.rarity else 0
        merits = returns - (0 if final else np.maximum(_EVIDENCE * errors, unseen))
        merits[0] = self.mean = float(returns[0])
        if best := int(merits.argmax()):
            self.crown(field[best], float(returns[best]))

    def confirm(self, network: Networks, target: float, play: Play, noise: Noise) -> None:
        """Crown a network if its mean return on fresh episodes surely meets the target."""
        totals, counts, steps = np.zeros(0), np.zeros(0), 0
        rounds = iter(_ROUNDS)
        size, margin = next(rounds)
        while size > 0:
            results = play(network, size)
            totals, counts = np.append(totals, results.totals), np.append(counts, results.episodes)
            played, steps = int(counts.sum()), steps + int(results.steps.sum())
            mean = totals.sum() / played
            if mean - margin * np.linalg.norm(totals - counts * mean) / played < target - 1e-9:
                return
            # Go on until a disaster could no longer undo the lead, or would have shown by now.
            needed = min(
                _SURE_COUNT * noise.disaster / max(mean - target, 1e-9), SURE_WAITS * noise.rarity
            )
            needed = max(needed, min(_SHORT_EPISODES, _SHORT_STEPS * played / steps))
            more = min(ceil(min(needed, _MAX_CONFIRMING)) - played, 3 * played)
            size, margin = next(rounds, (more, margin))
        self.crown(network, float(mean))
        self.reached = target
