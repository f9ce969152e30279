"""Watching a policy play, in a window or as a GIF."""

from collections.abc import Iterator, Mapping
from math import ceil
from pathlib import Path
from typing import Any

import pygame
from PIL import Image

from ...agents import Policy
from ...common.files import PathLike, replacing
from ..evaluation import open_policy
from ..rollouts import EnvLike, Recipe
from .activity import WIDTH, ActivityPanel
from .episodes import Episodes
from .window import Pace, Window

_KEYS = "space: pause    right: step    up, down: speed    n: next episode    q: quit"
_SPEEDS = {"up": 2.0, "down": 0.5}
_MAX_GIF_SECONDS, _MAX_GIF_RATE = 600, 25


class _Show(Episodes):
    """A policy's episodes, each picture with the network's activity beside it."""

    def __init__(self, policy: Policy, recipe: Recipe, seed: int) -> None:
        super().__init__(recipe, seed)
        self._policy = policy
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
        width, height = scene.get_size()
        self._panel = self._panel or ActivityPanel(self._policy, max(height, 240))
        panel = self._panel.draw(self._policy.interface.flatten(self.observation)[0])
        surface = pygame.Surface((width + WIDTH, panel.get_height()))
        surface.blits([(scene, (0, 0)), (panel, (width, 0))])
        return surface


def watch(
    source: Policy | PathLike,
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    seed: int = 0,
    episodes: int | None = None,
) -> None:
    """Show episodes in a window, until it is closed. `source` and `env` are as for `evaluate`."""
    policy, recipe = open_policy(source, env, env_kwargs)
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
    source: Policy | PathLike,
    path: PathLike,
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    seed: int = 0,
    episodes: int = 1,
    seconds: float = 30,
) -> None:
    """Save episodes as a GIF of at most `seconds`. It needs no display."""
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"the recording's name must end in .gif, got {path}")
    if not 0 < seconds <= _MAX_GIF_SECONDS:
        raise ValueError(f"seconds must be above 0 and at most {_MAX_GIF_SECONDS}, got {seconds}")
    with _Show(*open_policy(source, env, env_kwargs), seed) as show, replacing(path) as file:
        stride = ceil(show.frame_rate / _MAX_GIF_RATE)

        def frames() -> Iterator[Image.Image]:
            show.begin()
            for _ in range(ceil(seconds * show.frame_rate)):
                if show.ended or show.steps % stride == 0:
                    picture = show.picture()
                    image = Image.frombytes(
                        "RGB", picture.get_size(), pygame.image.tobytes(picture, "RGB")
                    )
                    image = image.quantize(
                        method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE
                    )
                    image.info["duration"] = 1000 if show.ended else 1000 * stride / show.frame_rate
                    yield image
                if show.ended and show.seed - seed + 1 >= episodes:
                    return
                show.advance()

        images = frames()
        next(images).save(file, "GIF", save_all=True, append_images=images, loop=0)
