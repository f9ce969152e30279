"""Recognises neat-python's settings and files, to point whoever brings them to the right page."""

import os
from pathlib import Path

PAGE = "docs/neat-python.md lists what to write here instead"
_KEYS = {
    *("config", "config_file", "pop_size", "reset_on_extinction", "no_fitness_termination"),
    *("feed_forward", "initial_connection", "max_stagnation", "elitism", "survival_threshold"),
    *("min_species_size", "species_elitism", "species_fitness_func", "single_structural_mutation"),
    *("structural_mutation_surer", "num_inputs", "num_outputs", "num_hidden"),
    *("fitness_threshold", "fitness_criterion", "activation_default", "activation_options"),
    *("activation_mutate_rate", "node_add_prob", "node_delete_prob"),
    *("NEAT", "DefaultGenome", "DefaultSpeciesSet", "DefaultStagnation", "DefaultReproduction"),
}
_FAMILIES = (
    *("aggregation_", "bias_", "compatibility_", "conn_", "enabled_", "response_"),
    *("weight_init_", "weight_mutate_", "weight_replace_", "weight_max_", "weight_min_"),
)
_MARKS = (b"[NEAT]", b"[DefaultGenome]", b"neat.genome")
_HEAD = 4096  # bytes


def refuse_key(name: str) -> None:
    """Raise if an unknown key is one of neat-python's."""
    if name in _KEYS or name.startswith(_FAMILIES):
        raise ValueError(f"{name!r} is a setting of neat-python: {PAGE}")


def refuse_file(given: object) -> None:
    """Raise if a name, which is of no use otherwise, is that of a config, genome or checkpoint."""
    if type(given).__module__.startswith("neat."):
        raise ValueError(f"a {type(given).__name__} is an object of neat-python: {PAGE}")
    if isinstance(given, str | os.PathLike) and os.path.isfile(given):  # noqa: PTH113
        with Path(given).open("rb") as file:
            head = file.read(_HEAD)
        if any(mark in head for mark in _MARKS) or Path(given).name.startswith("neat-checkpoint"):
            raise ValueError(f"{given} is a file of neat-python: {PAGE}") from None
