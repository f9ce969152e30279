"""Figures that compare agents over seeds."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from ...common.files import PathLike
from ...common.jit import Array
from .style import BLUE, GREY, RED, figure


class Band(NamedTuple):
    """A mean curve and its confidence band."""

    episodes: Array
    mean: Array
    margin: Array


def draw_bands(
    panels: Mapping[str, Mapping[str, Band]],
    agents: Sequence[str],
    label: str,
    baselines: Sequence[float | None],
    path: PathLike,
) -> None:
    """A panel for each condition, with a band for each agent."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = ceil(len(panels) / columns)
    with figure(path, max(3.3 * columns, 8), (3.6 if rows == 1 else 2.7) * rows + 0.4) as drawing:
        for index, (title, bands) in enumerate(panels.items()):
            axes = drawing.add_subplot(rows, columns, index + 1)
            axes.set_title(textwrap.fill(title, 42), fontsize=8.5)
            for name, (x, mean, _) in bands.items():
                axes.plot(x, mean, color=f"C{agents.index(name)}", lw=1.4)
            if baselines and (baseline := baselines[index]) is not None:
                axes.axhline(baseline, color=GREY, ls="--", lw=1)
            low, high = axes.get_ylim()
            for name, (x, mean, margin) in bands.items():
                colour = f"C{agents.index(name)}"
                axes.fill_between(x, mean - margin, mean + margin, color=colour, alpha=0.16, lw=0)
            room, (bottom, top) = (high - low) / 3, axes.get_ylim()
            axes.set_ylim(max(bottom, low - room), min(top, high + room))  # few seeds, wide bands
            axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5))
            axes.set_ylabel(label if index % columns == 0 else "")
            axes.set_xlabel("training episodes" if index + columns >= len(panels) else "")
        handles = [Line2D([], [], color=f"C{index}") for index in range(len(agents))]
        names = list(agents)
        if any(baseline is not None for baseline in baselines):
            handles.append(Line2D([], [], color=GREY, ls="--"))
            names.append("scripted")
        drawing.legend(handles, names, loc="outside upper center", ncols=min(len(names), 5))


def draw_differences(
    rows: Sequence[Mapping[str, Any]], varied: Mapping[str, Sequence[Any]], path: PathLike
) -> None:
    """Where each of two agents wins, over a grid of conditions.

    The first half of the factors runs down the map and the rest across, each nested in the last.
    """
    names = list(varied)
    sides = names[: len(names) // 2], names[len(names) // 2 :]
    down, across = (
        [_label(values) for values in product(*map(varied.__getitem__, side))] for side in sides
    )
    grid = np.full((len(down), len(across)), np.nan)
    with figure(
        path, 3 + 0.28 * min(max(len(across), 14), 60), 2.2 + 0.24 * min(max(len(down), 8), 60)
    ) as drawing:
        axes = drawing.add_subplot()
        marks: dict[str, list[tuple[int, int]]] = {"none": [], "black": []}
        for row in rows:
            y, x = (
                labels.index(_label(row[name] for name in side))
                for labels, side in zip((down, across), sides, strict=True)
            )
            grid[y, x] = row["difference"]
            if row["p"] < 0.05:
                marks["black" if row["p_holm"] < 0.05 else "none"].append((x, y))
        for (fill, points), text in zip(
            marks.items(), ["p < 0.05", "p < 0.05 after Holm's correction"], strict=True
        ):
            axes.plot(
                *np.reshape(points, (-1, 2)).T,
                "o",
                ms=4,
                mec="black",
                mfc=fill,
                mew=0.7,
                label=text,
            )
        colours = LinearSegmentedColormap.from_list("ahead", [BLUE, "white", RED]).with_extremes(
            bad="#dddddd"
        )
        image = axes.imshow(grid, cmap=colours, norm=CenteredNorm(), aspect="auto")
        for axis, labels, side, rule in [
            (axes.yaxis, down, sides[0], axes.axhline),
            (axes.xaxis, across, sides[1], axes.axvline),
        ]:
            axis.set_ticks(range(len(labels)), labels, fontsize=8)
            axis.set_label_text(", ".join(side))
            group = len(varied[side[-1]])
            for edge in range(group, len(labels), group):
                rule(edge - 0.5, color="#333333", lw=0.8)
        axes.tick_params("x", labelrotation=90 if len(sides[1]) > 1 else 0)
        axes.grid(False)
        agent, against = rows[0]["agent"], rows[0]["against"]
        drawing.colorbar(image, label=f"{agent} minus {against}", shrink=0.8)
        axes.set_title(f"Red: {agent} is ahead. Blue: {against} is ahead.")
        drawing.legend(loc="outside lower center", ncols=2)


def _label(values: Iterable[Any]) -> str:
    return ", ".join(map(str, values))
