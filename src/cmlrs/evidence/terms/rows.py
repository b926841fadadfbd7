"""What a source's table rows show of a line item: its sign, and which way it moved."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cmlrs.evidence.parse.figures import Figure, read_figures
from cmlrs.evidence.parse.statements import Statement
from cmlrs.evidence.parse.words import fold, terms, without_riders
from cmlrs.evidence.terms.movements import LOSS, sought_terms, subject_terms
from cmlrs.evidence.terms.passages import SentenceIndex
from cmlrs.evidence.terms.sentences import Sentence, once_a_sentence

YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")

_CANDIDATES = 30
_COST, _SALES = terms("expense"), terms("revenue")
_OF_CHANGES = re.compile(r"(?i)change|increase|decrease|cash flows")
_QUARTER = re.compile(r"(?i)\b(?:first|second|third|fourth|q[1-4]|[1-4]q)")
_EITHER = re.compile(r"(?i)(?:income|earnings|profit)\W+\(loss|\(loss\)\W+(?:income|earnings|profit)")
_LENGTH = re.compile(
    r"(?i)(?P<quarter>quarter|\bq[1-4]\b|three.months?|(?:13|thirteen).weeks?)"
    r"|(?P<longer>year.to.date|ytd|(?:six|nine).months?|(?:26|39|twenty.six|thirty.nine).weeks?|first.half)"
)


class DatedCell(NamedTuple):
    year: int
    month: int  # 0 if its column names none
    figure: Figure
    statement: Statement

    @property
    def is_negative(self) -> bool:
        return self.figure.bracketed or self.figure.value < 0

    @property
    def size(self) -> float:
        scale = 1 if self.figure.scale else self.statement.units.scale or 1
        return abs(self.figure.value) * scale * (self.figure.kind != "percent")


class Step(NamedTuple):
    way: str
    old: DatedCell
    new: DatedCell


def lengths_in(text: str) -> set[str]:
    return {found.lastgroup or "" for found in _LENGTH.finditer(text)}


def is_same_subject(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """A draft may say "freight" for "freight costs"."""
    return theirs in (ours, ours | _COST)


def may_be_either(label: Sentence) -> bool:
    """Whether a row holds both profits and losses."""
    return _EITHER.search(label.text) is not None


@once_a_sentence
def _label_terms(label: Sentence) -> frozenset[str]:
    return subject_terms(fold(without_riders(label.text)).split())


def rows_of(subject: frozenset[str], index: SentenceIndex) -> Iterator[Sentence]:
    """The labels of the rows for a subject. A table of sales need not repeat the word in each row."""
    for label in index.rows_having(sought, _CANDIDATES) if (sought := sought_terms(subject)) else ():
        theirs = _label_terms(label)
        if label.statement.in_table and is_same_subject(
            subject, theirs - ({LOSS} - subject if may_be_either(label) else set())
        ):
            yield label
    if subject > _SALES:
        for label in index.rows_having(subject - _SALES, _CANDIDATES):
            above = label.statement.lead or label.statement.heading.rpartition("\n")[2]
            if _label_terms(label) == subject - _SALES and _SALES <= terms(above) <= _SALES | terms(
                "net total segment"
            ):
                yield label


def cells_of(label: Sentence, index: SentenceIndex) -> list[DatedCell]:
    """Those that hold one figure for one year."""
    cells = []
    for cell in index.source.layout.in_line(label.start):
        figures, years = read_figures(index.source.text[cell.start : cell.end]), YEAR.findall(cell.column)
        if cell.place and len(figures) == len(years) == 1:
            months = (day.month or 0 for each in read_figures(cell.column) for day in each.days)
            cells.append(DatedCell(int(years[0]), next(months, 0), figures[0], cell))
    return cells


def steps_of(label: Sentence, subject: frozenset[str], year: int | None, index: SentenceIndex) -> Iterator[Step]:
    """The move between each two neighbouring columns: into `year`, or else into the latest."""
    if _OF_CHANGES.search(f"{label.statement.lead} {label.statement.heading}"):
        return  # Such a row holds changes, not levels.
    cells = cells_of(label, index)
    wanted = (year, year + 1) if year else (max((each.year for each in cells), default=0),)
    gaps = [(second.year - first.year, second.month - first.month) for first, second in pairwise(cells)]
    for pair in (pair for pair, gap in zip(pairwise(cells), gaps, strict=True) if gap == gaps[0]):
        old, new = sorted(pair, key=lambda each: each[:2])
        if new.year in wanted and _is_comparable(old, new) and old.figure.value != new.figure.value:
            yield from (Step(way, old, new) for way in _ways(old, new, subject, label))


def _is_comparable(old: DatedCell, new: DatedCell) -> bool:
    """Two periods a year apart, or two balance sheets. A first quarter beside the fourth before it is neither."""
    columns = old.statement.column.lower(), new.statement.column.lower()
    lengths, quarters = [lengths_in(each) for each in columns], [_QUARTER.findall(each) for each in columns]
    is_balance = not lengths[0] and old.month and new.month and 0 < months_between(old, new) < 12
    return (
        lengths[0] == lengths[1]
        and quarters[0] == quarters[1]
        and (old.figure.kind == "percent") == (new.figure.kind == "percent")
        and (new.year == old.year + 1 or bool(is_balance))
    )


def months_between(old: DatedCell, new: DatedCell) -> int:
    return 12 * (new.year - old.year) + (new.month - old.month if old.month and new.month else 0)


def _ways(old: DatedCell, new: DatedCell, subject: frozenset[str], label: Sentence) -> tuple[str, ...]:
    """A negative may be a cost or a loss, so it tells the way only if the label says which."""
    before, after = (abs(each.figure.value) * (-1 if each.is_negative else 1) for each in (old, new))
    is_shortfall = LOSS in subject or "deficit" in subject
    if before < 0 and after < 0 and (is_shortfall or subject >= _COST):
        before, after = -before, -after
    elif (may_be_either(label) and LOSS in subject) or ((before < 0 or after < 0) and not may_be_either(label)):
        return ("up", "down")
    return ("up" if after > before else "down",)
