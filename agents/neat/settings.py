"""NEAT's settings, and the presets that change their defaults."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from ...common.settings import Probability, Settings
from ..networks import Activation

_Size = Annotated[float, Field(ge=0, le=1e6)]

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # The first paper's values, then rtNEAT 1.0's; docs/results.md explains the open choices.
    "paper": {
        "population": 50,
        "weight_coefficient": 2.0,
        "species_threshold": 3.0,
        "activation": "sigmoid",
        "weight_power": 2.5,
        "power_decades": 0.0,
        "replace_rate": 0.2,
        "weight_limit": 3.0,
        "split_scale": 0.3,
        "inherit": "both",
        "add_node_rate": 0.0025,
        "add_link_rate": 0.1,
        "recurrent_rate": 0.2,
        "toggle_rate": 0.0,
        "interspecies_rate": 0.05,
        "stagnation": 1000,
        "purges": True,
        "survival": 0.2,
        "weight_rate": 0.9,
        "target_species": 10,
    },
    # Lehman and Stanley's (2011) values for the mazes, then those of their program. Crossover is
    # NEAT's as published: the program's keeps both parents' genes, and long runs then bloat.
    "novelty-paper": {
        "population": 250,
        "weight_coefficient": 3.0,
        "target_species": 16,
        "activation": "sigmoid",
        "weight_power": 0.8,
        "power_decades": 0.0,
        "replace_rate": 0.2,
        "weight_limit": 3.0,
        "split_scale": 0.3,
        "add_node_rate": 0.005,
        "add_link_rate": 0.1,
        "recurrent_rate": 0.2,
        "toggle_rate": 0.1,
        "mutate_only_rate": 0.3,
        "stagnation": 2000,
        "survival": 0.4,
        "weight_rate": 0.6,
    },
}


class NeatSettings(Settings):
    """The settings of `neat` and `neat-behavior`."""

    presets: ClassVar[dict[str, dict[str, Any]]] = PRESETS

    preset: Literal["default", "paper", "novelty-paper"] = "default"
    """Gives the defaults of all the other settings."""
    population: Annotated[int, Field(ge=2, le=100_000)] = 150
    """Networks in each generation."""
    activation: Activation = "tanh"
    """Of every node. A run that starts from a policy keeps that policy's."""
    initial_hidden: Annotated[int, Field(ge=0, le=1000)] = 0
    """Hidden nodes of the first generation: one layer, beside the links from inputs to outputs."""
    initial_density: Probability = 1.0
    """Chance that a first network has each of its possible links. It always has its biases."""

    species_by: Literal["topology", "behavior"] = "topology"
    """The distance that forms species. "behavior" is the method of Trujillo et al. (2008)."""
    species_threshold: _Size | None = None
    """Genomes closer than this share a species. None adapts it to keep `target_species`."""
    target_species: Annotated[int, Field(ge=1)] = 10
    """How many species an adapting threshold aims at; at most a tenth of the population."""
    excess_coefficient: _Size = 1.0
    """What each gene newer than all of the other genome's adds to their distance: NEAT's c1."""
    disjoint_coefficient: _Size = 1.0
    """What each other gene that only one of two genomes has adds to it: c2."""
    weight_coefficient: _Size = 0.4
    """What the mean difference of their matching weights counts in it: c3."""
    sharing_radius: Annotated[float, Field(gt=0)] = 0.7
    """Behaviours further apart than this share no fitness: the paper's t."""
    sharing_shape: Annotated[float, Field(gt=0)] = 1.0
    """The power by which sharing falls off within that radius: the paper's alpha."""

    survival: Annotated[float, Field(gt=0, le=1)] = 0.2
    """The share of each species that breeds."""
    elite_above: Annotated[int, Field(ge=0)] = 5
    """A species due more offspring than this keeps its best. The best of all is always kept."""
    stagnation: Annotated[int, Field(ge=1)] = 15
    """Generations without a record after which a species' fitness counts a hundredth."""
    purges: bool = False
    """Use rtNEAT's two culls: of the worst old species, and of all but two after a long stall."""

    mutate_only_rate: Probability = 0.25
    """Chance that a child has one parent."""
    mate_only_rate: Probability = 0.2
    """Chance that a child of two different parents is not mutated."""
    interspecies_rate: Probability = 0.001
    """Chance that a child's second parent is the best of a random species."""
    averaging_rate: Probability = 0.4
    """Chance that crossover averages matching weights instead of picking one."""
    inherit: Literal["fitter", "both"] = "fitter"
    """Which parents pass on the genes that the other lacks."""

    add_node_rate: Probability = 0.05
    """Chance that a child has one link split by a new node."""
    add_link_rate: Probability = 0.25
    """Chance that a child with no new node gets a new link."""
    delete_node_rate: Probability = 0.0
    """Chance that a child loses one hidden node, with its links."""
    delete_link_rate: Probability = 0.0
    """Chance that a child loses one link, never a bias. A node that nothing feeds goes too."""
    recurrent_rate: Probability = 0.25
    """Chance that a new link is recurrent. 0 keeps networks feed-forward."""
    toggle_rate: Probability = 0.01
    """Chance that a child has one link switched on or off."""
    split_scale: float = 1.0
    """A split link of weight w becomes links of weights 1 and `split_scale` * w."""
    weight_rate: Probability = 0.9
    """Chance that a child with no new structure has its weights mutated."""
    weight_power: _Size = 2.5
    """Weights move by U[-power, power]."""
    power_decades: Annotated[float, Field(ge=0, le=10)] = 0.5
    """Each child's power is cut by up to this many factors of ten, so some fit any task."""
    replace_rate: Probability = 0.1
    """In half of the weight mutations, the chance that a weight is drawn afresh."""
    weight_limit: Annotated[float, Field(gt=0, le=1e6)] = 8.0
    """Mutation keeps each weight within plus or minus this."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return cls.presets.get(str(values.get("preset")), {}) | values


class NoveltySettings(NeatSettings):
    """The settings of `neat-novelty`."""

    presets: ClassVar = PRESETS | {
        "novelty-paper": PRESETS["novelty-paper"] | {"revival_rate": 0.0, "fittest_rate": 0.0}
    }

    population: Annotated[int, Field(ge=2, le=100_000)] = 100
    stagnation: Annotated[int, Field(ge=1)] = 2000
    """Generations without a record in novelty after which a species' counts a hundredth."""
    add_node_rate: Probability = 0.01
    add_link_rate: Probability = 0.1
    power_decades: Annotated[float, Field(ge=0, le=10)] = 1.0

    neighbors: Annotated[int, Field(ge=1, le=1000)] = 15
    """Novelty is the mean distance to this many nearest behaviours, in population and archive."""
    local_competition: bool = False
    """Also select for the number of those neighbours that a network beats, by Pareto rank."""
    archive_threshold: Annotated[float, Field(gt=0, le=1)] = 0.03
    """The novelty that earns a place in the archive at first. It adapts to how many do."""
    archive_size: Annotated[int, Field(ge=0, le=10_000)] = 500
    """The most behaviours that the archive holds. The oldest make way."""
    revival_rate: Probability = 0.5
    """The share of children that are mutants of the archive's most novel networks."""
    fittest_rate: Probability = 0.1
    """The share that are mutants of the generation's fittest. With 0, fitness plays no part."""

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if (total := self.revival_rate + self.fittest_rate) > 1:
            raise ValueError(f"revival_rate and fittest_rate may add up to 1, not to {total:g}")
        return self
