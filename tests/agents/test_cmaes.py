import subprocess
import sys

import numpy as np
import pytest
from gymnasium import spaces

from tweann.agents import CmaTweann, Gradual, Player, Seamless
from tweann.agents.cmaes.search import Search, SearchSettings, Style
from tweann.agents.cmaes.topology import Growth, Topology
from tweann.agents.networks import Networks

SPACES = spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (2,))


def behaviour(network):
    player, inputs = Player(network), np.random.default_rng(0).uniform(-1, 1, (6, 3))
    return np.array([player.act(row).copy() for row in inputs])


def search_sphere(search, generations):
    for _ in range(generations):
        search.tell(-((search.ask() - 1) ** 2).sum(axis=1))
    return search


def new_search(size, **settings):
    return Search(np.zeros(size), SearchSettings(**settings), Style(), np.random.default_rng(0))


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_the_search_maximises(covariance):
    search = search_sphere(new_search(8, covariance=covariance, sigma_floor=0), 150)
    assert search.mean == pytest.approx(np.ones(8), abs=1e-3)


def test_the_step_size_stays_above_its_floor():
    assert search_sphere(new_search(8, sigma_floor=0.5), 100).step_size == pytest.approx(
        0.25, rel=0.1
    )


def test_reshaping_keeps_the_old_covariance_and_gives_new_coordinates_the_first_step():
    search = search_sphere(new_search(4), 30)
    old, new = search.state(), search.reshaped(np.arange(4.0), np.array([2, 0, -1, 3])).state()
    expected = old["sigma"] ** 2 * old["sm.C"][np.ix_([2, 0, 0, 3], [2, 0, 0, 3])]
    expected[2], expected[:, 2], expected[2, 2] = 0, 0, 0.5**2
    np.testing.assert_allclose(new["sigma"] ** 2 * new["sm.C"], expected)
    assert new["mean"].tolist() == [0, 1, 2, 3]


def test_the_form_follows_the_dimension_and_growth_may_cross_it():
    search = search_sphere(new_search(500), 2)
    grown = search.reshaped(np.append(search.mean, 0), np.append(np.arange(500), -1))
    assert (search.diagonal, grown.diagonal) == (False, True)
    assert grown.step_size == pytest.approx(search.step_size, rel=0.01)
    with pytest.raises(ValueError, match="up to 5,000 dimensions"):
        new_search(10**5, covariance="full")


@pytest.mark.parametrize("delays_all", [False, True])
def test_growth_keeps_a_networks_behaviour(delays_all):
    rng, topology = np.random.default_rng(0), CmaTweann(*SPACES).topology
    growth, weights = Growth(rng, bias=True, delays_all=delays_all), np.zeros((1, 0))
    for _ in range(8):
        weights = rng.normal(size=(1, len(topology.links)))
        grown = growth.add_edge(growth.add_node(topology), np.zeros((0, 3), int))
        after = grown.networks(np.pad(weights, [(0, 0), (0, 3)]))
        np.testing.assert_array_equal(behaviour(after), behaviour(topology.networks(weights)))
        topology = Topology.of(
            Networks.of_one(after.interface, "softsign", grown.hidden, after.links)
        )
    assert len(np.unique(topology.links, axis=0)) == len(topology.links)


def test_cma_tweann_grows_without_moving_its_mean_network():
    agent = CmaTweann(*SPACES, {"add_node_rate": 0.5, "add_edge_rate": 0.5})
    agent.tell(np.arange(len(agent.ask())))
    before = agent.mean_network
    for _ in range(6):
        agent.tell(np.zeros(len(agent.ask())))
    assert agent.mean_network.offsets[1] >= before.offsets[1] + 6
    np.testing.assert_array_equal(behaviour(agent.mean_network), behaviour(before))


def test_a_gradual_stage_can_start_from_the_best_network():
    settings = {"stage_length": 0.01, "add_node_rate": 1, "stage_start": "best", "first_switch": 0}
    agent = Gradual(*SPACES, settings)
    for _ in range(12):
        agent.tell(np.diff(agent.ask().offsets))
        np.testing.assert_array_equal(behaviour(agent.mean_network), behaviour(agent.contender))


@pytest.mark.parametrize("restart", [False, True])
def test_a_gradual_stage_starts_from_the_last_mean(restart):
    agents = [
        Gradual(*SPACES, {"stage_length": length, "restart_switches": restart})
        for length in (0.01, 1.0)
    ]
    for agent in agents:
        agent.tell(np.arange(len(agent.ask())))
    ended, going = (agent.search.mean.reshape(2, -1) for agent in agents)
    assert ended.shape[1] > going.shape[1] == 8
    assert ended[0, :8].tolist() == going[0].tolist()
    assert ended[1, :8].tolist() == ([3] * 8 if restart else going[1].tolist())
    assert (ended[:, 8:].T == [0, 3]).all()


@pytest.mark.parametrize("kind", [Seamless, Gradual])
@pytest.mark.parametrize(("first_switch", "share"), [(0, 0.5), (1, 0.84), (3, 1)])
def test_the_first_switch_sets_the_chance_that_a_link_is_on(kind, first_switch, share):
    settings = {"first_switch": first_switch, "epsilon": 2.0, "sigma": 0.1, "population": 200}
    agent = kind(*SPACES, settings)
    links = np.diff(agent.ask().offsets).mean()
    assert links / len(agent.topology.links) == pytest.approx(share, abs=0.03)


def test_ties_ban_nothing_and_are_no_part_of_a_stage():
    agent = Gradual(*SPACES, {"stage_length": 0.25, "first_switch": 0})  # 4 generations
    for _ in range(4):
        for _ in range(3):
            agent.tell(np.zeros(len(agent.ask())))
        assert (len(agent.banned), len(agent.topology.links)) == (0, 8)
        agent.tell(np.arange(len(agent.ask())))
    assert len(agent.banned)


def test_a_long_tie_enlarges_the_network():
    agent = Gradual(*SPACES, {"stage_length": 0.25, "first_switch": 0})
    for _ in range(30):
        agent.tell(np.zeros(len(agent.ask())))
    assert not len(agent.banned)
    assert len(agent.topology.links) >= 8 + 4


@pytest.mark.parametrize(("activation", "unfed_lives"), [("tanh", False), ("sigmoid", True)])
def test_a_node_is_dead_if_it_is_silent_or_unheard(activation, unfed_lives):
    output, (chain, end, unfed, unheard) = 4, range(6, 10)
    links = [(0, chain, False), (chain, end, False), (end, output, False), (unfed, output, False)]
    links += [(unfed, unfed, True), (chain, unheard, False), (unheard, unheard, True)]
    topology = Topology.empty(Gradual(*SPACES).interface, activation, 4).with_links(links)
    assert topology.live_nodes().tolist() == [True] * 8 + [unfed_lives, False]


def test_dead_nodes_make_room_for_new_ones():
    settings = {"stage_length": 0.01, "add_node_rate": 1, "add_edge_rate": 0, "hidden": 1}
    agent, ends = Gradual(*SPACES, settings | {"first_switch": 0}), set()
    for _ in range(20):
        agent.tell(np.arange(len(agent.ask())))
        assert agent.topology.hidden == 1
        ends |= {(a, b) for a, b, _ in agent.topology.links.tolist() if 6 in (a, b)}
    assert len(ends) > 4


@pytest.mark.parametrize("large_growth", [0, 2])
def test_a_link_that_gradual_switched_off_never_returns(large_growth):
    agent = Gradual(*SPACES, {"stage_length": 0.1, "first_switch": 1, "large_growth": large_growth})
    rng, gone, present = np.random.default_rng(0), set(), set()
    for _ in range(150):
        agent.tell(rng.random(len(agent.ask())))
        links = set(map(tuple, agent.topology.links.tolist()))
        assert not links & set(map(tuple, agent.banned.tolist()))
        lasting = {link for link in links if max(link) < 6}  # hidden nodes are renumbered
        gone, present = gone | (present - lasting), lasting
        assert not gone & present
    assert len(gone) > 3


def test_large_growth_follows_stagnation():
    settings = {"stage_length": 0.01, "add_node_rate": 0, "large_growth": 3, "patience": 2}
    agent, hidden = Gradual(*SPACES, settings), []
    for _ in range(3):
        agent.tell(np.arange(len(agent.ask())) == 0)
        hidden.append(agent.topology.hidden)
    assert hidden == [0, 0, 3]


def test_seamless_searches_a_weight_and_a_switch_for_each_link_of_the_maximal_network():
    agent = Seamless(*SPACES, {"hidden": 4})
    links = (3 + 1) * 4 + (4 + 1) * 2 + 6**2
    assert len(agent.search.mean) == 2 * links
    assert np.diff(agent.ask().offsets).mean() == pytest.approx(links / 2, rel=0.15)


def test_a_long_search_along_a_knife_edge_stays_sound():
    search, rng = new_search(4), np.random.default_rng(1)
    for generation in range(1200):
        points = search.ask()
        search.tell(-abs(points[:, 0] - points[:, 1]) * 1e12 + 1e-9 * rng.random(len(points)))
        if generation % 100 == 99:
            search = search.reshaped(search.mean, np.arange(4))
    assert np.linalg.eigvalsh(search.state()["sm.C"])[0] > 0
    assert abs(search.mean).max() < 1e4


def test_the_users_own_cma_stays_whole():
    code = """
import sys
from gymnasium.spaces import Discrete
from tweann.agents import Seamless
agent = Seamless(Discrete(2), Discrete(2))
agent.tell(range(len(agent.ask())))
assert not {"matplotlib", "scipy.stats"} & set(sys.modules)
import cma
assert callable(cma.s.figsave) and cma.fitness_models._kendalltau.__module__.startswith("scipy")
"""
    subprocess.run([sys.executable, "-c", code], check=True)
