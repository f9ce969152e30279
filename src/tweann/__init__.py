"""Gymnasium environments and neuroevolution agents. Importing registers the environments."""

from pathlib import Path

# In a checkout, envs/, agents/ and train/ sit at the repository root.
if not Path(__file__).with_name("envs").is_dir():
    __path__.append(str(Path(__file__).parents[2]))

from . import envs

__all__ = ["envs"]
__version__ = "0.1.0"
