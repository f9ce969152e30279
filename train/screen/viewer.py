"""Watching a policy play, in a window or as a recording."""

import os
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any

import pygame

from ...agents import Policy
from ...common import art
from ...common.files import PathLike, replacing
from ..rollouts import EnvLike, Foreign, Problem, Wrappers
from ..sources import open_policy
from .activity import ActivityPanel
from .episodes import Episodes
from .recording import Frames, write_gif, write_mp4
from .window import Pace, Window

_KEYS = "space: pause    right: step    up, down: speed    n: next episode    q: quit"
_SPEEDS = {"up": 2.0, "down": 0.5}
_MAX_SECONDS, _MIN_PANEL_HEIGHT = 600, 260
_WRITERS = {".gif": (write_gif, 25), ".mp4": (write_mp4, 60)}
"""With the most frames a second of each."""


class _Show(Episodes):
    """A policy's episodes, with the activity of a network of ours beside each picture."""

    def __init__(self, policy: Policy | Foreign, recipe: Problem, seed: int) -> None:
        super().__init__(recipe, seed)
        self._policy, self._metadata = policy, recipe.metadata
        self._panel: ActivityPanel | None = None

    def begin(self) -> None:
        super().begin()
        self._policy.reset()
        self._action = self._policy(self.observation)

    def advance(self) -> None:
        """Take a step, or begin the next episode if this one is over."""
        if self.ended:
            self.begin()
        else:
            self.step(self._action)
            self._action = self._policy(self.observation)

    def picture(self) -> pygame.Surface:
        scene = super().picture()
        if not isinstance(self._policy, Policy):
            return scene
        height = max(scene.height, _MIN_PANEL_HEIGHT)
        self._panel = self._panel or ActivityPanel(self._policy, self._metadata, height)
        panel = self._panel.draw(self.observation, self._action)
        surface = pygame.Surface((scene.width + panel.width, panel.height))
        surface.fill(art.NIGHT)
        surface.blits([(scene, (0, (panel.height - scene.height) // 2)), (panel, (scene.width, 0))])
        return surface


def watch(
    source: Any,
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    wrappers: Wrappers | None = None,
    seed: int = 0,
    episodes: int | None = None,
) -> None:
    """Show episodes in a window, until it is closed. `source` and `env` are as for `evaluate`."""
    policy, recipe = open_policy(source, env, env_kwargs, wrappers)
    advice = "add --record FILE.gif to save an episode instead"
    with Window(recipe.name, advice) as window, _Show(policy, recipe, seed) as show:
        show.begin()
        pace, speed, paused, picture = Pace(show.frame_rate), 1.0, False, show.picture()
        while not window.closed:
            seconds, pressed = window.show(
                picture, f"{_KEYS}    {'paused' if paused else f'x{speed:g}'}"
            )
            for key in pressed:
                paused = (paused != (key == "space")) or key == "right"
                speed = min(max(speed * _SPEEDS.get(key, 1), 1 / 8), 256)
            pace.steps_per_second = show.frame_rate * speed
            steps = pressed.count("right") if paused else pace.due(seconds)
            if "n" in pressed:
                show.ended, steps = True, 1
            for _ in range(steps):
                if show.ended and show.seed - seed + 1 == episodes:
                    return
                show.advance()
                if show.ended:
                    pace.rest()
                    break
            picture = show.picture() if steps else picture


def record(
    source: Any,
    path: PathLike,
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    wrappers: Wrappers | None = None,
    seed: int = 0,
    episodes: int = 1,
    seconds: float = 30,
) -> None:
    """Save episodes as a .gif or .mp4 of at most `seconds` of play. It needs no display."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise ValueError(f"the recording's name must end in .gif or .mp4, got {path}")
    if not 0 < seconds <= _MAX_SECONDS:
        raise ValueError(f"seconds must be above 0 and at most {_MAX_SECONDS}, got {seconds}")
    if isinstance(source, str | os.PathLike) and Path(source).resolve() == Path(path).resolve():
        raise ValueError(f"the recording would replace the policy in {path}: give it another name")
    write, max_rate = _WRITERS[suffix]
    with (
        _Show(*open_policy(source, env, env_kwargs, wrappers), seed) as show,
        replacing(path) as file,
    ):
        stride = ceil(show.frame_rate / max_rate)

        def frames() -> Frames:
            show.begin()
            for _ in range(ceil(seconds * show.frame_rate)):
                if show.ended or show.steps % stride == 0:
                    yield show.picture(), show.ended
                if show.ended and show.seed - seed + 1 >= episodes:
                    return
                show.advance()

        write(file, frames(), show.frame_rate / stride)
