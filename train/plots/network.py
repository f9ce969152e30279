"""A network as a diagram."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ...agents.networks import Networks
from ...common.files import PathLike
from ...common.jit import Array
from ..layout import Layout
from ..run import Run
from ..sources import Source, find_policy
from .style import AMBER, BLUE, GREEN, GREY, RED, checked_axes, panels

_WIDTH, _HEIGHT, _MIN_WIDTH = 720.0, 540.0, 420
_PIXELS_PER_INCH, _FONT_SIZE = 100, 8
_INPUT, _BAND = "#2b3442", "#6b768618"


def draw_network(
    network: Networks | Source,
    path: PathLike | None = None,
    *,
    metadata: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Nodes in firing order from left to right, named by the env's `metadata` where it can.

    A link's width is its weight. A cell of a grid or layer is darker the more weight leaves it.
    """
    if isinstance(network, Run) and network.problem and metadata is None:
        metadata = network.problem.metadata
    network = network if isinstance(network, Networks) else find_policy(network).network
    if len(network) != 1:
        raise ValueError(f"a diagram shows one network, got a batch of {len(network)}")
    width, height, zoom = (_WIDTH, _HEIGHT, 1.0) if ax is None else _room(*checked_axes(ax, 1))
    layout = Layout(network, metadata or {}, width, height)
    top, bottom = layout.span()
    zoom *= 1 if ax is None else min(height / (bottom - top), 1)
    inches = (width + 30) / _PIXELS_PER_INCH, (bottom - top + 80) / _PIXELS_PER_INCH
    with panels(path, ax, inches) as (drawing, [axes]):
        colours = _node_colours(network)
        axes.add_collection(PolyCollection(layout.bands, facecolors=_BAND, zorder=0))
        _draw_blocks(axes, layout, colours, network)
        _draw_links(axes, layout, zoom)
        dots = layout.radii > 0
        diameters = 2 * layout.radii[dots]
        placing: dict[str, Any] = {
            "offsets": layout.places[dots],
            "offset_transform": axes.transData,
        }
        axes.add_collection(
            EllipseCollection(
                diameters, diameters, 0, units="xy", facecolors=colours[dots], zorder=3, **placing
            )
        )
        for text, x, y, align in layout.labels:
            axes.text(x, y, text, ha=align, va="center", fontsize=_FONT_SIZE * zoom)
        axes.set(xlim=(-2, layout.width + 2), ylim=(bottom, top), aspect="equal")
        axes.set_axis_off()
        axes.set_title(_title(network, len(layout.strengths)), fontsize=9 * zoom)
        key = _key(network, layout)
        axes.legend(
            handles=key,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            ncols=int(width // 90),
            markerscale=zoom,
            columnspacing=1,
            handlelength=1.4,
            handletextpad=0.4,
            fontsize=_FONT_SIZE * zoom,
        )
    return drawing


def _room(axes: Axes) -> tuple[float, float, float]:
    """The size to lay out for somebody's axes, and by how much text and lines must then shrink."""
    width, height = np.array(axes.bbox.size) / axes.figure.dpi * _PIXELS_PER_INCH
    zoom = min(width / _MIN_WIDTH, 1)
    return width / zoom, height / zoom, zoom


def _node_colours(network: Networks) -> Array:
    interface = network.interface
    counts = [interface.num_inputs, 1, interface.num_outputs, network.hidden[0]]
    return np.repeat(to_rgba_array([_INPUT, "#b4bcc9", GREEN, AMBER]), counts, axis=0)


def _draw_blocks(axes: Axes, layout: Layout, colours: Array, network: Networks) -> None:
    links, first_output = network.links, network.interface.first_output
    leaving = np.bincount(links.sources, np.abs(links.weights), len(colours))
    for nodes, left, top, cell in layout.blocks:
        # All inputs share one scale, so that grids compare.
        peers = leaving[: first_output - 1] if nodes.max() < first_output else leaving[nodes]
        shares = 0.12 + 0.8 * leaving[nodes, None] / (peers.max() or 1)
        image = 1 - shares * (1 - colours[nodes])
        image[..., 3] = nodes >= 0
        xs, ys = (
            start + cell * np.arange(count + 1)
            for start, count in zip((left, top), nodes.shape[::-1], strict=True)
        )
        extent = xs[0], xs[-1], ys[-1], ys[0]
        axes.imshow(image.clip(0, 1), extent=extent, interpolation="nearest", zorder=1)
        if cell >= 5:
            axes.vlines(xs, ys[0], ys[-1], "white", lw=0.7, zorder=1)
            axes.hlines(ys, xs[0], xs[-1], "white", lw=0.7, zorder=1)


def _draw_links(axes: Axes, layout: Layout, zoom: float) -> None:
    links, strengths = layout.links, layout.strengths
    colours = to_rgba_array([RED, BLUE])[(links.weights > 0).astype(int)]
    colours[:, 3] = 0.4 + 0.55 * strengths
    styles: Any = ["--" if delayed else "-" for delayed in links.delayed] or "-"
    widths = zoom * (0.6 + 1.8 * strengths**2)
    lines = LineCollection(layout.paths(), colors=colours, linewidths=widths, linestyles=styles)
    axes.add_collection(lines)
    in_blocks = layout.radii[links.sources] == 0
    xs, ys = layout.places[links.sources[in_blocks]].T
    axes.scatter(xs, ys, s=6 * zoom**2, c=colours[in_blocks], lw=0)


def _title(network: Networks, drawn: int) -> str:
    total, recurrent = len(network.links.weights), network.links.delayed.sum()
    title = f"hidden nodes: {network.hidden[0]:,}    links: {total:,} ({recurrent:,} recurrent)"
    is_whole = drawn == np.count_nonzero(network.links.weights)
    return title if is_whole else f"{title}, {drawn} strong ones drawn"


def _key(network: Networks, layout: Layout) -> list[Artist]:
    def line(label: str, colour: str, style: str = "-", marker: str = "") -> Artist:
        return Line2D([], [], color=colour, ls=style, marker=marker, label=label)

    entries = [
        (line("input", _INPUT, "", "o"), True),
        (line("hidden", AMBER, "", "o"), network.hidden[0]),
        (line("output", GREEN, "", "o"), True),
        (line("positive", BLUE), True),
        (line("negative", RED), True),
        (line("recurrent", GREY, "--"), network.links.delayed.any()),
        (Patch(facecolor=_BAND, label="many links"), layout.bands),
        (line("darker: more weight", GREY, "", "s"), layout.blocks),
    ]
    return [entry for entry, is_used in entries if is_used]
