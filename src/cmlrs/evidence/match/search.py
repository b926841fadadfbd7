"""Search the sources for one figure of a draft: where its value stands, and what they give under its label."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from cmlrs.evidence.citations.scope import Scope
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.facts.source_facts import SourceFacts, facts_of
from cmlrs.evidence.match import rules, weights
from cmlrs.evidence.match.labels import Label
from cmlrs.evidence.match.rules import Conflict, SameValue
from cmlrs.evidence.match.weights import Features, Odds
from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.rounding import exactly, significant_step
from cmlrs.evidence.parse.statements import Statement
from cmlrs.evidence.parse.units import same_currency
from cmlrs.evidence.parse.words import LIGHT, Terms
from cmlrs.evidence.source import Passage, Source

_MARKS = re.compile(r"(?:(?P<amount>.[$€£]|[$€£].)|..)[\d,.]+\)?(?P<percent> ?(?:%|percent|basis))?", re.DOTALL)
_WIDEST_RIVAL = 50  # times. A figure that is further out is not what a writer had in mind.
_FIRST_PLACES, _MOST_PLACES = 5, 20  # that are read for one value, when it stands in very many
_BEYOND_DOUBT, _WORTH_SHOWING = 2.5, -1.0  # scores
_LONGEST_ROW = 12  # figures
_MOST_RIVALS, _CLOSE_BY = 4, 1200  # facts, and characters
_DIGITS = re.compile(r"\d[\d,.]*\d|\d")
_SHARE_ALIKE = 0.2  # of the numbers with the right digits, about this share has the right kind and scale too


class Claim(NamedTuple):
    """A draft's fact, with what the rest of the draft adds to it."""

    fact: Fact
    around: Terms  # of its sentence, the sentence before, its headings and the question
    scope: Scope  # where the draft says that it comes from
    leading: tuple[Source, ...]  # of the sources in scope, those that the draft is mostly about
    companions: tuple[Figure, ...] = ()  # the other figures of its sentence or row
    neighbours: tuple[Figure, ...] = ()  # the nearest of the rest of its paragraph or column
    is_repeated: bool = False  # whether the draft gives its value under another name too
    is_result: bool = False  # whether it reads as something worked out
    in_working: bool = False  # whether it is an operand of written arithmetic
    sentence: str = ""
    quoted: tuple[Passage, ...] = ()  # the passages that its sentence or row quotes verbatim


class Candidate(NamedTuple):
    """A source's fact, held against a claim."""

    fact: Fact
    features: Features
    score: float  # for being the same line item; 0 is even odds
    same: SameValue | None = None  # set if it has the claim's value
    conflict: Conflict | None = None
    is_cited: bool = True  # whether it is where the draft says
    odds: Odds = Odds()

    @property
    def by_words(self) -> float:
        """Its score without the credit for being on the cited page, which a rival there would have too."""
        return self.score - self.features.cited * weights.WEIGHTS.cited

    @property
    def strength(self) -> float:
        """The log odds that it is the fact meant, against the draft's meaning none."""
        return self.score + weights.worth(self.odds)


class Search:
    """The search of the sources for one claim."""

    def __init__(self, claim: Claim, sources: Sequence[Source]) -> None:
        self.claim, self._sources = claim, sources
        self._in_source: dict[Source, _InSource] = {}

    def _within(self, source: Source) -> "_InSource":
        if source not in self._in_source:
            self._in_source[source] = _InSource(self.claim, facts_of(source))
        return self._in_source[source]

    def matches(self) -> list[Candidate]:
        """The facts that have the claim's digits, the likeliest first. The search ends once one is beyond doubt."""
        found: list[Candidate] = []
        for batch in self._batches():
            found += batch
            if any(not each.conflict and each.is_cited and self._is_beyond_doubt(each) for each in batch):
                break
        return sorted(found, key=lambda each: -each.strength)

    def _is_beyond_doubt(self, match: Candidate) -> bool:
        stated = self.claim.fact
        return match.by_words >= _BEYOND_DOUBT and (
            not stated.direction or rules.shows("direction", stated, match.fact)
        )

    def _batches(self) -> Iterator[list[Candidate]]:
        """In the sources that the draft is about, every spelling is looked for. In the rest, only its own digits."""
        claim, sources, figure = self.claim, self._sources, self.claim.fact.figure
        digits = _DIGITS.search(figure.text)
        for source, span in claim.quoted if digits else ():  # The passage that it quotes is the first place to look.
            places = source.find_exactly(digits[0], span) if digits else ()
            yield self._within(source).matches(map(facts_of(source).at, places))
        for source in dict.fromkeys([*claim.leading, *sources]):
            is_leading = source in claim.leading or len(sources) == 1
            if source not in sources or not (is_leading or (digits and digits[0] in source.text)):
                continue
            facts = facts_of(source)
            if not (found := facts.places_of(figure)) and figure.value:
                continue
            search = self._within(source)
            likeliest = _likeliest(found, claim, search.label.name, facts)
            yield search.matches(map(facts.at, likeliest[:_FIRST_PLACES]))
            if is_leading:
                yield search.matches(map(facts.at, likeliest[_FIRST_PLACES:]))
            if is_leading and (len(found) > _MOST_PLACES or not figure.value):
                yield search.matches(facts.labelled(search.label.name))

    def rivals(self, match: Candidate | None, *, anywhere: bool = True) -> list[Candidate]:
        """What the sources give under the claim's label, period and qualifiers, with another value. Strongest first.

        Unless they are wanted from `anywhere`, only those in the match's own row or sentence are looked at.
        """
        own, found = match.fact if match else None, list[Candidate]()
        for source in self.claim.leading if self.claim.fact.name else ():
            if anywhere or (own and own.source is source):
                search, facts = self._within(source), facts_of(source)
                beside = facts.beside(own) if own and own.source is source else []
                named = facts.labelled(search.label.name) if anywhere and not search.label.is_borrowed else []
                found += search.rivals([*beside, *named], own)
        return sorted(found, key=lambda each: -each.strength)


class _InSource:
    """Holds the facts of one source against a claim."""

    def __init__(self, claim: Claim, facts: SourceFacts) -> None:
        self._claim, self._facts = claim, facts
        self.label = Label(claim.fact.name, claim.around, facts, claim.fact)
        self._seen: set[int] = set()

    def matches(self, givens: Iterable[Fact | None]) -> list[Candidate]:
        stated, facts, found = self._claim.fact, self._facts, []
        figure = stated.figure
        for given in filter(None, givens):
            if given.figure.start not in self._seen and (same := rules.same_value(figure, given)):
                self._seen.add(given.figure.start)
                conflict = rules.label_conflict(stated, given, facts) or rules.value_conflict(
                    stated, given, same, facts
                )
                odds = Odds(
                    match=1.0,
                    rarity=max(min(_rarity(figure, same, facts), 5.0), -2.0),
                    exact=float(same.is_exact and figure.is_quantity),
                    other_kind=float(figure.is_quantity and not _is_same_kind(figure, given)),
                    result=float(self._claim.is_result),
                    repeated=float(self._claim.is_repeated),
                    date=float(not figure.is_quantity),
                )
                found.append(self._scored(given)._replace(same=same, conflict=conflict, odds=odds))
        return found

    def rivals(self, givens: list[Fact], match: Fact | None) -> Iterator[Candidate]:
        claim, facts, label = self._claim, self._facts, self.label
        stated, figure, count = claim.fact, claim.fact.figure, 0
        alike = {each.figure.start: each for each in givens if each.is_change == stated.is_change and not each.is_when}
        # Against a row for the very year that the draft names, a sentence with no year is no rival.
        needs_date = bool(stated.period.year and match and match.is_cell and match.period.year == stated.period.year)
        has_word = label.name - LIGHT or label.name
        comparable = [
            each
            for each in alike.values()
            if not (has_word.isdisjoint(each.name) and has_word.isdisjoint(each.frame)) and _is_comparable(figure, each)
        ]
        for score, given in sorted(zip(map(label.score, comparable), comparable, strict=True), key=_by_score):
            if score <= _WORTH_SHOWING or count == _MOST_RIVALS:
                break
            if rules.same_value(figure, given) or rules.is_rounding_of(given, figure):
                continue
            is_dated = rules.in_period(stated, given, facts)
            if is_dated is False or (needs_date and not is_dated) or rules.label_conflict(stated, given, facts):
                continue
            theirs = match.statement if match and match.source is given.source else None
            # A whole table may have run into one sentence.
            is_flattened = given.is_alone and not given.is_cell and len(facts.beside(given)) > _LONGEST_ROW
            is_beside = theirs is not None and not is_flattened and _together(theirs, given.statement)
            sizes = abs(figure.value), abs(given.value)
            odds = Odds(
                rival=1.0,
                rival_in_prose=float(not given.is_cell),
                rival_in_sentence=float(is_beside),
                rival_in_table=float(
                    theirs is not None and not (is_beside or is_flattened) and theirs.block == given.statement.block
                ),
                rival_stated=float(any(_is_plainly(each, given) for each in (*claim.companions, *claim.neighbours))),
                rival_distance=min(abs(math.log(sizes[0] / sizes[1])), 4.0) if all(sizes) and figure.is_quantity else 0,
            )
            count += 1
            yield self._scored(given)._replace(odds=odds)

    def _scored(self, given: Fact) -> Candidate:
        claim, facts, at = self._claim, self._facts, given.figure.start
        is_cited = claim.scope.holds(facts.source, at)
        beside = [each for each in facts.beside(given) if each is not given] if claim.companions else []
        shared = sum(any(_is_plainly(figure, each) for each in beside) for figure in claim.companions)
        line = given.statement.line
        shared += 2 * any(
            source is facts.source and line[0] < end and start < line[1] for source, (start, end) in claim.quoted
        )
        close_by = sum(
            bisect_left(places, at - _CLOSE_BY) < bisect_left(places, at + _CLOSE_BY) for places in self._neighbours
        )
        is_dated = rules.in_period(claim.fact, given, facts)
        features = self.label.features(given)._replace(
            same_period=float(bool(is_dated)),
            other_period=float(is_dated is False),
            out_of_date=float(rules.is_out_of_date(claim.fact, given, facts)),
            companions=min(shared / 2 + 0.25 * bool(shared), 1.0),
            neighbours=min(close_by / 2, 1.0),
            cited=float(is_cited and bool(claim.scope.spans)),
        )
        return Candidate(given, features, weights.score(features), is_cited=is_cited)

    @cached_property
    def _neighbours(self) -> list[list[int]]:
        """Where each neighbouring figure may stand, unless that is nearly anywhere."""
        places = map(self._facts.places_of, self._claim.neighbours)
        return [sorted(each) for each in places if len(each) <= _MOST_PLACES]


def _together(one: Statement, other: Statement) -> bool:
    """Whether the two are one sentence, or cells of one row."""
    return one.line == other.line if one.in_table else one.start == other.start


def _is_same_kind(stated: Figure, given: Fact) -> bool:
    kind = given.kinds[0]
    return kind == stated.kind or (kind in ("number", "amount") and stated.kind in ("number", "amount"))


def _by_score(scored: tuple[float, Fact]) -> tuple[float, int]:
    return -round(scored[0], 6), -scored[1].period.year


def _is_comparable(stated: Figure, given: Fact) -> bool:
    """Stricter than having the same kind: a bare cell that is probably a percentage is no rival to an amount."""
    if not same_currency(stated.currency, given.currency):
        return False
    if stated.kind in ("amount", "number"):
        size = abs(stated.value)
        is_near = any(
            size / _WIDEST_RIVAL < given.figure.printed * scale < size * _WIDEST_RIVAL for scale in (*given.scales, 1)
        )
        return (
            is_near and given.kinds[0] in ("amount", "number") and (given.figure.kind == stated.kind or given.is_alone)
        )
    if stated.days and given.figure.days:
        return bool(stated.days[0].year) <= bool(given.figure.days[0].year)
    return given.kinds[0] == stated.kind and stated.points == given.figure.points


def _is_plainly(figure: Figure, given: Fact) -> bool:
    same = rules.same_value(figure, given)
    return same is not None and same.has_scale


def _likeliest(places: list[int], claim: Claim, name: Terms, facts: SourceFacts) -> list[int]:
    """Of very many places, those in the cited part and those whose sentence or row has most of the claim's words."""
    if len(places) <= _FIRST_PLACES:
        return places
    source = facts.source
    segments = [source.segment_at(place) for place in places]
    shared = facts.overlaps(set(segments), name)
    for figure in claim.companions[:3]:
        if len(others := facts.places_of(figure)) <= _MOST_PLACES * 4:
            for segment in set(map(source.segment_at, others)).intersection(segments):
                shared[segment] = shared.get(segment, 0.0) + 1

    figure, text = claim.fact.figure, source.text
    exact = {at for same in facts.numbers_between(*exactly(figure)) for at in same} if figure.is_quantity else set()

    def promise(index: int) -> tuple[bool, float, int]:
        place = places[index]
        is_cited = bool(claim.scope.spans) and claim.scope.holds(source, place)
        marks = _MARKS.match(text, max(place - 2, 0))
        kind = "percent" if marks and marks["percent"] else "amount" if marks and marks["amount"] else None
        fit = 0 if kind is None or figure.kind == "number" else 1 if kind == figure.kind else -9
        return is_cited, shared.get(segments[index], 0.0) + fit + (place in exact), -place

    ranked = nlargest(_MOST_PLACES, map(promise, range(len(places))))
    return [-place for _, worth, place in ranked if worth > -1]


def _rarity(figure: Figure, same: SameValue, facts: SourceFacts) -> float:
    """A figure made up at this precision would match about e^-rarity numbers of the source."""
    size = abs(figure.value)
    if not figure.is_quantity:
        return {"code": 5.0, "year": -1.0}.get(figure.kind) or (2.0 if all(figure.days[0]) else 0.0)
    if not size or figure.kind == "duration":
        return -1.0
    density = (len(facts.numbers_between(size * 0.8, size * 1.25)) + 1) / (0.45 * size)
    width = min(significant_step(figure), figure.step * 10) / 3 if same.is_exact else figure.step
    return -math.log(density * width * _SHARE_ALIKE)
