"""Gymnasium's own wrappers, single and vector, on our envs."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

LANES, LIMIT = 3, 6

pytestmark = pytest.mark.parametrize(
    "env_id", ["KalyanGrid-v0", "ContinuousPursuit-v0", "DoublePole-v0", "Maze-v0", "Platformer-v0"]
)


def play(env, steps):
    """The results of a reset and of some random steps. A single env stops at its episode's end."""
    env.action_space.seed(0)
    results = [env.reset(seed=0)]
    for _ in range(steps):
        results.append(env.step(env.action_space.sample()))
        if isinstance(env, gym.Env) and any(results[-1][2:4]):
            break
    return results


def make(env_id, **arguments):
    return gym.make(env_id, max_episode_steps=LIMIT, **arguments)


def make_vec(env_id, **arguments):
    return gym.make_vec(env_id, LANES, max_episode_steps=LIMIT, **arguments)


def test_episode_statistics(env_id):
    _, *steps = play(wrappers.RecordEpisodeStatistics(make(env_id)), LIMIT)
    episode = steps[-1][4]["episode"]
    assert episode["l"] == len(steps)
    assert episode["r"] == pytest.approx(sum(step[1] for step in steps))


def test_normalisation(env_id):
    env = wrappers.NormalizeReward(wrappers.NormalizeObservation(make(env_id)))
    results, raw = play(env, LIMIT), play(make(env_id), LIMIT)
    seen = np.array([result[0] for result in raw])
    np.testing.assert_allclose(env.env.obs_rms.mean, seen.mean(axis=0), atol=1e-3)
    assert np.isfinite([result[0] for result in results]).all()
    assert [np.sign(step[1]) for step in results[1:]] == [np.sign(step[1]) for step in raw[1:]]


def test_frame_stacking(env_id):
    stacked = play(wrappers.FrameStackObservation(make(env_id), 2), LIMIT)
    raw = [result[0] for result in play(make(env_id), LIMIT)]
    for step in range(1, len(raw)):
        np.testing.assert_array_equal(stacked[step][0], raw[step - 1 : step + 1])


@pytest.mark.parametrize(
    ("wrapper", "mode"),
    [
        (wrappers.vector.RecordEpisodeStatistics, AutoresetMode.NEXT_STEP),
        (wrappers.vector.RecordEpisodeStatistics, AutoresetMode.SAME_STEP),
        (wrappers.vector.NormalizeObservation, AutoresetMode.NEXT_STEP),
        (wrappers.vector.NormalizeReward, AutoresetMode.NEXT_STEP),
    ],
)
def test_a_vector_wrapper_does_on_the_native_batch_what_it_does_on_separate_envs(
    env_id, wrapper, mode
):
    separate = make_vec(env_id, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    native = make_vec(env_id, autoreset_mode=mode)
    ours, theirs = (play(wrapper(envs), 3 * LIMIT) for envs in (native, separate))
    for *_, infos in ours + theirs:
        infos.get("episode", {}).pop("t", None)  # seconds
    for our, their in zip(ours, theirs, strict=True):
        assert data_equivalence(our, their, exact=True)


def test_frame_stacking_in_a_batch(env_id):
    """Gymnasium has no vector wrapper for it, so each lane is a wrapped single env."""
    stack = [lambda env: wrappers.FrameStackObservation(env, 2)]
    stacked = play(make_vec(env_id, vectorization_mode="sync", wrappers=stack), 3 * LIMIT)
    for ours, raw in zip(stacked, play(make_vec(env_id), 3 * LIMIT), strict=True):
        np.testing.assert_array_equal(ours[0][:, -1], raw[0])


@pytest.mark.parametrize(
    ("wrapper", "maker"), [(wrappers.RecordVideo, make), (wrappers.vector.RecordVideo, make_vec)]
)
def test_video(env_id, wrapper, maker, tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = wrapper(maker(env_id, render_mode="rgb_array"), str(tmp_path / "videos"))
    play(env, 2)
    env.close()
    (path,) = (tmp_path / "videos").iterdir()
    with moviepy.VideoFileClip(path) as clip:
        assert clip.fps == env.metadata["render_fps"]
        assert clip.get_frame(0).std() > 5
