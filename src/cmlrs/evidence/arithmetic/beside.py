"""Results of the figures that a draft states itself, where its wording says what was done with them."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations
from typing import NamedTuple

from cmlrs.evidence.arithmetic import values
from cmlrs.evidence.arithmetic.series import measure_named
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.facts.fact import Fact

_SUM = re.compile(
    r"(?i)total|together|combined|\bplus\b|\bsum\b|\bbring|\btakes?\b|\bin all\b|aggregate|\badd|\bboth\b|\bfull\b"
    r"|\bthose\b|including|liquidity|\bacross\b"
)
_REST = re.compile(r"(?i)\b(?:less|minus|net|after|leav\w+|left|remain\w*|(?:an)?other|rest|therefore|excluding)\b")
_NET = re.compile(r"(?i)\bnet (?:proceeds|to|of)\b")
_GAP = re.compile(r"(?i)\b(?:than|above|below|over|gap|spread|difference|exceed\w*|within|short of)\b")
_RELATIVE = re.compile(r"(?i)\b(?:premium|discount|above|below|over|than|upside)\b")
_MEAN = re.compile(r"(?i)\b(?:average[ds]?|mean|midpoint)\b")
_AT_A_RATE = re.compile(r"(?i)interest|coupon|\bfees?\b|proceeds|\bcosts?\b")
_AT_A_PRICE = re.compile(r"(?i)proceeds|offering|\bdeal\b|\bcap\b|capitali[sz]ation|valu|worth|rais|\bsize\b")
_PER = re.compile(r"(?i)\b(?:per|an?) [a-z]+|\beach\b|apiece")
_DEAREST_SHARE, _WIDEST = 10_000, 2000
_LONGEST_RUN, _MOST_READINGS = 4, 300


class Nearby(NamedTuple):
    """The supported figures around a draft's figure, the nearest first."""

    text: str  # of the sentence, or of the cell's row and column headings
    sentence: list[Value]  # or the cells above it
    row: list[Value]
    paragraph: list[Value]  # or column, and those elsewhere that its sentence names
    before: list[Value]  # in the order of the text, going back
    named: list[Value]  # those that its own wording names
    wholes: list[Value]  # those that bear the name of what it is a share or multiple of, or is compared with
    twins: list[tuple[Value, Value]]  # two of one name, such as two companies' equity, where it has that name too
    opening: list[Value]  # the draft's first, where a deal's price and size stand


def results_beside(stated: Fact, nearby: Nearby) -> Iterator[Value]:
    """The fewer digits a figure has, the fewer readings are tried, so that none fits by chance."""
    figure = stated.figure
    if stated.is_change or figure.points:
        readings = _differences(stated, nearby)
    else:
        readings = _ratios(stated, nearby) if figure.kind in ("percent", "multiple") else _amounts(stated, nearby)
    distinct = {each.text: each for each in islice(readings, _MOST_READINGS) if each}.values()
    possible = (each for each in distinct if 1 / 3 < _times(each, stated) < 3)  # The others were never meant.
    return islice(possible, values.most_tries(figure) // 2 + 1)


def _times(value: Value, stated: Fact) -> float:
    sizes = value.as_kind(stated.figure)
    return abs(sizes[0] / stated.figure.value) if sizes and stated.figure.value else 1.0


def _levels(some: Sequence[Value], *kinds: str) -> list[Value]:
    return [each for each in some if each.kind in kinds and not each.is_change]


def _amounts(stated: Fact, nearby: Nearby) -> Iterator[Value | None]:
    kind, text = stated.figure.kind, nearby.text
    own, alike, before = (_levels(some, kind) for some in (nearby.sentence, nearby.paragraph, nearby.before))
    is_net = _NET.search(stated.wording) is not None  # No sum or product of gross amounts is.
    yield from () if is_net and not _SUM.search(text) else _sums(stated, nearby)
    if _REST.search(text):  # "After $2m of capex and $1m of tax, $5m was left."
        for count in range(1, min(_LONGEST_RUN, len(before))):
            taken = values.total(before[:count])
            wholes = (each for each in before[count:] if taken and each.number > taken.number)
            yield from (_unsigned(values.combine("-", whole, taken)) for whole in islice(wholes, 2) if taken)
    yield from () if is_net else _products(nearby)
    if kind == "amount" and _PER.search(text):
        counts = _levels([*nearby.sentence, *nearby.before[:4]], "number")
        yield from (values.combine("/", whole, count) for count in counts[:1] for whole in before[:2])
    if _REST.search(text) or _GAP.search(text):
        yield from _gaps([*_pairs(alike), *_pairs([each for each in nearby.paragraph if each.is_change])])
    if _SUM.search(text) and len(own) < 3:  # Of a longer list, leaving one out is a mistake.
        yield from (values.total(before[:count]) for count in range(2, min(_LONGEST_RUN, len(before)) + 1))
        yield from map(values.total, _pairs(alike))


def _sums(stated: Fact, nearby: Nearby) -> Iterator[Value | None]:
    """Of all the others in its sentence, or with a word that says so, in its paragraph."""
    figure, text = stated.figure, nearby.text
    sizes = [each._replace(number=abs(each.number)) for each in nearby.sentence if each.kind == figure.kind]
    own, alike = (_levels(some, figure.kind) for some in (nearby.sentence, nearby.paragraph))
    for group in (own, alike) if _SUM.search(text) or _MEAN.search(text) else (own,):
        if len(group) > 1 and (_pairs(group[:2]) or all(abs(each.number) > figure.step for each in group)):
            yield values.mean(group) if _MEAN.search(stated.wording) else values.total(group)
    if len(sizes) > 1 and _SUM.search(stated.wording):  # as they are written, whatever their signs in the source
        yield values.total(sizes)


def _products(nearby: Nearby) -> Iterator[Value | None]:
    """A price times a number of shares, or an amount times a rate."""
    has_price, has_rate = _AT_A_PRICE.search(nearby.text), _AT_A_RATE.search(nearby.text)
    for pair in combinations([*nearby.paragraph[:8], *(nearby.opening if has_price or has_rate else ())], 2):
        for amount, other in permutations(pair):
            is_price = other.kind == "number" and abs(amount.number) < _DEAREST_SHARE < other.number
            is_rate = other.kind == "percent" and has_rate and not other.is_change
            if amount.kind == "amount" and (is_price or is_rate):
                yield values.combine("*", amount, other)


def _ratios(stated: Fact, nearby: Nearby) -> Iterator[Value | None]:
    figure, kind = stated.figure, stated.figure.kind
    levels = _levels(nearby.paragraph, "amount", "number")
    parts = [
        each for each in (*nearby.sentence, *nearby.named[:3], *nearby.before[:3]) if each.kind in ("amount", "number")
    ]
    for base in nearby.wholes[:3]:
        alike = (part for part in dict.fromkeys(parts) if part.kind == base.kind and part.number != base.number)
        yield from (_unsigned(values.combine("/", part, base, kind)) for part in islice(alike, 3))
    if kind == "percent":
        yield from _sums(stated, nearby)
        own = _levels(nearby.sentence, "amount") or _levels(nearby.sentence, "number")
        if stated.link == "restated" and len(own) > 1 and (summed := values.total(own)):  # "15m (69%) and 7m"
            yield values.combine("/", own[0], summed, kind)
        if _REST.search(nearby.text) or _GAP.search(nearby.text):
            yield from _gaps(_pairs(_levels(nearby.paragraph, kind)))
        if _RELATIVE.search(nearby.text):
            yield from _relative_changes(levels)
            return
    named = [each for each in levels if each in nearby.named]
    pairs = _pairs(named if stated.is_cell and len(named) > 1 else levels)
    if not stated.is_cell:  # One of the two is in its own sentence or just before it, or both are named.
        close = [*nearby.sentence, *nearby.before[:2]]
        pairs = [pair for pair in pairs if any(each in close for each in pair) or all(each in named for each in pair)]
    if measure_named(stated.wording, ("percent", "multiple")):
        pairs = [pair for pair in pairs if all(each in named for each in pair)]
    for pair in (*nearby.twins, *pairs) if kind == "multiple" else () if stated.is_cell else pairs:
        small, large = sorted(pair, key=lambda each: abs(each.number))
        if small.kind == large.kind:
            is_above = abs(figure.value) > (100 if kind == "percent" else 1)
            yield _unsigned(values.combine("/", *((large, small) if is_above else (small, large)), kind))


def _differences(stated: Fact, nearby: Nearby) -> Iterator[Value | None]:
    kind = stated.figure.kind
    if kind == "percent" and not stated.figure.points:
        for base in nearby.wholes[:2]:
            yield from premiums(base, nearby)
        yield from _relative_changes(_levels(nearby.row or nearby.sentence, "amount", "number"))
    yield from _gaps(_pairs(_levels(nearby.paragraph, kind)))
    yield from _gaps(_pairs([each for each in nearby.paragraph if each.kind == kind and each.is_change]))
    yield from _gaps([pair for pair in nearby.twins if pair[0].kind == kind])
    if kind == "percent" and not stated.figure.points:
        yield from _relative_changes(_levels(nearby.paragraph, "amount", "number"))


def premiums(base: Value, nearby: Nearby) -> Iterator[Value | None]:
    """Over a base, of the amounts just before and of the draft's first: "$66 is 30% above the close of $50.59"."""
    amounts = [
        each
        for each in _levels([*nearby.before, *nearby.opening], "amount")
        if 1 / 3 < each.number / (base.number or 1) < 3
    ]
    subjects = {each.number: each for each in (*amounts[:2], *amounts[-2:]) if each.number != base.number}
    return (values.change(each, base, relative=True) for each in subjects.values())


def _gaps(pairs: list[tuple[Value, Value]]) -> Iterator[Value | None]:
    return (_unsigned(values.change(one, two, relative=False)) for one, two in pairs if one.kind == two.kind)


def _relative_changes(levels: list[Value]) -> Iterator[Value | None]:
    for one, two in _pairs(_levels(levels, "amount")) or _pairs(levels):
        yield from (values.change(*pair, relative=True) for pair in ((one, two), (two, one)))


def _pairs(some: Sequence[Value]) -> list[tuple[Value, Value]]:
    """Those whose farther member is nearest come first. A price per share is no pair for a total in millions."""
    pairs = ((some[one], some[two]) for two in range(min(len(some), 12)) for one in range(two))
    return [(one, two) for one, two in pairs if abs(one.number) / _WIDEST < abs(two.number) < abs(one.number) * _WIDEST]


def _unsigned(value: Value | None) -> Value | None:
    return value and value._replace(is_signed=False)
