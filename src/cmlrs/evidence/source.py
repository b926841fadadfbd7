"""A document indexed for look-up. Each index is built when first needed, and lives as long as the document."""

import gc
import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from cmlrs.documents.document import Document, Page
from cmlrs.evidence.parse import numerals
from cmlrs.evidence.parse.layout import Layout
from cmlrs.evidence.parse.statements import Span, Statement
from cmlrs.evidence.parse.units import declared_units
from cmlrs.evidence.parse.words import LINE_ITEMS, NO_TERMS, Terms, fold, spelled_out, synonyms, terms

if TYPE_CHECKING:
    from cmlrs.documents.xbrl import Tag
    from cmlrs.evidence.facts.source_facts import SourceFacts

QUERY = "the query"  # the name of the source that a task's own text makes

_SEGMENT_END = re.compile(r"\n|\. (?=[A-Z])")
_LONGEST_SEGMENT = 600
_OTHER_DOLLAR = re.compile(
    r"(?:thousands of|millions of|expressed in|presented in|stated in|are in) (\w+(?: kong)? dollars)"
)
_OPENING = 100_000  # characters in which a document shows how it names its fiscal years
_COMPANY = re.compile(
    r"(?:\b[A-Z][\w&’'-]{1,20},? (?:& )?){1,4}(?i:inc|corp|corporation|plc|ltd|limited|llc|co|n\.v|s\.a)\b|"
    r"(?:\b[A-Z][\w&’'-]{1,20} ){1,4}(?:AB|AS|ASA|ApS|A/S|AG|SE|Oyj|GmbH)\b"
)
_NOT_NAMES = frozenset(("inc", "corp", "ltd", "plc", "llc", "htm", "html", "pdf", "txt"))
_FRONT = 4000  # characters in which a document names its subject
_MOST_FORMS = 60
_TELLING = re.compile(r"\b(?:\d[\d,.]{2,}\d|[A-Z][A-Za-z]{2,})")
_FEW_SOURCES, _MOST_TELLING, _LEADING_SHARE = 4, 150, 0.25
_BLOCK = 256
_PASSAGE = 220  # characters on each side of a match

_SOURCES: "WeakKeyDictionary[Document, Source]" = WeakKeyDictionary()


def source_of(document: Document) -> "Source":
    source = _SOURCES.get(document)
    if source is None:
        source = _SOURCES[document] = Source(document.name, document.pages)
    return source


def drop_indexes(documents: Iterable[Document]) -> None:
    """Free the memory of documents' indexes, which are several times the size of their text."""
    if any([_SOURCES.pop(document, None) for document in documents]):  # noqa: C419 (every one is dropped)
        gc.collect()  # An index refers to itself.


def leading_sources(draft: str, sources: Sequence["Source"]) -> list["Source"]:
    """Of many sources, those that a draft is mostly about: they have its names and numbers, which the others lack."""
    if len(sources) <= _FEW_SOURCES:
        return list(sources)
    scores = dict.fromkeys(sources, 0.0)
    words = list(dict.fromkeys(_TELLING.findall(draft)))
    for word in words[:: len(words) // _MOST_TELLING + 1]:
        having = [source for source in sources if word in source.text]
        for source in having if 2 * len(having) <= len(sources) else ():
            scores[source] += 1 / len(having)
    return [source for source in sources if scores[source] >= _LEADING_SHARE * max(scores.values())]


def _positions(text: str, wanted: str, start: int, end: int) -> Iterator[int]:
    while (start := text.find(wanted, start, end)) >= 0:
        yield start
        start += 1


class Passage(NamedTuple):
    source: "Source"
    span: Span


class Source:
    def __init__(self, name: str, pages: tuple[Page, ...]) -> None:
        self.name, self.pages = name, pages
        self.written = "\n\n".join(["", *(page.text for page in pages), ""])  # Padded: every word has two edges.
        self.text = numerals.join_spaced_cells(self.written.replace("**", "  "))
        self._page_starts = list(accumulate((len(page.text) + 2 for page in pages), initial=2))
        self.facts: SourceFacts | None = None  # see `facts_of`
        self._segments_with: dict[str, frozenset[int]] = {}

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.text)

    @cached_property
    def decimal_comma(self) -> bool:
        return numerals.uses_decimal_comma(self.text)

    @cached_property
    def dollar(self) -> str:
        """The currency that `$` stands for."""
        notes = (_OTHER_DOLLAR.search(self.folded, max(at - 30, 0), at + 8) for at in self.find(" dollars "))
        currency = next((declared_units(note[1]).currency for note in notes if note), None)
        return currency if currency and currency != "$" else "USD"

    @cached_property
    def name_words(self) -> frozenset[str]:
        """The words of the file's name, and of the first company that the document names."""
        return frozenset(fold(f"{self.name.rpartition('/')[2]} {self._company}").split())

    @cached_property
    def _company(self) -> str:
        found = _COMPANY.search(self.text, 0, _FRONT)
        return found[0] if found else ""

    @cached_property
    def own_names(self) -> frozenset[str]:
        """The words of `name_words` that are names, since the document never writes them in lower case."""
        opening = self.text[:_OPENING]
        return (
            frozenset(
                word for word in self.name_words if len(word) > 2 and word.isalpha() and f" {word} " not in opening
            )
            - _NOT_NAMES
        )

    @cached_property
    def name_terms(self) -> Terms:
        """The terms that only say whose document it is."""
        return NO_TERMS.union(*map(terms, self.own_names), terms(self._company))

    def place_at(self, position: int) -> int:
        """The place in `pages` of the page that holds a position."""
        return min(max(bisect_right(self._page_starts, position) - 1, 0), len(self.pages) - 1)

    def page_at(self, position: int) -> Page:
        return self.pages[self.place_at(position)]

    def tag_in(self, span: Span) -> "Tag | None":
        """The inline XBRL tag on a figure, if it has one."""
        place = self.place_at(span[0])
        tags, offset = self.pages[place].tags, self._page_starts[place]
        index = bisect_left(tags, span[0] - offset, key=lambda tag: tag.start)
        return tags[index] if index < len(tags) and tags[index].start < span[1] - offset else None

    def pages_called(self, name: str) -> tuple[list[int], list[int]]:
        """The places of the pages with this physical number, and of those with this printed label."""
        return self._page_names.get((name.lstrip("0"), False), []), self._page_names.get((name.lower(), True), [])

    @cached_property
    def _page_names(self) -> dict[tuple[str, bool], list[int]]:
        names: dict[tuple[str, bool], list[int]] = {}
        for place, page in enumerate(self.pages):
            names.setdefault((str(page.number), False), []).append(place)
            names.setdefault(((page.label or "").lower(), True), []).append(place)
        return names

    def page_span(self, place: int) -> Span:
        """Of the page at this place in `pages`."""
        return self._page_starts[place], self._page_starts[place + 1]

    def context(self, start: int, end: int) -> str:
        """The row or sentence that holds a match."""
        first, last = self.layout.at(start), self.layout.at(end - 1)
        low = (first.line[0] if first.in_table else first.start) if first else start
        high = (last.line[1] if last.in_table else last.end) if last else end
        if low < start - _PASSAGE:
            low = self.text.find(" ", start - _PASSAGE, start) + 1 or start
        if high > end + _PASSAGE:
            high = max(self.text.rfind(" ", end, end + _PASSAGE), end)
        return self.written[min(low, start) : max(high, end)].strip()

    @cached_property
    def segments_by_word(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = defaultdict(list)
        folded = self.folded
        for segment, (start, end) in enumerate(pairwise(self._segment_starts)):
            for word in set(folded[start:end].split()):
                index[word].append(segment)
        return dict(index)

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self.segments_by_word)

    def words_from(self, prefix: str) -> list[str]:
        words = self._sorted_words
        return words[bisect_left(words, prefix) : bisect_left(words, f"{prefix}\uffff")]

    def uses(self, term: str) -> bool:
        """Whether the document has a term in some form. It builds no index, and errs towards yes."""
        stem = term[:-1] if len(term) > 3 and term[-1] in "ie" else term
        return any(words in self.folded for words in (f" {stem}", *(f" {phrase} " for phrase in synonyms(term))))

    def find(self, wanted: str) -> Iterator[int]:
        """Each position of a string in the folded text."""
        return _positions(self.folded, wanted, 0, len(self.text))

    def find_exactly(self, wanted: str, within: Span | None = None) -> Iterator[int]:
        return _positions(self.text, wanted, *(within or (0, len(self.text))))

    def find_words(self, words: list[str], most: int, within: Span | None = None) -> list[Span]:
        """Where these folded words stand in a row, however they are spaced or hyphenated."""
        letters = self._letters[0]
        wanted, spans = "".join(words), list[Span]()
        at, end = (self._letters_before(edge) for edge in within) if within else (0, len(letters))
        while len(spans) < most and (at := letters.find(wanted, at, end)) >= 0:
            start, stop = self._position_of(at), self._position_of(at + len(wanted) - 1) + 1
            if self.folded[start - 1] == self.folded[stop] == " ":
                spans.append((start, stop))
            at += 1
        return spans

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        """The folded text without its spaces, and how much of that comes before each block of the text."""
        blocks = [self.folded[at : at + _BLOCK].replace(" ", "") for at in range(0, len(self.folded), _BLOCK)]
        return "".join(blocks), list(accumulate(map(len, blocks), initial=0))

    def _letters_before(self, position: int) -> int:
        block, rest = divmod(min(position, len(self.folded)), _BLOCK)
        return self._letters[1][block] + rest - self.folded.count(" ", block * _BLOCK, block * _BLOCK + rest)

    def _position_of(self, letter: int) -> int:
        block = bisect_right(self._letters[1], letter) - 1
        positions = range(block * _BLOCK, (block + 1) * _BLOCK)
        return positions[bisect_right(positions, letter, key=lambda position: self._letters_before(position + 1))]

    @cached_property
    def _segment_starts(self) -> list[int]:
        starts = [0]
        for end in (*(found.end() for found in _SEGMENT_END.finditer(self.text)), len(self.text)):
            starts += range(starts[-1] + _LONGEST_SEGMENT, end - _LONGEST_SEGMENT // 2, _LONGEST_SEGMENT)
            starts.append(end)
        return starts

    def segment_at(self, position: int) -> int:
        """Segments are the lines and sentences, roughly: cheap to find, and good enough to rank by."""
        return bisect_right(self._segment_starts, position) - 1

    def segment_span(self, segment: int) -> Span:
        return self._segment_starts[segment], self._segment_starts[segment + 1]

    def segments_with(self, term: str) -> frozenset[int]:
        """For a standard line item, they are the segments that have every word of one of its names."""
        if term not in self._segments_with:
            index = self.segments_by_word
            forms = self.words_from(term[:-1] if len(term) > 3 and term[-1] in "ie" else term)[:_MOST_FORMS]
            found = {segment for word in forms if word == term or term in terms(word) for segment in index[word]}
            for first, *rest in map(str.split, synonyms(term)):
                if first in index and all(word in index for word in rest):
                    having = set(index[first]).intersection(*(index[word] for word in rest))
                    phrase = " ".join((first, *rest))
                    found.update(
                        each for each in having if not rest or phrase in self.folded[slice(*self.segment_span(each))]
                    )
            for run in spelled_out(term) if term in LINE_ITEMS else ():
                found |= frozenset.intersection(*map(self.segments_with, run))
            self._segments_with[term] = frozenset(found)
        return self._segments_with[term]

    def wordiness(self, segment: int) -> int:
        """The length of a sentence, or of a row's label."""
        start, end = self.segment_span(segment)
        return (self.text.find("|", start + 1, end) + 1 or end) - start

    def rarity(self, term: str) -> float:
        """From 1 for a term that is used once to about 0.4 for one used everywhere, and 0 for one never used."""
        count = len(self.segments_with(term))
        return 1 - 0.6 * math.log(count) / math.log(len(self._segment_starts) + 20) if count else 0.0

    def statements_in(self, segments: Iterable[int]) -> Iterator[Statement]:
        for start, end in map(self.segment_span, segments):
            line = self.layout.in_line(start)
            first = max(bisect_right(line, start, key=lambda statement: statement.start) - 1, 0)
            yield from (statement for statement in line[first : first + 16] if statement.start < end)
