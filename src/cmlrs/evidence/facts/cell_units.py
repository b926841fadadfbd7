"""The unit and scale of a figure that is printed bare, from its table's notes or its XBRL tag."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.facts.scales import scales_of
from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.periods import Period
from cmlrs.evidence.parse.units import Units
from cmlrs.evidence.parse.words import NO_TERMS, Terms, stems, terms
from cmlrs.evidence.source import Source

if TYPE_CHECKING:
    from cmlrs.documents.xbrl import Tag

PER_UNIT = stems("pershare eps price ratio rate taxrate margin days yield")
_PER_SHARE = stems("pershare eps")
_RATES = stems("ratio rate taxrate margin yield return mix")
COUNTS = stems("stock employee store unit option vessel")
_AVERAGE = re.compile(r"(?i)\b(?:average|dilut\w+|denominator)\b")
_PRICE = re.compile(
    r"(?i)\bper (?:\w+ )?(?:share|unit)\b(?! (?!amount|data|price|value)[a-z]{3})"
    r"|average\b.{0,30}\b(?:price|fair value)\b|\bexercise price"
)
_TOTAL_OF_SHARES = re.compile(r"[$€£] ?\d*\.\d|\b(?:used|for|[Nn]umerator)\b")  # "Dividends of $2.10 per share"
_EACH = re.compile(r"\)?\s+(?:per (?!annum|year|quarter|month)|a share|par\b|each\b)")
_OF_SHARES = re.compile(r"(?:(?:,| and|, and) [\d,.]+)* (?:shares|issued|outstanding|authorized)\b")
_RIDER = re.compile(r"(?i)\b(?:net|less|includ\w+|allowances?|cost|value|tax(?:es)?)\b")
_UNSCALED_WORDS = re.compile(r"(?i:\bper\b|\bnumber of\b|\bactual\b)")
_PERCENT_WORDS = re.compile(r"(?i:%|percent)")
_EXCEPTIONS = re.compile(r"(?i:\bexcept\b[^)]*)")  # in a note on units, which names what the column is not
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LARGEST_NOTED, _LARGEST_INFERRED = 1e15, 2e12  # An amount in yen or won may be very large.
_MOST_SHARES, _LEAST_IN_FULL = 1e11, 1e6


def in_source(fact: Fact, source: Source) -> Fact:
    """The fact with the kinds, scales and currency that its place in a source gives it."""
    figure, units = fact.figure, fact.statement.units
    currency = figure.currency
    is_bare = figure.kind in ("amount", "number") and not figure.scale
    kinds: tuple[str, ...]
    if is_bare and (fact.is_alone or _is_in_range(fact, source)):
        currency = currency or units.currency
        kinds = _kinds(fact, units)
        scales = (1.0,) if kinds == ("percent",) else _scales(fact, source, units)
    else:
        kinds = (figure.kind, "amount") if figure.kind == "number" and figure.scale else (figure.kind,)
        scales = _scales_among_words(fact, source, units) if is_bare else (figure.scale or 1.0,)
    return fact._replace(
        source=source,
        kinds=kinds,
        scales=tuple(dict.fromkeys(scales)),
        currency=source.dollar if currency == "$" else currency,
    )


def with_tag(fact: Fact, tag: "Tag") -> Fact:
    """Inline XBRL gives the scale and period exactly, and its concept and segments add to the label."""
    context = tag.context
    if context.end is None:
        return fact
    frame = fact.frame | _tag_terms(tag.concept, context.members)
    months = round((context.end - context.start).days / 30.4) if context.start else 0
    period = Period(context.end.year, context.end.month, context.end.day, months if months in (3, 6, 9, 12) else 0)
    period = period._replace(
        due=fact.period.due, is_assumed=fact.period.is_assumed and not fact.is_cell and not period.months
    )
    is_bare = fact.figure.kind in ("amount", "number") and not fact.figure.scale and tag.scale >= 0
    return fact._replace(
        frame=frame,
        period=period if fact.is_cell or months in (3, 6, 9, 12) or fact.period.is_assumed else fact.period,
        scales=(10.0**tag.scale,) if is_bare else fact.scales,
    )


@lru_cache(maxsize=2048)
def _tag_terms(concept: str, members: tuple[tuple[str, str], ...]) -> Terms:
    names = [concept, *(member.removesuffix("Member") for _, member in members)]
    return NO_TERMS.union(*(terms(_CAMEL.sub(" ", name.rpartition(":")[2])) for name in names))


def _kinds(fact: Fact, units: Units) -> tuple[str, ...]:
    if fact.figure.kind == "amount":
        return ("amount",)
    if units.percent:
        return ("percent", "number") if fact.figure.printed < 1000 else ("number", "amount", "percent")
    if not (units.scale or units.currency):
        return ("number", "amount", "percent", "multiple", "duration")
    cell = fact.statement
    is_rate = fact.is_change or any(map(_names_a_rate, (cell.row, cell.column, cell.lead)))
    return ("number", "amount", "percent", "multiple") if is_rate else ("number", "amount", "duration")


@lru_cache(maxsize=4096)
def _names_a_rate(words: str) -> bool:
    return _PERCENT_WORDS.search(words) is not None or not _RATES.isdisjoint(terms(words))


def _is_in_range(fact: Fact, source: Source) -> bool:
    """Whether it is in a cell that has figures and no words, such as "16.94 – 22.60"."""
    cell = fact.statement
    return bool(cell.place) and not terms(source.text[cell.start : cell.end])


def _scales(fact: Fact, source: Source, units: Units) -> tuple[float, ...]:
    """Notes on units have exceptions, and may stand pages away. Where one may not apply, both readings are kept."""
    statement, figure = fact.statement, fact.figure
    notes = scales_of(source)
    if units.percent and figure.kind == "number" and figure.printed < 1000:
        return (1.0, *notes.just_above(figure.start))
    declared = (units.scale,) if units.scale else (1.0,) if source.tag_in(fact.span) else notes.of_table(statement)
    if _is_in_full(figure, declared[0], units):
        return (1.0, *declared)
    if units.is_count:
        if units.scale:
            return (units.scale, 1.0, 1e3)
        is_scaled = figure.step < 1 or (
            figure.printed < _LEAST_IN_FULL and _AVERAGE.search(f"{statement.lead} {statement.row}")
        )
        return (*declared, 1.0) if is_scaled else (1.0, *declared)
    column = _EXCEPTIONS.sub("", statement.column)
    named = fact.name | terms(statement.lead) | terms(column)
    is_total = figure.step >= 0.1 and _TOTAL_OF_SHARES.search(statement.row)
    is_per_share = not _PER_SHARE.isdisjoint(fact.name) and not is_total
    if is_per_share and statement.in_table and figure.step == 1:  # "Earnings/EPS" may have a column for each.
        is_per_share = not any(map(_PRICE.search, source.layout.row_of(statement).headings[1:]))
    if is_per_share or _PRICE.search(column) or (figure.step == 0.01 and not PER_UNIT.isdisjoint(named)):
        return (1.0,) if figure.step < 1 else (1.0, *declared)
    if figure.step < 0.1 and units.scale != 1e9:
        return (1.0, *declared) if units.scale or figure.step == 0.01 else (1.0,)
    if not units.scale:
        return (units.shares, *declared) if units.shares and not units.currency else declared
    if not COUNTS.isdisjoint(named):
        return (*declared, 1.0, 1e3) if units.scale == 1e6 else (*declared, 1.0)
    is_exempt = not PER_UNIT.isdisjoint(named) or _UNSCALED_WORDS.search(statement.row + statement.column)
    return (*declared, 1.0) if is_exempt or figure.step < 0.1 else declared


def _is_in_full(figure: Figure, scale: float, units: Units) -> bool:
    """Whether a figure is too large or too round for its table's scale, as "$250,000,000" is."""
    most, most_if_round = (_LARGEST_NOTED, 1e8) if units.scale else (_LARGEST_INFERRED, 1e7)
    return figure.printed * scale >= most or (figure.printed >= most_if_round and figure.printed % 1000 == 0)


def _scales_among_words(fact: Fact, source: Source, units: Units) -> tuple[float, ...]:
    """Under a note such as "(in millions)" even a row's label or a sentence may leave the scale out, as in "$269"."""
    figure, notes = fact.figure, scales_of(source)
    if figure.step < 0.1 or _EACH.match(source.text, figure.end):
        return (1.0,)
    is_label = fact.statement.place == 0 and not fact.statement.is_heading
    if figure.kind == "number":
        is_shares = is_label and _OF_SHARES.match(source.text, figure.end) and (units.shares or units.scale)
        scale = units.shares or (units.scale if figure.printed * (units.scale or 1) < _MOST_SHARES else 1.0)
        return (scale, 1.0) if is_shares and scale else (1.0, *notes.just_above(figure.start))
    if _PER_SHARE.isdisjoint(fact.name):
        is_rider = is_label and _RIDER.search(source.text, fact.statement.start, figure.start)
        noted = (units.scale if is_rider else None) or notes.of_prose(figure.start)
        is_thousands = noted == 1e3 and figure.printed < 100 * _LEAST_IN_FULL and figure.printed % 1000
        if noted and (figure.printed < _LEAST_IN_FULL or is_thousands):
            return (noted, 1.0)
    return (1.0, *notes.just_above(figure.start))
