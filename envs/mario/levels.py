"""Levels as text, and in the form that `reset(options={"level": ...})` takes."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from textwrap import dedent
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, Strict, StrictInt

from ...common.jit import Array
from ...common.settings import Settings
from .formats import FORMATS, TILE_SYMBOLS, FormatName, Meaning, recognise
from .scene import BITER, CELL, GOAL, GROUND, LEDGE, MAX_COLUMNS, ROWS, SCREEN, START, Scene

_KINDS = sorted({meaning.enemy for meaning in FORMATS["tweann"].values()} - {0})
_MIN_COLUMNS, _MAX_PUBLIC_ROWS, _START_COLUMNS = SCREEN // CELL, 16, 6
_MAX_CHARACTERS = 2**20


class Level(NamedTuple):
    """A checked level. Its arrays are indexed [column, row]."""

    tiles: Array
    spawns: Array
    exit: tuple[int, int]
    start: tuple[int, int]
    """Of the player's feet, in pixels."""
    approximations: tuple[str, ...]
    """What its format says and the game cannot do, each with its count of cells."""


class _Description(Settings):
    grid: str | Annotated[list[str], Strict(False)]
    exit: Annotated[tuple[StrictInt, StrictInt], Strict(False)] | None = None
    spawns: Annotated[list[Annotated[tuple[int, int, int], Strict(False)]], Strict(False)] = Field(
        default=[], max_length=ROWS * MAX_COLUMNS
    )


def load_level(path: str | Path, level_format: FormatName | None = None) -> Level:
    """Read a level from a text file."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return read_level(file.read(_MAX_CHARACTERS + 1), level_format)
    except UnicodeDecodeError:
        raise ValueError(f"{path}: a level must be saved as UTF-8 text") from None
    except OSError as error:
        raise ValueError(f"{path}: cannot read the level: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def read_level(level: Any, level_format: FormatName | None = None) -> Level:
    """Check a level: its text, or a mapping with `grid` and perhaps `exit` and `spawns`."""
    if isinstance(level, str):
        level = {"grid": level}
    if not isinstance(level, Mapping):
        raise ValueError(f"a level must be text or a dict with a 'grid', got {level!r:.60}")
    given = _Description(**{key: level[key] for key in _Description.model_fields if key in level})
    text = given.grid if isinstance(given.grid, str) else "\n".join(given.grid)
    lines, first_number = _rows(text)
    name = level_format or recognise(lines)
    _check_rows(lines, first_number, name)
    read = _read_grid(lines, name)
    for kind, column, row in given.spawns:
        if kind not in _KINDS:
            raise ValueError(f"a spawn's kind must be in {_KINDS}, got {kind}")
        read.spawns[_inside(read.tiles, "a spawn", column, row)] = kind
    if read.approximations:
        warnings.warn(f"in this {name} level, {'; '.join(read.approximations)}", stacklevel=1)
    return read._replace(exit=_inside(read.tiles, "the exit", *(given.exit or read.exit)))


def describe_level(scene: Scene, lane: int) -> dict[str, Any]:
    """A lane's level in the form that `read_level` takes. Call it before the first step."""
    player = scene.players[lane]
    tiles, spawns = (cells[lane, : player["columns"]] for cells in (scene.tiles, scene.spawns))
    return {
        "grid": ["".join(TILE_SYMBOLS[tile] for tile in row) for row in tiles.T.tolist()],
        "exit": [int(player["exit_column"]), int(player["exit_row"])],
        "spawns": [[int(spawns[x, y]), x, y] for x, y in np.argwhere(spawns).tolist()],
    }


def _rows(text: str) -> tuple[list[str], int]:
    """The lines from the first to the last that is not blank, and the first one's number."""
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(f"a level's text must have at most {_MAX_CHARACTERS:,} characters")
    lines = dedent("\n".join(line.rstrip() for line in text.splitlines())).split("\n")
    used = [index for index, line in enumerate(lines) if line]
    if not used:
        raise ValueError("the level is empty")
    return lines[used[0] : used[-1] + 1], used[0] + 1


def _check_rows(lines: list[str], first_number: int, name: FormatName) -> None:
    symbols, is_ours = FORMATS[name], name == "tweann"
    columns, most_rows = max(map(len, lines)), ROWS if is_ours else _MAX_PUBLIC_ROWS
    for number, line in enumerate(lines, first_number):
        if unknown := set(line) - symbols.keys():
            cell = min(map(line.index, unknown))
            raise ValueError(
                f"line {number} of the level has {line[cell]!r} in cell {cell + 1}; "
                f"the symbols of the {name} format are {''.join(symbols)!r}"
            )
    for number, line in enumerate(lines, first_number):
        if len(line) < columns and not is_ours:
            raise ValueError(
                f"line {number} of the level has {len(line)} cells and another has {columns}; "
                f"in the {name} format all must be equally long"
            )
    if not _MIN_COLUMNS <= columns <= MAX_COLUMNS or len(lines) > most_rows:
        raise ValueError(
            f"a level must have {_MIN_COLUMNS} to {MAX_COLUMNS} columns and at most {most_rows} "
            f"rows, got {columns} and {len(lines)}"
        )


def _cells(lines: list[str], name: FormatName) -> Iterator[tuple[int, int, Meaning]]:
    """Each symbol's column, row and meaning. The last line is the bottom row."""
    for row, line in enumerate(lines, ROWS - len(lines)):
        for column, symbol in enumerate(line):
            yield column, row, FORMATS[name][symbol]


def _read_grid(lines: list[str], name: FormatName) -> Level:
    """Short lines are padded with empty cells, and missing rows are sky."""
    shape = max(map(len, lines)), ROWS
    tiles, spawns = np.zeros(shape, np.uint8), np.zeros(shape, np.int8)
    approximated: Counter[str] = Counter()
    for column, row, meaning in _cells(lines, name):
        if row >= 0:
            tiles[column, row], spawns[column, row] = meaning.tile, meaning.enemy
            approximated[meaning.approximation] += 1
        elif meaning != Meaning():
            approximated[f"the top row is left out, as the game has {ROWS}"] += 1
    notes = tuple(f"{note} ({count})" for note, count in approximated.items() if note)
    goal = min(np.argwhere(tiles == GOAL).tolist(), default=(len(tiles) - 1, ROWS - 1))
    if name == "tweann":
        return Level(tiles, spawns, (goal[0], goal[1]), (START, START), notes)
    _plant_biters(lines[-ROWS:], spawns)
    # These games end at the goal's column, at any height.
    return Level(tiles, spawns, (goal[0], ROWS - 1), _public_start(lines, tiles), notes)


def _plant_biters(lines: list[str], spawns: Array) -> None:
    """As in the Framework, one lives in the top left cell of each `T` tube that is two wide."""
    for index, line in enumerate(lines):
        for pair in re.finditer("[tT]{2}", line):
            is_top = index == 0 or lines[index - 1][pair.start()] not in "tT"
            if is_top and pair[0].startswith("T"):
                spawns[pair.start(), ROWS - len(lines) + index] = BITER


def _public_start(lines: list[str], tiles: Array) -> tuple[int, int]:
    """At the `M`, or on the lowest floor of the first columns: a drop could land on a ceiling."""
    rows = enumerate(lines, ROWS - len(lines))
    marks = [(line.index("M"), row) for row, line in rows if "M" in line]
    floors = np.argwhere((tiles[:, 1:] >= LEDGE) & (tiles[:, :-1] < GROUND)).tolist()
    if not marks and not floors:
        return START, START
    column, row = min(
        marks or floors,
        key=lambda at: (at[0] // _START_COLUMNS, -at[1], abs(at[0] - START // CELL)),
    )
    return column * CELL + CELL // 2, row * CELL + CELL - 1


def _inside(tiles: Array, what: str, column: int, row: int) -> tuple[int, int]:
    if not (0 <= column < len(tiles) and 0 <= row < ROWS):
        raise ValueError(
            f"{what} must be in columns 0 to {len(tiles) - 1} and rows 0 to {ROWS - 1}, "
            f"got column {column}, row {row}"
        )
    return column, row
