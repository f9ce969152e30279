"""Learning curves of single runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from ...common.files import PathLike
from .style import figure


def draw_curves(runs: Mapping[str, Sequence[Mapping[str, Any]]], path: PathLike) -> None:
    """Test results and network sizes against episodes, for runs' metrics by name."""
    scored = all("test_score" in rows[0] for rows in runs.values())
    with figure(path, 7, 5.5) as drawing:
        panels = drawing.subplots(3, sharex=True, height_ratios=(4, 1, 1))
        for axes, key in zip(
            panels,
            ("test_score" if scored else "test_return", "links", "hidden_nodes"),
            strict=True,
        ):
            for rows in runs.values():
                points = np.array(
                    [(row["episodes"], row[key]) for row in rows if row[key] is not None]
                )
                axes.plot(
                    *points.reshape(-1, 2).T, marker="o" if len(points) < 30 else "", ms=3, lw=1.3
                )
            axes.set_ylabel(key.replace("_", " "))
        for axes in panels[1:]:
            axes.yaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
        panels[0].set_title("Each generation's best network")
        panels[0].legend(panels[0].lines, runs, loc="lower right")
        panels[-1].set_xlabel("training episodes")
        panels[-1].xaxis.set_major_formatter(EngFormatter(sep=""))
        drawing.align_ylabels()
