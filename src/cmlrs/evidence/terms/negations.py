"""A negation that an output drops from a source's sentence, or adds to it."""

from collections.abc import Iterable, Iterator, Sequence

from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.vocabulary import word_set
from cmlrs.evidence.terms.alignment import CLEAR, REFUTED, clues_around, fit, share_of
from cmlrs.evidence.terms.passages import STEM, Passage, SentenceIndex, TermEvidence, best_of_each_side, term_finding
from cmlrs.evidence.terms.sentences import Sentence, once_a_sentence

_SKIPPED = word_set("be been have has had a an any the to longer yet of contain carry")
_CANDIDATES = 6
_SAME_SENTENCE = 0.3  # the share of a sentence's terms that a passage must have to be read
_SAME_CLAIM, _SAME_DENIAL = 0.35, 0.8  # the share of the clues needed to dispute a word, and to confirm a denial


@once_a_sentence
def _negated_heads(sentence: Sentence) -> list[int]:
    """The place of the first meaningful word after each negation."""
    heads = []
    for place in (place for place in sentence.negations if sentence.words[place] not in ("neither", "nor", "without")):
        following = range(place + 1, sentence.clause(place).stop)
        head = next(
            (at for at in following if sentence.words[at] not in _SKIPPED and sentence.words[at][-2:] != "ly"), 0
        )
        if len(sentence.words[head]) > 3 and head and not sentence.is_conditional(head):
            heads.append(head)
    return heads


def _places(sentence: Sentence, stem: str) -> list[int]:
    places = (place for place, word in enumerate(sentence.words) if word[:STEM] == stem)
    return [place for place in places if not sentence.is_conditional(place)]


def _neighbours(sentence: Sentence, place: int) -> set[str]:
    """The terms of the few words that follow in its clause, or else of those before."""
    clause = sentence.clause(place)
    return sentence.terms_in(range(place + 1, min(place + 5, clause.stop))) or sentence.terms_in(
        range(clause.start, place)
    )


def _is_same_claim(ours: Sentence, place: int, theirs: Sentence, at: int) -> bool:
    """The word itself is negated on one side, and both say it of the same thing. A title asserts nothing."""
    return (
        (place in _negated_heads(ours) or at in _negated_heads(theirs))
        and not theirs.disclaims
        and not (theirs.statement.is_heading or theirs.written(at, at + 1).isupper() or theirs.is_hypothetical)
        and bool(_neighbours(ours, place) & _neighbours(theirs, at))
    )


def check_negations(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Finding]:
    if len(sentence.terms) < 3 or sentence.statement.is_heading or "?" in sentence.text:
        return
    if not sentence.negations and any(index.original_of(sentence) for index in indexes):
        return
    likely = (
        (index, segment)
        for index in indexes
        for share, segment in index.likeliest(sentence.terms)
        if share >= _SAME_SENTENCE
    )
    if not sentence.negations and not any(index.denies(segment, sentence.words) for index, segment in likely):
        return
    passages = [
        (index, other)
        for index in indexes
        for other in index.likeliest_sentences(sentence.terms, _CANDIDATES, _SAME_SENTENCE)
    ]
    sentences = (sentence, *(other for _, other in passages))
    for stem in sorted({each.words[head][:STEM] for each in sentences for head in _negated_heads(each)}):
        if len(places := _places(sentence, stem)) == 1 and (finding := _check(sentence, places[0], passages)):
            yield finding


def _mentions(sentence: Sentence, place: int, passages: Iterable[Passage]) -> Iterator[tuple[bool, TermEvidence]]:
    """Each use of a word in these passages, with whether it agrees with the output's. Its likeness is its fit."""
    clues, is_denied = clues_around(sentence, place, place + 1), sentence.follows_negation(place)
    for index, other in passages:
        for at in _places(other, sentence.words[place][:STEM]) if other.text.rstrip()[-1:] != ":" else ():
            agrees = (other.follows_negation(at) or other.disclaims) == is_denied
            if agrees or _is_same_claim(sentence, place, other, at):
                total = fit(clues, clues_around(other, at, at + 1), index).total
                yield agrees, TermEvidence(index, other.span_with_negation(at, at + 1), total)


def _check(sentence: Sentence, place: int, passages: list[Passage]) -> Finding | None:
    is_negated, clues = sentence.is_negated(place), clues_around(sentence, place, place + 1)
    if len(clues.terms) < 2:
        return None
    span = sentence.span_with_negation(place, place + 1)
    support, against = best_of_each_side(_mentions(sentence, place, passages))
    if against and against.likeness >= CLEAR and share_of(clues, against.likeness, against.within) >= _SAME_CLAIM:
        more = against.within.sentences_with([sentence.words[place]], clues.terms, _CANDIDATES)
        support, _ = best_of_each_side(
            _mentions(sentence, place, [*passages, *((against.within, each) for each in more)])
        )
        if not support or support.likeness < REFUTED * against.likeness:
            reason = f"A negation is {'added' if is_negated else 'dropped'}: the source says “{against.written}”."
            return term_finding(sentence, span, "contradicted", reason, against)
    if is_negated and support and not against and share_of(clues, support.likeness, support.within) >= _SAME_DENIAL:
        return term_finding(sentence, span, None, "The source denies it too.", support)
    return None
