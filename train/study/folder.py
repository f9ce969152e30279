"""Takes a folder for a study, without replacing anything that could not be made again."""

import logging
import re
from itertools import chain, count, product
from pathlib import Path

from ...common.files import opens_with
from .record import Record
from .store import check_store

_DIVERSITY = ("behavior_spread", "topology_spread", "species", "behaviors")
_FIGURES = product(("curves", "sizes", "differences", *_DIVERSITY), ("png", "pdf"))
_TABLES = ("results", "curves", "summary", "comparisons", "diversity")
_FILES = [
    *map(".".join, _FIGURES),
    *(f"{name}.csv" for name in _TABLES),
    *("report.md", "runs.sqlite", "runs.sqlite-journal", "study.json"),
]


def take_folder(out: Path, record: Record) -> None:
    """Make `out` the folder of this study, or refuse. The caller holds its lock."""
    if opens_with(out / "config.json", "tweann-run"):
        raise ValueError(f"{out} holds a single run: choose another folder for the study")
    if opens_with(out / "study.json", "tweann-study"):
        _make_way(out, Record.read(out), record)
    else:
        for name in (name for name in _FILES if (out / name).exists()):
            raise ValueError(f"a study would replace {out / name}: choose another folder")
    check_store(out)
    record.write(out)


def _make_way(out: Path, earlier: Record, record: Record) -> None:
    before, now = (dict(map(_halves, chain(*one.cells or []))) for one in (earlier, record))
    if (release := earlier.versions.get("tweann")) != record.versions["tweann"]:
        kept = _set_aside(out, re.sub(r"[^\w.-]", "_", f"tweann-{release}"))
        _say(f"Another release's runs cannot be mixed with new ones. They are now in {kept}.")
    elif changed := sum(before.get(asked, basis) != basis for asked, basis in now.items()):
        _say(f"The code or the data has changed for {changed:,} of the cells, which start anew.")


def _set_aside(out: Path, name: str) -> Path:
    """The record goes last, so that a move that was cut short is finished the next time."""
    folders = (out / (name if number == 1 else f"{name}-{number}") for number in count(1))
    kept = next(folder for folder in folders if not (folder / "study.json").exists())
    kept.mkdir(exist_ok=True)
    for file in (file for file in _FILES if (out / file).exists()):
        (out / file).rename(kept / file)
    return kept


def _halves(key: str) -> tuple[str, str]:
    asked, _, basis = key.partition("/")
    return asked, basis


def _say(message: str) -> None:
    logging.getLogger("tweann").warning(message)
