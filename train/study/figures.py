"""The figures of a study's report."""

from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from ..plots.study import Band, draw_bands, draw_differences
from ..statistics import mean_and_margin
from ..trainer import Row
from .columns import factor_columns
from .plan import Study
from .record import Finished, Record, measure_of
from .store import Store

REMEDY = "close it and run `tweann report`"
_MAX_PANELS, _CURVE_POINTS = 24, 100


def draw_figures(record: Record, store: Store, out: Path, comparisons: list[Row]) -> list[str]:
    """Curves where the conditions are few, and a map of the differences where they form a grid."""
    study, baselines = record.study, record.baselines
    figures = []
    varied = _grid_axes(study)
    pair = [row for row in comparisons if [row["against"], row["agent"]] == study.names[:2]]
    if len(varied) > 1 and pair:
        draw_differences(pair, varied, out / "differences.png")
        figures.append("differences.png")
    if len(study.conditions) <= _MAX_PANELS:
        cells = dict(zip(map(str, study.conditions), record.finished(store), strict=True))
        scored = all(
            measure_of(cell) == "score" for group in cells.values() for cell in group.values()
        )
        for file, column, lines in [
            ("curves.png", "test_score" if scored else "test_return", baselines),
            ("sizes.png", "links", []),
        ]:
            panels = {
                title: {name: _band(store, cell, column) for name, cell in group.items()}
                for title, group in cells.items()
            }
            draw_bands(panels, study.names, column.replace("_", " "), lines, out / file)
            figures.append(file)
    return figures


def _grid_axes(study: Study) -> dict[str, list[Any]]:
    """The factors that span the conditions. Cases are one, if a single value tells them apart."""
    axes = factor_columns(study.vary.env_kwargs, study.vary.settings)
    for key in study.cases[0].factors:
        values = [case.factors.get(key) for case in study.cases]
        if None not in values and len(set(map(str, values))) == len(values):
            axes = {key: values} | axes
            break
    spanned = prod(map(len, axes.values())) == len(study.conditions)
    return {key: values for key, values in axes.items() if len(values) > 1 and spanned}


def _band(store: Store, cell: Finished, column: str) -> Band:
    """Runs test at different episode counts, so each is interpolated to common ones."""
    curves = [
        np.array([[row["episodes"], row[column]] for row in store.curve(key)]).T
        for key, _ in cell.values()
    ]
    episodes = np.linspace(
        min(x[0] for x, _ in curves), max(x[-1] for x, _ in curves), _CURVE_POINTS
    )
    return Band(
        episodes, *mean_and_margin(np.array([np.interp(episodes, x, y) for x, y in curves]))
    )
