"""Levels in the formats of the VGLC and of the Mario-AI-Framework."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweann.envs.mario import scene
from tweann.envs.mario.levels import describe_level, load_level, read_level

VGLC, FRAMEWORK = (Path(__file__).with_name(f"level-{name}.txt") for name in ("vglc", "framework"))
SYMBOLS = {"vglc": "XS?QE<>[]oBbx", "framework": "MFXS?Q@!#%|CULD12otT<>[]*BbEgGkKrRyY"}
SOLID = set("XS?Q@!#CULDtT<>[]*Bb")
pytestmark = pytest.mark.filterwarnings("ignore:in this .* level")


def on_ground(*rows):
    return "\n".join(row.ljust(20, "-") for row in ["-", *rows, "X" * 20])


@pytest.mark.parametrize(
    ("path", "bottom", "enemy", "end"),
    [
        (VGLC, ["..................TT.........."] * 2 + ["#" * 22 + "..######"], [80, 12, 13], 29),
        (
            FRAMEWORK,
            ["..................TT........#."] + ["#" * 22 + "..######"] * 2,
            [80, 12, 12],
            28,
        ),
    ],
)
def test_a_file_gives_its_tiles_enemies_start_and_exit(path, bottom, enemy, end):
    env = gym.make("Platformer-v0", level_file=path)
    _, info = env.reset()
    level = describe_level(env.unwrapped.task.scene, 0)
    assert level["grid"][-3:] == bottom
    assert "........?PB" + "." * 19 in level["grid"]
    assert (level["spawns"], level["exit"]) == ([enemy], [end, 14])
    assert (info["x"], info["y"]) == (40, 16 * enemy[2] + 15)
    assert env.metadata["return_range"] == (-40, 30 * 16 - 40)


def test_what_was_approximated_is_said_once():
    level = "\n".join(["o" + "-" * 19] + ["-" * 20] * 12 + [on_ground("-M--y-Y-1-*")])
    with pytest.warns(UserWarning, match="in this framework level") as said:
        read = read_level(level)
    assert read.approximations == (
        "the top row is left out, as the game has 15 (1)",
        "spiky enemies are walkers, which can be stomped (2)",
        "hidden blocks are left out (1)",
        "cannons do not fire (1)",
    )
    assert [str(warning.message).count(";") for warning in said] == [3]
    assert read.start == (24, 223)
    assert load_level(FRAMEWORK).approximations == ()


def test_only_a_wide_tube_marked_t_has_a_biter():
    read = read_level(on_ground("----TT-tt-T-TTTT", "----TT-tt-T-TTTT"))
    assert np.argwhere(read.spawns == scene.BITER).tolist() == [[4, 12], [12, 12], [14, 12]]


def test_the_player_starts_under_a_ceiling_and_beside_a_wall():
    assert read_level(on_ground("SSSSSSSSSS", "-SS", "-SS")).start == (56, 223)


def test_a_level_that_could_be_ours_or_theirs_needs_its_format():
    level = "\n".join(["-" * 20, "-" * 9 + "S" + "-" * 10, "#" * 20])
    with pytest.raises(ValueError, match="give level_format, one of tweann, vglc, framework"):
        read_level(level)
    for name, air, enemies in [("tweann", scene.LEDGE, 1), ("framework", scene.EMPTY, 0)]:
        env = gym.make("Platformer-v0", level_format=name)
        env.reset(options={"level": level})
        _, _, tiles, spawns = env.unwrapped.task.scene
        assert (tiles[0, 0, 12], np.count_nonzero(spawns)) == (air, enemies)


@pytest.mark.parametrize(
    ("level", "name", "cause"),
    [
        (on_ground("---E-z"), None, "line 2 of the level has 'z' in cell 6; .* vglc format"),
        (on_ground("--M-."), None, "has '.' in cell 5; .* framework format"),
        (on_ground("--E")[:-3], None, "line 3 of the level has 17 cells and another has 20"),
        (on_ground(*"-" * 15), None, "at most 16 rows"),
        (on_ground("--M"), "vglc", "has 'M' in cell 3"),
        (on_ground("---"), "tweann", "has 'X' in cell 1"),
    ],
)
def test_a_broken_level_is_refused_by_name(level, name, cause):
    with pytest.raises(ValueError, match=cause):
        read_level(level, name)


@given(data=st.data(), name=st.sampled_from(list(SYMBOLS)), ending=st.sampled_from(["\n", " \r\n"]))
def test_a_public_level_is_never_misread_and_plays_within_bounds(data, name, ending):
    # Small alphabets, so that some levels use only symbols that our own format has too.
    symbols = "---" + data.draw(st.text(SYMBOLS[name], min_size=1, max_size=8))
    rows = data.draw(st.lists(st.text(symbols, min_size=21, max_size=21), min_size=2, max_size=15))
    rows = ["-" * 21, *rows]
    read = read_level(ending.join(rows), name)
    solid = [[symbol in SOLID for symbol in row] for row in rows[-15:]]
    assert (read.tiles.T[-len(solid) :] >= scene.GROUND).tolist() == solid
    try:
        guessed = read_level(ending.join(rows))
    except ValueError as error:
        guessed = read
        if "give level_format" not in str(error):
            raise
    np.testing.assert_equal(guessed[:4], read[:4])

    envs = gym.make_vec("Platformer-v0", 4, level_format=name, motion=True, enemy_motion=True)
    envs.reset(seed=0, options={"level": "\n".join(rows)})
    for actions in np.random.default_rng(0).integers(2, size=(30, 4, 5)):
        assert envs.step(actions)[0] in envs.observation_space
