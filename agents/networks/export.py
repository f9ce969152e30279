"""A network as the source of a Python module that needs only NumPy."""

from importlib.resources import files
from pathlib import Path

from ...common.files import opens_with, write_text
from ...common.simd import WIDTH
from .batch import Networks
from .layers import are_layered

_PLACEHOLDER = "NETWORK: dict[str, Any] = {}"
_FIRST_WORDS = '"""A policy exported by tweann.'


def write_standalone(network: Networks, path: Path) -> None:
    """Write `standalone.py`, with this network filled in."""
    if path.exists() and not opens_with(path, _FIRST_WORDS):
        raise ValueError(f"{path} exists and is no exported policy: export under another name")
    interface = network.interface
    data = interface.description | {
        "activation": network.activation,
        "inputs": interface.num_inputs,
        "hidden": int(network.hidden[0]),
        "strands": 1 if are_layered(network)[0] else WIDTH,  # of a hidden node's sum
        "decoding": interface.decoding.name.lower(),
        "components": interface.components.astype(str).tolist(),  # `inf` is no literal
        "links": list(zip(*(column.tolist() for column in network.links), strict=True)),
    }
    template = files(__package__).joinpath("standalone.py").read_text("utf-8")
    # `ascii` writes names from the user's spaces as literals, never as code.
    write_text(path, template.replace(_PLACEHOLDER, f"NETWORK: dict[str, Any] = {data!a}"))
