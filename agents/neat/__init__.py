"""NEAT (Stanley and Miikkulainen, 2002), Moriguchi's sharing by behaviour, and novelty search."""

from .agent import Neat, NeatBehavior
from .novelty import NeatNovelty
from .settings import NeatSettings, NoveltySettings

__all__ = ["Neat", "NeatBehavior", "NeatNovelty", "NeatSettings", "NoveltySettings"]
