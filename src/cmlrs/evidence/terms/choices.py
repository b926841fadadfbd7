"""Terms that take one of a few values, such as secured or unsecured, and provisions that a source may lack."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.vocabulary import word_set
from cmlrs.evidence.parse.words import fold
from cmlrs.evidence.terms.alignment import CLEAR, REFUTED, clues_around, fit
from cmlrs.evidence.terms.families import Family, PhraseMatch, families_in, provisions, unchecked_topics
from cmlrs.evidence.terms.passages import SentenceIndex, TermEvidence, best_of_each_side, term_finding
from cmlrs.evidence.terms.sentences import Sentence, terms_of_word

_CANDIDATES = 10  # sentences read for each side
_FIELD = 5  # words; a field as short as "Ranking: senior" has no context to compare
_SHORT = 10  # words; so short a line may leave its topic unsaid, as a term sheet does
# The best agreeing passage's likeness, as a share of the best opposing one's, at which the result changes.
_CLEAR, _DOUBTFUL, _CONFIRMED = 0.6, 0.85, 1.1
_LINKS = word_set("to by of with in on under and or for than as at is are")
_BEFORE_OBJECT = _LINKS | word_set("behind alongside")
_NOT_COUNTED = _LINKS | word_set("days weeks months quarters years times points places")
_VOTE = 0.1  # likeness shared out by the number of mentions on each side, which decides where context says little
_DATED = re.compile(r"(?:On|In) [A-Z][a-z]+ \d")
_ONGOING = re.compile(r"\b(?:(?:is|are) \w+ing|will|plans|proposes)\b")
_NOTHING = word_set("none no not n")


class Choice(NamedTuple):
    family: Family
    value: str
    topic: str | None
    first: int
    stop: int


def read_choices(sentence: Sentence, family: Family, *, is_output: bool = False) -> Iterator[Choice]:
    words, near = sentence.words, family.near if is_output else family.near_in_source
    for match in family.phrases.find(words):
        first, stop, value = match
        around = (*words[max(first - family.reach, 0) : stop + family.reach], *sentence.label, *sentence.column)
        if not value or (near and near.isdisjoint(around)):
            continue
        if not family.conditional:
            if sentence.is_conditional(first):
                continue
            if sentence.is_negated(first):
                negation = max(at for at in sentence.negations if at < first)
                if len(family.values) != 2 or words[negation:first][-2:] == ["to", "the"]:
                    continue
                value = family.values[value == family.values[0]]
            elif sentence.follows_negation(first) and "and" not in words[max(first - 4, 0) : first]:
                continue  # The negation is too far off to be sure of.
        if family.blend and re.search(family.blend[1], sentence.folded):
            value = family.blend[0]
        topic = _topic(sentence, family, match)
        if family.topics and not topic and (is_output or len(words) <= _SHORT):
            topic = family.assumed
        if topic or not (family.topics or family.counts):
            yield Choice(family, value, topic, first, stop)


def _topic(sentence: Sentence, family: Family, match: PhraseMatch) -> str | None:
    """The noun that the phrase qualifies, or else the subject of its clause, or else the nearest topic."""
    if family.counts:
        return _counted(sentence, match)
    if not family.topics:
        return None
    named = [each for each in family.topics.find(sentence.words) if not _is_apart(sentence, each, match)]
    if not named:
        return next((each.meaning for each in family.topics.find(sentence.label)), None)
    clause = sentence.clause(match.first)
    after = [each for each in named if each.first >= match.first]
    before = [each for each in named if each.first < match.first]
    if after and after[0].first - match.stop < 4:
        between = sentence.words[match.stop - 1 : after[0].first]
        if _BEFORE_OBJECT.isdisjoint(between):
            return after[0].meaning
    if not before and sentence.words[match.stop : match.stop + 1] == ["to"]:
        return None  # In "securities ranking junior to the notes", it is not the notes that are junior.
    in_clause = [each for each in named if each.first in clause]
    nearest = in_clause if in_clause and (in_clause[0] in before or not before) else before
    nearest = nearest or [each for each in after if each.meaning in unchecked_topics()]
    return nearest[0].meaning if nearest else None


def _is_apart(sentence: Sentence, topic: PhraseMatch, match: PhraseMatch) -> bool:
    """Whether the phrase is said of "the other" ones, and so not of a topic before those words."""
    return any(sentence.words[at : at + 2] == ["the", "other"] for at in range(topic.stop, match.first))


def _counted(sentence: Sentence, match: PhraseMatch) -> str | None:
    """The plural noun that a number in words counts. Lengths of time are figures, and are checked as such."""
    for place in range(match.stop, min(match.stop + 3, len(sentence.words))):
        word = sentence.words[place]
        if (
            word in _NOT_COUNTED
            or sentence.gap(place) != " "
            or sentence.words[match.first - 1] in ("or", "to", "other")
        ):
            return None
        if word.endswith("s") and not word.endswith("ss") and terms_of_word(word):
            return word
    return None


def _in_source(sentence: Sentence, family: Family) -> tuple[Choice, ...]:
    if (choices := sentence.readings.get(family)) is None:
        choices = sentence.readings[family] = tuple(read_choices(sentence, family))
    return choices


def check_choices(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Finding]:
    taken: set[int] = set()
    for family in families_in(sentence.words):
        for choice in read_choices(sentence, family, is_output=True):
            if taken.isdisjoint(places := range(choice.first, choice.stop)):
                taken.update(places)
                if choice.topic not in unchecked_topics() and (finding := _check(sentence, choice, indexes)):
                    yield finding


def _check(sentence: Sentence, choice: Choice, indexes: Sequence[SentenceIndex]) -> Finding | None:
    family, span = choice.family, _with_negation(sentence, choice)
    if sentence.is_quoted(span[0]):
        return None
    if len(indexes) == 1 and (original := indexes[0].original_of(sentence)):
        alike = [each for each in _in_source(original, family) if each.topic == choice.topic]
        if {each.value for each in alike} == {choice.value}:
            evidence = TermEvidence(indexes[0], _with_negation(original, alike[0]))
            return term_finding(sentence, span, None, f"The source gives the same {family.name}.", evidence)
    mentions = [pair for index in indexes for pair in _evidence(sentence, choice, index)]
    support, against = best_of_each_side(mentions)
    said = " ".join(sentence.text[span[0] - sentence.start : span[1] - sentence.start].split())
    floor = 0 if family.assumed and len(sentence.words) <= _FIELD else family.floor
    share = 2.0 * bool(support)
    if support and against:
        votes = sum(agrees for agrees, _ in mentions) / len(mentions)
        share = (support.likeness + _VOTE * votes) / (against.likeness + _VOTE * (1 - votes))
    is_other_source = support and against and _may_be_two_deals(sentence, support.within, against.within)
    is_one_of_several = any(
        each.topic == choice.topic and each.value != choice.value
        for each in read_choices(sentence, family, is_output=True)
    )
    is_same_passage = support and against and _sentence_of(support) is _sentence_of(against)
    if against and share < _DOUBTFUL and not (is_other_source or is_same_passage or (is_one_of_several and support)):
        opposing, agreeing = (_fit(sentence, choice, each) if each else 0.0 for each in (against, support))
        is_repeated = support and _is_same_wording(sentence, choice, support)
        is_close = (
            against.likeness >= floor
            and not _lacks_figure(sentence, choice, against)
            and not (is_repeated and not _is_same_wording(sentence, choice, against))
        )
        if (is_close and share < _CLEAR) or (opposing >= CLEAR and agreeing < REFUTED * opposing):
            reason = f"The {family.name} differs: the source says “{against.written}”, not “{said}”."
            return term_finding(sentence, span, "contradicted", reason, against)
        if is_close:
            reason = f"The closest passage says “{against.written}”, though “{said}” stands elsewhere in the source."
            return term_finding(sentence, span, "unclear", reason, against)
    if support and support.likeness >= floor and share > _CONFIRMED:
        return term_finding(sentence, span, None, f"The source gives the same {family.name}.", support)
    is_asserted = not sentence.is_negated(choice.first) and not sentence.disclaims
    if choice.value in family.expected and is_asserted and family.assumed in (None, choice.topic):
        phrases = family.phrases.by_meaning[choice.value]
        if not any(index.positions(phrase) for index in indexes for phrase in phrases):
            return term_finding(sentence, span, "absent", f"No source gives this {family.name}.")
    return None


def _lacks_figure(sentence: Sentence, choice: Choice, evidence: TermEvidence) -> bool:
    """A formula with a figure, as in "the greater of $200m and...", is not the same as a formula with none."""
    other = _sentence_of(evidence)
    has_figure = choice.family.conditional and sentence.number_after(choice.stop)
    return bool(has_figure and other and not any(map(str.isdigit, other.words)))


def _is_same_wording(sentence: Sentence, choice: Choice, evidence: TermEvidence) -> bool:
    """Whether it has the very phrase that the draft denies. If so, a looser wording elsewhere cannot overrule it."""
    words = sentence.words[choice.first : choice.stop]
    return (
        len(words) > 1 and sentence.is_negated(choice.first) and fold(evidence.written).split()[-len(words) :] == words
    )


def _fit(sentence: Sentence, choice: Choice, evidence: TermEvidence) -> float:
    """Unlike likeness, it does not fall as the draft's sentence gets longer, and it knows rounded figures."""
    if not (other := _sentence_of(evidence)):
        return 0.0
    theirs = clues_around(other, *other.places_of(evidence.span))
    return fit(clues_around(sentence, choice.first, choice.stop), theirs, evidence.within).total


def _may_be_two_deals(sentence: Sentence, agreeing: SentenceIndex, opposing: SentenceIndex) -> bool:
    """Two sources may both be right, unless the sentence names the company of the opposing one alone."""
    named = [not each.source.own_names.isdisjoint(sentence.words) for each in (agreeing, opposing)]
    return agreeing is not opposing and named != [False, True]


def _sentence_of(evidence: TermEvidence) -> Sentence | None:
    return evidence.within.sentence_at(evidence.span[0])


def _evidence(sentence: Sentence, choice: Choice, index: SentenceIndex) -> Iterator[tuple[bool, TermEvidence]]:
    family, context = choice.family, sentence.context(choice.first, choice.stop)
    sought = context | dict.fromkeys(_cue_terms(family, choice.topic), 1.0)
    own = family.phrases.by_meaning[choice.value]
    others = [phrase for value in family.values if value != choice.value for phrase in family.phrases.by_meaning[value]]
    candidates = [each for phrases in (own, others) for each in index.sentences_with(phrases, sought, _CANDIDATES)]
    candidates += index.sentences_with([*own, *others], sought, _CANDIDATES // 2, negated=True)
    for other in dict.fromkeys(candidates):
        if family.counts and _DATED.match(other.text) and not sentence.years and _ONGOING.search(sentence.text):
            continue  # It counts something on another occasion.
        for theirs in _in_source(other, family):
            numbers = [each.number_after(where.stop) for each, where in ((sentence, choice), (other, theirs))]
            if theirs.topic == choice.topic and (None in numbers or numbers[0] == numbers[1] or family.topics):
                likeness = index.likeness(context, other.context(theirs.first, theirs.stop))
                yield theirs.value == choice.value, TermEvidence(index, _with_negation(other, theirs), likeness)


@lru_cache(maxsize=256)
def _cue_terms(family: Family, topic: str | None) -> tuple[str, ...]:
    """A few terms that a sentence on this topic is likely to have."""
    phrases = family.topics.by_meaning[topic][:2] if family.topics and topic else [topic] if topic else []
    phrases = phrases or sorted(family.near_in_source)
    return tuple(term for word in " ".join(phrases).split() for term in terms_of_word(word))


def _with_negation(sentence: Sentence, choice: Choice) -> tuple[int, int]:
    return (sentence.span if choice.family.conditional else sentence.span_with_negation)(choice.first, choice.stop)


def check_provisions(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Finding]:
    """A provision that no source has in any wording, or that every source denies."""
    names, wordings = provisions()
    for first, stop, name in names.find(sentence.words):
        is_denied = any(at < first for at in sentence.negations) or not _NOTHING.isdisjoint(
            sentence.words[stop : stop + 4]
        )
        if is_denied or sentence.disclaims or sentence.statement.is_heading:
            continue
        if any(index.original_of(sentence) for index in indexes):
            continue
        mentions = [
            (TermEvidence(index, other.span(*match[:2])), any(at < match.first for at in other.negations))
            for index in indexes
            for other in index.sentences_with(wordings.by_meaning[name], sentence.context(first, stop), _CANDIDATES)
            for match in wordings.find(other.words)
            if match.meaning == name
        ]
        span = sentence.span(first, stop)
        if not any(index.positions(phrase) for index in indexes for phrase in wordings.by_meaning[name]):
            yield term_finding(sentence, span, "absent", f"No source mentions any {name}.")
        elif mentions and all(is_negated for _, is_negated in mentions) and sentence.statement.place != 0:
            reason = f"The source denies any {name}."
            yield term_finding(sentence, span, "contradicted", reason, mentions[0][0])
