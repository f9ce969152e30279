"""What a result depends on besides its config: software, and the files that arguments name."""

import hashlib
import os
import platform
import re
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from .fingerprint import fingerprint

_LIBRARIES = ("gymnasium", "numpy", "numba", "cma")
_ONLY_SHOWS = {"plots", "screen", "cli", "progress", "layout", "report", "figures", "picture"}
_NAMES_AN_OUTPUT = re.compile(
    r"(^|_)(log|out|output|save|video|cache|te?mp|work)s?_?(dir|file|folder|path|to)?$"
)
_MAX_FOLDER_ENTRIES = 100_000


def versions() -> dict[str, str]:
    """Of Python, tweann and the libraries that compute results."""
    ours = {"python": platform.python_version(), "tweann": sys.modules["tweann"].__version__}
    return ours | {name: version(name) for name in _LIBRARIES}


@cache
def own_code() -> str:
    """A digest of all of tweann that bears on a result. In a checkout, a version says less."""
    root = Path(__file__).parents[1]
    texts = {
        path.relative_to(root).as_posix(): path.read_text("utf-8")
        for folder in ("agents", "common", "envs", "train")
        for path in (root / folder).rglob("*")
        if path.suffix in (".py", ".java")
        and not _ONLY_SHOWS & {*path.relative_to(root).with_suffix("").parts}
    }
    return fingerprint(texts)[:12]


@cache
def software() -> dict[str, str]:
    """What two machines must share to give the same results."""
    python = ".".join(platform.python_version_tuple()[:2])
    return versions() | {"python": python, "the source of tweann": own_code()}


def check_same_software(expected: Mapping[str, str]) -> None:
    """Refuse to work for a machine that has other software."""
    for name, ours in software().items():
        if ours != expected.get(name):
            raise RuntimeError(
                f"the worker on {platform.node()} has {name} {ours}, "
                f"but the work was started with {expected.get(name)}: install the same on both"
            )


def check_same_files(expected: Mapping[str, str], found: Mapping[str, str]) -> None:
    """Refuse to work on other data. Both are results of `named_files`."""
    for name in (name for name in expected if found.get(name) != expected[name]):
        raise ValueError(f"what {name} names is not what it was where and when the work began")


def named_files(arguments: Mapping[str, Any], out: Path | None = None) -> dict[str, str]:
    """For each argument that names files or folders, at any depth, a fingerprint of their content.

    One that is called `log_dir`, `out_file` or the like is taken for the env's output.
    """
    found = {}
    for name, value in arguments.items():
        digests: list[str] = []
        content = _with_contents({name: value}, out, digests)
        if digests:
            found[name] = fingerprint(content)
    return found


def _with_contents(value: Any, out: Path | None, digests: list[str]) -> Any:
    if isinstance(value, dict):
        inputs = (key for key in value if not _NAMES_AN_OUTPUT.search(str(key)))
        return value | {key: _with_contents(value[key], out, digests) for key in inputs}
    if isinstance(value, list | tuple):
        return [_with_contents(part, out, digests) for part in value]
    if isinstance(value, str | os.PathLike) and (digest := _digest(value, out)):
        digests.append(digest)
        return digest
    return value


def _digest(name: str | os.PathLike[str], out: Path | None) -> str | None:
    text = os.path.expanduser(name)  # noqa: PTH111  `Path` would raise on text that is no path
    if os.path.isfile(text) and os.access(text, os.R_OK):  # noqa: PTH113
        with Path(text).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    if not os.path.isdir(text):  # noqa: PTH112
        return None
    folder = Path(text).resolve()
    if any(place.resolve().is_relative_to(folder) for place in (Path(), out or Path())):
        return None  # the run itself writes there
    paths = {p.relative_to(folder): p for p in islice(folder.rglob("*"), _MAX_FOLDER_ENTRIES)}
    return fingerprint(
        {
            inner.as_posix(): _digest(path, out)
            for inner, path in paths.items()
            if path.is_file() and not any(part.startswith((".", "__")) for part in inner.parts)
        }
    )
