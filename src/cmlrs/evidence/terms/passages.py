"""Find the sentences of a source that bear on a sentence of an output."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from heapq import nlargest
from itertools import accumulate, chain
from math import fsum
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cmlrs.documents.document import Document
from cmlrs.evidence import decide
from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.statements import Span, Statement
from cmlrs.evidence.parse.vocabulary import word_set
from cmlrs.evidence.parse.words import LINE_ITEMS, synonyms
from cmlrs.evidence.source import source_of
from cmlrs.evidence.terms.sentences import NEGATIONS, Sentence, terms_of_word

STEM = 5  # letters by which two forms of a word are matched

_NUMBER_WEIGHT, _UNKNOWN_WEIGHT = 0.6, 0.25  # of a number, and of a term that the source never uses
_DIGIT = re.compile(r"\d")
_INSIDE = re.compile("[a-z,] [A-Z]")
_NEGATION = re.compile(" no[tn]? ")
_COMMON = 200  # segments; once the rarer terms have found so many, the others find no more
_FORMS, _LIKELIEST = 30, 8
_SHORTEST_SOURCE = 200  # segments
_EVERYWHERE = 0.03  # of the segments
_SIFTED = 20  # times as common as the rarest, up to which a phrase's next word is worth sifting by
_COVER = 1000  # characters, in which a filing names its company
_SHORTEST_COPY = 15  # characters
_PLAIN_COLUMNS = word_set("value quote term terms detail details description")  # Others may name one of several deals.

_INDEXES: "WeakKeyDictionary[Document, SentenceIndex]" = WeakKeyDictionary()


def index_of(document: Document) -> "SentenceIndex":
    if document not in _INDEXES:
        _INDEXES[document] = SentenceIndex(document)
    return _INDEXES[document]


class SentenceIndex:
    """A source's segments by word. Wording asks after far more words than figures do, so one pass beats many scans."""

    def __init__(self, document: Document) -> None:
        self.source = source = source_of(document)
        self.words_from = source.words_from
        self._sentences: dict[int, Sentence] = {}
        self._at: dict[int, Sentence | None] = {}
        self._places: dict[str, dict[int, int]] = {}
        self._by_term: dict[str, frozenset[int]] = {}
        self._common: dict[str, bool] = {}
        self._weights: dict[str, float] = {}
        self._likeliest: dict[frozenset[str], list[tuple[float, int]]] = {}

    @cached_property
    def _segments(self) -> int:
        return self.source.segment_at(len(self.source.text) - 1) + 1

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        return self.source.segments_by_word

    def original_of(self, sentence: Sentence) -> Sentence | None:
        """The sentence that an output's sentence copies whole, label and all. Extracted terms often do."""
        if self not in sentence.readings:
            body, is_alone = sentence.body, _PLAIN_COLUMNS.issuperset(sentence.column)
            at = self.source.text.find(body) if len(body) > _SHORTEST_COPY and is_alone else -1
            other = self.sentence_at(at) if at >= 0 else None
            sentence.readings[self] = other if other and other.body == body and sentence.terms <= other.terms else None
        original: Sentence | None = sentence.readings[self]
        return original

    def sentence_at(self, position: int) -> Sentence | None:
        if position not in self._at:
            if (statement := self.source.layout.at(position)) and statement.start not in self._sentences:
                self._sentences[statement.start] = Sentence(self.source.text, statement)
            self._at[position] = self._sentences[statement.start] if statement else None
        return self._at[position]

    def positions(self, phrase: str) -> list[int]:
        """Where a folded phrase starts, however its words are spaced: once in each segment that has it."""
        return list(self._places_of(phrase).values())

    def has(self, phrase: str) -> bool:
        return phrase in self._by_word or (" " in phrase and bool(self._places_of(phrase)))

    def is_everywhere(self, word: str) -> bool:
        return len(self._by_word.get(word, ())) > _EVERYWHERE * (self._segments + _SHORTEST_SOURCE)

    def passage_of(self, finding: Finding) -> Sentence | None:
        """The sentence in which a figure was found, or the label of its row."""
        if finding.document != self.source.name or finding.match_start is None:
            return None
        places = self.source.pages_called(str(finding.page))[0]
        found = self.sentence_at(self.source.page_span(places[0])[0] + finding.match_start) if places else None
        return self.sentence_at(found.statement.line[0]) if found and found.statement.in_table else found

    def is_on_cover(self, phrase: str) -> bool:
        return f" {phrase} " in self._cover

    @cached_property
    def _cover(self) -> str:
        return f" {' '.join(self.source.folded[:_COVER].split())} "

    def is_name(self, word: str) -> bool:
        """Whether the source gives the word a capital inside a sentence."""
        text = self.source.text
        return any(_INSIDE.match(text, at - 2) for at in self._places_of(word).values())

    def is_common(self, word: str) -> bool:
        """Whether the source ever writes the word in lower case."""
        if word not in self._common:
            places = (self._find(word, segment) for segment in self._by_word.get(word, ()))
            self._common[word] = any(self.source.text[at : at + len(word)].islower() for at in places)
        return self._common[word]

    def _places_of(self, phrase: str) -> dict[int, int]:
        if phrase not in self._places:
            rarest, *others = sorted((self._by_word.get(word, []) for word in phrase.split() or [""]), key=len)
            if others and len(others[0]) < _SIFTED * len(rarest):
                near = set(others[0])
                rarest = [each for each in rarest if each in near or each - 1 in near or each + 1 in near]
            self._places[phrase] = {segment: at for segment in rarest if (at := self._find(phrase, segment))}
        return self._places[phrase]

    def _find(self, phrase: str, segment: int) -> int:
        """Where a phrase starts in a segment, or 0. A line's end may fall inside it, and its spaces may be wider."""
        folded, (start, end) = self.source.folded, self.source.segment_span(segment)
        margin = len(phrase) if " " in phrase else 1
        start, end = max(start - margin, 0), end + margin
        if (at := folded.find(f" {phrase} ", start, end)) >= 0 or " " not in phrase:
            return at + 1
        if f" {phrase} " not in f" {' '.join(folded[start:end].split())} ":
            return 0
        found = re.compile(f" {' +'.join(phrase.split())} ").search(folded, start, end)
        return found.start() + 1 if found else 0

    def segments_with(self, term: str) -> frozenset[int]:
        if term not in self._by_term and term in LINE_ITEMS:  # Several words may make it, as in "net income".
            self._by_term[term] = self.source.segments_with(term)
        elif term not in self._by_term:
            forms = [term] if term.isdigit() else [*self.words_from(term)[:_FORMS], f"{term[:-1]}y", *synonyms(term)]
            lists = (self._by_word[word] for word in forms if word in self._by_word and term in terms_of_word(word))
            self._by_term[term] = frozenset(chain.from_iterable(lists))
        return self._by_term[term]

    def weight(self, term: str) -> float:
        """From 1 for a term that is used once to about 0.4 for one that is used everywhere."""
        if term not in self._weights:
            count = len(self.segments_with(term))
            rarity = 1 - 0.6 * math.log(count) / math.log(self._segments + 20) if count else _UNKNOWN_WEIGHT
            self._weights[term] = _NUMBER_WEIGHT if term.isdigit() else rarity
        return self._weights[term]

    def surprise(self, term: str) -> float:
        """The log of the odds against a sentence having the term by chance. A short source counts as a page or two."""
        return math.log((self._segments + _SHORTEST_SOURCE) / (len(self.segments_with(term)) + 1))

    @cached_property
    def _negating(self) -> frozenset[int]:
        """The segments that have a negation."""
        return frozenset(chain.from_iterable(self._by_word.get(word, ()) for word in NEGATIONS))

    def denies(self, segment: int, ours: Iterable[str]) -> bool:
        """Whether a segment has a form of one of our words shortly after a negation."""
        if segment not in self._negating:
            return False
        words = self.source.folded[slice(*self.source.segment_span(segment))].split()
        following = (each for at, word in enumerate(words) if word in NEGATIONS for each in words[at + 1 : at + 5])
        return not {word[:STEM] for word in following if len(word) > 3}.isdisjoint(word[:STEM] for word in ours)

    def sentences_with(
        self,
        phrases: Iterable[str],
        context: Mapping[str, float],
        most: int,
        *,
        whole_rows: bool = False,
        negated: bool = False,
    ) -> list[Sentence]:
        """Sentences that hold one of the phrases. Of too many, those that share the most with a context.

        `whole_rows` adds the other cells of a table's row. `negated` keeps only phrases that follow a negation.
        """
        places = {segment: phrase for phrase in phrases for segment in self.segments_of([phrase])}
        if negated:
            near = (each for each in places if each in self._negating or each - 1 in self._negating)
            starts = ((each, self._find(places[each], each)) for each in near)
            folded = self.source.folded
            places = {each: places[each] for each, at in starts if _NEGATION.search(folded, max(at - 50, 0), at)}
        chosen: Iterable[int] = places
        if len(places) > most:
            scores = self.scores(places, {term: closeness * self.weight(term) for term, closeness in context.items()})
            chosen = nlargest(most, scores, key=scores.__getitem__)
        sentences = (self.sentence_at(self._find(places[segment], segment)) for segment in chosen)
        found = list(dict.fromkeys(filter(None, sentences)))
        rows = (self.source.layout.in_line(each.start) for each in found if whole_rows and each.statement.in_table)
        cells = (self.sentence_at(cell.start) for row in rows for cell in row)
        return list(dict.fromkeys([*found, *filter(None, cells)]))

    def segments_of(self, phrases: Iterable[str]) -> list[int]:
        """Those that have one of the phrases."""
        lists = (self._places_of(phrase) if " " in phrase else self._by_word.get(phrase, ()) for phrase in phrases)
        return list(chain.from_iterable(lists))

    def scores(self, segments: Iterable[int], weights: Mapping[str, float]) -> dict[int, float]:
        """The weight of the terms that each segment has."""
        scores = dict.fromkeys(segments, 0.0)
        among = frozenset(scores)
        for term, weight in weights.items():
            for segment in among & self.segments_with(term):
                scores[segment] += weight
        return scores

    def cells_below(self, cell: Statement, rows: int) -> list[Sentence]:
        lines = self.source.text[cell.line[1] + 1 : cell.block[1]].split("\n", rows)[:rows]
        starts = accumulate((len(line) + 1 for line in lines[:-1]), initial=cell.line[1] + 1)
        cells = (each for start in starts if start < cell.block[1] for each in self.source.layout.in_line(start))
        return list(filter(None, (self.sentence_at(each.start) for each in cells)))

    def rows_having(self, terms: Iterable[str], most: int) -> list[Sentence]:
        """The labels of the table rows that have all these terms, shortest first."""
        text, segments = self.source.text, frozenset.intersection(*map(self.segments_with, terms))
        starts = ((self.source.segment_span(segment)[0], segment) for segment in segments)
        rows = sorted((text.find("|", at + 1) - at, segment) for at, segment in starts if text[at : at + 1] == "|")
        return self.sentences_in(segment for _, segment in rows[:most])

    def sentences_having(self, terms: Iterable[str], words: Iterable[str], most: int) -> list[Sentence]:
        """Sentences that have all these terms and one of the words. Those with a number come first."""
        segments = frozenset.intersection(*map(self.segments_with, terms))
        chosen = segments.intersection(chain.from_iterable(self._by_word.get(word, ()) for word in words))
        ranked = sorted(
            (not _DIGIT.search(self.source.text, *self.source.segment_span(segment)), segment) for segment in chosen
        )
        return self.sentences_in(segment for _, segment in ranked[:most])

    def likeliest_sentences(self, terms: Iterable[str], most: int, least: float = 0.0) -> list[Sentence]:
        return self.sentences_in(segment for share, segment in self.likeliest(terms)[:most] if share >= least)

    def sentences_in(self, segments: Iterable[int]) -> list[Sentence]:
        starts = (self.source.segment_span(segment)[0] for segment in segments)
        return list(dict.fromkeys(filter(None, map(self.sentence_at, starts))))

    def span_of(self, phrase: str, start: int) -> Span:
        found = re.compile(" +".join(phrase.split())).match(self.source.folded, start)
        return start, found.end() if found else start + len(phrase)

    def likeliest(self, terms: Iterable[str]) -> list[tuple[float, int]]:
        """The few segments that share the most with some terms, best first, each with its share of their weight."""
        if (sought := frozenset(terms)) not in self._likeliest:
            ordered = sorted(sought, key=lambda term: (len(self.segments_with(term)), term))
            scores, read = dict[int, float](), 0
            while ordered and (not scores or (read := read + len(self._by_term[ordered[0]])) < _COMMON):
                weight = self.weight(term := ordered.pop(0))
                for segment in self._by_term[term]:
                    scores[segment] = scores.get(segment, 0.0) + weight
            segments = set(scores)
            for term in ordered:  # The common terms only rank what the rare ones found.
                weight = self.weight(term)
                for segment in segments & self._by_term[term]:
                    scores[segment] += weight
            total, best = sum(map(self.weight, sorted(sought))), sorted(scores, key=scores.__getitem__, reverse=True)
            self._likeliest[sought] = [(scores[segment] / total, segment) for segment in best[:_LIKELIEST]]
        return self._likeliest[sought]

    def likeness(self, ours: Mapping[str, float], theirs: Mapping[str, float]) -> float:
        """How much of an output's context a source's context has, from 0 to 1."""
        weights = {term: closeness * self.weight(term) for term, closeness in ours.items()}
        shared: float = fsum(
            weights[term] * min(theirs[term] / ours[term], 1) ** 0.5 for term in ours.keys() & theirs.keys()
        )
        return shared / max(fsum(weights.values()), 1.0)


Passage = tuple[SentenceIndex, Sentence]


class TermEvidence(NamedTuple):
    """The words of a source that a finding points to."""

    within: SentenceIndex
    span: Span
    likeness: float = 0.0

    @property
    def written(self) -> str:
        return " ".join(self.within.source.text[slice(*self.span)].split())


def best_of_each_side(mentions: Iterable[tuple[bool, TermEvidence]]) -> tuple[TermEvidence | None, TermEvidence | None]:
    """The closest mention that agrees with the output, and the closest that does not."""
    best = dict(sorted(mentions, key=lambda pair: (pair[1].likeness, -pair[1].span[0])))
    return best.get(True), best.get(False)


def term_finding(
    sentence: Sentence, span: Span, cause: str | None, reason: str, evidence: TermEvidence | None = None
) -> Finding:
    text = sentence.text[span[0] - sentence.start : span[1] - sentence.start]
    if evidence is None:
        return Finding("term", text, decide.status_of(cause), *span, reason, cause=cause)
    source, (start, end) = evidence.within.source, evidence.span
    page, cell = source.page_at(start), source.layout.at(start)
    return Finding(
        "term",
        text,
        decide.status_of(cause),
        *span,
        reason,
        document=source.name,
        page=page.number,
        page_label=page.label,
        passage=source.context(start, end),
        match=page.text[start - (offset := source.page_span(source.place_at(start))[0]) : end - offset],
        cause=cause,
        row=(cell.row or None) if cell and cell.place else None,
        column=(cell.column or None) if cell and cell.place else None,
        match_start=start - offset,
    )
