"""The look of every figure, and how one is written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ...common.files import PathLike, replacing

BLUE, RED, GREEN, AMBER, GREY = "#2f7ed8", "#e4572e", "#1b9e77", "#e6a100", "#6b7686"
FORMATS = ("png", "pdf", "svg")
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=[BLUE, RED, GREEN, AMBER, "#8e5bd0", "#d0589b", GREY]),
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


@contextmanager
def figure(path: PathLike, width: float, height: float) -> Iterator[Figure]:
    """A figure of that size in inches, saved on exit in the format that the path names."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise ValueError(f"a figure's name must end in .png, .pdf or .svg, got {path}")
    with mpl.rc_context(_STYLE):
        drawing = Figure((width, height), dpi=120, layout="constrained")
        yield drawing
        with replacing(path) as file:
            drawing.savefig(file, format=suffix)
