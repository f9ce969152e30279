"""A policy's network, with each node lit by its present value."""

import numpy as np
import pygame

from ...agents import Policy
from ...common.jit import Array
from ..layout import drawn_links, node_positions
from .window import BACKGROUND, INK

WIDTH = 300
_MARGIN, _TOP = 22, 34
_QUIET, _POSITIVE, _NEGATIVE = (52, 62, 84), (88, 172, 255), (255, 107, 91)


class ActivityPanel:
    """Links are drawn once; only the nodes change."""

    def __init__(self, policy: Policy, height: int) -> None:
        self._policy = policy
        places = node_positions(policy.network)
        area = [WIDTH - 2 * _MARGIN, height - _TOP - _MARGIN / 2]
        self._places = (places * area + [_MARGIN, _TOP]).tolist()
        _, columns, crowds = np.unique(places[:, 0], return_inverse=True, return_counts=True)
        self._radii = np.clip(0.45 * area[1] / crowds[columns], 1.5, 9).tolist()

        self._backdrop = pygame.Surface((WIDTH, height))
        self._backdrop.fill(BACKGROUND)
        links, strengths = drawn_links(policy.network)
        faintest = 0.3 if len(strengths) < 60 else 0.08
        for source, target, weight, _, strength in zip(*links, strengths, strict=True):
            colour = _tint(BACKGROUND, np.sign(weight) * (faintest + 0.55 * strength**1.5))
            start, end = self._places[source], self._places[target]
            if source == target:
                pygame.draw.aacircle(self._backdrop, colour, (start[0] + 8, start[1] - 8), 8, 1)
            else:
                pygame.draw.aaline(self._backdrop, colour, start, end)
        pygame.font.init()
        font = pygame.font.Font(None, 19)
        for text, anchor in [
            ("inputs", {"topleft": (8, 10)}),
            ("outputs", {"topright": (WIDTH - 8, 10)}),
        ]:
            label = font.render(text, True, INK)
            self._backdrop.blit(label, label.get_rect(**anchor))

    def draw(self, inputs: Array) -> pygame.Surface:
        """Blue is positive and red negative. `inputs` is what the policy last saw."""
        surface = self._backdrop.copy()
        values = np.concatenate([inputs, [1], self._policy.activity]).clip(-1, 1).tolist()
        for place, radius, value in zip(self._places, self._radii, values, strict=True):
            pygame.draw.aacircle(surface, _tint(_QUIET, value), place, radius)
        return surface


def _tint(base: tuple[int, int, int], value: float) -> pygame.Color:
    return pygame.Color(base).lerp(_POSITIVE if value > 0 else _NEGATIVE, abs(float(value)))
