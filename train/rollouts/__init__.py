"""Playing networks in an env, through the vector API."""

from .recipe import EnvLike, Recipe
from .rollouts import Purpose, Rollouts
from .waves import Results

__all__ = ["EnvLike", "Purpose", "Recipe", "Results", "Rollouts"]
