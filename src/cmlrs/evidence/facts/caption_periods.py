"""The period of a cell in a source, from its table's caption and the issuer's calendar as well as its labels."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cmlrs.evidence.facts import cell_periods
from cmlrs.evidence.facts.calendar import Calendar
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.parse.layout import Layout
from cmlrs.evidence.parse.periods import EARLY_DAYS, Period, period_of, periods_in, reporting_periods
from cmlrs.evidence.parse.statements import Statement
from cmlrs.evidence.parse.table_periods import MATURES, balance_date
from cmlrs.evidence.parse.words import terms

_AS_OF = re.compile(r"(?i:as (?:of|at)|at )")
_ONLY_PERIOD = re.compile(r"(?i)(?:as (?:of|at)|for the|at|(?:\w+ )?(?:months|years?) ended)\b")
_SCHEDULE = re.compile(
    r"(?i)\b(?:matur\w+|due|expir\w+|future|thereafter|remainder|remaining|payments|amortization|commitments"
    r"|obligations)\b"
)
_FORECAST = re.compile(r"(?i)\b(?:guidance|outlook|forecasts?|project(?:ions?|ed))\b")
_VINTAGE = ("origination", "vintage")
_ACQUISITION = re.compile(r"(?i)\b(?:acquired|acquisition|purchase price|consideration)\b")
_LINES_BACK, _ROWS_SAMPLED = 40, 12
_LONGEST_DUE, _OPENING_WORDS = 60, 40  # characters


def of_cell(fact: Fact, layout: Layout, calendar: Calendar) -> Period:
    cell = fact.statement
    period = stated(cell, fact.is_change, layout, calendar)
    if fact.figure.kind != "percent" and not period.year and not period.is_earlier:
        period = period.assuming(_likely(cell, layout, calendar))
    if cell_periods.is_opening(cell.column, cell.row):
        return calendar.with_dates(period).opening._replace(is_assumed=period.is_assumed)
    return period


def is_schedule(words: str) -> bool:
    """Whether a future year among these words is one in which something falls due, and not one that is forecast."""
    return _SCHEDULE.search(words) is not None and not _FORECAST.search(words)


def stated(cell: Statement, is_change: bool, layout: Layout, calendar: Calendar) -> Period:
    """What a cell's labels and its table's caption say."""
    period = cell_periods.named(cell.column, cell.row, cell.lead)
    if is_change and not period.year:  # A change is dated by the columns that it compares.
        columns = [period_of(other.column) for other in layout.in_line(cell.start) if other.start < cell.start]
        if alike := [each for each in columns if each.year and period.months in (0, each.months)]:
            period = max(each for each in alike if each.months == alike[-1].months)
    is_whole = period.months and period.day and period.year and period[:2] <= calendar.reported[:2]
    if (is_whole and not period_of(cell.row).year) or balance_date(cell.row).year:
        return period
    table = layout.table_of(cell)
    caption = _of_caption(table.caption, table.headings)
    if due := _due(cell, layout, calendar):
        dated = (each for each in (period_of(cell.column), caption) if each.year and each.day)
        at = next((each for each in dated if each.year != due and not calendar.is_ahead(each)), calendar.reported)
        return Period(at.year, at.month, at.day, due=due)
    if (period.year and period.month and period.months) or (calendar.is_ahead(caption) and is_schedule(table.caption)):
        return period
    if period.year and caption.month and not caption.months and not calendar.is_closing(caption):
        return period  # The caption dates an event, and not the columns.
    if period.year and not period.month and caption.month == 1 and caption.day <= EARLY_DAYS:
        caption = caption._replace(month=0, day=0)  # The column "2022" is for the year that ended on January 1, 2023.
    period = period.within(caption._replace(months=0) if _AS_OF.match(cell.column) else caption)
    if period.year and not (period.month or period.quarter) and (so_far := calendar.so_far).months in (3, 6, 9):
        # In a quarterly report the columns "2025" and "2024" are the year so far, and that of a year before.
        years = {period_of(heading).year for heading in layout.row_of(cell).headings} - {0}
        return period.assuming(so_far) if years == {so_far.year, so_far.year - 1} and period.months != 12 else period
    return period


@lru_cache(maxsize=512)
def _of_caption(caption: str, headings: str) -> Period:
    """What a caption's periods share. A heading that is only a period, as under a statement's title, adds to it."""
    period, nearest = period_of(caption, only=True), headings.partition("\n")[0]
    return period.within(period_of(nearest, only=True)) if _ONLY_PERIOD.match(nearest) else period


def _due(cell: Statement, layout: Layout, calendar: Calendar) -> int:
    """The year under which a schedule of maturities, payments or vintages lists a cell, or 0."""
    row, column = period_of(cell.row), period_of(cell.column)
    if not (row.year or column.year) or not (last := calendar.end_of(calendar.reported)):
        return 0
    table = layout.table_of(cell)
    if column.year and not column.month and any(word in f"{table.caption} {cell.column}".lower() for word in _VINTAGE):
        return column.year
    is_down = row.year and len(cell.row) < _LONGEST_DUE and not MATURES.search(cell.row)
    own = row if is_down else column
    if (calendar.end_of(own) or 0) <= last or (own.day and not (is_down or own.months)):
        return 0
    labels, headings = [each.texts[0] for each in table.rows[:_ROWS_SAMPLED]], layout.row_of(cell).headings
    if not any(calendar.is_ahead(period_of(each)) for each in ([cell.row, *labels] if is_down else headings)):
        return 0  # The current year is one of a schedule only beside later ones.
    words = " ".join([table.caption, *labels, *headings, "due" if is_down and not terms(cell.row) else ""])
    return own.year if is_schedule(words) else 0


def _likely(cell: Statement, layout: Layout, calendar: Calendar) -> Period:
    """For a cell that nothing gives a year."""
    table, row = layout.table_of(cell), layout.row_of(cell)
    listed = [each.period for each in periods_in(table.caption) if each.period.year]
    filled = [place for place, text in enumerate(row.texts) if place and text]
    if len(filled) > 1 and not any(row.headings):  # Its columns are for different periods, and have lost them.
        return listed[filled.index(cell.place)] if len(listed) == len(filled) and cell.place in filled else Period()
    if table.is_repeat and not any(period_of(heading).year for heading in row.headings):
        return listed[1] if len(listed) == 2 else calendar.so_far.opening if not listed else Period()
    known = [*map(period_of, row.headings[1:]), *listed]
    if not any(each.year for each in known) and _ACQUISITION.search(f"{table.caption} {cell.column}"):
        known = list(_events_above(table.span[0], layout))[:1]
    return max((each for each in known if each.year and not calendar.is_ahead(each)), default=calendar.so_far)


def _events_above(position: int, layout: Layout) -> Iterator[Period]:
    """The date that opens each paragraph above, back to the last heading: "On May 3, 2024, we acquired"."""
    for _, line in layout.lines_above(position, _LINES_BACK):
        if line[0] == "#" and not layout.captions.is_furniture(line):
            return
        opening = reporting_periods(line[:_OPENING_WORDS]) if line[0] != "|" else []
        yield from (each.period for each in opening if each.period.month)
