import numpy as np
import pytest
from gymnasium import spaces
from scipy import special, stats
from toys import Scripted

from tweann.agents import Explorer, Networks, Player, Policy, Ppo
from tweann.agents.networks import Exploration, Interface, Links
from tweann.agents.networks.explorer import AFTERMATH, GOES_ON, TERMINATES, TRUNCATES
from tweann.agents.networks.layers import are_layered
from tweann.agents.ppo.inputs import Dense, Sparse, standardised
from tweann.agents.ppo.moments import Moments
from tweann.agents.ppo.objective import advantages, chances
from tweann.agents.ppo.perceptron import Perceptron
from tweann.train import evaluate, train

SEEN = spaces.Box(-1, 1, (5,))


def random_perceptron(widths, activation="tanh", seed=0):
    rng = np.random.default_rng(seed)
    perceptron = Perceptron(widths, activation, rng)
    perceptron.values[:] = rng.normal(0, 0.2, len(perceptron.values))
    return perceptron


def as_network(perceptron, interface):
    links = perceptron.links(interface, 0)
    return Networks.of_one(interface, perceptron.activation, perceptron.hidden, links)


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "softsign", "relu"])
def test_the_backward_pass_agrees_with_finite_differences(activation):
    perceptron, rng = random_perceptron([5, 19, 7, 3], activation), np.random.default_rng(1)
    inputs, slopes = Dense(rng.standard_normal((9, 5), "f")), rng.standard_normal((9, 3), "f")
    perceptron.forward(inputs)
    perceptron.backward(slopes)
    nudge, heights = rng.normal(0, 1e-4, len(perceptron.values)).astype("f"), []
    for move in (nudge, -2 * nudge):
        perceptron.values += move
        heights.append((perceptron.forward(inputs) * slopes).sum(dtype=float))
    assert (heights[0] - heights[1]) / 2 == pytest.approx(perceptron.gradient @ nudge, rel=0.02)


def test_sparse_inputs_multiply_as_dense_ones_do():
    rng, moments = np.random.default_rng(0), Moments(30)
    moments.add(rows := (rng.random((50, 30)) < 0.1).astype("f") * 3)
    sparse, chosen = standardised(rows, moments), np.array([7, 3, 49])
    assert isinstance(sparse, Sparse)
    dense = Dense(((rows - moments.table[0]) / moments.deviations).astype("f"))
    weights, slopes = rng.standard_normal((30, 20), "f"), rng.standard_normal((3, 20), "f")
    gradients, sums = np.zeros((2, 31, 20), "f"), []
    for inputs, gradient in zip((sparse, dense), gradients, strict=True):
        sums.append(inputs.take(chosen).times(weights))
        inputs.take(chosen).pass_back(slopes, gradient)
    np.testing.assert_allclose(*sums, atol=1e-5)
    np.testing.assert_allclose(*gradients, atol=1e-5)


@pytest.mark.parametrize(("widths", "outputs"), [([64, 64], 2), ([100, 7, 30], 70), ([4], 2)])
def test_layers_play_as_the_matrices_say_in_any_company(widths, outputs):
    interface = Interface(SEEN, spaces.Box(-np.inf, np.inf, (outputs,)))
    shapes = [[5, *each, outputs] for each in ([3], widths, [50])]
    perceptrons = [random_perceptron(shape, seed=seed) for seed, shape in enumerate(shapes)]
    networks = Networks.join([as_network(each, interface) for each in perceptrons])
    assert are_layered(networks).tolist() == [False, sum(widths) > 4, True]
    seen = np.random.default_rng(0).normal(size=(19, 5)).clip(0).astype("f")
    actions = Player(networks, 19).act(np.tile(seen, (3, 1))).reshape(3, 19, -1)
    for perceptron, network, played in zip(perceptrons, networks, actions, strict=True):
        np.testing.assert_allclose(played, perceptron.forward(Dense(seen)), atol=1e-5)
        assert Policy(network)(seen[18]).tolist() == played[18].tolist()


def test_an_exported_layered_policy_agrees_at_a_large_offset(tmp_path):
    perceptron, moments = random_perceptron([5, 64, 64, 1]), Moments(5)
    moments.add(seen := np.random.default_rng(0).normal(1e5, 1, (20, 5)).astype("f"))
    moments.fold(perceptron.layers[0])
    policy = Policy(as_network(perceptron, Interface(SEEN, spaces.Box(-1, 1, (1,)))))
    policy.export(tmp_path / "alone.py")
    exec((tmp_path / "alone.py").read_text(), names := {})
    np.testing.assert_allclose(
        list(map(names["Policy"](), seen)), list(map(policy, seen)), atol=1e-5
    )
    assert policy.activity[1:].all()


@pytest.mark.parametrize(
    "space", [spaces.Discrete(3), spaces.MultiBinary(3), spaces.Box(-1, 1, (3,))]
)
def test_actions_are_tried_with_the_chances_that_the_gradient_assumes(space):
    interface, sums, lanes = Interface(SEEN, space), np.float32([0.5, -1, 1]), 20_000
    links = Links(np.full(3, 5), np.arange(6, 9), sums, np.zeros(3, bool))
    spreads = np.float32([0.5, 1, 2] if isinstance(space, spaces.Box) else [1, 1, 1])
    explorer = Explorer(
        Networks.of_one(interface, "tanh", 0, links), np.arange(lanes), Exploration(spreads, 9)
    )
    seen, ended = np.zeros((lanes, 5)), np.ones(lanes, bool)
    actions = explorer.act(seen)
    explorer.note(seen, np.zeros(lanes), ended, ~ended)
    record = explorer.trajectories()
    tried = record.sums + record.noise
    logs, slopes, _ = chances(interface, record.sums, tried, np.log(spreads))
    assert abs(slopes.mean(axis=0)).max() < 0.04  # a log chance's slope averages 0
    if isinstance(space, spaces.Discrete):
        assert np.bincount(actions) / lanes == pytest.approx(special.softmax(sums), abs=0.01)
        np.testing.assert_allclose(logs, special.log_softmax(sums)[actions], atol=1e-5)
    elif isinstance(space, spaces.MultiBinary):
        assert actions.mean(axis=0) == pytest.approx(special.expit(sums), abs=0.01)
        expected = stats.bernoulli.logpmf(actions, special.expit(sums)).sum(axis=1)
        np.testing.assert_allclose(logs, expected, atol=1e-5)
    else:
        np.testing.assert_allclose(actions, np.tanh(tried), atol=1e-5)
        assert np.ptp(logs - stats.norm.logpdf(tried, sums, spreads).sum(axis=1)) < 1e-4


def test_a_truncated_episode_is_worth_its_next_value_and_a_terminated_one_nothing():
    kinds = np.int8([GOES_ON, TRUNCATES, AFTERMATH, GOES_ON, TERMINATES])
    rewards, values = np.float32([1, 2, 0, 1, 2]), np.float32([0, 0, 8, 0, 0])
    assert advantages(rewards, values, kinds, 0.5, 1.0).tolist() == [4, 6, 0, 2, 2]


def test_the_record_of_a_lane_ends_at_its_limit():
    agent = Ppo(spaces.Box(-9, 9, (2,)), spaces.MultiDiscrete([2, 2]), metadata={"num_agents": 2})
    explorer, going = (
        Explorer(agent.ask(), np.arange(1), Exploration(np.ones(2), 2)),
        np.zeros(1, bool),
    )
    for step in range(4):
        explorer.act(np.array([[step, -step]]))
        explorer.note(np.array([[step + 1, -step - 1]]), np.ones(1), going, going)
    record = explorer.trajectories()
    assert record.observations.ravel().tolist() == [0, 1, 2, 0, -1, -2]
    assert record.kinds.tolist() == [GOES_ON, TRUNCATES, AFTERMATH] * 2


@pytest.mark.parametrize(
    ("space", "agents"),
    [
        (spaces.Discrete(2, start=3), 1),
        (spaces.MultiDiscrete([2, 2]), 2),
        (spaces.MultiBinary(1), 1),
        (spaces.Box(0, 1, (1,)), 1),
    ],
)
def test_it_learns_what_no_linear_network_can(space, agents):
    def pay(seen, action):
        chosen = np.ravel(action) - getattr(space, "start", 0) > 0.5
        return float(np.mean(chosen == (seen.reshape(agents, 2).prod(axis=1) > 0)))

    def make():
        env = Scripted(spaces.Box(-1, 1, (2 * agents,)), space, pay, length=4)
        env.metadata = {"num_agents": agents}
        return env

    settings = {"steps": 256, "minibatch": 64, "learning_rate": 0.005, "discount": 0.0}
    run = train(make, "ppo", settings=settings, generations=15, progress=False)
    assert evaluate(run.policy, make).mean_return > 3.3


def test_it_goes_on_from_its_own_policy_without_growing():
    options = {"env_kwargs": {"size": 4}, "settings": {"steps": 2000}, "progress": False}
    first = train("KalyanGrid-v0", "ppo", generations=12, **options)
    again = train("KalyanGrid-v0", "ppo", generations=2, start=first.policy, **options)
    assert again.metrics[-1]["links"] == first.metrics[-1]["links"]
    assert again.metrics[0]["test_score"] > first.metrics[-1]["test_score"] - 0.05 > 0.8
