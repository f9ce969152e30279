import os

os.environ["SDL_VIDEODRIVER"] = "dummy"

from hypothesis import settings

import tweann  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
