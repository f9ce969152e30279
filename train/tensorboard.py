"""A callback that shows a run in TensorBoard."""

from pathlib import Path

from ..common.files import PathLike
from .run import Run


class TensorBoard:
    """Logs each generation's metrics against env steps. It needs the `tensorboard` extra.

    Pass it to `train`, `evolve` or `resume` as `callback`, and run `tensorboard --logdir FOLDER`.
    """

    def __init__(self, folder: PathLike) -> None:
        try:
            from tensorboard.summary import Writer
        except ImportError:
            raise ValueError("this needs tweann's [tensorboard] extra") from None
        self._writer = Writer(str(Path(folder)))

    def __call__(self, run: Run) -> None:
        row = run.metrics[-1]
        for name, value in row.items():
            if value is not None:
                self._writer.add_scalar(name, value, row["env_steps"])
        self._writer.flush()  # a callback is not told when the run ends
