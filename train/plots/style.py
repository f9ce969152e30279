"""The look of every figure, and how one is written."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...common.files import PathLike, replacing
from ...common.jit import Array

BLUE, RED, GREEN, AMBER, GREY = "#2f7ed8", "#e4572e", "#1b9e77", "#e6a100", "#6b7686"
COLOURS = (BLUE, RED, GREEN, AMBER, "#8e5bd0", "#d0589b", "#17a5b8", "#8c5a3c", "#7a9a01", GREY)
type SomeAxes = Axes | Sequence[Axes] | Array | None
FORMATS = ("png", "pdf", "svg")
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.titlesize": 10,
    "axes.formatter.useoffset": False,
    "font.size": 9,
    "grid.color": "#e9ecf1",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # labels are users' text
}


class _Figure(Figure):
    """A notebook shows it, though pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := BytesIO(), format="png")
        return image.getvalue()


def colour(index: int) -> str:
    """Of the curve with this number."""
    return COLOURS[index % len(COLOURS)]


def checked_axes(ax: SomeAxes, count: int) -> list[Axes]:
    """A caller's `ax` as a list, with one for each panel."""
    axes: list[Axes] = np.ravel(np.array(ax, object)).tolist()
    if len(axes) != count or not all(isinstance(each, Axes) for each in axes):
        raise ValueError(f"ax must be {count} matplotlib Axes, one a panel; got {ax!r:.80}")
    return axes


@contextmanager
def panels(
    path: PathLike | None,
    ax: SomeAxes,
    inches: tuple[float, float],
    count: int = 1,
    columns: int = 1,
    **grid: Any,
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure and `count` axes: the caller's, or new ones. It is saved on exit, given a path."""
    suffix = Path(path or "").suffix.lower().removeprefix(".")
    if path is not None and suffix not in FORMATS:
        raise ValueError(f"a figure's name must end in .png, .pdf or .svg, got {path}")
    with mpl.rc_context(_STYLE):
        if ax is None:
            drawing: Any = _Figure(inches, dpi=120, layout="constrained")
            cells = drawing.add_gridspec(-(-count // columns), columns, **grid)
            axes = [drawing.add_subplot(cells[index]) for index in range(count)]
        else:
            axes = checked_axes(ax, count)
            drawing = axes[0].figure.figure  # the whole one, also from a subfigure
        yield drawing, axes
        if path is not None:
            with replacing(path) as file:
                drawing.savefig(file, format=suffix)
