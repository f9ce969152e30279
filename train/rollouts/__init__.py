"""Playing networks in an env, through the vector API."""

from .allowance import Allowance, LimitReached
from .recipe import EnvLike, Recipe
from .results import Results
from .rollouts import Purpose, Rollouts

__all__ = ["Allowance", "EnvLike", "LimitReached", "Purpose", "Recipe", "Results", "Rollouts"]
