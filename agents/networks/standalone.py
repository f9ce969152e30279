"""A policy exported by tweann. It needs only NumPy.

Make a `Policy()`, call it with each observation, and `reset()` it between episodes.
"""

from typing import Any

import numpy as np

NETWORK: dict[str, Any] = {}

ACTIVATIONS: dict[str, Any] = {
    "tanh": np.tanh,
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(4.924273 / 2 * x),
    "softsign": lambda x: x / (1 + np.abs(x)),
    "relu": lambda x: np.clip(x, 0, 6),
}


def flatten(space: dict[str, Any], value: Any) -> Any:
    """An observation as one vector, as Gymnasium flattens it."""
    match space["type"]:
        case "Discrete" | "MultiDiscrete":
            pairs = zip(
                np.ravel(space["n"]), np.ravel(np.subtract(value, space["start"])), strict=True
            )
            return np.concatenate([np.arange(n) == index for n, index in pairs])
        case "Tuple" | "Dict":
            parts = zip(space["spaces"], space.get("keys", range(len(value))), strict=True)
            return np.concatenate([flatten(part, value[key]) for part, key in parts])
        case "Text":
            codes = [space["characters"].index(character) for character in value]
            return np.array(codes + [len(space["characters"])] * (space["n"] - len(codes)))
        case "OneOf":
            flat = flatten(space["spaces"][value[0]], value[1])
            padding = np.full(size(space) - 1 - len(flat), flat[0])
            return np.concatenate([[value[0]], flat, padding])
    return np.ravel(value)


def size(space: dict[str, Any]) -> int:
    """The length of a flattened observation."""
    if "spaces" in space:
        sizes = [size(part) for part in space["spaces"]]
        return 1 + max(sizes) if space["type"] == "OneOf" else sum(sizes)
    return int(np.prod(space["shape"]) if "shape" in space else np.sum(space["n"]))


def input_sums(weights: Any, inputs: Any, strands: int) -> Any:
    """`weights @ inputs`, rounded to float32 at the same places as in training.

    Where inputs lie far from 0, the bias cancels most of the sum, and the rounding shows.
    """
    partial = np.zeros((len(weights), strands, inputs.shape[1]), np.float32)
    for start in range(0, len(inputs), strands):
        products = weights[:, start : start + strands, None] * inputs[start : start + strands]
        partial[:, : products.shape[1]] += products
    while partial.shape[1] > 1:
        partial = partial[:, ::2] + partial[:, 1::2]
    return partial[:, 0]


class Policy:
    """Nodes are numbered inputs, bias, outputs, hidden. Hidden ones fire in order, then outputs."""

    def __init__(self) -> None:
        self.first_output = NETWORK["inputs"] + 1
        self.components = np.array(NETWORK["components"], float)
        self.outputs = int(self.components[:, 0].sum())
        neurons = self.outputs + NETWORK["hidden"]
        self.weights = np.zeros((2, neurons, self.first_output + neurons))  # direct, delayed
        for source, target, weight, delayed in NETWORK["links"]:
            self.weights[int(delayed), target - self.first_output, source] += weight
        self.reset()

    def reset(self) -> None:
        """Forget the episode so far."""
        self.values = np.zeros((self.weights.shape[2], NETWORK["num_agents"]))

    def __call__(self, observation: Any) -> Any:
        """The action for one observation."""
        values, name, bias = self.values, NETWORK["activation"], NETWORK["inputs"]
        sums = self.weights[1] @ values
        flat = flatten(NETWORK["observation_space"], observation)
        values[:bias] = flat.astype(np.float32).reshape(NETWORK["num_agents"], -1).T
        values[bias] = 1
        for rows, strands in (
            (slice(self.outputs), 16),
            (slice(self.outputs, None), NETWORK["strands"]),
        ):
            sums[rows] += input_sums(self.weights[0, rows, :bias], values[:bias], strands)
        for neuron in [*range(self.outputs, len(sums)), *range(self.outputs)]:
            activate = ACTIVATIONS["tanh" if name == "relu" and neuron < self.outputs else name]
            sums[neuron] += self.weights[0, neuron, bias:] @ values[bias:]
            values[self.first_output + neuron] = activate(sums[neuron])

        parts, output = [], 0
        for choices, low, high in self.components:
            value = values[self.first_output + output]
            if NETWORK["decoding"] == "linear":
                real = np.clip(sums[output], low, high)
            else:
                real = low + (high - low) * (value if name == "sigmoid" else (value + 1) / 2)
            largest = low + sums[output : output + int(choices)].argmax(axis=0)
            ways = {"largest": largest, "positive": sums[output] > 0, "rounded": np.rint(real)}
            parts.append(ways.get(NETWORK["decoding"], real))
            output += int(choices)
        space = NETWORK["action_space"]
        shape = space["shape"] if "shape" in space else np.shape(space["n"])
        return np.transpose(parts).reshape(shape).astype(space.get("dtype", "int8"))[()]
