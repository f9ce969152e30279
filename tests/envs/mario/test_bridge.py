"""The bridge, on a real JVM through real py4j, against the stand-in in `standin/`."""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from py4j.java_gateway import GatewayParameters, JavaGateway
from py4j.protocol import Py4JError

from tweann.envs.mario import jvm
from tweann.envs.mario.levels import describe_level
from tweann.envs.mario.observation import GAPS, MOTION, split

needs_java = pytest.mark.skipif(
    not shutil.which("javac"), reason="no JDK: javac is not on the PATH"
)
RIGHT, LEAP, DOWN = [0, 1, 0, 0, 0], [0, 1, 0, 1, 0], [0, 0, 1, 0, 0]
SHORT = {"length": 50, "time_limit": 20, "enemy_motion": True}


@pytest.fixture(scope="module")
def classpath(tmp_path_factory):
    """A class folder and a folder of jars, under a name that a shell or a URL would misread."""
    root = tmp_path_factory.mktemp("a b#%20$(x) é")
    sources = Path(__file__).with_name("standin").glob("*.java")
    subprocess.run(["javac", "-d", "bin", *sources], cwd=root, check=True)
    Path(shutil.make_archive(root / "lib/asm", "zip", root / "bin", "org")).rename(
        root / "lib/asm.jar"
    )
    shutil.rmtree(root / "bin/org")
    return [root / "bin", root / "lib"]


@pytest.fixture(scope="module")
def env(classpath):
    with gym.make("MarioAI-v0", classpath=classpath, render_mode="rgb_array", **SHORT) as env:
        yield env


def finish(env, action):
    while not any((step := env.step(action))[2:4]):
        pass
    return step[2:]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@needs_java
def test_the_scene_reaches_python(env):
    observation, info = env.reset(options={"level_seed": -2})
    enemies, terrain, rest = split(observation, 5)
    assert info == {"x": 32, "y": 223, "distance": 32, "is_success": False, "level_seed": -2}
    assert np.argwhere(enemies).tolist() == [[2, 4]]  # neither Mario nor the sparkle
    assert terrain[2:4].tolist() == [[0, 0, 0, 1, 0], [1, 1, 1, 1, 1]]
    assert rest[GAPS:MOTION].tolist() == [0, 0, 0, 1, 0]
    assert describe_level(env.unwrapped.task.scene, 0)["spawns"] == [[80, 4, 13]]
    assert not split(env.step(DOWN)[0], 5).terrain[2].any()
    assert env.step(RIGHT)[1] == 3
    assert env.render().shape == (512, 640, 3)


@needs_java
def test_the_motion_of_enemies_reaches_python(env):
    env.reset(options={"level_seed": 0})
    added = split(env.step([0, 0, 0, 1, 0])[0], 5).rest[MOTION:]
    heading, fall, biters = added[:-2].reshape(3, 5, 6)
    assert heading[2].tolist() == fall[2].tolist() == [0, 0, -0.375, -0.125, 0, 0]  # 40 px ahead
    assert not biters.any()
    assert added[-2:].tolist() == [0.75, 0]


@needs_java
def test_a_win_a_hit_and_the_clock_end_episodes(env):
    for action, ending in [(LEAP, (1, 0, 1)), (RIGHT, (1, 0, 0)), (DOWN, (0, 1, 0))]:
        env.reset(options={"level_seed": 3})
        terminated, truncated, info = finish(env, action)
        assert (terminated, truncated, info["is_success"]) == ending


@needs_java
def test_the_gateway_is_on_loopback_and_wants_its_token(env):
    env.reset(seed=0)
    sockets = psutil.Process(env.unwrapped.task.jvm.process.pid).net_connections()
    ((address, port),) = [socket.laddr for socket in sockets if socket.status == "LISTEN"]
    assert address.endswith("127.0.0.1")
    stranger = JavaGateway(gateway_parameters=GatewayParameters(port=port))
    with closing(stranger), pytest.raises(Py4JError):
        stranger.entry_point.step(0)


@needs_java
def test_lanes_equal_games_in_spawned_workers_with_one_call_a_step(classpath, monkeypatch):
    arguments = {"classpath": classpath, "time_limit": 1}
    native = gym.make_vec("MarioAI-v0", 2, **arguments)
    workers = gym.make_vec("MarioAI-v0", 2, "async", {"context": "spawn"}, **arguments)
    with closing(native), closing(workers):
        assert data_equivalence(native.reset(seed=1), workers.reset(seed=1), exact=True)
        assert len(set(native.task.level_seeds % 4)) == 2  # or shared statics would not show
        native.action_space.seed(0)
        for _ in range(50):
            actions = native.action_space.sample()
            assert data_equivalence(native.step(actions), workers.step(actions), exact=True)

        native.reset(options={"level_seed": 0, "episodes": [0, 1]})
        parked = native.task.scene.players[0].copy()
        client, commands = native.task.jvm.gateway._gateway_client, []
        send = client.send_command
        monkeypatch.setattr(
            client, "send_command", lambda text: commands.append(text) or send(text)
        )
        assert native.step([RIGHT, RIGHT])[1].tolist() == [0, 1]
        assert len(commands) == 1
        assert native.task.scene.players[0] == parked
        pid = native.task.jvm.process.pid
    assert has_ended(pid)


@needs_java
def test_a_failure_is_named_and_reset_recovers(env):
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    with pytest.raises(ResetNeeded, match="JVM is gone"):
        twin.step(RIGHT)
    env.unwrapped.task.jvm.process.kill()
    with pytest.raises(RuntimeError, match=r"ended with status .* reset\(\) starts a new one"):
        env.step(RIGHT)
    assert env.reset(seed=0)[1]["x"] == 32
    pid = env.unwrapped.task.jvm.process.pid
    with pytest.raises(RuntimeError, match="an unlucky seed"):
        env.reset(options={"level_seed": 666})
    assert has_ended(pid)


@needs_java
@pytest.mark.parametrize(("kept", "cause"), [(0, "ASM library is missing"), (1, "is not in")])
def test_a_wrong_classpath_is_named(classpath, kept, cause):
    with pytest.raises(RuntimeError, match=f"{cause}.*TWEANN_MARIO_CLASSPATH"):
        gym.make("MarioAI-v0", classpath=classpath[kept]).reset()


@needs_java
def test_nothing_outlives_a_killed_python(classpath):
    script = (
        "import gymnasium as gym, tweann; env = gym.make('MarioAI-v0'); env.reset();"
        "print(env.unwrapped.task.jvm.process.pid, flush=True); input()"
    )
    with tempfile.TemporaryDirectory() as temporary:
        variables = {
            "TMPDIR": temporary,
            jvm.CLASSPATH_VARIABLE: os.pathsep.join(map(str, classpath)),
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            [sys.executable, "-c", script], env=os.environ | variables, **pipes
        ) as python:
            java = psutil.Process(int(python.stdout.readline()))
            python.kill()
        for _ in range(300):
            if has_ended(java.pid) or psutil.wait_procs([java], 0.1)[0]:
                break
        assert has_ended(java.pid)
        assert not list(Path(temporary).iterdir())


@pytest.mark.skipif(os.name == "nt", reason="the fake java is a shell script")
@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo no compiler >&2; exit 3", "status 3 .*no compiler"), ("read never", "status -9")],
)
def test_a_java_that_does_not_start_is_named(tmp_path, monkeypatch, script, cause):
    (tmp_path / "java").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "java").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(jvm, "PATIENCE", 0.5 if "never" in script else 60)
    with pytest.raises(RuntimeError, match=f"{cause}.*needs a JDK"):
        gym.make("MarioAI-v0", classpath=tmp_path).reset()


def test_what_is_missing_is_named_before_any_jvm_starts(tmp_path, monkeypatch):
    monkeypatch.delenv(jvm.CLASSPATH_VARIABLE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ValueError, match=r"no classpath was given.*TWEANN_MARIO_CLASSPATH"):
        gym.make("MarioAI-v0")
    with pytest.raises(ValueError, match=r"mario\.jar' does not exist"):
        gym.make("MarioAI-v0", classpath=str(tmp_path / "mario.jar"))
    with pytest.raises(RuntimeError, match=r"no `java` was found.*Platformer-v0 needs no Java"):
        gym.make("MarioAI-v0", classpath=tmp_path)


@needs_java
@pytest.mark.parametrize(
    ("options", "cause"), [({"level_seed": 2**31}, "32 bits"), ({"level": "#" * 20}, "Platformer")]
)
def test_options_that_the_benchmark_cannot_take_are_refused(env, options, cause):
    with pytest.raises(ValueError, match=cause):
        env.reset(options=options)
