"""The figures of one output, with what has been established about each so far."""

from bisect import bisect_left
from dataclasses import dataclass

from cmlrs.evidence.figures import Figure
from cmlrs.evidence.formulas import Formula, Operand
from cmlrs.evidence.support import Claim, Support

_NEAR = 8  # figures of the same paragraph or row that a result may be made from
_AROUND = 40  # figures on each side that may be its column, its list, or a total that it is a share of


@dataclass(slots=True)
class Item:
    claim: Claim
    support: Support
    formula: Formula | None = None
    objection: str | None = None  # why the arithmetic stated for it fails
    is_result: bool = False  # of stated arithmetic
    gives: float | None = None  # the result of the stated arithmetic that it is an operand of

    @property
    def figure(self) -> Figure:
        return self.claim.figure

    @property
    def is_settled(self) -> bool:
        return self.objection is None and (self.formula is not None or self.support.fault is None)

    @property
    def operand(self) -> Operand:
        figure, found = self.figure, self.support.match
        if self.formula or not found:
            value, reading = self.formula.values[0] if self.formula else figure.value, None
            reading = self.formula.reading if self.formula else None
        else:
            value, reading = found.value, found.reading
        is_negative = figure.value < 0 or self.claim.mention.sign < 0 and not self.claim.mention.move
        sign = -1 if is_negative else 1
        return Operand(sign * abs(value), sign * abs(figure.value), figure.text, figure.kind, figure.currency, reading)


def _size(item: Item) -> float:
    return abs(item.figure.value)


class Ledger:
    def __init__(self, items: list[Item]) -> None:
        self.items = items
        self._starts = [item.figure.start for item in items]
        self._by_size = sorted(items, key=_size)

    def around(self, item: Item) -> list[Item]:
        """The settled figures on each side of one, in the output's order."""
        place = bisect_left(self._starts, item.figure.start)
        near = self.items[max(place - _AROUND, 0) : place + _AROUND]
        return [other for other in near if other is not item and other.is_settled and other.figure.value != item.gives]

    def derived_like(self, item: Item) -> list[Item]:
        """The derived figures of about the same size."""
        size = abs(item.figure.value)
        place = bisect_left(self._by_size, size, key=_size)
        return [other for other in self._by_size[max(place - _NEAR, 0) : place + 2 * _NEAR] if other.formula]

    def beside(self, item: Item) -> list[Item]:
        """Those of its paragraph or row: its own sentence first, then the nearest, earlier before later."""
        own = item.claim.mention.statement

        def distance(other: Item) -> tuple[bool, int]:
            gap = other.figure.start - item.figure.start
            return other.claim.mention.statement != own, gap * 2 if gap > 0 else -gap

        line = [other for other in self.around(item) if other.claim.mention.statement.line == own.line]
        return sorted(line, key=distance)[:_NEAR]

    def column(self, item: Item) -> list[Item]:
        """The settled figures of its kind in its table column, or one from each other line of its list."""
        own = item.claim.mention.statement
        lines = {}
        for other in self.around(item):
            theirs = other.claim.mention.statement
            together = (
                theirs.block == own.block if own.in_table else (theirs.lead, theirs.heading) == (own.lead, own.heading)
            )
            if (
                together
                and theirs.place == own.place
                and theirs.line != own.line
                and other.figure.kind == item.figure.kind
            ):
                lines.setdefault(theirs.line, other)
        return list(lines.values())
