"""Measures of an offering of notes: its total size, yearly interest, weighted coupon and tenors."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cmlrs.evidence.arithmetic import values
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.facts.source_facts import SourceFacts
from cmlrs.evidence.parse.figures import DAYS

_TRANCHE = re.compile(
    r"%\s[A-Za-z -]{0,40}?(?i:notes?|bonds|debentures)\s(?i:due)\s(?:[A-Z][a-z]+\s(?:\d\d?,\s)?)?(20\d\d)"
)
_WEIGHTED = re.compile(r"(?i)(?:weighted|blended|average)\b.{0,24}(?:coupon|rate|cost)")
_INTEREST = re.compile(r"(?i)interest|coupon")
_TERM = re.compile(r"(?i)tenor|matur|notes?\b|bonds?\b|paper|tranche|-year")
_ISSUED = re.compile(r"(?i)(?:on or about|be issued on|supplement is|supplement dated) [a-z]+ \d\d?, (20\d\d)")
_COVER = 8000  # characters in which an offering lists its notes


def offering_results(stated: Fact, sentence: str, facts: SourceFacts) -> Iterator[Value]:
    kind = stated.figure.kind
    if not (tranches := _tranches(facts)):
        return
    if kind == "duration" and _TERM.search(sentence):
        yield from _tenors(tranches, stated, facts)
    size = values.total(amount for amount, _, _ in tranches)
    interest = values.total(filter(None, (values.combine("*", amount, coupon) for amount, coupon, _ in tranches)))
    if size and interest and kind == "percent" and _WEIGHTED.search(stated.wording):
        yield from filter(None, [values.combine("/", interest, size, "percent")])
    elif size and interest and kind == "amount" and not stated.is_change:
        if _INTEREST.search(stated.wording):
            yield interest
        elif size.has_size(stated.figure) and len(tranches) > 1 and ("netting", "net") not in stated.qualifiers:
            yield size


def _tranches(facts: SourceFacts) -> list[tuple[Value, Value, int]]:
    """The amount, coupon and year of maturity of each series on a source's cover."""
    tranches: dict[tuple[float, int], tuple[Value, Value, int]] = {}
    for found in _TRANCHE.finditer(facts.source.text, 0, _COVER):
        coupon = facts.at(found.start())
        for amount, rate in pairwise(facts.beside(coupon) if coupon else ()):
            if rate is coupon and amount.figure.kind == "amount":
                year = int(found[1])
                tranches.setdefault((rate.figure.value, year), (values.of_fact(amount), values.of_fact(rate), year))
    return list(tranches.values())


def _tenors(tranches: list[tuple[Value, Value, int]], stated: Fact, facts: SourceFacts) -> Iterator[Value]:
    """Of the series that the draft names, or else of each."""
    named = {int(term) for term in stated.name if term.isdigit()}
    if issued := _ISSUED.search(facts.source.text, 0, 2 * _COVER):
        for _, coupon, year in tranches:
            if year in named or not named:
                days = (year - int(issued[1])) * DAYS["year"]
                yield Value(days, "duration", f"{year} − {issued[1]}", coupon.fact, is_worked=True)
