"""Check the words of an output, and list the sentences in which nothing was checked."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from cmlrs.documents.document import Document
from cmlrs.evidence.findings import Finding, Unchecked
from cmlrs.evidence.parse.layout import Layout
from cmlrs.evidence.parse.statements import Span
from cmlrs.evidence.parse.words import fold
from cmlrs.evidence.source import Source, leading_sources
from cmlrs.evidence.terms.choices import check_choices, check_provisions
from cmlrs.evidence.terms.directions import check_directions
from cmlrs.evidence.terms.events import check_events
from cmlrs.evidence.terms.negations import check_negations
from cmlrs.evidence.terms.parties import check_deals, check_roles
from cmlrs.evidence.terms.passages import SentenceIndex, index_of
from cmlrs.evidence.terms.ratings import check_ratings
from cmlrs.evidence.terms.results import check_results
from cmlrs.evidence.terms.sentences import Sentence, terms_of_word
from cmlrs.evidence.terms.speakers import check_speaker
from cmlrs.evidence.terms.substitutes import check_substitutes

# Where two checks read the same words, the earlier one has them, unless only the later one finds a fault.
_CHECKS = (check_ratings, check_choices, check_provisions, check_roles, check_speaker, check_deals, check_events)
_LOOSE_CHECKS = (check_directions, check_results, check_negations)  # these give way to the others
_TITLE = re.compile(r"\W*(?:\*\*[^*]+(?<!\.)\*\*\W*|(?:[^\s:]+ ){0,5}[^\s:]+:\W*)")
_LABEL = 3  # words
_LIKELY = 0.15  # the share of a sentence's terms that its likeliest passage must have


class _Spans:
    """Spans of an output, to ask whether another overlaps any."""

    def __init__(self, spans: Sequence[Span]) -> None:
        ordered = sorted(spans)
        self._starts = [start for start, _ in ordered]
        self._ends = list(accumulate((end for _, end in ordered), max))

    def cover(self, start: int, end: int) -> bool:
        count = bisect_left(self._starts, start + 1)
        return count > 0 and self._ends[count - 1] >= end

    def overlap(self, start: int, end: int) -> bool:
        count = bisect_left(self._starts, end)
        return count > 0 and self._ends[count - 1] > start


@lru_cache(maxsize=1)
def layout_of(text: str) -> Layout:
    """Of the draft that is being checked, without its marks for bold."""
    return Layout(text.replace("**", "  "))


def check_wording(
    text: str, documents: Sequence[Document], findings: Sequence[Finding], query: str | None = None
) -> tuple[tuple[Finding, ...], tuple[Unchecked, ...]]:
    """The findings with those of kind `term` added, in order; and the sentences that are left with none."""
    indexes, plain = [index_of(document) for document in documents], text.replace("**", "  ")
    sentences = [Sentence(plain, statement) for statement in layout_of(text)]
    leading = set(leading_sources(text, [index.source for index in indexes]))
    taken, known = _Spans([(each.start, each.end) for each in findings]), frozenset(fold(query or "").split())
    figures = sorted((each for each in findings if each.kind == "figure"), key=lambda each: each.start)
    added = [
        _as_written(finding, text)
        for sentence in sentences
        if _has_own_words(sentence, taken)
        for finding in _check_sentence(sentence, _sources_for(sentence, indexes), leading, figures, known)
        if not taken.overlap(finding.start, finding.end) and not sentence.is_quoted(finding.start)
    ]
    merged = tuple(sorted((*findings, *added), key=lambda finding: finding.start)) if added else tuple(findings)
    checked = _Spans([(each.start, each.end) for each in merged])
    left = (span for span in _claims(sentences, text) if not checked.overlap(*span))
    return merged, tuple(_unchecked(text, span, indexes) for span in left)


def _has_own_words(sentence: Sentence, taken: _Spans) -> bool:
    """Whether it is more than a figure, a citation or a quotation with at most a label before it."""
    if not (body := sentence.body.strip('"“”')):
        return bool(sentence.words)
    start = sentence.start + sentence.text.rfind(body)
    is_label_short = len(sentence.text.rpartition(": ")[0].split()) <= _LABEL
    is_bare = not any(map(str.isalpha, body)) and ": " not in sentence.text
    return bool(sentence.words) and not is_bare and not (is_label_short and taken.cover(start, start + len(body)))


def _sources_for(sentence: Sentence, indexes: list[SentenceIndex]) -> list[SentenceIndex]:
    """In a table that compares companies, a cell is about the one source that its row or column names."""
    if len(indexes) < 2 or not sentence.statement.in_table:
        return indexes
    headings = {word for word in fold(f"{sentence.statement.row} {sentence.statement.column}").split() if len(word) > 3}
    names = [(index, headings.intersection(fold(index.source.name).split())) for index in indexes]
    named = [index for index, words in names if any(word.isalpha() and not index.is_common(word) for word in words)]
    return named if len(named) == 1 else indexes


def _as_written(finding: Finding, text: str) -> Finding:
    written = text[finding.start : finding.end]
    return finding if written == finding.text else replace(finding, text=written)


def _check_sentence(
    sentence: Sentence,
    indexes: Sequence[SentenceIndex],
    leading: set[Source],
    figures: Sequence[Finding],
    known: frozenset[str],
) -> list[Finding]:
    """A name may be in any source. The other terms are held against the leading ones, and those that it names."""
    near = [
        each for each in indexes if each.source in leading or not each.source.own_names.isdisjoint(sentence.words)
    ] or indexes
    exact = [finding for check in _CHECKS for finding in check(sentence, near)]
    loose = [finding for check in _LOOSE_CHECKS for finding in check(sentence, near)]
    edges = (bisect_left(figures, edge, key=lambda each: each.start) for edge in sentence.statement[:2])
    substitutes = list(check_substitutes(sentence, indexes, figures[slice(*edges)], known))
    kept: list[Finding] = []
    faults = [each for each in exact if each.is_open]
    names = [each for each in substitutes if each.text[0].isupper()]  # A bank may advise, but another party.
    for finding in (*faults, *names, *exact, *loose, *substitutes):
        is_title = (
            sentence.statement.is_heading and not finding.is_open
        )  # A heading is no sentence to count as checked.
        if not is_title and not any(each.start < finding.end and finding.start < each.end for each in kept):
            kept.append(finding)
    return kept


def _claims(sentences: list[Sentence], text: str) -> Iterator[Span]:
    """Each sentence and each row of a table, without headings and lines that only introduce what follows."""
    done = 0
    for sentence in sentences:
        statement = sentence.statement
        start, end = statement.line if statement.in_table else (statement.start, statement.end)
        if start >= done and not statement.is_heading and any(map(str.isalpha, sentence.words)):
            written, done = text[start:end], end
            if not _TITLE.fullmatch(written):
                yield start + len(written) - len(written.lstrip()), start + len(written.rstrip())


def _unchecked(text: str, span: Span, indexes: Sequence[SentenceIndex]) -> Unchecked:
    said = text[slice(*span)]
    sought = {term for word in fold(said).split() for term in terms_of_word(word)}
    ranked = [(share, segment, index) for index in indexes for share, segment in index.likeliest(sought)[:1]]
    share, segment, index = max(ranked, key=lambda each: each[0], default=(0.0, 0, None))
    if index is None or share < _LIKELY:
        return Unchecked(said, *span)
    source = index.source
    start, end = source.segment_span(segment)
    end = start + len(source.text[start:end].rstrip())
    page = source.page_at(start)
    return Unchecked(said, *span, source.name, page.number, page.label, source.context(start, end))
