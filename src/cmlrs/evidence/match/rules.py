"""The exact rules: whether a source's fact has a draft's value, unit, scale, sign, period, entity and qualifiers."""

import math
import re
from typing import NamedTuple

from cmlrs.evidence.facts.fact import DESIGNATIONS, Fact
from cmlrs.evidence.facts.source_facts import SourceFacts, facts_of
from cmlrs.evidence.parse.figures import DAYS, Figure
from cmlrs.evidence.parse.periods import NO_PERIOD, Period, periods_in
from cmlrs.evidence.parse.rounding import bounds, is_exact, same_date_or_code
from cmlrs.evidence.parse.units import same_currency
from cmlrs.evidence.parse.words import stems, terms

_PER_SHARE, _OPENING = stems("pershare eps"), stems("opening")
_REPORTS = re.compile(r"(?i:\bas (?:of|at)\b|\bended\b)|\b[Aa]t [A-Z]")
_EVENT = re.compile(r"\b(?:issued|acquired|entered|completed|authorized|approved|announced|agreed|due|matur\w+|will)\b")
_OTHER_SCALES = tuple(1000.0**power for power in (-1, 1, -2, 2, -3, 3))


class Conflict(NamedTuple):
    """A rule that a source's fact breaks."""

    cause: str  # a key of `decide.CAUSES`
    detail: str = ""  # what the source has
    instead: Fact | None = None  # the fact of the same row or sentence that keeps the rule


class SameValue(NamedTuple):
    is_exact: bool
    has_scale: bool = True  # false where only the digits agree
    is_other_scale: bool = False  # true where it takes the less likely of the scales that its table may have
    omitted: float = 0.0  # the scale that the draft leaves out, where it gives a table's bare digits


def same_kind(stated: Figure, given: Fact) -> bool:
    """Whether the two are the same kind of thing, whatever their values."""
    if stated.kind == "number":
        return given.figure.is_quantity and (not stated.scale or given.kinds[0] in ("number", "amount"))
    return given.kinds[0] in ("year", "date") if stated.kind == "year" else stated.kind in given.kinds


def same_value(stated: Figure, given: Fact) -> SameValue | None:
    """Whether the source's figure rounds to the stated one."""
    figure = given.figure
    if not stated.is_quantity:
        return SameValue(True) if same_date_or_code(stated, figure) else None
    if not same_kind(stated, given):
        return None
    low, high = bounds(stated)
    printed = figure.printed
    for scale in _scales(stated, given):
        if low <= printed * scale <= high:
            # Prices and coupons are quoted to three decimals, and nobody means 101.239% by a plain "101%".
            is_exactly = is_exact(printed * scale, stated)
            is_blurred = stated.kind == "percent" and stated.step == 1 and figure.step < 0.01 and not stated.hedge
            is_blurred |= stated.kind == "number" and not stated.scale and stated.step == 1 and figure.kind != "number"
            is_other = bool(stated.scale) and stated.kind in ("amount", "number") and scale != given.scales[0]
            return None if is_blurred and not is_exactly else SameValue(is_exactly, is_other_scale=is_other)
    if stated.kind not in ("amount", "number") or given.kinds[0] not in ("amount", "number"):
        return None
    if not stated.scale and is_exact(printed, stated):
        return SameValue(True, omitted=given.scales[0])
    size = next((size for power in _OTHER_SCALES if low <= (size := printed * given.scales[0] * power) <= high), None)
    if size is None:
        return None
    if (
        stated.kind == "number"
        and not stated.scale
        and stated.step < 1 < (omitted := printed * given.scales[0] / (size or 1))
    ):
        return SameValue(is_exact(size, stated), omitted=round(omitted))
    return SameValue(is_exact(size, stated), has_scale=False)


def is_rounding_of(given: Fact, stated: Figure) -> bool:
    """Whether the source gives the stated figure with fewer digits, as its prose often does."""
    step = given.figure.step * given.scales[0] / (given.figure.scale or 1)
    return stated.is_quantity and stated.step < step and abs(abs(given.value) - abs(stated.value)) <= step / 2


def _scales(stated: Figure, given: Fact) -> tuple[float, ...]:
    figure = given.figure
    if stated.kind == "number" and not stated.scale:
        return (*given.scales, 1.0, *([0.01] if figure.kind == "percent" and abs(stated.value) < 2 else []))
    if figure.kind == "number" and stated.kind in ("percent", "multiple", "duration"):
        return (DAYS["week"] if stated.scale == DAYS["week"] else stated.scale or 1.0,)
    return given.scales


def label_conflict(stated: Fact, given: Fact, facts: SourceFacts) -> Conflict | None:
    """The first rule on period, entity or qualifiers that a fact breaks, whatever its value."""
    if conflict := _period_conflict(stated, given, facts):
        return conflict
    series, lead = [term for term in stated.name if term.isdigit()], terms(stated.statement.lead)
    if not series and not any(map(str.isdigit, stated.frame - lead)):
        series = [term for term in lead if term.isdigit()]
    theirs = [term for term in given.name if term.isdigit()] or [term for term in given.frame if term.isdigit()]
    if series and theirs and set(series).isdisjoint(theirs):
        return Conflict("entity", f"the {' and '.join(sorted(theirs))} notes")
    if (
        stated.figure.kind == "amount"
        and not stated.figure.scale
        and min(given.scales) > 1
        and not _PER_SHARE.isdisjoint(terms(stated.wording[-24:]))
    ):
        return Conflict("qualifier", "in total, and not per share")
    if stated.qualifiers and given.qualifiers:
        mine = dict(stated.qualifiers)
        for family, member in sorted(given.qualifiers):
            if mine.get(family, member) != member:
                return Conflict("entity" if family in DESIGNATIONS else "qualifier", member)
    return None


def value_conflict(stated: Fact, given: Fact, same: SameValue, facts: SourceFacts) -> Conflict | None:
    """The first rule on scale, currency, sign or direction that a fact with the stated digits breaks."""
    if not same.has_scale:
        return Conflict("scale")
    if not same_currency(stated.figure.currency, given.currency):
        return Conflict("currency", given.currency or "")
    if stated.is_change and given.is_change:
        return (
            Conflict("direction")
            if stated.direction * given.direction < 0 and not _is_of_a_loss(given, facts)
            else None
        )
    if given.kinds[0] == "percent" and given.figure.value:
        theirs = given.direction if given.is_change else -1 if given.is_negative else 0 if given.figure.bracketed else 1
        if stated.is_change and theirs < 0 < stated.direction:
            return Conflict("direction")
        is_stated_negative = (
            stated.is_negative or stated.figure.bracketed or (stated.sign < 0 and "rate" not in stated.name)
        )
        if not stated.is_change and not given.is_change and theirs * (-1 if is_stated_negative else 1) < 0:
            return (
                None if stated.figure.bracketed or given.sign == (-1 if is_stated_negative else 0) else Conflict("sign")
            )
    if not (stated.is_change or given.is_change) and stated.sign * given.sign < 0:
        return Conflict("sign")
    return _direction_conflict(stated, given, facts) if stated.direction and not stated.is_change else None


def shows(rule: str, stated: Fact, given: Fact) -> bool:
    """Whether a fact that does not break a rule shows that it keeps it, and is not just silent."""
    facts = facts_of(given.source) if given.source else None
    if facts is None or rule not in ("direction", "period", "qualifier", "entity"):
        return True
    if rule == "direction":
        starts = () if stated.is_change else earlier_than(given, stated.base, facts)
        return bool(given.direction) or any(start.value != given.value for start in starts)  # Rounding may hide it.
    if rule == "period":
        return bool(in_period(stated, given, facts)) or (not given.is_cell and len(facts.over_time(given)) > 1)
    series = {term for term in stated.name if term.isdigit()} if rule == "entity" else set()
    return not series.isdisjoint(given.name | given.frame) or not stated.qualifiers.isdisjoint(given.qualifiers)


def contradicts_itself(stated: Fact) -> bool:
    """Whether a draft's "rose to $4m from $5m" is wrong on its own figures."""
    start, figure = stated.start, stated.figure
    if start is None or not stated.direction or start.kind != figure.kind or bool(start.scale) != bool(figure.scale):
        return False
    is_plain = min(start.value, figure.value) > 0 and not (stated.sign < 0 or start.bracketed or figure.bracketed)
    return is_plain and (figure.value - start.value) * stated.direction < 0


def _is_of_a_loss(change: Fact, facts: SourceFacts) -> bool:
    """A loss or a bracketed cost that grows is shown with either sign."""
    return change.is_cell and any(each.is_negative and not each.is_change for each in facts.beside(change))


def _direction_conflict(stated: Fact, given: Fact, facts: SourceFacts) -> Conflict | None:
    """ "Rose to $5m" is wrong if it was higher in each period that it could be compared with."""
    if given.direction and not given.is_change and not given.is_cell and given.link != "earlier":
        return Conflict("direction") if given.direction != stated.direction and stated.link != "earlier" else None
    starts = earlier_than(given, stated.base, facts) if stated.link != "earlier" else []
    if starts and all(not _moved(start.value, given.value, stated) for start in starts):
        return Conflict("direction", instead=starts[0])
    return None


def _moved(start: float, end: float, stated: Fact) -> bool:
    """Whether a figure moved as stated. What is called a loss rises when it deepens."""
    if start < 0 and end < 0:
        return stated.sign >= 0 or stated.is_negative or (start - end) * stated.direction >= 0
    return (end - start) * stated.direction >= 0 or (stated.sign < 0 and start * end < 0)


def earlier_than(given: Fact, base: Period | None, facts: SourceFacts) -> list[Fact]:
    """The facts of its row that it may be compared with: in the period named, or else the last and a year before."""
    calendar = facts.calendar
    end = calendar.end_of(given.period)
    earlier = sorted(
        (
            (end - start, other)
            for other in facts.over_time(given)
            if end
            and (start := calendar.end_of(other.period))
            and start < end
            and other.period.months == given.period.months
        ),
        key=lambda each: each[0],
    )
    if base:
        return [other for _, other in earlier if calendar.agrees(base, other.period)]
    return [other for place, (gap, other) in enumerate(earlier) if not place or gap == 12]


def in_period(stated: Fact, given: Fact, facts: SourceFacts) -> bool | None:
    """Whether a fact is for the period that a draft states or inherits. It is `None` where that is not shown."""
    periods = stated.inherited or (stated.period,)
    if stated.period.year and stated.name >= _OPENING:  # The start of a year is the end of the one before.
        periods = (*periods, Period(stated.period.year - 1, is_fiscal=stated.period.is_fiscal))
    answers = [_is_for(period, stated, given, facts) for period in periods]
    return True if True in answers else None if None in answers else False


def _is_for(period: Period, stated: Fact, given: Fact, facts: SourceFacts) -> bool | None:
    calendar = facts.calendar
    agrees = calendar.agrees(period, given.period)
    if agrees is False or not stated.timing or not given.figure.is_quantity:
        return agrees
    if not given.is_cell and (given.link == "earlier" or given.period.is_earlier) and not _has_own_year(given, facts):
        return agrees if stated.timing == "earlier" else False
    if period.year or not (end := calendar.end_of(given.period)):
        return agrees
    alike = (other.period for other in facts.over_time(given) if calendar.agrees(period, other.period) is not False)
    now = calendar.end_of(calendar.reported) or math.inf
    ends = {each for other in alike if (each := calendar.end_of(other)) and each <= now}
    if stated.timing == "year-end":
        ends = {each for each in ends if each % 12 == calendar.last_month % 12} or ends
    if end > now or len(ends | {end}) < 2:  # A forecast, or a figure with no other beside it.
        return agrees
    return (end == max(ends)) == (stated.timing != "earlier")


def _has_own_year(given: Fact, facts: SourceFacts) -> bool:
    """The $4m of "rose to $5m from $4m in 2024" does not."""
    return bool(given.period.year) and sum(each.period == given.period for each in facts.over_time(given)) == 1


def is_out_of_date(stated: Fact, given: Fact, facts: SourceFacts) -> bool:
    """Whether a fact reports on an earlier period than any that the draft can mean, with no later one beside it."""
    years = [period.year or facts.calendar.reported.year for period in stated.inherited or (stated.period,)]
    if stated.timing in ("earlier", "assumed") or not (stated.timing or stated.period.year) or not given.period.months:
        return False
    return 0 < given.period.year < min(years) and in_period(stated, given, facts) is not True


def _reports_only_for(period: Period, given: Fact, facts: SourceFacts) -> bool:
    """Whether a sentence reports for a period, and never names the draft's. The date of an event is no period."""
    sentence = facts.source.text[given.statement.start : given.statement.end]
    is_event = _EVENT.search(sentence) or (given.period.month and not given.period.months)
    is_named = any(facts.calendar.agrees(period, each.period) for each in periods_in(sentence) if each.period.year)
    return bool(_REPORTS.search(sentence) or not is_event) and not is_named


def _period_conflict(stated: Fact, given: Fact, facts: SourceFacts) -> Conflict | None:
    """A period that the draft only inherits is held against a fact only where the source has another for it."""
    if not given.figure.is_quantity or (given.period == NO_PERIOD and given.link != "earlier"):
        return None
    if in_period(stated, given, facts) is not False:
        return None
    others = (other for other in facts.over_time(given) if other is not given)
    instead = next((other for other in others if in_period(stated, other, facts) is not False), None)
    own = stated.period
    # A year that is still to come, or that the row's label has, is a maturity or a deadline.
    is_a_term = 0 < facts.calendar.reported.year < own.year or str(own.year) in given.statement.row
    is_shown = (
        facts.calendar.agrees(own, given.period) is False
        and not (is_a_term and given.period.year <= facts.calendar.reported.year)
        and (given.is_cell or _reports_only_for(own, given, facts))
    )
    return Conflict("period", str(given.period) or "an earlier period", instead) if instead or is_shown else None
