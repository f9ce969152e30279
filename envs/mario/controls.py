"""Actions, and the keys that they press."""

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, kernel
from .scene import DASH, DOWN, JUMP, LEFT, RIGHT

KEYS = (LEFT, RIGHT, DOWN, JUMP, DASH)
COMBINATIONS = (
    *(way | extra for way in (LEFT, RIGHT) for extra in (0, JUMP, DASH, JUMP | DASH)),
    DOWN,
)
"""The keys of each discrete action."""
_NAMES = dict(zip(KEYS, ("left", "right", "down", "jump", "dash"), strict=True))
KEYBOARD_HELP = "left, right: walk, up or space: jump, shift or x: dash, down: duck"
_KEYBOARD = {
    LEFT: {"left"},
    RIGHT: {"right"},
    DOWN: {"down"},
    JUMP: {"up", "space"},
    DASH: {"left shift", "right shift", "x"},
}


def action_space(discrete: bool) -> spaces.Discrete | spaces.MultiBinary:
    """One of the nine combinations, or a switch for each key."""
    return spaces.Discrete(len(COMBINATIONS)) if discrete else spaces.MultiBinary(len(KEYS))


def output_names(discrete: bool) -> list[str]:
    """The keys of each choice or switch."""
    masks = COMBINATIONS if discrete else KEYS
    return [" ".join(name for key, name in _NAMES.items() if mask & key) for mask in masks]


def actions_for(keys: Array, discrete: bool) -> Array:
    """The actions that press these masks of keys. A mask that is no combination gives `down`."""
    if not discrete:
        return np.asarray(keys[..., None] & KEYS > 0, np.int8)
    matches = keys[..., None] == COMBINATIONS
    return np.where(matches.any(axis=-1), matches.argmax(axis=-1), COMBINATIONS.index(DOWN))


def action_for_keyboard(held: set[str], observation: Array, *, discrete: bool) -> Array:
    """The action for the keys that a person holds, named as `pygame.key.name` does."""
    keys = sum(key for key, names in _KEYBOARD.items() if held & names)
    return actions_for(np.array(keys), discrete)[()]


@kernel
def press(lanes: Array, actions: Array, players: Array) -> None:
    """Turn checked actions into each player's mask of keys."""
    for lane in lanes:
        if actions.shape[1] == 1:
            keys = COMBINATIONS[int(actions[lane, 0])]
        else:
            keys = 0
            for index in range(len(KEYS)):
                keys |= int(actions[lane, index]) << index
        players[lane].keys = keys
