"""The rules, spaces and levels of Platformer-v0."""

import pickle
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweann.envs.mario import scene, scripts
from tweann.envs.mario.controls import COMBINATIONS, actions_for
from tweann.envs.mario.levels import describe_level, load_level, read_level
from tweann.envs.mario.observation import GAPS, MOTION, split

FLAT = "#" * 60
LEVEL = """\
......-?.................
...w.....bT.............G
#####.###################
"""
STILL, LEFT, RIGHT, JUMP = [0, 0, 0, 0, 0], [1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 1, 0]


def landed(level, **arguments):
    env = gym.make("Platformer-v0", **arguments)
    env.reset(options={"level": level})
    for _ in range(20):
        observation, *_ = env.step(STILL)
    return env, observation


def assert_same_level(ours, theirs):
    assert all(np.array_equal(*pair) for pair in zip(ours, theirs, strict=True))


@pytest.mark.parametrize(("held", "height"), [(1, 26.1), (4, 53.9), (8, 66.5)])
def test_holding_jump_longer_goes_higher(held, height):
    env, _ = landed(FLAT)
    ys = [env.step(JUMP if tick < held else STILL)[4]["y"] for tick in range(20)]
    assert 223 - min(ys) == pytest.approx(height, abs=0.06)


@pytest.mark.parametrize(("dash", "speed"), [(0, 5.45), (1, 10.91)])
def test_the_reward_is_the_speed(dash, speed):
    env, _ = landed(FLAT)
    rewards = [env.step([0, 1, 0, 0, dash])[1] for _ in range(70)]
    assert rewards[-1] == pytest.approx(speed, abs=0.01)


@pytest.mark.parametrize(
    ("level", "action", "ending"),
    [
        (FLAT, RIGHT, (True, False, True)),
        (FLAT, STILL, (False, True, False)),
        ("####...." + FLAT, RIGHT, (True, False, False)),
        (".........w\n" + FLAT, RIGHT, (True, False, False)),
    ],
)
def test_the_goal_the_clock_a_gap_and_an_enemy_end_episodes(level, action, ending):
    env, _ = landed(level, time_limit=20)
    steps = [env.step(action)]
    while not any(steps[-1][2:4]):
        steps.append(env.step(action))
    _, _, terminated, truncated, info = steps[-1]
    assert (terminated, truncated, info["is_success"]) == ending
    assert sum(step[1] for step in steps) == info["x"] - 32
    assert truncated == (len(steps) == 20 * 15 - 20)
    assert info["is_success"] == (info["distance"] == 60 * 16)


def under_a_block(**arguments):
    env, _ = landed(".....#\n.....#\n....P#\n.....#\n.....#\n" + FLAT, **arguments)
    for _ in range(25):
        env.step(RIGHT)
    return env


def grown(**arguments):
    """Knock the block, wait for its gem to turn at the wall and fall off, and run after it."""
    env = under_a_block(**arguments)
    for action in [JUMP] * 3 + [STILL] * 22 + [LEFT] * 15 + [STILL] * 20:
        env.step(action)
    return env


def test_a_gem_makes_the_player_tall_until_the_next_episode():
    env = grown()
    for _ in range(40):
        env.step(RIGHT)
    peaks = [min(game.step(JUMP)[4]["y"] for _ in range(8)) for game in (under_a_block(), env)]
    assert peaks == [12 * 16 + 12, 12 * 16 + 24]
    env.reset()
    assert not env.unwrapped.task.scene.players["large"][0]


def test_down_stops_only_a_large_player():
    small, down_and_right = landed(FLAT)[0], [0, 1, 1, 0, 0]
    assert [env.step(down_and_right)[1] > 0 for env in (small, grown())] == [True, False]


def test_the_observation_shows_enemies_terrain_flags_gaps_and_motion():
    _, observation = landed("..o-\n....B\n...Tw#\n###+##.#" + FLAT, motion=True)
    enemies, terrain, rest = split(observation, 5)
    assert enemies.sum() == enemies[2, 4] == 1
    assert terrain.tolist() == [
        [0, 0, 0, 1, 0],
        [0, 0, 0, 0, 1],
        [0, 0, 0, 1, 0],
        [1, 1, 1, 1, 1],
        [0, 0, 0, 0, 0],
    ]
    assert rest[:GAPS].tolist() == [1, 1, 1]
    assert rest[GAPS:MOTION].tolist() == [0, 0, 0, 0, 1]
    assert rest[MOTION:][[0, 2, 3]].tolist() == [0, -1, 0.875]


def test_a_smooth_grid_follows_an_enemy_pixel_by_pixel():
    env, observation = landed(".......w\n" + "#" * 20, view=9, smooth=True)
    places = []
    for _ in range(5):
        enemies = split(observation, 9).enemies
        assert enemies.sum() == pytest.approx(enemies[4].sum()) == pytest.approx(1)
        places.append(16 * enemies[4] @ np.arange(-4, 5))
        observation = env.step([0] * 5)[0]
    creature, player = env.unwrapped.task.scene.creatures[0, 0], 32
    assert np.diff(places) == pytest.approx(-1.75)
    assert places[-1] - 1.75 == pytest.approx(creature["x"] - player)


def test_enemy_motion_shows_heading_fall_biters_the_jump_and_the_size():
    env = gym.make("Platformer-v0", enemy_motion=True)

    def play(level, actions):
        env.reset(options={"level": level + "\n" + FLAT})
        added = np.array([env.step(action)[0][58:] for action in [STILL] * 16 + actions])[16:]
        return added[:, :-2].reshape(-1, 3, 30).sum(axis=2).T, added[:, -2:].T

    (heading, fall, biters), (jump, large) = play(".........w", [STILL] + [JUMP] * 3)
    assert heading == pytest.approx(-0.5, abs=0.001)
    assert jump.tolist() == [0, 7 / 8, 6 / 8, 5 / 8]
    assert fall == pytest.approx(0, abs=0.02)
    assert not np.any([biters, large])
    (_, fall, _), _ = play("..........W", [STILL] * 20)
    assert fall.min() < -0.5 < 0.3 < fall.max()  # it lands, and hops again
    (heading, _, biters), _ = play(".....bT", [STILL])
    assert (heading[0], biters[0]) == pytest.approx((0, 1), abs=0.001)
    assert grown(enemy_motion=True).step(STILL)[0][-1] == 1


@pytest.mark.parametrize("motion", [False, True])
def test_enemy_motion_only_adds_values(motion):
    arguments = {"difficulty": 2, "view": 7, "motion": motion, "show_view": True}
    plain = gym.make_vec("Platformer-v0", 30, **arguments)
    rich = gym.make_vec("Platformer-v0", 30, enemy_motion=True, **arguments)
    seen, _ = rich.reset(seed=0)
    plain.reset(seed=0)
    for _ in range(100):
        actions = rich.metadata["baseline"](seen)
        seen = rich.step(actions)[0]
        assert seen in rich.observation_space
        assert np.array_equal(seen[:, :-92], plain.step(actions)[0])
    assert rich.task.draw(0).get_size() == (640, 512)


def test_a_wider_view_has_the_default_one_in_its_middle_and_discrete_actions_are_keys():
    narrow = gym.make_vec("Platformer-v0", 30, difficulty=2)
    wide = gym.make_vec("Platformer-v0", 30, difficulty=2, view=9, motion=True, actions="discrete")
    narrow.reset(seed=0)
    wide.reset(seed=0)
    for choices in np.random.default_rng(0).integers(3, 9, (200, 30)):
        small = split(narrow.step(actions_for(np.array(COMBINATIONS)[choices], False))[0], 5)
        large = split(wide.step(choices)[0], 9)
        assert np.array_equal(small.enemies, large.enemies[:, 2:7, 2:7])
        assert np.array_equal(small.terrain, large.terrain[:, 2:7, 2:7])
        assert np.array_equal(small.rest, large.rest[:, :MOTION])


def test_a_level_seed_fixes_the_level_in_any_lane():
    envs = gym.make_vec("Platformer-v0", 3, difficulty=1)
    _, infos = envs.reset(seed=0)
    drawn = [describe_level(envs.task.scene, lane) for lane in range(3)]
    envs.reset(seed=9, options={"level_seed": infos["level_seed"][::-1], "colour": "red"})
    assert [describe_level(envs.task.scene, lane) for lane in (2, 1, 0)] == drawn
    assert drawn[0] != drawn[1]
    calm = gym.make("Platformer-v0", difficulty=1, enemies=False)
    calm.reset(options={"level_seed": infos["level_seed"][0]})
    assert describe_level(calm.unwrapped.task.scene, 0) == drawn[0] | {"spawns": []}


@pytest.mark.parametrize("seed", [2**31, -(2**31) - 1, 2**70, 1.5, "3", True, [1, 2], []])
def test_a_bad_level_seed_is_refused(seed):
    with pytest.raises(ValueError, match="level_seed must be a whole number of 32 bits"):
        gym.make_vec("Platformer-v0", 3).reset(options={"level_seed": seed})


@pytest.mark.parametrize("length", [50, 256])
def test_generated_levels_have_ground_at_both_ends_and_no_wide_gap(length):
    envs = gym.make_vec("Platformer-v0", 500, difficulty=2, length=length)
    envs.reset(seed=0)
    floors = envs.task.scene.tiles[:, :, -1] == scene.GROUND
    assert floors[:, :10].all()
    assert floors[:, -1].all()
    assert np.lib.stride_tricks.sliding_window_view(floors, 4, axis=1).any(axis=2).all()


@pytest.mark.parametrize("actions", ["keys", "discrete"])
def test_the_baseline_and_the_keyboard_give_valid_actions(actions):
    envs = gym.make_vec("Platformer-v0", 4, actions=actions, view=9, motion=True)
    observations, _ = envs.reset(seed=0)
    baseline = pickle.loads(pickle.dumps(envs.metadata["baseline"]))
    assert baseline(observations) in envs.action_space
    for_keys = envs.metadata["keyboard"]["action"]
    assert for_keys(set(), observations[0]) in envs.single_action_space
    assert np.array_equal(
        for_keys({"right", "space", "left shift"}, observations[0]),
        scripts.sprint(observations[0], view=9, discrete=actions == "discrete"),
    )


def test_a_level_file_is_played_in_every_episode(tmp_path):
    (tmp_path / "level.txt").write_text(LEVEL)
    envs = gym.make_vec("Platformer-v0", 2, level_file=tmp_path / "level.txt")
    envs.reset(seed=0)
    level = describe_level(envs.task.scene, 1)
    assert (level["exit"], level["spawns"]) == ([24, 13], [[80, 3, 13], [91, 9, 13]])
    assert level["grid"][-2] == ".........TT.............G"
    assert_same_level(read_level(level), read_level(LEVEL))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LEVEL,
        LEVEL.replace("\n", "\r\n"),
        LEVEL.replace("\n", " \t\n"),
        "\n\n" + LEVEL + "\n  \n",
        LEVEL.replace(".", " "),
        "".join("    " + line for line in LEVEL.splitlines(keepends=True)),
    ],
)
def test_a_level_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "level.txt").write_bytes(text.encode())
    assert_same_level(load_level(tmp_path / "level.txt"), read_level(LEVEL))


@pytest.mark.parametrize(
    ("level", "cause"),
    [
        ("\n..x\n" + FLAT, "line 2 of the level has 'x' in cell 3"),
        (" \n", "is empty"),
        ("###", "20 to 4096 columns"),
        ((FLAT + "\n") * 16, "at most 15 rows"),
        ("#" * 10**7, "at most 1,048,576 characters"),
        ("#" * 300, "make it with length=300"),
        ({"exit": [1, 1]}, "'grid' is missing"),
        ({"grid": [FLAT], "exit": [60, 3]}, "the exit must be in columns 0 to 59"),
        ({"grid": [FLAT], "spawns": [[80, 1, -1]]}, "a spawn must be in columns"),
        ({"grid": [FLAT], "spawns": [[7, 1, 1]]}, "kind must be in"),
        (7, "must be text or a dict"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_level_is_refused_by_name(level, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make("Platformer-v0").reset(options={"level": level})


def test_an_unreadable_level_file_is_refused_by_name(tmp_path):
    with pytest.raises(ValueError, match="cannot read the level"):
        load_level(tmp_path / "level.txt")
    (tmp_path / "level.txt").write_text(LEVEL, encoding="utf-16")
    with pytest.raises(ValueError, match="must be saved as UTF-8"):
        load_level(tmp_path / "level.txt")


places = st.integers(-1, 24)


@given(
    grid=st.lists(st.text("....  oG+-#TCB?MPwsrWSRb", min_size=20, max_size=24), max_size=16),
    goal=st.none() | st.tuples(places, places),
    spawns=st.lists(st.tuples(st.sampled_from([80, 91, 97, 13]), places, places), max_size=1),
)
def test_any_level_is_refused_or_plays_within_bounds(grid, goal, spawns):
    envs = gym.make_vec("Platformer-v0", 8, view=9, motion=True, render_mode="rgb_array")
    try:
        envs.reset(seed=0, options={"level": {"grid": grid, "exit": goal, "spawns": spawns}})
    except ValueError:
        return
    for actions in np.random.default_rng(0).integers(2, size=(60, 8, 5)):
        assert envs.step(actions)[0] in envs.observation_space
    assert envs.task.draw(0).get_size() == (640, 512)


def test_a_level_that_is_all_enemies_wakes_as_many_as_fit():
    env = gym.make("Platformer-v0")
    env.reset(options={"level": ("......" + "S" * 40 + "\n") * 14 + FLAT})
    env.step(STILL)
    assert env.unwrapped.task.scene.players["creatures"] == scene.MAX_CREATURES


def test_the_manual_runs_as_pasted():
    manual = (Path(__file__).parents[3] / "docs/mario.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert blocks
    for block in blocks:
        exec(block, {})
