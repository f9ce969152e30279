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
    cold, warm = (tensorneat.get(key, float("nan")) for key in ("start-up", "later start-up"))
    for agent in ("auto", "neat-behavior"):
        with tempfile.TemporaryDirectory() as cache:
            run = partial(
                timed, _FIRST_GENERATION.format(agent), os.environ | {"NUMBA_CACHE_DIR": cache}
            )
            yield Comparison(f"start-up of {agent}, compiling", "TensorNEAT", run(), cold)
            yield Comparison(f"start-up of {agent}, later", "TensorNEAT", min(run(), run()), warm)
