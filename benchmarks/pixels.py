"""Steps a CPU second with `pixels=True`: one env, then 64 lanes.

python -m benchmarks.pixels
"""

import tweann  # noqa: F401

from .stepping import OUR_ENVS, batch_step, single_step
from .timing import race

if __name__ == "__main__":
    for env_id in OUR_ENVS:
        timers = single_step(env_id, pixels=True), batch_step(env_id, 64, pixels=True)
        print(env_id, *(f"{round(1 / seconds, -3):,.0f}" for seconds in race(*timers, rounds=3)))
