"""A sentence or table cell as a list of words, with its clauses, its negations and the context of each word."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, wraps
from itertools import chain
from typing import Any, TypeVar

from cmlrs.evidence.parse.statements import Span, Statement
from cmlrs.evidence.parse.vocabulary import word_set
from cmlrs.evidence.parse.words import fold, terms

Reading = TypeVar("Reading")

_WORD = re.compile(r"\S+")
_YEAR = re.compile(r"(?:18|19|20)\d\d")
_PAUSE = re.compile(r"[;:—()|•]|,(?!\d)| [–-] |(?<=['’]s)\.|(?<=Inc)\.(?= The)")
_JOINS = word_set("but while whereas although though so which because despite however whilst yet")
NEGATIONS = word_set("not no never without cannot nor neither none nothing t failed fails absence lack lacks")
_NEGATIVE_SUBJECTS = word_set("neither none nothing no nor")
_CONDITIONS = word_set("if unless whether may might could would should until assuming")
_POSSIBLE = re.compile(r"\b(?:may|might|could|would|can|[Ii]f|potentially)\b")
_MODAL = re.compile(r"\b(?:may|might|could|would|will|can|if)\b")
_PAST = word_set("was were had due rose fell grew shrank slid up down driven drove saw took led")
_DISCLAIMER = re.compile(
    r"(?i)\bnot (?:stated|applicable|disclosed|specified|provided|found)\b|\bn/a\b|[:|] *(?:none|no)\b|\btypically\b"
)
_QUOTED = re.compile(r"“[^“”]*”|\"[^\"]*\"")
_LONGEST_ROW = 2000
_REFERS_BACK = word_set("these they them it")
_BACK = 0.25  # the weight of the sentence before, for one that refers back to it
_NEGATION_REACH = 6
_NEAR, _FAR = 7, 0.15  # the distance in words at which context counts half, and the weight of a heading's words


@lru_cache(maxsize=50_000)
def terms_of_word(word: str) -> tuple[str, ...]:
    """A number is its own term."""
    return ((word,) if len(word) > 1 else ()) if word.isdigit() else tuple(terms(word))


class Sentence:
    def __init__(self, text: str, statement: Statement) -> None:
        self.statement, self.start = statement, statement.start
        self.text = text[statement.start : statement.end]
        self.folded = fold(self.text)
        self.words = self.folded.split()
        self.label = fold(statement.row).split() if statement.place else []  # of a cell's row
        self.column = fold(statement.column).split() if statement.column else []
        self.row = text[slice(*statement.line)][:_LONGEST_ROW] if statement.in_table else self.text
        self._whole = text
        self.readings: dict[object, Any] = {}  # Kept here, and in no cache, so that they go when the document does.
        self._contexts: dict[Span, dict[str, float]] = {}

    @cached_property
    def spans(self) -> list[Span]:
        """Of each word, in the sentence's own text."""
        return [found.span() for found in _WORD.finditer(self.folded)]

    @cached_property
    def years(self) -> list[int]:
        return [place for place, word in enumerate(self.words) if len(word) == 4 and _YEAR.fullmatch(word)]

    def span(self, first: int, stop: int) -> Span:
        """Of some words, in the whole text."""
        return self.start + self.spans[first][0], self.start + self.spans[stop - 1][1]

    def cells_above(self) -> Iterator[str]:
        """The cells in its column of a table, nearest first, whether or not they were taken for headings."""
        statement = self.statement
        column = self._whole.count("|", statement.line[0], statement.start)
        rows = self._whole[max(statement.block[0], statement.line[0] - _LONGEST_ROW) : statement.line[0]]
        for row in reversed(rows.splitlines() if statement.in_table else []):
            yield from row.split("|")[column : column + 1]

    def places_of(self, span: Span) -> tuple[int, int]:
        """The first word of a span of the whole text, and the place after its last."""
        first, stop = (len(self.folded[: edge - self.start].split()) for edge in span)
        return min(first, len(self.words) - 1), max(stop, 1)

    def terms_in(self, places: range) -> set[str]:
        return {term for place in places for term in terms_of_word(self.words[place])}

    def written(self, first: int, stop: int) -> str:
        return self.text[self.spans[first][0] : self.spans[stop - 1][1]]

    def number_after(self, place: int) -> str | None:
        """The first digit of a number that stands at a place. It is the same however the number is scaled."""
        return next((word[0] for word in self.words[place : place + 1] if word[0].isdigit()), None)

    def gap(self, place: int) -> str:
        """What stands between a word and the one before it."""
        return self.text[self.spans[place - 1][1] if place else 0 : self.spans[place][0]]

    def opens_clause(self, place: int) -> bool:
        if self.words[place] in _JOINS and self.words[place - 1] != "of":
            return True
        start, end = self.spans[place - 1][1], self.spans[place][0]
        return end - start > 1 and _PAUSE.search(self.text, start, end) is not None

    def clause(self, place: int) -> range:
        first, stop = place, place + 1
        while first and not self.opens_clause(first):
            first -= 1
        while stop < len(self.words) and not self.opens_clause(stop):
            stop += 1
        return range(first, stop)

    def is_negated(self, place: int) -> bool:
        """Whether a negation governs the word: just before it, or in the subject of its clause."""
        if not self.negations:
            return False
        if any(self.words[at + 1 : at + 2] in (["event"], ["circumstances"]) for at in self.negations if at < place):
            return True
        first = self.clause(place).start
        for at in range(place - 1, first - 1, -1):
            word = self.words[at]
            if word == "and" and place - at < 4:
                return False
            if self.is_negation(at):
                return place - at <= _NEGATION_REACH or (word in _NEGATIVE_SUBJECTS and at <= first + 1)
        return False

    @cached_property
    def disclaims(self) -> bool:
        """Whether it, or its row, says that something is not stated or does not apply."""
        return _DISCLAIMER.search(self.row) is not None

    def is_quoted(self, position: int) -> bool:
        return any(found.start() < position - self.start < found.end() for found in _QUOTED.finditer(self.text))

    @property
    def body(self) -> str:
        """Its text without a label such as "Ranking:", a bullet or a full stop."""
        return self.text.rpartition(": ")[2].strip(" \n.-*•")

    @cached_property
    def asides(self) -> frozenset[int]:
        """The places of the words in brackets."""
        brackets = [found.span() for found in re.finditer(r"\([^()]*\)", self.text)]
        return frozenset(at for start, end in brackets for at, span in enumerate(self.spans) if start < span[0] < end)

    @cached_property
    def negations(self) -> list[int]:
        if NEGATIONS.isdisjoint(self.words):
            return []
        return [place for place, word in enumerate(self.words) if word in NEGATIONS and self.is_negation(place)]

    def follows_negation(self, place: int) -> bool:
        """Whether a negation stands anywhere before the word in its clause, and so may govern it."""
        return bool(self.negations) and (
            self.is_negated(place) or any(self.clause(place).start <= at < place for at in self.negations)
        )

    def span_with_negation(self, first: int, stop: int) -> Span:
        if self.is_negated(first):
            first = max(place for place in self.negations if place < first)
            first -= self.words[first] == "t"
        return self.span(first, stop)

    def is_negation(self, place: int) -> bool:
        word, following = self.words[place], self.words[place + 1 : place + 2]
        if word == "t":
            return self.gap(place) in ("'", "’")
        is_idiom = following and following[0] in ("only", "less", "more", "later", "earlier", "limited", "limitation")
        return word in NEGATIONS and not is_idiom

    def is_conditional(self, place: int) -> bool:
        """Whether the word is part of a condition or a possibility, and so asserts nothing."""
        if _CONDITIONS.isdisjoint(self.words[:place]):
            return False
        before = range(self.clause(place).start, place)
        return any(self.words[at] in _CONDITIONS and self.written(at, at + 1) != "May" for at in before)

    @property
    def is_hypothetical(self) -> bool:
        """Whether any of it is only possible, as in a risk factor."""
        return _POSSIBLE.search(self.text) is not None

    @property
    def is_past(self) -> bool:
        """Whether it reports what happened, unlike "a fall in prices has the opposite effect"."""
        has_past = not _PAST.isdisjoint(self.words) or any(word.endswith("ed") for word in self.words)
        return has_past and not _MODAL.search(self.text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(chain.from_iterable(map(terms_of_word, (*self.words, *self.label))))

    def context(self, first: int, stop: int) -> dict[str, float]:
        """The terms around some words. Each weighs up to 1, and less the further away it is."""
        if (first, stop) not in self._contexts:
            around = f"{self.statement.column} {self.statement.heading.partition(chr(10))[0]}"
            weights = {term: _FAR for word in fold(around).split() for term in terms_of_word(word)}
            if not _REFERS_BACK.isdisjoint(self.words):
                weights |= {
                    term: _BACK for word in fold(self.statement.previous).split() for term in terms_of_word(word)
                }
            weights |= {term: 0.8 for word in self.label for term in terms_of_word(word)}
            for place, word in enumerate(self.words):
                if not first <= place < stop:
                    weight = _NEAR / (_NEAR + (first - place - 1 if place < first else place - stop))
                    for term in terms_of_word(word):
                        if weight > weights.get(term, 0):
                            weights[term] = weight
            self._contexts[first, stop] = weights
        return self._contexts[first, stop]


def once_a_sentence(read: Callable[[Sentence], Reading]) -> Callable[[Sentence], Reading]:
    @wraps(read)
    def remembered(sentence: Sentence) -> Reading:
        if read not in sentence.readings:
            sentence.readings[read] = read(sentence)
        reading: Reading = sentence.readings[read]
        return reading

    return remembered
