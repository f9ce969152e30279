"""A study's tables and figures. It reads one condition at a time, so memory stays flat."""

import re
from collections.abc import Iterator
from itertools import combinations
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from ...common.files import write_text
from ..plots.study import Band, draw_bands, draw_differences
from ..statistics import holm, mean_and_margin, paired_p_value
from ..tables import write_table
from ..trainer import Row
from .plan import Condition, Study
from .store import Store

_RESULTS = ["return", "score", "success_rate", "links", "hidden_nodes"]
_COSTS = ["generation", "episodes", "env_steps", "seconds"]
_MAX_PANELS, _MAX_LISTED, _CURVE_POINTS = 24, 100, 100

_Cell = dict[int, tuple[str, Row]]
"""The finished runs of one agent under one condition: each seed's key and result."""


def write_report(
    study: Study, baselines: list[float | None], store: Store, out: Path, failures: list[str]
) -> tuple[list[Row], list[Row]]:
    """Write the CSV files, the figures and `report.md`. Return the summary and the comparisons."""
    factors = list({key: None for condition in study.conditions for key in condition.factors})
    summary: list[Row] = []
    comparisons: list[Row] = []
    extra: dict[str, None] = {}  # the columns of tests on other envs
    for condition, baseline in zip(study.conditions, baselines, strict=True):
        cells = _cells(study, store, condition)
        for name, cell in cells.items():
            extra |= {key: None for _, row in cell.values() for key in row if " on " in key}
            summary.append(
                condition.factors | {"agent": name} | _summarise(cell) | {"baseline": baseline}
            )
        for (first, a), (second, b) in combinations(cells.items(), 2):
            if a.keys() & b.keys():
                comparisons.append(
                    condition.factors | {"agent": second, "against": first} | _compare(b, a)
                )
    for row, p_value in zip(
        comparisons, holm(np.array([row["p"] for row in comparisons])), strict=True
    ):
        row["p_holm"] = float(p_value)

    def runs(condition: Condition) -> Iterator[tuple[Row, str, Row]]:
        for name, cell in _cells(study, store, condition).items():
            for seed, (key, result) in cell.items():
                yield condition.factors | {"agent": name, "seed": seed}, key, result

    naming = [*factors, "agent", "seed"]
    results = (names | result for c in study.conditions for names, _, result in runs(c))
    write_table(out / "results.csv", results, [*naming, *_RESULTS, *extra, *_COSTS])
    points = (
        names | row
        for c in study.conditions
        for names, key, _ in runs(c)
        for row in store.curve(key)
    )
    curve_columns = [*_COSTS[:3], "best_fitness", "test_return", "test_score", *_RESULTS[3:]]
    write_table(out / "curves.csv", points, [*naming, *curve_columns])
    tables = {"summary": summary, "comparisons": comparisons}
    for name, rows in tables.items():
        write_table(out / f"{name}.csv", map(_rounded, rows), _columns(rows, factors))

    figures = _draw(study, baselines, store, out, comparisons) if summary else []
    write_text(out / "report.md", _page(study, tables, factors, figures, failures))
    return summary, comparisons


def _cells(study: Study, store: Store, condition: Condition) -> dict[str, _Cell]:
    cells: dict[str, _Cell] = {}
    for name, entrant in zip(study.names, study.agents, strict=True):
        for seed in study.seed_range:
            key = study.job(condition, entrant, seed).key
            if result := store.result(key):
                for env, figures in store.transfers(key).items():
                    result |= {
                        f"{figure} on {env}": value
                        for figure, value in figures.items()
                        if value is not None
                    }
                cells.setdefault(name, {})[seed] = key, result
    return cells


def _measure(cell: _Cell) -> str:
    """Scores compare across maps, so they are used where the env has them."""
    return "return" if any(row.get("score") is None for _, row in cell.values()) else "score"


def _summarise(cell: _Cell) -> Row:
    rows, measure = [row for _, row in cell.values()], _measure(cell)
    values = np.array([row[measure] for row in rows])
    mean, margin = map(float, mean_and_margin(values))
    figures = {"runs": len(rows), "measure": measure, "mean": mean, "low": mean - margin}
    figures |= {"high": mean + margin, "median": float(np.median(values))}
    for key in rows[0]:
        known = [row[key] for row in rows if row.get(key) is not None]
        if known and (key in (*_RESULTS, "episodes") or " on " in key) and key != measure:
            figures[key] = float(np.mean(known))
    return figures


def _compare(cell: _Cell, against: _Cell) -> Row:
    measure = _measure(cell)
    seeds = sorted(cell.keys() & against.keys())
    differences = np.array([cell[seed][1][measure] - against[seed][1][measure] for seed in seeds])
    mean, margin = map(float, mean_and_margin(differences))
    interval = {"difference": mean, "low": mean - margin, "high": mean + margin}
    return {"pairs": len(seeds), **interval, "p": paired_p_value(differences)}


def _draw(
    study: Study, baselines: list[float | None], store: Store, out: Path, comparisons: list[Row]
) -> list[str]:
    """Curves where the conditions are few, and a map of the differences where they form a grid."""
    figures = []
    varied = _grid_axes(study)
    pair = [row for row in comparisons if [row["against"], row["agent"]] == study.names[:2]]
    if len(varied) > 1 and pair:
        draw_differences(pair, varied, out / "differences.png")
        figures.append("differences.png")
    if len(study.conditions) <= _MAX_PANELS:
        cells = {str(condition): _cells(study, store, condition) for condition in study.conditions}
        scored = all(
            _measure(cell) == "score" for group in cells.values() for cell in group.values()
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
    axes = {**study.vary.env_kwargs, **study.vary.settings}
    for key in study.cases[0].factors:
        values = [case.factors.get(key) for case in study.cases]
        if None not in values and len(set(map(str, values))) == len(values):
            axes = {key: values} | axes
            break
    spanned = prod(map(len, axes.values())) == len(study.conditions)
    return {key: values for key, values in axes.items() if len(values) > 1 and spanned}


def _band(store: Store, cell: _Cell, column: str) -> Band:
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


def _columns(rows: list[Row], factors: list[str]) -> list[str]:
    return list(
        dict.fromkeys([*factors, *(key for row in rows for key in row if row[key] is not None)])
    )


def _rounded(row: Row) -> Row:
    return {
        key: float(f"{v:.5g}") if isinstance(v, float) else v for key, v in row.items() if v == v
    }


def _page(
    study: Study,
    tables: dict[str, list[Row]],
    factors: list[str],
    figures: list[str],
    failures: list[str],
) -> str:
    total = len(study.conditions) * len(study.agents) * study.seeds
    lines = [
        f"# {_escaped(study.title or study.env)}\n",
        f"{sum(row['runs'] for row in tables['summary']):,} of {total:,} runs have finished. "
        "`low` and `high` bound 95% t intervals over seeds. A difference is `agent` minus "
        "`against`, paired by seed; `p` is raw, and `p_holm` is corrected for all comparisons.\n",
        *(f"![{name.removesuffix('.png')}]({name})\n" for name in figures),
    ]
    for name, rows in tables.items():
        if rows:
            columns = _columns(rows, factors)
            grid: list[list[Any]] = [
                columns,
                *([_rounded(row).get(key) for key in columns] for row in rows[:_MAX_LISTED]),
            ]
            table = ["| " + " | ".join(map(_escaped, cells)) + " |" for cells in grid]
            table.insert(1, "|---" * len(columns) + "|")
            lines += [
                f"## {name.title()}\n",
                *table,
                f"\nAll {len(rows):,} rows are in `{name}.csv`.\n",
            ]
    if failures:
        lines += ["## Failed\n", *(f"- {_escaped(failure)}" for failure in failures)]
    return "\n".join(lines) + "\n"


def _escaped(value: Any) -> str:
    text = " ".join(("" if value is None else str(value)).split())
    return re.sub(r"([\\`*\[\]<>|&$!]|\b_|_\b)", r"\\\1", text)
