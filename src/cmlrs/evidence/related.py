"""The source's figures that a statement names without repeating: the rows behind "revenue grew 12%"."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from cmlrs.evidence import periods
from cmlrs.evidence.labels import Label
from cmlrs.evidence.mentions import Mention
from cmlrs.evidence.readings import Reading, reading_of
from cmlrs.evidence.source import Source
from cmlrs.evidence.support import Claim, column_of
from cmlrs.evidence.terms import Terms, stems, terms

_OPERATIONS = stems("change average margin ratio total stock rate mix proportion cagr compound annual")
_SLIGHT = stems("total net")
_BASES = stems("total revenue")
_SEGMENTS = 10
_ROWS = 3


class Related:
    def __init__(self, claim: Claim, years: periods.Years) -> None:
        """`years` are all those that the statement names."""
        self._claim, self.years = claim, years
        mention = claim.mention
        self._said = mention.label | mention.around | mention.setting
        self._wanted = (mention.label - _OPERATIONS) or (mention.around - _OPERATIONS) or mention.label

    @cached_property
    def named(self) -> list[Reading]:
        """One figure of each line item that the label names best, in the stated period."""
        return self._look_up(self._wanted)

    def named_besides(self, reading: Reading) -> list[Reading]:
        """Likewise for the words of the statement that this figure does not account for."""
        mention = self._claim.mention
        rest = (mention.label | mention.around) - _OPERATIONS - reading.mention.name
        return self._look_up(rest) if rest else []

    def _look_up(self, wanted: Terms) -> list[Reading]:
        ranked: list[tuple[float, Reading]] = []
        for source in self._claim.scope.sources:
            label = Label(replace(self._claim.mention, label=wanted), source)
            seen = set()
            for statement in source.statements_in(label.best_segments(_SEGMENTS)):
                for mention in source.mentions(statement):
                    key = statement.line, mention.name, terms(statement.column)
                    if (
                        mention.figure.is_quantity
                        and key not in seen
                        and self._is_named(mention, wanted)
                        and self._in_period(mention)
                    ):
                        seen.add(key)
                        fit = label.fit(mention)
                        merit = fit.score + fit.precision + mention.is_alone / 2 - label.contradicts(mention)
                        ranked.append((merit, reading_of(source, mention)))
        ranked.sort(key=lambda pair: -pair[0])
        best = {
            (reading.value, reading.kinds[0]): reading
            for merit, reading in reversed(ranked)
            if merit >= ranked[0][0] - 0.45
        }
        order = {id(reading): place for place, (_, reading) in enumerate(ranked)}
        return sorted(best.values(), key=lambda reading: order[id(reading)])[:_ROWS]

    def _is_named(self, mention: Mention, wanted: Terms) -> bool:
        name = mention.name - _SLIGHT or (mention.name | mention.around)
        is_change = "chang" in mention.label
        return (
            not is_change
            and not wanted.isdisjoint(mention.label | mention.around)
            and len(name & self._said) >= 0.5 * len(name) > 0
        )

    def _in_period(self, mention: Mention) -> bool:
        stated = self._claim.mention.years or self.years
        if not stated or not mention.years or self._claim.is_fiscal and periods.is_day(mention.statement.column):
            return True
        return max(stated) in mention.years

    def over_time(self, reading: Reading) -> list[Reading]:
        """The same line item in each period, the latest first."""
        mention, source = reading.mention, reading.source
        line = source.layout.in_line(mention.statement.start) if mention.statement.in_table else [mention.statement]
        column = terms(mention.statement.column)
        same = [
            reading_of(source, other)
            for statement in line
            for other in source.mentions(statement)
            if other.figure.is_quantity
            and terms(statement.column) == column
            and (other.name == mention.name or not statement.in_table)
        ]
        same = [
            other
            for other in same
            if (other.kinds[0] == "percent") == (reading.kinds[0] == "percent") and not other.mention.move
        ]
        return sorted(same, key=lambda other: -max(other.mention.years, default=0))

    def steps(self, reading: Reading) -> Iterator[tuple[Reading, Reading]]:
        """The later and earlier figure of each comparison that the statement could mean."""
        series = self.over_time(reading)
        named = [other for other in series if not self.years.isdisjoint(other.mention.years)]
        if len(self.years) > 1 and len(named) > 1:
            yield from [(named[0], named[-1]), *pairwise(named)]
            return
        pairs = list(pairwise(series))
        yield from [pair for pair in pairs if pair[0].start == reading.start] or pairs[-1:]

    def in_column(self, reading: Reading) -> list[Reading]:
        """The other figures of its column that the statement names."""
        column = _column(reading.source, reading.mention)
        return [
            other
            for other in column
            if (name := other.mention.name - _SLIGHT) and len(name & self._said) > 0.6 * len(name)
        ]

    def bases(self, reading: Reading) -> list[Reading]:
        """What a figure is most likely to be given as a share of: the totals below it, or revenue."""
        column = [other for other in _column(reading.source, reading.mention) if other.kinds[0] != "percent"]
        below = [other for other in column if other.start > reading.start and "total" in other.mention.name]
        revenue = [other for other in column if other.mention.name and other.mention.name - _SLIGHT == _BASES - _SLIGHT]
        return [*revenue[-1:], *below[:1], *below[-1:], *below[1:2]]


def _column(source: Source, mention: Mention) -> list[Reading]:
    cells = (other for cell in column_of(source, mention.statement) for other in source.mentions(cell))
    return [reading_of(source, other) for other in cells if other.is_alone and other.figure.is_quantity]
