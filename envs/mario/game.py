"""What the two games share: spaces, level seeds, reports and pictures."""

from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...common.jit import Array, Primed, kernel
from ...common.random import below
from ..core import Task
from .arguments import GameArguments
from .controls import KEYBOARD_HELP, action_for_keyboard, action_space, output_names, press
from .enemy_motion import observe_enemy_motion
from .observation import input_names, observation_space, report
from .pixels import paint_games
from .scene import CELL, START, TICKS_PER_TIME_UNIT, Scene, empty_scene
from .scripts import hop

if TYPE_CHECKING:
    import pygame

MAX_TOTAL_COLUMNS = 2**25
"""Lanes times length: 1 GB of levels."""


class Game(Task):
    """A platform game. A subclass keeps `scene` up to date; all else is derived from that."""

    frames_per_second = 24
    arguments: GameArguments

    def __init__(
        self, num_lanes: int, given: GameArguments, columns: int, start: int = START
    ) -> None:
        if num_lanes * columns > MAX_TOTAL_COLUMNS:
            limit = MAX_TOTAL_COLUMNS // columns
            raise ValueError(f"num_envs must be at most {limit:,} here, got {num_lanes:,}")
        discrete = given.actions == "discrete"
        observed = given.view, given.motion, given.enemy_motion
        super().__init__(num_lanes, observation_space(*observed), action_space(discrete))
        self.arguments = given
        self.last_tick = given.time_limit * TICKS_PER_TIME_UNIT
        self.hints = {
            "return_range": (float(-start), float(CELL * columns - start)),
            "baseline": partial(hop, view=given.view, discrete=discrete),
            "input_names": input_names(*observed),
            "output_names": output_names(discrete),
            "keyboard": {
                "help": KEYBOARD_HELP,
                "action": partial(action_for_keyboard, discrete=discrete),
            },
        }
        types = {"x": float, "y": float, "distance": np.int64, "is_success": bool}
        self.infos = {key: np.zeros(num_lanes, dtype) for key, dtype in types.items()}
        self._outputs = self.observations, self.rewards, self.outcomes, *self.infos.values()
        self.level_seeds = self.infos["level_seed"] = np.zeros(num_lanes, np.int64)
        self.use(empty_scene(num_lanes, columns))

    def use(self, scene: Scene) -> None:
        """Play in these arrays from now on."""
        self.scene, given = scene, self.arguments
        sight = tuple(range(-(given.view // 2), given.view // 2 + 1)), given.motion, given.smooth
        self._press = Primed(press, self.actions, scene.players)
        self._observe = Primed(report, *scene[:3], *sight, *self._outputs)

    @abstractmethod
    def begin(self, lanes: Array, level: Any) -> None:
        """Set the scene to the start of the user's `level`, or if None of `level_seeds`."""

    @abstractmethod
    def advance(self, lanes: Array) -> None:
        """Play one tick with each player's `keys`."""

    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        options = options or {}
        if options.get("level_seed") is None:
            _draw_level_seeds(lanes, self.streams, self.level_seeds)
        else:
            self.level_seeds[lanes] = self._check_level_seeds(options["level_seed"])[lanes]
        self.begin(lanes, options.get("level"))
        self._report(lanes)

    def step(self, lanes: Array) -> None:
        self._press(lanes)
        self.advance(lanes)
        self._report(lanes)

    def paint(self, lanes: Array, frames: Array) -> None:
        paint_games(lanes, *self.scene[:3], frames)

    def draw(self, lane: int) -> pygame.Surface:
        from .picture import draw_game

        return draw_game(self.scene, lane, self.observations[lane], self.arguments)

    def _report(self, lanes: Array) -> None:
        self._observe(lanes)
        if self.arguments.enemy_motion:
            observe_enemy_motion(lanes, *self.scene[:2], self.observations)

    def _check_level_seeds(self, given: Any) -> Array:
        seeds, shape = np.asarray(given), self.level_seeds.shape
        whole = seeds.dtype.kind in "iu" and seeds.shape in ((), shape)
        if not whole or seeds.min() < -(2**31) or seeds.max() >= 2**31:
            raise ValueError(
                "level_seed must be a whole number of 32 bits, from -2**31 to 2**31 - 1, "
                f"or a list with one for each of the {shape[0]} envs; got {given!r:.60}"
            )
        return np.broadcast_to(seeds, shape)


@kernel
def _draw_level_seeds(lanes: Array, streams: Array, level_seeds: Array) -> None:
    for lane in lanes:
        level_seeds[lane] = below(streams, lane, 2**31)
