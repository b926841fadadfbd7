"""Weights from files: each method, fed from the questionnaires, study or table that it takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cmlrs.errors import CmlrsError
from cmlrs.scoring.ratings import Scorecard
from cmlrs.scoring.rubric import CODES
from cmlrs.stats.weights import questionnaires, spread
from cmlrs.stats.weights.ahp import ahp
from cmlrs.stats.weights.reversal import Reversal, panel_ratings, reversals
from cmlrs.stats.weights.weighting import Weighting
from cmlrs.study.importing.ratings import read_scorecard
from cmlrs.study.results import Results

ASKED = ("ahp", "bwm")

Load = Callable[[Path], Results]


def derive_weights(
    method: str, paths: Sequence[Path], study: Path | None, load: Load
) -> tuple[Weighting | None, tuple[Reversal, ...] | None]:
    """The weights, and each pair of systems where there are ratings to rank. `load` opens a study."""
    _check_paths(method, paths)
    if method in ASKED:
        return _from_experts(method, paths), None if study is None else reversals(_scorecard(study, load))
    if method == "regression":
        results = load(paths[0]) if _is_study(paths[0]) else None
        return _from_decisions(results, paths), None if results is None else reversals(results.scorecard)
    scorecard = _scorecard(paths[0], load)
    return None if method == "reversal" else _from_scores(method, scorecard), reversals(scorecard)


def _check_paths(method: str, paths: Sequence[Path]) -> None:
    if method in ASKED:
        if not paths:
            raise CmlrsError(f"{method} needs a questionnaire", f"Write one: cmlrs weights {method} --blank FILE.xlsx")
    elif not 1 <= len(paths) <= (2 if method == "regression" and paths and _is_study(paths[0]) else 1):
        raise CmlrsError(f"{method} takes one study or table, not {len(paths)}", "See `cmlrs weights --help`.")


def _is_study(path: Path) -> bool:
    return path.is_dir() or path.suffix == ".toml"


def _scorecard(path: Path, load: Load) -> Scorecard:
    scorecard = load(path).scorecard if _is_study(path) else read_scorecard(path)
    if not scorecard.ratings:
        raise CmlrsError("has no ratings yet", "Run it, or import ratings, first.", path)
    return scorecard


def _from_experts(method: str, paths: Sequence[Path]) -> Weighting:
    if method == "ahp":
        return ahp(questionnaires.read_pairwise(paths), CODES)
    answers = questionnaires.read_best_worst(paths)
    from cmlrs.stats.weights.best_worst import best_worst

    return best_worst(answers)


def _from_scores(method: str, scorecard: Scorecard) -> Weighting:
    scores = [rating.scores for rating in panel_ratings(scorecard)]
    if method == "pca":
        return spread.pca(scores, CODES)
    return spread.entropy(scores, CODES, as_worded={"entropy": False, "entropy-paper": True}[method])


def _from_decisions(results: Results | None, paths: Sequence[Path]) -> Weighting:
    from cmlrs.stats.weights.regression import regression
    from cmlrs.study.importing.acceptances import read_acceptances, study_acceptances

    scores, accepted, cautions = study_acceptances(results, *paths[1:]) if results else read_acceptances(paths[0])
    weighting = regression(scores, accepted, CODES)
    return replace(weighting, cautions=cautions + weighting.cautions)
