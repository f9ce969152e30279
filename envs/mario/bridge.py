"""`MarioAI-v0`: the Java benchmark, whose host writes each game's scene into shared memory."""

import mmap
import tempfile
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from gymnasium.error import ResetNeeded
from pydantic import Field, Strict

from ...common.jit import Array
from . import scene
from .arguments import GameArguments
from .game import Game
from .jvm import Jvm, find_java, resolve_classpath

MAX_LANES = 8192
_RAW_TILES = {
    scene.COIN: [34],
    scene.GOAL: [-1],
    scene.BURIED: [-125, -109],
    scene.LEDGE: [-124, -123, -122, -76, -74],
    scene.GROUND: [-128, -127, -126, -112, -111, -110, 9],
    scene.TUBE: [10, 11, 26, 27],
    scene.CANNON: [14, 30, 46],
    scene.SPENT: [4],
    scene.BRICK: [16],
    scene.COIN_BLOCK: [17, 21],
    scene.POWER_BLOCK: [18, 22],
    scene.RICH_BLOCK: [23],
}


class BridgeArguments(GameArguments):
    """The arguments of `MarioAI-v0`."""

    difficulty: Annotated[int, Field(ge=0, le=4)] = 0
    """0 has walkers, and 1 adds gaps, shellbacks and wings. From 5 up no seed would fix a game."""
    classpath: str | Path | Annotated[list[str | Path], Strict(False)] | None = None
    """Jars, folders of jars or class folders. By default, `TWEANN_MARIO_CLASSPATH`."""


class Bridge(Game):
    """All lanes play in one JVM, which the first reset starts."""

    def __init__(self, num_lanes: int, **arguments: Any) -> None:
        given = BridgeArguments(**arguments)
        if num_lanes > MAX_LANES:
            raise ValueError(f"num_envs must be at most {MAX_LANES:,} here, got {num_lanes:,}")
        self._classpath = resolve_classpath(given.classpath)
        find_java()
        super().__init__(num_lanes, given, given.length)
        self.jvm: Jvm | None = None
        self._lanes, self._level_seeds = np.zeros((2, num_lanes), np.int32)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"jvm": None}  # a copy starts its own, and its episodes anew

    def begin(self, lanes: Array, level: Any) -> None:
        if level is not None:
            raise ValueError("MarioAI-v0 plays only its own levels: give `level` to Platformer-v0")
        if not self._is_running():
            self._start()
        given = self.arguments
        flags = f"-vis off -mm 0 -ld {given.difficulty} -ll {given.length} -tl {given.time_limit}"
        self._level_seeds[lanes] = self.level_seeds[lanes]
        self._call("reset", lanes, flags, given.enemies)

    def advance(self, lanes: Array) -> None:
        if not self._is_running() or not self.scene.players["columns"][lanes].all():
            raise ResetNeeded("this episode's JVM is gone: reset() every env before step()")
        self._call("step", lanes)

    def close(self) -> None:
        if self.jvm:
            self.jvm.close()

    def _is_running(self) -> bool:
        return self.jvm is not None and self.jvm.close.alive

    def _call(self, method: str, lanes: Array, *arguments: Any) -> None:
        assert self.jvm is not None
        if len(lanes):
            self._lanes[: len(lanes)] = lanes
            self.jvm.call(method, len(lanes), *arguments)

    def _start(self) -> None:
        """Start a JVM, and move the arrays that it reads and writes into a file that both map."""
        jvm = Jvm(self._classpath)
        jvm.call("load", len(self._lanes))
        arrays = {"lanes": self._lanes, "level_seeds": self._level_seeds} | self.scene._asdict()
        *starts, size = accumulate((array.nbytes for array in arrays.values()), initial=0)
        places = dict(zip(arrays, starts, strict=True))
        with tempfile.NamedTemporaryFile(prefix="tweann-") as file:  # the maps outlive the name
            file.truncate(size)
            memory = mmap.mmap(file.fileno(), size)
            jvm.call("share", file.name, self._layout(places), _tile_table())
        self._lanes, self._level_seeds, *parts = (
            np.ndarray(array.shape, array.dtype, memory, places[name])
            for name, array in arrays.items()
        )
        self.use(scene.Scene(*parts))
        self.jvm = jvm

    def _layout(self, places: dict[str, int]) -> str:
        numbers = places | {
            "rows": scene.ROWS,
            "length": self.arguments.length,
            "max_creatures": scene.MAX_CREATURES,
            "last_tick": self.last_tick,
            "playing": scene.PLAYING,
            "won": scene.WON,
            "lost": scene.LOST,
            "timed_out": scene.TIMED_OUT,
        }
        for name, record in (("player", scene.PLAYER), ("creature", scene.CREATURE)):
            numbers[name] = record.itemsize
            numbers |= {f"{name}.{key}": field[1] for key, field in (record.fields or {}).items()}
        return "\n".join(f"{name}={number}" for name, number in numbers.items())


def _tile_table() -> bytes:
    """Our tile for each of the benchmark's, by unsigned byte. The rest are scenery."""
    table = np.full(256, scene.EMPTY, np.uint8)
    for tile, raw_tiles in _RAW_TILES.items():
        table[raw_tiles] = tile
    return table.tobytes()
