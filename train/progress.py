"""What the terminal shows while work goes on."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

_TICKS = 10**9
_REDRAW_SECONDS = 0.1
type Update = Callable[[float, str], None]
"""Takes the share that is done, and a caption."""


@contextmanager
def progress_bar(title: str, shown: bool, done: float = 0) -> Iterator[Update]:
    """A bar with the time left, on standard error. It also announces compilation."""
    if not shown:
        yield lambda share, caption: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(16),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[caption]}", markup=False),
    )
    with (
        Progress(*columns, console=console, auto_refresh=False, speed_estimate_period=300) as bar,
        event.install_listener("numba:compile", _Announcer(console.print)),
    ):
        task = bar.add_task(title, total=_TICKS, completed=int(done * _TICKS), caption="")
        drawn = 0.0

        def update(share: float, caption: str) -> None:
            """It draws for itself, as a thread for that would keep helpers from forking."""
            nonlocal drawn
            bar.update(task, completed=share * _TICKS, caption=caption)
            if time.monotonic() > drawn + _REDRAW_SECONDS:
                bar.refresh()
                drawn = time.monotonic()

        yield update


class _Announcer(event.Listener):
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._said = say, False

    def on_start(self, event: Any) -> None:
        if not self._said:
            self._say("Compiling kernels for this machine. It takes about ten seconds, once.")
        self._said = True

    def on_end(self, event: Any) -> None:
        pass
