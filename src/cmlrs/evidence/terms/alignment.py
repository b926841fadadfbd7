"""How strongly the surroundings of some words in a draft point to a place in a source."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from cmlrs.evidence.parse.figures import Figure, read_figures
from cmlrs.evidence.parse.rounding import rounds_to, same_date_or_code, same_kind, significant_step
from cmlrs.evidence.parse.words import fold
from cmlrs.evidence.terms.passages import SentenceIndex
from cmlrs.evidence.terms.sentences import Sentence, once_a_sentence, terms_of_word

CLEAR = 9.0  # the fit at which a passage is clearly about the same thing: two or three rare words close by
REFUTED = 0.34  # the share of an opposing passage's fit below which an agreeing one no longer saves the draft

_HALF = 6.0  # the distance, in words that carry meaning, at which a clue counts half
_FILLER, _AND, _PAUSE = 0.4, 2.0, 3.0  # the distance added by a word that carries none, by "and", and by a new clause
_LABEL, _HEADING = 0.8, 0.25  # the closeness of a cell's row and column, and of the headings above a sentence
_DIGIT_WORTH, _MOST_DIGITS = 2.3, 4  # Each digit makes a figure ten times rarer.
_REACH = 40  # words on each side
_SCALES = (1.0, 1e3, 1e6)  # that a source may leave unsaid


class Clues(NamedTuple):
    """The terms and figures around some words, each with its closeness, from 0 to 1."""

    terms: dict[str, float]
    figures: list[tuple[Figure, float]]


class Fit(NamedTuple):
    """What two sets of clues share. Each term or figure counts by its rarity, as the log of the odds against chance."""

    words: float = 0.0
    figures: float = 0.0

    @property
    def total(self) -> float:
        return self.words + self.figures


@once_a_sentence
def _distances(sentence: Sentence) -> list[tuple[float, float]]:
    """How far into the sentence each word starts and ends."""
    steps = (
        step
        for place, word in enumerate(sentence.words)
        for step in (
            _PAUSE if place and sentence.opens_clause(place) else 0.0,
            _AND if word == "and" else 1.0 if word.isalpha() and terms_of_word(word) else _FILLER,
        )
    )
    edges = list(accumulate(steps))
    return list(zip(edges[::2], edges[1::2], strict=True))


@once_a_sentence
def _figures(sentence: Sentence) -> list[tuple[Figure, int, int]]:
    """Each figure with the places of its first word and of the one after its last."""
    return [
        (figure, *sentence.places_of((sentence.start + figure.start, sentence.start + figure.end)))
        for figure in read_figures(sentence.text)
    ]


def _outer_terms(sentence: Sentence) -> Iterator[tuple[str, float]]:
    statement = sentence.statement
    above = fold(f"{statement.heading.partition(chr(10))[0]} {statement.lead}").split()[:_REACH]
    for words, closeness in ((above, _HEADING), (sentence.label + sentence.column, _LABEL)):
        yield from ((term, closeness) for word in words if word.isalpha() for term in terms_of_word(word))


def clues_around(sentence: Sentence, first: int, stop: int) -> Clues:
    if (clues := sentence.readings.get((Clues, first, stop))) is None:
        clues = sentence.readings[Clues, first, stop] = _read_clues(sentence, first, stop)
    return clues


def _read_clues(sentence: Sentence, first: int, stop: int) -> Clues:
    edges = _distances(sentence)

    def closeness(place: int) -> float:
        distance = edges[first][0] - edges[place][1] if place < first else edges[place][0] - edges[stop - 1][1]
        return _HALF / (_HALF + distance)

    terms = dict(_outer_terms(sentence))
    for place in (*range(max(first - _REACH, 0), first), *range(stop, min(stop + _REACH, len(edges)))):
        for term in terms_of_word(sentence.words[place]):
            if not term.isdigit() and (near := closeness(place)) > terms.get(term, 0.0):
                terms[term] = near
    figures = [
        (figure, closeness(end - 1 if end <= first else start))
        for figure, start, end in _figures(sentence)
        if end <= first or start >= stop
    ]
    if sentence.statement.place == 0:
        figures += [(figure, 1.0) for figure in read_figures(sentence.row)]
    return Clues(terms, figures)


def _is_restated(ours: Figure, theirs: Figure) -> bool:
    if not (ours.is_quantity and theirs.is_quantity):
        return same_date_or_code(ours, theirs)
    scales = _SCALES if ours.scale and not theirs.scale else _SCALES[:1]
    is_alike = same_kind(ours.kind, theirs.kind) and (ours.kind == "percent") == (theirs.kind == "percent")
    return is_alike and any(rounds_to(theirs.value * scale, ours) for scale in scales)


def _worth(figure: Figure) -> float:
    if not figure.is_quantity:
        return _DIGIT_WORTH * (0.5 if figure.kind == "year" else 1.5)
    return _DIGIT_WORTH * min(len(str(round(abs(figure.value) / significant_step(figure)))), _MOST_DIGITS)


def fit(ours: Clues, theirs: Clues, index: SentenceIndex) -> Fit:
    shared = sorted((ours.terms.keys() & theirs.terms.keys()) - index.source.name_terms)
    words = sum(index.surprise(term) * min(ours.terms[term], theirs.terms[term]) for term in shared)
    figures = sum(
        _worth(figure) * min(closeness, max(near))
        for figure, closeness in ours.figures
        if (near := [each for other, each in theirs.figures if _is_restated(figure, other)])
    )
    return Fit(words, figures)


def share_of(clues: Clues, total: float, index: SentenceIndex) -> float:
    """A fit as a share of the best that the clues could have."""
    return total / max(fit(clues, clues, index).total, 1.0)
