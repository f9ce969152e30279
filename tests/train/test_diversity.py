"""`info["behavior"]` on its way from envs, and what runs and studies record of their variety."""

import csv
import pickle
from itertools import combinations

import gymnasium as gym
import numpy as np
import pytest
from matplotlib.figure import Figure
from toys import Scripted, timeless

from tweann.agents import Mbeann, Neat, Policy
from tweann.train import resume, train
from tweann.train.diversity import Diversity
from tweann.train.plots import draw_behaviors, draw_species
from tweann.train.rollouts import Purpose, Recipe, Rollouts
from tweann.train.study import Study, run_study
from tweann.train.study.figures import draw_figures

MAZE = {"env": "Maze-v0", "env_kwargs": {"max_episode_steps": 40}, "progress": False}
SMALL = {"population": 20}


class Telling(Scripted):
    """Its last step gives a function of the episode's last action as `info["behavior"]`."""

    def __init__(self, tell):
        super().__init__()
        self.tell = tell

    def step(self, action):
        *rest, info = super().step(action)
        told = self.tell(action) if rest[2] else "ignored"
        return *rest, info if told is None else {"behavior": told}


def read(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("wrappers", [(), (gym.Wrapper,)], ids=["native", "separate"])
def test_a_behaviour_is_the_last_steps_averaged_over_episodes(wrappers):
    env = gym.make("Maze-v0", max_episode_steps=30)
    networks = Neat(env.observation_space, env.action_space, {"population": 5}).ask()
    with Rollouts(Recipe("Maze-v0", {"max_episode_steps": 30}, wrappers)) as rollouts:
        results = rollouts.play(networks, 2 if wrappers else 300, Purpose.TRAINING, (0,))
    for network, behavior in zip(networks, results.mean_behaviors, strict=True):
        policy, (observation, _) = Policy(network), env.reset()
        for _ in range(30):
            observation, *_, info = env.step(policy(observation))
        assert behavior == pytest.approx(info["behavior"])


@pytest.mark.parametrize("tell", [float, lambda action: [[action], [7]]], ids=["number", "nested"])
def test_anybodys_env_may_tell_behaviours(tell):
    run = train(lambda: Telling(tell), "neat-novelty", settings=SMALL, generations=2, episodes=4)
    assert set(run.population.behaviors[:, 0]) <= {0, 0.25, 0.5, 0.75, 1}
    assert run.metrics[0]["behavior_spread"] > 0


@pytest.mark.parametrize(
    "tell",
    [
        lambda _: "bold",
        lambda _: {},
        lambda a: [1] * (a + 1),
        lambda a: a or None,
        lambda _: np.inf,
    ],
    ids=["text", "dict", "ragged", "sometimes", "infinite"],
)
def test_unusable_behaviours_stop_only_agents_that_need_them(tell):
    options = {"settings": SMALL, "generations": 1, "episodes": 4, "progress": False}
    assert train(lambda: Telling(tell), "neat", **options).metrics[0]["behavior_spread"] is None
    with pytest.raises(ValueError, match=r'info\["behavior"\] must be finite numbers'):
        train(lambda: Telling(tell), "neat-behavior", **options)


@pytest.mark.parametrize("agent", ["neat", "mbeann"])
def test_the_record_is_that_of_the_populations_that_a_callback_sees(agent):
    seen, settings = [], SMALL | {"add_node_rate": 0.3}
    run = train(**MAZE, agent=agent, settings=settings, generations=6, callback=seen.append)
    for row, then in zip(run.metrics, seen, strict=True):
        population = then.population
        assert (len(population.networks), population.fitness.max()) == (20, row["best_fitness"])
        gaps = [abs(a - b).mean() for a, b in combinations(population.behaviors, 2)]
        links = [set(network.links.keys()) for network in population.networks]
        unshared = [len(a ^ b) for a, b in combinations(links, 2)]
        assert row["behavior_spread"] == pytest.approx(np.mean(gaps), rel=1e-3)
        assert row["topology_spread"] == pytest.approx(np.mean(unshared), rel=1e-3)
        assert len(then.diversity.rows) == row["generation"]
        if agent == "neat":
            sizes = dict(zip(*np.unique(population.species, return_counts=True), strict=True))
            assert run.diversity.species[row["generation"]] == sizes
    assert run.metrics[0]["topology_spread"] == 0 < run.metrics[-1]["topology_spread"]
    assert run.diversity.has_species == (agent == "neat")
    assert len(pickle.loads(pickle.dumps(run)).diversity.behaviors) == 6 * 20


def test_a_species_keeps_its_number_and_a_dead_one_never_returns():
    settings = {"population": 60, "species_threshold": 0.3, "stagnation": 2}
    history = train(**MAZE, agent="neat", settings=settings, generations=15).diversity.species
    lives = {
        number: [generation for generation, sizes in history.items() if number in sizes]
        for number in set().union(*history.values())
    }
    assert all(life == list(range(life[0], life[-1] + 1)) for life in lives.values())
    assert min(life[-1] for life in lives.values()) < max(life[0] for life in lives.values())
    assert max(map(len, lives.values())) > 5


@pytest.mark.parametrize("env", ["KalyanGrid-v0", "DoublePole-v0"], ids=["visits", "sample"])
def test_the_spread_is_measured_alike_whether_or_not_the_agent_compares_behaviours(env):
    options = {"settings": SMALL, "generations": 1, "episodes": 8, "progress": False}
    plain, shared = (train(env, name, **options).metrics[0] for name in ("neat", "neat-behavior"))
    assert 0.1 < plain["behavior_spread"] == shared["behavior_spread"] < 1


def test_the_sample_of_behaviours_is_bounded_and_even(monkeypatch):
    monkeypatch.setattr("tweann.train.diversity.MAX_BEHAVIORS", 30)
    ended = []
    run = train(
        lambda: Telling(lambda _: len(ended)),
        "seamless",
        settings=SMALL,
        generations=10,
        callback=ended.append,
    )
    assert set(np.bincount(run.diversity.behaviors[:, 0].astype(int), minlength=10)) <= {2, 3, 4}
    assert (len(run.diversity.behaviors), run.diversity.rows) == (30, [])


@pytest.mark.parametrize("env", ["Maze-v0", "DoublePole-v0"])
@pytest.mark.parametrize("agent", ["neat", "neat-novelty"])
def test_the_record_survives_a_resume(tmp_path, no_pictures, env, agent):
    options = MAZE | {"env": env, "agent": agent, "settings": SMALL}
    unbroken = train(**options, generations=12)
    train(**options, generations=5, out=tmp_path)
    run = resume(tmp_path, generations=12, progress=False)
    assert (timeless(run.metrics), run.policy) == (timeless(unbroken.metrics), unbroken.policy)
    np.testing.assert_equal(vars(run.diversity), vars(unbroken.diversity))
    written = [row["species_sizes"] for row in read(tmp_path / "diversity.csv")]
    assert written == [row["species_sizes"] for row in run.diversity.rows]


def test_a_study_keeps_and_draws_each_runs_record(tmp_path, quick_studies, monkeypatch):
    drawn = []
    monkeypatch.setattr("tweann.train.study.report.draw_figures", draw_figures)
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: drawn.append(figure))
    plan = {"env": "Maze-v0", "env_kwargs": MAZE["env_kwargs"], "settings": SMALL, "seeds": 2}
    study = Study(**plan, agents=["neat", "seamless"], generations=3, final_episodes=1)
    result = run_study(study, tmp_path, jobs=1, progress=False)
    alone = train(**MAZE, agent="neat", settings=SMALL, generations=3, seed=1).diversity
    stored = result.diversity("neat", seed=1)
    assert (stored.rows, stored.behavior_map) == (alone.rows, alone.behavior_map)
    np.testing.assert_allclose(stored.behaviors, alone.behaviors, rtol=1e-4)
    assert [(row["seed"], row["generation"]) for row in read(tmp_path / "diversity.csv")] == [
        (seed, generation) for seed in "01" for generation in "123"
    ]
    for name in ("behavior_spread", "topology_spread", "species", "behaviors"):
        assert (tmp_path / f"{name}.png").exists()
    assert [axes.get_title() for axes in drawn[-1].axes] == ["neat", "seamless"]


def test_the_chart_gives_each_species_one_colour_and_its_share_of_the_height():
    rows = [
        {"generation": 1, "species_sizes": "0=3 1=1"},
        {"generation": 2, "species_sizes": "1=4"},
    ]
    axes = Figure().subplots()
    draw_species({"": Diversity(rows, np.zeros((0, 0)))}, ax=axes)
    image = axes.images[0].get_array()
    assert (image == image[3, 0]).all(axis=2).T.tolist() == [[0, 0, 0, 1], [1, 1, 1, 1]]


def test_behaviours_are_drawn_on_the_envs_map_and_nothing_is_refused():
    axes = Figure().subplots()
    placed = Diversity([], np.array([[1.0, 2, 9], [3, 4, 9]]), {"lines": [[0, 0, 5, 5]]})
    draw_behaviors({"": [placed, placed]}, ax=axes)
    assert axes.lines[0].get_xydata().tolist() == [[1, 2], [3, 4]] * 2
    assert axes.collections[0].get_segments()[0].tolist() == [[0, 0], [5, 5]]
    for draw in (draw_species, draw_behaviors):
        with pytest.raises(ValueError, match="there is nothing to draw"):
            draw({"": Diversity([], np.zeros((0, 0)))})


def test_your_own_agent_may_name_its_species():
    class Tribes(Mbeann):
        species = [4] * 15 + [7] * 5

    options = MAZE | {"settings": SMALL, "generations": 1}
    assert train(**options, agent=Tribes).diversity.species == {1: {4: 15, 7: 5}}
    Tribes.species = ["red", "blue"]
    with pytest.raises(ValueError, match=r"Tribes\.species must be None, or a whole number"):
        train(**options, agent=Tribes)
