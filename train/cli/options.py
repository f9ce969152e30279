"""The options that commands share, and how their text is read."""

import re
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Pairs = list[str] | None  # typer cannot read a `type` alias
EnvId = Annotated[str, Argument(metavar="ENV", help="An id, or MODULE:ID for an env of your own.")]
Source = Annotated[
    str,
    Argument(
        metavar="POLICY",
        help="A run folder, a policy file, or one of our env ids for its shipped policy.",
    ),
]
EnvPairs = Annotated[Pairs, Option("--env", metavar="KEY=VALUE", help="An argument of the env.")]
OtherEnv = Annotated[str | None, Option(metavar="ID", help="Use this env, not the stored one.")]
Generations = Annotated[int | None, Option(help="End after this many in all.")]
MaxEpisodes = Annotated[int | None, Option(help="End before training uses more.")]
MaxSteps = Annotated[int | None, Option(help="End before training uses more env steps.")]
MaxSeconds = Annotated[float | None, Option(help="End after this long in all.")]
Target = Annotated[float | None, Option(help="End when the champion's mean return is this.")]
Seed = Annotated[int, Option(help="Fixes the result.")]
Jobs = Annotated[int | None, Option(help="Processes to play in; by default, what pays.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on a Dask cluster.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]
Wrappers = Annotated[
    list[str] | None,
    Option("--wrapper", metavar="MODULE:CLASS", help="Wrap the env. It may be repeated."),
]


def parse(pairs: Pairs) -> dict[str, Any]:
    """Values are read as in TOML, though True, False and None work too. Anything else is text."""
    words = {"true": True, "false": False, "none": None, "null": None}
    values = {}
    for pair in pairs or []:
        key, equals, text = map(str.strip, pair.partition("="))
        if not key or not equals:
            raise ValueError(f"expected KEY=VALUE, got {pair!r}")
        try:
            bare_point = re.fullmatch(r"-?\.\d+", text)  # as in .4, which TOML refuses
            values[key] = float(text) if bare_point else tomllib.loads(f"v = {text}")["v"]
        except tomllib.TOMLDecodeError:
            values[key] = words.get(text.lower(), text)
    return values


def allow_imports(*names: object) -> None:
    """Let MODULE:NAME find a module in the working folder, as `python -m` would."""
    if any(":" in str(name) for name in names):
        sys.path.insert(0, str(Path.cwd()))


def folder_for(name: str) -> Path:
    """In `runs/`."""
    return Path("runs", re.sub(r"[^\w.-]", "_", name))
