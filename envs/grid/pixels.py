"""The gridworld's pixel observation: the map of rewards, and the agent on it."""

import numpy as np

from ...common.jit import Array, kernel
from ..core.raster import RED, SIDE, stroke


def paint_map(rewards: Array) -> Array:
    """Green grows with a cell's reward, and cells that end the episode also have blue."""
    size = len(rewards)
    cells = np.zeros((size, size, 3), np.uint8)
    cells[..., 1] = 255 * rewards
    cells[-1, :, 2] = cells[:, -1, 2] = 255
    cell_of_pixel = ((np.arange(SIDE) + 0.5) * size / SIDE).astype(int)
    return np.ascontiguousarray(cells[::-1][np.ix_(cell_of_pixel, cell_of_pixel)])


@kernel
def paint_walks(lanes: Array, states: Array, size: int, backdrop: Array, frames: Array) -> None:
    """Put a red dot on the map, in each lane's cell."""
    cell, source = SIDE / size, backdrop.reshape(-1)
    for lane in lanes:
        target = frames[lane].reshape(-1)
        for index in range(len(source)):
            target[index] = source[index]
        y, x = divmod(states[lane], size)
        stroke(frames[lane], (x + 0.5) * cell, SIDE - (y + 0.5) * cell, 0.0, 0.0, 0.4 * cell, RED)
