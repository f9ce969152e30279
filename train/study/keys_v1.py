"""Finds the runs of a study in format version 1.

Their keys were not recorded. Each is a hash of the run's config as release 0.1.0 wrote it out.
"""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

_FIELDS = (
    *("generations", "max_episodes", "max_seconds", "target_return", "episodes"),
    *("test_episodes", "test_every", "env", "env_kwargs", "agent", "seed"),
)


def key_v1(config: dict[str, Any], final_episodes: int | None) -> str:
    """The key that release 0.1.0 gave a run."""
    given = config["settings"]
    defaults = _defaults().get(config["agent"].removesuffix("-behavior"), {})
    preset = _defaults()["paper"] if given.get("preset") == "paper" else {}
    settings = defaults | preset | given
    for name, value in settings.items():
        if type(value) is int and (
            type(defaults.get(name)) is float or name == "species_threshold"
        ):
            settings[name] = float(value)
    document = {name: config[name] for name in _FIELDS} | {"settings": settings}
    text = json.dumps([document, final_episodes], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@cache
def _defaults() -> dict[str, dict[str, Any]]:
    """Of each agent in that release, and of NEAT's preset."""
    return dict(json.loads(Path(__file__).with_name("defaults_v1.json").read_bytes()))
