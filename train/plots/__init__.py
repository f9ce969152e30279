"""Pictures of runs and studies. Importing this loads matplotlib."""

from .curves import draw_curves
from .network import draw_network

__all__ = ["draw_curves", "draw_network"]
