"""Training, evaluation, studies and the command line."""

from .evaluation import Evaluation, evaluate
from .evolution import evolve
from .run import Run
from .runs import resume, train
from .team import Team
from .tensorboard import TensorBoard

__all__ = ["Evaluation", "Run", "Team", "TensorBoard", "evaluate", "evolve", "resume", "train"]
