"""The period of a table's cell, from its column, its row, and in a source its caption."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from cmlrs.evidence.parse.periods import NO_PERIOD, Period, period_of
from cmlrs.evidence.parse.tables import BALANCE
from cmlrs.evidence.parse.words import terms, without_riders

if TYPE_CHECKING:
    from cmlrs.evidence.facts.fact import Fact
    from cmlrs.evidence.source import Source

MATURES = re.compile(r"(?i)\b(?:due|matur\w+|expir\w+)\b(?! to)")
_OPENING = re.compile(r"(?i)\bbeginning (?:balance|of (?:the )?(?:fiscal )?(?:period|year|quarter))|\bopening balance")
_AS_OF = re.compile(r"(?i:as (?:of|at)|at )")


@lru_cache(maxsize=4096)
def of_cell(column: str, row: str, parent: str) -> Period:
    own, theirs = NO_PERIOD if MATURES.search(row) else period_of(without_riders(row)), period_of(column)
    is_dated = theirs.month and theirs.year  # Under such a column, any other date in a row is a maturity.
    if own.month and own.year and (BALANCE.match(row) if is_dated else len(terms(row)) < 4):
        return own
    period = theirs.within(own if not theirs.year or not own.year else NO_PERIOD).within(period_of(parent))
    return period.opening if _OPENING.search(row) else period


def in_source(fact: "Fact", source: "Source") -> Period:
    """A fact's period, completed by what the rest of its source says."""
    period, start = fact.period, fact.figure.start
    if fact.is_cell and fact.is_change and not period.year:  # A change is dated by the columns that it compares.
        columns = [period_of(cell.column) for cell in source.layout.in_line(start) if cell.start < start]
        if alike := [each for each in columns if each.year and period.months in (0, each.months)]:
            period = max(each for each in alike if each.months == alike[-1].months)
    if fact.is_cell and not (period.year and period.month and period.months):
        caption = period_of(fact.statement.heading.partition("\n")[0], only=True)
        is_instant = _AS_OF.match(fact.statement.column) is not None
        period = period.within(caption._replace(months=0) if is_instant else caption)
    return period
