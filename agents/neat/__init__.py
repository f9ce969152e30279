"""NEAT (Stanley and Miikkulainen, 2002), and Moriguchi's fitness sharing by behaviour."""

from .agent import Neat, NeatBehavior
from .settings import NeatSettings

__all__ = ["Neat", "NeatBehavior", "NeatSettings"]
