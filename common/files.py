"""Writing files so that a crash loses nothing, and reading versioned ones."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from . import neat_python

type PathLike = str | os.PathLike[str]
MAX_TEXT_BYTES = 64 * 2**20
_HEAD = 100  # bytes
_VERSIONS = {"policy": 2, "run": 2, "checkpoint": 2, "study": 2}
"""Of the format that this release writes. It reads the earlier ones too."""


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file that takes the place of `path` only once it is whole."""
    path = Path(path)
    # One name for all attempts, so that the next write clears what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, f"cannot write {path}: {error.strerror or error}") from None
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def unless_held(remedy: str | None = None) -> Iterator[None]:
    """Skip a write that can be made up for: Windows cannot replace a file that is open elsewhere.

    With a `remedy`, the user is told.
    """
    try:
        yield
    except PermissionError as error:
        if remedy:
            logging.getLogger("tweann").warning(f"{error.strerror}. If it is open, {remedy}.")


def write_text(path: PathLike, text: str) -> None:
    """Replace a file with UTF-8 text."""
    with replacing(path) as file:
        file.write(text.encode())


def read_text(path: PathLike) -> str:
    """Read a UTF-8 file of reasonable size, or a document of ours of any size."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
        if len(data) > MAX_TEXT_BYTES and b'"format": "tweann-' not in data[:_HEAD]:
            raise ValueError(f"it is larger than {MAX_TEXT_BYTES >> 20} MB")
        return (data + file.read()).decode("utf-8-sig")


def opens_with(path: Path, mark: str) -> bool:
    """Whether there is a file with this text in its first lines, which shows that we wrote it."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(_HEAD)


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[None]:
    """Name the file in any complaint about its content."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        neat_python.refuse_file(path)
        cause = "save it as UTF-8 text" if isinstance(error, UnicodeDecodeError) else error
        raise ValueError(f"{path} is not a usable {kind}: {cause}") from None


def stamp(kind: str) -> dict[str, Any]:
    """The two keys that open every stored document."""
    return {"format": f"tweann-{kind}", "version": _VERSIONS[kind]}


def parse_stamped(text: str, kind: str) -> tuple[int, dict[str, Any]]:
    """Parse a JSON document and check its stamp. Return its format version, and the rest."""
    document, expected = json.loads(text), stamp(kind)
    if not isinstance(document, dict) or document.pop("format", None) != expected["format"]:
        raise ValueError(f'it does not say "format": "{expected["format"]}"')
    version, newest = document.pop("version", None), expected["version"]
    if version not in range(1, newest + 1):
        raise ValueError(
            f"its format version is {version!r:.20}, and this release reads up to {newest}"
        )
    return version, document
