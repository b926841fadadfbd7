"""Divide a text into statements, on demand: only the parts of a long filing that are asked about are read."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from cmlrs.documents.document import is_capital_heading
from cmlrs.evidence.parse import table_periods, tables
from cmlrs.evidence.parse.aligned import aligned_cells, aligned_rows
from cmlrs.evidence.parse.captions import Captions
from cmlrs.evidence.parse.statements import Span, Statement
from cmlrs.evidence.parse.table_units import TableUnits
from cmlrs.evidence.parse.units import NO_UNITS

_SENTENCE_END = re.compile(
    r"""[.!?]["”’')]{0,2}(?:\ {0,6}(?:\([^()\n]{1,200}\)|\[[^\[\]\n]{1,200}\])\.?){0,4}\s+(?=["“(•]?[A-Z])|\s(?=•)"""
    r"|\.(?<=[a-z\d%)]\.)(?=[A-Z][a-z]+ )"  # where the space was lost
)
_ABBREVIATION = re.compile(
    r"(?i:(?<!['’])\b(?:[a-z]|pp|no|nos|inc|corp|co|ltd|vs|mr|ms|mrs|dr|st|approx|cf|incl|excl|sec|reg))\Z"
)
_BULLET = re.compile(r"\s*(?:[-*+•·▪◦●○■➢>]|\(?\w{1,3}[.)]|\[\^?\w{1,12}\]:?)\s")
_HEADING = re.compile(r"\n(#{1,6}) ")
_ROW_OF_NUMBERS = re.compile(r"[\d)%] (?=[A-Z][a-z])")
_LONGEST_SENTENCE = 900
_SHORT_LINE = 90
_WRAPPED = range(45, 200)  # the lengths of a line that may have been broken by the margin
_MOST_PAGES = 4  # over which a table may run without repeating its headings
_GAP_IN_TABLE = 4  # lines without figures inside an aligned table


class TextTable(NamedTuple):
    span: Span
    rows: list[tables.Row]
    caption: str  # the sentence or title that introduces it, and the corner of its headings
    headings: str  # those above it
    units: TableUnits
    is_repeat: bool  # of the table above it, for an earlier period


class Layout:
    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._statements: dict[int, tuple[list[int], list[Statement]]] = {}
        self._rows: dict[int, tuple[tables.Row, TextTable]] = {}
        self._titles: dict[int, str] = {}

    def __iter__(self) -> Iterator[Statement]:
        done = 0
        for number, line in enumerate(self._lines):
            if self._starts[number] >= done and line.strip():
                statements = self._of_line(number)[1]
                yield from statements
                done = statements[-1].end if statements else done

    def at(self, position: int) -> Statement | None:
        starts, statements = self._of_line(self._number(position))
        return statements[max(bisect_right(starts, position) - 1, 0)] if statements else None

    def in_line(self, position: int) -> list[Statement]:
        """The cells of a row, or the sentences of a paragraph."""
        return self._of_line(self._number(position))[1]

    def rows_around(self, cell: Statement, reach: int) -> list[tables.Row]:
        number = self._number(cell.start)
        near = (self._rows.get(other) for other in range(number - reach, number + reach + 1))
        return [row for row, table in filter(None, near) if table.span == cell.block and not row.is_heading]

    def table_of(self, cell: Statement) -> TextTable:
        return self._rows[self._number(cell.start)][1]

    def row_of(self, cell: Statement) -> tables.Row:
        return self._rows[self._number(cell.start)][0]

    def lines_above(self, position: int, reach: int) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, nearest first, each with its position."""
        number = self._number(position)
        above = range(number - 1, max(number - reach, 0) - 1, -1)
        return ((self._starts[other], self._lines[other]) for other in above if self._lines[other].strip())

    @cached_property
    def captions(self) -> Captions:
        return Captions(self._lines)

    @cached_property
    def headings(self) -> list[tuple[int, int]]:
        """The position and level of each marked heading."""
        return [(found.start(), len(found[1])) for found in _HEADING.finditer(f"\n{self.text}")]

    def _number(self, position: int) -> int:
        return min(bisect_right(self._starts, position), len(self._lines)) - 1

    def _span(self, first: int, last: int | None = None) -> Span:
        return self._starts[first], self._starts[(first if last is None else last) + 1] - 1

    def _of_line(self, number: int) -> tuple[list[int], list[Statement]]:
        if number not in self._statements:
            if number not in self._rows:
                self._read_table(number)
            if number in self._rows:
                numbers, statements = range(number, number + 1), list(self._cells(*self._rows[number]))
            else:
                numbers = self._paragraph(number)
                statements = list(self._sentences(numbers))
            entry = [statement.start for statement in statements], statements
            self._statements |= dict.fromkeys(numbers, entry)
        return self._statements[number]

    def _paragraph(self, number: int) -> range:
        first = last = number
        while first and self._runs_on(first - 1):
            first -= 1
        while last + 1 < len(self._lines) and self._runs_on(last):
            last += 1
        return range(first, last + 1)

    def _runs_on(self, number: int) -> bool:
        """Whether the margin, and not the writer, ended this line."""
        line, following = self._lines[number].strip(), self._lines[number + 1].strip()
        if not line or not following or len(line) >= _WRAPPED.stop or line[0] in "#|" or following[0] in "#|":
            return False
        if (
            line[-1] in ".:"
            or " = " in f"{line} {following}"
            or _BULLET.match(following)
            or aligned_cells(line)
            or aligned_cells(following)
        ):
            return False
        if line.rpartition(" ")[2].rstrip(",") in ("of", "to", "the", "and", "was", "in", "on", "at", "by", "$"):
            return True
        return following[0].islower() or (len(line) in _WRAPPED and ":" not in following[:40])

    def _sentences(self, numbers: range) -> Iterator[Statement]:
        span = self._span(numbers[0], numbers[-1])
        is_heading = self._lines[numbers[0]].startswith("#")
        heading, lead = self._headings_over(span[0]), "" if is_heading else self._lead(numbers[0])
        previous = ""
        for start, end in self._split(*span):
            yield Statement(start, end, span, span, "", "", lead, heading, previous, NO_UNITS, None, is_heading)
            previous = self.text[max(start, end - 300) : end]

    def _split(self, start: int, end: int) -> Iterator[Span]:
        for found in _SENTENCE_END.finditer(self.text, start, end):
            if found.end() - found.start() > 3 or not _ABBREVIATION.search(
                self.text, max(start, found.start() - 7), found.start()
            ):
                yield from self._chop(start, found.end())
                start = found.end()
        yield from self._chop(start, end)

    def _chop(self, start: int, end: int) -> Iterator[Span]:
        """Cut an endless sentence, which is usually a flattened table, between its rows."""
        while end - start > _LONGEST_SENTENCE:
            middle = start + _LONGEST_SENTENCE // 2
            found = _ROW_OF_NUMBERS.search(self.text, middle, start + _LONGEST_SENTENCE)
            comma = max(self.text.rfind(mark, middle, start + _LONGEST_SENTENCE) for mark in ("; ", " and ", " the "))
            cut = found.end() if found else comma + 1 or self.text.rfind(" ", middle, start + _LONGEST_SENTENCE) + 1
            cut = cut or start + _LONGEST_SENTENCE
            yield start, cut
            start = cut
        yield start, end

    def _headings_over(self, position: int) -> str:
        """The nearest heading, then the one above that in rank."""
        place = bisect_right(self.headings, (position, 0))
        if place not in self._titles:
            above = self.headings[max(place - 12, 0) : place]
            chosen = above[-1:] + [heading for heading in above if heading[1] < above[-1][1]][-1:]
            self._titles[place] = "\n".join(self._lines[self._number(at)].lstrip("# ")[:200] for at, _ in chosen)
        return self._titles[place]

    def _lead(self, number: int) -> str:
        """The line that introduces a list item or titles a paragraph."""
        own = self._lines[number]
        depth = len(own) - len(own.lstrip()) if _BULLET.match(own) else None
        for _, line in self.lines_above(self._starts[number], 24 if depth is not None else 3):
            stripped = line.strip()
            if depth is not None and _BULLET.match(line) and len(line) - len(line.lstrip()) >= depth:
                continue
            is_title = len(stripped) < _SHORT_LINE and stripped[-1] != "." and ": " not in stripped
            if stripped[0] not in "#|" and (stripped[-1] == ":" or is_title or is_capital_heading(stripped)):
                return stripped[-200:].rpartition(". ")[2]
            break
        return ""

    def _read_table(self, number: int) -> None:
        lines = self._lines
        first = last = number
        if tables.is_piped(lines[number]):
            while first and tables.is_piped(lines[first - 1]):
                first -= 1
            while last + 1 < len(lines) and tables.is_piped(lines[last + 1]):
                last += 1
            spans = [self._span(other) for other in range(first, last + 1)]
            rows = tables.continued(tables.piped_rows(self.text, spans), lambda: self._headings_before(first))
            self._statements |= {other: ([], []) for other in range(first, last + 1)}
        elif aligned_cells(lines[number]):
            first, last = self._last_aligned(number, -1), self._last_aligned(number, 1)
            above = [self._span(other) for other in range(max(first - 8, 0), first)]
            rows = aligned_rows(self.text, above, [self._span(other) for other in range(first, last + 1)])
            rows = [row for row in rows if len(row.cells) > 1]
        else:
            return
        table = self._table(first, last, rows)
        for row in table.rows:
            self._rows[self._number(row.line[0])] = row, table
            self._statements.pop(self._number(row.line[0]), None)

    def _headings_before(self, first: int) -> tuple[str, ...]:
        """The column headings of the table that ends just above this line, or at the foot of the page before."""
        for _ in range(_MOST_PAGES):
            if not (before := self.captions.table_before(first)):
                break
            rows = tables.piped_rows(self.text, [self._span(other) for other in before[:8]])
            if rows and rows[-1].headings:
                return rows[-1].headings
            first = before[0]
        return ()

    def _last_aligned(self, number: int, direction: int) -> int:
        last = number
        while 0 <= (number := number + direction) < len(self._lines) and abs(number - last) <= _GAP_IN_TABLE:
            if aligned_cells(self._lines[number]):
                last = number
            elif len(tables.PERIOD.findall(self._lines[number][:_LONGEST_SENTENCE])) > 1:
                break
        return last

    def _table(self, first: int, last: int, rows: list[tables.Row]) -> TextTable:
        span, caption, rows = self._span(first, last), self.captions.of(first), table_periods.dated(rows)
        corner = " ".join(row.texts[0] for row in rows[:6] if row.is_heading)
        return TextTable(
            span,
            rows,
            f"{caption.words} {corner}",
            self._headings_over(span[0]),
            TableUnits(rows, caption.lines),
            caption.is_repeat,
        )

    def _cells(self, row: tables.Row, table: TextTable) -> Iterator[Statement]:
        heading = f"{table.caption}\n{table.headings}"
        for place, cell in enumerate(row.cells):
            if not row.texts[place]:
                continue
            label, column = "" if row.is_heading else row.label(place), row.heading(place)
            units = table.units.of(row, place, label)
            for start, end in [cell] if cell[1] - cell[0] < 40 else self._split(*cell):
                yield Statement(
                    start, end, row.line, table.span, label, column, row.section, heading, "", units, place,
                    row.is_heading,
                )  # fmt: skip
