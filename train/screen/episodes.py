"""One episode after another in a single env, with a picture of each step."""

from typing import Any, Self

import numpy as np
import pygame

from ..rollouts import Problem, Recipe


class Episodes:
    """An env being shown. It numbers its episodes by their seeds."""

    def __init__(self, recipe: Problem, seed: int) -> None:
        if not isinstance(recipe, Recipe):
            raise ValueError(f"{recipe.name} is no env: to see it, call it with the run's policy")
        if "rgb_array" not in recipe.metadata.get("render_modes", ()):
            raise ValueError(f'{recipe.name} cannot be shown: it has no render mode "rgb_array"')
        if seed < 0:
            raise ValueError(f"seed must be a whole number from 0 up, got {seed}")
        self.frame_rate = float(recipe.metadata.get("render_fps") or 30)
        if not 0 < self.frame_rate < np.inf:
            raise ValueError(f'{recipe.name} must have a positive "render_fps", or none')
        self.seed = seed - 1
        self.env = recipe.make_drawn()  # last, as only `__exit__` closes it

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.env.close()

    def begin(self) -> None:
        """Start the next episode."""
        self.seed += 1
        self.observation, _ = self.env.reset(seed=self.seed)
        self.total, self.steps, self.ended = 0.0, 0, False

    def step(self, action: Any) -> None:
        """Play one action."""
        self.observation, reward, terminated, truncated, _ = self.env.step(action)
        self.total, self.steps = self.total + float(reward), self.steps + 1
        self.ended = terminated or truncated

    def picture(self) -> pygame.Surface:
        """The env as it is now."""
        frame = np.ascontiguousarray(self.env.render(), np.uint8)
        return pygame.image.frombytes(frame.tobytes(), (frame.shape[1], frame.shape[0]), "RGB")
