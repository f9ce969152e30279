"""Learning curves of single runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from ..._files import PathLike
from .style import figure


def draw_curves(runs: Mapping[str, Sequence[Mapping[str, Any]]], path: PathLike) -> None:
    """Test results and network sizes against episodes, for runs' metrics by name."""
    scored = all("test_score" in rows[0] for rows in runs.values())
    with figure(path, 7, 5) as drawing:
        results, sizes = drawing.subplots(2, sharex=True, height_ratios=(5, 2))
        for name, rows in runs.items():
            tested = [row for row in rows if row["test_return"] is not None]
            values = _column(tested, "test_score" if scored else "test_return")
            marker = "o" if len(tested) < 30 else None
            (line,) = results.plot(
                _column(tested, "episodes"), values, marker=marker, ms=3, label=name
            )
            for key, label, dashes in [
                ("links", "links", "-"),
                ("hidden_nodes", "hidden nodes", ":"),
            ]:
                label = label if len(sizes.lines) < 2 else ""
                x, y = _column(rows, "episodes"), _column(rows, key)
                sizes.plot(x, y, dashes, color=line.get_color(), marker=marker, ms=2, label=label)
        results.set_ylabel(f"test {'score' if scored else 'return'} of each generation's best")
        results.legend(results.lines, runs, loc="lower right")
        sizes.set(xlabel="training episodes", ylabel="size")
        sizes.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 0.95))
        sizes.xaxis.set_major_formatter(EngFormatter(sep=""))
        sizes.yaxis.set_major_locator(MaxNLocator(4, integer=True))


def _column(rows: Sequence[Mapping[str, Any]], key: str) -> Any:
    return np.array([row[key] for row in rows], float)
