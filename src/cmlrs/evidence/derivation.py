"""Explain a figure that no source prints as a simple result of closely related figures.

Enough formulas would explain any number. So the wording must ask for the operation, the operands must be beside the
figure or named by it, and the fewer digits it has, the fewer formulas are tried.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import combinations, permutations

from cmlrs.evidence import formulas, periods
from cmlrs.evidence.comparison import bounds, rounds_to
from cmlrs.evidence.conversion import Rate, conversions
from cmlrs.evidence.formulas import Formula, Operand, operand_of
from cmlrs.evidence.ledger import Item, Ledger
from cmlrs.evidence.readings import Reading, reading_of
from cmlrs.evidence.related import Related
from cmlrs.evidence.terms import stems
from cmlrs.evidence.units import same_currency

_CUES = {
    "sum": r"total|combin|together|\bsum|aggregat|overall|\bplus\b|in all\b|includ|compris|consist|bring|between them|all[ -]in|cumulat|fully|across|liquidity",
    "difference": r"\bnet\b|\bless\b|minus|\bafter\b|exclud|\bex-|remain|\brest\b|leav|differen|\bgap\b|exce[se]|spread|headroom|more than|\bthan\b|above|below|working capital|free cash|short of|undrawn|available",
    "change": r"chang|grow|grew|increas|decreas|declin|\bros[e]\b|\bris(?:e|ing)|\bf[ae]ll|drop|\bup\b|\bdown\b|higher|lower|\byoy\b|y/y|year.o(?:n|ver).year|premium|discount|varian|delta|Δ|improv|widen|narrow|expan|contract|compress|above|below|reduc|jump|slip|climb|shr[ai]nk|swing|swung|\bvs\b|upside",
    "mean": r"averag|\bmean\b|mid-?point|\bavg",
    "compound": r"cagr|compound|annuali[sz]ed",
    "per": r"\bper\b|\beach\b|\ba (?:share|store|unit|year)\b|/share|implie|averag|convers",
    "product": r"\bat\b|@|\bper\b|gross|proceeds|valu|worth|implie|cap\b|annual|a year|interest|coupon|cost|rais|total|equal|would|%",
    "ratio": r"ratio|times|multiple|cover|leverage|turn|/",
}
_CUE_PATTERNS = {name: re.compile(pattern) for name, pattern in _CUES.items()}
_CHANCE = 0.05  # that the formulas tried explain a wrong figure, roughly
_FEWEST, _MOST = 4, 150  # formulas tried
_REACH = 90  # characters on each side of a figure in which its wording is read


def derive(item: Item, text: str, ledger: Ledger, rates: list[Rate]) -> Formula | None:
    figure = item.figure
    if not figure.is_quantity or not figure.value:
        return None
    low, high = bounds(figure)
    allowed = min(max(_CHANCE * 2 * abs(figure.value) / (high - low), _FEWEST), _MOST)
    tried = set()
    for formula in _Derivation(item, text, ledger, rates).formulas():
        if formula.values and _agrees(formula, item):
            return formula
        tried.update(float(f"{abs(value):.3g}") for value in formula.values[:1] if low / 4 < abs(value) < high * 4)
        if len(tried) >= allowed:
            break
    return None


def _agrees(formula: Formula, item: Item) -> bool:
    sign = item.claim.mention.sign if item.claim.mention.move or item.figure.value < 0 else 0
    sign = sign or (1 if item.claim.mention.is_alone and not item.figure.bracketed else 0)
    if formula.is_directed and sign * formula.values[0] < 0:
        return False
    return any(rounds_to(value, item.figure) for value in formula.values)


class _Derivation:
    def __init__(self, item: Item, text: str, ledger: Ledger, rates: list[Rate]) -> None:
        self.item, self.figure, self.ledger, self.rates = item, item.figure, ledger, rates
        own = self.statement = item.claim.mention.statement
        self.text = text
        sentence = text[max(own.start, self.figure.start - _REACH * 2) : min(own.end, self.figure.end + _REACH)]
        sign = text[self.figure.start - 1 : self.figure.start + 1]
        self.wording = (
            f"{own.row} {own.column} {own.lead} {sentence} {'change' * (not set(sign).isdisjoint('+-−'))}".lower()
        )
        self.beside = ledger.beside(item)
        self.related = Related(item.claim, periods.years_in(f"{own.row} {own.column} {sentence}"))

    def asks(self, cue: str) -> bool:
        return _CUE_PATTERNS[cue].search(self.wording) is not None

    def formulas(self) -> Iterator[Formula]:
        kind = self.figure.kind
        if kind == "duration":
            yield from self._spans()
        elif kind == "percent":
            yield from self._points() if self.figure.points else self._percentages()
        elif kind == "multiple":
            yield from (formulas.ratio(*pair) for pair in self._fractions())
        else:
            yield from self._amounts()

    @cached_property
    def _sizes(self) -> list[Item]:
        return [other for other in self.beside if other.figure.kind in ("amount", "number")]

    def _like(self, items: Sequence[Item]) -> list[Item]:
        """Those that can be added to give the figure."""
        kinds = (self.figure.kind, "amount", "number") if self.figure.kind == "number" else (self.figure.kind,)
        return [
            other
            for other in items
            if other.figure.kind in kinds and same_currency(other.figure.currency, self.figure.currency)
        ]

    def _readings(self, items: Sequence[Item], percent: bool) -> Iterator[Reading]:
        """The source's figures behind the nearest stated ones, then those that the label names."""
        yield from (other.support.match.reading for other in items[:2] if other.support.match and not other.formula)
        yield from (
            each
            for each in self.related.named
            if (each.kinds[0] == "percent") == percent or (percent and "percent" in each.kinds)
        )

    def _steps(self, items: list[Item], percent: bool = False) -> Iterator[tuple[Operand, Operand, bool]]:
        """Pairs of a later and an earlier value of one thing, and whether their order is certain."""
        for one, other in combinations(items[:5], 2):
            if one.figure.kind == other.figure.kind and same_currency(one.figure.currency, other.figure.currency):
                first, second = sorted((one, other), key=lambda each: each.figure.start)
                order = self._order(first, second)
                new, old = (second, first) if order < 0 else (first, second)
                yield new.operand, old.operand, order != 0
                if not order:
                    yield old.operand, new.operand, False
        for reading in self._readings(items, percent):
            for later, earlier in self.related.steps(reading):
                is_dated = later.mention.years != earlier.mention.years
                new_value, old_value = operand_of(later), operand_of(earlier)
                if later.value < 0 and earlier.value < 0:
                    is_dated = False  # A cost in brackets "rises" as it gets more negative.
                yield new_value, old_value, is_dated
        column = self.ledger.column(self.item)[-2:] if not self.statement.in_table else []
        yield from ((one.operand, other.operand, False) for one, other in permutations(column, 2))

    def _order(self, first: Item, second: Item) -> int:
        """1 if the first is the later of the two, -1 if the second is, and 0 if nothing says."""
        if first.operand.value < 0 and second.operand.value < 0:
            return 0
        years = [max(each.claim.mention.years, default=0) for each in (first, second)]
        if all(years) and years[0] != years[1]:
            return 1 if years[0] > years[1] else -1
        compared = [periods.is_comparison(self.text, 0, each.figure.start) for each in (first, second)]
        return compared[1] - compared[0]

    def _fractions(self) -> Iterator[tuple[Operand, Operand]]:
        """Parts and wholes: stated beside the figure, stated as a total nearby, or named in the source."""
        sizes = self._sizes
        for part in sizes[:2]:
            label = self.item.claim.mention.label | self.item.claim.mention.around
            wholes = [
                other
                for other in self.ledger.around(self.item)
                if other.figure.kind == part.figure.kind and other is not part
            ]
            wholes = [
                other
                for other in wholes
                if "total" in other.claim.mention.name
                or not label.isdisjoint(other.claim.mention.name - part.claim.mention.name)
                or other.claim.mention.name <= _REVENUE
            ]
            wholes.sort(key=lambda other: abs(other.figure.start - self.figure.start))
            column = self.ledger.column(part)
            own = [other for other in sizes if other is not part]
            if part.support.match and not part.formula:
                reading = part.support.match.reading
                bases = [*self.related.in_column(reading)[:2], *self.related.bases(reading)]
            else:
                bases = []
            operands = [
                *(each.operand for each in [*own[:2], *wholes[:3]]),
                *map(operand_of, bases),
                *(each.operand for each in own[2:]),
            ]
            for parts in (column, self._like_in_sentence(part)):
                if parts:
                    operands.append(
                        formulas.as_operand(
                            formulas.total([each.operand for each in sorted([part, *parts], key=_position)])
                        )
                    )
            yield from ((part.operand, whole) for whole in operands)
        if self.statement.in_table:
            yield from self._column_fractions()
        for reading in self.related.named:
            for other in (
                *self.related.in_column(reading)[:3],
                *self.related.bases(reading),
                *self.related.named_besides(reading),
            ):
                if reading.kinds[0] != "percent" and other.kinds[0] != "percent":
                    pair = operand_of(reading), operand_of(other)
                    yield pair
                    yield pair[::-1]
                    yield from ((pair[0], each.operand) for each in sizes[:1])
        for reading in self.related.named:
            row = reading.source.layout.in_line(reading.start) if reading.mention.statement.in_table else []
            totals = [each for cell in row if "total" in cell.column.lower() for each in reading.source.mentions(cell)]
            yield from ((operand_of(reading), operand_of(reading_of(reading.source, each))) for each in totals[:1])

    def _column_fractions(self) -> Iterator[tuple[Operand, Operand]]:
        """A row of margins under the rows that they are made from."""
        above = [
            other
            for other in self.ledger.around(self.item)
            if other.figure.kind in ("amount", "number") and other.figure.start < self.figure.start
        ]
        column = [
            other
            for other in above
            if (other.claim.mention.statement.block, other.claim.mention.statement.place)
            == (self.statement.block, self.statement.place)
        ]
        label = self.item.claim.mention.name
        parts = [other for other in column if not label.isdisjoint(other.claim.mention.name)] or column[-1:]
        yield from (
            (part.operand, whole.operand)
            for part in reversed(parts)
            for whole in (*column[:1], *parts)
            if whole is not part
        )

    def _like_in_sentence(self, part: Item) -> list[Item]:
        same = [other for other in self._sizes if other is not part and other.figure.kind == part.figure.kind]
        return [other for other in same if other.claim.mention.statement == part.claim.mention.statement]

    def _percentages(self) -> Iterator[Formula]:
        mention = self.item.claim.mention
        is_change = self.asks("change") and (bool(mention.move) or not _SHARE_OF.match(self.text, self.figure.end))
        if self.asks("compound"):
            for new, old, _ in self._steps(self._sizes):
                yield from (formulas.growth_rate(new, old, years) for years in self._year_gaps(new, old))
        changes = (formulas.change(new, old)._replace(is_directed=sure) for new, old, sure in self._steps(self._sizes))
        shares = (formulas.share(*pair) for pair in self._fractions())
        if is_change and (mention.move or "margin" not in self.wording):
            yield from changes
        if not mention.move:
            yield from (
                each for each in shares if each.values and (abs(each.values[0]) <= 100 or self.figure.value > 100)
            )
            yield from changes if is_change else ()
        yield from self._combinations(self._like(self.beside), percent=True)
        yield from self._points() if is_change else ()
        for other in self._like(self.beside)[:1] if self.asks("difference") or self.asks("change") else ():
            yield formulas.difference(_HUNDRED, other.operand)

    def _year_gaps(self, new: Operand, old: Operand) -> list[int]:
        years = [max(each.reading.mention.years, default=0) if each.reading else 0 for each in (new, old)]
        return [abs(years[0] - years[1])] if all(years) and years[0] != years[1] else [2, 3, 4, 5]

    def _points(self) -> Iterator[Formula]:
        rates = [other for other in self.beside if other.figure.kind == "percent"]
        for new, old, sure in self._steps(rates, percent=True):
            yield formulas.difference(new, old)._replace(is_directed=sure)
        for part in self.related.named if "margin" in self.wording else ():
            for base in self.related.bases(part)[:1]:
                for parts, bases in zip(self.related.steps(part), self.related.steps(base), strict=False):
                    margins = (
                        formulas.share(operand_of(top), operand_of(bottom))
                        for top, bottom in zip(parts, bases, strict=True)
                    )
                    yield formulas.difference(*(formulas.as_operand(each) for each in margins if each.values))

    def _amounts(self) -> Iterator[Formula]:
        if self.rates and self.figure.currency:
            around = [
                other
                for other in self.ledger.around(self.item)
                if other.claim.scope.sources == self.item.claim.scope.sources
            ]
            stated = (
                other.operand
                for other in (
                    *self.beside,
                    *sorted(around, key=lambda other: abs(other.figure.start - self.figure.start)),
                )
            )
            yield from conversions(self.figure, stated, self.rates)
            yield from conversions(self.figure, map(operand_of, self.related.named), self.rates)
        like = self._like(self.beside)
        yield from self._combinations(like, percent=False)
        if self.asks("change") or self.asks("difference"):
            for new, old, sure in self._steps(like):
                if same_currency(new.currency, self.figure.currency):
                    yield formulas.difference(new, old)._replace(is_directed=sure and self.asks("change"))
        factors = [
            other.operand for other in self.beside if other.figure.is_quantity and other.figure.kind != "duration"
        ][:5]
        if self.asks("product"):
            pairs = (
                pair
                for pair in combinations(factors, 2)
                if [each.kind for each in pair].count("amount") == (self.figure.kind == "amount")
            )
            yield from (
                formulas.product(*pair)
                for pair in pairs
                if all(same_currency(each.currency, self.figure.currency) for each in pair)
            )
        if self.asks("per") or (self.figure.kind == "number" and self.asks("ratio")):
            yield from (formulas.ratio(*pair) for pair in self._fractions())

    def _combinations(self, like: list[Item], percent: bool) -> Iterator[Formula]:
        """Sums, means and remainders of whole lists. Leaving out a member of the list is a mistake, not a formula."""
        asks_sum, asks_mean, asks_rest = self.asks("sum"), self.asks("mean"), self.asks("difference")
        for parts in self._lists(
            like, percent, from_source=asks_sum or asks_mean or asks_rest or " and " in self.wording
        ):
            if asks_mean:
                yield formulas.mean(parts)
            if asks_sum or not (percent or asks_mean):
                yield formulas.total(parts)
            if asks_rest:
                largest = max(parts, key=lambda each: abs(each.value))
                yield formulas.difference(_size(largest), *(_size(each) for each in parts if each is not largest))
            if percent and asks_rest:
                yield formulas.difference(_HUNDRED, *parts)

    def _lists(self, like: list[Item], percent: bool, from_source: bool) -> Iterator[list[Operand]]:
        ordered = sorted(like, key=_position)
        sentence = [other for other in ordered if other.claim.mention.statement == self.statement]
        column = self.ledger.column(self.item)
        above = [other for other in column if other.figure.start < self.figure.start]
        last_total = max(
            (place for place, other in enumerate(above) if "total" in other.claim.mention.name), default=-1
        )
        earlier = [other for other in self.ledger.around(self.item) if other.figure.start < self.statement.start]
        previous = [
            other
            for other in self._like(earlier)
            if other.claim.mention.statement == earlier[-1].claim.mention.statement
        ]
        groups = [
            [other for other in sentence if other.figure.start < self.figure.start],
            [other for other in sentence if other.figure.start > self.figure.start],
            sentence,
            *([] if len(sentence) > 1 else [ordered, previous, [*previous, *sentence]]),
            *(
                [above[last_total + 1 :], above, column[len(above) :], above[max(last_total, 0) :]]
                if from_source
                else []
            ),
        ]
        for group in groups:
            plain = [other for other in group if not other.claim.mention.move and not _is_per_unit(other, self.item)]
            yield from ([other.operand for other in each] for each in (plain,) if len(each) > 1)
        for reading in self._readings(like, percent) if from_source else ():
            if same_currency(reading.currency, self.figure.currency):
                yield from self._source_lists(reading)

    def _source_lists(self, reading: Reading) -> Iterator[list[Operand]]:
        series = self.related.over_time(reading)
        named = [each for each in series if not self.related.years.isdisjoint(each.mention.years)]
        column = sorted([reading, *self.related.in_column(reading)], key=lambda each: each.start)
        groups = [named] if len(named) > 1 else [series, *map(list, self.related.steps(reading))]
        if len(named) == 2 and len(series) > 2:
            groups.append(series[series.index(named[0]) : series.index(named[1]) + 1])
        groups += [column, *([reading, other] for other in column if other is not reading and len(column) > 2)]
        groups += [[reading, other] for other in self.related.named_besides(reading)[:2]]
        yield from (list(map(operand_of, group)) for group in groups if len(group) > 1)

    def _spans(self) -> Iterator[Formula]:
        """The time between a date beside the figure and another date in the output."""
        dates = [other for other in self.ledger.around(self.item) if other.figure.kind in ("date", "year")]
        near = [other for other in self.beside if other.figure.kind in ("date", "year")][:3] or dates[:4]
        for one in near:
            for other in dates:
                days = _day(one), _day(other)
                if days[0] and days[1] and days[0] != days[1]:
                    late, early = (one, other) if days[0] > days[1] else (other, one)
                    length = float(abs((days[0] - days[1]).days))
                    yield Formula(f"{late.figure.text} − {early.figure.text}", (length,), (late.operand, early.operand))


_SHARE_OF = re.compile(r"\s+of\s")
_HUNDRED = Operand(100.0, 100.0, "100%", "percent")
_REVENUE = stems("revenue total net")


def _position(item: Item) -> int:
    return item.figure.start


def _size(operand: Operand) -> Operand:
    return operand._replace(value=abs(operand.value), shown=abs(operand.shown))


def _is_per_unit(other: Item, item: Item) -> bool:
    """A price per share, say, in a list of amounts."""
    return abs(other.figure.value) * 1e5 < abs(item.figure.value)


def _day(item: Item) -> date | None:
    try:
        year, month, day = item.figure.days[0] if item.figure.days else (int(item.figure.value), 0, 0)
        return date(year, month or 7, day or 1)
    except ValueError:
        return None
