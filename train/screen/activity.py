"""A policy's network, with each node lit by its present value."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pygame

from ...agents import Policy
from ...agents.networks.interface import Decoding
from ...common import art
from ...common.jit import Array
from ..layout import Block, Layout

_MARGIN, _KEY_HEIGHT, _FONT_SIZE = 10, 26, 17
_NARROW, _WIDE = 400, 520
_QUIET = art.blend(art.SLATE, art.MIST, 0.08)
_ANCHORS = {"left": "midleft", "right": "midright", "center": "center"}


class ActivityPanel:
    """Links and names are drawn once; only the nodes change."""

    def __init__(self, policy: Policy, metadata: Mapping[str, Any], height: int) -> None:
        self._policy = policy
        network, interface = policy.network, policy.interface
        width = _NARROW if interface.first_hidden + network.hidden[0] < 20 else _WIDE
        room = height - _KEY_HEIGHT - 2 * _MARGIN
        self._layout = layout = Layout(network, metadata, width - 2 * _MARGIN, room)
        self._peaks = np.ones(len(layout.places))
        self._dots = np.flatnonzero(layout.radii)
        self._backdrop = pygame.Surface((width, height + round(layout.height - room)))
        self._backdrop.fill(art.NIGHT)
        self._draw_links()
        for text, x, y, align in layout.labels:
            anchor = {_ANCHORS[align]: (x + _MARGIN, y + _MARGIN)}
            art.write(self._backdrop, text, _FONT_SIZE, art.MIST, **anchor)
        self._draw_key()

    def draw(self, observation: Any, action: Any) -> pygame.Surface:
        """The network just after it chose `action` for `observation`."""
        layout, surface = self._layout, self._backdrop.copy()
        inputs = self._policy.interface.flatten(observation)[0]
        values = np.nan_to_num(np.concatenate([inputs, [1], self._policy.activity]))
        # Values may have any range, so each is shown against the largest that it has had.
        self._peaks = np.maximum(self._peaks, np.abs(values))
        for block in layout.blocks:
            shares = values[block.nodes] / self._peaks[block.nodes[block.nodes >= 0]].max()
            _draw_block(surface, block, _tints(shares))
        places, radii = (layout.places + _MARGIN).take(self._dots, 0), layout.radii[self._dots]
        tints = _tints(values[self._dots] / self._peaks[self._dots])
        for tint, place, radius in zip(tints.tolist(), places.tolist(), radii, strict=True):
            pygame.draw.aacircle(surface, tint, place, radius)
        for node in self._chosen(action):
            place = (layout.places[node] + _MARGIN).tolist()
            pygame.draw.aacircle(surface, art.AMBER, place, layout.radii[node] + 4, 2)
        return surface

    def _chosen(self, action: Any) -> Array:
        """The outputs that stand for the first agent's choices."""
        interface = self._policy.interface
        counts, low, _ = interface.components.T
        choices = np.ravel(action)[: len(counts)]
        if interface.decoding is Decoding.LARGEST:
            outputs = (counts.cumsum() - counts + choices - low).astype(int)
        else:
            outputs = np.flatnonzero(choices * (interface.decoding is Decoding.POSITIVE))
        return np.asarray(interface.first_output + outputs)

    def _draw_links(self) -> None:
        layout = self._layout
        for band in layout.bands:
            corners = (band + _MARGIN).tolist()
            pygame.draw.polygon(self._backdrop, art.blend(art.NIGHT, art.SLATE, 0.3), corners)
        brightness = (0.2 + 0.6 * layout.strengths**2) * np.sign(layout.links.weights)
        for path, tint in zip(layout.paths(), _tints(brightness, art.NIGHT).tolist(), strict=True):
            pygame.draw.aalines(self._backdrop, tint, False, (path + _MARGIN).tolist())

    def _draw_key(self) -> None:
        surface, interface = self._backdrop, self._policy.interface
        y = surface.get_height() - _KEY_HEIGHT / 2
        art.write(surface, "negative", _FONT_SIZE, art.MIST, midright=(60, y))
        for x, tint in enumerate(_tints(np.linspace(-1, 1, 60)).tolist(), 66):
            surface.fill(tint, (x, y - 4, 1, 8))
        art.write(surface, "positive", _FONT_SIZE, art.MIST, midleft=(132, y))
        notes = ["agent 1"] * (interface.num_agents > 1)
        notes += ["ring: chosen"] * (interface.decoding in (Decoding.LARGEST, Decoding.POSITIVE))
        notes += ["curve: recurrent"] * bool(self._layout.links.delayed.any())
        right = surface.get_width() - _MARGIN
        art.write(surface, "   ".join(notes), _FONT_SIZE, art.MIST, midright=(right, y))


def _tints(values: Array, zero: art.Colour = _QUIET) -> Array:
    """Colours for values from -1 to 1, along a new last axis."""
    shares = values[..., None]
    full = np.where(shares > 0, art.SKY, art.CORAL)
    return np.asarray(zero + np.abs(shares) * (full - zero), np.uint8)


def _draw_block(surface: pygame.Surface, block: Block, tints: Array) -> None:
    tints[block.nodes < 0] = art.NIGHT
    size = [max(round(block.cell * count), 1) for count in block.nodes.shape[::-1]]
    image = pygame.transform.scale(pygame.surfarray.make_surface(tints.swapaxes(0, 1)), size)
    if block.cell >= 5:
        pixels, cell = pygame.surfarray.pixels3d(image), int(block.cell)
        pixels[cell - 1 :: cell] = pixels[:, cell - 1 :: cell] = art.NIGHT
        del pixels  # it locks the image
    surface.blit(image, (block.left + _MARGIN, block.top + _MARGIN))
