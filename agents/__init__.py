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
from .networks import Explorer, Networks, Player, Policy, load_policy
from .ppo import Ppo, PpoSettings

AGENTS: dict[str, type[Agent[Any]]] = {
    "auto": Auto,
    "neat": Neat,
    "neat-behavior": NeatBehavior,
    "seamless": Seamless,
    "gradual": Gradual,
    "cma-tweann": CmaTweann,
    "ppo": Ppo,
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
    "Explorer",
    "Gradual",
    "GradualSettings",
    "Neat",
    "NeatBehavior",
    "NeatSettings",
    "Networks",
    "Player",
    "Policy",
    "Ppo",
    "PpoSettings",
    "Seamless",
    "SeamlessSettings",
    "agent_type",
    "load_policy",
]
