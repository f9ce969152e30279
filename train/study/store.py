"""A study's results in one SQLite file: a row a run, written whole or not at all."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ..diversity import Diversity
from ..lock import has_locks
from ..trainer import Row

_VERSION = 1
_SCHEMA = f"""
PRAGMA user_version = {_VERSION};
CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, result TEXT, curve BLOB, policy BLOB);
CREATE TABLE IF NOT EXISTS transfers (key TEXT, env TEXT, result TEXT, PRIMARY KEY (key, env));
"""
# It is made when first needed, so that a store without it is still of this version.
_DIVERSITY_SCHEMA = "CREATE TABLE IF NOT EXISTS diversity (key TEXT PRIMARY KEY, record BLOB)"


@dataclass(frozen=True)
class Outcome:
    """What is kept of a run."""

    result: Row
    curve: list[Row]
    """The metrics of the generations that were tested."""
    policy: str
    """The champion's JSON."""
    diversity: str
    """The JSON of its `Diversity`."""


class Store:
    """Outcomes by their job's key."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, key: str, outcome: Outcome) -> None:
        """Keep a finished run."""
        packed = (
            zlib.compress(text.encode()) for text in (json.dumps(outcome.curve), outcome.policy)
        )
        # The row in `runs` goes last, as it is what makes a run count as finished.
        self._database.execute(_DIVERSITY_SCHEMA)
        diversity = key, zlib.compress(outcome.diversity.encode())
        self._database.execute("INSERT OR REPLACE INTO diversity VALUES (?, ?)", diversity)
        row = (key, json.dumps(outcome.result), *packed)
        self._database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", row)

    def add_transfer(self, key: str, env: str, result: Row) -> None:
        """Keep a champion's result on another env."""
        row = (key, env, json.dumps(result))
        self._database.execute("INSERT OR REPLACE INTO transfers VALUES (?, ?, ?)", row)

    def result(self, key: str) -> Row | None:
        """A run's final figures, if it has finished."""
        text = self._read("result", key)
        return None if text is None else dict(json.loads(text))

    def transfers(self, key: str) -> dict[str, Row]:
        """A champion's results on other envs."""
        rows = self._database.execute("SELECT env, result FROM transfers WHERE key = ?", (key,))
        return {env: json.loads(result) for env, result in rows}

    def curve(self, key: str) -> list[Row]:
        """A finished run's tested generations."""
        return list(json.loads(_unpack(self._read("curve", key))))

    def policy(self, key: str) -> str:
        """A finished run's champion."""
        return _unpack(self._read("policy", key))

    def diversity(self, key: str) -> Diversity:
        """What a finished run kept of its generations: nothing, if release 0.1.0 ran it."""
        has_table = self._database.execute("PRAGMA table_info(diversity)").fetchall()
        packed = has_table and self._read("record", key, "diversity")
        return Diversity.from_json(_unpack(packed)) if packed else Diversity([], np.zeros((0, 0)))

    def _read(self, column: str, key: str, table: str = "runs") -> Any:
        query = f"SELECT {column} FROM {table} WHERE key = ?"
        row = self._database.execute(query, (key,)).fetchone()
        return row and row[0]


def _unpack(packed: bytes) -> str:
    return zlib.decompress(packed).decode()


def check_store(folder: Path) -> None:
    """Refuse to go on where that would replace the only copy of a study's results."""
    path = folder / "runs.sqlite"
    if (folder / "results.csv").exists() and not (path.exists() and path.stat().st_size):
        raise ValueError(
            f"{path} is gone, and the report beside it could not be made again: "
            "put the file back, or choose another folder"
        )


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """The store in a study's folder, made if the study has just begun."""
    check_store(folder)
    path = folder / "runs.sqlite"
    address = f"file:{quote(str(path.absolute()), safe='')}?nolock={int(not has_locks(folder))}"
    try:
        with closing(sqlite3.connect(address, isolation_level=None, uri=True)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version not in (0, _VERSION):
                raise ValueError(
                    f"{path} has format version {version}; this release reads {_VERSION}"
                )
            if version == 0:
                database.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
            yield Store(database)
    except (sqlite3.Error, zlib.error) as error:
        raise ValueError(f"cannot use {path}: {error}") from None
