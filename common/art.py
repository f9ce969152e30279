"""The look that all pygame pictures share: colours, text and the status bar."""

from functools import cache

import pygame

if not getattr(pygame, "IS_CE", False):
    # Both distributions install into one folder, so removing either alone breaks the other.
    raise RuntimeError(
        "drawing needs pygame-ce, and upstream pygame is installed in its place: "
        "run `pip uninstall -y pygame pygame-ce`, then `pip install pygame-ce`"
    )

type Colour = tuple[int, int, int]

NIGHT: Colour = (22, 27, 38)
SLATE: Colour = (44, 53, 72)
MIST: Colour = (148, 161, 184)
PAPER: Colour = (240, 243, 248)
CORAL: Colour = (255, 107, 91)
AMBER: Colour = (255, 196, 71)
MINT: Colour = (72, 214, 160)
SKY: Colour = (88, 172, 255)

STATUS_HEIGHT = 32


def blend(start: Colour, end: Colour, share: float) -> Colour:
    """The colour that lies `share` of the way from `start` to `end`."""
    red, green, blue, _ = pygame.Color(start).lerp(end, share)
    return red, green, blue


@cache
def font(size: int) -> pygame.font.Font:
    """Do not keep it: it is made anew after a `pygame.quit`."""
    pygame.font.init()
    pygame.register_quit(font.cache_clear)  # fonts die when anyone calls `pygame.quit`
    return pygame.font.Font(None, size)


def write(
    surface: pygame.Surface,
    text: str,
    size: int = 22,
    colour: Colour = PAPER,
    **anchor: tuple[float, float],
) -> None:
    """Draw text at a `pygame.Rect` anchor, such as `center=(x, y)`."""
    image = font(size).render(text, True, colour)
    surface.blit(image, image.get_rect(**anchor))


def status_bar(surface: pygame.Surface, left: str, right: str = "") -> None:
    """Fill the top `STATUS_HEIGHT` pixels with two captions."""
    width = surface.get_width()
    surface.fill(NIGHT, (0, 0, width, STATUS_HEIGHT))
    write(surface, left, midleft=(12, STATUS_HEIGHT / 2))
    write(surface, right, colour=MIST, midright=(width - 12, STATUS_HEIGHT / 2))
