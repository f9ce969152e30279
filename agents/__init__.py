"""Networks, policies, and the agents that evolve them."""

from typing import Any

from .base import Agent, Experience
from .neat import Neat, NeatBehavior, NeatSettings
from .networks import Networks, Player, Policy, load_policy

AGENTS: dict[str, type[Agent[Any]]] = {
    "neat": Neat,
    "neat-behavior": NeatBehavior,
}
