"""Turns a task's drawings into arrays, or shows them in a window. pygame loads on first use."""

import os
from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any

import numpy as np

from ...common.jit import Array
from .task import Task

RENDER_MODES = ["human", "rgb_array"]
MAX_TILES = 9


class Display:
    """The pictures of one env."""

    def __init__(self, task: Task, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be one of {RENDER_MODES}, got {render_mode!r}")
        self._task = task
        self._window: Any = None
        self._clock: Any = None
        self._dismissed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Display, (self._task, None)  # a copy opens a window of its own

    def frame(self, lane: int) -> Array:
        """One lane's picture, shape (height, width, 3)."""
        import pygame

        surface = self._task.draw(lane)
        pixels = np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8)
        return pixels.reshape(surface.get_height(), surface.get_width(), 3).copy()

    def show(self, lanes: Sequence[int]) -> None:
        """Show the first few lanes side by side, at the task's frame rate.

        Once the user closes the window, the episode goes on unseen.
        """
        if self._dismissed:
            return
        import pygame

        from ...common.window import LastingWindow

        tiles = [self._task.draw(lane) for lane in lanes[:MAX_TILES]]
        columns = ceil(sqrt(len(tiles)))
        width, height = (side // columns for side in tiles[0].get_size())
        if self._window is None:
            os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SIGTERM would be swallowed
            self._window, self._clock = LastingWindow("tweann"), pygame.time.Clock()
        canvas = self._window.canvas((width * columns, height * ceil(len(tiles) / columns)))
        for index, tile in enumerate(tiles):
            row, column = divmod(index, columns)
            tile = pygame.transform.smoothscale(tile, (width, height))
            canvas.blit(tile, (column * width, row * height))
        self._window.flip()
        self._clock.tick(self._task.frames_per_second)
        for event in pygame.event.get(pygame.WINDOWCLOSE):
            if event.window is self._window.handle:
                self._dismissed = True
                self.close()
            elif event.window is not None:
                pygame.event.post(event)  # another env's window

    def close(self) -> None:
        """Close this env's window alone: `pygame.quit` would take everyone's."""
        if self._window is not None:
            self._window.close()
