"""Networks, policies, and the agents that evolve them."""

from typing import Any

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
from .neat import Neat, NeatBehavior, NeatSettings
from .networks import Networks, Player, Policy, load_policy

AGENTS: dict[str, type[Agent[Any]]] = {
    "auto": Auto,
    "neat": Neat,
    "neat-behavior": NeatBehavior,
    "seamless": Seamless,
    "gradual": Gradual,
    "cma-tweann": CmaTweann,
}


def agent_type(name: str) -> type[Agent[Any]]:
    """The class that a name stands for."""
    if name not in AGENTS:
        raise ValueError(f"there is no agent {name!r}; the agents are {', '.join(AGENTS)}")
    return AGENTS[name]


__all__ = [
    "AGENTS",
    "Agent",
    "Auto",
    "AutoSettings",
    "CmaTweann",
    "CmaTweannSettings",
    "Experience",
    "Gradual",
    "GradualSettings",
    "Neat",
    "NeatBehavior",
    "NeatSettings",
    "Networks",
    "Player",
    "Policy",
    "Seamless",
    "SeamlessSettings",
    "agent_type",
    "load_policy",
]
