"""Levels as text, and in the form that `reset(options={"level": ...})` takes."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import dedent
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, Strict, StrictInt

from ...common.jit import Array
from ...common.settings import Settings
from .scene import (
    BITER,
    CELL,
    EMPTY,
    GOAL,
    MAX_COLUMNS,
    ROWS,
    SCREEN,
    SHELLBACK,
    TUBE,
    WALKER,
    WARY_SHELLBACK,
    WINGS,
    Scene,
)

_SYMBOLS = ".oG+-#TC#B?MP"  # by tile number; a spent block is as good as ground
_TILES = {symbol: _SYMBOLS.index(symbol) for symbol in _SYMBOLS} | {" ": EMPTY}
_ENEMIES = {
    "w": WALKER,
    "s": SHELLBACK,
    "r": WARY_SHELLBACK,
    "W": WALKER + WINGS,
    "S": SHELLBACK + WINGS,
    "R": WARY_SHELLBACK + WINGS,
    "b": BITER,
}
_MIN_COLUMNS = SCREEN // CELL
_MAX_CHARACTERS = 2**20


class Level(NamedTuple):
    """A checked level. Its arrays are indexed [column, row]."""

    tiles: Array
    spawns: Array
    exit: tuple[int, int]


class _Description(Settings):
    grid: str | Annotated[list[str], Strict(False)]
    exit: Annotated[tuple[StrictInt, StrictInt], Strict(False)] | None = None
    spawns: Annotated[list[Annotated[tuple[int, int, int], Strict(False)]], Strict(False)] = Field(
        default=[], max_length=ROWS * MAX_COLUMNS
    )


def load_level(path: str | Path) -> Level:
    """Read a level from a text file."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return read_level(file.read(_MAX_CHARACTERS + 1))
    except UnicodeDecodeError:
        raise ValueError(f"{path}: a level must be saved as UTF-8 text") from None
    except OSError as error:
        raise ValueError(f"{path}: cannot read the level: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def read_level(level: Any) -> Level:
    """Check a level: its text, or a mapping with `grid` and perhaps `exit` and `spawns`."""
    if isinstance(level, str):
        level = {"grid": level}
    if not isinstance(level, Mapping):
        raise ValueError(f"a level must be text or a dict with a 'grid', got {level!r:.60}")
    given = _Description(**{key: level[key] for key in _Description.model_fields if key in level})
    text = given.grid if isinstance(given.grid, str) else "\n".join(given.grid)
    tiles, spawns = _read_grid(text)
    for kind, column, row in given.spawns:
        if kind not in _ENEMIES.values():
            raise ValueError(f"a spawn's kind must be in {sorted(_ENEMIES.values())}, got {kind}")
        spawns[_inside(tiles, "a spawn", column, row)] = kind
    goals = np.argwhere(tiles == GOAL).tolist()
    column, row = given.exit or min(goals, default=(len(tiles) - 1, ROWS - 1))
    return Level(tiles, spawns, _inside(tiles, "the exit", column, row))


def describe_level(scene: Scene, lane: int) -> dict[str, Any]:
    """A lane's level in the form that `read_level` takes. Call it before the first step."""
    player = scene.players[lane]
    tiles, spawns = (cells[lane, : player["columns"]] for cells in (scene.tiles, scene.spawns))
    return {
        "grid": ["".join(_SYMBOLS[tile] for tile in row) for row in tiles.T.tolist()],
        "exit": [int(player["exit_column"]), int(player["exit_row"])],
        "spawns": [[int(spawns[x, y]), x, y] for x, y in np.argwhere(spawns).tolist()],
    }


def _read_grid(text: str) -> tuple[Array, Array]:
    """Short lines are padded with empty cells, and missing rows are sky."""
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(f"a level's text must have at most {_MAX_CHARACTERS:,} characters")
    lines = dedent("\n".join(line.rstrip() for line in text.splitlines())).split("\n")
    used = [index for index, line in enumerate(lines) if line]
    if not used:
        raise ValueError("the level is empty")
    columns, rows = max(map(len, lines)), used[-1] - used[0] + 1
    if not _MIN_COLUMNS <= columns <= MAX_COLUMNS or rows > ROWS:
        raise ValueError(
            f"a level must have {_MIN_COLUMNS} to {MAX_COLUMNS} columns and at most {ROWS} rows, "
            f"got {columns} and {rows}"
        )
    tiles, spawns = np.zeros((columns, ROWS), np.uint8), np.zeros((columns, ROWS), np.int8)
    for index in used:
        row = ROWS - 1 - (used[-1] - index)
        for column, symbol in enumerate(lines[index]):
            if symbol in _ENEMIES:
                spawns[column, row] = _ENEMIES[symbol]
                tiles[column, row] = TUBE if _ENEMIES[symbol] == BITER else EMPTY
            elif symbol in _TILES:
                tiles[column, row] = _TILES[symbol]
            else:
                raise ValueError(
                    f"line {index + 1} of the level has {symbol!r} in cell {column + 1}; "
                    f"the symbols are the space and {''.join(_TILES).strip()}{''.join(_ENEMIES)}"
                )
    return tiles, spawns


def _inside(tiles: Array, what: str, column: int, row: int) -> tuple[int, int]:
    if not (0 <= column < len(tiles) and 0 <= row < ROWS):
        raise ValueError(
            f"{what} must be in columns 0 to {len(tiles) - 1} and rows 0 to {ROWS - 1}, "
            f"got column {column}, row {row}"
        )
    return column, row
