"""Which way something moved, where the output gives no figure: "net sales were lower than in 2022"."""

import re
from calendar import month_name
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.figures import read_figures
from cmlrs.evidence.parse.vocabulary import word_set
from cmlrs.evidence.parse.words import fold
from cmlrs.evidence.terms.families import phrases_of
from cmlrs.evidence.terms.movements import ADJECTIVES, NOUNS, Movement, read_movements, sought_terms
from cmlrs.evidence.terms.names import read_names
from cmlrs.evidence.terms.passages import SentenceIndex, TermEvidence, term_finding
from cmlrs.evidence.terms.rows import YEAR, Step, is_same_subject, lengths_in, months_between, rows_of, steps_of
from cmlrs.evidence.terms.sentences import Sentence

_CANDIDATES = 30
_SAME_SENTENCE = 0.5  # the likeness at which a longer subject is taken for the output's: "store payroll" for "payroll"
_NOT_A_CHANGE = word_set("""
expect expects expected expecting anticipate anticipates forecast guidance guides outlook will plan plans target aiming
indicates indicate means suggests suggesting indicating implies typically generally committed
""")
_SEQUENTIAL = word_set("sequential sequentially q qoq")
_SHARE = re.compile(r"as an? (?:percent|share|proportion|%)|relative to")
_EARLIER = word_set("last prior previous year ago earlier before")
_YEAR_END = re.compile(r"(?i)year.end|start of the|beginning of the")
_PARTS = word_set("segment segments division region regional business unit international domestic subsidiary")
_WHOLE = word_set("group consolidated overall companywide")
_NAMING = re.compile(r"[a-z,] [A-Z][a-z]")
_REACH = 4  # words after a movement in which a forecast is still about it


class ShownMove(NamedTuple):
    way: str
    evidence: TermEvidence | None  # None for a narrower subject, which may be what the output means
    size: float = 0.0  # of a table's cell
    is_total: bool = False


def check_directions(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Finding]:
    findings = (_check(sentence, each, indexes) for each in read_movements(sentence) if _is_checked(sentence, each))
    yield from sorted(filter(None, findings), key=lambda each: not each.is_open)  # One word may have two subjects.


def _is_checked(sentence: Sentence, movement: Movement) -> bool:
    """Whether it reports a change over the year, with no figure of its own."""
    place = movement.place
    is_general = sentence.words[place] in NOUNS | ADJECTIVES and not sentence.is_past
    is_share = _SHARE.search(sentence.text, sentence.spans[sentence.clause(place).start][0])
    is_reported = _NOT_A_CHANGE.isdisjoint(sentence.words[: place + _REACH]) and _SEQUENTIAL.isdisjoint(sentence.words)
    return is_reported and not (
        is_general or is_share or _has_figure(sentence, movement) or _is_comparison(sentence, place)
    )


def _check(sentence: Sentence, movement: Movement, indexes: Sequence[SentenceIndex]) -> Finding | None:
    shown = [each for index in indexes for each in _shown_moves(sentence, movement, index)]
    cause, is_mixed = "direction", len({each.way for each in shown}) > 1
    is_whole = is_about_the_whole(sentence) or not _WHOLE.isdisjoint(sentence.words[: movement.place])
    if len(indexes) == 1 and (is_whole or (is_mixed and _names_no_part(sentence))) and (whole := _of_the_whole(shown)):
        shown, cause = whole, cause if is_whole else "unclear"
    if not (exact := [(each.way, each.evidence) for each in shown if each.evidence]):
        return None
    span = sentence.span(movement.place, movement.place + 1)
    evidence = max((evidence for _, evidence in exact), key=lambda evidence: evidence.likeness)
    if all(each.way != movement.way for each in shown):
        reason = f"It moved the other way: the source shows {'a rise' if movement.way == 'down' else 'a fall'}."
        reason = reason if cause == "direction" else "For the whole company it moved the other way."
        return term_finding(sentence, span, cause, reason, evidence)
    if all(way == movement.way for way, _ in exact):
        return term_finding(sentence, span, None, "The source has it move the same way.", evidence)
    return None


def _of_the_whole(shown: list[ShownMove]) -> list[ShownMove]:
    """The largest row of a name, or else its total. The others are its parts."""
    if largest := max((each.size for each in shown), default=0):
        return [each for each in shown if each.size == largest]
    return [each for each in shown if each.is_total]


def _names_no_part(sentence: Sentence) -> bool:
    """Whether neither it nor what leads up to it names anything, so that it is probably about the whole."""
    statement = sentence.statement
    before = f"{statement.previous} {statement.lead} {statement.heading.rpartition(chr(10))[0]} {sentence.text}"
    return not statement.in_table and not _NAMING.search(before) and _PARTS.isdisjoint(fold(before).split())


def _has_figure(sentence: Sentence, movement: Movement) -> bool:
    """Whether it has a figure of its own, as in "3% higher" or "rose to $5m". That is checked with the figure."""
    start, end = sentence.spans[movement.place][0], sentence.spans[movement.stop - 1][1]
    return any(each.is_quantity and start - 1 <= each.end and each.start < end for each in read_figures(sentence.text))


def _is_comparison(sentence: Sentence, place: int) -> bool:
    """Whether it is higher than something else, and not than before."""
    following = sentence.words[place + 1 : place + 6]
    return following[:1] == ["than"] and not any(word in _EARLIER or YEAR.search(word) for word in following)


def is_about_the_whole(sentence: Sentence) -> bool:
    """Whether it speaks of the whole company: it names no part, and nothing before it could have."""
    statement = sentence.statement
    is_in_section = "\n" in statement.heading  # under more than the title
    stands_alone = not (statement.previous or is_in_section or statement.lead or statement.in_table)
    return stands_alone and _PARTS.isdisjoint(sentence.words) and len(read_names(sentence)) < 3


def year_of(sentence: Sentence) -> int | None:
    return max(map(int, YEAR.findall(sentence.text)), default=None)


def is_other_length(sentence: Sentence, text: str) -> bool:
    ours, theirs = lengths_in(sentence.text), lengths_in(text)
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _is_meant(sentence: Sentence, step: Step) -> bool:
    """A move since the last balance sheet counts only if the sentence compares with that date."""
    if months_between(step.old, step.new) >= 11:
        return not is_other_length(sentence, step.new.statement.column)
    return month_name[step.old.month].lower() in sentence.words or _YEAR_END.search(sentence.text) is not None


def _shown_moves(sentence: Sentence, movement: Movement, index: SentenceIndex) -> Iterator[ShownMove]:
    """Each way that a source has the subject move in the output's period."""
    context, subject, year = sentence.context(movement.place, movement.place + 1), movement.subject, year_of(sentence)
    for label in rows_of(subject, index):
        for step in (each for each in steps_of(label, subject, year, index) if _is_meant(sentence, each)):
            yield ShownMove(
                step.way, TermEvidence(index, step.new.statement[:2]), step.new.size, "total" in label.words
            )
    openings = phrases_of("families", "directions").openings
    for other in index.sentences_having(sought, openings, _CANDIDATES) if (sought := sought_terms(subject)) else ():
        if (year and year_of(other) not in (None, year, year + 1)) or is_other_length(sentence, other.text):
            continue
        for theirs in read_movements(other) if other.is_past else ():
            if not theirs.subject >= subject or _is_comparison(other, theirs.place):
                continue
            likeness = index.likeness(context, other.context(theirs.place, theirs.place + 1))
            is_shortened = likeness >= _SAME_SENTENCE and len(context) > len(subject) + 2
            if is_same_subject(subject, theirs.subject) or is_shortened:
                yield ShownMove(theirs.way, TermEvidence(index, other.span(theirs.place, theirs.place + 1), likeness))
            elif len(theirs.subject) == len(subject) + 1:
                yield ShownMove(theirs.way, None)
