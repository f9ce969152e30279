"""The speciation chart, and where a run's behaviours lie."""

import textwrap
from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...common.files import PathLike
from ...common.jit import Array
from ..diversity import Diversity
from .style import BLUE, RED, SomeAxes, panels

_MAX_GENERATIONS, _MAX_NETWORKS = 2000, 600  # more would be finer than pixels
_MAX_POINTS = 10_000
_INK = "#222222"


def draw_species(
    runs: Mapping[str, Diversity],
    path: PathLike | None = None,
    *,
    columns: int = 3,
    ax: SomeAxes = None,
) -> Figure:
    """The speciation chart of each run: a band for each species, as high as it has members.

    `runs` maps a panel's title to a run's `diversity`. The oldest species lies lowest.
    """
    histories = {title: diversity.species for title, diversity in runs.items()}
    if not (histories and all(histories.values())):
        raise ValueError("there is nothing to draw: each run needs an agent with species, as NEAT")
    columns = min(columns, len(runs))
    inches = max(3.6 * columns, 7), (4 if len(runs) == 1 else 2.7) * ceil(len(runs) / columns)
    with panels(path, ax, inches, len(runs), columns) as (drawing, all_axes):
        for axes, (title, history) in zip(all_axes, histories.items(), strict=True):
            _draw_chart(axes, history)
            axes.set_title(textwrap.fill(title, 48), fontsize=9)
    return drawing


def _draw_chart(axes: Axes, history: Mapping[int, Mapping[int, int]]) -> None:
    generations = list(history.values())[:: ceil(len(history) / _MAX_GENERATIONS)]
    population = max(sum(sizes.values()) for sizes in generations)
    heights = np.arange(0, population, ceil(population / _MAX_NETWORKS))
    numbers = np.array(
        [
            np.append(list(sizes), -1)[
                np.cumsum(list(sizes.values())).searchsorted(heights, "right")
            ]
            for sizes in generations
        ]
    ).T
    # Irrational steps of hue, saturation and value keep any two neighbours apart.
    shades = np.multiply.outer(numbers, [0.618034, 0.414214, 0.732051]) + np.array([0.58, 0.7, 0.5])
    colours = hsv_to_rgb(shades % 1 * (1, 0.4, 0.3) + (0, 0.3, 0.68))
    colours[numbers < 0] = 1
    extent = min(history) - 0.5, max(history) + 0.5, 0, population
    axes.imshow(colours, origin="lower", extent=extent, aspect="auto", interpolation="nearest")
    axes.set(xlabel="generation", ylabel="networks, by species")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.grid(False)


def draw_behaviors(
    runs: Mapping[str, Diversity | Sequence[Diversity]],
    path: PathLike | None = None,
    *,
    columns: int = 4,
    ax: SomeAxes = None,
) -> Figure:
    """A dot for each network, at the first two values of its `info["behavior"]`.

    `runs` maps a panel's title to a run's `diversity`, or to a list of those, which are pooled.
    On the maze the dots are where the robots ended.
    """
    groups = {
        title: [each] if isinstance(each, Diversity) else each for title, each in runs.items()
    }
    if not (
        groups and all(group and all(d.has_places for d in group) for group in groups.values())
    ):
        raise ValueError('there is nothing to draw: each run needs two values in info["behavior"]')
    columns = min(columns, len(runs))
    side = 5 if len(runs) == 1 else 3
    pooled = [_pooled(group) for group in groups.values()]
    shapes = [_height_by_width(group[0]) for group in groups.values()]
    heights = [max(shapes[at : at + columns]) for at in range(0, len(runs), columns)]
    inches = side * columns, side * sum(heights) + 0.4 * len(heights)
    with panels(path, ax, inches, len(runs), columns, height_ratios=heights) as (drawing, all_axes):
        for axes, (title, group), points in zip(all_axes, groups.items(), pooled, strict=True):
            axes.plot(*points.T, "o", ms=2, mew=0, color=BLUE, alpha=0.4, rasterized=True)
            axes.set_title(textwrap.fill(title, 40))
            _draw_map(axes, group[0])
    return drawing


def _pooled(group: Sequence[Diversity]) -> Array:
    """Any first part of a run's sample is as even as the whole."""
    return np.concatenate([each.behaviors[: ceil(_MAX_POINTS / len(group)), :2] for each in group])


def _lines(diversity: Diversity) -> Array:
    """Shape (lines, 2 ends, 2)."""
    return np.reshape((diversity.behavior_map or {}).get("lines", ()), (-1, 2, 2))


def _height_by_width(diversity: Diversity) -> float:
    if not len(lines := _lines(diversity)):
        return 0.8
    width, height = np.ptp(lines, axis=(0, 1))
    return float(np.clip(height / (width or 1), 0.3, 2))


def _draw_map(axes: Axes, diversity: Diversity) -> None:
    if not diversity.behavior_map:
        axes.set(xlabel="behavior[0]", ylabel="behavior[1]")
        return
    axes.add_collection(LineCollection(list(_lines(diversity)), colors=_INK, lw=1.3, zorder=3))
    label = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.8}
    for name, place in diversity.behavior_map.get("marks", {}).items():
        axes.plot(*place, "o", ms=7, mfc="none", mec=RED, mew=1.5, zorder=4)
        text = axes.annotate(name, place, (0, 6), textcoords="offset points", bbox=label)
        text.set(ha="center", color=RED, size=8, zorder=4)
    axes.margins(0.01)
    axes.yaxis.set_inverted(True)
    axes.set_aspect("equal")
    axes.set_axis_off()
