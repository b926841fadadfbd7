"""A profit or a loss that the output reports with no figure: "it made an operating profit"."""

from collections.abc import Iterator, Sequence

from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.figures import read_figures
from cmlrs.evidence.parse.vocabulary import word_set
from cmlrs.evidence.terms.directions import is_about_the_whole, is_other_length, year_of
from cmlrs.evidence.terms.families import phrases_of
from cmlrs.evidence.terms.movements import LOSS, subject_terms
from cmlrs.evidence.terms.passages import SentenceIndex, TermEvidence, term_finding
from cmlrs.evidence.terms.rows import DatedCell, cells_of, may_be_either, rows_of
from cmlrs.evidence.terms.sentences import Sentence

_MAKING = word_set("""
reported reporting posted posting recorded recording achieved achieving experienced experiencing incurred incurring
generated generating made earned delivered showed swung returned was were remained turned
""")
_BETWEEN = word_set("a an to slight small modest substantial significant large its first another positive")
_MEASURE = word_set("per margin margins growth increase decrease decline carryforward carryforwards attributable from")


def check_results(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Finding]:
    for first, stop, meaning in phrases_of("families", "results").find(sentence.words):
        if len(indexes) > 1 or not _is_reported(sentence, first, stop):
            continue
        is_loss, measure = meaning.endswith("loss"), subject_terms([meaning.split()[0], "income"])
        shown = list(_shown(sentence, measure, indexes[0]))
        if shown and is_about_the_whole(sentence):
            largest = max(cell.size for _, cell in shown)
            shown = [(was_loss, cell) for was_loss, cell in shown if was_loss == is_loss or cell.size == largest]
        if len({was_loss for was_loss, _ in shown}) != 1:
            continue
        was_loss, cell = shown[0]
        span, evidence = sentence.span(first, stop), TermEvidence(indexes[0], cell.statement[:2])
        reason = f"The source shows a {'loss' if was_loss else 'profit'}{' too' * (was_loss == is_loss)}."
        yield term_finding(sentence, span, None if was_loss == is_loss else "sign", reason, evidence)


def _is_reported(sentence: Sentence, first: int, stop: int) -> bool:
    """Whether the sentence says that there was one, and gives no figure for it."""
    verb = next((word for word in reversed(sentence.words[:first]) if word not in _BETWEEN), "")
    if verb not in _MAKING or not _MEASURE.isdisjoint(sentence.words[stop : stop + 1]):
        return False
    if sentence.follows_negation(first) or sentence.is_conditional(first):
        return False
    return not any(each.is_quantity for each in read_figures(sentence.written(first, sentence.clause(first).stop)))


def _shown(sentence: Sentence, measure: frozenset[str], index: SentenceIndex) -> Iterator[tuple[bool, DatedCell]]:
    """Each cell for the sentence's year, with whether it is a loss. A sentence with no year may mean any."""
    year = year_of(sentence)
    for subject in (measure, measure | {LOSS}):
        for label in rows_of(subject, index):
            for cell in cells_of(label, index):
                if (
                    year in (None, cell.year, cell.year - 1)
                    and cell.size
                    and not is_other_length(sentence, cell.statement.column)
                ):
                    yield cell.is_negative or (LOSS in subject and not may_be_either(label)), cell
