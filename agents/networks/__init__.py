"""The one representation that all agents produce, and the code that plays it."""

from .batch import Activation, Links, Networks
from .explorer import Exploration, Explorer, Trajectories
from .interface import Interface
from .nets import Net
from .player import Player
from .policy import Policy, load_policy

__all__ = [
    "Activation",
    "Exploration",
    "Explorer",
    "Interface",
    "Links",
    "Net",
    "Networks",
    "Player",
    "Policy",
    "Trajectories",
    "load_policy",
]
