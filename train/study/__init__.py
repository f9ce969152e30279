"""Many runs compared: agents x conditions x seeds. See docs/studies.md."""

from .plan import Study, load_study
from .runner import StudyResult, report_study, run_study

__all__ = ["Study", "StudyResult", "load_study", "report_study", "run_study"]
