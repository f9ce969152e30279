"""Curves with their uncertainty."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from ...common.jit import Array
from .style import colour

type Rows = Sequence[Mapping[str, Any]]
"""One run's metrics."""
X_LABELS = {
    "episodes": "training episodes",
    "env_steps": "env steps",
    "generation": "generations",
    "seconds": "seconds",
}
_ERRORS = {"test_return": "test_error", "test_score": "test_score_error"}
_POINTS, _ERRORS_IN_95_PERCENT = 100, 1.96


class Band(NamedTuple):
    """A curve and its 95% interval. A margin that is not known is NaN."""

    x: Array
    mean: Array
    margin: Array


def trace(rows: Rows, x: str, column: str) -> Band:
    """One run's column, in the rows that have it. The margin is that of its test episodes."""
    if x not in X_LABELS:
        raise ValueError(f"x must be one of {', '.join(X_LABELS)}, got {x!r}")
    error = _ERRORS.get(column, "")
    points = np.array([(row[x], row.get(column), row.get(error)) for row in rows], float)
    points = points.reshape(-1, 3)
    along, values, errors = points[~np.isnan(points[:, 1])].T
    return Band(along, values, _ERRORS_IN_95_PERCENT * errors)


def average(runs: Sequence[Rows], x: str, column: str) -> Band:
    """The mean of several runs, with a t interval. One that ended early keeps its last value."""
    from ..statistics import mean_and_margin  # it loads SciPy, which one run's curve can spare

    curves = [curve for rows in runs if len((curve := trace(rows, x, column)).x)]
    if not curves:
        return Band(*np.zeros((3, 0)))
    # Runs test at different moments, so each is interpolated to common ones.
    along = np.linspace(max(c.x[0] for c in curves), max(c.x[-1] for c in curves), _POINTS)
    return Band(along, *mean_and_margin(np.array([np.interp(along, c.x, c.mean) for c in curves])))


def plot_bands(axes: Axes, bands: Mapping[str, Band], names: Sequence[str]) -> None:
    """Add labelled curves to whatever the axes hold. Its place in `names` gives each its colour."""
    colours = {name: colour(index) for index, name in enumerate(names)}
    for name, (x, mean, _) in bands.items():
        marker = "o" if len(np.unique(x)) < 30 else ""
        axes.plot(x, mean, color=colours[name], lw=1.4, marker=marker, ms=3, label=name)
    low, high = axes.get_ylim()
    for name, (x, mean, margin) in bands.items():
        axes.fill_between(x, mean - margin, mean + margin, color=colours[name], alpha=0.16, lw=0)
    room, (bottom, top) = (high - low) / 3, axes.get_ylim()
    if bottom < low - room or top > high + room:  # a wide band would flatten the curves
        axes.set_ylim(max(bottom, low - room), min(top, high + room))
    axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5))
