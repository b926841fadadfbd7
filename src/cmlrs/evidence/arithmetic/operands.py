"""The figures of a draft that another of its figures may be made from."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from cmlrs.evidence.arithmetic.beside import Nearby
from cmlrs.evidence.arithmetic.series import Stated, of_row
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.facts.source_facts import facts_of
from cmlrs.evidence.gathering import Evidence
from cmlrs.evidence.parse.words import LIGHT, Terms, terms

GENERIC = terms("margin total rate")
REACH = 24  # figures on each side
_COMPARED_WITH = re.compile(
    r"(?i) ?(?:above|below|over|premium|discount|more|less|higher|lower)\b"
    r"((?:(?! and )[^;%])*?)(?=,? and |[;%]|[,.] [^$A-Z]|\. |\Z)"
)
_SIZE = re.compile(r"(?i)\b(?:size|as (?:large|big)|larger|bigger)\b")
_REVENUE = terms("revenue")
_MOST_NAMED, _OPENING = 6, 4


class Operands:
    def __init__(self, text: str, evidence: Sequence[Evidence]) -> None:
        self._text, self._all = text, evidence
        self._starts = [each.figure.start for each in evidence]
        self._neighbours: dict[int, list[Evidence]] = {}

    def before(self, start: int) -> Sequence[Evidence]:
        """The figures before a position, going back."""
        place = bisect_left(self._starts, start)
        return self._all[max(place - REACH, 0) : place][::-1]

    def around(self, each: Evidence) -> list[Evidence]:
        """The figures on each side, the nearest first."""
        start = each.figure.start
        if start not in self._neighbours:
            place = bisect_left(self._starts, start)
            self._neighbours[start] = sorted(
                [*self.before(start), *self._all[place + 1 : place + 1 + REACH]],
                key=lambda other: (
                    not in_one_sentence(each.claim.fact, other.claim.fact),
                    abs(other.figure.start - start) * (1 + (other.figure.start > start)),
                ),
            )
        return self._neighbours[start]

    def _wider(self, each: Evidence) -> list[Evidence]:
        """With the draft's first figures too, which the rest of it often builds on."""
        return list(dict.fromkeys([*self.around(each), *(other for other in self._all[:REACH] if other is not each)]))

    def stated(self, each: Evidence) -> list[Stated]:
        """The supported amounts around a figure, each with the rest of the source's row that it was found in."""
        found, own = [], each.claim.fact.statement
        for other in self._wider(each):
            fact, match = other.claim.fact, other.decision.match
            is_other_column = own.in_table and fact.statement.block == own.block and fact.statement.place != own.place
            if fact.is_change or fact.link == "earlier" or is_other_column or not (value := other.value):
                continue
            if value.kind in ("amount", "number"):
                row = of_row(match.fact, facts_of(match.fact.source)) if match and match.fact.source else []
                found.append(Stated(fact, row if len(row) > 1 and other.is_settled else [value]))
        return found

    def anchors(self, each: Evidence, is_strict: bool = False) -> Iterator[Fact]:
        """The source's facts for the level that a change or share goes with: the $4m of "up 5% to $4m"."""
        stated = each.claim.fact
        if stated.figure.kind == "amount" and not stated.is_change:
            return
        for other in self.around(each):
            fact = other.claim.fact
            is_level = fact.figure.is_quantity and not fact.is_change and not fact.share_of and fact.timing != "earlier"
            # A row that is only called "Growth" is about the row above it.
            is_under = stated.is_cell and not terms(stated.statement.row) and _is_just_above(fact, stated)
            if not is_level or not (is_under or in_one_sentence(stated, fact)) or fact.link == "earlier":
                continue
            is_same_item = (
                stated.is_cell
                or (stated.name <= GENERIC and other.figure.start < each.figure.start)
                or (fact.name and (fact.name <= stated.name or stated.name <= fact.name))
            )
            if is_strict and not stated.is_cell:
                is_same_item = is_same_item and (
                    (fact.link == "level" and other.figure.start > each.figure.start) or fact.name == stated.name
                )
            is_later = not (fact.period.year and stated.period.year) or fact.period.year == stated.period.year
            if is_same_item and is_later and (other.is_settled or other.decision.cause in ("direction", "unclear")):
                yield from other.anchors()
                return

    def nearby(self, each: Evidence) -> Nearby:
        stated, statement = each.claim.fact, each.claim.fact.statement
        own, near, named = list[Value](), list[Value](), list[Value]()
        for other in self.around(each):
            theirs = other.claim.fact
            if statement.in_table:
                is_same_column = theirs.statement.block == statement.block and theirs.statement.place == statement.place
                is_own = is_same_column and theirs.statement.start < statement.start
                is_near = is_same_column or in_one_sentence(stated, theirs)
                is_named = is_same_column and not theirs.name.isdisjoint(terms(statement.row) - GENERIC)
            else:
                first, last = sorted((theirs.statement.start, statement.start))
                is_own, is_near = theirs.statement is statement, self._text.find("\n\n", first, last) < 0
                is_named = not theirs.name.isdisjoint(stated.frame - GENERIC)
            is_near = is_near or (not statement.in_table and len(near) < 2 and other.figure.start < each.figure.start)
            if (is_near or is_named) and (value := other.value):
                own += [value] * is_own
                (named if is_named or (is_own and not statement.in_table) else near).append(value)
        return Nearby(
            f"{statement.row} {statement.column} {each.claim.sentence}",
            own,
            _values(
                other for other in self.around(each) if stated.is_cell and in_one_sentence(stated, other.claim.fact)
            ),
            [*named[:_MOST_NAMED], *near],
            _values(other for other in self.before(each.figure.start) if other.claim.fact.link != "earlier"),
            named,
            self._wholes(each),
            self._twins(each),
            _values(islice((other for other in self._all[: 2 * REACH] if other.figure.is_quantity), _OPENING)),
        )

    def base(self, each: Evidence) -> Value | None:
        """The amount in the clause that says what a figure is above or below."""
        compared = _COMPARED_WITH.match(self._text, each.figure.end, each.claim.fact.statement.end)
        inside = (
            other for other in self.around(each) if compared and compared.start() < other.figure.start < compared.end()
        )
        return next(iter(_values(other for other in inside if other.figure.kind == "amount")), None)

    def _wholes(self, each: Evidence) -> list[Value]:
        """The figures that the words after it name, the best named first. "Of the total" points back."""
        stated = each.claim.fact
        compared = _COMPARED_WITH.match(self._text, each.figure.end, stated.statement.end) if stated.is_change else None
        words = compared[1] if compared else stated.share_of or ("revenue" if "margin" in stated.name else "")
        name, end = terms(words) - GENERIC, compared.end() if compared else each.figure.end + len(words) + 6
        others = [other for other in self._wider(each) if other.figure.kind in ("amount", "number")]
        inside = [other for other in others if each.figure.end < other.figure.start < end and words]
        ranked = sorted(others, key=lambda other: -_likeness(name, other.claim.fact.name))
        named = [other for other in ranked if _likeness(name, other.claim.fact.name) > 0]
        if words and not named and not compared:
            earlier = [other for other in self.before(each.figure.start) if other in others]
            totals = [other for other in earlier if "total" in other.claim.fact.name]
            named = [*earlier[:2], *totals[:1]]
        return _values(dict.fromkeys([*inside, *named]))

    def _twins(self, each: Evidence) -> list[tuple[Value, Value]]:
        said = (
            each.claim.fact.name
            | terms(each.claim.fact.share_of)
            | (_REVENUE if _SIZE.search(each.claim.sentence) else GENERIC)
        )
        cells = sorted(
            (other for other in self._wider(each) if other.claim.fact.statement.in_table and other.value),
            key=lambda other: other.figure.start,
        )
        rows = (list(row) for _, row in groupby(cells, lambda other: other.claim.fact.statement.line))
        alike = (_values(row) for row in rows if _likeness(terms(row[0].claim.fact.statement.row), said) >= 0.5)
        return [(row[0], row[1]) for row in alike if len(row) > 1]


def _values(some: Iterable[Evidence]) -> list[Value]:
    return [value for each in some if (value := each.value)]


def _likeness(name: Terms, other: Terms) -> float:
    """The share of a name that another has."""
    name = name - LIGHT or name
    return len(name & other) / len(name) if name else 0.0


def _is_just_above(one: Fact, two: Fact) -> bool:
    return one.statement.place == two.statement.place and one.statement.line[1] + 1 == two.statement.line[0]


def in_one_sentence(one: Fact, two: Fact) -> bool:
    return one.statement.line == two.statement.line if one.statement.in_table else one.statement is two.statement
