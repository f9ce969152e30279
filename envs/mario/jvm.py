"""Starts, calls and stops the JVM that runs Host.java."""

import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from py4j.java_gateway import GatewayParameters, JavaGateway, find_jar_path
from py4j.protocol import Py4JError

CLASSPATH_VARIABLE = "TWEANN_MARIO_CLASSPATH"
PATIENCE = 120.0
"""Seconds that the JVM may take to start, or to answer."""
JAVA_FLAGS = (
    "-Djava.awt.headless=true",
    "-XX:+UseSerialGC",  # one thread plays, and the other cores have envs of their own
    "-XX:-UsePerfData",  # its temporary file would outlive a killed JVM
    "-Xms64m",  # a small heap stays in the cache, and grows if it must
)
_NEEDS_JDK = (
    "MarioAI-v0 needs a JDK of version 11 or later (a JRE is not enough) with `java` on the PATH; "
    "Platformer-v0 needs no Java"
)
_NEEDS_CLASSES = (
    f"set classpath= or {CLASSPATH_VARIABLE} to the jars or class folders of the Mario AI "
    "Benchmark 0.1.9 or 0.2.0 and its asm-all-3.3.jar"
)


def find_java() -> str:
    """The path of the `java` program."""
    java = shutil.which("java")
    if java is None:
        raise RuntimeError(f"no `java` was found: {_NEEDS_JDK}")
    return java


def resolve_classpath(given: str | Path | Sequence[str | Path] | None) -> list[Path]:
    """The jars and class folders that the user means. A folder also stands for the jars in it."""
    given = given or os.environ.get(CLASSPATH_VARIABLE, "")
    if isinstance(given, str):
        given = [entry for entry in given.split(os.pathsep) if entry]
    classpath = []
    for entry in [given] if isinstance(given, Path) else given:
        path = Path(entry).expanduser().absolute()
        path = path.parent if path.name == "*" else path  # Java's own way to say so
        if not path.exists():
            raise ValueError(f"the classpath entry {str(path)!r} does not exist: {_NEEDS_CLASSES}")
        classpath += [path, *sorted(path.glob("*.jar"))]
    if not classpath:
        raise ValueError(f"no classpath was given: {_NEEDS_CLASSES}; Platformer-v0 needs none")
    return classpath


class Jvm:
    """A running host. It ends with `close`, with this object, or with Python, however that ends."""

    def __init__(self, classpath: list[Path]) -> None:
        self._classpath = classpath
        # Java takes a URL for a folder only if it ends in a slash.
        urls = [path.as_uri() + "/" * path.is_dir() for path in classpath]
        host = str(Path(__file__).with_name("Host.java"))
        command = [find_java(), *JAVA_FLAGS, "-cp", find_jar_path(), host, str(os.getpid()), *urls]
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,  # Ctrl-C is for Python, which may want to finish a generation
        )
        cleanup = ExitStack()
        cleanup.enter_context(self._errors)
        cleanup.enter_context(self.process)  # leaving closes its pipes and waits for it
        cleanup.callback(self.process.kill)
        self.close = weakref.finalize(self, cleanup.close)
        port, token = self._await_gateway()
        parameters = GatewayParameters(port=port, auth_token=token, read_timeout=PATIENCE)
        self.gateway = JavaGateway(gateway_parameters=parameters)
        cleanup.callback(self.gateway.close)

    def call(self, method: str, *arguments: Any) -> None:
        """Call one of the host's methods. Any failure stops the JVM."""
        try:
            failure = getattr(self.gateway.entry_point, method)(*arguments)
        except Py4JError, OSError:
            raise self._failure(
                f"the JVM {self._fate()} in mid-game", "reset() starts a new one"
            ) from None
        if failure is None:
            return
        self.close()
        if "objectweb" in failure:
            raise RuntimeError(
                "the ASM library is missing: add the benchmark's lib/asm-all-3.3.jar to "
                f"classpath= or {CLASSPATH_VARIABLE}"
            )
        if method == "load":
            places = os.pathsep.join(map(str, self._classpath))
            raise RuntimeError(f"the benchmark is not in {places} ({failure}): {_NEEDS_CLASSES}")
        raise RuntimeError(f"the benchmark failed with {failure}: reset() starts a new JVM")

    def _await_gateway(self) -> tuple[int, str]:
        assert self.process.stdout is not None
        watchdog = threading.Timer(PATIENCE, self.process.kill)
        watchdog.start()
        try:
            for line in self.process.stdout:
                if line.startswith(b"listening "):
                    _, port, token = line.decode().split()
                    return int(port), token
        finally:
            watchdog.cancel()
        raise self._failure(f"the JVM {self._fate()} while starting", _NEEDS_JDK)

    def _fate(self) -> str:
        try:
            return f"ended with status {self.process.wait(1)}"
        except subprocess.TimeoutExpired:
            return "stopped answering"

    def _failure(self, cause: str, remedy: str) -> RuntimeError:
        self._errors.seek(0)
        said = " ".join(self._errors.read().decode(errors="replace").split())
        self.close()
        return RuntimeError(f"{cause}{f' and said {said[-300:]!r}' if said else ''}: {remedy}")
