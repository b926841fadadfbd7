"""The period of a source's figure, where its own labels or its own clause do not give all of it.

What is only likely is marked as assumed. Each rule was measured against the tags of inline XBRL filings.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from cmlrs.evidence.facts import caption_periods
from cmlrs.evidence.facts.calendar import Calendar
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.parse.layout import Layout
from cmlrs.evidence.parse.periods import NO_PERIOD, Period, reporting_periods
from cmlrs.evidence.parse.statements import Statement
from cmlrs.evidence.parse.tables import CHANGE
from cmlrs.evidence.parse.words import terms

_PRESENT = re.compile(
    r"\b(?:is|are|has|have|includes?|maintains?|expects?|provides?|represents?|consists?|remains?|will|may)\b"
)
_PAST = re.compile(r"\b(?:was|were|had)\b")
_COMPARED = re.compile(r"\b(?:compared?|versus|vs|against|than|(?:up|down) from)\b")
_TURNS = re.compile(rf"{_COMPARED.pattern}|\b(?:driven|due to|reflecting|primarily|which|that)\b")
_LAST_QUARTER = re.compile(r"(?:last|prior|previous|preceding)[\s-](?:quarter|period)")
_FOOTNOTE = re.compile(r"\s*(\[\w{1,3}\]|\(\w\))")
_JOINT = re.compile(r",? and |, |,(?=[$€£])")
_AMOUNT = r"\(?[$€£]? ?\(?(?:\d[\d,.]*|—)\)?(?: [mb]illion| shares)?"
_LISTED_BEFORE = re.compile(rf"(?:{_AMOUNT}(?:{_JOINT.pattern}))+\(?\Z")
_LISTED_AFTER = re.compile(rf"\)?(?: shares)?(?:(?:{_JOINT.pattern}){_AMOUNT})+")
_SENTENCES_BACK, _LINES_BACK, _LIST_REACH = 6, 40, 80


def period_in_source(fact: Fact, layout: Layout, calendar: Calendar) -> Period:
    statement = fact.statement
    if not fact.figure.is_quantity or statement.is_heading:
        return fact.period
    if not statement.in_table or (not statement.place and _FOOTNOTE.match(layout.text, statement.start)):
        return _in_sentence(fact, layout, calendar)
    if fact.is_cell or not terms(layout.text[statement.start : statement.end]):
        return caption_periods.of_cell(fact, layout, calendar)
    if statement.place:
        return fact.period if fact.period.year else fact.period.within(caption_periods.of_cell(fact, layout, calendar))
    return _in_label(fact, layout, calendar)


def _in_label(fact: Fact, layout: Layout, calendar: Calendar) -> Period:
    """A row's label may give a figure for each column: "Receivables, net of allowances of $5 and $4"."""
    cell, period = fact.statement, fact.period
    if period.year and period.month:
        return period
    columns = _of_row(cell, layout, calendar)
    if period.year or not columns:
        return next((each for each in columns if calendar.agrees(period, each)), period)
    before = _LISTED_BEFORE.search(layout.text, max(cell.start, fact.figure.start - _LIST_REACH), fact.figure.start)
    after = _LISTED_AFTER.match(layout.text, fact.figure.end, cell.end)
    place, rest = (len(_JOINT.findall(found[0])) if found else 0 for found in (before, after))
    return columns[place] if place + 1 + rest == len(columns) else max(columns)._replace(is_assumed=True)


def _of_row(cell: Statement, layout: Layout, calendar: Calendar) -> list[Period]:
    """The periods of the row that a cell is in, from left to right."""
    row = layout.row_of(cell)
    cells = (
        cell._replace(row=row.label(place), column=heading, place=place)
        for place, heading in enumerate(row.headings)
        if place and not CHANGE.search(heading)
    )
    periods = (caption_periods.stated(each, False, layout, calendar) for each in cells)
    return [period for period in dict.fromkeys(periods) if period.year]


def _in_sentence(fact: Fact, layout: Layout, calendar: Calendar) -> Period:
    period, statement = fact.period, fact.statement
    sentence = layout.text[statement.start : statement.end]
    if statement.in_table and not reporting_periods(sentence):
        period = NO_PERIOD  # A footnote in a table's last row is under no column.
    if period.year and not calendar.is_ahead(period):
        return period
    own = [each for each in reporting_periods(sentence) if not calendar.is_ahead(each.period)]
    if period.year:
        at = own[0].period if own else calendar.reported
        return at._replace(due=period.year, is_assumed=True) if caption_periods.is_schedule(sentence) else period
    position = fact.figure.start - statement.start
    before = [each.period for each in own if each.start < position]
    after = [each.period for each in own if each.start > position and not _TURNS.search(sentence, position, each.start)]
    if period.is_earlier:  # "against $4 a year ago"
        is_yearly = before and not _LAST_QUARTER.search(sentence)
        return period.assuming(before[0]._replace(year=before[0].year - 1)) if is_yearly else period
    if fact.link == "earlier":
        return period.assuming(after[0]) if after else period
    if nearby := after[:1] or before[-1:]:  # "assets of $5 and liabilities of $4 as of June 30"
        return period.assuming(max(each.period for each in own) if fact.is_change else nearby[0])
    if any(_COMPARED.search(sentence, max(each.start - 40, 0), each.start) for each in own):
        return period
    if noted := _of_footnote(statement, layout, calendar):
        return period.assuming(noted)
    above = next((each for each in _above(statement, layout) if not calendar.is_ahead(each)), NO_PERIOD)
    if _PRESENT.search(sentence) and not _PAST.search(sentence) and not above.day:
        return period.assuming(calendar.so_far._replace(months=0))  # What still holds, holds at the reporting date.
    return period.assuming(above)


def _above(statement: Statement, layout: Layout) -> Iterator[Period]:
    """The latest period of each earlier sentence of its paragraph, nearest first, and then that of its list."""
    line = layout.in_line(statement.start)
    place = bisect_left(line, statement.start, key=lambda each: each.start)
    for other in reversed(line[max(place - _SENTENCES_BACK, 0) : place]):
        if found := reporting_periods(layout.text[other.start : other.end]):
            yield max(each.period for each in found)
    if found := reporting_periods(statement.lead):
        yield max(each.period for each in found)


def _of_footnote(statement: Statement, layout: Layout, calendar: Calendar) -> Period | None:
    """The latest period of the row that refers to a footnote."""
    if mark := _FOOTNOTE.match(layout.text, statement.start if statement.in_table else statement.line[0]):
        for start, line in layout.lines_above(statement.line[0], _LINES_BACK):
            cells = layout.in_line(start) if line.startswith("|") and mark[1] in line else []
            if len(cells) > 1 and not cells[0].is_heading and (periods := _of_row(cells[0], layout, calendar)):
                return max(periods)
    return None
