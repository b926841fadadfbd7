"""The period of a table's cell, from its column, its row and the row above that."""

import re
from functools import lru_cache

from cmlrs.evidence.parse.periods import NO_PERIOD, Period, period_of
from cmlrs.evidence.parse.table_periods import MATURES, balance_date
from cmlrs.evidence.parse.words import terms, without_riders

_OPENING = re.compile(
    r"(?i)\b(?:(?:beginning|opening) (?:\w+ )?balance"
    r"|(?<!as of the )beginning of (?:the )?(?:fiscal )?(?:period|year|quarter)"
    r"|balances?\W+(?:at |as of the )?beginning)"
)


@lru_cache(maxsize=4096)
def of_cell(column: str, row: str, parent: str) -> Period:
    period = named(column, row, parent)
    return period.opening if is_opening(column, row) else period


@lru_cache(maxsize=4096)
def named(column: str, row: str, parent: str) -> Period:
    """The period that a cell's labels name. For an opening balance it is the period that follows."""
    balance, theirs = balance_date(row), period_of(column)
    if balance.year:
        return balance
    if balance.month and theirs.year and theirs.month:  # "Balance at December 31" under "June 30, 2025"
        year = theirs.year - (balance[1:3] > theirs[1:3])
        return theirs if balance[1:3] == theirs[1:3] else balance._replace(year=year)
    own = NO_PERIOD if MATURES.search(row) else period_of(without_riders(row))
    if own.month and own.year and not (theirs.month and theirs.year) and len(terms(row)) < 4:
        return own  # Under a dated column, any other date in a row is a maturity.
    above = NO_PERIOD if MATURES.search(parent) else period_of(parent)
    return theirs.within(own if not theirs.year or not own.year else NO_PERIOD).within(above)


@lru_cache(maxsize=4096)
def is_opening(column: str, row: str) -> bool:
    return not balance_date(row).month and bool(_OPENING.search(row) or _OPENING.search(column[-60:]))
