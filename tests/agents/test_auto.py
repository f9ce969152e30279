import numpy as np
import pytest
from gymnasium import spaces

from tweann.agents import Auto, Experience, Explorer, Player
from tweann.agents.auto.agent import EVOLUTION, GRADIENT
from tweann.agents.auto.ascent import Ascent, steadied
from tweann.agents.auto.scaling import Scaling
from tweann.agents.auto.trend import Trend
from tweann.agents.auto.turns import Turns
from tweann.train.checkpoint import load_state, save_state

SPACES = spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (1,))
PROBES = np.random.default_rng(1).uniform(-1, 1, (6, 3))


def behaviour(network):
    player = Player(network)
    return np.array([player.act(row).copy() for row in PROBES])


def step(agent, reliability=None, levels=(0, 0)):
    """A generation of 100 steps, in which each learner's networks get about its level."""
    networks, rng = agent.ask(), np.random.default_rng(agent.generation)
    sample, ended = rng.uniform(-1, 1, (8, 3)), np.ones(8, bool)
    if agent.exploration:
        explorer = Explorer(networks, np.arange(8), agent.exploration)
        explorer.note(sample, explorer.act(sample)[:, 0].astype(float), ended, ~ended)
        experience = Experience(steps=100, episodes=8, trajectories=explorer.trajectories())
    else:
        experience = Experience(steps=100, observations=sample, reliability=reliability)
    agent.tell(levels[bool(agent.exploration)] + rng.random(len(networks)) / 10, experience)
    return networks


def explorer(seed=0, **settings):
    agent = Auto(*SPACES, {"gradient": {"steps": 20, "epochs": 1}, **settings}, seed=seed)
    agent.may_explore = True
    return agent


def test_scaling_makes_inputs_uncorrelated_and_has_an_inverse():
    common, slight, other = np.random.default_rng(0).uniform(-1, 1, (3, 2000))
    sample = np.column_stack([common, common + slight / 2, 5000 + 1000 * other])
    scaling = Scaling.of(sample)
    sums = np.column_stack([sample, np.ones(len(sample))]) @ scaling.weights(np.eye(4)).T
    assert np.corrcoef(sample.T)[0, 1] > 0.85
    assert abs(np.corrcoef(sums[:, :3].T) - np.eye(3)).max() < 0.45
    assert (sums**2).sum(axis=1).mean() == pytest.approx(1)
    np.testing.assert_allclose(scaling.points(scaling.weights(np.eye(4))), np.eye(4), atol=1e-6)


def test_the_ascent_climbs_through_noise_and_narrows_a_sensitive_step():
    rng = np.random.default_rng(0)
    search, costs = Ascent(np.zeros(40), 0.1, 64, rng), np.append(100, np.ones(39))
    for _ in range(150):
        search.tell(-((search.ask() - 1) ** 2) @ costs + rng.normal(size=64))
    assert abs(search.mean - 1).mean() < 0.15
    spreads = search.ask().std(axis=0)
    assert spreads[0] < spreads[1:].mean() / 3


@pytest.mark.parametrize("noise", [0, 0.02])
def test_fitness_alone_is_enough_to_learn_from(noise):
    agent, rng = Auto(*SPACES), np.random.default_rng(0)
    wanted = np.tanh(PROBES @ [2, -1, 0.5])

    def errors(networks):
        answers = Player(networks, 6).act(np.tile(PROBES, (len(networks), 1)))
        return ((answers.reshape(-1, 6) - wanted) ** 2).mean(axis=1)

    for _ in range(60):
        first = errors(agent.ask())
        agent.tell(rng.normal(-first, noise))
    assert errors(agent.contender) < 0.02


def test_an_input_that_wakes_late_does_not_swamp_the_search():
    agent, rng = Auto(*SPACES), np.random.default_rng(0)
    for generation in range(17):
        sample = rng.uniform(-1, 1, (64, 3)) * [1, 1, 1e-4 if generation < 5 else 1]
        agent.tell(rng.random(len(agent.ask())), Experience(observations=sample, reliability=0))
    assert abs(agent.mean_network.links.weights).max() < 10


def test_a_tie_of_all_leaves_the_mean_where_it_is():
    agent = Auto(*SPACES)
    step(agent, 0)
    before = behaviour(agent.mean_network)
    for _ in range(20):
        agent.tell(np.zeros(len(agent.ask())), Experience(reliability=0))
    np.testing.assert_array_equal(behaviour(agent.mean_network), before)


def test_without_noise_stalls_restart_with_more_samples_and_then_with_nodes():
    agent, stages = Auto(*SPACES, {"patience": 1}), set()
    for _ in range(32):
        agent.tell(np.arange(len(agent.ask())) % 2)
        stages.add((agent.population, agent.mean_network.hidden[0]))
    assert stages == {(8, 0), (12, 0), (18, 0), (28, 2)}


def test_a_trend_is_the_line_through_the_later_half():
    history = [[steps, max(steps, 50) + steps % 2] for steps in range(100)]
    near, far = Trend.of(history, 20), Trend.of(history, 80)
    assert (near.level, near.gain) == pytest.approx((99.5, 20), abs=0.3)
    assert near.chance_to_pass(150, 0) < 0.01 < 0.99 < far.chance_to_pass(150, 0)
    assert Trend.of([[1, 0]], 20).chance_to_pass(150, 0) == 0.5
    assert Trend.of([[1, 0], [2, 0]], 20).chance_to_pass(0, 0) == 0


@pytest.mark.parametrize(("rise", "least", "most"), [(0, 0.005, 0.2), (0.2, 0.7, 0.995)])
def test_a_gradient_that_is_behind_gets_the_steps_only_while_it_rises(rise, least, most):
    agent, turns = explorer(hands_over=False), []
    for _ in range(400):
        turns.append(bool(agent.exploration))
        step(agent, 1, levels=(10, rise * sum(turns)))
    assert least < np.mean(turns[300:]) < most


@pytest.mark.parametrize("leader", [EVOLUTION, GRADIENT])
def test_a_learner_that_cannot_catch_up_goes_on_from_the_others_network(leader):
    agent = explorer()
    first = agent.learners[1 - leader]
    while agent.learners[1 - leader] is first:
        step(agent, 1, levels=(1 - leader, leader))
        assert agent.generation < 400
    theirs = behaviour(agent.learners[leader].contender)
    np.testing.assert_allclose(
        behaviour(agent.learners[1 - leader].mean_network), theirs, atol=1e-5
    )
    assert theirs.std() > 0


@pytest.mark.parametrize("reliability", [0.1, 1])
def test_a_stored_state_goes_on_exactly_through_every_stage(tmp_path, reliability):
    unbroken, broken = explorer(patience=1), explorer(patience=1)
    for generation in range(90):
        levels = (0, 1) if generation < 45 else (2, 1)
        assert step(broken, reliability, levels) == step(unbroken, reliability, levels)
        assert broken.finalists == unbroken.finalists
        if generation % 7 == 0:
            save_state(tmp_path / "state.npz", broken.state())
            broken = explorer(99, patience=1)
            broken.restore(load_state(tmp_path / "state.npz")[1])
    assert unbroken.mean_network.hidden[0] > 0


def test_a_disaster_counts_against_a_network_but_does_not_decide_alone():
    rng = np.random.default_rng(0)
    lanes = np.arange(20.0)[:, None] + rng.uniform(-1, 1, (20, 30))
    assert list(steadied(lanes.mean(axis=1), lanes).argsort()) == list(range(20))
    lanes[19, 0] = -10_000
    assert 9 < list(steadied(lanes.mean(axis=1), lanes).argsort()).index(19) < 19


def shares(levels, count, effort=1000):
    """Whose turn each was, and who took the other's network. `levels` is by learner and turn."""
    turns, played, takers = Turns(owed=0), [], []
    for _ in range(count):
        played.append(kind := turns.current)
        level = levels[kind](played.count(kind)) + len(played) % 3
        takers.append(turns.advance(level, level, effort, True) and turns.current)
    return played, takers


def test_in_a_long_run_evolution_gets_half_though_it_trails():
    played, _ = shares([lambda turn: 0, lambda turn: 100 + turn], 400, effort=300_000)
    assert np.mean(played[50:190]) > 0.9
    assert np.mean(played[210:]) == pytest.approx(0.5, abs=0.02)


def test_a_gradient_on_trial_gets_half_and_keeps_its_own_network():
    played, takers = shares([lambda turn: 1000, lambda turn: 0], 600)
    assert np.mean(played[:240]) == pytest.approx(0.5, abs=0.02)
    assert takers.index(1) > 240


def test_evolution_on_trial_gets_half_until_its_record_falls():
    played, _ = shares([lambda turn: 100 * (turn == 1), lambda turn: 2 * turn], 100)
    assert played[:34].count(0) >= 16
    assert played[34:].count(0) < 5
