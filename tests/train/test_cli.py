import json
import re
import shutil
import signal
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pygame
import pytest
import toys  # noqa: F401
import typer
from PIL import Image

from tweann.agents import AGENTS
from tweann.train import cli, plots, screen, train
from tweann.train.cli.training import _fresh_folder
from tweann.train.screen.episodes import Episodes
from tweann.train.screen.window import Window

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"


@pytest.fixture
def tweann(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder. Returns its error message, or else its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["tweann", *line.split()])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        printed = capsys.readouterr()
        return exit.value.code if isinstance(exit.value.code, str) else printed.out

    return run


def test_the_commands_work_together(tweann, tmp_path):
    assert all(
        name in tweann("list") for name in ("KalyanGrid-v0", "neat-behavior", "niching-sweep")
    )
    said = tweann("train KalyanGrid-v0 --env size=4 --env action_noise=.2 --generations 2 --gif")
    assert "score" in said
    for name in ("curve.png", "network.png", "episode.gif"):
        assert f"runs/KalyanGrid-v0-auto/{name}" in said
    assert Image.open(tmp_path / "runs/KalyanGrid-v0-auto/episode.gif").n_frames > 3
    assert "after 3 generations" in tweann("resume runs/KalyanGrid-v0-auto --generations 3")
    figures = json.loads(
        tweann("evaluate runs/KalyanGrid-v0-auto --episodes 7 --env map_seed=1 --json")
    )
    assert figures["episodes"] == 7
    tweann("plot runs/KalyanGrid-v0-auto --out figure.svg")
    tweann("export runs/KalyanGrid-v0-auto alone.py")
    assert {"figure.svg", "alone.py"} < {path.name for path in tmp_path.iterdir()}
    assert "the policy is for 9 observed values" in tweann(
        "evaluate runs/KalyanGrid-v0-auto --env size=5"
    )


def test_an_env_from_the_users_module_is_imported_only_on_their_word(tweann, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import gymnasium, toys\ngymnasium.register('Mine-v0', toys.DelayedCue)"
    )
    assert "Champion" in tweann("train mine:Mine-v0 --generations 1 --out run")
    assert "--env-id" in tweann("evaluate run")
    assert "fresh episodes" in tweann("evaluate run --env-id mine:Mine-v0")


def test_the_users_own_class_agent_and_wrapper_are_named_alike(tweann, tmp_path, no_pictures):
    (tmp_path / "own.py").write_text(
        "from toys import DelayedCue as Cue\nfrom tweann.agents import Neat\nclass Mine(Neat): pass"
    )
    named = "--agent own:Mine --wrapper gymnasium.wrappers:FlattenObservation"
    assert "Champion" in tweann(f"train own:Cue {named} --generations 1 --out run")
    assert "2 generations" in tweann(f"resume run --env-id own:Cue {named} --generations 2")
    assert "population = 150" in tweann("list own:Mine")
    assert "delay = 5" in tweann("list own:Cue")


@pytest.mark.parametrize("name", [*AGENTS, "KalyanGrid-v0", "ContinuousPursuit-v0", "MarioAI-v0"])
def test_list_explains_each_setting_and_argument(tweann, name):
    _, *entries = tweann(f"list {name}").split("\n\n")
    assert entries
    for entry in entries:
        assert re.fullmatch(r'# [\w"`].*\n(#.*\n)*\w+ = .+\n?', entry)


def test_help_has_examples_that_parse(tweann):
    for name, command in typer.main.get_command(cli.app).commands.items():
        for example in re.findall(r"(?m)^ +tweann \w+(.*)$", tweann(f"{name} --help")) or [None]:
            command.make_context(name, example.split())


def test_runs_started_at_once_get_folders_of_their_own(tweann):
    with ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        folders = set(threads.map(lambda _: stack.enter_context(_fresh_folder("a")), range(8)))
        assert len(folders) == 8


def test_export_spares_its_source(tweann, tmp_path):
    source = Path(shutil.copy(STORED / "neat/policy.json", tmp_path))
    assert "is no exported policy" in tweann("export policy.json policy.json")
    assert source.read_text() == (STORED / "neat/policy.json").read_text()


def test_plot_averages_seeds_and_takes_a_study(tweann, tmp_path, monkeypatch, no_pictures):
    for name, seed, size in [("a", 0, 3), ("b", 1, 3), ("c", 2, 4)]:
        grid = {"env_kwargs": {"size": size}, "generations": 1, "progress": False}
        train("KalyanGrid-v0", "seamless", **grid, seed=seed, out=name)
    drawn = []
    monkeypatch.setattr(plots, "draw_curves", lambda runs, out, x: drawn.append((x, runs)))
    for options in ("--x env_steps", "--apart"):
        tweann(f"plot a b c {options}")
    assert [(x, {name: len(group) for name, group in runs.items()}) for x, runs in drawn] == [
        ("env_steps", {"a": 2, "c": 1}),
        ("episodes", {"a": 1, "b": 1, "c": 1}),
    ]
    shutil.copytree(STORED / "study", "study")
    tweann("plot study --x env_steps --out study.svg")
    assert "env steps" in (tmp_path / "study.svg").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train KalyanGird-v0", "Did you mean: `KalyanGrid`"),
        ("train KalyanGrid-v0 --agent neet", "the agents are auto, neat"),
        ("train KalyanGrid-v0 --env sise=3", "unknown key 'sise'; the keys are"),
        ("train KalyanGrid-v0 --env size=big", "size: should be a valid integer, got 'big'"),
        ("train KalyanGrid-v0 --env size", "expected KEY=VALUE"),
        ("train CartPole-v1 --env wind=3", "unexpected keyword argument 'wind'"),
        ("train KalyanGrid-v0 --set population=1", "population: should be greater"),
        ("train KalyanGrid-v0 --episodes 0", "episodes: should be greater"),
        ("train KalyanGrid-v0 --seed -1", "seed: should be greater"),
        ("train KalyanGrid-v0 --jobs 0", "jobs must be"),
        ("train KalyanGrid-v0 --start none.json", "none.json is not a run folder or a policy file"),
        ("train nowhere:Mine-v0", "No module named 'nowhere'"),
        ("resume .", "not a run folder"),
        ("watch missing", "not a run folder"),
        ("play CartPole-v1", "cannot be played"),
        ("study nothing", "nor one of the studies"),
        ("train FlappyBird-v0", "give MODULE:ID, as in its_name:FlappyBird-v0"),
        ("train ALE/Breakout-v5", "give MODULE:ID, as in its_name:ALE/Breakout-v5"),
        ("train CartPole-v1 --set pop_size=9", "docs/neat-python.md"),
        ("train CartPole-v1 --wrapper Clip", "expected MODULE:NAME"),
        ("list neet", "the agents are auto"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tweann, tmp_path, line, cause):
    message = tweann(line)
    assert message.startswith("error: ")
    assert cause in message
    assert "\n" not in message
    assert not list(tmp_path.iterdir())


def test_an_error_inside_an_env_is_named(tweann):
    assert "ZeroDivisionError: the simulator broke" in tweann("train Fragile-v0 --env fault=raise")


def test_without_a_display_watch_offers_a_recording(tweann, monkeypatch):
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    assert "--record" in tweann("watch KalyanGrid-v0")


@pytest.fixture
def typed(monkeypatch):
    """Presses one key a frame, then closes the window. Returns the actions that the env got."""

    def press(*keys):
        actions, waiting, show, step = [], list(keys), Window.show, Episodes.step

        def showing(window, *arguments):
            key = pygame.key.key_code(waiting.pop(0) if waiting else "q")
            for kind in (pygame.KEYDOWN, pygame.KEYUP):
                pygame.event.post(pygame.event.Event(kind, key=key))
            return 0.1, show(window, *arguments)[1]

        monkeypatch.setattr(Window, "show", showing)
        monkeypatch.setattr(
            Episodes, "step", lambda game, action: actions.append(action) or step(game, action)
        )
        return actions

    return press


def test_watching_pauses_and_steps(typed):
    actions = typed("space", "a", "a", "right", "right")
    screen.watch("ContinuousPursuit-v0")
    assert len(actions) == 2


def test_watching_speeds_up(typed):
    actions = typed("up", "up", "up")
    screen.watch("ContinuousPursuit-v0")
    assert len(actions) == pytest.approx(20 * 0.1 * (2 + 4 + 8 + 8), abs=1)


def test_the_gridworld_is_played_a_key_at_a_time(typed):
    actions = typed("up", "a", "right")
    screen.play("KalyanGrid-v0", env_kwargs={"size": 32}, seed=1)
    assert actions == [0, 1]


@pytest.mark.parametrize(
    "env", ["ContinuousPursuit-v0", "DoublePole-v0", "Maze-v0", "Platformer-v0"]
)
def test_the_other_envs_are_played_in_real_time(typed, env):
    actions = typed("a", "left", "right")
    screen.play(env)
    assert len({str(action) for action in actions}) >= 3
