"""Writing files so that a crash loses nothing, and reading versioned ones."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
MAX_TEXT_BYTES = 64 * 2**20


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


def write_text(path: PathLike, text: str) -> None:
    """Replace a file with UTF-8 text."""
    with replacing(path) as file:
        file.write(text.encode())


def read_text(path: PathLike) -> str:
    """Read a UTF-8 file of reasonable size."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise ValueError(f"it is larger than {MAX_TEXT_BYTES >> 20} MB")
    return data.decode("utf-8-sig")


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[None]:
    """Name the file in any complaint about its content."""
    try:
        yield
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not a usable {kind}: save it as UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a usable {kind}: {error}") from None


def stamp(kind: str) -> dict[str, Any]:
    """The two keys that open every stored document."""
    return {"format": f"tweann-{kind}", "version": 1}


def parse_stamped(text: str, kind: str) -> dict[str, Any]:
    """Parse a JSON document, check its stamp, and return the rest."""
    document, expected = json.loads(text), stamp(kind)
    if not isinstance(document, dict) or document.pop("format", None) != expected["format"]:
        raise ValueError(f'it does not say "format": "{expected["format"]}"')
    if (version := document.pop("version", None)) != expected["version"]:
        raise ValueError(f"its format version is {version!r:.20}, and this release reads version 1")
    return document
