"""A line item or a standard measure in each period that a source gives it."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from cmlrs.evidence.arithmetic import line_items, values
from cmlrs.evidence.arithmetic.measures import MEASURES
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.facts.fact import Fact, Qualifiers, column_terms
from cmlrs.evidence.facts.source_facts import SourceFacts
from cmlrs.evidence.match import labels, weights
from cmlrs.evidence.parse import vocabulary
from cmlrs.evidence.parse.words import LIGHT, NO_TERMS, SUBJECTS, Terms, stems, terms

Series = list[Value]


class Stated(NamedTuple):
    """A supported figure of the draft, in each period that is known."""

    fact: Fact
    series: Series


_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_COUNT_COLUMN = re.compile(r"(?i)\bshares\b|\bnumber\b")
_ADJUSTABLE = stems("income ebitda opex")
_MODIFIERS = stems(vocabulary.MODIFIERS) - stems("adjusted")
_UNSAID = stems("net common stockholder account")
_OPERAND_KINDS = ("amount", "number", "percent", "multiple")
_NEAR_TIE = 1.0  # Rows whose labels score within this of the best are each tried.
_LEAST_FIT, _LEAST_LOOSE_FIT = -1.0, -2.5
_SIZE_WORTH = 0.7
_DEEP = 4  # times as many rows and sentences are read for a precise figure
_MOST_ROWS, _MOST_PARTS, _MOST_DEFINITIONS = 5, 2, 24


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(measure.words)) for name, measure in MEASURES.items() if measure.words]


def measure_named(words: str, kinds: Sequence[str]) -> tuple[str, str] | None:
    """The standard measure of one of these kinds that some words name, and the rest of the words."""
    lower = words.lower()
    for name, pattern in _patterns():
        if MEASURES[name].kind in kinds and (found := pattern.search(lower)):
            return name, f"{lower[: found.start()]} {lower[found.end() :]}"
    return None


def of_row(fact: Fact, facts: SourceFacts) -> Series:
    """Of two cells for one period the second is a change or a share, and a scale over one column is the whole row's."""
    row = facts.over_time(fact)
    if fact.is_cell:
        cells = [each for each in row if each.is_cell]
        first = {(facts.calendar.end_of(each.period), each.period.months): each for each in reversed(cells)}
        row = [each for each in cells if each is fact or not each.period.year or each in first.values()]
        declared = {each.scales for each in row if len(each.scales) == 1}
        if len(declared) == 1 and (scales := min(declared))[0] in fact.scales:
            row = [each if each.scales[0] == scales[0] else each._replace(scales=scales) for each in row]
    return [values.of_fact(each, facts.calendar.end_of(each.period)) for each in row]


def combined(operator: str, lefts: list[Series], rights: list[Series], kind: str | None = None) -> list[Series]:
    """Period by period, for each pair of readings."""
    results = []
    for left, right in islice(product(lefts, rights), _MOST_DEFINITIONS):
        pairs = ((one, two) for one in left for two in right if _go_together(one, two))
        if series := [value for one, two in pairs if (value := values.combine(operator, one, two, kind))]:
            results.append(series)
    return results


def _go_together(one: Value, two: Value) -> bool:
    """A balance goes with the flows that end on its date. A constant or an undated figure goes with any."""
    return None in (one.end, two.end) or (
        one.end == two.end and (one.months == two.months or not one.months * two.months)
    )


def _is_whole(features: weights.Features) -> bool:
    """Whether a row has the whole of a standard label, and nothing that makes it another line item."""
    has_all = features.named + features.framed + features.titled > 0.8 and features.covered > 0.4
    return has_all and not (features.their_item or features.opposite)


def _is_count(fact: Fact) -> bool:
    return fact.figure.kind == "number" and _COUNT_COLUMN.search(fact.statement.column) is not None


class Lookup:
    """Finds series in one source, for the words of one draft's figure."""

    def __init__(
        self,
        facts: SourceFacts,
        around: Terms,
        qualifiers: Qualifiers,
        *,
        is_precise: bool = False,
        stated: Sequence[Stated] = (),
    ) -> None:
        """For a precise figure, loosely named rows can be tried without one fitting by chance.

        Any figures that the draft has `stated` under a name are used for that name, instead of the source's rows.
        """
        self.is_precise, self._stated = is_precise, stated
        self.facts, self._around = facts, around
        self._qualifiers = dict(qualifiers)
        self._measures = {} if stated else facts.series

    def named(self, words: str, kinds: Sequence[str]) -> list[Series]:
        """A standard measure if the words name one, and the rows that have those words."""
        rows = self.rows(terms(words))
        if not (named := measure_named(words, kinds)):
            return rows
        name, rest = named
        segment = frozenset(term for term in terms(rest) - LIGHT if self.facts.weights[term] > 0.8)
        measured = (segment and self.measure(name, segment)) or self.measure(name)
        return [*measured, *rows] if MEASURES[name].kind != "amount" else [*rows, *measured]

    def rows(self, name: Terms, *, is_standard: bool = False) -> list[Series]:
        """The rows that fit a label best. A standard label must be there whole."""
        if stated := self._stated_as(name):
            return stated
        around = NO_TERMS if is_standard else self._around
        key = name, around, is_standard, self.is_precise, frozenset(self._qualifiers.items())
        if key not in self.facts.series:
            self.facts.series[key] = self._rows(labels.Label(name, around, self.facts), is_standard) if name else []
        return list(self.facts.series[key])

    def _stated_as(self, name: Terms) -> list[Series]:
        """The draft's figures that have every telling word of a name, and no word that makes them something else."""
        telling = frozenset(term for term in name - LIGHT if self.facts.weights[term] > 0.8) if self._stated else None
        alike = [
            each
            for each in self._stated
            if telling and telling <= each.fact.name and (each.fact.name - name).isdisjoint(SUBJECTS | _MODIFIERS)
        ]
        return [each.series for each in alike[:_MOST_PARTS]]

    def line_item_called(self, words: str) -> list[Series]:
        """The standard line item that has just these words, if there is one."""
        name = terms(words) - LIGHT
        return next((self._line_item(label) for label in line_items.LINE_ITEMS if name == terms(label) - LIGHT), [])

    def _line_item(self, label: str) -> list[Series]:
        """Its rows, or in a source that has no statements, its sentences."""
        name = terms(label)
        if stated := self._stated_as(name):
            return stated
        key = label, frozenset(self._qualifiers.items())
        if key not in self.facts.series:
            cells = [fact for fact in line_items.rows_of(label, self.facts) if self._has_basis(fact)]
            found = list(islice(self._as_series(cells), _MOST_PARTS))
            if not found and not line_items.has_statement(label, self.facts):
                said = ((series, series[0].fact) for series in self.rows(name, is_standard=True))
                found = [series for series, fact in said if fact and not fact.is_cell and name - fact.name <= _UNSAID]
            self.facts.series[key] = found
        return self.facts.series[key]

    def _rows(self, label: labels.Label, is_standard: bool) -> list[Series]:
        facts = self.facts
        scored = []
        for fact in facts.labelled(label.name, _DEEP if self.is_precise and not is_standard else 1):
            if fact.kinds[0] in _OPERAND_KINDS and not fact.is_change and self._has_basis(fact):
                features = label.features(fact)
                if not is_standard:
                    scored.append((label.score(fact), fact))
                elif (
                    _is_whole(features)
                    and fact.kinds[0] in ("amount", "number")
                    and fact.figure.value
                    and not _is_count(fact)
                ):
                    # Of rows with one label, the group's own is in a main statement, and the largest.
                    size = math.log10(abs(fact.value)) * _SIZE_WORTH
                    scored.append(
                        (
                            weights.score(features)
                            + features.main_statement
                            - features.in_prose
                            - bool(column_terms(fact.statement.column))
                            + size,
                            fact,
                        )
                    )
        is_loose = self.is_precise and not is_standard
        best = max((score for score, _ in scored), default=0.0)
        least = _LEAST_LOOSE_FIT if is_loose else max(best - _NEAR_TIE, _LEAST_FIT)
        chosen = [fact for score, fact in sorted(scored, key=lambda each: -each[0]) if score >= least]
        found = list(islice(self._as_series(chosen), _MOST_PARTS if is_standard else _MOST_ROWS * (1 + 3 * is_loose)))
        # Prose often gives each period a sentence of its own.
        prose = [values.of_fact(each, facts.calendar.end_of(each.period)) for each in chosen if not each.is_cell]
        return [*found[:_MOST_ROWS], prose[:8], *found[_MOST_ROWS:]] if is_loose and len(prose) > 1 else found

    def _has_basis(self, fact: Fact) -> bool:
        return all(self._qualifiers.get(family, member) == member for family, member in fact.qualifiers)

    def _as_series(self, chosen: list[Fact]) -> Iterator[Series]:
        """Each distinct row. Where a row has one period, rows of the same label in other tables give the rest."""
        done: set[int] = set()
        seen: list[set[float]] = []
        for fact in chosen:
            if fact.figure.start in done:
                continue
            series = of_row(fact, self.facts)
            if len({value.end for value in series}) == 1:
                same = (each for each in chosen if (each.name, each.near) == (fact.name, fact.near) and each.is_cell)
                others = (values.of_fact(each, self.facts.calendar.end_of(each.period)) for each in same)
                series += {other.end: other for other in others if other.end != series[0].end}.values()
            done.update(value.fact.figure.start for value in series if value.fact)
            numbers = {value.number for value in series}
            if not any(numbers <= earlier for earlier in seen):
                seen.append(numbers)
                yield series

    def measure(self, name: str, segment: Terms = NO_TERMS) -> list[Series]:
        key = name, segment, frozenset(self._qualifiers.items())
        if key not in self._measures:
            measure = MEASURES[name]
            stated = (
                each for each in self._stated if (measure_named(each.fact.wording, ("amount",)) or "?")[0] == name
            )
            found = [each.series for each in islice(stated, _MOST_PARTS)]
            trees = (ast.parse(formula, mode="eval").body for formula in measure.formulas)
            found += [series for tree in trees for series in self._evaluated(tree, segment, measure.kind)]
            distinct = {tuple(value.number for value in series): series for series in reversed(found)}
            self._measures[key] = list(reversed(distinct.values()))
        return self._measures[key]

    def _evaluated(self, node: ast.expr, segment: Terms, kind: str | None = None) -> list[Series]:
        match node:
            case ast.Constant(str(label)):
                name = terms(label) | segment
                is_adjusted = self._qualifiers.get("basis") == "adjusted" and not name.isdisjoint(_ADJUSTABLE)
                if label in line_items.LINE_ITEMS and not segment and not is_adjusted:
                    return self._line_item(label)
                return self.rows(name | stems("adjusted") if is_adjusted else name, is_standard=True)
            case ast.Constant(int(number)):
                return [[values.constant(number)]]
            case ast.Name(name):
                return self.measure(name, segment)
            case ast.BinOp(left, _, ast.Call(ast.Name("optional"), [part])):
                lefts = self._evaluated(left, segment)
                return combined("+", lefts, self._evaluated(part, segment)) or lefts
            case ast.BinOp(left, operator, right):
                sides = self._evaluated(left, segment), self._evaluated(right, segment)
                return combined(_OPERATORS[type(operator)], *sides, kind)
            case ast.Call(ast.Name("balances"), [ast.Constant(str(balance))]):
                return [] if segment else self._balances(balance)
            case ast.Call(ast.Name(function), [part]):
                return [_with_last_year(series, function) for series in self._evaluated(part, segment)]
        raise ValueError(f"A measure's formula cannot hold {ast.unparse(node)}")

    def _balances(self, balance: str) -> list[Series]:
        """The sum of the rows that make up a balance, in each column of the balance sheet."""
        sums: list[Series] = []
        for anchor in ("total current liabilities", "total assets"):
            for series in Lookup(self.facts, NO_TERMS, frozenset())._line_item(anchor)[:1]:
                columns = (self.facts.in_column(value.fact) for value in series if value.fact)
                rows = (
                    [
                        values.of_fact(fact, self.facts.calendar.end_of(fact.period))
                        for fact in column
                        if line_items.is_part_of(balance, fact)
                    ]
                    for column in columns
                )
                sums.append([summed for parts in rows if (summed := values.total(parts))])
        return [series for series in sums if series][:1]


def _with_last_year(series: Series, function: str) -> Series:
    pairs = ((new, old) for new in series for old in series if new.end and old.end == new.end - 12)
    results = (
        values.mean([new, old]) if function == "average" else values.combine("-", new, old) for new, old in pairs
    )
    return [result for result in results if result]
