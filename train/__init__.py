"""Training, evaluation, studies and the command line."""

from .evaluation import Evaluation, evaluate
from .runs import Run, resume, train

__all__ = ["Evaluation", "Run", "evaluate", "resume", "train"]
