"""Read what a sentence says rose or fell."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cmlrs.evidence.parse.vocabulary import BROADER, word_set
from cmlrs.evidence.parse.words import LINE_ITEMS, terms
from cmlrs.evidence.terms.families import phrases_of
from cmlrs.evidence.terms.sentences import Sentence, once_a_sentence

LOSS = "a loss"  # A loss that rose is a profit that fell, so it is a term of its own.
NOUNS = word_set("increase increases decrease decreases decline declines rise fall drop growth reduction reductions")
ADJECTIVES = word_set("""
higher lower increased decreased reduced declining increasing decreasing rising falling stronger weaker softer
""")

_KINDS = {"loss": LOSS, "losses": LOSS, "margin": "margin", "margins": "margin"}  # "Gross margin" may be a ratio.
_BEFORE_VERB = word_set("""
is are was were has have had been also still again a little bit slightly significantly sharply modestly substantially
actually notably considerably dramatically marginally somewhat much materially steadily
""")
_ENDS_SUBJECT = word_set("""
a an the its their our this that these those s in on at by to for from with as than of and or is are was were has have
had be been due during compared versus vs over offset offsetting partially partly primarily mainly largely driven
reflecting resulting alongside including drove led contributed helped hurt which while despite but because when it
they we there across between amid amidst since after reflects reflected saw experienced reported cites
""")
_AFTER_SUBJECT = word_set("compared in due during for from since between while")
_ARTICLES = word_set("a an the its our their")
_NO_MOVEMENT = word_set(
    "percentage percent potential possible future any paid pay paying wrote write written drew set made make"
)
_SCALES = word_set("million billion thousand percent or approximately basis points")
_DEGREES = word_set("slight modest substantial notable sharp small large major marked")
_VAGUE = terms("total overall consolidated company group change balance level outstanding net")
_BROADER = frozenset[str]().union(*map(terms, BROADER.values()))
_PERIODS, _COST = terms("quarter annual"), terms("expense")
_LINKED = (["cost", "of"], ["provision", "for"], ["attributable", "to"], ["applicable", "to"], ["available", "to"])
_JOINED = (["research", "and", "development"], ["general", "and", "administrative"], ["sales", "and", "marketing"])
_JUDGEMENTS = word_set("improved strengthened deteriorated worsened weakened eroded")  # which reverse for a cost
_GOOD = word_set("margin margins income profit profits earnings revenue revenues sales ebitda")


class Movement(NamedTuple):
    way: str
    place: int
    subject: frozenset[str]
    stop: int  # the place after the words in which a figure would be this movement's own


def subject_terms(words: Sequence[str]) -> frozenset[str]:
    found = {term for term in terms(" ".join(words)) - _VAGUE if not term.isdigit()}
    if (found - _BROADER) & LINE_ITEMS:
        found -= _BROADER  # "Gross margin" implies "income", but a source need not say so.
    return frozenset(found | {_KINDS[word] for word in words if word in _KINDS})


def sought_terms(subject: frozenset[str]) -> frozenset[str]:
    """Those by which a source is searched for a subject."""
    return subject - {LOSS} - ({"margin"} if subject & LINE_ITEMS else set())


def _run(sentence: Sentence, place: int, step: int) -> list[str]:
    """The words of the noun phrase that starts or ends at a place."""
    words, found = sentence.words, list[str]()
    while 0 <= place < len(words):
        word, pair = words[place], words[max(place - 1, 0) : place + 2]
        is_inside = found and (pair[:2] in _LINKED or pair in _JOINED)
        if (word in _ENDS_SUBJECT and not is_inside) or word in ADJECTIVES or word in _BEFORE_VERB or word.isdigit():
            break
        if found and step > 0 and word.endswith("ing") and not _ARTICLES.isdisjoint(words[place + 1 : place + 2]):
            break
        edge = place if step > 0 else place + 1
        if found and sentence.opens_clause(edge) and words[edge - 1] not in ("selling", "general"):
            break
        found.append(word)
        place += step
    return found[::step]


def _with_complement(words: list[str], subject: list[str], first: int) -> list[str]:
    """A subject with what narrows it, as in "liability for taxes"."""
    after = words[first + len(subject) :][:3]
    narrows = after[:1] in (["of"], ["for"], ["from"], ["on"]) and terms(" ".join(after[1:2])) - _PERIODS
    return subject + after if narrows else subject


def _subjects_of_noun(sentence: Sentence, place: int) -> Iterator[list[str]]:
    """As in "a rise in sales and costs", "a rise of $5 million in sales" and "a sales increase"."""
    words, at = sentence.words, place + 1
    if words[at : at + 1] == ["of"]:
        at = next(
            (each for each in range(at + 1, len(words)) if words[each].isalpha() and words[each] not in _SCALES), at
        )
    if words[at : at + 1] != ["in"] or "".join(words[at + 1 : at + 2]).isdigit():
        subject = _run(sentence, place - 1, -1)
        if place > len(subject) and words[place - len(subject) - 1] in ("a", "an"):
            yield [word for word in subject if word not in _DEGREES]
        return
    first = at + 1 + (at + 1 < len(words) and words[at + 1] in _ARTICLES)
    first += 2 * (words[first : first + 2] == ["number", "of"])
    yield _with_complement(words, subject := _run(sentence, first, 1), first)
    if words[(stop := first + len(subject)) : stop + 1] == ["and"] and not sentence.opens_clause(stop):
        second = _run(sentence, stop + 1, 1)
        end = stop + 1 + len(second)
        is_whole = end == len(words) or sentence.opens_clause(end) or words[end] in _AFTER_SUBJECT
        if len(subject) > 1 and is_whole and NOUNS.isdisjoint(second):
            yield _with_complement(words, second, stop + 1)


def _subjects(sentence: Sentence, place: int) -> Iterator[list[str]]:
    words, last = sentence.words, place - 1
    while last >= 0 and words[last] in _BEFORE_VERB:
        last -= 1
    if words[place] in NOUNS:
        yield from _subjects_of_noun(sentence, place)
    elif words[place] in ADJECTIVES and (subject := _run(sentence, place + 1, 1)) and subject_terms(subject):
        if last < 0 or words[last] in _ENDS_SUBJECT or sentence.opens_clause(place):  # and not "it reduced debt"
            yield _with_complement(words, subject, place + 1)
    elif words[place : place + 2] != ["up", "to"]:
        subject = _run(sentence, last, -1)
        opening = last - len(subject)
        is_tail = opening > 0 and words[opening] in ("of", "in", "from", "on", "for")  # of a longer subject
        if not is_tail or sentence.opens_clause(opening + 1):
            yield subject


@once_a_sentence
def read_movements(sentence: Sentence) -> list[Movement]:
    words, found = sentence.words, []
    for place, _, way in phrases_of("families", "directions").find(words):
        is_compound = sentence.gap(place) == "-" or words[place - 1] in _NO_MOVEMENT
        if is_compound or sentence.is_conditional(place) or sentence.is_negated(place):
            continue
        for subject in _subjects(sentence, place):
            if words[place] in _JUDGEMENTS and _GOOD.isdisjoint(subject[-1:]):
                continue
            if (named := subject_terms(subject)) and named != _COST:
                is_adjective = words[place] in ADJECTIVES and words[place + 1 : place + 1 + len(subject)] == subject
                stop = place + len(subject) + 4 if is_adjective else sentence.clause(place).stop + 2
                found.append(Movement(way, place, named, min(stop, len(words))))
    return found
