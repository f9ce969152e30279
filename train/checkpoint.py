"""A nested state as one `.npz` file: its arrays, and a JSON document of all the rest."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ..agents.base import State
from ..common.files import parse_stamped, replacing, stamp
from ..common.jit import Array

_DOCUMENT, _ARRAY = "document", "$array"


def save_state(path: Path, state: State) -> None:
    """Replace the file at `path`."""
    arrays: dict[str, Any] = {}

    def set_aside(value: Array) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        arrays[name := str(len(arrays))] = value
        return {_ARRAY: name}

    text = json.dumps(stamp("checkpoint") | state, default=set_aside)
    arrays[_DOCUMENT] = np.frombuffer(text.encode(), np.uint8)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_state(path: Path) -> tuple[int, State]:
    """The format version, and what `save_state` wrote. Nothing in the file can run code."""

    def put_back(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(put_back, value))
        if not isinstance(value, dict):
            return value
        return (
            arrays[value[_ARRAY]] if _ARRAY in value else {k: put_back(v) for k, v in value.items()}
        )

    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            members = zipfile.ZipFile(file).infolist()
            if sum(member.file_size for member in members) > path.stat().st_size:
                raise ValueError("it is compressed, which ours never are")
            version, state = parse_stamped(arrays[_DOCUMENT].tobytes().decode(), "checkpoint")
            return version, dict(put_back(state))
    except (EOFError, KeyError, MemoryError, NotImplementedError, zipfile.BadZipFile) as error:
        raise ValueError(f"it is damaged ({error})") from None
