"""The facts of a source, found by value or by label. Only the sentences and rows that are asked about are read."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple

from cmlrs.evidence.facts import cell_units
from cmlrs.evidence.facts.calendar import Calendar, read_calendar
from cmlrs.evidence.facts.fact import Fact, column_terms, read_facts, row_terms
from cmlrs.evidence.facts.glossary import Segment, read_abbreviations, read_segments
from cmlrs.evidence.facts.source_periods import period_in_source
from cmlrs.evidence.parse import numerals, vocabulary
from cmlrs.evidence.parse.dates import MONTH_NAMES, Day
from cmlrs.evidence.parse.figures import DAYS, Figure, fractional_figures
from cmlrs.evidence.parse.rounding import bounds
from cmlrs.evidence.parse.statements import Statement
from cmlrs.evidence.parse.words import LIGHT, NO_TERMS, SUBJECTS, Terms, stems, terms
from cmlrs.evidence.source import Source

if TYPE_CHECKING:
    from cmlrs.evidence.arithmetic.values import Value

_ROW = re.compile(r"\n\|(?: +\|){0,2} ([^|\n]{0,200})\|([^\n]*)")
_HEADING_ENDS = re.compile(r",?\s*[|\n(]|,\s*[A-Z]")
_MOST_CODES = 24
_MOST_ROWS, _MOST_SENTENCES = 16, 5  # that are read for one label
_FAR_BEHIND = 1.3  # in the weight of words shared
_HEADINGS_WORTH = 0.7
_HEADING_REACH, _CAPTION_REACH = 500, 160
_TOTAL, _MANNER = stems("total"), stems(vocabulary.MANNER)


def facts_of(source: Source) -> "SourceFacts":
    if source.facts is None:
        source.facts = SourceFacts(source)
    return source.facts


def leading_digits(value: float) -> float:
    """A number brought into [1, 1000) by powers of a thousand: the same whatever scale it is printed in."""
    if 1 <= value < 1000:
        return value
    return float(value / 1000.0 ** math.floor(math.log10(value) / 3 + 1e-12)) if value else 0.0


class LabelledRow(NamedTuple):
    """A table's row that has figures."""

    start: int
    table: int  # where that starts
    written: str  # its label
    label: Terms
    parent: Terms


class _Weights(dict[str, float]):
    """How much each term says about a figure of this source."""

    def __init__(self, facts: "SourceFacts") -> None:
        self._facts = facts

    def __missing__(self, term: str) -> float:
        source = self._facts.source
        if term in LIGHT:
            weight = 0.2
        elif term in SUBJECTS or term.isdigit():
            weight = 1.0
        elif term in source.name_terms:
            weight = 0.0
        elif term in _MANNER:
            weight = 0.5 if term in self._facts.rows_by_term else 0.1
        else:  # A word that labels no row may be only the writer's manner.
            weight = 0.9 if term in self._facts.rows_by_term else 0.6 if source.uses(term) else 0.15
        self[term] = weight
        return weight


class SourceFacts:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.weights = _Weights(self)
        self._by_statement: dict[int, list[Fact]] = {}
        self._by_line: dict[int, list[Fact]] = {}
        self._by_label: dict[tuple[Terms, int], list[Fact]] = {}
        self.series: dict[object, list[list[Value]]] = {}  # kept here for `arithmetic.series`
        self.rows_by_pattern: dict[str, list[int]] = {}  # and for `arithmetic.line_items`
        self._over_time: dict[int, list[Fact]] = {}
        self._words: dict[str, list[int]] = {}
        self._dates: dict[Day, list[int]] = {}

    @cached_property
    def calendar(self) -> Calendar:
        return read_calendar(self.source.text)

    @cached_property
    def segments(self) -> list[Segment]:
        return read_segments(self.source)

    def segments_in(self, words: Terms) -> list[Segment]:
        return [segment for segment in self.segments if segment[0] in words and words.issuperset(segment)]

    @cached_property
    def _abbreviations(self) -> dict[str, Terms]:
        return read_abbreviations(self.source)

    def with_abbreviations(self, words: Terms) -> Terms:
        """With each abbreviation that the source defines replaced by the words that it stands for."""
        short = self._abbreviations.keys() & words
        return (words - short).union(*map(self._abbreviations.__getitem__, short)) if short else words

    def near_others(self, fact: Fact) -> Terms:
        """The words that stand next to a like figure of its sentence, and not in its own name."""
        beside = () if fact.is_cell else self.in_statement(fact.statement)
        others = (each.near for each in beside if each is not fact and each.figure.kind == fact.figure.kind)
        return NO_TERMS.union(*others) - fact.name - fact.near

    def in_statement(self, statement: Statement) -> list[Fact]:
        if (facts := self._by_statement.get(statement.start)) is None:
            read = read_facts(self.source.text, statement, self.source.decimal_comma)
            is_contents = statement.column.startswith("Page")
            facts = self._by_statement[statement.start] = [self._completed(fact) for fact in read if not is_contents]
        return facts

    def at(self, position: int) -> Fact | None:
        statement = self.source.layout.at(position)
        facts = self.in_statement(statement) if statement else ()
        return next((fact for fact in facts if fact.figure.start <= position < fact.figure.end), None)

    def beside(self, fact: Fact) -> list[Fact]:
        """The facts of its row or sentence, itself among them."""
        return self.in_row(fact.statement.start) if fact.statement.in_table else self.in_statement(fact.statement)

    def over_time(self, fact: Fact) -> list[Fact]:
        """The same line item in each period that its row or sentence gives, itself among them."""
        if fact.figure.start not in self._over_time:
            self._over_time[fact.figure.start] = self._same_item(fact)
        return self._over_time[fact.figure.start]

    def _same_item(self, fact: Fact) -> list[Fact]:
        alike = [
            other
            for other in self.beside(fact)
            if other.is_change == fact.is_change
            and other.figure.is_quantity
            and (other.kinds[0] == "percent") == (fact.kinds[0] == "percent")
        ]
        if not fact.is_cell:
            return [other for other in alike if other.name == fact.name or other.link == "earlier"]
        # With one cell for each period, a heading that stands over only some of them tells none apart.
        is_by_period = len({other.period for other in alike if other.period.year}) == len(alike)
        return alike if is_by_period else [other for other in alike if _column(other) == _column(fact)]

    def in_column(self, fact: Fact, reach: int = 40) -> Iterator[Fact]:
        """The other cells of its column, from the top."""
        place = fact.statement.place or 0
        for row in self.source.layout.rows_around(fact.statement, reach) if place else ():
            if row.line != fact.statement.line and place < len(row.cells) and row.texts[place]:
                statement = self.source.layout.at(row.cells[place][0])
                yield from self.in_statement(statement) if statement else ()

    def labelled(self, name: Terms, depth: int = 1) -> list[Fact]:
        """The facts of the rows and sentences whose words are most like a label. A `depth` of 2 reads twice as many."""
        if (name, depth) not in self._by_label:
            best = self._best_rows(name, depth)
            rows = (fact for row in best for fact in self.in_row(row.start))
            is_in_table = depth == 1 and len(name - LIGHT) > 1 and any(row.label == name for row in best[:2])
            statements = self.source.statements_in(
                self._best_sentences(name, 2 if is_in_table else depth * _MOST_SENTENCES)
            )
            self._by_label[name, depth] = [*rows, *(fact for each in statements for fact in self.in_statement(each))]
        return self._by_label[name, depth]

    def in_row(self, position: int) -> list[Fact]:
        cells = self.source.layout.in_line(position)
        if cells and cells[0].start not in self._by_line:
            self._by_line[cells[0].start] = [fact for cell in cells for fact in self.in_statement(cell)]
        return self._by_line[cells[0].start] if cells else []

    def _completed(self, fact: Fact) -> Fact:
        """Add what the rest of the source says: the units, the caption's period, and the XBRL tag."""
        source, figure = self.source, fact.figure
        fact = fact._replace(period=period_in_source(fact, source.layout, self.calendar))
        if figure.days and not figure.days[0].year and _HEADING_ENDS.match(source.text, figure.end):
            # A table's heading gives the day once, and the years on the line below.
            years = re.findall(r"\b20\d\d\b", source.text[figure.end : figure.end + _HEADING_REACH])
            days = (*figure.days, *(figure.days[0]._replace(year=int(year)) for year in years))
            fact = fact._replace(figure=figure._replace(days=days))
        fact = cell_units.in_source(fact, source)
        tag = source.tag_in(fact.span) if figure.is_quantity else None
        return cell_units.with_tag(fact, tag) if tag else fact

    # By label

    @cached_property
    def rows(self) -> list[LabelledRow]:
        """A row that is only called "Total" goes by the end of the line above its table."""
        text = self.source.text
        rows, parent, top, end = [], NO_TERMS, 0, 0
        for found in _ROW.finditer(text):
            if found.start() != end:
                parent, top = NO_TERMS, found.start()
            end = found.end()
            if not found[2].strip("| "):
                parent = terms(found[1])
                continue
            label = row_terms(found[1].strip())
            caption = text[max(top - _CAPTION_REACH, 0) : top] if label == _TOTAL and not parent else ""
            rows.append(
                LabelledRow(
                    found.start() + 2, top, found[1], label, parent or terms(caption.rstrip().rpartition("\n")[2])
                )
            )
        return rows

    @cached_property
    def rows_by_term(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for number, row in enumerate(self.rows):
            for term in row.label | row.parent:
                index.setdefault(term, []).append(number)
        return index

    def _best_rows(self, name: Terms, depth: int) -> list[LabelledRow]:
        weights = self.weights
        shared: dict[int, float] = {}
        for term in sorted(name - LIGHT or name):
            for number in self.rows_by_term.get(term, ()):
                shared[number] = shared.get(number, 0.0) + weights[term]

        def likeness(number: int) -> tuple[float, int]:
            return shared[number] - len(self.rows[number].label - name - LIGHT) / 4, -number

        def with_its_table(ranked: tuple[float, int]) -> tuple[float, int]:
            row = self.rows[-ranked[1]]
            rest = sorted((name - LIGHT - row.label - row.parent) & self._over_table(row.table))
            return ranked[0] + _HEADINGS_WORTH * sum(map(weights.__getitem__, rest)), ranked[1]

        ranked = nlargest(4 * _MOST_ROWS, map(likeness, shared))
        ranked = nlargest(depth * _MOST_ROWS, map(with_its_table, ranked) if len(name - LIGHT) > 1 else ranked)
        return [self.rows[-number] for worth, number in ranked if worth >= ranked[0][0] - depth * _FAR_BEHIND]

    def _over_table(self, start: int) -> Terms:
        """Roughly the words of a table's caption and column headings, which may name a segment."""
        return terms(self.source.text[max(start - _CAPTION_REACH, 0) : start + _CAPTION_REACH])

    def _best_sentences(self, name: Terms, most: int) -> list[int]:
        shared = self.overlaps(self._sentences_with_numbers, name)
        return nlargest(most, shared, lambda segment: (shared[segment], -self.source.wordiness(segment), -segment))

    def overlaps(self, segments: set[int] | frozenset[int], name: Terms) -> dict[int, float]:
        """The weight of the terms that each segment shares with a label. Those that share none are left out."""
        shared: dict[int, float] = {}
        for term in sorted(name - LIGHT or name):
            if weight := self.weights[term]:
                for segment in segments & self.source.segments_with(term):
                    shared[segment] = shared.get(segment, 0.0) + weight
        return shared

    @cached_property
    def _sentences_with_numbers(self) -> frozenset[int]:
        source = self.source
        segments = {source.segment_at(at) for positions in self._numbers[1] for at in positions}
        return frozenset(each for each in segments if source.text[source.segment_span(each)[0]] != "|")

    # By value

    def places_of(self, figure: Figure) -> list[int]:
        """Every place that could hold a figure, in any scale or spelling, and many that do not."""
        source = self.source
        if figure.kind == "date":
            return [position for day in figure.days for position in self._dates_like(day)]
        if figure.kind == "code":
            code = figure.text.lower()
            return [start for start, _ in source.find_words(code.split(), _MOST_CODES)] or list(source.find(code))
        low, high = bounds(figure) if figure.is_quantity else (figure.value, figure.value)
        units: Iterable[float] = [1.0]
        if figure.kind == "duration":
            units = dict.fromkeys(DAYS.values())
        elif figure.kind == "percent" or high < 2:
            units = [1.0, 0.01]  # basis points or cents
        found = [at for unit in units for same in self.numbers_between(low / unit, high / unit) for at in same]
        for unit in units if figure.kind == "duration" else [max(figure.scale or 1.0, 1.0)]:
            number = round(abs(figure.value) / unit)
            if low <= number * unit <= high and (word := numerals.first_word(number)):
                found += self._places_of_word(word)
        return found

    def _places_of_word(self, word: str) -> list[int]:
        if word not in self._words:
            self._words[word] = [at + 1 for at in self.source.find(f" {word} ")]
        return self._words[word]

    @cached_property
    def _numbers(self) -> tuple[list[float], list[list[int]]]:
        text = self.source.text
        written: dict[str, list[int]] = {}
        for numeral in numerals.NUMERAL.finditer(text):
            start = numeral.start()
            point = text[start - 1] == "." and not text[start - 2].isalnum()
            written.setdefault(f"0.{numeral[0]}" if point else numeral[0], []).append(start)
        positions: dict[float, list[int]] = {}
        conventions = {False, self.source.decimal_comma}
        for digits, starts in written.items():
            for comma in conventions:
                if reading := numerals.numeral_value(digits, comma):
                    positions.setdefault(leading_digits(reading[0]), []).extend(starts)
        for figure in fractional_figures(text):
            positions.setdefault(leading_digits(figure.printed), []).append(figure.start)
        keys = sorted(positions)
        return keys, [positions[key] for key in keys]

    def numbers_between(self, low: float, high: float) -> list[list[int]]:
        """The positions of each number that lies between two others, if printed in any scale."""
        keys, positions = self._numbers
        if high <= 0 or low <= 0:
            return positions[: bisect_right(keys, 0.0)]
        shift = leading_digits(low) / low
        found = positions[bisect_left(keys, low * shift) : bisect_right(keys, high * shift)]
        if high * shift >= 1000:
            found += positions[bisect_right(keys, 0.0) : bisect_right(keys, high * shift / 1000)]
        return found

    def _dates_like(self, day: Day) -> list[int]:
        """Positions that may hold a date: its month's name with its other parts close by, or its year among digits."""
        if day not in self._dates:
            source = self.source
            parts = [f" {day.day}", f" 0{day.day}"] if day.day else [f" {day.year}"]
            named = source.find(f" {MONTH_NAMES[day.month - 1][:3]}")
            found = [at + 1 for at in named if any(part in source.folded[max(at - 12, 0) : at + 22] for part in parts)]
            numeric = (at + 1 for year in (day.year, day.year % 100) for at in source.find(f" {year:02} "))
            found += [at for at in numeric if source.text[at - 1] in "/." or source.text[at + 4 : at + 5] == "-"]
            self._dates[day] = found
        return self._dates[day]


def _column(fact: Fact) -> Terms:
    return column_terms(fact.statement.column)
