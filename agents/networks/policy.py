"""One network as something to call, save and load."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate
from pydantic import Field, Strict

from ...common.files import PathLike, parse_stamped, read_text, reading, stamp, write_text
from ...common.jit import Array
from ...common.settings import Settings
from ...common.simd import WIDTH
from .batch import MAX_HIDDEN, Activation, Links, Networks, check_weights
from .export import write_standalone
from .interface import Decoding, Interface
from .nets import as_rows
from .player import Player
from .spaces import rebuild

_Node = Annotated[int, Field(ge=0, lt=2**31)]


class _Document(Settings):
    observation_space: dict[str, Any]
    action_space: dict[str, Any]
    num_agents: int
    activation: Activation
    hidden: Annotated[int, Field(ge=0, le=MAX_HIDDEN)]
    links: list[Annotated[tuple[_Node, _Node, float, bool], Strict(False)]]


class Policy:
    """Maps observations to actions. Call `reset` between episodes: it may have a memory."""

    def __init__(self, network: Networks) -> None:
        if len(network) != 1:
            raise ValueError(f"a policy is one network, got a batch of {len(network)}")
        self.network = network
        self.interface = network.interface
        space = self.interface.observation_space
        self._box_shape = space.shape if type(space) is spaces.Box else None
        self._observation = np.zeros(self._box_shape or spaces.flatdim(space), np.float32)
        self._player = Player(network)
        self._act: Callable[[], Array] | None = None  # it may compile, so it waits for a call
        self._scalar = isinstance(self.interface.action_space, spaces.Discrete)
        self._is_function = (
            self.interface.decoding is Decoding.LINEAR and len(self._box_shape or ()) == 1
        )

    def __call__(self, observation: Any) -> Any:
        """The action for one observation.

        A policy from a row of numbers to unbounded outputs answers as a fitness function's `net`.
        """
        if self._act is None:
            self._use_player(1)
            self._act = self._player.bound_to(self._observation)
        if type(observation) is np.ndarray and observation.shape == self._box_shape:
            self._observation[...] = observation
        elif self._is_function:
            return self._as_function(observation)
        else:
            self._observation.flat[:] = self.interface.flatten(observation)
        actions = self._act()
        return actions.item() if self._scalar else actions[0, ...].copy()

    def _as_function(self, inputs: Any) -> Any:
        array = as_rows(inputs, len(self._observation))
        if array.ndim == 1:
            return self(array).tolist() if isinstance(inputs, list | tuple) else self(array)
        if self.network.links.delayed.any() or not len(array):
            return np.reshape([*map(self, array)], (-1, *(self.interface.action_space.shape or ())))
        return Player(self.network, len(array)).act(array)

    def activate(self, inputs: Any) -> Any:
        """The outputs as a list, as in neat-python."""
        return np.asarray(self(inputs)).tolist()

    def _use_player(self, lanes: int) -> None:
        if self._player.num_lanes != lanes:
            self._player, self._act = Player(self.network, lanes), None

    def reset(self) -> None:
        """Forget the episode so far."""
        self._player.memory[:] = 0

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
    ) -> tuple[Any, tuple[Array]]:
        """The action and the memory after it, as in Stable-Baselines3. It is always deterministic.

        `observation` may be a batch. Without `state`, the memory goes on from the last call.
        """
        space = self.interface.observation_space
        count = _batch_size(space, observation)
        lanes = [observation] if count is None else iterate(batch_space(space, count), observation)
        rows = np.array([self.interface.flatten(lane) for lane in lanes])
        self._use_player(len(rows))
        memory = self._player.memory
        if state is not None:
            memory[:] = state[0]
        if episode_start is not None:
            fresh = np.flatnonzero(np.repeat(episode_start, self.interface.num_agents))
            memory[fresh // WIDTH, :, fresh % WIDTH] = 0
        actions = self._player.act(rows).copy()
        return actions[0] if count is None else actions, (memory.copy(),)

    @property
    def activity(self) -> Array:
        """The value of each output, then each hidden node, after the last step (first agent)."""
        return self._player.memory[0, :, 0].copy()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Policy) and self.network == other.network

    def __reduce__(self) -> tuple[Any, ...]:
        return Policy, (self.network,)  # the player's buffers are views, which a pickle would part

    def __repr__(self) -> str:
        hidden, links = self.network.hidden[0], self.network.offsets[1]
        return f"<Policy of {hidden} hidden nodes and {links} links, for {self.interface}>"

    def check_fit(self, interface: Interface, env_name: str = "the env") -> None:
        """Refuse an env with other spaces than this policy was made for."""
        if self.interface != interface:
            raise ValueError(f"the policy is for {self.interface}; {env_name} has {interface}")

    def fitted(self, interface: Interface, env_name: str = "the env") -> Policy:
        """This policy for an env that it fits, acting in that env's own dtype."""
        self.check_fit(interface, env_name)
        return Policy(replace(self.network, interface=interface))

    def to_json(self) -> str:
        """The text of a policy file, one link a line."""
        network = self.network
        head = stamp("policy") | self.interface.description
        head |= {"activation": network.activation, "hidden": int(network.hidden[0])}
        fields = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
        links = ",\n".join(
            f"    [{source}, {target}, {weight:.9g}, {'true' if delayed else 'false'}]"
            for source, target, weight, delayed in zip(
                *(column.tolist() for column in network.links), strict=True
            )
        )
        return f'{{\n{fields}  "links": [\n{links}\n  ]\n}}\n'

    @classmethod
    def from_json(cls, text: str) -> Policy:
        """The inverse of `to_json`."""
        stored = _Document(**parse_stamped(text, "policy")[1])
        both_spaces = map(rebuild, (stored.observation_space, stored.action_space))
        interface = Interface(next(both_spaces), next(both_spaces), stored.num_agents)
        neurons = stored.hidden + interface.num_outputs
        check_weights(neurons * (interface.num_inputs + interface.num_agents))
        sources, targets, weights, delayed = np.array(stored.links, float).reshape(-1, 4).T
        links = Links(sources, targets, weights, delayed != 0)
        return cls(Networks.of_one(interface, stored.activation, stored.hidden, links))

    def save(self, path: PathLike) -> None:
        """Write a JSON file that `load_policy` reads."""
        write_text(path, self.to_json())

    def export(self, path: PathLike) -> None:
        """Write a Python file that plays this policy with NumPy alone.

        It replaces no file but an earlier export.
        """
        write_standalone(self.network, Path(path))


def load_policy(path: PathLike) -> Policy:
    """Read a policy file, or a run folder's. It holds only data: loading runs no code."""
    path = Path(path, "policy.json") if Path(path).is_dir() else path
    with reading(path, "policy"):
        return Policy.from_json(read_text(path))


def _batch_size(space: spaces.Space[Any], observation: Any) -> int | None:
    """The length of a batch of observations, or None for a single one."""
    match space:
        case spaces.Dict():
            key = next(iter(space.keys()))
            return _batch_size(space[key], observation[key])
        case spaces.Tuple():
            return _batch_size(space[0], observation[0])
    batched = space.shape is not None and np.ndim(observation) > len(space.shape)
    return len(observation) if batched else None
