"""A population of networks as flat arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from ...common.jit import Array
from .interface import Interface

Activation = Literal["tanh", "sigmoid", "softsign", "relu"]
MAX_HIDDEN = 10_000
MAX_WEIGHTS = 2**27
"""In one batch: about half a gigabyte as float32."""


class Links(NamedTuple):
    """Parallel arrays, one entry a link."""

    sources: Array
    targets: Array
    weights: Array
    delayed: Array
    """A delayed (recurrent) link carries its source's value of the step before."""

    def take(self, chosen: Array | slice) -> Links:
        """The links that an index, a slice or a mask picks."""
        return Links(*(column[chosen] for column in self))

    def keys(self) -> Array:
        """A number for each link, equal where two join the same nodes in the same way."""
        return np.asarray((self.sources.astype(np.int64) << 32 | self.targets) << 1 | self.delayed)

    def merged(self) -> Links:
        """With each set of parallel links as one, in the place of the first."""
        _, firsts, groups = np.unique(self.keys(), return_index=True, return_inverse=True)
        weights = np.bincount(groups, self.weights)[groups].astype(np.float32)
        return self._replace(weights=weights).take(np.sort(firsts))

    @staticmethod
    def none() -> Links:
        """An empty list."""
        return Links(*(np.zeros(0, dtype) for dtype in (np.int32, np.int32, np.float32, bool)))

    @staticmethod
    def join(parts: Sequence[Links]) -> Links:
        """Several lists of links as one."""
        return Links(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Networks:
    """Networks that share an interface and an activation, each with a topology of its own.

    In a step, hidden nodes fire in ascending order, then the outputs. So a link that is not
    delayed starts at an input, the bias, or a hidden node that fires before its target.
    """

    interface: Interface
    activation: Activation
    hidden: Array
    """Each network's number of hidden nodes."""
    offsets: Array
    """Network i owns `links[offsets[i] : offsets[i + 1]]`."""
    links: Links

    @classmethod
    def of_one(
        cls, interface: Interface, activation: Activation, hidden: int, links: Links
    ) -> Self:
        """A batch of one network, checked: kernels trust what they are given."""
        sources, targets, weights, delayed = links
        nodes = interface.first_hidden + hidden
        from_neuron = sources >= interface.first_output
        late = interface.must_delay(sources, targets)
        with np.errstate(over="ignore"):
            weights = weights.astype(np.float32)
        for broken, rule in [
            ((sources < 0) | (sources >= nodes), f"start at a node from 0 to {nodes - 1}"),
            (
                (targets < interface.first_output) | (targets >= nodes),
                f"end at a node from {interface.first_output} to {nodes - 1}",
            ),
            (~np.isfinite(weights), "have a finite float32 weight"),
            (delayed & ~from_neuron, "not be delayed, as it starts at an input"),
            (~delayed & late, "be delayed, as its source fires too late"),
        ]:
            if broken.any():
                raise ValueError(f"link {broken.argmax()} must {rule}")
        links = Links(sources.astype(np.int32), targets.astype(np.int32), weights, delayed)
        return cls(interface, activation, np.array([hidden]), np.array([0, len(sources)]), links)

    @classmethod
    def join(cls, batches: Sequence[Networks]) -> Self:
        """Several batches as one."""
        counts = np.concatenate([[0], *(np.diff(batch.offsets) for batch in batches)])
        hidden = np.concatenate([batch.hidden for batch in batches])
        links = Links.join([batch.links for batch in batches])
        return cls(batches[0].interface, batches[0].activation, hidden, counts.cumsum(), links)

    def take(self, chosen: Array) -> Networks:
        """Copies of the networks that `chosen` indexes."""
        offsets, entries = gather(self.offsets, chosen)
        hidden = self.hidden[chosen]
        return Networks(self.interface, self.activation, hidden, offsets, self.links.take(entries))

    def state(self) -> dict[str, Any]:
        """A batch of one network, as arrays."""
        return {"activation": self.activation, "hidden": self.hidden.item(), **self.links._asdict()}

    @classmethod
    def from_state(cls, interface: Interface, state: dict[str, Any]) -> Self:
        """The inverse of `state`, checked."""
        if not 0 <= state["hidden"] <= MAX_HIDDEN:
            raise ValueError("it has too many hidden nodes")
        links = Links(*(state[name] for name in Links._fields))
        return cls.of_one(interface, state["activation"], state["hidden"], links)

    def __len__(self) -> int:
        return len(self.hidden)

    def __getitem__(self, index: int | slice) -> Networks:
        """One network or a slice of them, as a batch."""
        span = range(len(self))[index]
        if isinstance(span, int):
            span = range(span, span + 1)
        if span.step != 1:
            return self.take(np.array(span, int))
        offsets = self.offsets[span.start : span.stop + 1]
        links = self.links.take(slice(offsets[0], offsets[-1]))
        hidden = self.hidden[span.start : span.stop]
        return Networks(self.interface, self.activation, hidden, offsets - offsets[0], links)

    def __iter__(self) -> Iterator[Networks]:
        return (self[index] for index in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Networks)
            and (self.interface, self.activation) == (other.interface, other.activation)
            and all(
                map(
                    np.array_equal,
                    (self.hidden, self.offsets, *self.links),
                    (other.hidden, other.offsets, *other.links),
                    strict=True,
                )
            )
        )


def gather(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """For some of the runs that `offsets` bounds: their new offsets, and their entries' indices."""
    sizes = np.diff(offsets)[chosen]
    gathered = np.concatenate([[0], sizes.cumsum()])
    return gathered, np.repeat(offsets[chosen] - gathered[:-1], sizes) + np.arange(gathered[-1])


def check_weights(count: int) -> None:
    """Refuse a batch too large to hold, before its memory is taken."""
    if count > MAX_WEIGHTS:
        raise ValueError(
            f"these networks would hold {count:,} weights in all, and the limit is "
            f"{MAX_WEIGHTS:,}: use a smaller population, observation or hidden layer"
        )
