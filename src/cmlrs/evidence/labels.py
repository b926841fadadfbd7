"""How well the words around a source's figure answer to the words around a stated one.

Words are only ever compared between candidates. A figure is under another label when some other figure of the
source fits the stated label clearly better, so wording that the source never uses counts against nothing.
"""

from collections import Counter
from heapq import nlargest
from typing import NamedTuple

from cmlrs.evidence import vocabulary
from cmlrs.evidence.mentions import Mention
from cmlrs.evidence.source import Source
from cmlrs.evidence.terms import CHANGE, Terms, stems

_OPPOSITES = [stems(words) for words in vocabulary.OPPOSITES]
_QUALIFIERS = stems(f"{vocabulary.QUALIFIERS} {CHANGE}")
_SLIGHT = stems("total net annual common stockholder attributable")  # often added or left out with no change of meaning
_AROUND, _SETTING = 0.3, 0.2  # the weights of a stated figure's other words, against 1 for its label
_IN_SENTENCE, _IN_SETTING = 0.65, 0.55  # the worth of finding a word there, against 1 for the source's label
_MOST_SEGMENTS = 400  # that one term may nominate


class Fit(NamedTuple):
    recall: float  # the share of the stated label that the source's wording has
    precision: float  # the share of the source's name for the figure that the output's wording has
    score: float  # recall, with credit for the output's other words
    presence: dict[str, float]


class Label:
    """A stated figure's words, weighted by how well each tells one source's figures apart."""

    def __init__(self, stated: Mention, source: Source) -> None:
        self.stated, self.source = stated, source
        self.own = {term: weight for term in sorted(stated.label) if (weight := self._weight(term))}
        self.total = sum(self.own.values())
        self.said = stated.label | stated.around | stated.setting
        self.weights = (
            dict.fromkeys(sorted(stated.setting), _SETTING / 2)
            | dict.fromkeys(sorted(stated.around), _AROUND / 2)
            | self.own
        )

    def _weight(self, term: str) -> float:
        rarity = 0.0 if term in self.source.name_terms else self.source.rarity(term)
        return rarity * 0.35 if term in _SLIGHT else rarity

    @property
    def known(self) -> float:
        """The share of the label's terms that the source uses at all."""
        return len(self.own) / len(self.stated.label) if self.own else 0.0

    def fit(self, mention: Mention) -> Fit:
        presence = dict.fromkeys(mention.setting & self.said, _IN_SETTING)
        presence |= dict.fromkeys(
            mention.around & self.said, 1.0 if mention.is_alone and mention.statement.in_table else _IN_SENTENCE
        )
        presence |= dict.fromkeys(mention.label & self.said, 1.0)
        recall = sum(weight * presence.get(term, 0.0) for term, weight in self.own.items()) / (self.total or 1.0)
        score = sum(weight * presence.get(term, 0.0) for term, weight in self.weights.items()) / (self.total or 1.0)
        name = mention.name - _SLIGHT or mention.name
        return Fit(recall, len(name & self.said) / len(name) if name else 0.0, score, presence)

    def overlap(self, segment: int) -> float:
        return sum(weight for term, weight in self.own.items() if segment in self.source.segments_with(term))

    def best_segments(self, count: int) -> list[int]:
        """The rows and sentences with a number that have most of the label, the shortest first."""
        scores = Counter[int]()
        rarest = sorted(self.own, key=self.own.__getitem__, reverse=True)[:4]
        for term in rarest:
            segments = self.source.segments_with(term) & self.source.segments_with_numbers
            if len(segments) <= _MOST_SEGMENTS or not scores:
                scores.update(segments if len(segments) <= _MOST_SEGMENTS else sorted(segments)[:_MOST_SEGMENTS])
        return nlargest(
            count,
            sorted(scores),
            key=lambda segment: (round(self.overlap(segment), 6), -self.source.wordiness(segment)),
        )

    def prefers(self, rival: Mention, held: Mention) -> bool:
        """Whether the label clearly belongs to `rival`, and not to the figure that has the stated value."""
        theirs, ours = self.fit(rival), self.fit(held)
        gain = loss = 0.0
        for term, weight in self.weights.items():
            lead = weight * (theirs.presence.get(term, 0.0) - ours.presence.get(term, 0.0)) / self.total
            gain, loss = gain + max(lead, 0.0), loss + max(-lead, 0.0)
        if self.contradicts(held) and not self.contradicts(rival):
            return theirs.recall >= 0.5 and gain >= loss - 0.05 and theirs.precision >= min(ours.precision, 0.5)
        own_gain = theirs.recall - ours.recall
        if rival.statement.block == held.statement.block and (
            held.statement.in_table or rival.statement.line == held.statement.line
        ):
            if own_gain >= 0.15 and gain - 2 * loss >= 0.12 and theirs.recall >= 0.5:
                return theirs.precision >= min(ours.precision, 0.6) - 0.1
        elif own_gain >= 0.3 and gain - 2 * loss >= 0.25 and theirs.recall >= 0.7:
            return theirs.precision > ours.precision or ours.recall < 0.35
        is_exact = theirs.precision == 1 and theirs.recall >= 0.8 and rival.is_alone and held.is_alone
        return is_exact and ours.precision <= 0.5 and loss <= gain + 0.02

    def contradicts(self, mention: Mention) -> bool:
        """Whether the source's label has a word that rules the stated one out: "diluted" for "basic", "cost of"."""
        mine = self.stated.label
        theirs = mention.label | mention.around if mention.is_alone and mention.statement.in_table else mention.label
        if mention.is_alone and not _QUALIFIERS.isdisjoint(mention.label - self.said):
            return True
        groups = [*_OPPOSITES, frozenset(filter(str.isdigit, mine | theirs))]
        return any(_disagree(mine & group, theirs & group) for group in groups)


def _disagree(mine: Terms, theirs: Terms) -> bool:
    return bool(mine) and bool(theirs) and mine.isdisjoint(theirs)
