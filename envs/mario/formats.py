"""The formats of levels as text: what their symbols mean, and how to tell them apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from .scene import (
    BITER,
    BRICK,
    CANNON,
    COIN,
    COIN_BLOCK,
    EMPTY,
    GOAL,
    GROUND,
    LEDGE,
    POWER_BLOCK,
    ROWS,
    SHELLBACK,
    SPENT,
    TUBE,
    WALKER,
    WARY_SHELLBACK,
    WINGS,
)

FormatName = Literal["tweann", "vglc", "framework"]


class Meaning(NamedTuple):
    """What a symbol puts in its cell."""

    tile: int = EMPTY
    enemy: int = 0
    approximation: str = ""
    """How this falls short of what the symbol stands for, if it does."""


def _tiles(tiles: Mapping[str, int], approximation: str = "") -> dict[str, Meaning]:
    return {s: Meaning(tile, 0, approximation) for group, tile in tiles.items() for s in group}


def _enemies(symbols: str, approximation: str = "") -> dict[str, Meaning]:
    """From the symbols of a walker, a shellback and a wary one. Capitals have wings."""
    return {
        case(symbol): Meaning(EMPTY, kind + wings, approximation)
        for symbol, kind in zip(symbols, (WALKER, SHELLBACK, WARY_SHELLBACK), strict=False)
        for case, wings in ((str.lower, 0), (str.upper, WINGS))
    }


TILE_SYMBOLS = ".oG+-#TC#B?MP"
"""Ours, by tile number. A spent block is as good as ground."""
_OURS = (
    _tiles({symbol: TILE_SYMBOLS.index(symbol) for symbol in TILE_SYMBOLS} | {" ": EMPTY})
    | _enemies("wsr")
    | {"b": Meaning(TUBE, BITER)}
)
# The Framework's symbols extend the corpus's, and say more exactly what its two blocks hold.
_PUBLIC = _tiles(
    {"-": EMPTY, "X": GROUND, "S": BRICK, "?": POWER_BLOCK, "Q": COIN_BLOCK, "o": COIN}
    | {"<>[]": TUBE, "b": CANNON}
) | _tiles({"B": CANNON}, "cannons do not fire")
_VGLC = _PUBLIC | {
    "E": Meaning(EMPTY, WALKER, "enemies of unstated kind are walkers"),
    "x": Meaning(),  # marks a path in the annotated levels
}
_FRAMEWORK = (
    _PUBLIC
    | _tiles({"M|": EMPTY, "F": GOAL, "#": GROUND, "%": LEDGE, "D": SPENT, "tT": TUBE})
    | _tiles({"!C": COIN_BLOCK, "@U": POWER_BLOCK})
    | _enemies("gkr")
    | _enemies("y", "spiky enemies are walkers, which can be stomped")
    | _tiles({"L": COIN_BLOCK}, "extra lives are coins")
    | _tiles({"12": EMPTY}, "hidden blocks are left out")
    | {"E": Meaning(EMPTY, WALKER), "*": _PUBLIC["B"]}
)
FORMATS: dict[FormatName, dict[str, Meaning]] = {
    "tweann": _OURS,
    "vglc": _VGLC,
    "framework": _FRAMEWORK,
}


def recognise(lines: Sequence[str]) -> FormatName:
    """The format of these rows; if they are in none, the nearest, whose reader names the fault.

    `-` is a ledge to us and air to the others, so a wrong guess would load without complaint.
    """
    counts = Counter("".join(lines))
    unknown = {
        name: sum(count for symbol, count in counts.items() if symbol not in symbols)
        for name, symbols in FORMATS.items()
    }
    if "-" not in counts:
        return "tweann"
    if len(lines) > 2 and not counts["."] + counts[" "]:  # as ours, it would have no air
        if not unknown["tweann"] and len(lines) <= ROWS:
            raise ValueError(
                "cannot tell whether '-' is a ledge or empty in this level: "
                f"give level_format, one of {', '.join(FORMATS)}"
            )
        del unknown["tweann"]
    return min(unknown, key=unknown.__getitem__)
