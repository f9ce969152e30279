"""Agents that search a shared topology's weights with CMA-ES."""

from .cma_tweann import CmaTweann, CmaTweannSettings
from .gradual import Gradual, GradualSettings
from .seamless import Seamless, SeamlessSettings

__all__ = [
    "CmaTweann",
    "CmaTweannSettings",
    "Gradual",
    "GradualSettings",
    "Seamless",
    "SeamlessSettings",
]
