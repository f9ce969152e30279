"""MBEANN: networks that evolve by mutation alone, in modules."""

from .agent import Mbeann
from .settings import MbeannSettings

__all__ = ["Mbeann", "MbeannSettings"]
