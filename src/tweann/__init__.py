"""Gymnasium environments and neuroevolution agents. Importing registers the environments."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

__all__ = ["envs"]
__version__ = "0.2.0"


class _Checkout:
    """Finds our four folders, and nothing else, at the repository's root."""

    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        if name not in ("tweann.agents", "tweann.common", "tweann.envs", "tweann.train"):
            return None
        return PathFinder.find_spec(name, [str(Path(__file__).parents[2])])


if not Path(__file__).with_name("envs").is_dir():
    sys.meta_path.append(_Checkout)

envs = import_module(".envs", __name__)  # by name, as an editor would look for it in this folder
