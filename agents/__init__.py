"""Networks, policies, and the agents that evolve them."""

from typing import Any

from ..common import neat_python
from ..common.imports import load, name_of
from ..common.settings import Settings
from . import contract
from .auto import Auto, AutoSettings
from .base import Agent, Experience
from .cmaes import (
    CmaTweann,
    CmaTweannSettings,
    Gradual,
    GradualSettings,
    Seamless,
    SeamlessSettings,
)
from .mbeann import Mbeann, MbeannSettings
from .neat import Neat, NeatBehavior, NeatNovelty, NeatSettings, NoveltySettings
from .networks import Explorer, Links, Net, Networks, Player, Policy, load_policy
from .ppo import Ppo, PpoSettings

AGENTS: dict[str, type[Agent[Any]]] = {
    "auto": Auto,
    "neat": Neat,
    "neat-behavior": NeatBehavior,
    "neat-novelty": NeatNovelty,
    "seamless": Seamless,
    "gradual": Gradual,
    "cma-tweann": CmaTweann,
    "mbeann": Mbeann,
    "ppo": Ppo,
}


type AgentLike = str | type[Agent[Any]]
"""A name in `AGENTS`, a subclass of `Agent`, or such a class as "module:Class"."""


def agent_type(agent: AgentLike) -> type[Agent[Any]]:
    """The class that a name stands for. "module:Class" imports that module."""
    if isinstance(agent, str) and agent in AGENTS:
        return AGENTS[agent]
    neat_python.refuse_file(agent)
    if isinstance(agent, str) and ":" not in agent:
        raise ValueError(
            f"there is no agent {agent!r}; the agents are {', '.join(AGENTS)}, or your own "
            "as MODULE:CLASS"
        )
    kind = load(agent) if isinstance(agent, str) else agent
    if not (isinstance(kind, type) and issubclass(kind, Agent)):
        raise ValueError(
            f"an agent is a name or a subclass of tweann.agents.Agent, not {kind!r:.60}"
        )
    contract.check_class(kind)
    return kind


def agent_name(agent: AgentLike) -> str:
    """What a config calls an agent."""
    return next((name for name, kind in AGENTS.items() if kind is agent), name_of(agent))


__all__ = [
    "AGENTS",
    "Agent",
    "Auto",
    "AutoSettings",
    "CmaTweann",
    "CmaTweannSettings",
    "Experience",
    "Explorer",
    "Gradual",
    "GradualSettings",
    "Links",
    "Mbeann",
    "MbeannSettings",
    "Neat",
    "NeatBehavior",
    "NeatNovelty",
    "NeatSettings",
    "Net",
    "Networks",
    "NoveltySettings",
    "Player",
    "Policy",
    "Ppo",
    "PpoSettings",
    "Seamless",
    "SeamlessSettings",
    "Settings",
    "agent_type",
    "load_policy",
]
