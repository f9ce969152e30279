"""`evolve`: training with a function as the source of fitness."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from ..agents import AgentLike, Mbeann, Neat, agent_type
from ..agents.base import given_settings
from ..common import neat_python
from ..common.settings import Settings
from .rollouts import Fitness, Form
from .run import Run
from .runs import train

_OWN = {"env", "env_kwargs", "wrappers"}


def evolve(
    fitness: Callable[[Any], Any],
    agent: AgentLike = "neat",
    *,
    inputs: int | None = None,
    outputs: int | None = None,
    recurrent: bool = False,
    together: bool = False,
    settings: Mapping[str, Any] | Settings | None = None,
    **arguments: Any,
) -> Run:
    """Evolve a network for any function of a network. Higher is better.

    `fitness(net)` returns one number. `net(row)` gives unbounded outputs for a row of inputs, and
    `net(table)` a row of outputs for each row. The run's `policy` answers as `net` does.

    Args:
        inputs, outputs: how many numbers a network takes and gives. Both are required.
        recurrent: networks may remember earlier rows, until `net.reset()` or the function's end.
        together: the function gets the generation's list of networks and returns a list, as for
            a shared game or self-play. The champion is then the last generation's best.
        arguments: those of `train`, such as `generations`, `target_return`, `seed`, `out`, `jobs`.
            A call of the function counts as an episode, and a row as a step.
    """
    known = [name for name in signature(train).parameters if name not in _OWN]
    for name in arguments.keys() - known:
        neat_python.refuse_key(name)
        raise ValueError(f"evolve has no argument {name!r}; from train it takes {', '.join(known)}")
    kind, chosen = agent_type(agent), given_settings(settings)
    if inputs is None or outputs is None:
        raise ValueError(
            "evolve needs inputs= and outputs=: the numbers that a network takes and gives"
        )
    form = Form(inputs=inputs, outputs=outputs, recurrent=recurrent, together=together)
    if issubclass(kind, Neat) and not recurrent:
        if chosen.get("recurrent_rate"):
            raise ValueError("networks have no memory, so recurrent_rate needs recurrent=True")
        chosen["recurrent_rate"] = 0.0
    if issubclass(kind, Mbeann) and not recurrent:
        if chosen.get("recurrent"):
            raise ValueError("networks have no memory unless evolve has recurrent=True")
        chosen["recurrent"] = False
    return train(Fitness(fitness, form), agent, settings=chosen, **arguments)
