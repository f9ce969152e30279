"""How far a run has come, in words and as a share of its limits."""

from datetime import timedelta
from math import isclose

from .progress import Update
from .rollouts import Purpose
from .trainer import Trainer


class Status:
    """Keeps a progress bar up to date, also inside a long generation."""

    def __init__(self, trainer: Trainer, update: Update) -> None:
        self._trainer, self._update = trainer, update
        trainer.budget.on_progress = self._during_generation

    def after_generation(self) -> None:
        """Show the last row of the metrics."""
        if self._trainer.metrics:
            row = self._trainer.metrics[-1]
            is_flat = isclose(row["best_fitness"], row["mean_fitness"], rel_tol=1e-12)
            caption = f"generation {row['generation']}, "
            caption += f"{'flat at' if is_flat and row['population'] > 1 else 'best'} "
            caption += f"{row['best_fitness']:.5g}"
            if row["test_return"] is not None:
                caption += f", test {row['test_return']:.5g}"
            self._update(self._share_done(0), caption)

    def _during_generation(self, purpose: Purpose, ended: int, total: int, seconds: float) -> None:
        caption = f"generation {len(self._trainer.metrics) + 1}, {purpose.name.lower()}: "
        caption += f"{ended:,} of {total:,} episodes"
        if ended:
            caption += f", {timedelta(seconds=round(seconds * (total - ended) / ended))} left"
        self._update(self._share_done(ended / total if purpose is Purpose.TRAINING else 1), caption)

    def _share_done(self, of_generation: float) -> float:
        trainer, config, budget = self._trainer, self._trainer.config, self._trainer.budget
        pairs = [
            (len(trainer.metrics) + of_generation, config.generations),
            (budget.episodes, config.max_episodes),
            (budget.steps, config.max_steps),
            (budget.seconds, config.max_seconds),
        ]
        return 1 if trainer.ending else max(spent / limit for spent, limit in pairs if limit)
