"""The Python interface to studies. The commands call these too."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cmlrs.errors import CmlrsError
from cmlrs.paper.design import is_paper_study
from cmlrs.study.results import Results

if TYPE_CHECKING:
    from cmlrs.study.estimate import Estimate
    from cmlrs.study.importing.deriving import Derived
    from cmlrs.study.importing.receipt import Receipt
    from cmlrs.study.summary import Summary

StudyPath = str | PathLike[str]


def load(study: StudyPath, *, checked: bool = True) -> Results:
    """A study's current results, with the ratings that were imported into it. `checked=False` leaves out findings."""
    from cmlrs.study.importing.ratings import with_imported_ratings

    if is_paper_study(Path(study)):
        from cmlrs.paper.results import paper_study

        return with_imported_ratings(paper_study(Path(study), checked=checked))
    from cmlrs.study.definition import open_study
    from cmlrs.study.loading import results_of

    return with_imported_ratings(results_of(open_study(study), checked=checked))


def run(study: StudyPath, *, max_cost: float | None = None, progress: bool = False) -> "Summary":
    """Generate, check and judge whatever is missing. Failed calls do not raise: see `Summary.complete`."""
    from cmlrs.study.running import run_study

    return run_study(_runnable(study), max_cost=max_cost, progress=progress)


def estimate(study: StudyPath) -> "Estimate":
    """The calls, tokens and dollars that `run` would take, worked out offline."""
    from cmlrs.study.estimate import estimate_study

    return estimate_study(_runnable(study))


def import_file(
    study: StudyPath,
    path: str | PathLike[str],
    *,
    system: str | None = None,
    workflow: str | None = None,
    rater: str | None = None,
    by_model: bool = False,
) -> "Receipt":
    """Add a file or folder of outputs, or a file of ratings. The keywords stand in for columns that it lacks."""
    from cmlrs.study.importing import intake

    results = load(study, checked=False)
    return intake.import_file(results, path, system=system, workflow=workflow, rater=rater, by_model=by_model)


def derive_weights(method: str, *paths: StudyPath, study: StudyPath | None = None) -> "Derived":
    """Weights from questionnaires, a study or a table. With questionnaires, `study` is where to look for reversals."""
    from cmlrs.study.importing import deriving

    files, ranked = [Path(path) for path in paths], None if study is None else Path(study)
    return deriving.derive_weights(method, files, ranked, lambda path: load(path, checked=False))


def build_site(study: StudyPath, folder: StudyPath | None = None) -> Path:
    """Build a study's site, in `STUDY/site`, and return its front page. It needs Quarto."""
    from cmlrs.report import site

    results = load(study)
    return site.build(results, Path(folder or Path(results.folder or study, "site")))


def _runnable(study: StudyPath) -> StudyPath:
    if is_paper_study(Path(study)):
        remedy = "Run eval/replay to repeat it, or eval/rejudge to judge its outputs again."
        raise CmlrsError("is the paper's finished run", remedy, study)
    return study
