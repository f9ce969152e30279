"""Rows of figures as CSV files."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..common.files import reading, replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_table(path: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """Replace a CSV file. Missing values are left empty."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(_as_text, columns))
        writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)
        text.detach()


def read_numbers(path: Path) -> list[dict[str, Any]]:
    """Read a table that holds only numbers. Empty cells become None."""
    with reading(path, "table"), path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        return [{key: _as_number(cell) for key, cell in row.items()} for row in rows]


def _as_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _as_number(cell: Any) -> float | None:
    if not isinstance(cell, str):
        raise ValueError("a row does not have one cell for each column")
    return None if not cell else int(cell) if cell.isdigit() else float(cell)
