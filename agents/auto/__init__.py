"""The default agent."""

from .agent import Auto
from .settings import AutoSettings

__all__ = ["Auto", "AutoSettings"]
