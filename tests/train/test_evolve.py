import random
import runpy

import numpy as np
import pytest
from toys import timeless

from tweann.agents import load_policy
from tweann.train import evaluate, evolve, resume

XOR = [((0, 0), 0), ((0, 1), 1), ((1, 0), 1), ((1, 1), 0)]
TABLE = np.random.default_rng(0).uniform(-1, 1, (40, 3))
WANTED = TABLE @ [[3.0], [-2], [0]] + 5
SMALL = {"settings": {"population": 12}, "generations": 4, "progress": False}

pytestmark = pytest.mark.usefixtures("no_pictures")


def xor(net):
    return 4 - sum((net.activate(row)[0] - answer) ** 2 for row, answer in XOR)


def fit(net):
    return -((net(TABLE) - WANTED) ** 2).mean()


def noisy(net):
    return -abs(net([random.random(), np.random.rand(), 1])[0] - 2)  # noqa: NPY002


@pytest.mark.parametrize("seed", range(10))
def test_xor_is_solved_whatever_the_order_of_its_rows(seed):
    run = evolve(xor, inputs=2, outputs=1, target_return=3.9, seed=seed, progress=False)
    assert (run.ending, xor(run.policy)) == ("target_return", run.metrics[-1]["test_return"])
    for row, answer in random.Random(seed).choices(XOR, k=20):
        assert round(run.policy(row)[0]) == answer


@pytest.mark.parametrize("agent", ["neat", "neat-behavior", "auto", "seamless", "gradual"])
def test_a_table_is_fitted_beyond_any_bounds_and_with_no_memory(tmp_path, agent):
    run = evolve(fit, agent, inputs=3, outputs=1, generations=40, out=tmp_path, progress=False)
    policy = load_policy(tmp_path / "policy.json")
    assert fit(policy) == run.metrics[-1]["test_return"] > -2  # outputs within ±1 give under -16
    answers = policy(TABLE)
    assert answers.tolist() == policy(TABLE[::-1])[::-1].tolist() == [*map(policy, TABLE.tolist())]
    policy.export(tmp_path / "alone.py")
    exported = runpy.run_path(tmp_path / "alone.py")["Policy"]()
    assert exported(TABLE[0]) == pytest.approx(answers[0], abs=1e-5)


def test_every_form_of_input_gets_the_same_answers():
    def fitness(net):
        table, row = net(TABLE[: 1 + net.index * 3]), TABLE[0]
        assert type(net(row)) is np.ndarray
        assert net(tuple(row)) == net(list(row)) == net(row).tolist() == table[0].tolist()
        assert net(TABLE.tolist())[: len(table)].tolist() == table.tolist()
        assert net(TABLE[:0]).shape == (0, 2)
        return table.sum()

    evolve(fitness, inputs=3, outputs=2, **SMALL)


def test_a_recurrent_network_remembers_until_it_is_reset():
    def recall(net):
        errors = []
        for cue in (-1, 1):
            net.reset()
            errors.append(net([[cue], [0], [0]])[-1, 0] - cue)
        return -np.square(errors).sum()

    options = {"inputs": 1, "outputs": 1, "target_return": -0.1, "progress": False}
    run = evolve(recall, recurrent=True, **options)
    assert recall(run.policy) == run.metrics[-1]["test_return"] > -0.1
    assert evolve(recall, generations=10, **options).metrics[-1]["test_return"] <= -2 + 1e-6


def test_together_the_function_gets_each_whole_generation_once():
    sizes = []

    def closest_to_three(nets):
        sizes.append(len(nets))
        misses = np.array([abs(net([1])[0] - 3) for net in nets])
        return misses.mean() - misses

    run = evolve(
        closest_to_three, inputs=1, outputs=1, together=True, generations=9, progress=False
    )
    assert sizes == [150] * 9
    assert run.policy([1])[0] == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("fitness", [fit, noisy])
def test_a_seed_fixes_the_result_for_any_jobs_and_across_a_resume(tmp_path, monkeypatch, fitness):
    # Workers cannot import this module.
    monkeypatch.setattr(fitness, "__module__", "__main__")
    before = random.getstate()
    shape = {"inputs": 3, "outputs": 1}
    unbroken = evolve(fitness, **shape, **SMALL, jobs=1 + (fitness is noisy))
    evolve(fitness, **shape, **SMALL | {"generations": 2}, out=tmp_path)
    with pytest.raises(ValueError, match="pass that again"):
        resume(tmp_path)
    run = resume(tmp_path, fitness=fitness, generations=4, progress=False)
    assert (timeless(run.metrics), run.policy) == (timeless(unbroken.metrics), unbroken.policy)
    assert (run.metrics[-1]["test_error"] is not None) == (fitness is noisy)
    assert evaluate(run) == evaluate(tmp_path, fitness)
    assert random.getstate() == before


def test_a_resume_on_other_data_is_refused(tmp_path):
    evolve(fit, inputs=3, outputs=1, out=tmp_path, **SMALL)
    with pytest.raises(ValueError, match=r"another fitness.*start="):
        resume(tmp_path, fitness=lambda net: -((net(TABLE) + WANTED) ** 2).mean())


@pytest.mark.parametrize(
    ("slip", "error", "cause"),
    [
        (lambda net: 1 / 0, ZeroDivisionError, "The fitness function fitness raised this"),
        (lambda net: np.nan, ValueError, "one finite number, got nan"),
        (lambda net: None, ValueError, "got None: does it lack a return"),
        (lambda net: "3", ValueError, "got '3'"),
        (lambda net: net(TABLE), ValueError, r"got an array of shape \(40, 1\)"),
        (lambda net: net((1, 2)), ValueError, r"inputs=3.*got shape \(2,\)"),
        (lambda net: net(TABLE.T), ValueError, r"3 columns, but got shape \(3, 40\)"),
        (lambda net: net([1, 2, "x"]), ValueError, r"but got \[1, 2, 'x'\]"),
        (lambda net: net([1, 2, np.nan]), ValueError, "NaN"),
    ],
)
def test_a_slip_gets_one_line_and_leaves_the_checkpoint_whole(tmp_path, slip, error, cause):
    calls = iter(range(99))

    def fitness(net):
        return fit(net) if next(calls) < 30 else slip(net)

    with pytest.raises(error, match=cause) as raised:
        evolve(fitness, inputs=3, outputs=1, out=tmp_path, **SMALL)
    assert "\n" not in str(raised.value)
    unbroken = evolve(fit, inputs=3, outputs=1, **SMALL)
    assert resume(tmp_path, fitness=fit, progress=False).policy == unbroken.policy


@pytest.mark.parametrize(
    ("fitness", "given", "cause"),
    [
        (lambda nets: 1.0, {"together": True}, "a list of 150 numbers.*got 1.0"),
        (lambda nets: [1.0], {"together": True}, "got 1 in a list"),
        (fit, {"agent": "ppo"}, "learns from the reward of each step"),
        (fit, {"inputs": 0}, "inputs: should be greater"),
        (fit, {"outputs": None}, "needs inputs= and outputs="),
        (fit, {"generation": 3}, "no argument 'generation'.*generations"),
        (fit, {"settings": {"recurrent_rate": 0.5}}, "needs recurrent=True"),
        (lambda genomes, config: 0, {}, "docs/neat-python.md"),
        (fit, {"pop_size": 5}, "docs/neat-python.md"),
        (fit, {"settings": {"conn_add_prob": 0.5}}, "docs/neat-python.md"),
        (fit, {"settings": "config-feedforward"}, "docs/neat-python.md"),
        (fit, {"agent": "config-feedforward"}, "docs/neat-python.md"),
        (fit, {"start": "config-feedforward"}, "docs/neat-python.md"),
    ],
)
def test_a_wrong_call_is_named(tmp_path, monkeypatch, fitness, given, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config-feedforward").write_text("[NEAT]\npop_size = 150\n")
    with pytest.raises(ValueError, match=cause):
        evolve(fitness, **{"inputs": 3, "outputs": 1, "progress": False} | given)
