"""neat-python as a peer, with the values of its own examples."""

import configparser
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import neat

LANDER_EXAMPLE = {
    "initial_connection": "partial_direct 0.5",
    "compatibility_weight_coefficient": 1,
    **dict.fromkeys(["conn_add_prob", "node_add_prob"], 0.15),
    **dict.fromkeys(["conn_delete_prob", "node_delete_prob", "response_mutate_rate"], 0.1),
    **dict.fromkeys(["activation_default", "activation_options"], "clamped"),
    **dict.fromkeys(["bias_replace_rate", "weight_replace_rate"], 0.02),
    **dict.fromkeys(["bias_mutate_power", "weight_mutate_power"], 0.4),
    "bias_mutate_rate": 0.8,
    "response_mutate_power": 0.01,
    "stagnation": {"species_fitness_func": "mean", "max_stagnation": 15, "species_elitism": 4},
}
"""Where its example for a Gymnasium control task differs from that for XOR."""


def population(
    inputs: int, outputs: int, size: int, seed: int = 0, stagnation: Any = None, **genome: Any
) -> Any:
    """A first generation, by default that of its XOR example."""
    numbers = {"init_mean": 0, "init_stdev": 1, "init_type": "gaussian", "max_value": 30}
    numbers |= {"min_value": -30, "mutate_power": 0.5, "mutate_rate": 0.8, "replace_rate": 0.1}
    fixed = {
        "init_mean": 1,
        "init_stdev": 0,
        "mutate_power": 0,
        "mutate_rate": 0,
        "replace_rate": 0,
    }
    attributes = {
        "weight": numbers,
        "bias": numbers | {"mutate_rate": 0.7},
        "response": numbers | fixed,
    }
    for name, choice in {"activation": "sigmoid", "aggregation": "sum"}.items():
        attributes[name] = {"default": choice, "options": choice, "mutate_rate": 0}
    attributes["enabled"] = {
        "default": True,
        "mutate_rate": 0.01,
        "rate_to_true_add": 0,
        "rate_to_false_add": 0,
    }
    attributes["compatibility"] = {"disjoint_coefficient": 1, "weight_coefficient": 0.5}
    attributes["conn"] = {"add_prob": 0.5, "delete_prob": 0.5}
    attributes["node"] = {"add_prob": 0.2, "delete_prob": 0.2}
    attributes["num"] = {"inputs": inputs, "outputs": outputs, "hidden": 0}
    genes = {
        f"{name}_{key}": value
        for name, values in attributes.items()
        for key, value in values.items()
    }
    genes |= {"feed_forward": True, "initial_connection": "full_direct"}
    genes |= {"single_structural_mutation": False, "structural_mutation_surer": "default"}
    run = {"pop_size": size, "fitness_criterion": "max", "fitness_threshold": 1e9}
    parser = configparser.ConfigParser()
    parser.read_dict(
        {
            "NEAT": run | {"reset_on_extinction": True, "no_fitness_termination": True},
            "DefaultGenome": genes | genome,
            "DefaultSpeciesSet": {"compatibility_threshold": 3},
            "DefaultStagnation": stagnation
            or {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2},
            "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "neat.ini")).open("w") as file:
            parser.write(file)
        parts = (
            neat.DefaultGenome,
            neat.DefaultReproduction,
            neat.DefaultSpeciesSet,
            neat.DefaultStagnation,
        )
        config = neat.Config(*parts, str(path))
    random.seed(seed)
    return neat.Population(config)


def networks(generation: Any) -> list[Any]:
    """A network for each genome."""
    config = generation.config
    kind = (
        neat.nn.FeedForwardNetwork
        if config.genome_config.feed_forward
        else neat.nn.RecurrentNetwork
    )
    return [kind.create(genome, config) for genome in generation.population.values()]


def advance(generation: Any, fitness: Callable[[], list[float]]) -> None:
    """One generation, given a function that scores its genomes in order."""

    def assign(genomes: list[tuple[int, Any]], config: Any) -> None:
        for (_, genome), value in zip(genomes, fitness(), strict=True):
            genome.fitness = value

    generation.run(assign, 1)
