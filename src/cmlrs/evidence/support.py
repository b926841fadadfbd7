"""Whether a source gives a stated figure, under the stated label and period and in the cited place."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from typing import Literal, NamedTuple

from cmlrs.evidence import numerals, periods
from cmlrs.evidence.comparison import bounds, significant_step
from cmlrs.evidence.figures import DAYS, Figure
from cmlrs.evidence.labels import Label
from cmlrs.evidence.mentions import Mention
from cmlrs.evidence.readings import Match, Reading, can_be, match, reading_of
from cmlrs.evidence.scope import Scope
from cmlrs.evidence.source import Source
from cmlrs.evidence.statements import Statement

Fault = Literal["page", "document", "period", "label", "currency", "scale", "sign", "chance", "absent"]

_EXAMINED = 24  # occurrences of a value that are read, of those with most of the label
_CONTESTED = 4  # and of these, how many are weighed against rivals
_RIVAL_SEGMENTS = 8
_ROWS_AROUND = 40
_LIKELY_BY_CHANCE = 0.25  # expected coincidences at which a match needs its label


class Claim(NamedTuple):
    mention: Mention
    figure: Figure  # with the units of its table
    scope: Scope
    as_printed: bool = False  # whether it may leave out its table's scale
    is_fiscal: bool = False  # whether its years are fiscal ones, and not part of a date


class Support(NamedTuple):
    fault: Fault | None
    match: Match | None = None  # the source's figure that has the stated value
    rival: Reading | None = None  # the source's figure that has the stated label
    is_firm: bool = False  # whether the label, and not only the value, was recognised
    is_coincidence: bool = False  # whether the value could well agree by chance

    @property
    def invites_formula(self) -> bool:
        """Whether arithmetic could explain the figure better than the source's like value does."""
        return self.fault is not None or self.is_coincidence


class Search:
    """Everything that one source says about one claim."""

    def __init__(self, claim: Claim, source: Source) -> None:
        self.claim, self.source = claim, source
        self.label = Label(claim.mention, source)

    def matches(self) -> Iterator[Match]:
        """The occurrences of the stated value, those in the cited place and with most of the label first."""
        positions = _positions(self.claim.figure, self.source)
        if len(positions) > 1:
            positions = nlargest(_EXAMINED, positions, key=self._promise)
        for position in positions:
            if (mention := self.source.mention_at(position)) and (
                found := self._match(reading_of(self.source, mention))
            ):
                yield found

    def _promise(self, position: int) -> tuple[bool, float]:
        figure, text = self.claim.figure, self.source.text
        digits = figure.text.strip("$€£()%")[:8]
        alike = (figure.kind == "percent") == ("%" in text[position : position + 9])
        bonus = 0.6 * alike + 0.3 * text.startswith(digits, position)
        return self.claim.scope.holds(self.source, position), self.label.overlap(
            self.source.segment_at(position)
        ) + bonus

    def _match(self, reading: Reading) -> Match | None:
        return match(self.claim.figure, self.claim.mention.sign, reading, self.claim.as_printed)

    def is_plainly(self, found: Match) -> bool:
        """Whether a match has all of the label and nothing against it, so that no rival could be preferred."""
        held = found.reading.mention
        if self._other_period(held) or self.label.contradicts(held):
            return False
        fit = self.label.fit(held)
        return fit.recall > 0.86 and (fit.precision > 0.5 or not held.is_alone)

    def weigh(self, found: Match) -> Support:
        held = found.reading.mention
        fit = self.label.fit(held)
        rivals = (
            [*self._others(neighbours(self.source, held)), *self.namesakes]
            if self.label.own or self.claim.mention.years
            else []
        )
        if self._other_period(held):
            dated = [rival for rival in rivals if self._is_same_item(rival.mention, held)]
            if dated or (self.claim.mention.is_dated and periods.years_in(held.statement.column)):
                return Support("period", found, dated[0] if dated else None)
        preferred = [
            rival
            for rival in rivals
            if self.label.own and not self._other_period(rival.mention) and self.label.prefers(rival.mention, held)
        ]
        if preferred:
            return Support("label", found, max(preferred, key=self._closeness), False, self._is_chancy(found))
        if fit.recall >= 0.5:
            return Support(None, found, None, True)
        is_chancy = self._is_chancy(found)
        is_foreign = is_chancy and bool(self.claim.mention.label) and fit.score < 0.2
        return Support("chance" if is_foreign else None, found, None, False, is_chancy)

    def _is_chancy(self, found: Match) -> bool:
        return self._coincidences(found) > _LIKELY_BY_CHANCE

    def _other_period(self, mention: Mention) -> bool:
        stated = self.claim.mention.years
        return bool(stated and mention.years) and stated.isdisjoint(self._years_of(mention))

    def _years_of(self, mention: Mention) -> periods.Years:
        """A fiscal year need not be named after the calendar year in which a period ends."""
        years = mention.years | periods.years_in(mention.statement.row)
        if self.claim.is_fiscal and periods.is_day(mention.statement.column):
            return frozenset(year + self.source.fiscal_offset for year in years)
        return years

    def _is_same_item(self, rival: Mention, held: Mention) -> bool:
        """Whether `rival` is the same line item in the stated period."""
        shared = len(rival.name & held.name) / (len(rival.name | held.name) or 1)
        dated = not self.claim.mention.years.isdisjoint(rival.years)
        return dated and shared >= 0.6 and self.label.fit(rival).recall >= self.label.fit(held).recall - 0.1

    def _others(self, mentions: Iterator[Mention]) -> Iterator[Reading]:
        """Those that could have been meant, but have another value."""
        stated = self.claim.figure
        for mention in mentions:
            if mention.figure.is_quantity == stated.is_quantity:
                reading = reading_of(self.source, mention)
                if _is_like(stated, reading) and not ((found := self._match(reading)) and not found.conflict):
                    yield reading

    @cached_property
    def namesakes(self) -> list[Reading]:
        """The figures of other values in the rows and sentences that have most of the label."""
        statements = self.source.statements_in(self.label.best_segments(_RIVAL_SEGMENTS))
        return list(self._others(mention for statement in statements for mention in self.source.mentions(statement)))

    def nearest(self) -> tuple[tuple[float, ...], Reading] | None:
        found = [
            (self._closeness(rival), rival) for rival in self.namesakes if self.label.fit(rival.mention).recall >= 0.3
        ]
        return max(found, key=lambda pair: pair[0], default=None)

    def _closeness(self, rival: Reading) -> tuple[float, ...]:
        fit, stated = self.label.fit(rival.mention), abs(self.claim.figure.value)
        gap = abs(abs(rival.value) - stated) / (max(abs(rival.value), stated) or 1)
        fits = fit.recall + fit.precision / 4 - gap / 4 - self.label.contradicts(rival.mention) / 2
        cited = self.claim.scope.holds(self.source, rival.start)
        return (fits + cited / 4 - self._other_period(rival.mention) / 2,)

    def _coincidences(self, found: Match) -> float:
        """How many of the source's numbers one would expect to agree with a figure made up at this precision."""
        figure = self.claim.figure
        if not figure.is_quantity or not figure.value:
            return 0.0
        size = abs(figure.value) / (figure.scale or 1.0 if figure.kind in ("percent", "duration") else 1.0)
        around = len(self.source.numbers_between(size * 0.8, size * 1.25))
        step = significant_step(figure) if found.is_exact else figure.step
        spans = [place.span for place in self.claim.scope.spans if place.span and place.source is self.source]
        cited = sum(end - start for start, end in spans) / len(self.source.text) if spans else 1.0
        return around * step / (0.45 * abs(figure.value)) * min(cited, 1.0) * (0.1 if found.is_exact else 0.3)


def support_for(claim: Claim, sources: Sequence[Source]) -> Support:
    """The cited sources are searched first, and the others only to say where the figure really is."""
    searches = {source: Search(claim, source) for source in claim.scope.sources}
    found: list[tuple[Search, Match]] = []
    for search in searches.values():
        for each in search.matches():
            if not each.conflict and claim.scope.holds(search.source, each.reading.start) and search.is_plainly(each):
                return Support(None, each, None, True)
            found.append((search, each))
    cited = [(search, each) for search, each in found if claim.scope.holds(search.source, each.reading.start)]
    best = _best(cited)
    if best and best.fault is None:
        return best
    elsewhere = _best([pair for pair in found if pair not in cited])
    if elsewhere and elsewhere.fault is None:
        return elsewhere._replace(fault="page")
    if fault := _first(best, elsewhere, _conflicting(found)):
        return fault
    others = (Search(claim, source) for source in sources if source not in searches)
    foreign = _best([(search, each) for search in others for each in search.matches()])
    if foreign and foreign.fault is None:
        return foreign._replace(fault="document")
    nearest = max(
        filter(None, (search.nearest() for search in searches.values())), key=lambda pair: pair[0], default=None
    )
    return Support("absent", None, nearest[1] if nearest else None)


def _first(*supports: Support | None) -> Support | None:
    """The fault that says most: a coincidence explains least."""
    order = ("period", "scale", "currency", "sign", "label")
    faults = [support for support in supports if support and support.fault in order]
    return min(faults, key=lambda support: order.index(support.fault or ""), default=None)


def _best(found: list[tuple[Search, Match]]) -> Support | None:
    clean = [(search, each) for search, each in found if not each.conflict]
    first = None
    for search, each in nlargest(_CONTESTED, clean, key=_strength):
        support = search.weigh(each)
        if support.fault is None and (first is None or first.fault == "chance" or support.is_firm):
            return support
        first = first or support
    return first


def _strength(pair: tuple[Search, Match]) -> float:
    search, found = pair
    held = found.reading.mention
    fit = search.label.fit(held)
    return (
        fit.score
        + fit.precision / 4
        + found.is_exact / 10
        - (search._other_period(held) + search.label.contradicts(held)) / 2
    )


def _conflicting(found: list[tuple[Search, Match]]) -> Support | None:
    """The same digits in another scale, currency or sign, unless that looks like a coincidence."""
    for search, each in sorted((pair for pair in found if pair[1].conflict), key=_strength, reverse=True)[:1]:
        if search.label.fit(each.reading.mention).recall >= 0.5 or search._coincidences(each) < _LIKELY_BY_CHANCE:
            return Support(each.conflict, each)
    return None


def _is_like(stated: Figure, reading: Reading) -> bool:
    """Whether a source's figure is plainly of the stated kind."""
    if stated.kind in ("percent", "multiple", "duration"):
        return reading.kinds[0] == stated.kind or (
            reading.mention.is_alone and can_be(stated, reading) and reading.currency is None and reading.scales[0] == 1
        )
    if stated.kind == "number":
        return reading.kinds[0] == "number" or (reading.mention.is_alone and reading.kinds[0] == "amount")
    return can_be(stated, reading) and reading.kinds[0] != "percent"


def neighbours(source: Source, mention: Mention) -> Iterator[Mention]:
    """The other figures of its row or paragraph, and of its column."""
    statement = mention.statement
    line = source.layout.in_line(statement.start)
    near = [other for other in line if abs(other.start - statement.start) < 1200] if len(line) < 200 else [statement]
    for other in (*near, *column_of(source, statement)):
        yield from (each for each in source.mentions(other) if each is not mention)


def column_of(source: Source, cell: Statement) -> Iterator[Statement]:
    """The other cells of a column, from the top."""
    for row in source.layout.rows_around(cell, _ROWS_AROUND) if cell.place else ():
        if cell.place is not None and row.line != cell.line and cell.place < len(row.cells) and row.texts[cell.place]:
            yield from filter(None, [source.layout.at(row.cells[cell.place][0])])


def _positions(figure: Figure, source: Source) -> list[int]:
    if figure.kind == "date":
        return [position for day in figure.days for position in source.dates_like(day)]
    if figure.kind == "code":
        return [start for start, _ in source.find_words(figure.text.lower().split(), _EXAMINED)] or [
            at for at in source.find(figure.text.lower())
        ]
    low, high = bounds(figure) if figure.is_quantity else (figure.value, figure.value)
    sizes = [1.0]
    if figure.kind == "duration":
        sizes = list(dict.fromkeys(DAYS.values()))
    elif figure.kind == "percent" or (figure.scale or 1) < 1 or (figure.kind in ("number", "amount") and high < 2):
        sizes += [0.01]
    positions = [at for size in sizes for found in source.numbers_between(low / size, high / size) for at in found]
    for size in sizes if figure.kind == "duration" else [figure.scale if (figure.scale or 1) > 1 else 1.0]:
        number = round(abs(figure.value) / (size or 1))
        if low <= number * (size or 1) <= high and (word := numerals.first_word(number)):
            positions += [at + 1 for at in source.find(f" {word} ")]
    return positions
