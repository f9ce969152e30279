"""Pictures of runs and studies. Importing this loads matplotlib."""

from .curves import draw_curves
from .diversity import draw_behaviors, draw_species
from .network import draw_network

__all__ = ["draw_behaviors", "draw_curves", "draw_network", "draw_species"]
