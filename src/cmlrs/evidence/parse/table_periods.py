"""Date the cells whose own column names no period, from the rows and columns around them.

The period is put before the column's heading, so that every reader of headings finds it there.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from cmlrs.evidence.parse.markup import blank
from cmlrs.evidence.parse.periods import NO_PERIOD, Period, period_of, periods_in
from cmlrs.evidence.parse.tables import CHANGE, Row, parent_label
from cmlrs.evidence.parse.words import terms, without_riders

BALANCE = re.compile(
    r"(?i:(?:\w+ ){0,2}(?:balances?|outstanding|(?:un|non-?)vested)\b|(?:\w+,? ){0,5}(?:as of|at) (?!cost))"
)
MATURES = re.compile(r"(?i)\b(?:due|matur\w+|expir\w+)\b(?! to)")
_DIGIT = re.compile(r"\d")
_SET_OFF = re.compile(r"[-–—,:] ?\Z")  # "Partners' capital - January 1, 2025"
_LONGEST_BANNER = 6  # terms
_OF_CLOSING = re.compile(
    r"(?i)balance|exercisable|vest|outstanding|available|less\b|current|long.term|includ|of which|net book|carrying"
)


def dated(rows: list[Row]) -> list[Row]:
    movements = dict(_movements(rows))
    banner, is_nearest, completed = NO_PERIOD, False, []
    for place, row in enumerate(rows):
        if (period := _banner(row)) != NO_PERIOD:
            banner, is_nearest = period, bool(period.year and period.month and not row.is_heading)
        elif balance_date(row.texts[0]).year and not banner.months:
            is_nearest = False
        if not row.is_heading:
            headings = _across(row.headings) or ("",) * len(row.texts)
            for period in (banner,) if is_nearest else (movements.get(place, NO_PERIOD), banner):
                headings = headings if period == NO_PERIOD else _with_period(headings, period)
            row = row if headings == row.headings else row._replace(headings=headings)
        completed.append(row)
    return completed


@lru_cache(maxsize=4096)
def balance_date(label: str) -> Period:
    """The date of a row such as "Balance at June 30, 2025", or of one that is only a date."""
    if not _DIGIT.search(label):
        return NO_PERIOD
    label = without_riders(label)
    mentions = periods_in(label, is_heading=True)
    if not mentions or not mentions[0].period.month or MATURES.search(label, 0, mentions[0].start):
        return NO_PERIOD
    start, end, period = mentions[0]
    is_last = len(mentions) == 1 and period.day and not period.months and not terms(label[end:])
    is_set_off = not terms(label[:start]) or (_SET_OFF.search(label, 0, start) and len(terms(label)) < 4)
    return period if (is_last and is_set_off) or BALANCE.match(label) else NO_PERIOD


def _banner(row: Row) -> Period:
    """The period of a line such as "Three Months Ended June 30, 2025", which stands over all the rows below it."""
    label = row.texts[0] if row.is_heading else parent_label(row)
    period = period_of(label)
    if period == NO_PERIOD or MATURES.search(label):
        return NO_PERIOD
    longest = _LONGEST_BANNER if period.month or period.months else 2 if row.is_heading else 0
    return period if len(terms(label)) <= longest else NO_PERIOD


def _movements(rows: list[Row]) -> Iterator[tuple[int, Period]]:
    """A movement belongs to the period between the balances above and below it."""
    balances = [at for at, row in enumerate(rows) if balance_date(row.texts[0]).year and row.has_data]
    dates = [balance_date(rows[at].texts[0]) for at in balances]
    for place in range(len(rows) if balances else 0):
        below = bisect_left(balances, place)
        if balances[below : below + 1] == [place] or _banner(rows[place]) != NO_PERIOD:
            continue
        last = _between(*dates[below - 2 : below]) if below > 1 else NO_PERIOD
        if rows[place].texts[0] == "Balance":  # It repeats the dated row above it.
            yield place, dates[max(below - 1, 0)]
        elif not below:
            yield place, dates[0]
        elif below < len(dates):
            period = _between(dates[below - 1], dates[below])
            yield place, period if period.year else last
        elif last.year and _OF_CLOSING.search(rows[place].texts[0]):
            yield place, dates[-1]
        elif last.year and place == len(rows) - 1 and CHANGE.search(rows[place].texts[0]):
            yield place, last
        elif last.months == 12:  # The closing balance is on the next page.
            yield place, last._replace(year=last.year + 1)


def _between(opening: Period, closing: Period) -> Period:
    """The period from one date to a later one."""
    days = (closing.year - opening.year) * 365 + (closing.month - opening.month) * 30.4 + closing.day - opening.day
    months = round(days / 30.4)
    if months <= 0:
        return NO_PERIOD
    return closing._replace(months=months if months in (3, 6, 9, 12) and closing.month else 0)


@lru_cache(maxsize=512)
def _across(headings: tuple[str, ...]) -> tuple[str, ...]:
    """Complete the headings that have no year from those beside them."""
    periods = [period_of(heading) for heading in headings]
    known = [place for place, period in enumerate(periods) if place and period.year]
    if not known:
        return headings
    is_one = len({periods[place][:3] for place in known}) == 1
    # In "2025 | Level 1 | Level 2 | 2024 | Level 1 | Level 2" each date heads the columns after it.
    is_grouped = len(known) > 1 and headings[known[-1] + 1 :][:1] == headings[known[0] + 1 :][:1]
    completed = list(headings)
    for place, own in enumerate(periods):
        if not place or own.year or own.is_earlier or not headings[place]:
            continue
        at = bisect_left(known, place)
        period = NO_PERIOD
        if 0 < at < len(known) and not is_grouped:
            left, right = periods[known[at - 1]], periods[known[at]]
            is_movement = not left.months and "%" not in headings[place]
            is_alone = at < 2 or known[at - 2] + 1 < known[at - 1]
            period = (
                _between(left, right) if is_movement and is_alone and left < right else _compared(periods, known[:at])
            )
        elif is_one or (at and is_grouped and headings[place] in headings[: known[-1]]):
            period = _compared(periods, known[: at or 1])
        if period.year and own.month in (0, period.month) and own.months in (0, period.months):
            completed[place] = f"{period} {headings[place]}"
    return tuple(completed)


def _compared(periods: list[Period], known: list[int]) -> Period:
    """The latest of the last run of dated columns: "Change" after "2025 | 2024" is a change in 2025."""
    run = [place for back, place in enumerate(reversed(known)) if place == known[-1] - back]
    return max(periods[place] for place in run if periods[place].months == periods[known[-1]].months)


@lru_cache(maxsize=512)
def _with_period(headings: tuple[str, ...], period: Period) -> tuple[str, ...]:
    """Complete each column's heading with a period."""
    known = [period_of(heading) for heading in headings]
    if any(each.year for each in known[1:]) and period.year:
        is_title = len(headings) > 2 and len(set(known[1:])) == 1 and known[1].months == period.months > 0
        if not is_title or known[1][:2] == period[:2]:
            return headings
        # "Years ended December 31, 2025 and 2024" stands over every column, and each row is for one of them.
        spans = ([each[:2] for each in periods_in(heading, is_heading=True)] for heading in headings)
        return tuple(f"{period} {' '.join(blank(*each).split())}" for each in zip(headings, spans, strict=True))
    return tuple(
        f"{period} {heading}".strip() if not own.month else f"{period.year} {heading}" if period.year else heading
        for heading, own in zip(headings, known, strict=True)
    )
