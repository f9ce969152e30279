"""A window with a caption line, that stays responsive at any pace of play."""

import os
from typing import Self

import pygame

from ...common import art
from ...common.window import LastingWindow

_CAPTION_HEIGHT, _CAPTION_SIZE, _MAX_REFRESHES = 28, 19, 60
_PAUSE_AT_END = 0.8  # seconds


class Window:
    """Shows pictures, and reads the keyboard."""

    def __init__(self, title: str, advice: str) -> None:
        """`advice` tells a user without a display what to do instead."""
        try:
            pygame.display.init()
            # SDL falls back on these by itself, and a user would wait for nothing.
            unseen = pygame.display.get_driver() in ("dummy", "offscreen")
        except pygame.error:
            unseen = True
        if not pygame.display.get_init() or (unseen and not os.environ.get("SDL_VIDEODRIVER")):
            raise ValueError(f"there is no display to open a window on: {advice}")
        self._window, self._clock = LastingWindow(title), pygame.time.Clock()
        self.held: set[str] = set()
        """The names of the keys that are down."""
        self.closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._window.close()

    def show(self, picture: pygame.Surface, caption: str) -> tuple[float, list[str]]:
        """Draw. Return the seconds since the last call, and the keys pressed in them."""
        width = max(picture.width, art.font(_CAPTION_SIZE).size(caption)[0] + 60)
        surface = self._window.canvas((width, picture.height + _CAPTION_HEIGHT))
        surface.blit(picture, (0, 0))
        middle = picture.height + _CAPTION_HEIGHT / 2
        art.write(surface, caption, _CAPTION_SIZE, art.MIST, midleft=(12, middle))
        self._window.flip()
        return self._clock.tick(_MAX_REFRESHES) / 1000, self._pressed()

    def _pressed(self) -> list[str]:
        pressed = []
        for event in pygame.event.get():
            if event.type == pygame.KEYDOWN:
                pressed.append(pygame.key.name(event.key))
                self.held.add(pressed[-1])
            elif event.type == pygame.KEYUP:
                self.held.discard(pygame.key.name(event.key))
            self.closed |= event.type in (pygame.QUIT, pygame.WINDOWCLOSE)
        self.closed |= bool({"escape", "q"} & set(pressed))
        return pressed


class Pace:
    """Turns elapsed time into steps, with a short rest after each episode."""

    def __init__(self, steps_per_second: float) -> None:
        self.steps_per_second = steps_per_second
        self._owed = 0.0  # seconds

    def due(self, seconds: float) -> int:
        """How many steps to take now. A slow moment is not made up for afterwards."""
        self._owed += min(seconds, 0.1)
        steps = max(0, int(self._owed * self.steps_per_second))
        self._owed -= steps / self.steps_per_second
        return steps

    def rest(self) -> None:
        """Let the end of an episode be seen."""
        self._owed = -_PAUSE_AT_END
