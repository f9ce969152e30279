from copy import deepcopy

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from tweann.agents import Experience, Neat, NeatBehavior, NeatSettings, Networks, Player
from tweann.agents.neat.behavior import crowding, profile_of_visits
from tweann.agents.neat.genomes import Genomes
from tweann.agents.neat.species import topology_distances
from tweann.agents.neat.variation import cross

SPACES = spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (2,))
RESTLESS = {"population": 20, "add_node_rate": 0.3, "add_link_rate": 0.6, "toggle_rate": 0.3}
STILL = {"weight_rate": 0, "add_node_rate": 0, "add_link_rate": 0, "toggle_rate": 0}
STILL |= {"mutate_only_rate": 1}
SHEDDING = {"delete_node_rate": 0.2, "delete_link_rate": 0.5}
# Genes 0 and 2 match, 1 and 3 are disjoint, and 5 and 6 are in excess.
PARENTS = Genomes(
    np.array([0, 3, 8]),
    np.int32([0, 2, 3, 0, 1, 2, 5, 6]),
    np.float32([1, 2, 3, -1, 4, 3, 5, 6]),
    np.ones(8, bool),
)


def evolve(agent, generations, rng):
    for _ in range(generations):
        networks = agent.ask()
        agent.tell(rng.random(len(networks)), Experience(observations=rng.uniform(-1, 1, (9, 3))))
    return agent.ask()


def test_sharing_by_behaviour_on_a_worked_case():
    # Rates of north in three cells: (1, 0.5, -), (0.5, 0.5, 0), (0, 0, 1). The first never
    # visits the third cell. So b01 = 0.25, b02 = 0.75, b12 = 2/3; with t = 0.7 they share
    # 1 - 0.25/0.7 = 9/14, nothing, and 1 - (2/3)/0.7 = 1/21.
    visits = np.array(
        [[[4, 0], [1, 1], [0, 0]], [[3, 3], [2, 2], [0, 5]], [[0, 1], [0, 7], [2, 0]]]
    )
    totals = crowding(profile_of_visits(visits), radius=0.7, shape=1.0)
    assert totals == pytest.approx([1 + 9 / 14, 1 + 9 / 14 + 1 / 21, 1 + 1 / 21])


@pytest.mark.parametrize(("kind", "children"), [(Neat, 0), (NeatBehavior, 5)])
def test_only_sharing_by_behaviour_lets_a_weaker_loner_breed(kind, children):
    settings = STILL | {"population": 10, "species_threshold": 100, "survival": 0.01}
    agent = kind(*SPACES, settings, metadata={"return_range": (0, 1)})
    loner = agent.ask()[9]
    agent.tell([0.9] * 9 + [0.5], Experience(visits=np.array([[[1, 0]]] * 9 + [[[0, 1]]])))
    copies = sum(network == loner for network in agent.ask())
    assert copies > children if children else copies == 0


def test_topological_distance_on_a_worked_case():
    settings = NeatSettings(excess_coefficient=100, disjoint_coefficient=10, weight_coefficient=1)
    assert topology_distances(PARENTS, settings, 0, np.array([0, 1])).tolist() == [0, 221.5]


@pytest.mark.parametrize(
    ("inherit", "genes"), [("fitter", [0, 2, 3]), ("both", [0, 1, 2, 3, 5, 6])]
)
def test_crossover_lines_genes_up(inherit, genes):
    rng, settings = np.random.default_rng(0), NeatSettings(inherit=inherit)
    children = cross(PARENTS, np.zeros(60, int), np.ones(60, int), settings, rng)
    assert children.innovations.tolist() == genes * 60
    assert set(children.weights[children.innovations == 0]) == {1, -1, 0}


@given(
    st.integers(0, 10**6),
    st.sampled_from(["default", "paper"]),
    st.sampled_from(["topology", "behavior"]),
    st.sampled_from([{}, SHEDDING, SHEDDING | {"initial_hidden": 2, "initial_density": 0.3}]),
)
def test_variation_keeps_genomes_valid(seed, preset, species_by, more):
    settings = RESTLESS | more | {"preset": preset, "species_by": species_by}
    agent = Neat(*SPACES, settings, seed=seed)
    for network in evolve(agent, 15, np.random.default_rng(seed)):
        Networks.of_one(network.interface, network.activation, network.hidden[0], network.links)
        sources, targets, weights, delayed = network.links
        assert len(set(zip(sources, targets, delayed, strict=True))) == len(sources)
        assert (abs(weights) <= agent.settings.weight_limit).all()


@pytest.mark.parametrize("kind", [Neat, NeatBehavior])
@pytest.mark.parametrize("threshold", [0, 0.3, 1e6, None])
@pytest.mark.parametrize("population", [2, 31])
def test_the_population_keeps_its_size(kind, threshold, population):
    settings = {
        "population": population,
        "species_threshold": threshold,
        "stagnation": 2,
        "purges": True,
    }
    assert len(evolve(kind(*SPACES, settings), 35, np.random.default_rng(0))) == population


def sizes_of_three_clans(fitness_in, generations, **settings):
    """Each generation's sizes of three species of clones, given their fitness in a generation."""
    settings |= STILL | {"species_by": "behavior", "species_threshold": 0.1, "population": 60}
    agent, sizes = Neat(*SPACES, settings, metadata={"return_range": (0, 1)}), []
    for generation in range(generations):
        networks = agent.ask()
        clans = np.digitize(networks.links.weights[networks.offsets[:-1]], [-0.3, 0.3])
        agent.tell(np.take(fitness_in(generation), clans), Experience(behaviors=clans[:, None]))
        sizes.append(np.bincount(clans, minlength=3).tolist())
    return sizes


def test_a_stagnant_species_dies_unless_it_is_the_best():
    def fitness_in(generation):
        return 0.9, 0.6, 0.3 + generation / 1e4

    sizes = sizes_of_three_clans(fitness_in, 8, stagnation=5)
    assert sizes[1:] == [[30, 20, 10]] * 5 + [[45, 0, 15]] * 2
    assert sizes_of_three_clans(fitness_in, 8, stagnation=50)[-1] == [30, 20, 10]


@pytest.mark.parametrize(("purges", "after"), [(True, [36, 24, 0]), (False, [30, 20, 10])])
def test_a_purge_takes_the_worst_old_species_in_generation_30(purges, after):
    sizes = sizes_of_three_clans(lambda _: (0.9, 0.6, 0.3), 31, stagnation=1000, purges=purges)
    assert sizes[29:] == [[30, 20, 10], after]


@pytest.mark.parametrize(("purges", "after"), [(True, [30, 30, 0]), (False, [30, 20, 10])])
def test_a_purge_after_a_long_stall_leaves_two_species_with_equal_shares(purges, after):
    def fitness_in(generation):  # each but the best improves, so none is stagnant by itself
        return 0.9, 0.6 + generation / 1e4, 0.3 + generation / 1e4

    sizes = sizes_of_three_clans(fitness_in, 12, stagnation=5, purges=purges)
    assert sizes[10:] == [[30, 20, 10], after]


@pytest.mark.parametrize("kind", [Neat, NeatBehavior])
def test_the_best_fitness_never_falls_on_a_fixed_task(kind):
    agent, bests = kind(*SPACES, RESTLESS | {"species_threshold": 1, "stagnation": 3}), []
    for _ in range(40):
        networks = agent.ask()
        fitness = -abs(Player(networks).act(np.ones((20, 3))) - 0.3).sum(axis=1)
        agent.tell(fitness, Experience(observations=np.ones((1, 3))))
        bests.append(fitness.max())
    assert bests == sorted(bests)
    assert bests[-1] > bests[0]


@pytest.mark.parametrize("rate", [0, 0.25])
def test_recurrent_links_evolve_unless_switched_off(rate):
    networks = evolve(
        Neat(*SPACES, RESTLESS | {"recurrent_rate": rate}), 50, np.random.default_rng(0)
    )
    assert networks.links.delayed.any() == bool(rate)
    assert networks.hidden.max() > 0


def test_the_first_generation_has_the_hidden_nodes_and_the_density_asked_for():
    full, sparse, bare = (
        Neat(*SPACES, {"initial_hidden": 5, "initial_density": density}).ask()
        for density in (1, 0.25, 0)
    )
    biases, others = 5 + 2, 3 * 2 + 3 * 5 + 5 * 2
    assert set(full.hidden) == set(sparse.hidden) == {5}
    assert set(np.diff(full.offsets)) == {biases + others}
    assert np.diff(sparse.offsets).mean() == pytest.approx(biases + others / 4, abs=0.5)
    assert set(bare.links.sources) == {bare.interface.bias}
    assert not full.links.delayed.any()


@pytest.mark.parametrize(
    ("deleting", "hidden", "links"), [("delete_node_rate", 2, 20), ("delete_link_rate", 3, 25)]
)
def test_a_deletion_takes_one_node_or_one_link_and_spares_the_best(deleting, hidden, links):
    still = {"add_node_rate": 0, "add_link_rate": 0, "toggle_rate": 0, "mate_only_rate": 0}
    settings = still | {"initial_hidden": 3, "species_threshold": 100, deleting: 1}
    agent = Neat(*SPACES, settings)
    children = evolve(agent, 1, np.random.default_rng(0))
    sizes = list(zip(children.hidden, np.diff(children.offsets), strict=True))
    assert sizes == [(3, 26)] + [(hidden, links)] * 149


def test_deleting_leaves_no_node_that_nothing_feeds():
    agent = Neat(*SPACES, RESTLESS | SHEDDING | {"initial_density": 0.5})
    evolve(agent, 40, np.random.default_rng(0))
    genomes, ends = agent._genomes, agent._record.ends
    assert ends.max() >= agent.interface.first_hidden
    for genes in np.split(genomes.innovations, genomes.offsets[1:-1]):
        sources, targets, _ = ends[genes].T
        assert {4, 5, *sources[sources > 3]} <= set(targets)


@pytest.mark.parametrize("kind", [Neat, NeatBehavior])
def test_later_generations_leave_a_state_as_it_was(kind):
    agent, rng = kind(*SPACES, RESTLESS | SHEDDING), np.random.default_rng(0)
    evolve(agent, 3, rng)
    agent.tell(rng.random(20), Experience(observations=np.ones((1, 3))))
    state = agent.state()
    kept = deepcopy(state)
    evolve(agent, 10, rng)
    agent.restore(state)
    evolve(agent, 10, rng)
    np.testing.assert_equal(state, kept)


def test_a_preset_gives_defaults_that_settings_override():
    settings = NeatSettings(preset="paper", population=7)
    assert (settings.population, settings.weight_coefficient, settings.species_threshold) == (
        7,
        2,
        3,
    )
    with pytest.raises(ValueError, match="add_link_rate: should be less than or equal to 1, got 7"):
        NeatSettings(add_link_rate=7)
