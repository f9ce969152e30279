import json
import pickle
import runpy

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from tweann.agents import Net, Networks, Player, Policy, load_policy
from tweann.agents.networks import Interface, Links
from tweann.agents.networks.nets import Bench, function_interface
from tweann.common.simd import aligned_zeros
from tweann.train.rollouts import Fitness, Form

FUNCTIONS = {
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-4.924273 * x)),
    "softsign": lambda x: x / (1 + abs(x)),
}
OBSERVATIONS = [
    spaces.Box(0, 255, (3, 4, 2), np.uint8),
    spaces.Discrete(5, start=-2),
    spaces.MultiDiscrete([[2, 3], [4, 2]], start=[[1, 0], [0, -1]]),
    spaces.Dict([("z", spaces.MultiBinary(3)), ("a'\"\n", spaces.Discrete(3))]),
    spaces.Tuple([spaces.Box(-1, 1, ()), spaces.Dict(x=spaces.Discrete(2))]),
    spaces.OneOf([spaces.Discrete(3), spaces.Box(-1, 1, (5,))]),
    spaces.Text(4, charset="abc"),
    spaces.Dict({(0, 1): spaces.Discrete(2, dtype=np.uint8), (1, 0): spaces.Box(0, 1, (2,), bool)}),
    spaces.Box(-1, 1, (37,), np.float64),
]
ACTIONS = [
    spaces.Discrete(3, start=-1),
    spaces.MultiDiscrete([[2, 3], [4, 1]], start=[[5, 0], [0, -1]]),
    spaces.MultiBinary((2, 2)),
    spaces.Box(np.float32([-0.1, 2]), np.float32([0.3, 7])),
    spaces.Box(-3, 3, (2, 1), np.int32),
    spaces.Box(-1, 1, (), np.float64),
    spaces.MultiDiscrete([3, 3], dtype=np.int32),
    spaces.Discrete(3, dtype=np.int8),
    spaces.Box(np.float32([-np.inf, 0, -1]), np.float32([np.inf, np.inf, 1])),
]


def network(interface, hidden, links, activation="tanh"):
    sources, targets, weights, delayed = np.array(links, float).reshape(-1, 4).T
    return Networks.of_one(
        interface, activation, hidden, Links(sources, targets, weights, delayed > 0)
    )


def random_network(interface, rng, activation="tanh"):
    hidden, links = rng.integers(5), []
    nodes = interface.first_hidden + hidden
    for _ in range(rng.integers(1, 4 * nodes)):
        source, target = rng.integers(nodes), rng.integers(interface.first_output, nodes)
        in_order = (
            source >= interface.first_hidden and not interface.first_hidden <= target <= source
        )
        delayed = source >= interface.first_output and (not in_order or rng.random() < 0.3)
        links.append((source, target, rng.normal() / 2, delayed))
    return network(interface, hidden, links, activation)


def plain_step(net, past, inputs):
    """Every node's value, one link at a time."""
    interface, values = net.interface, np.zeros_like(past)
    values[: interface.first_output] = [*inputs, 1]
    hidden = range(interface.first_hidden, len(past))
    for node in [*hidden, *range(interface.first_output, interface.first_hidden)]:
        total = sum(
            weight * (past if delayed else values)[source]
            for source, target, weight, delayed in zip(*net.links, strict=True)
            if target == node
        )
        values[node] = FUNCTIONS[net.activation](total)
    return values


@given(
    st.integers(0, 10**6),
    st.integers(1, 40),
    st.integers(1, 3),
    st.integers(1, 18),
    st.sampled_from(list(FUNCTIONS)),
)
def test_the_batch_kernel_equals_a_plain_reference(seed, inputs, agents, episodes, activation):
    rng, low = np.random.default_rng(seed), 0 if activation == "sigmoid" else -1
    interface = Interface(
        spaces.Box(-1, 1, (agents * inputs,)), spaces.Box(low, 1, (agents * 2,)), agents
    )
    nets = [random_network(interface, rng, activation) for _ in range(2)]
    player = Player(Networks.join(nets), episodes)
    values = np.zeros((2 * episodes, agents, interface.first_hidden + 4))
    for _ in range(3):
        observations = rng.uniform(-1, 1, (2 * episodes, agents, inputs))
        awake = np.float32(rng.random(2 * episodes) < rng.choice([0.1, 0.8, 1]))
        actions = player.act(observations, awake).reshape(-1, agents, 2)
        values[awake == 0] = 0
        for lane in np.flatnonzero(awake):
            for agent, past in enumerate(values[lane]):
                past[:] = plain_step(nets[lane // episodes], past, observations[lane, agent])
            expected = values[lane, :, interface.first_output : interface.first_hidden]
            np.testing.assert_allclose(actions[lane], expected, atol=2e-5)


@given(
    st.integers(0, 10**6),
    st.integers(1, 40),
    st.sampled_from(ACTIONS),
    st.sampled_from([*FUNCTIONS, "relu"]),
)
def test_networks_with_one_row_each_act_to_the_bit_as_with_more(seed, inputs, space, activation):
    rng, interface = np.random.default_rng(seed), Interface(spaces.Box(-1, 1, (inputs,)), space)
    nets = Networks.join([random_network(interface, rng, activation) for _ in range(19)])
    lone, paired = Player(nets), Player(nets, 2)
    for _ in range(6):
        observations = rng.uniform(-1, 1, (19, inputs))
        awake = np.float32(rng.random(19) < rng.choice([0.05, 0.8, 1]))
        expected = paired.act(observations.repeat(2, axis=0), awake.repeat(2))[::2]
        np.testing.assert_array_equal(lone.act(observations, awake)[awake > 0], expected[awake > 0])
    with pytest.raises(ValueError, match="an observation holds NaN"):
        lone.act(np.full((19, inputs), np.nan))


def test_forward_links_act_at_once_and_a_loop_a_step_later():
    interface = Interface(spaces.Box(-1, 1, (1,)), spaces.Box(-1, 1, (1,)))
    policy = Policy(network(interface, 1, [(0, 3, 1, 0), (3, 3, 0.5, 1), (3, 2, 1, 0)]))
    first, second = np.tanh(1), np.tanh(0.5 * np.tanh(1))
    assert [policy([1])[0], policy([0])[0]] == pytest.approx(np.tanh([first, second]), abs=1e-6)
    policy.reset()
    assert policy([0]) == 0


def test_each_agent_has_its_own_memory():
    interface = Interface(spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (3,)), num_agents=3)
    policy = Policy(network(interface, 0, [(0, 2, 1, 0), (2, 2, 3, 1)]))
    policy([1, 0, -1])
    assert np.sign(policy([0, 0, 0])).tolist() == [1, 0, -1]


def test_saturated_outputs_do_not_tie():
    interface = Interface(spaces.Box(-1, 1, (1,)), spaces.Discrete(2))
    assert Policy(network(interface, 0, [(0, 2, 50, 0), (0, 3, 60, 0)]))([1]) == 1


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "softsign", "relu"])
@pytest.mark.parametrize(
    ("observations", "actions", "agents"),
    [
        *((space, ACTIONS[index % len(ACTIONS)], 1) for index, space in enumerate(OBSERVATIONS)),
        (spaces.Box(-1, 1, (6,)), spaces.MultiDiscrete([2, 3] * 3), 3),
    ],
)
def test_saved_pickled_and_exported_policies_act_alike(
    tmp_path, observations, actions, agents, activation
):
    interface = Interface(observations, actions, agents)
    policy = Policy(random_network(interface, np.random.default_rng(1), activation))
    policy.save(tmp_path / "policy.json")
    loaded = load_policy(tmp_path / "policy.json")
    loaded.export(tmp_path / "alone.py")
    copies = [
        loaded,
        pickle.loads(pickle.dumps(policy)),
        runpy.run_path(tmp_path / "alone.py")["Policy"](),
    ]
    assert loaded == policy
    assert "import tweann" not in (tmp_path / "alone.py").read_text()
    observations.seed(0)
    for _ in range(20):
        observation = observations.sample()
        action = policy(observation)
        assert action in actions
        for copy in copies:
            np.testing.assert_allclose(copied := copy(observation), action, atol=1e-4)
            assert copied in actions
    assert loaded.interface.description == interface.description


@pytest.mark.parametrize("offset", [0, 101_325, 1e6])
@pytest.mark.parametrize("inputs", [1, 3, 40])
def test_an_export_acts_alike_on_inputs_far_from_zero(tmp_path, offset, inputs):
    rng = np.random.default_rng(0)
    interface = Interface(spaces.Box(-np.inf, np.inf, (inputs,)), spaces.Box(-1, 1, (1,)))
    weights = rng.normal(0, inputs**-0.5, inputs)
    links = [(i, inputs + 1, w, 0) for i, w in enumerate([*weights, -offset * weights.sum()])]
    policy = Policy(network(interface, 0, links))
    policy.export(tmp_path / "alone.py")
    exported = runpy.run_path(tmp_path / "alone.py")["Policy"]()
    for observation in offset + rng.uniform(-1, 1, (20, inputs)):
        assert exported(observation) == pytest.approx(policy(observation), abs=1e-5)


def test_an_export_replaces_only_an_export(tmp_path):
    policy = Policy.from_json(SOUND)
    policy.save(tmp_path / "best.json")
    (tmp_path / "my_env.py").write_text("mine")
    for name in ("best.json", "my_env.py"):
        with pytest.raises(ValueError, match=f"{name} exists and is no exported policy"):
            policy.export(tmp_path / name)
    assert load_policy(tmp_path / "best.json") == policy
    assert (tmp_path / "my_env.py").read_text() == "mine"
    policy.export(tmp_path / "alone.py")
    policy.export(tmp_path / "alone.py")


def test_a_policy_opens_however_large_and_another_large_file_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr("tweann.common.files.MAX_TEXT_BYTES", 200)
    (tmp_path / "large.json").write_text(SOUND)
    assert load_policy(tmp_path / "large.json").to_json() == SOUND
    (tmp_path / "film.mp4").write_bytes(bytes(201))
    with pytest.raises(ValueError, match="it is larger than"):
        load_policy(tmp_path / "film.mp4")


def test_predict_takes_batches_states_and_episode_starts():
    interface = Interface(spaces.Box(-1, 1, (1,)), spaces.Box(-1, 1, (1,)))
    policy = Policy(network(interface, 0, [(0, 2, 1, 0), (2, 2, 3, 1)]))
    assert policy.predict([0.0])[0].shape == (1,)
    _, state = policy.predict(np.array([[1.0], [-1.0]]))
    actions, _ = policy.predict(np.zeros((2, 1)), state, episode_start=np.array([True, False]))
    assert np.sign(actions).tolist() == [[0], [-1]]


@pytest.mark.parametrize(
    ("observations", "actions", "cause"),
    [
        (spaces.Sequence(spaces.Discrete(2)), spaces.Discrete(2), "Sequence"),
        (spaces.Discrete(10**9), spaces.Discrete(2), "262,144"),
        (spaces.Discrete(2), spaces.Box(-np.inf, 1, (1,), int), "finite bounds"),
        (spaces.Discrete(2), spaces.Dict(a=spaces.Discrete(2)), "Dict"),
    ],
)
def test_other_spaces_are_refused_by_name(observations, actions, cause):
    with pytest.raises(ValueError, match=cause):
        Interface(observations, actions)


def test_a_wrong_observation_is_refused():
    policy = Policy(network(Interface(spaces.Box(-1, 1, (2,)), spaces.Discrete(2)), 0, []))
    for observation in ([1, 2, 3], "left", None):
        with pytest.raises(ValueError, match="an observation must be in"):
            policy(observation)


SOUND = Policy(
    random_network(Interface(OBSERVATIONS[3], ACTIONS[3]), np.random.default_rng(0))
).to_json()
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.text(max_size=3)
    | st.integers(-3, 40)
    | st.just(10**12),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=4,
)


def places(value):
    keys = (
        value
        if isinstance(value, dict)
        else range(min(len(value), 4))
        if isinstance(value, list)
        else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@given(st.data())
def test_a_damaged_policy_is_refused_or_still_plays(data):
    for _ in range(10):
        document = json.loads(SOUND)
        spots = list(places(document))
        parent, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        parent[key] = data.draw(JUNK)
        try:
            policy = Policy.from_json(json.dumps(document))
        except ValueError:
            continue
        interface = policy.interface
        action = Player(policy.network).act(np.ones(interface.num_inputs * interface.num_agents))
        assert action[0] in interface.action_space


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SOUND[:200], "line"),
        ("[" * 10**6, "while decoding a JSON array"),
        (SOUND.replace('"version": 2', '"version": 3'), "version is 3"),
        (SOUND.replace('"links": [', '"links": [[999, 8, 1, false],'), "link 0 must start at"),
        ("{}", "tweann-policy"),
    ],
    ids=range(5),
)
def test_the_error_names_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(ValueError, match=f"bad.json is not a usable policy: .*{cause}"):
        load_policy(tmp_path / "bad.json")


@pytest.mark.parametrize("shape", [(1,), (3, 5), (3200, 64)])
def test_buffers_for_packs_start_on_a_cache_line(shape):
    buffers = [aligned_zeros(*shape) for _ in range(8)]
    assert {(buffer.shape, buffer.ctypes.data % 64) for buffer in buffers} == {(shape, 0)}
    assert not np.any(buffers)


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 35), st.booleans())
def test_a_net_answers_rows_and_tables_exactly_as_its_policy(seed, inputs, rows, remembers):
    rng, interface = np.random.default_rng(seed), function_interface(inputs, 2)
    activation = rng.choice(["tanh", "sigmoid", "softsign", "relu"])
    batch = Networks.join([random_network(interface, rng, activation) for _ in range(2)])
    batch = Fitness(id, Form(inputs=inputs, outputs=2, recurrent=remembers)).as_played(batch)
    bench, table = Bench(batch), rng.normal(0, 3, (rows, inputs))
    for index, policy in enumerate(map(Policy, batch)):
        expected = [policy(row) for row in table.tolist()]
        assert Net(bench, index)(table).tolist() == expected
        assert list(map(Net(bench, index), table.tolist())) == expected
