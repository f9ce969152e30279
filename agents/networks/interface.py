"""How an env's spaces map to a network's inputs and outputs."""

import operator
from enum import IntEnum
from typing import Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array
from .spaces import check_size, describe, without_dtypes


class Decoding(IntEnum):
    """How outputs become one component of an action."""

    LARGEST = 0
    """The index of the largest of several outputs."""
    POSITIVE = 1
    """1 if the output's weighted sum is above 0."""
    SCALED = 2
    """The output's range, stretched over the component's bounds."""
    ROUNDED = 3
    """The same, to the nearest whole number."""
    LINEAR = 4
    """The output's weighted sum itself, held within any bound that the component has."""


class Interface:
    """The spaces that a network serves.

    With `num_agents` above 1, the flat observation and action are that many equal slices, and the
    network plays each as a row of its own. Nodes are numbered inputs, bias, outputs, hidden.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        num_agents: int = 1,
    ) -> None:
        self.observation_space, self.action_space = observation_space, action_space
        self.num_agents = num_agents
        self.decoding, components = _components(action_space)
        self.description = {
            "observation_space": describe(observation_space),
            "action_space": describe(action_space, bounds=True),
            "num_agents": num_agents,
        }
        observed = spaces.flatdim(observation_space)
        check_size(observed)
        if (
            not isinstance(num_agents, int)
            or num_agents < 1
            or observed % num_agents
            or len(components) % num_agents
            or ((slices := components.reshape(num_agents, -1)) != slices[0]).any()
        ):
            raise ValueError(f"the spaces do not split into num_agents={num_agents} equal slices")

        self.components = components[: len(components) // num_agents]
        """For each component of one agent's action: its number of outputs, its low, its high."""
        self.num_inputs = observed // num_agents
        self.num_outputs = int(self.components[:, 0].sum())
        check_size(self.num_outputs)
        self.bias = self.num_inputs
        self.first_output = self.bias + 1
        self.first_hidden = self.first_output + self.num_outputs

    def __eq__(self, other: object) -> bool:
        """Whether the same networks serve both, which does not depend on dtypes."""
        return self is other or (
            isinstance(other, Interface)
            and self.decoding == other.decoding
            and without_dtypes(self.description) == without_dtypes(other.description)
        )

    def __str__(self) -> str:
        observed = self.num_inputs * self.num_agents
        return f"{observed} observed values and actions in {self.action_space}"

    def must_delay(self, sources: Any, targets: Any) -> Array:
        """Whether a link's source is a neuron that does not fire before its target."""
        is_hidden = np.greater_equal(sources, self.first_hidden)
        in_order = is_hidden & ((targets > sources) | (targets < self.first_hidden))
        return np.asarray((sources >= self.first_output) & ~in_order)

    def flatten(self, observation: Any) -> Array:
        """One observation as float32 rows, shape (num_agents, num_inputs)."""
        space = self.observation_space
        try:
            if isinstance(space, spaces.Discrete):  # Gymnasium's way takes longer than many a step
                if (place := operator.index(observation) - int(space.start)) < 0:
                    raise IndexError
                row = np.zeros(space.n, np.float32)
                row[place] = 1
                return row.reshape(self.num_agents, -1)
            if type(space) is not spaces.Box:
                observation = spaces.flatten(space, observation)
            return np.asarray(observation, np.float32, "C").reshape(
                self.num_agents, self.num_inputs
            )
        except IndexError, KeyError, OverflowError, TypeError, ValueError:
            raise ValueError(
                f"an observation must be in {space}, got {observation!r:.80}"
            ) from None


def _components(space: spaces.Space[Any]) -> tuple[Decoding, Array]:
    def table(outputs: Any, low: Any, high: Any) -> Array:
        columns = np.broadcast_arrays(outputs, low, high)
        return np.column_stack([column.ravel() for column in columns]).astype(float)

    match space:
        case spaces.Discrete():
            return Decoding.LARGEST, table(space.n, space.start, space.start + space.n - 1)
        case spaces.MultiDiscrete():
            return Decoding.LARGEST, table(space.nvec, space.start, space.start + space.nvec - 1)
        case spaces.MultiBinary():
            return Decoding.POSITIVE, table(np.ones(space.shape), 0, 1)
        case spaces.Box() if space.dtype.name in ("float32", "float64"):
            decoding = Decoding.SCALED if space.is_bounded() else Decoding.LINEAR
            return decoding, table(1, space.low, space.high)
        case spaces.Box() if space.dtype.kind != "f" and space.is_bounded():
            return Decoding.ROUNDED, table(1, space.low, space.high)
    raise ValueError(
        f"cannot act in {space}: actions must be Discrete, MultiDiscrete, MultiBinary, "
        "or a Box of float32, float64, or whole numbers with finite bounds"
    )
