"""Playing networks: in an env, through the vector API, or in a user's function."""

from .allowance import Allowance, LimitReached
from .fitness import Fitness, Form
from .foreign import Foreign
from .problem import Problem
from .recipe import EnvLike, Recipe, Wrappers
from .results import Results
from .rollouts import Purpose, Rollouts

__all__ = [
    "Allowance",
    "EnvLike",
    "Fitness",
    "Foreign",
    "Form",
    "LimitReached",
    "Problem",
    "Purpose",
    "Recipe",
    "Results",
    "Rollouts",
    "Wrappers",
]
