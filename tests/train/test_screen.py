"""The panel of activity, recordings, and windows beside other users of pygame."""

import importlib
import sys
from typing import ClassVar

import gymnasium as gym
import imageio_ffmpeg
import numpy as np
import pygame
import pytest
from PIL import Image

from tweann.agents import Policy
from tweann.agents.networks import Interface, Links, Networks
from tweann.common import art
from tweann.train.screen import record
from tweann.train.screen.activity import ActivityPanel
from tweann.train.screen.window import Window


class Lamp(gym.Env):
    """Three steps, in a picture of odd size."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    observation_space, action_space = gym.spaces.Box(-9, 9, (2, 2)), gym.spaces.Discrete(2)
    open_ones: ClassVar[set] = set()

    def __init__(self, render_mode=None, breaks=False):
        self.render_mode, self.breaks = render_mode, breaks
        self.open_ones.add(self)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([[0, 8], [-8, 0]]), {}

    def step(self, action):
        self.steps += 1
        return np.zeros((2, 2), np.float32), 0.0, self.steps == 3, False, {}

    def render(self):
        if self.breaks and self.steps:
            raise RuntimeError("the bulb broke")
        return np.full((31, 45, 3), 80 * self.steps, np.uint8)

    def close(self):
        self.open_ones.discard(self)


@pytest.fixture
def policy():
    link = Links(np.array([1]), np.array([6]), np.array([1.0]), np.array([False]))
    interface = Interface(Lamp.observation_space, Lamp.action_space)
    return Policy(Networks.of_one(interface, "tanh", 0, link))


def test_the_panel_lights_a_grid_by_sign_and_rings_the_chosen_output(policy):
    panel, (observation, _) = ActivityPanel(policy, {}, 300), Lamp.reset(Lamp)
    picture = panel.draw(observation, policy(observation))
    places = panel._layout.places + 10
    assert [picture.get_at(places[node].tolist())[:3] for node in (1, 2)] == [art.SKY, art.CORAL]
    beside = [picture.get_at((places[node] + [0, 11]).tolist()) for node in (5, 6)]
    assert [colour.r > 200 for colour in beside] == [False, True]


def test_a_recording_is_a_gif_or_an_mp4_that_holds_its_last_picture(policy, tmp_path):
    for name in ("lamp.gif", "a: lamp.MP4"):
        record(policy, tmp_path / name, Lamp)
    with Image.open(tmp_path / "lamp.gif") as image:
        assert (image.n_frames, image.size) == (4, (445, 260))
    about, *frames = imageio_ffmpeg.read_frames(tmp_path / "a: lamp.MP4")
    assert (about["size"], about["fps"], len(frames)) == ((446, 260), 10, 3 + 10)
    assert frames[-1][3 * (130 * 446 + 20)] == pytest.approx(240, abs=5)


def test_without_an_encoder_an_mp4_names_the_remedy(policy, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(ValueError, match="pip install imageio-ffmpeg"):
        record(policy, tmp_path / "lamp.mp4", Lamp)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["lamp.gif", "lamp.mp4"])
def test_a_failed_recording_keeps_the_old_file_and_closes_its_envs(policy, tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(RuntimeError, match="the bulb broke"):
        record(policy, tmp_path / name, Lamp, env_kwargs={"breaks": True})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    assert not Lamp.open_ones


def test_a_recording_never_replaces_the_policy_that_it_plays(policy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy.save("lamp.gif")
    with pytest.raises(ValueError, match="would replace the policy"):
        record("lamp.gif", tmp_path / "lamp.gif", Lamp)


def close_a_cart_pole():
    with gym.make("CartPole-v1", render_mode="human") as env:
        env.reset()


@pytest.mark.parametrize("disturb", [close_a_cart_pole, pygame.quit, pygame.display.quit])
def test_windows_reopen_after_somebody_quits_pygame(disturb):
    picture = pygame.Surface((40, 40))
    with gym.make("DoublePole-v0", render_mode="human") as env, Window("", "") as window:
        env.reset()
        window.show(picture, "before")
        disturb()
        env.step([0])
        assert window._window.handle is None
        window.show(picture, "after")
        assert env.unwrapped._display._window.handle.size == (720, 272)
        assert window._window.handle.size[1] == 68
        disturb()


def test_upstream_pygame_is_named_with_its_remedy(monkeypatch):
    monkeypatch.delattr(pygame, "IS_CE")
    monkeypatch.delitem(sys.modules, art.__name__)
    with pytest.raises(RuntimeError, match=r"pip uninstall -y pygame pygame-ce.*install pygame-ce"):
        importlib.import_module(art.__name__)
