"""The figures of a study's report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ...common.files import PathLike, unless_held
from ..diversity import SPREADS
from ..plots.bands import Band, average
from ..plots.diversity import draw_behaviors, draw_species
from ..plots.study import draw_bands, draw_differences
from ..trainer import Row
from .columns import factor_columns
from .plan import Study
from .record import Record, measure_of
from .store import Store, open_store

REMEDY = "close it and run `tweann report`"
MAX_PANELS = 24


def draw_figures(record: Record, store: Store, out: Path, comparisons: list[Row]) -> list[str]:
    """Curves where the conditions are few, and a map of the differences where they form a grid.

    Each is written as PNG and as PDF. Return the names of the former.
    """
    study = record.study
    figures: dict[str, Callable[[Path], Figure]] = {}
    varied = _grid_axes(study)
    against_first = [row for row in comparisons if row["against"] == study.names[0]]
    if len(varied) > 1 and against_first:
        figures["differences"] = partial(draw_differences, against_first, varied)
    if len(study.conditions) <= MAX_PANELS:
        x = "env_steps" if study.max_steps else "episodes"
        figures["curves"] = _bands(record, store, x)
        figures["sizes"] = _bands(record, store, x, "links")
        figures |= _diversity_figures(record, store, x)
    for name, draw in figures.items():
        for suffix in ("png", "pdf"):
            with unless_held(REMEDY):
                draw(out / f"{name}.{suffix}")
    return [f"{name}.png" for name in figures]


def draw_study(folder: PathLike, path: PathLike | None = None, *, x: str = "episodes") -> Figure:
    """A study's learning curves: a panel for each condition, a band for each agent."""
    record = Record.read(Path(folder))
    if (count := len(record.study.conditions)) > MAX_PANELS:
        raise ValueError(f"a figure holds {MAX_PANELS} conditions, not {count:,}: see curves.csv")
    with open_store(Path(folder)) as store:
        record.check_has_runs(store)
        return _bands(record, store, x)(path)


def _bands(
    record: Record, store: Store, x: str, column: str | None = None
) -> Callable[[PathLike | None], Figure]:
    """Draws a column, by default the tests with the baselines."""
    study, baselines = record.study, [] if column else record.baselines
    groups = dict(zip(map(str, study.conditions), record.finished(store), strict=True))
    cells = (cell for group in groups.values() for cell in group.values())
    scored = all(measure_of(cell) == "score" for cell in cells)
    column = column or ("test_score" if scored else "test_return")
    panels = {
        title: {
            name: average([store.curve(key) for key, _ in cell.values()], x, column)
            for name, cell in group.items()
        }
        for title, group in groups.items()
    }
    return partial(draw_bands, panels, study.names, column.replace("_", " "), baselines, x=x)


def _diversity_figures(record: Record, store: Store, x: str) -> dict[str, Callable[[Path], Figure]]:
    """Those that the runs have the data for. A speciation chart is of a cell's first run."""
    names = record.study.names
    bands: dict[str, dict[str, dict[str, Band]]] = {column: {} for column in SPREADS}
    charts, places = {}, {}
    for condition, cells in zip(record.study.conditions, record.finished(store), strict=True):
        for name, cell in cells.items():
            runs = [store.diversity(key) for key, _ in cell.values()]
            title = f"{name}, {condition}" if condition.factors else name
            for column, conditions in bands.items():
                if len((band := average([run.rows for run in runs], x, column)).x):
                    conditions.setdefault(str(condition), {})[name] = band
            if runs[0].has_species:
                charts[f"{title}, seed {min(cell)}"] = runs[0]
            if placed := [replace(run, rows=[]) for run in runs if run.has_places]:
                places[title] = placed
    figures: dict[str, Callable[[Path], Figure]] = {
        column: partial(draw_bands, conditions, names, column.replace("_", " "), [], x=x)
        for column, conditions in bands.items()
        if conditions
    }

    def columns(panels: int) -> int:
        """A row for each condition, where that is neither too narrow nor too wide."""
        each = panels // len(record.study.conditions)
        return each if 2 <= each <= 5 else 3

    if 0 < len(charts) <= MAX_PANELS:
        figures["species"] = partial(draw_species, charts, columns=columns(len(charts)))
    if 0 < len(places) <= MAX_PANELS:
        figures["behaviors"] = partial(draw_behaviors, places, columns=columns(len(places)))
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
