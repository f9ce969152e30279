"""A study's tables and figures. It reads one condition at a time, so memory stays flat."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from ...common.files import unless_held, write_text
from .. import diversity
from ..statistics import holm, mean_and_margin, paired_p_value
from ..tables import write_table
from ..trainer import Row
from .columns import COSTS, CURVE, OWN_METRICS, RESULTS, factor_columns, own_column
from .figures import MAX_PANELS, REMEDY, draw_figures
from .plan import Condition, Study
from .record import Finished, Record, measure_of
from .store import Store

_MAX_LISTED = 100


def write_report(
    record: Record, store: Store, out: Path, failures: list[str]
) -> tuple[list[Row], list[Row]]:
    """Write the CSV files, the figures and `report.md`. Return the summary and the comparisons."""
    study = record.study
    factors = list({key: None for condition in study.conditions for key in condition.factors})
    summary: list[Row] = []
    comparisons: list[Row] = []
    extra: dict[str, None] = {}  # the columns of tests on other envs
    own: dict[str, str] = {}  # the column of each metric that agents report
    for condition, baseline, cells in zip(
        study.conditions, record.baselines, record.finished(store), strict=True
    ):
        for name, cell in cells.items():
            extra |= {key: None for _, row in cell.values() for key in row if " on " in key}
            metrics = (key for _, row in cell.values() for key in row.get(OWN_METRICS, ()))
            own |= {key: own_column(key, factors) for key in metrics}
            label = _label(study, condition, name, factors)
            summary.append(label | _summarise(cell) | {"baseline": baseline})
        for (first, a), (second, b) in combinations(cells.items(), 2):
            if a.keys() & b.keys():
                label = _label(study, condition, second, factors)
                comparisons.append(label | {"against": first} | _compare(b, a))
    for row, p_value in zip(
        comparisons, holm(np.array([row["p"] for row in comparisons])), strict=True
    ):
        row["p_holm"] = float(p_value)

    def runs() -> Iterator[tuple[Row, str, Row]]:
        for condition, cells in zip(study.conditions, record.finished(store), strict=True):
            for name, cell in cells.items():
                label = _label(study, condition, name, factors)
                yield from ((label | {"seed": seed}, *run) for seed, run in cell.items())

    def write(name: str, rows: Iterable[Row], columns: list[str]) -> None:
        with unless_held(REMEDY):
            write_table(out / f"{name}.csv", rows, columns)

    def own_part(row: Row) -> Row:
        return {column: row.get(metric) for metric, column in own.items()}

    naming = [*factors, "agent", "seed"]
    results = (label | row | own_part(row.get(OWN_METRICS, {})) for label, _, row in runs())
    write("results", results, [*naming, *RESULTS, *extra, *COSTS, *own.values()])
    points = (row | label | own_part(row) for label, key, _ in runs() for row in store.curve(key))
    write("curves", points, [*naming, *CURVE, *own.values()])
    if len(study.conditions) <= MAX_PANELS and own.keys() & diversity.SPREADS:
        generations = (label | row for label, key, _ in runs() for row in store.diversity(key).rows)
        write("diversity", generations, [*naming, *diversity.COLUMNS])
    tables = {
        name: [_rounded(row, factors) for row in rows]
        for name, rows in [("summary", summary), ("comparisons", comparisons)]
    }
    for name, rows in tables.items():
        write(name, rows, _columns(rows, factors))

    figures = draw_figures(record, store, out, comparisons) if summary else []
    with unless_held(REMEDY):
        write_text(out / "report.md", _page(record, tables, factors, figures, failures))
    return summary, comparisons


def _label(study: Study, condition: Condition, agent: str, factors: list[str]) -> Row:
    """The values of the factors as they ran, whichever part of the study set them."""
    config = study.config(condition, study.agents[study.names.index(agent)], study.first_seed)
    ran = factor_columns(config.env_kwargs, config.settings)
    ran |= factor_columns(condition.env_kwargs, {k: config.settings[k] for k in condition.settings})
    return {name: ran[name] for name in factors if name in ran} | {"agent": agent}


def _summarise(cell: Finished) -> Row:
    rows, measure = [row for _, row in cell.values()], measure_of(cell)
    values = np.array([row[measure] for row in rows])
    mean, margin = map(float, mean_and_margin(values))
    figures = {"runs": len(rows), "measure": measure, "mean": mean, "low": mean - margin}
    figures |= {"high": mean + margin, "median": float(np.median(values))}
    for key in rows[0]:
        known = [row[key] for row in rows if row.get(key) is not None]
        if known and (key in (*RESULTS, "episodes") or " on " in key) and key != measure:
            figures[key] = float(np.mean(known))
    return figures


def _compare(cell: Finished, against: Finished) -> Row:
    measure = measure_of(cell)
    seeds = sorted(cell.keys() & against.keys())
    differences = np.array([cell[seed][1][measure] - against[seed][1][measure] for seed in seeds])
    mean, margin = map(float, mean_and_margin(differences))
    interval = {"difference": mean, "low": mean - margin, "high": mean + margin}
    return {"pairs": len(seeds), **interval, "p": paired_p_value(differences)}


def _columns(rows: list[Row], factors: list[str]) -> list[str]:
    return list(
        dict.fromkeys([*factors, *(key for row in rows for key in row if row[key] is not None)])
    )


def _rounded(row: Row, factors: list[str]) -> Row:
    return {
        key: float(f"{value:.5g}") if isinstance(value, float) and key not in factors else value
        for key, value in row.items()
        if value == value
    }


def _page(
    record: Record,
    tables: dict[str, list[Row]],
    factors: list[str],
    figures: list[str],
    failures: list[str],
) -> str:
    study, release = record.study, _escaped(record.versions.get("tweann"))
    lines = [
        f"# {_escaped(study.title or study.env_name)}\n",
        f"{sum(row['runs'] for row in tables['summary']):,} of {study.total:,} runs have "
        f"finished, with tweann {release}. "
        "`low` and `high` bound 95% t intervals over seeds. A difference is `agent` minus "
        "`against`, paired by seed; `p` is raw, and `p_holm` is corrected for all comparisons.\n",
        *(f"![{name.removesuffix('.png')}]({name})\n" for name in figures),
    ]
    for name, rows in tables.items():
        if rows:
            columns = _columns(rows, factors)
            grid: list[list[Any]] = [
                columns,
                *([row.get(key) for key in columns] for row in rows[:_MAX_LISTED]),
            ]
            table = ["| " + " | ".join(map(_escaped, cells)) + " |" for cells in grid]
            table.insert(1, "|---" * len(columns) + "|")
            lines += [
                f"## {name.title()}\n",
                *table,
                f"\nAll {len(rows):,} rows are in `{name}.csv`.\n",
            ]
    if failures:
        lines += [
            f"## Failed: {len(failures):,}\n",
            *(f"- {_escaped(failure)}" for failure in failures[:_MAX_LISTED]),
        ]
    return "\n".join(lines) + "\n"


def _escaped(value: Any) -> str:
    text = " ".join(("" if value is None else str(value)).split())
    return re.sub(r"([\\`*\[\]<>|&$!]|\b_|_\b)", r"\\\1", text)
