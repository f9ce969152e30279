"""Figures that compare agents over seeds."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...common.files import PathLike
from .bands import X_LABELS, Band, Rows, plot_bands
from .style import BLUE, GREY, RED, SomeAxes, colour, panels

_AHEAD = LinearSegmentedColormap.from_list("ahead", [BLUE, "white", RED]).with_extremes(bad="#ddd")
_PALE = 0.3  # of the scale
_MARKS = {"p": ("none", "p < 0.05"), "p_holm": ("black", "p < 0.05 after Holm's correction")}


def draw_bands(
    conditions: Mapping[str, Mapping[str, Band]],
    agents: Sequence[str],
    label: str,
    baselines: Sequence[float | None],
    path: PathLike | None = None,
    *,
    x: str = "episodes",
    ax: SomeAxes = None,
) -> Figure:
    """A panel for each condition, with a band for each agent. `ax` has an Axes for each panel."""
    count = len(conditions)
    columns = 2 if count == 4 else min(count, 3)
    rows = ceil(count / columns)
    inches = max(3.3 * columns, 8), (3.6 if rows == 1 else 2.7) * rows + 0.4
    handles = [Line2D([], [], color=colour(index), label=name) for index, name in enumerate(agents)]
    if any(baseline is not None for baseline in baselines):
        handles.append(Line2D([], [], color=GREY, ls="--", label="scripted"))
    with panels(path, ax, inches, count, columns) as (drawing, all_axes):
        for index, (title, bands) in enumerate(conditions.items()):
            axes = all_axes[index]
            axes.set_title(textwrap.fill(title, 42), fontsize=8.5)
            if baselines and (baseline := baselines[index]) is not None:
                axes.axhline(baseline, color=GREY, ls="--", lw=1)
            plot_bands(axes, bands, agents)
            axes.set_ylabel(label if index % columns == 0 else "")
            axes.set_xlabel(X_LABELS[x] if index + columns >= count else "")
        if ax is None:
            drawing.legend(handles=handles, loc="outside upper center", ncols=min(len(handles), 5))
        else:
            all_axes[0].legend(handles=handles)
    return drawing


def draw_differences(
    rows: Rows,
    varied: Mapping[str, Sequence[Any]],
    path: PathLike | None = None,
    *,
    ax: SomeAxes = None,
) -> Figure:
    """Where an agent beats another, over a grid of conditions: a panel for each pair in `rows`.

    A cell's colour is the end of its 95% interval that is nearer to 0, and white if 0 is inside.
    Chance passes that test in one cell of twenty, so only cells that also pass Holm's get strong.
    """
    pairs: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for row in rows:
        pairs.setdefault((row["agent"], row["against"]), []).append(row)
    if not pairs or len(varied) < 2:
        raise ValueError("a map of differences needs a comparison and two varied factors")
    names = list(varied)
    down, across = (
        {name: varied[name] for name in side}
        for side in (names[: len(names) // 2], names[len(names) // 2 :])
    )
    width = 1.5 + 0.28 * min(max(len(_ticks(across)), 12), 60)
    height = 1.4 + 0.24 * min(max(len(_ticks(down)), 6), 60)
    columns = 2 if len(pairs) > 1 and width < 7 else 1
    inches = width * columns + 1.5, height * ceil(len(pairs) / columns) + 0.8
    span = max(abs(row["difference"]) for row in rows) or 1
    with panels(path, ax, inches, len(pairs), columns) as (drawing, all_axes):
        for axes, ((agent, against), cells) in zip(all_axes, pairs.items(), strict=True):
            _draw_map(axes, cells, down, across, span)
            axes.set_title(f"Red: {agent} is ahead. Blue: {against} is ahead.")
        scale = all_axes[0].images[-1]
        drawing.colorbar(
            scale, ax=all_axes, label="least difference, at 95% confidence", shrink=0.8
        )
        if ax is None:
            marks = all_axes[0].lines[: len(_MARKS)]
            drawing.legend(handles=marks, loc="outside lower center", ncols=2)
    return drawing


def _draw_map(
    axes: Axes,
    rows: Rows,
    down: Mapping[str, Sequence[Any]],
    across: Mapping[str, Sequence[Any]],
    span: float,
) -> None:
    """Along each side, a factor is nested in the one before it."""
    ys, xs = (
        np.array([_ticks(side).index(_tick(row[name] for name in side)) for row in rows])
        for side in (down, across)
    )
    grid = np.full((len(_ticks(down)), len(_ticks(across))), np.nan)
    low, high = np.array([(row["low"], row["high"]) for row in rows], float).T
    least = np.fmax(low, 0) + np.fmin(high, 0)  # one seed has no interval, and is white
    passes = {key: np.array([row[key] for row in rows], float) < 0.05 for key in _MARKS}
    pale = _PALE * span
    grid[ys, xs] = np.where(passes["p_holm"], least, least.clip(-pale, pale))
    axes.imshow(grid, _AHEAD, CenteredNorm(0, span), aspect="auto")
    for key, (fill, label) in _MARKS.items():
        marked = passes[key]
        axes.plot(xs[marked], ys[marked], "o", ms=4, mec="black", mfc=fill, mew=0.7, label=label)
    for axis, side, rule in [(axes.yaxis, down, axes.axhline), (axes.xaxis, across, axes.axvline)]:
        ticks, group = _ticks(side), len(list(side.values())[-1])
        axis.set_ticks(range(len(ticks)), ticks, fontsize=8)
        axis.set_label_text(", ".join(side))
        for edge in range(group, len(ticks), group):
            rule(edge - 0.5, color="#333333", lw=0.8)
    axes.tick_params("x", labelrotation=90 if len(across) > 1 else 0)
    axes.spines[:].set_visible(True)
    axes.grid(False)


def _ticks(factors: Mapping[str, Sequence[Any]]) -> list[str]:
    return [_tick(values) for values in product(*factors.values())]


def _tick(values: Iterable[Any]) -> str:
    return ", ".join(map(str, values))
