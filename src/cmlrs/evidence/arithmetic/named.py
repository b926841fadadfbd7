"""Compute what a draft's wording names, from the rows that it names. The wording alone chooses the formula."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from cmlrs.evidence.arithmetic import values
from cmlrs.evidence.arithmetic.series import Lookup, Series, Stated, combined, measure_named, of_row
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.facts.source_facts import facts_of
from cmlrs.evidence.match import rules
from cmlrs.evidence.match.search import Claim
from cmlrs.evidence.parse.words import SUBJECTS, stems, terms

_RATIOS = ("percent", "multiple", "duration")
_ANY = ("amount", *_RATIOS)
_AVERAGE = re.compile(r"(?i)\b(?:average[ds]?|mean)\b")
_COMPOUND = stems("cagr compound")
_MARGIN = re.compile(r"(?i)\bmargins?\b")
_OVER = re.compile(
    r"(?i)(?:calculated|defined) as (.+?) divided by (.+)|(?:ratio|proportion|percentage|share) of (.+?) (?:to"
    r"|over|in|out of|among) (.+)"
    r"|(.+?)(?: ?/ ?| divided by |[ -]to[ -](?=.*ratio))(.+)"
)
_TOTAL = re.compile(r"(?i)\b(?:total|sum|combined|altogether|together|cumulative)\b")
_BETWEEN = re.compile(r"(?i)(?:difference|gap|spread)(?: (?:in|of) (.+?))? between (.+?) and (.+)")
_OPERATION_WORDS = re.compile(
    r"(?i)\b(?:average[ds]?|mean|proportion|ratio|rate of|combined|altogether|net(?= (?:change|increase|decrease)))\b"
)
_SHARE_OF = re.compile(r"(?i)\bas an? (?:%|percent(?:age)?|share|proportion) of.*")
_PARTS = re.compile(r"(?i),? and |, | plus | \+ ")
_LESS = re.compile(r"(?i)(.+?) (?:less|minus|net of|excluding) (.+)")
_MIX = stems("mix split breakdown")
_REVENUE = stems("revenue")
_WHOLE = stems("total segment business mix whole")


def named_results(claim: Claim, anchors: Sequence[Fact], is_loose: bool = False) -> Iterator[Value]:
    """Each fair reading of the wording, the likeliest first.

    `anchors` are the source's facts for the figures that it hangs on, such as the $4m of "up 5% to $4m".
    """
    for source in claim.leading:
        lookup = Lookup(facts_of(source), claim.around, claim.fact.qualifiers, is_precise=is_loose)
        yield from _Calculation(claim, lookup).results([fact for fact in anchors if fact.source is source])


def from_stated(claim: Claim, stated: Sequence[Stated]) -> Iterator[Value]:
    """The same readings, with the draft's own supported figures for whichever operands it gives."""
    for source in claim.leading[:2] if stated else ():
        lookup = Lookup(facts_of(source), claim.around, claim.fact.qualifiers, stated=stated)
        yield from _Calculation(claim, lookup).results([])


def changes_in_rows(claim: Claim, anchors: Sequence[Fact]) -> Iterator[Value]:
    for anchor in anchors:
        if anchor.source and anchor.is_cell and (not claim.fact.figure.points or anchor.kinds[0] == "percent"):
            calculation = _Calculation(claim, Lookup(facts_of(anchor.source), claim.around, claim.fact.qualifiers))
            yield from calculation.changes(of_row(anchor, calculation.facts), anchor)


class _Calculation:
    def __init__(self, claim: Claim, lookup: Lookup) -> None:
        self.stated, self.lookup, self.facts = claim.fact, lookup, lookup.facts
        statement, self.sentence, self.around = claim.fact.statement, claim.sentence, claim.around
        self.words = f"{claim.fact.wording} {statement.column}" if statement.in_table else claim.fact.wording

    def results(self, anchors: list[Fact]) -> Iterator[Value]:
        stated = self.stated
        rows = [of_row(anchor, self.facts) for anchor in anchors]
        if between := _BETWEEN.search(self.words):
            left, right = (self._amounts(f"{between[1] or ''} {side}")[:3] for side in between.group(2, 3))
            yield from (
                value._replace(is_signed=False)
                for each in combined("-", left, right)
                for value in self._in_period(each)
            )
        if stated.is_change:
            for anchor, row in zip(anchors, rows, strict=True):
                if not stated.figure.points or anchor.kinds[0] == "percent":
                    yield from self.changes(row, anchor)
            for series in self._subject(rows) if not anchors or stated.figure.points or stated.share_of else ():
                yield from self.changes(series, None)
        elif not stated.figure.points and (stated.figure.kind != "amount" or self._is_compound()):
            subject = self._subject(rows)
            if _AVERAGE.search(self.words) and "weighted" not in self.words.lower():
                yield from filter(None, map(values.mean, self._over_years(subject)))
            elif stated.base and _TOTAL.search(self.words):
                yield from filter(None, map(values.total, self._over_years(subject)))
            yield from (value for series in subject for value in self._in_period(series) if value.is_worked)
            if _TOTAL.search(self.words) and not stated.base:
                yield from filter(None, (self._column_total(series) for series in subject[:3]))
                yield from filter(None, (self._row_total(series) for series in subject[:3]))

    def _is_compound(self) -> bool:
        """Whether an amount's wording names more than one row, or one row in more than one period."""
        is_over_time = _AVERAGE.search(self.words) or _TOTAL.search(self.words)
        return bool(
            is_over_time
            or _PARTS.search(self.words.strip(" ,"))
            or _LESS.search(self.words)
            or measure_named(self.words, ("amount",))
        )

    def _subject(self, anchored: list[Series]) -> list[Series]:
        """The quantity that the figure is, or is a change in."""
        stated, lookup, words, figure = self.stated, self.lookup, self.words, self.stated.figure
        is_ratio = figure.kind in _RATIOS or (figure.kind == "number" and not figure.scale and figure.step < 1)
        own = _SHARE_OF.sub("", words)
        measured = own.removesuffix(stated.share_of.strip()) if figure.kind == "multiple" else words
        if is_ratio and measure_named(measured, _RATIOS):
            return lookup.named(words, _RATIOS)
        if stated.share_of and not (stated.is_change and terms(stated.share_of) <= terms(own)):
            own = own.replace(f"of {stated.share_of.strip()}", "").removesuffix(stated.share_of.strip())
            parts = [*anchored, *self._amounts(own), *self._of_segment(stated.share_of, own)]
            rates = [each for each in lookup.rows(terms(own)) if each[0].kind == "percent"]
            return [*self._shares(parts, stated.share_of), *rates[:1]]
        if is_ratio and not stated.is_change and (over := _OVER.search(words)):
            top, bottom = filter(None, over.groups())
            return self._shares(self._amounts(top), bottom)
        if is_ratio and (figure.points or _MARGIN.search(words)):
            rows = lookup.named(words, _ANY)
            amounts = [each for each in (*anchored, *rows) if each[0].kind == "amount"]
            rates = [each for each in rows if each[0].kind == "percent"]
            own_sales = (combined("/", [each], self._sales_of(each), "percent") for each in anchored[:1])
            return [*rates, *chain.from_iterable(own_sales), *self._shares(amounts, "revenue")]
        if figure.kind == "multiple" and measure_named(self.sentence, _RATIOS):
            return lookup.named(self.sentence, _RATIOS)
        if figure.kind == "percent" and not stated.is_change and (anchored or not _MIX.isdisjoint(stated.frame)):
            parts = anchored or self._amounts(own)
            return [*self._shares(parts, "total"), *self._shares(parts, "revenue")]
        is_of_rows = stated.is_change or not is_ratio or _AVERAGE.search(words) or _TOTAL.search(words)
        return self._amounts(own) if is_of_rows else []

    def _of_segment(self, whole: str, own: str) -> list[Series]:
        """In "Europe is 30% of sales", the part is Europe's sales. The segment may have been named just before."""
        segments = [terms(own) - _WHOLE, *map(frozenset, self.facts.segments_in(self.around)[:2])]
        return [series for name in segments if name for series in self.lookup.rows(name | terms(whole) - _WHOLE)[:2]]

    def _sales_of(self, income: Series) -> list[Series]:
        """Where a row is named after a segment, that segment's revenue."""
        fact = income[0].fact
        is_a_segment = fact is not None and fact.is_cell and fact.name.isdisjoint(SUBJECTS)
        return self.lookup.rows(fact.name | _REVENUE)[:2] if fact and is_a_segment else []

    def _amounts(self, words: str) -> list[Series]:
        """A row or measure, or else the sum or difference of those that the words list."""
        lookup = self.lookup
        found = lookup.named(words, ("amount",))
        if (plain := _OPERATION_WORDS.sub("", words)) != words:
            words = plain
            found += [each for each in lookup.named(words, ("amount",)) if each not in found]
        if less := _LESS.search(words):
            left, right = filter(None, less.groups())
            found += combined("-", lookup.named(left, ("amount",))[:2], lookup.named(right, ("amount",))[:2])
        parts = [part for part in _PARTS.split(words) if any(self.facts.weights[term] > 0.8 for term in terms(part))]
        if 1 < len(parts) < 6:
            most = 5 if lookup.is_precise else 2
            summed = lookup.named(parts[0], ("amount",))[:most]
            for part in parts[1:]:
                summed = combined(
                    "+", summed, [each for each in lookup.named(part, ("amount",))[:most] if each not in summed]
                )
            found += summed
        return found

    def _shares(self, parts: list[Series], whole: str) -> list[Series]:
        """Each part over the whole that is named, or over the total of its own table."""
        kind = "percent" if self.stated.figure.kind == "percent" else "multiple"
        parts = [series for series in parts if series[0].kind != "percent"]
        named = self.lookup.named(whole, ("amount",))[:3] if terms(whole) - _WHOLE else []
        if standard := self.lookup.line_item_called(whole):
            named = [*standard, *named[: 3 * (terms(whole) - _WHOLE == _REVENUE)]]  # Revenue may be a segment's.
        shares = []
        for part in parts:
            totals = [total for total in self._totals(part) if not named or self._is_called(total, whole)]
            shares += combined("/", [part], [each for each in (*totals, *named) if each[0].kind != "percent"], kind)
        return shares

    def _totals(self, part: Series) -> list[Series]:
        """The nearest totals below a row, and the first row of its table, which in a statement is the revenue."""
        fact = part[0].fact
        column = [each for each in self.facts.in_column(fact) if each.is_cell] if fact and fact.is_cell else []
        below = [each for each in column if fact and each.figure.start > fact.figure.start and "total" in each.name]
        across = (
            [each for each in self.facts.beside(fact) if "total" in each.frame - fact.frame]
            if fact and fact.is_cell
            else []
        )
        return [of_row(each, self.facts) for each in (*below[:2], *column[:1], *across[:1])]

    def _column_total(self, series: Series) -> Value | None:
        """Where the label is a column's or a parent row's, the sum of what stands under it."""
        fact = next((value.fact for value in self._in_period(series) if not value.is_worked), None)
        if (
            fact is None
            or not fact.is_cell
            or (fact.frame - terms(fact.statement.row)).isdisjoint(self.stated.name - _WHOLE)
        ):
            return None
        cells = sorted([fact, *self.facts.in_column(fact)], key=lambda each: each.figure.start)
        parts = [
            each
            for each in cells
            if each.is_cell
            and each.statement.lead == fact.statement.lead
            and each.statement.row
            and "total" not in terms(each.statement.row)
        ]
        return values.total(map(values.of_fact, parts)) if len(parts) > 1 else None

    def _row_total(self, series: Series) -> Value | None:
        """Where a row has a column for each tranche or segment, and none for their total."""
        fact = series[0].fact
        cells = [each for each in self.facts.beside(fact) if each.kinds[0] == "amount"] if fact and fact.is_cell else []
        is_one_period = len({each.period for each in cells}) == 1
        return values.total(map(values.of_fact, cells)) if len(cells) > 1 and is_one_period else None

    def _is_called(self, series: Series, words: str) -> bool:
        fact = series[0].fact
        if fact is None or ("current" in fact.name and "current" not in words):
            return False
        return not (terms(words) - _WHOLE).isdisjoint(fact.name | fact.frame | fact.title)

    def _in_period(self, series: Series) -> list[Value]:
        """The latest first."""
        dated = (
            value
            for value in series
            if not value.fact or rules.in_period(self.stated, value.fact, self.facts) is not False
        )
        return sorted(dated, key=lambda value: -(value.end or 0))

    def _starts(self, new: Value, series: Series) -> list[Value]:
        """What a value is compared with: the period named, or else a year before and the period before."""
        earlier = [old for old in series if old.end and new.end and old.end < new.end and old.months == new.months]
        earlier.sort(key=lambda old: ((new.end or 0) - (old.end or 0) != 12, -(old.end or 0)))
        if base := self.stated.base:
            return [old for old in earlier if old.fact and self.facts.calendar.agrees(base, old.fact.period)]
        if not new.end:  # A sentence such as "was $5m, up from $4m" gives the earlier figure second.
            return series[1:2] if series[0] is new else []
        last = max((old.end or 0 for old in earlier), default=0)
        return [old for old in earlier if old.end in (last, new.end - 12)]

    def changes(self, series: Series, anchor: Fact | None) -> Iterator[Value]:
        figure = self.stated.figure
        news = (
            [value for value in series if value.fact and value.fact.span == anchor.span]
            if anchor
            else self._in_period(series)
        )
        is_compound = figure.kind == "percent" and not _COMPOUND.isdisjoint(self.stated.frame)
        for new in news:
            oldest = min(series, key=lambda each: each.end or 0)
            for old in [oldest] if is_compound and not self.stated.base else self._starts(new, series):
                results = [values.growth_rate(new, old, ((new.end or 0) - (old.end or 0)) / 12)] if is_compound else []
                if figure.kind != "percent" or new.kind == "percent":
                    results.append(values.change(new, old, relative=False))
                if figure.kind == "percent" and not figure.points:
                    results.append(values.change(new, old, relative=True))
                yield from filter(None, results)

    def _over_years(self, subject: list[Series]) -> Iterator[Series]:
        """The years named; for one year, that and the year before; and for none, all that the row gives.

        A year may be called after the calendar year in which it ends, or by the issuer's own name for it.
        """
        stated = self.stated
        last = stated.period.year
        named = range(stated.base.year if stated.base else last - 1, last + 1)
        for series in subject:
            dated = [(value, value.fact) for value in series if value.fact]
            by_end = [value for value, fact in dated if not last or fact.period.year in named]
            by_name = [value for value, fact in dated if not last or self._year(fact, last) in named]
            yield from (years for years in ([by_end] if by_end == by_name else [by_end, by_name]) if len(years) > 1)

    def _year(self, fact: Fact, near: int) -> int:
        agrees = self.facts.calendar.agrees
        years = (
            year
            for year in range(near - 9, near + 2)
            if agrees(self.stated.period._replace(year=year, month=0), fact.period)
        )
        return next(years, 0)
