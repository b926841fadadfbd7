"""A name, year or other word that stands where the passage behind its sentence has another of its kind."""

import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.vocabulary import FILLER
from cmlrs.evidence.parse.words import fold
from cmlrs.evidence.terms.alignment import CLEAR, REFUTED, Clues, Fit, clues_around, fit, share_of
from cmlrs.evidence.terms.families import phrases_of
from cmlrs.evidence.terms.passages import Passage, SentenceIndex, TermEvidence, term_finding
from cmlrs.evidence.terms.sentences import Sentence
from cmlrs.evidence.terms.slots import (
    NAME,
    Slot,
    asserted_slots,
    is_alias,
    is_in_list,
    is_proper,
    is_strange,
    opens,
    slots_of_kind,
)

_DIGITS = re.compile(r"\d+")
_CANDIDATES = 6  # passages read for each way of seeking them
_COPIED = 6  # words around it
_MORE = 1.2  # times as much as the slot's own best passage, that another must share to be read
_NEAR = 0.5  # the closeness of the terms by which a passage is sought
_BESIDE = 0.7  # the closeness at which a figure is the word's own
# The fit that a sibling's passage needs: to dispute a word that no source has, and one that a source has.
_LIKELY, _DOUBTFUL = 3.0, 5.5
_OUTWEIGHED = 0.44  # the word's own best fit as a share of that, below which it is in doubt
_LEAST_SHARE = 0.25  # of the clues, that the passage must have
_SAME_FIGURE = 2.5  # the fit that one shared figure of two digits gives
_UNDATED = 8.0  # the fit that a year needs, since most sentences have one that says little
_LEVEL = "level"  # A direction with a figure is checked with the figure.


class Mention(NamedTuple):
    """A slot in a source, with how well its surroundings fit those of the draft's."""

    fit: Fit
    within: SentenceIndex
    sentence: Sentence
    slot: Slot


def check_substitutes(
    sentence: Sentence, indexes: Sequence[SentenceIndex], figures: Sequence[Finding], known: frozenset[str]
) -> Iterator[Finding]:
    """`figures` are the findings on the sentence's figures. `known` words, which are the request's own, are exempt."""
    slots = [each for each in asserted_slots(sentence, indexes) if not _is_exempt(sentence, each, figures, known)]
    slots = [each for each in slots if not _is_copied(sentence, each, indexes)]
    anchors = [(index, other) for each in figures if slots for index in indexes if (other := index.passage_of(each))]
    for slot in slots:
        if finding := _check(sentence, slot, indexes, anchors):
            yield finding


def _is_exempt(sentence: Sentence, slot: Slot, figures: Sequence[Finding], known: frozenset[str]) -> bool:
    start, words = sentence.span(*slot[:2])[0], sentence.words[slot.first : slot.stop]
    is_taken = sentence.is_quoted(start) or any(each.start <= start < each.end for each in figures)
    return is_taken or not known.isdisjoint(slot.name.telling if slot.kind == NAME else words)


def _is_copied(sentence: Sentence, slot: Slot, indexes: Sequence[SentenceIndex]) -> bool:
    """Whether a source has it word for word, with the words around it."""
    first = max(min(slot.first - _COPIED // 2, len(sentence.words) - _COPIED - slot.stop + slot.first), 0)
    stop = min(first + _COPIED + slot.stop - slot.first, len(sentence.words))
    written = sentence.written(first, stop)
    return stop - first > _COPIED and any(written in index.source.text for index in indexes)


def _passages(
    sentence: Sentence, slot: Slot, clues: Clues, indexes: Sequence[SentenceIndex], anchors: list[Passage]
) -> list[Passage]:
    """Those in which to look for a sibling. If a figure's passage has the word itself, only a figure can dispute it."""
    beside = [each for each, closeness in clues.figures if closeness >= _BESIDE and each.is_quantity]
    if not slot.has("opposed") and any(_has_any(other.folded, slot.phrases(index)) for index, other in anchors):
        return list(dict.fromkeys(anchors)) if beside else []
    named = [index for index in indexes if not index.source.own_names.isdisjoint(sentence.words)] or indexes
    likely = ((index, other) for index in named for other in _likely_passages(sentence, slot, clues, index))
    numerals = [" ".join(digits) for each in beside if len(digits := _DIGITS.findall(each.text)) > 1]
    restating = (
        (index, other)
        for index in named
        if slot.kind == NAME
        for other in index.sentences_with(numerals, clues.terms, 3)
    )
    return list(dict.fromkeys([*anchors, *likely, *restating]))


def _check(sentence: Sentence, slot: Slot, indexes: Sequence[SentenceIndex], anchors: list[Passage]) -> Finding | None:
    clues = clues_around(sentence, slot.first, slot.stop)
    passages = _passages(sentence, slot, clues, indexes, anchors)
    is_absent = not any(slot.phrases(index) for index in indexes) and is_strange(slot, indexes)
    rival = _best(_rivals(sentence, slot, clues, passages, is_absent))
    span, said = sentence.span(*slot[:2]), " ".join(sentence.written(*slot[:2]).split())
    if not rival or rival.fit.total < _least_fit(slot, is_absent):
        is_party = len(sentence.label) == 1 and phrases_of("parties", "sides").find(sentence.label)
        is_reported = is_absent and slot.kind == NAME and (is_party or (anchors and is_in_list(sentence, slot)))
        return term_finding(sentence, span, "absent", f"No source names {said}.") if is_reported else None
    least_share = _LEAST_SHARE / (1 + _sides_alike(sentence, slot, rival) * (slot.kind == NAME))
    if not is_absent and share_of(clues, rival.fit.total, rival.within) < least_share:
        return None
    evidence = TermEvidence(rival.within, rival.sentence.span(*rival.slot[:2]))
    if is_absent and (slot.kind == NAME or rival.fit.total >= CLEAR):
        instead = f"; the closest passage names {evidence.written}" if rival.fit.total >= _DOUBTFUL else ""
        reason = f"No source names {said}{instead}."
        return term_finding(sentence, span, "absent", reason, evidence)
    passages += [
        (index, other)
        for index in indexes
        for other in index.sentences_with(slot.phrases(index), clues.terms, 2 * _CANDIDATES)
    ]
    own = _best(_own_mentions(slot, clues, dict.fromkeys(passages)))
    if not (cause := _cause(sentence, slot, own.fit if own else Fit(), rival)):
        return None
    if cause == "unclear":
        reason = f"The closest passage says “{evidence.written}” where the draft says “{said}”."
    else:
        reason = f"The source says “{evidence.written}”, not “{said}”."
    return term_finding(sentence, span, cause, reason, evidence)


def _least_fit(slot: Slot, is_absent: bool) -> float:
    return _UNDATED if slot.is_time else _LIKELY if is_absent else _DOUBTFUL


def _cause(sentence: Sentence, slot: Slot, own: Fit, rival: Mention) -> str | None:
    other = rival.sentence
    has_figure = rival.fit.figures >= max(_SAME_FIGURE, 2 * own.figures)
    share = own.total / rival.fit.total
    if not slot.is_time and not slot.has("opposed"):
        statement, phrases = other.statement, slot.phrases(rival.within)
        if _has_any(f"{statement.heading} {statement.lead} {statement.previous} {statement.column}", phrases):
            return None  # The passage may be about a part of what the draft names.
        if _has_any(other.text, phrases):  # Only a figure can tell which of the two the draft is about.
            return "unclear" if has_figure and share < 2 * REFUTED else None
    if share > _OUTWEIGHED:
        return None
    is_framed = _sides_alike(sentence, slot, rival)
    if (
        not slot.is_time
        and rival.fit.total >= CLEAR
        and share <= REFUTED
        and (has_figure or is_framed or slot.has("opposed"))
    ):
        return "entity" if slot.kind == NAME else "contradicted"
    return "unclear"


def _sides_alike(sentence: Sentence, ours: Slot, rival: Mention) -> int:
    """On how many sides the two have the same word."""
    sides = [
        (each.words[slot.first - 1 : slot.first], each.words[slot.stop : slot.stop + 1])
        for each, slot in ((sentence, ours), (rival.sentence, rival.slot))
    ]
    return sum(one == another != [] for one, another in zip(*sides, strict=True))


def _has_any(text: str, phrases: Iterable[str]) -> bool:
    folded = f" {' '.join(fold(text).split())} "
    return any(f" {phrase} " in folded for phrase in phrases)


def _best(mentions: Iterable[Mention]) -> Mention | None:
    return max(mentions, key=lambda mention: mention.fit.total, default=None)


def _likely_passages(sentence: Sentence, slot: Slot, clues: Clues, index: SentenceIndex) -> list[Sentence]:
    """Those that have clearly more of the clues than any with the slot's own words. Mostly there are none to read."""
    weights = {term: closeness * index.surprise(term) for term, closeness in clues.terms.items()}
    own = max(index.scores(index.segments_of(slot.phrases(index)), weights).values(), default=0.0)
    if (least := max(own * _MORE, _LIKELY)) > sum(
        weight for term, weight in weights.items() if index.segments_with(term)
    ):
        return []
    if phrases := slot.other_phrases():
        segments = index.segments_of(phrases)
    else:
        near = [term for term, closeness in clues.terms.items() if closeness >= _NEAR]
        segments = [segment for terms in (sentence.terms, near) if terms for _, segment in index.likeliest(terms)]
    scores = index.scores(segments, weights)
    best = nlargest(_CANDIDATES, scores, key=scores.__getitem__)
    return index.sentences_in(segment for segment in best if scores[segment] >= least)


def _rivals(
    sentence: Sentence, slot: Slot, clues: Clues, passages: Iterable[Passage], is_absent: bool
) -> Iterator[Mention]:
    """The siblings in these passages that the draft's sentence does not have."""
    ours = slots_of_kind(sentence, slot.kind)
    if slot.has("opposed"):
        ours = [each for each in ours if _head(sentence, each) == _head(sentence, slot)]
    for index, other in passages:
        for theirs in slots_of_kind(other, slot.kind):
            is_name = slot.kind != NAME or is_absent or is_proper(other, theirs, [index])
            if is_name and not any(map(theirs.is_same, ours)):
                mention = Mention(fit(clues, clues_around(other, *theirs[:2]), index), index, other, theirs)
                if _could_replace(sentence, slot, clues, mention, is_absent):
                    yield mention


def _could_replace(sentence: Sentence, slot: Slot, clues: Clues, rival: Mention, is_absent: bool) -> bool:
    """Whether a sibling plays the same part. If the draft's word has a figure, the sibling must have that too."""
    reach = _NEAR if slot.has("opposed") or slot.is_time else _BESIDE
    has_figure = any(figure.is_quantity and closeness >= reach for figure, closeness in clues.figures)
    shares_figure, other, theirs = rival.fit.figures >= _SAME_FIGURE, rival.sentence, rival.slot
    if slot.has("opposed"):
        return (not has_figure or (shares_figure and slot.kind != _LEVEL)) and _is_opposite(sentence, slot, rival)
    if slot.kind != NAME:
        sides = _sides_alike(sentence, slot, rival)
        is_telling = sides or is_absent or not sentence.written(*slot[:2]).islower()
        return shares_figure or sides == 2 or bool(is_telling and not has_figure)
    if is_alias(slot, theirs, rival.within):
        return False
    if is_proper(other, theirs, [rival.within]):
        return is_absent or not has_figure or rival.fit.figures > 0
    return is_absent and rival.fit.total >= CLEAR and not opens(other, theirs.first)  # as in "the Drop acquisition"


def _is_opposite(sentence: Sentence, ours: Slot, rival: Mention) -> bool:
    """Whether the two are said of the same word, and the source's is neither supposed nor negated alone."""
    other, theirs = rival.sentence, rival.slot
    if other.is_hypothetical or sentence.follows_negation(ours.first) != other.follows_negation(theirs.first):
        return False
    one, another = _head(sentence, ours), _head(other, theirs)
    is_near = len(one & another) > (rival.fit.figures < _SAME_FIGURE) and one <= another  # The draft may be shorter.
    return bool(one) and (one == another or is_near)


def _head(sentence: Sentence, slot: Slot) -> set[str]:
    """The terms of the phrase that follows, or else of the words before."""
    clause, stop = sentence.clause(slot.first), slot.stop + (sentence.words[slot.stop : slot.stop + 1] == ["the"])
    end = next((at for at in range(stop, clause.stop) if sentence.words[at] in FILLER), clause.stop)
    before = range(max(slot.first - 6, clause.start), slot.first)
    return sentence.terms_in(range(stop, end)) or sentence.terms_in(before)


def _own_mentions(slot: Slot, clues: Clues, passages: Iterable[Passage]) -> Iterator[Mention]:
    for index, other in passages:
        found = [each for each in slots_of_kind(other, slot.kind) if each.is_same(slot)]
        runs = (run for phrase in slot.phrases(index) if (run := phrase.split())[0] in other.words)
        found = found or [
            slot._replace(first=at, stop=at + len(run))
            for run in runs
            for at in range(len(other.words))
            if other.words[at : at + len(run)] == run
        ]
        yield from (Mention(fit(clues, clues_around(other, *each[:2]), index), index, other, each) for each in found)
