"""Novelty search, and the notion of behaviour that it has in common with sharing and species."""

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from tweann.agents import Experience, Neat, NeatBehavior, NeatNovelty, NoveltySettings
from tweann.agents.neat.behavior import nearest
from tweann.agents.neat.novelty import pareto_fronts
from tweann.train import evolve, train

SPACES = spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (2,))
CLONING = {"weight_rate": 0, "add_node_rate": 0, "add_link_rate": 0, "toggle_rate": 0}
CLONING |= {"population": 10, "mutate_only_rate": 1, "survival": 0.01, "species_threshold": 100}
PURE = CLONING | {"revival_rate": 0, "fittest_rate": 0, "neighbors": 3}


def tell(agent, behaviors, fitness=(0,) * 10):
    agent.ask()
    agent.tell(fitness, Experience(behaviors=np.reshape(behaviors, (10, -1))))


def parents(agent, fitness, behaviors):
    """How many children each network gets, where children are clones."""
    before = list(agent.ask())
    tell(agent, behaviors, fitness)
    return [sum(child == parent for child in agent.ask()) for parent in before]


@given(st.integers(0, 10**6), st.integers(2, 30), st.integers(1, 40))
def test_nearest_neighbours_equal_a_plain_sort(seed, networks, count):
    profile = np.random.default_rng(seed).random((networks, 3), np.float32)
    plain = abs(profile[:, None] - profile).mean(axis=2)
    neighbors, distances = nearest(profile, count)
    np.testing.assert_allclose(distances, np.sort(plain)[:, 1 : count + 1], atol=1e-6)
    np.testing.assert_allclose(distances, np.take_along_axis(plain, neighbors, 1), atol=1e-6)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=30))
def test_a_front_is_one_behind_the_last_that_dominates_it(points):
    fronts = pareto_fronts(*np.transpose(points))
    for point, front in zip(points, fronts, strict=True):
        better = (np.array(points) >= point).all(axis=1) & (np.array(points) != point).any(axis=1)
        assert front == 1 + fronts[better].max(initial=-1)


def test_the_loner_breeds_however_unfit_and_the_fittest_is_offered():
    agent = NeatNovelty(*SPACES, PURE)
    fittest = agent.ask()[2]
    assert parents(agent, [1, 1, 2, 1, 1, 1, 1, 1, 1, -9], [*range(9), 30]) == [0] * 9 + [10]
    assert agent.contender == fittest


@pytest.mark.parametrize(("archive_size", "winner"), [(0, 9), (500, 0)])
def test_what_the_archive_holds_is_no_longer_novel(archive_size, winner):
    agent = NeatNovelty(*SPACES, PURE | {"archive_size": archive_size, "weight_rate": 1})
    tell(agent, [0, 0, 0, 50, 50, 50, 100, 100, 100, 75])
    networks = list(agent.ask())
    tell(agent, [20, *[50] * 8, 100])
    assert agent.ask()[0] == networks[winner]  # the elite


@pytest.mark.parametrize(("competes", "breeders"), [(False, [8, 9]), (True, [3, 9])])
def test_local_competition_adds_the_best_of_a_crowd(competes, breeders):
    agent = NeatNovelty(*SPACES, PURE | {"survival": 0.1, "local_competition": competes})
    children = parents(agent, [1, 1, 1, 2, 1, 1, 1, 1, 0, 0], [*range(8), 20, 40])
    assert np.flatnonzero(children).tolist() == breeders


def test_the_fittest_and_the_archived_get_their_shares_of_children():
    agent = NeatNovelty(*SPACES, PURE | {"fittest_rate": 0.2, "revival_rate": 0.5})
    loner = agent.ask()[9]
    assert parents(agent, np.arange(10) == 0, np.arange(10) == 9) == [2] + [0] * 8 + [8]
    agent._genomes.weights[:] = 0  # its line dies out
    tell(agent, np.zeros(10))
    assert sum(child == loner for child in agent.ask()) == 5


@pytest.mark.parametrize(("values", "held"), [(2**21, 25), (100, 11)])
def test_the_archive_keeps_only_the_newest(values, held, monkeypatch):
    monkeypatch.setattr("tweann.agents.neat.novelty.MAX_ARCHIVED_VALUES", values)
    agent = NeatNovelty(*SPACES, PURE | {"archive_size": 25, "archive_threshold": 1e-6})
    for generation in range(6):
        tell(agent, 10 * generation + np.arange(10))
    assert agent.report()["archive"] == held
    assert agent.state()["archive"]["records"].ravel().tolist() == list(range(60 - held, 60))


def test_the_threshold_rises_after_a_crowd_and_falls_after_ten_idle_generations():
    agent, thresholds = NeatNovelty(*SPACES, PURE), []
    for behaviors in [np.arange(10), *np.zeros((10, 10))]:
        tell(agent, behaviors)
        thresholds.append(agent.state()["archive"]["admission"][0])
    assert thresholds == pytest.approx([0.03 * 1.2] * 10 + [0.03 * 1.2 * 0.95])


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (NeatNovelty, PURE),
        (NeatBehavior, CLONING),
        (Neat, CLONING | {"species_by": "behavior", "species_threshold": 0.5}),
    ],
)
@pytest.mark.parametrize("unit", [1e-3, 1e4])
def test_the_envs_word_comes_before_visits_in_any_unit(kind, settings, unit):
    agent = kind(*SPACES, settings, metadata={"return_range": (0, 1)})
    by_visits, by_word = agent.ask()[8], agent.ask()[9]
    visits, behaviors = np.eye(2)[(np.arange(10) == 8) * 1, None], unit * np.eye(10)[:, 9:]
    agent.tell([0.9] * 8 + [0.5] * 2, Experience(behaviors=behaviors, visits=visits))
    assert (by_visits in list(agent.ask()), by_word in list(agent.ask())) == (False, True)


@pytest.mark.parametrize("later", [None, np.ones((10, 3)), np.full((10, 2), np.nan), np.ones(10)])
def test_behaviours_that_change_their_form_are_refused_and_lose_nothing(later):
    agent = NeatNovelty(*SPACES, PURE)
    tell(agent, np.arange(20))
    networks = agent.ask()
    with pytest.raises(ValueError, match=r'info\["behavior"\] must be finite numbers'):
        agent.tell(np.zeros(10), Experience(behaviors=later, observations=np.ones((4, 3))))
    assert agent.ask() == networks


def test_the_published_preset_selects_for_novelty_alone():
    settings = NoveltySettings(preset="novelty-paper")
    assert (settings.population, settings.revival_rate, settings.fittest_rate) == (250, 0, 0)
    with pytest.raises(ValueError, match=r"may add up to 1, not to 1\.1"):
        NoveltySettings(revival_rate=1)


def test_novelty_leaves_the_part_of_the_maze_that_holds_neat():
    def share_in_the_far_half(agent):
        run = train("Maze-v0", agent, settings={"population": 80}, generations=25, progress=False)
        return np.mean(run.diversity.behaviors[:, 0] > 100)

    assert share_in_the_far_half("neat-novelty") > 2 * share_in_the_far_half("neat")


def test_it_evolves_for_a_function():
    def fitness(net):
        return -abs(net([1, 0])[0] - 2) - abs(net([0, 1])[0] + 1)

    options = {"inputs": 2, "outputs": 1, "target_return": -0.1, "progress": False}
    run = evolve(fitness, "neat-novelty", generations=40, **options)
    assert run.ending == "target_return"
    assert run.metrics[-1]["archive"] > 0
