"""`Platformer-v0`: the benchmark's rules as kernels, on levels of our own or the user's."""

from pathlib import Path
from typing import Any

from ...common.jit import Array, Primed
from .arguments import GameArguments
from .formats import FormatName
from .game import Game
from .generator import generate
from .levels import Level, load_level, read_level
from .rules import place_players, tick
from .scene import START


class PlatformerArguments(GameArguments):
    """The arguments of `Platformer-v0`."""

    level_file: str | Path | None = None
    """A level as text, played in every episode. It replaces `difficulty` and `length`."""
    level_format: FormatName | None = None
    """Ours, the VGLC's or the Mario-AI-Framework's. None tells them apart by their symbols."""


class Platformer(Game):
    """The built-in game."""

    def __init__(self, num_lanes: int, **arguments: Any) -> None:
        given = PlatformerArguments(**arguments)
        self._format = given.level_format
        if given.level_file is None:
            self._level = None
            super().__init__(num_lanes, given, given.length)
        else:
            self._level = level = load_level(given.level_file, self._format)
            super().__init__(num_lanes, given, len(level.tiles), level.start[0])
        self._tick = Primed(tick, *self.scene, self.last_tick)

    def begin(self, lanes: Array, level: Any) -> None:
        players, _, tiles, spawns = self.scene
        level = self._level if level is None else read_level(level, self._format)
        if level:
            self._lay_out(lanes, level)
        else:
            difficulty = self.arguments.difficulty
            generate(lanes, self.level_seeds, self.streams, players, tiles, spawns, difficulty)
        if not self.arguments.enemies:
            spawns[lanes] = 0
        place_players(lanes, players, *(level.start if level else (START, START)))

    def advance(self, lanes: Array) -> None:
        self._tick(lanes)

    def _lay_out(self, lanes: Array, level: Level) -> None:
        players, _, tiles, spawns = self.scene
        columns = len(level.tiles)
        if columns > tiles.shape[1]:
            raise ValueError(
                f"the level has {columns} columns and the env has room for {tiles.shape[1]}: "
                f"make it with length={columns}"
            )
        tiles[lanes, :columns], spawns[lanes, :columns] = level.tiles, level.spawns
        players["columns"][lanes] = columns
        players["exit_column"][lanes], players["exit_row"][lanes] = level.exit
