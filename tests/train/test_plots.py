"""Diagrams of networks, curves, and maps of differences."""

from itertools import pairwise, product

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from matplotlib.figure import Figure

from tweann.agents.networks import Interface, Links, Networks
from tweann.train.layout import Layout
from tweann.train.names import find_grids, input_names, output_names
from tweann.train.plots import draw_curves, draw_network
from tweann.train.plots.bands import average
from tweann.train.plots.study import draw_bands, draw_differences
from tweann.train.statistics import mean_and_margin, paired_p_value


def layered(interface, *sizes):
    starts = interface.first_hidden + np.cumsum([0, *sizes])
    layers = [range(interface.first_output), *(range(*ends) for ends in pairwise(starts))]
    layers.append(range(interface.first_output, interface.first_hidden))
    sources, targets = np.transpose([ends for two in pairwise(layers) for ends in product(*two)])
    weights = np.random.default_rng(0).normal(size=len(sources))
    links = Links(sources, targets, weights, np.zeros(len(sources), bool))
    return Networks.of_one(interface, "tanh", sum(sizes), links)


def reading(space):
    return Interface(space, spaces.Discrete(2))


def run(*scores, **more):
    rows = [{"episodes": 10 * k, "env_steps": 70 * k, "links": 3} for k in range(len(scores))]
    return [row | {"test_score": score} | more for row, score in zip(rows, scores, strict=True)]


def test_names_come_from_hints_that_fit_and_else_from_the_spaces():
    interface = reading(spaces.Dict(door=spaces.Discrete(2), heat=spaces.Box(0, 1, (1,))))
    hints = {"input_names": ["a", "b", "c"], "output_names": ["one", "too", "many"]}
    assert input_names(interface, hints) == ["a", "b", "c"]
    assert output_names(interface, hints) == ["action 0", "action 1"]
    for false in (["a"], "abc", None, 3):
        assert input_names(interface, {"input_names": false}) == ["door = 0", "door = 1", "heat"]


@pytest.mark.parametrize(("shape", "axis"), [((4, 5, 2), 2), ((2, 4, 5), 0)])
def test_an_image_is_a_grid_for_each_channel(shape, axis):
    grids = find_grids(input_names(reading(spaces.Box(0, 1, shape)), {}))
    assert np.array_equal(np.stack(list(grids.values()), axis), np.arange(40).reshape(shape))


def test_the_gridworlds_features_lie_as_on_its_map():
    env = gym.make("KalyanGrid-v0", size=5, observation_noise=0)
    observation, info = env.reset(seed=2)
    seen = observation[find_grids(env.metadata["input_names"])["features"]]
    y, x = divmod(info["state"], 5)
    assert seen[3 - y, x] == 1


def test_a_large_network_is_named_grids_and_layers_with_few_links():
    env = gym.make("Platformer-v0", view=9, motion=True, enemy_motion=True, actions="discrete")
    network = layered(Interface(env.observation_space, env.action_space), 128, 64)
    layout = Layout(network, env.metadata, 500, 460)
    assert [block.nodes.shape for block in layout.blocks[:4]] == [(9, 9), (9, 9), (1, 5), (5, 6)]
    assert (len(layout.bands), len(layout.strengths)) == (3, 42)
    assert len(np.unique(layout.places, axis=0)) == len(layout.places)
    texts = {text.get_text() for text in draw_network(network, metadata=env.metadata).axes[0].texts}
    assert {"terrain", "on ground", "128 hidden", "right jump dash"} <= texts


@pytest.mark.parametrize(
    "observed", [spaces.Box(0, 1, shape) for shape in [(1,), (48,), (376,), (2, 900), (5, 5, 20)]]
)
@pytest.mark.parametrize(("actions", "hidden"), [(1, ()), (40, (3,)), (100, (30,))])
def test_every_node_is_inside_the_picture(observed, actions, hidden):
    layout = Layout(layered(Interface(observed, spaces.Discrete(actions)), *hidden), {}, 380, 220)
    assert ((layout.places > 0) & (layout.places < [layout.width, layout.height])).all()


def test_a_figure_is_returned_saved_or_drawn_into_given_axes(tmp_path):
    network, page = layered(reading(spaces.Box(0, 1, (2,))), 1), Figure()
    left, right = page.subplots(1, 2)
    assert draw_network(network, ax=left) is draw_curves({"a": run(0, 1)}, ax=right) is page
    assert (len(page.axes), len(left.texts), len(right.lines)) == (2, 5, 2)
    assert draw_network(network, tmp_path / "n.svg")._repr_png_().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "n.svg").read_text()
    with pytest.raises(ValueError, match=r"must end in \.png, \.pdf or \.svg"):
        draw_network(network, tmp_path / "n.txt")
    with pytest.raises(ValueError, match="ax must be 2 matplotlib Axes"):
        draw_bands({"x": {}, "y": {}}, [], "", [], ax=left)


def test_a_curve_skips_missing_tests_and_shows_its_error_and_the_optimum():
    axes = draw_curves({"a": run(0.2, None, 0.8, test_score_error=0.05)}, x="env_steps").axes[0]
    optimum, curve = axes.lines
    assert (optimum.get_ydata(), curve.get_xydata().tolist()) == ([1, 1], [[0, 0.2], [140, 0.8]])
    assert curve.get_label() == " a: 0.8 ± 0.098"
    assert axes.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(0.898)
    with pytest.raises(ValueError, match="x must be one of episodes, env_steps"):
        draw_curves({"a": run(1)}, x="days")


def test_a_run_without_tests_shows_its_best_fitness():
    assert draw_curves({"a": run(None, best_fitness=3)}).axes[0].get_ylabel() == "best fitness"


def test_seeds_are_averaged_and_one_that_ended_keeps_its_last_value():
    seeds = [run(0, 0.4), run(0, None, 0.6)]
    x, mean, margin = average(seeds, "episodes", "test_score")
    assert (x[-1], mean[-1], margin[-1]) == pytest.approx((20, 0.5, 1.2706), abs=1e-4)
    assert draw_curves({"a": seeds}).axes[0].lines[1].get_label() == " a (mean of 2): 0.5 ± 1.3"


def test_the_map_has_every_agent_and_leaves_chance_pale():
    rng, varied = np.random.default_rng(0), {"size": range(10), "noise": range(10)}

    def strengths(gains):
        rows = []
        for (agent, gain), size, noise in product(gains.items(), *varied.values()):
            differences = rng.normal(gain, 1, 10)
            (mean, margin), p = mean_and_margin(differences), paired_p_value(differences)
            row = {
                "size": size,
                "noise": noise,
                "agent": agent,
                "against": "neat",
                "p_holm": 100 * p,
            }
            rows.append(
                row | {"difference": mean, "low": mean - margin, "high": mean + margin, "p": p}
            )
        images = [image for axes in draw_differences(rows, varied).axes for image in axes.images]
        return [2 * image.norm(image.get_array()) - 1 for image in images]

    (chance,) = strengths({"twin": 0})
    assert 0 < abs(chance).max() <= 0.301
    better, worse = strengths({"better": 5, "worse": -5})
    assert better.min() > 0.5 > -0.5 > worse.max()
