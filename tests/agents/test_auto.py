import numpy as np
import pytest
from gymnasium import spaces

from tweann.agents import Auto, Experience, Player
from tweann.agents.auto.ascent import Ascent
from tweann.agents.auto.detectors import imprint
from tweann.agents.auto.ranking import merits
from tweann.agents.auto.scaling import Scaling
from tweann.train.checkpoint import load_state, save_state

SPACES = spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (1,))
PROBES = np.random.default_rng(1).uniform(-1, 1, (6, 3))


def behaviour(network):
    player = Player(network)
    return np.array([player.act(row).copy() for row in PROBES])


def step(agent, reliability, still=False, episodes=8):
    networks, rng = agent.ask(), np.random.default_rng(agent.generation)
    sample = rng.uniform(-1, 1, (len(networks), 3))
    # Mirrored networks are equally fit, so there is no gradient, and yet no tie of most.
    fitness = np.tile(np.arange(len(networks) // 2), 2) if still else rng.random(len(networks))
    agent.tell(fitness, Experience(observations=sample, episodes=episodes, reliability=reliability))
    return networks


def skewed_sample():
    """Two inputs that nearly copy each other, and one in other units, far from 0."""
    common, slight, other = np.random.default_rng(0).uniform(-1, 1, (3, 2000))
    return np.column_stack([common, common + slight / 2, 5000 + 1000 * other])


def test_scaling_makes_inputs_uncorrelated_and_a_step_move_the_sum_by_one():
    sample = skewed_sample()
    sums = np.column_stack([sample, np.ones(len(sample))]) @ Scaling.of(sample).weights(np.eye(4)).T
    assert np.corrcoef(sample.T)[0, 1] > 0.85
    assert abs(np.corrcoef(sums[:, :3].T) - np.eye(3)).max() < 0.45
    assert (sums**2).sum(axis=1).mean() == pytest.approx(1)


@pytest.mark.parametrize("rows", [1, 2, 2000])
def test_scaling_has_an_inverse(rows):
    scaling, points = Scaling.of(skewed_sample()[:rows]), np.arange(8.0).reshape(2, 4)
    np.testing.assert_allclose(scaling.points(scaling.weights(points)), points, atol=1e-6)


def test_each_detector_fires_in_one_situation_and_each_situation_has_one():
    rng, situations = np.random.default_rng(0), np.arange(2400) % 12
    sample = np.eye(12)[situations] * 100 + rng.normal(size=(2400, 12))
    weights = imprint(sample, 48, rng)
    sums = np.eye(12) * 100 @ weights[:, :-1].T + weights[:, -1]
    assert (sums > 0).any(axis=1).all()
    assert np.median((sums > 0).sum(axis=0)) == 1


def test_flags_need_no_detectors():
    rng = np.random.default_rng(0)
    assert not len(imprint(rng.integers(2, size=(500, 9)).astype(float), 8, rng))


def test_the_ascent_climbs_through_noise_and_narrows_a_sensitive_step():
    rng = np.random.default_rng(0)
    search = Ascent(np.zeros(40), 0.1, 64, True, rng)
    costs = np.append(100, np.ones(39))
    for _ in range(150):
        search.tell(-((search.ask() - 1) ** 2) @ costs + rng.normal(size=64))
    assert abs(search.mean - 1).mean() < 0.15
    spreads = search.ask().std(axis=0)
    assert spreads[0] < spreads[1:].mean() / 3


def test_rescaling_and_imprinting_keep_the_mean_network():
    agent = Auto(*SPACES, {"weight_decay": 0})
    for _ in range(3):
        step(agent, 0)
    before = behaviour(agent.mean_network)
    for _ in range(70):
        step(agent, 0, still=True)
    assert agent.mean_network.hidden[0] == 8
    np.testing.assert_allclose(behaviour(agent.mean_network), before, atol=1e-5)
    assert before.std() > 0.05


@pytest.mark.parametrize(
    ("reliability", "episodes", "shrinks"), [(0.0, 8, True), (0.7, 2, True), (0.7, 8, False)]
)
def test_the_mean_decays_only_while_episodes_are_few_or_nearly_all_luck(
    reliability, episodes, shrinks
):
    agent = Auto(*SPACES, {"scale_inputs": False})
    step(agent, reliability)
    before = agent.search.mean
    step(agent, reliability, still=True, episodes=episodes)
    assert (np.linalg.norm(agent.search.mean) < np.linalg.norm(before)) == shrinks


def test_a_few_disasters_do_not_hide_which_networks_are_better():
    rng, skill = np.random.default_rng(0), np.linspace(0, 2, 48)
    returns = skill[:, None] + rng.normal(size=(48, 30)) - 200 * (rng.random((48, 30)) < 0.02)
    fitness = returns.mean(axis=1)
    assert np.corrcoef(fitness, skill)[0, 1] < 0.4
    assert np.corrcoef(merits(fitness, returns), skill)[0, 1] > 0.8


def test_without_disasters_networks_are_ranked_by_fitness():
    returns = np.random.default_rng(0).normal(size=(48, 30))
    fitness = returns.mean(axis=1)
    assert merits(fitness, returns) is fitness


def test_a_gamble_that_usually_pays_but_loses_on_average_is_declined():
    agent, rng = Auto(*SPACES), np.random.default_rng(0)
    for _ in range(30):
        networks = agent.ask()
        stakes = 1 + Player(networks).act(np.zeros((len(networks), 3)))
        returns = stakes * np.where(rng.random(200) < 0.03, -50, 1) + rng.normal(0, 0.1, 200)
        agent.tell(returns.mean(axis=1), Experience(lane_returns=returns, episodes=200))
    assert Player(agent.contender).act(np.zeros(3)) < -0.8


def test_inputs_are_whitened_by_what_the_networks_saw_lately():
    agent, rng = Auto(*SPACES, {"detectors": 0}), np.random.default_rng(0)
    for generation in range(100):
        sample = rng.uniform(-1, 1, (64, 3)) / (1 if generation < 70 else 2)
        agent.tell(rng.random(len(agent.ask())), Experience(observations=sample))
    assert agent.body.scaling.spans == pytest.approx(0.1, rel=0.02)


def test_an_input_that_wakes_late_does_not_swamp_the_search():
    agent, rng = Auto(*SPACES), np.random.default_rng(0)
    for generation in range(17):
        sample = rng.uniform(-1, 1, (64, 3)) * [1, 1, 1e-4 if generation < 5 else 1]
        agent.tell(rng.random(len(agent.ask())), Experience(observations=sample))
    assert abs(agent.mean_network.links.weights).max() < 10


def test_a_mean_so_large_that_most_networks_tie_shrinks_fast():
    agent = Auto(*SPACES)
    agent.search.mean = np.full(5, 100.0)
    agent.tell(np.zeros(len(agent.ask())))
    assert agent.search.mean == pytest.approx(90)


def test_without_noise_stalls_restart_with_more_samples_and_then_with_nodes():
    agent, stages = Auto(*SPACES, {"patience": 1}), set()
    for _ in range(32):
        networks = step(agent, 1, still=True)
        stages.add((agent.population, agent.mean_network.hidden[0]))
    assert stages == {(8, 0), (12, 0), (18, 0), (28, 2)}
    assert agent.contender == networks[len(networks) // 2 - 1]


@pytest.mark.parametrize(
    "reliabilities", [[0.1] * 70, [1] * 70, [1] * 20 + [0.1] * 50], ids=["noisy", "exact", "both"]
)
def test_a_stored_state_goes_on_exactly_through_every_stage(tmp_path, reliabilities):
    unbroken, broken = (Auto(*SPACES, {"patience": 1}) for _ in range(2))
    for reliability in reliabilities:
        assert step(broken, reliability) == step(unbroken, reliability)
        assert broken.contender == unbroken.contender
        save_state(tmp_path / "state.npz", broken.state())
        broken = Auto(*SPACES, {"patience": 1}, seed=99)
        broken.restore(load_state(tmp_path / "state.npz"))
    assert unbroken.mean_network.hidden[0] > 0


@pytest.mark.parametrize(("detectors", "low", "high"), [(32, 0.75, 1), (0, 0.4, 0.72)])
def test_only_detectors_tell_a_products_sign(detectors, low, high):
    agent = Auto(spaces.Box(-1, 1, (2,)), spaces.Discrete(2), {"detectors": detectors})
    rng = np.random.default_rng(0)

    def accuracy(networks, cases):
        answers = Player(networks, len(cases)).act(np.tile(cases, (len(networks), 1)))
        return (answers.reshape(len(networks), -1) == (cases.prod(axis=1) > 0)).mean(axis=1)

    for _ in range(200):
        cases = rng.uniform(-1, 1, (128, 2))
        agent.tell(accuracy(agent.ask(), cases), Experience(observations=cases, episodes=128))
    assert low < accuracy(agent.contender, rng.uniform(-1, 1, (4000, 2)))[0] < high
