"""An output taken apart: its figures and quotations, and the references that vouch for each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, groupby, islice

from cmlrs.evidence.facts import draft_units, inheritance
from cmlrs.evidence.facts.fact import Fact, read_facts
from cmlrs.evidence.facts.header import read_header
from cmlrs.evidence.parse import markup, numerals, references
from cmlrs.evidence.parse.figures import COUNTED, Figure
from cmlrs.evidence.parse.formulas import is_constant
from cmlrs.evidence.parse.layout import Layout
from cmlrs.evidence.parse.references import Reference
from cmlrs.evidence.parse.statements import Span, Statement
from cmlrs.evidence.parse.units import NO_UNITS, Units, declared_units
from cmlrs.evidence.parse.words import fold, stems, terms

Cited = tuple[Reference, ...]

_DEFINITION = re.compile(r"[ >*-]{0,6}\[(\^[\w-]{1,20}|\d{1,2})\]")
_NAMING_WORD = re.compile(
    r"(?<=[\w,;:)] )[A-Z][\w&]*[ -]\Z|(?i:\b(?:top|year|day|of the|option|step|q|h)[ -])\Z|[#/]\Z"
)
_YEAR_AS_FACT = re.compile(r"(?i:\b(?:due|by|until|through|(?:matur|expir)\w{1,5}(?: in)?:?)\s{1,4})\Z")
_SPAN_OF_RESULTS = re.compile(r"\b(?:the|all|last|past|these|those|both) \Z")
_OF_A_TREND = re.compile(
    r"(?i: (?:and \w+-year )?(?:\w+ )?(?:high|low|cagr|average|period|compound|growth|trend|summary|overview"
    r"|history|view)\b)"
)
_OPERATOR = re.compile(r"(?:[*×/÷]|\bx|\\times|(?i:multipl|divid)\w+ (?:[\w ]{1,20} )?by|\) ?-)\s*\(?\Z")
_OPERATOR_AFTER = re.compile(r"\s?(?:[*×]|x |\\times)")
_UNITS_NOTE = re.compile(r"(?i:\b(?:in|figures|amounts)\s[^.\n|]{0,14}(?:thousands|millions|billions)\b[^.\n|]{0,20})")
_SAYS = re.compile(
    r"\b(?:sa(?:ys?|id)|state[sd]?|reads?|notes?|describe[sd]|warn(?:s|ed)|calls|called|cites|wr[io]tes?|quot\w+)\b"
)
_ORDINAL_HEADING = frozenset(("", "rank", "no", "nr", "ranking", "order", "id", "step", "item", "tranche", "note"))
_ABOUT_THE_OUTPUT = stems("confidence relevance rank token")
_PARAGRAPH_NUMBER = re.compile(r"(?m)^[-*# ]{0,6}(\d\d?\.\d\d?)\.? +(?=[A-Z])(?![MB]illion)")
_MOST_REPEATS = 8
_MOST_CITED = 24  # references that one statement can rest on


def _value_of(figure: Figure) -> tuple[str, float]:
    return figure.kind, round(abs(figure.value), 4)


def _paragraph_numbers(text: str) -> list[Span]:
    """Such as the "2.1" of a committee paper. They start at some ".1", and go up."""
    found = list(_PARAGRAPH_NUMBER.finditer(text))
    numbers = [tuple(map(int, each[1].split("."))) for each in found]
    is_numbering = len(numbers) > 1 and numbers[0][1] == 1 and numbers == sorted(numbers)
    return [each.span(1) for each in found] if is_numbering else []


class Draft:
    def __init__(self, text: str, names: Sequence[str], question: str = "") -> None:
        plain = numerals.join_spaced_cells(markup.without_markup(text))
        self.statements = list(Layout(plain))
        self._starts = [statement.start for statement in self.statements]
        quoted = references.quoted_spans(plain, self.statements)
        self.quotes: list[Span] = []
        self._own: list[list[Reference]] = []
        for statement in self.statements:
            inside = quoted[bisect_left(quoted, (statement.start,)) : bisect_left(quoted, (statement.end,))]
            inside = [self.quotes[-1], *inside] if self.quotes and self.quotes[-1][1] > statement.start else inside
            found, quotes = references.read_references(plain, statement, inside, names)
            self._own.append(found)
            self.quotes += [quote for quote in quotes if quote[0] >= statement.start]
        self.plain = plain
        self.footnotes = self._take_footnotes()
        self.references = [reference for own in (*self._own, *self.footnotes.values()) for reference in own]
        spans = ((reference.start, reference.end) for reference in self.references)
        self.text = markup.blank(plain, [*spans, *self._footnote_marks, *_paragraph_numbers(plain)])
        self._inherited = self._inherit()
        comma = numerals.uses_decimal_comma(self.text)
        read = (read_facts(self.text, statement, comma) for statement in self.statements)
        facts = [
            [inheritance.with_series(draft_units.in_draft(fact, self.text), self.text) for fact in own] for own in read
        ]
        self.header = read_header(self.text, self.statements, facts)
        # The facts of each statement.
        self.facts = list(inheritance.with_periods(self.text, self.statements, facts, self.header, question))
        noted = f"{plain}\n{question}"
        note = _UNITS_NOTE.search(noted) if "ions" in noted or "ands" in noted else None
        self.units: Units = declared_units(note[0]) if note else NO_UNITS

    def gives_otherwise(self, fact: Fact) -> bool:
        """Whether another figure has its value and a name that is mostly different, as when one is miscopied."""
        others = (other for other in self._by_value.get(_value_of(fact.figure), ()) if other.span != fact.span)
        names = (other.name for other in islice(others, _MOST_REPEATS))
        return fact.figure.is_quantity and any(2 * len(name & fact.name) <= len(name | fact.name) for name in names)

    @cached_property
    def _by_value(self) -> dict[tuple[str, float], list[Fact]]:
        by_value: dict[tuple[str, float], list[Fact]] = {}
        for fact in chain.from_iterable(self.facts):
            by_value.setdefault(_value_of(fact.figure), []).append(fact)
        return by_value

    def index_at(self, position: int) -> int:
        """Of the statement that holds a position."""
        return max(bisect_right(self._starts, position) - 1, 0)

    def cited_for(self, position: int) -> Cited:
        """The references that vouch for what stands at a position, with footnotes replaced by their text."""
        index = self.index_at(position)
        own = self._own[index]
        following = [reference for reference in own if reference.start > position]
        if following and len(own) > 1 and (group := self._same_bracket(following, self.statements[index])):
            named = [other for other in own if other.kind == "document" and other.start < position]
            is_open = bool(named) and (group[0].kind != "document" or self._shares_bracket(named[-1], group[0]))
            own = [named[-1], *(other for other in group if other.kind != "document")] if is_open else group
        elif own and not following and self._is_closed(own[-1], position):
            own = [reference for reference in own if reference.kind == "document"]
        cited = self._expand(own)
        kinds = {reference.kind == "document" for reference in cited}
        inherited = self._expand(self._inherited[index])
        return (*(other for other in inherited if (other.kind == "document") not in kinds), *cited)[:_MOST_CITED]

    def wording_cited_by(self, reference: Reference) -> str:
        """The statement that a reference stands in, or the sentence or the values of the row that it follows."""
        index = self.index_at(reference.start)
        statement = self.statements[index]
        if not self._is_bare(index):
            return self.text[statement.start : statement.end]
        before = self.text[statement.line[0] : statement.start]
        return before.lstrip(" |").partition("|")[2] if statement.in_table else before

    def is_attributed(self, quote: Span) -> bool:
        """Whether quoted words are put forward as a source's."""
        statement = self.statements[self.index_at(quote[0])]
        before = self.plain[max(statement.start, quote[0] - 40) : quote[0]]
        return bool(self.cited_for(quote[0]) or _SAYS.search(before)) or not before.strip(' "“')

    def is_claim(self, fact: Fact) -> bool:
        """Whether a number states a fact, and does not just count, rank or name."""
        figure, statement = fact.figure, fact.statement
        before = self.text[max(statement.start, figure.start - 24) : figure.start]
        if is_constant(figure) and (_OPERATOR.search(before) or _OPERATOR_AFTER.match(self.text, figure.end)):
            return False
        if not any(map(str.isalnum, figure.text)):
            return False  # a dash
        if fact.is_cell and figure.text.isdigit() and "".join(fold(statement.column).split()[:1]) in _ORDINAL_HEADING:
            return False
        if figure.kind == "date":
            return figure.start not in self.header.own_dates
        if figure.kind == "year":
            return _YEAR_AS_FACT.search(before) is not None
        if figure.kind == "duration":
            is_period = _SPAN_OF_RESULTS.search(before) and figure.text.endswith("s")
            is_period = is_period or bool(_OF_A_TREND.match(self.text, figure.end))
            is_period = is_period or figure.text.lower().startswith("one ")
            return bool(fact.name) and not statement.is_heading and not is_period
        if figure.kind != "number" or figure.scale:
            return True
        if not fact.name.isdisjoint(_ABOUT_THE_OUTPUT):
            return False
        if references.is_citing_column(statement) or (statement.is_heading and statement.in_table):
            return False
        if not figure.text.isdigit():
            return statement.place != 0 or not fact.is_alone
        if statement.in_table and self.text[statement.start : statement.end].strip(" ()") == figure.text:
            return bool(statement.place)
        if (
            (figure.bracketed and figure.value < 100)
            or before.endswith(("-", "–"))
            or self.text[figure.end : figure.end + 1] == "/"
        ):
            return False
        counted = COUNTED.match(self.text, figure.end) is not None
        return (counted and figure.value > 1) or (figure.value >= 10 and not _NAMING_WORD.search(before))

    def _same_bracket(self, following: list[Reference], statement: Statement) -> list[Reference]:
        """The references in the next pair of brackets, or the next run of footnote marks."""
        first = following[0]
        is_mark = first.kind == "footnote"
        if not is_mark and not references.in_brackets(self.plain, statement.start, first.start):
            return []
        group = [first]
        for reference in following[1:]:
            between = self.text[group[-1].end : reference.start]
            if any(map(str.isdigit, between)) and (is_mark or ")" in between or "]" in between):
                break
            group.append(reference)
        return group

    def _is_closed(self, reference: Reference, position: int) -> bool:
        """Whether a citation in brackets, after other figures, ended before a position."""
        facts = self.facts[self.index_at(position)]
        is_apart = reference.kind == "footnote" or not set(self.text[reference.end : position]).isdisjoint(")]")
        return is_apart and any(fact.figure.is_quantity and fact.figure.start < reference.start for fact in facts)

    def _shares_bracket(self, earlier: Reference, later: Reference) -> bool:
        return set(self.text[earlier.end : later.start]).isdisjoint("()[]")

    def _expand(self, cited: Sequence[Reference]) -> list[Reference]:
        expanded: list[Reference] = []
        for reference in cited[:_MOST_CITED]:
            marks = [mark for mark, _ in reference.targets] if reference.kind == "footnote" else []
            expanded += [reference, *(other for mark in marks for other in self.footnotes.get(mark, ()))]
        return expanded

    def _take_footnotes(self) -> dict[str, list[Reference]]:
        """Move the references of each line that defines a footnote under its mark."""
        footnotes: dict[str, list[Reference]] = {}
        self._footnote_marks: list[Span] = []
        for index, statement in enumerate(self.statements):
            if not statement.in_table and (found := _DEFINITION.match(self.plain, statement.line[0])):
                own, self._own[index] = self._own[index], []
                footnotes.setdefault(found[1], []).extend(other for other in own if other.kind != "footnote")
                self._footnote_marks.append(found.span(1))
        return footnotes

    def _inherit(self) -> list[list[Reference]]:
        """What each statement takes from its row, its column, a heading above it or a source line after it."""
        inherited: list[list[Reference]] = [[] for _ in self.statements]
        titled: list[Reference] = []
        columns: dict[tuple[Span, int | None], list[Reference]] = {}
        for _, group in groupby(range(len(self.statements)), lambda index: self.statements[index].line):
            line = list(group)
            first = self.statements[line[0]]
            documents = [own for index in line for own in self._own[index] if own.kind == "document"]
            if not first.in_table and (first.is_heading or self._is_title(first, documents)):
                titled = documents
            shared = [own for index in line if first.in_table for own in self._shared_by_row(index)]
            for index in line:
                statement = self.statements[index]
                if statement.in_table and statement.is_heading:
                    columns[statement.block, statement.place] = self._own[index]
                inherited[index] = shared[:_MOST_CITED] + columns.get((statement.block, statement.place), [])
                if not any(other.kind == "document" for other in inherited[index]):
                    inherited[index] += titled
                if not statement.in_table and self._is_bare(index):
                    for earlier in self._covered_by(index):
                        inherited[earlier] += self._own[index]
        return inherited

    def _is_title(self, statement: Statement, documents: list[Reference]) -> bool:
        """Whether a line opens the part about one document, or rules a part off."""
        line = self.plain[slice(*statement.line)].strip()
        opens = bool(documents) and documents[0].start - statement.start < 6 and len(line) < 100
        return line.startswith("---") or (opens and line[-1] != "." and line[0] != "-")

    def _shared_by_row(self, index: int) -> list[Reference]:
        if self._is_bare(index):
            return self._own[index]
        is_label = (self.statements[index].place or 0) < 2 and not self.statements[index].is_heading
        return [own for own in self._own[index] if own.kind == "document" and is_label]

    def _is_bare(self, index: int) -> bool:
        """Whether a statement does nothing but cite."""
        statement = self.statements[index]
        if not self._own[index] or statement.is_heading:
            return False
        if references.is_citing_column(statement) or references.is_source_line(self.plain, statement):
            return True
        rest = self.text[statement.start : statement.end].strip()
        return (not terms(rest) and not any(map(str.isdigit, rest))) or (rest[0] + rest[-1] in ("()", "[]", "(."))

    def _covered_by(self, index: int) -> list[int]:
        """The rest of a source line's paragraph, or else the list, table or paragraph above it."""
        covered: list[int] = []
        own_line = self.statements[index].line
        for earlier in range(index - 1, -1, -1):
            statement, later = self.statements[earlier], self.statements[earlier + 1]
            crossed = statement.line != later.line and self.statements[index - 1].line == own_line
            parted = (
                bool(covered)
                and self.plain.count("\n", statement.line[1], later.line[0]) > 1
                and statement.block != later.block
            )
            if crossed or parted or self._is_bare(earlier) or (statement.is_heading and not statement.in_table):
                break
            covered.append(earlier)
        return covered
