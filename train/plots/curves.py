"""Learning curves of runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...common.files import PathLike
from .bands import X_LABELS, Band, Rows, average, plot_bands, trace
from .style import GREY, panels

_RESULTS = ("test_score", "test_return", "best_fitness")
"""The first of these that every run has is drawn."""


def draw_curves(
    runs: Mapping[str, Rows | Sequence[Rows]],
    path: PathLike | None = None,
    *,
    x: str = "episodes",
    ax: Axes | None = None,
) -> Figure:
    """Test results, and below them network sizes; in `ax`, the results alone.

    `runs` maps a label to a run's metrics, or to a list of those, whose mean is drawn. `x` is
    "episodes", "env_steps", "generation" or "seconds".
    """
    groups = {name: _as_group(name, given) for name, given in runs.items()}
    every_run = [rows for group in groups.values() for rows in group]
    known = [key for key in _RESULTS if all(len(trace(rows, x, key).x) for rows in every_run)]
    if not (groups and known):
        raise ValueError(f"there is nothing to draw: each run needs one of {', '.join(_RESULTS)}")
    columns = [known[0], "links", "hidden_nodes"] if ax is None else known[:1]
    with panels(path, ax, (7, 5.5), len(columns), height_ratios=(4, 1, 1)) as (drawing, all_axes):
        main, *lower = all_axes
        if columns[0] == "test_score":
            main.axhline(1, color=GREY, ls="--", lw=1, label=" optimum")
        for axes, column in zip(all_axes, columns, strict=True):
            bands = dict(_labelled(name, group, x, column) for name, group in groups.items())
            plot_bands(axes, bands, list(bands))
            axes.set_ylabel(column.replace("_", " "))
        for axes in lower:
            axes.sharex(main)
            axes.yaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
        for axes in all_axes[:-1]:
            axes.tick_params(labelbottom=False)
        main.legend(loc="lower right", title="last value ± 95% margin", title_fontsize=8)
        all_axes[-1].set_xlabel(X_LABELS[x])
        drawing.align_ylabels(all_axes)
    return drawing


def _as_group(name: str, given: Any) -> Sequence[Rows]:
    if not isinstance(given, Sequence) or not given:
        raise ValueError(f"{name!r} must be a run's metrics or a list of them, got {given!r:.60}")
    return [given] if isinstance(given[0], Mapping) else given


def _labelled(name: str, group: Sequence[Rows], x: str, column: str) -> tuple[str, Band]:
    band = trace(group[0], x, column) if len(group) == 1 else average(group, x, column)
    label = f" {name}"  # matplotlib would hide one that starts with an underscore
    if len(group) > 1:
        label += f" (mean of {len(group)})"
    if len(band.x):
        last, margin = band.mean[-1], band.margin[-1]
        label += f": {last:,.0f}" if abs(last) >= 1000 else f": {last:.4g}"
        label += "" if np.isnan(margin) else f" ± {float(f'{margin:.2g}'):,g}"
    return label, band
