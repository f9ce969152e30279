"""A clipped policy gradient."""

from .agent import Ppo
from .settings import PpoSettings

__all__ = ["Ppo", "PpoSettings"]
