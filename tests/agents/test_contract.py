"""What every agent promises."""

import random

import numpy as np
import pytest
from gymnasium import spaces

from tweann.agents import AGENTS, Experience, Explorer, Player, Policy
from tweann.train.checkpoint import load_state, save_state

ACTIONS = spaces.Box(-1, 1, (2,))
QUICK_TO_GROW = {
    "neat": {"population": 20},
    "neat-behavior": {"population": 20},
    "neat-novelty": {"population": 20, "archive_size": 25},
    "gradual": {"stage_length": 0.01},
    "cma-tweann": {"add_edge_rate": 0.5},
    "mbeann": {"population": 20, "add_node_rate": 0.3, "step_range": 2.0},
}

pytestmark = pytest.mark.parametrize("name", AGENTS)


def make(name, inputs=3, **kwargs):
    return AGENTS[name](spaces.Box(-1, 1, (inputs,)), ACTIONS, QUICK_TO_GROW.get(name), **kwargs)


def step(agent, flat=False):
    """A generation of one-step episodes, which pay the first action."""
    networks, rng = agent.ask(), np.random.default_rng(agent.generation)
    lanes = 8 if agent.exploration else len(networks)
    player = (
        Explorer(networks, np.arange(lanes), agent.exploration)
        if agent.exploration
        else Player(networks)
    )
    sample = rng.uniform(-1, 1, (lanes, networks.interface.num_inputs))
    rewards, ended = (
        (player.act(sample)[:, 0] - agent.generation) * (not flat),
        np.ones(lanes, bool),
    )
    if agent.exploration:
        player.note(sample, rewards, ended, ~ended)
        agent.tell([rewards.mean()], Experience(episodes=lanes, trajectories=player.trajectories()))
    else:
        agent.tell(rewards, Experience(observations=sample))
    return networks


@pytest.mark.parametrize("inputs", [3, 160, 300])  # below and above 300 and 500 dimensions
def test_a_stored_state_goes_on_exactly(tmp_path, name, inputs):
    unbroken, broken = make(name, inputs), make(name, inputs)
    for generation in range(12):
        assert step(broken) == step(unbroken)
        assert broken.contender == unbroken.contender
        if generation % 3 == 0:
            save_state(tmp_path / "state.npz", broken.state())
            broken = make(name, inputs, seed=99)
            broken.restore(load_state(tmp_path / "state.npz")[1])


def test_nothing_global_is_touched(name, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    before = random.getstate(), str(np.random.get_state())  # noqa: NPY002
    agent = make(name, 160)
    for _ in range(3):
        step(agent)
    assert (random.getstate(), str(np.random.get_state())) == before  # noqa: NPY002
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


def test_flat_fitness_neither_ends_nor_derails_the_search(name):
    agent = make(name)
    for _ in range(60):
        step(agent, flat=True)
    networks = agent.ask()
    assert abs(networks.links.weights).max() < 50
    assert (
        agent.exploration.spreads.min() > 0.1 if agent.exploration else networks[0] != networks[-1]
    )


def test_a_search_can_start_from_a_policy(name):
    donor = make("seamless")
    start = Policy(donor.ask()[0])
    agent = make(name, start=start)
    first = Policy(getattr(agent, "mean_network", None) or agent.ask()[0])
    for observation in np.random.default_rng(0).uniform(-1, 1, (5, 3)):
        np.testing.assert_allclose(first(observation), start(observation), atol=1e-6)
    for _ in range(8):
        step(agent)
    with pytest.raises(ValueError, match="the policy is for 3 observed values"):
        make(name, inputs=4, start=start)


def test_misuse_is_refused_and_loses_nothing(name):
    agent = make(name)
    with pytest.raises(ValueError, match="call ask"):
        agent.tell([1.0, 2.0])
    networks = agent.ask()
    with pytest.raises(ValueError, match=f"must be {agent.population} numbers"):
        agent.tell([1.0, 2.0])
    with pytest.raises(ValueError, match="got nan for network 0"):
        agent.tell(np.full(len(networks), np.nan))
    assert agent.ask() == networks
    if name != "ppo":
        with pytest.raises(ValueError, match=r"the limit is|at most"):
            AGENTS[name](spaces.Box(-1, 1, (200_000,)), ACTIONS, {"population": 100_000})
    with pytest.raises(ValueError, match=r"the limit is|at most"):
        AGENTS[name](spaces.Box(-1, 1, (200_000,)), spaces.Discrete(200_000))
