from itertools import combinations

import numpy as np
import pytest
from gymnasium import spaces

from tweann.agents import Mbeann, Networks, Player, Policy, Seamless
from tweann.agents.mbeann.agent import tournament_winners
from tweann.train import evolve

SPACES = spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (2,))
NO_NOISE = {"weight_step": 0.0, "bias_step": 0.0}


def after(generations, start=None, **settings):
    agent = Mbeann(*SPACES, {"population": 20, "tournament": 1} | settings, start=start)
    for _ in range(generations):
        agent.tell(np.zeros(len(agent.ask())))
    return agent


def behaviour(networks, low=0.3, high=0.7):
    player, rows = Player(networks), np.random.default_rng(0).uniform(low, high, (6, 3))
    return np.array([player.act(np.tile(row, (len(networks), 1))).copy() for row in rows])


def test_a_tournament_is_won_as_often_as_by_drawing_it():
    fitness, rng = np.array([3.0, 0, 4, 1, 2, 5]), np.random.default_rng(0)
    exact = [max(group, key=fitness.__getitem__) for group in combinations(range(6), 3)]
    drawn = np.concatenate([tournament_winners(fitness, 3, rng) for _ in range(2000)])
    assert np.bincount(drawn) / len(drawn) == pytest.approx(np.bincount(exact) / 20, abs=0.015)
    assert set(tournament_winners(fitness, 20, rng)) == {5}
    assert {tournament_winners(np.zeros(3), 3, rng)[0] for _ in range(30)} == {0, 1, 2}


@pytest.mark.parametrize("recurrent", [False, True])
def test_grown_networks_are_sound_and_no_link_joins_two_modules(recurrent):
    agent = after(40, add_node_rate=0.2, recurrent=recurrent, max_hidden=12)
    networks, first = agent.ask(), agent.interface.first_hidden
    assert networks.hidden.max() == 12
    assert networks.links.delayed.any() == recurrent
    assert agent.report()["modules"] > 3
    for network, modules in zip(networks, agent.genomes.modules, strict=True):
        assert Networks.from_state(agent.interface, network.state()) == network
        sources, targets, _, delayed = links = network.links
        assert len(np.unique(links.keys())) == len(sources)
        inner = (sources >= first) & (targets >= first)
        assert (modules[sources[inner] - first] == modules[targets[inner] - first]).all()
        assert (delayed[inner] == recurrent).all()


@pytest.mark.parametrize(
    ("activation", "around", "slack"), [("sigmoid", 0.5, 0.1), ("tanh", 0, 0.01)]
)
def test_new_nodes_barely_change_behaviour(activation, around, slack):
    start = Policy(after(0, activation=activation).ask()[0])
    grown = after(2, start, add_node_rate=1, recurrent=False, **NO_NOISE).ask()
    assert grown.hidden.min() >= 3
    before, now = (behaviour(n, around - 0.15, around + 0.15) for n in (start.network, grown))
    assert abs(now - before).max() < slack


def test_new_links_change_nothing_and_fill_a_module():
    start = Policy(Seamless(*SPACES, {"hidden": 2}).ask()[0])
    grown = after(40, start, add_node_rate=0, add_link_rate=1, **NO_NOISE).ask()
    pairs = {len(set(zip(*network.links[:2], strict=True))) for network in grown}
    assert pairs == {8 * 4}  # from every node to every neuron
    assert abs(behaviour(grown) - behaviour(start.network)).max() < 1e-6


def test_rates_for_the_network_do_not_grow_with_its_modules():
    settings = {"add_node_rate": 0.2, "population": 100}
    assert after(20, rates_per="network", **settings).ask().hidden.mean() < 7
    assert after(20, **settings).ask().hidden.mean() > 9


def test_weights_and_biases_have_their_own_steps_and_one_limit():
    networks = after(1, initial_bias=0.0, bias_step=0.0, weight_step=9.0, add_node_rate=0).ask()
    is_bias = networks.links.sources == networks.interface.bias
    assert not networks.links.weights[is_bias].any()
    assert abs(networks.links.weights).max() == 5


def test_steps_adapt_within_their_range():
    agent = Mbeann(*SPACES, {"step_range": 4.0, "weight_step": 0.5, "bias_step": 0.5})
    for _ in range(30):
        agent.tell([-np.square(network.links.weights).sum() for network in agent.ask()])
    assert agent.genomes.step_factors.min() == 0.25
    assert agent.genomes.step_factors.mean() < 0.4


@pytest.mark.parametrize("name", ["modules", "targets", "hidden"])
def test_a_damaged_state_is_refused(name):
    state = after(5, add_node_rate=1).state()
    state["genomes"][name] = state["genomes"][name] + 100
    with pytest.raises(ValueError, match=r"do not fit|must end at a node"):
        after(0).restore(state)


def test_it_grows_a_node_for_xor():
    cases, answers = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1])

    def fitness(net):
        return -np.square(np.tanh(net(cases)[:, 0]) - answers).sum()

    options = {"inputs": 2, "outputs": 1, "progress": False}
    run = evolve(fitness, "mbeann", target_return=-0.9, generations=100, **options)
    assert (np.sign(run.policy(cases)[:, 0]) == answers).all()
    with pytest.raises(ValueError, match="unless evolve has recurrent=True"):
        evolve(fitness, "mbeann", settings={"recurrent": True}, **options)
