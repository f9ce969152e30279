"""Episodes on the screen: watched, recorded or played by hand. Importing this loads pygame."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from .keyboard import play
from .viewer import record, watch

__all__ = ["play", "record", "watch"]
