"""A network as the source of a Python module that needs only NumPy."""

from importlib.resources import files

from .batch import Networks

_PLACEHOLDER = "NETWORK: dict[str, Any] = {}"


def standalone_source(network: Networks) -> str:
    """The text of `standalone.py`, with this network filled in."""
    interface = network.interface
    data = interface.description | {
        "activation": network.activation,
        "inputs": interface.num_inputs,
        "hidden": int(network.hidden[0]),
        "decoding": interface.decoding.name.lower(),
        "components": interface.components.tolist(),
        "links": list(zip(*(column.tolist() for column in network.links), strict=True)),
    }
    template = files(__package__).joinpath("standalone.py").read_text("utf-8")
    # `ascii` writes names from the user's spaces as literals, never as code.
    return template.replace(_PLACEHOLDER, f"NETWORK: dict[str, Any] = {data!a}")
