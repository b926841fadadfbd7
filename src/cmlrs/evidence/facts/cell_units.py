"""The unit and scale of a figure that is printed bare, from its table's notes or its XBRL tag."""

import re
from typing import TYPE_CHECKING

from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.parse.periods import Period
from cmlrs.evidence.parse.units import Units, declared_units
from cmlrs.evidence.parse.words import stems, terms
from cmlrs.evidence.source import Source

if TYPE_CHECKING:
    from cmlrs.documents.xbrl import Tag

PER_UNIT = stems("pershare eps price ratio rate taxrate margin days yield")
_PER_SHARE = stems("pershare eps")
_RATES = stems("ratio rate taxrate margin yield return mix")
COUNTS = stems("stock employee store unit option vessel")
_SHARES = re.compile(r"(?i)\b(?:shares|weighted[- ]average(?! (?:\w+ ){0,3}(?:price|value)))\b")
_UNSCALED_WORDS = re.compile(r"(?i:\bper\b|\bnumber of\b|\bactual\b)")
_PERCENT_WORDS = re.compile(r"(?i:%|percent)")
_EXCEPTIONS = re.compile(r"(?i:\bexcept\b[^)]*)")  # in a note on units, which names what the column is not
_SHARES_IN = re.compile(
    r"(?i)\bshares?(?: amounts| data)?,? (?:which )?(?:are )?(?:reflected |shown )?in (thousands|millions)"
)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MORE_THAN_ANY_COUNT, _LEAST_IN_FULL = 1e11, 1e6
_TABLE_REACH, _ROW_REACH = 60_000, 4000  # how far back a note on units may stand


def in_source(fact: Fact, source: Source) -> Fact:
    """The fact with the kinds, scales and currency that its place in a source gives it."""
    figure, units = fact.figure, fact.statement.units
    currency = figure.currency
    kinds: tuple[str, ...]
    if figure.kind in ("amount", "number") and not figure.scale and fact.is_alone:
        currency = currency or units.currency
        kinds = _kinds(fact, units)
        scales = (1.0,) if kinds[0] == "percent" and len(kinds) == 1 else _scales(fact, source, units)
    else:
        kinds = (figure.kind, "amount") if figure.kind == "number" and figure.scale else (figure.kind,)
        scales = (figure.scale or 1.0,)
        if figure.kind in ("amount", "number") and not figure.scale:
            is_in_scale = figure.kind == "amount" and figure.step != 0.01 and _PER_SHARE.isdisjoint(fact.name)
            if is_in_scale and figure.printed < _LEAST_IN_FULL and (noted := source.scale_of_prose(figure.start)):
                scales = (noted, *scales)
            else:
                scales += _nearby_scale(source, fact, _ROW_REACH)
    return fact._replace(
        source=source, kinds=kinds, scales=scales, currency=source.dollar if currency == "$" else currency
    )


def with_tag(fact: Fact, tag: "Tag") -> Fact:
    """Inline XBRL gives the scale and period exactly, and its concept and segments add to the label."""
    context = tag.context
    if context.end is None:
        return fact
    names = [tag.concept, *(member.removesuffix("Member") for _, member in context.members)]
    frame = fact.frame.union(*(terms(_CAMEL.sub(" ", name.rpartition(":")[2])) for name in names))
    months = round((context.end - context.start).days / 30.4) if context.start else 0
    period = Period(context.end.year, context.end.month, context.end.day, months if months in (3, 6, 9, 12) else 0)
    is_bare = fact.figure.kind in ("amount", "number") and not fact.figure.scale and tag.scale >= 0
    return fact._replace(
        frame=frame,
        period=period if fact.is_cell or months in (3, 6, 9, 12) else fact.period,
        scales=(10.0**tag.scale,) if is_bare else fact.scales,
    )


def _kinds(fact: Fact, units: Units) -> tuple[str, ...]:
    if fact.figure.kind == "amount":
        return ("amount",)
    if units.percent:
        return ("percent", "number") if fact.figure.printed < 1000 else ("number", "amount", "percent")
    if not (units.scale or units.currency):
        return ("number", "amount", "percent", "multiple", "duration")
    label = f"{fact.statement.row} {fact.statement.column} {fact.statement.lead}"
    is_rate = _PERCENT_WORDS.search(label) or not _RATES.isdisjoint(terms(label)) or fact.is_change
    return ("number", "amount", "percent", "multiple") if is_rate else ("number", "amount", "duration")


def _scales(fact: Fact, source: Source, units: Units) -> tuple[float, ...]:
    """Notes on units have exceptions, and may stand pages away. Where one may not apply, both readings are kept."""
    statement, figure = fact.statement, fact.figure
    if units.percent and figure.kind == "number":
        return (1.0, *_nearby_scale(source, fact, _ROW_REACH))
    named = fact.name | terms(statement.lead) | terms(_EXCEPTIONS.sub("", statement.column))
    declared = (units.scale,) if units.scale else _nearby_scale(source, fact, _TABLE_REACH)
    is_shares = (
        figure.kind == "number"
        and "stock" in named
        and _SHARES.search(f"{statement.lead} {statement.row} {statement.column}")
    )
    if is_shares and figure.step != 0.01 and (own := _SHARES_IN.search(statement.heading)):
        return (declared_units(f"in {own[1]}").scale or 1.0, *declared)
    if (not _PER_SHARE.isdisjoint(fact.name) and not is_shares) or (
        figure.step == 0.01 and not PER_UNIT.isdisjoint(named)
    ):
        return (1.0,) if figure.step < 1 else (1.0, *declared)
    if not units.scale:
        if figure.printed >= 1e6 or figure.step == 0.01:
            return (1.0, *declared)
        return (*declared, 1.0) if declared else (1.0, 1e3, 1e6)
    if not COUNTS.isdisjoint(named):
        if figure.printed * units.scale >= _MORE_THAN_ANY_COUNT and figure.kind == "number" and is_shares:
            return (1e3, 1.0) if units.scale == 1e6 and figure.printed * 1e3 < _MORE_THAN_ANY_COUNT else (1.0,)
        return (*declared, 1.0, 1e3) if units.scale == 1e6 else (*declared, 1.0)
    if figure.step < 0.1:
        return (1.0, *declared)
    is_exempt = not PER_UNIT.isdisjoint(named) or _UNSCALED_WORDS.search(statement.row + statement.column)
    return (*declared, 1.0) if is_exempt else declared


def _nearby_scale(source: Source, fact: Fact, reach: int) -> tuple[float, ...]:
    scale = source.units_declared_before(fact.figure.start, reach).scale
    return (scale,) if scale else ()
