"""The `tweann` command. Each command loads only what it needs."""

import logging
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable

import typer

from . import listing, policies, studies, training

_COMMANDS: dict[str, tuple[Callable[..., None], list[str]]] = {
    "list": (listing.list_names, ["", "neat", "Platformer-v0"]),
    "train": (
        training.train,
        [
            "CartPole-v1",
            "KalyanGrid-v0 --env size=7 --agent neat --set population=50",
            "my_file:MyEnv-v0 --agent my_file:MyAgent --max-seconds 60",
        ],
    ),
    "resume": (training.resume, ["runs/a", "runs/a --generations 500"]),
    "evaluate": (
        policies.evaluate,
        ["runs/a --episodes 1000", "baseline --env-id ContinuousPursuit-v0"],
    ),
    "watch": (policies.watch, ["Platformer-v0", "runs/a --record episode.gif"]),
    "play": (policies.play, ["Platformer-v0 --env difficulty=1"]),
    "plot": (studies.plot, ["runs/a runs/b --x env_steps", "runs/compare --out figure.svg"]),
    "export": (policies.export, ["runs/a my_policy.py"]),
    "study": (studies.study, ["niching-curves --quick", "compare.toml --jobs 4"]),
    "report": (studies.report, ["runs/compare"]),
}
"""With examples of each."""


def _examples(lines: list[str]) -> str:
    """`\\b` keeps the lines from being filled."""
    return "\b\nExamples:\n" + "\n".join(f"  tweann {line}".rstrip() for line in lines)


app = typer.Typer(
    help="Evolve neural networks for Gymnasium environments.",
    epilog=_examples(["train CartPole-v1", "watch Platformer-v0", "train --help"]),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name, (_function, _lines) in _COMMANDS.items():
    app.command(_name, epilog=_examples([f"{_name} {line}" for line in _lines]))(_function)


def main() -> None:
    """Run a command. A failure is one line, unless TWEANN_DEBUG=1 asks for the traceback."""
    debugs, log = bool(os.environ.get("TWEANN_DEBUG")), logging.StreamHandler()
    log.addFilter(lambda record: debugs or not record.exc_info)  # libraries log tracebacks too
    logging.basicConfig(handlers=[log], format="warning: %(message)s")
    if not debugs:
        warnings.formatwarning = _one_line
    # As for Ctrl-C, the run is saved, its envs are closed, and its workers end.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        app(prog_name="tweann")
    except Exception as error:
        if debugs:
            raise
        if isinstance(error, OSError) and error.strerror:
            message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        elif type(error) in (ValueError, RuntimeError):
            message = str(error)
        else:
            message = f"{type(error).__name__}: {error} (TWEANN_DEBUG=1 shows where)"
        sys.exit(f"error: {message}")


def _one_line(message: object, *_: object, **__: object) -> str:
    """A warning without its place in the code, or the colour and heading that Gymnasium adds."""
    return "warning: " + re.sub(r"\x1b\[\d+m(WARN: )?", "", str(message)) + "\n"
