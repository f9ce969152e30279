"""Agents that search a shared topology's weights with CMA-ES."""

from .auto import Auto, AutoSettings
from .cma_tweann import CmaTweann, CmaTweannSettings
from .gradual import Gradual, GradualSettings
from .seamless import Seamless, SeamlessSettings

__all__ = [
    "Auto",
    "AutoSettings",
    "CmaTweann",
    "CmaTweannSettings",
    "Gradual",
    "GradualSettings",
    "Seamless",
    "SeamlessSettings",
]
