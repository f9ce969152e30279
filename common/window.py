"""A window that outlives other people's use of pygame."""

from weakref import WeakSet

import pygame

from . import art

_opened: WeakSet[LastingWindow] = WeakSet()


class LastingWindow:
    """It opens when first drawn on, and again after a `pygame.quit`, which closes everyone's.

    Gymnasium's own envs call that when they close.
    """

    def __init__(self, title: str) -> None:
        self._title = title
        self.handle: pygame.Window | None = None

    def canvas(self, size: tuple[int, int]) -> pygame.Surface:
        """A cleared surface for `flip` to show. `size` counts only when the window opens."""
        surface = self._surface()
        if surface is None:
            pygame.display.init()
            # A closed window's handle dangles, and may come to mean the new one (pygame-ce #3601).
            for other in _opened:
                other._surface()
            _opened.add(self)
            self.handle = pygame.Window(self._title, size)
            pygame.register_quit(self.close)
            surface = self.handle.get_surface()
        surface.fill(art.NIGHT)
        return surface

    def flip(self) -> None:
        """Show what was drawn on the canvas."""
        assert self.handle is not None
        self.handle.flip()

    def close(self) -> None:
        """Close this window alone."""
        if self.handle is not None:
            self.handle.destroy()
        self.handle = None

    def _surface(self) -> pygame.Surface | None:
        try:
            return self.handle.get_surface() if self.handle else None
        except pygame.error:  # `pygame.display.quit` tells nobody
            self.close()
            return None
