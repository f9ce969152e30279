"""The wait before work begins, in fresh interpreters, by the wall clock."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial

from .timing import Comparison, race, run_python, wall_seconds

_FIRST_GENERATION = "from tweann.train import train; train('KalyanGrid-v0', '{}', generations=1)"


def measure(tensorneat: dict[str, float]) -> Iterator[Comparison]:
    """Imports, and the time to the end of a first generation with and without compiled kernels."""

    def timed(code: str, environment: dict[str, str] | None = None) -> float:
        return wall_seconds(partial(run_python, code, environment))

    yield Comparison(
        "import",
        "gymnasium",
        *race(partial(timed, "import tweann"), partial(timed, "import gymnasium")),
    )
    peer = ("TensorNEAT", tensorneat["start-up"]) if tensorneat else ("", float("nan"))
    for agent in ("auto", "neat-behavior"):
        with tempfile.TemporaryDirectory() as cache:
            run = partial(
                timed, _FIRST_GENERATION.format(agent), os.environ | {"NUMBA_CACHE_DIR": cache}
            )
            yield Comparison(f"start-up of {agent}, compiling", peer[0], run(), peer[1])
            yield Comparison(f"start-up of {agent}, later", peer[0], min(run(), run()), peer[1])
