"""A network as a diagram."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from ...agents.networks import Networks
from ...common.files import PathLike
from ...common.jit import Array
from ..layout import drawn_links, node_positions
from .style import AMBER, BLUE, GREEN, GREY, RED, figure

_MAX_LABELS, _MAX_STRESSED = 24, 40


def draw_network(network: Networks, path: PathLike) -> None:
    """Nodes in firing order from left to right; a link's width is its weight."""
    interface, places = network.interface, node_positions(network)
    links, strengths = drawn_links(network)
    colours = to_rgba_array([RED, BLUE])[(links.weights > 0).astype(int)]
    colours[:, 3] = (0.15 + 0.75 * strengths) * min(1, (150 / max(len(strengths), 1)) ** 0.3)
    # A few links to hidden nodes would be lost among the many that are direct.
    rare = links.delayed | (np.maximum(links.sources, links.targets) >= interface.first_hidden)
    if rare.sum() <= _MAX_STRESSED:
        colours[rare, 3], strengths[rare] = 1, np.maximum(strengths[rare], 0.3)
    curves = [
        _arc(places[source], places[target]) if delayed else places[[source, target]]
        for source, target, delayed in zip(links.sources, links.targets, links.delayed, strict=True)
    ]
    with figure(path, 7, 5.5) as drawing:
        axes = drawing.add_subplot(xlim=(-0.1, 1.17), ylim=(1.02, -0.02))
        axes.set_axis_off()
        styles = ["--" if delayed else "-" for delayed in links.delayed] or ["-"]
        lines = LineCollection(
            curves, colors=colours, linewidths=0.3 + 2 * strengths, linestyles=styles
        )
        axes.add_collection(lines)
        for name, start, stop, colour in [
            ("input", 0, interface.bias, GREY),
            ("bias", interface.bias, interface.first_output, "black"),
            ("hidden", interface.first_hidden, len(places), AMBER),
            ("output", interface.first_output, interface.first_hidden, GREEN),
        ]:
            crowd = interface.first_output if stop <= interface.first_output else stop - start
            size = np.clip(280 / max(crowd, 1), 1.5, 13)
            axes.plot(*places[start:stop].T, "o", ms=size, color=colour, mec="white", mew=size / 12)
            if name in ("input", "output"):
                for index in range(0, stop - start, -(-(stop - start) // _MAX_LABELS)):
                    x, y = places[start + index]
                    side = 1 if name == "output" else -1
                    axes.text(
                        x + side * (0.05 + 0.06 * (side > 0)),
                        y,
                        str(index),
                        ha="center",
                        va="center",
                    )
        keys = [("input", GREY), ("bias", "black"), ("hidden", AMBER), ("output", GREEN)]
        handles = [
            Line2D([], [], marker="o", ls="", color=colour, label=name) for name, colour in keys
        ]
        keys = [("positive", BLUE), ("negative", RED)]
        handles += [Line2D([], [], color=colour, label=name) for name, colour in keys]
        handles.append(Line2D([], [], color=GREY, ls="--", label="recurrent"))
        drawing.legend(handles=handles, loc="outside lower center", ncols=7, columnspacing=1.2)
        total, recurrent = len(network.links.weights), network.links.delayed.sum()
        title = f"hidden nodes: {network.hidden[0]}    links: {total} ({recurrent} recurrent)"
        shown = f", the strongest {len(strengths)} drawn" if len(strengths) < total else ""
        axes.set_title(title + shown)


def _arc(start: Array, end: Array) -> Array:
    """A bowed path, so that links back and forth stay apart; a loop where both ends meet."""
    t = np.linspace(0, 1, 24)[:, None]
    if (start == end).all():
        angle = 2 * np.pi * t
        return np.asarray(start + np.hstack([0.03 * (1 - np.cos(angle)), 0.035 * np.sin(angle)]))
    across = (end - start)[::-1] * [0.4, -0.4]
    return np.asarray(start + t * (end - start) + t * (1 - t) * across)
