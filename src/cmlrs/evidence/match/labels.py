"""Is this the same line item? Compare a draft's label with a source's, feature by feature."""

from math import fsum

from cmlrs.evidence.facts.fact import Fact, Qualifiers, column_terms
from cmlrs.evidence.facts.source_facts import SourceFacts
from cmlrs.evidence.match.weights import Features, score
from cmlrs.evidence.parse import vocabulary
from cmlrs.evidence.parse.words import LIGHT, LINE_ITEMS, NO_TERMS, SUBJECTS, Terms, stems, terms

_MODIFIERS = stems(vocabulary.MODIFIERS)
_OPPOSITES = [stems(words) for words in vocabulary.OPPOSITES]
_OPPOSED = frozenset().union(*_OPPOSITES)
_EMPTY = stems("total net value margin rate ratio line one other")
_LONGEST_BORROWED, _LONGEST_IN_PROSE = 2.0, 3.0  # Words of ours past this many need not be theirs too.
_OWN_MODIFIERS, _OTHER = stems(vocabulary.OWN_MODIFIERS), stems("other")
_COST_OF = stems("costof")  # The cost of a buyback is the buyback, but the cost of revenue is not revenue.
_MAXIMUM, _RECONCILED = stems("maximum"), stems("reconciliation")
_ADJUSTED, _NETTED = ("basis", "adjusted"), stems("netdebt netproceeds")
_UNUSUAL = frozenset((_ADJUSTED, ("dilution", "basic"), ("currency", "in constant currency")))
_STATEMENT = stems("statement sheet")


class Label:
    """A draft's label, ready to be compared with the labels of one source."""

    def __init__(self, name: Terms, around: Terms, facts: SourceFacts, stated: Fact | None = None) -> None:
        """`stated` is the draft's fact, if the label is of one."""
        self._facts, self._weight = facts, facts.weights.__getitem__
        name, around = facts.with_abbreviations(name), facts.with_abbreviations(around)
        # A figure with no name of its own, as in "which is $5m", goes by the words around it.
        self.name = name if self._sum(name - _EMPTY) >= 0.2 or not around else name | around
        self.is_borrowed = self.name is not name
        self._around, self._said = around - self.name, name | around
        self._is_change = stated is not None and stated.is_change
        self._near = stated.near - LIGHT if stated else NO_TERMS
        self._qualifiers: Qualifiers = stated.qualifiers if stated else frozenset()
        self._size = self._sum(self.name) or 1.0
        self._items = name & SUBJECTS
        self._segments = [segment for segment in facts.segments if segment[0] in name]
        self._known: dict[tuple[object, ...], tuple[Features, float]] = {}

    def _sum(self, some: Terms) -> float:
        return fsum(map(self._weight, some))  # exact, so that the order of a set cannot break a tie

    def features(self, given: Fact) -> Features:
        return self._compared(given)[0]

    def score(self, given: Fact) -> float:
        """By words alone."""
        return self._compared(given)[1]

    def _compared(self, given: Fact) -> tuple[Features, float]:
        statement = given.statement
        key = (
            given.name,
            given.frame,
            given.near,
            statement.heading,
            statement.previous,
            given.is_change,
            given.is_cell,
            given.qualifiers,
        )
        if (known := self._known.get(key)) is None:
            features = self._features(given)
            known = self._known[key] = features, score(features)
        return known

    def _features(self, given: Fact) -> Features:
        name, frame, title = self.name, given.frame, given.title
        theirs = self._facts.with_abbreviations(given.name)
        whole, total = theirs | frame | title, self._sum
        named, framed = total(name & theirs), total((name & frame) - theirs)
        their_size = total(theirs) or 1.0
        covered, covered_nearby = named / their_size, total(theirs & self._around) / their_size
        scope = (
            (terms(given.statement.lead) | column_terms(given.statement.column)) - LIGHT - theirs
            if given.is_cell
            else None
        )
        label = theirs | scope if scope else theirs
        size = min(
            self._size, _LONGEST_BORROWED if self.is_borrowed else self._size if given.is_cell else _LONGEST_IN_PROSE
        )
        # A standard line item is what it is under any parent row, as is any row of a reconciliation.
        # In prose, "other" is rarely part of a name.
        marks = theirs & (_MODIFIERS | _OWN_MODIFIERS) - (NO_TERMS if "revenu" in name else _COST_OF)
        above = NO_TERMS if theirs & LINE_ITEMS or _RECONCILED & label else (label - theirs) & _MODIFIERS
        lacks = (name & _MODIFIERS) - (whole if given.is_cell else theirs | title) if not self.is_borrowed else None
        is_modified = marks - self._said - (NO_TERMS if given.is_cell else _OTHER) or lacks
        parts = self._facts.segments_in(label) or self._facts.segments_in(terms(given.statement.heading))
        return Features(
            named=min(named / size, 1.0),
            framed=min(framed, max(size - named, 0.0)) / size,
            titled=min(total((name & title) - theirs - frame), max(size - named - framed, 0.0)) / size,
            amount=min((named + framed) / 3, 1.0),
            missing=min(total(name - whole) / 3, 1.0) * (not self.is_borrowed),
            close=min(total(self._near & given.near) / 2, 1.0),
            elsewhere=min(total(self._near & self._facts.near_others(given)), 1.0),
            in_prose=float(not given.is_cell),
            covered=covered,
            covered_nearby=covered_nearby,
            nearby=min(total(self._around & whole) / 4, 1.0),
            row_unsaid=1 - covered - covered_nearby if given.is_cell and theirs else 0.0,
            frame_unsaid=min(total(scope - self._said), 1.0) if scope else 0.0,
            other_item=len(self._items - whole) / len(self._items) if self._items else 0.0,
            their_item=float(bool((theirs & SUBJECTS) - self._said)),
            segment_missing=float(bool(self._segments) and all(each[0] not in whole for each in self._segments)),
            segment_unsaid=float(0 < len(parts) < 3 and all(each[0] not in self._said for each in parts)),
            modified=float(bool(is_modified)),
            modified_above=float(bool(above - self._said)),
            ceiling=float(bool(theirs & _MAXIMUM - self._said)),
            opposite=float(not _OPPOSED.isdisjoint(name) and not self.is_borrowed and are_opposed(name, theirs)),
            opposite_above=float(bool(scope) and not self.is_borrowed and are_opposed(name, label)),
            not_adjusted=float(
                _ADJUSTED in self._qualifiers and _ADJUSTED not in given.qualifiers and "adjust" not in frame
            ),
            not_net=float(bool(name & _NETTED - theirs) and "net" not in theirs and "after" not in given.wording),
            same_basis=float(not self._qualifiers.isdisjoint(given.qualifiers)),
            basis_unsaid=float(not _UNUSUAL.isdisjoint(given.qualifiers - self._qualifiers)),
            not_a_change=float(self._is_change and not given.is_change),
            not_a_level=float(given.is_change and not self._is_change),
            main_statement=float(given.is_cell and not _STATEMENT.isdisjoint(title)),
        )


def are_opposed(ours: Terms, theirs: Terms) -> bool:
    return any(
        (mine := ours & family) and (other := theirs & family) and mine.isdisjoint(other) for family in _OPPOSITES
    )
