"""The year of an event, as in "founded in 1998"."""

from collections.abc import Iterator, Sequence

from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.figures import read_figures
from cmlrs.evidence.terms.families import PhraseMatch, phrases_of
from cmlrs.evidence.terms.names import read_names
from cmlrs.evidence.terms.passages import SentenceIndex, TermEvidence, best_of_each_side, term_finding
from cmlrs.evidence.terms.sentences import Sentence

_CANDIDATES = 20
_SAME_EVENT, _OTHER_YEAR = 0.25, 0.35  # the likeness needed to confirm a year, and to dispute one
_DISCOUNT = 0.6  # a passage with the same year still wins at this share of the likeness of one with another


def _event_of(sentence: Sentence, year: int) -> PhraseMatch | None:
    """The event that "in 2021" or "since 2021" dates. Beside an amount, a year is that amount's period."""
    if not year or sentence.words[year - 1] not in ("in", "since", "from"):
        return None
    clause = sentence.clause(year + 1 if year == 1 and len(sentence.words) > 2 else year)
    if any(
        figure.is_quantity
        for figure in read_figures(sentence.written(clause.start, max(year, clause.stop * (year == 1))))
    ):
        return None
    events = [each for each in phrases_of("families", "events").find(sentence.words) if each.first in clause]
    events = [each for each in events if each.first < year or year == 1]
    event = events[0 if year == 1 else -1] if events else None
    if not event or sentence.is_negated(event.first) or sentence.is_conditional(event.first):
        return None
    return event if sentence.words[year - 1] != "from" or event.stop == year - 1 else None


def check_events(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Finding]:
    for year in sentence.years:
        if not (event := _event_of(sentence, year)):
            continue
        span = sentence.span(year, year + 1)
        support, against = best_of_each_side(
            pair for index in indexes for pair in _evidence(sentence, year, event, index)
        )
        if (
            against
            and against.likeness >= _OTHER_YEAR
            and (not support or support.likeness < _DISCOUNT * against.likeness)
        ):
            reason = f"The year differs: the source says {against.written}, not {sentence.words[year]}."
            yield term_finding(sentence, span, "contradicted", reason, against)
        elif support and support.likeness >= _SAME_EVENT:
            yield term_finding(sentence, span, None, "The source gives the same year.", support)


def _name_terms(sentence: Sentence) -> set[str]:
    return {term for name in read_names(sentence) for term in sentence.terms_in(range(name.first, name.stop))}


def _evidence(
    sentence: Sentence, year: int, event: PhraseMatch, index: SentenceIndex
) -> Iterator[tuple[bool, TermEvidence]]:
    """Sentences on the same kind of event that name what the output names after its verb."""
    events, clause = phrases_of("families", "events"), sentence.clause(event.first)
    is_alone = year > 1 and clause == range(
        year - 1, year + 1
    )  # as in "..., since 2012,", which dates the clauses before it
    own = {term for term in sentence.terms_in(clause) if not term.isdigit()}
    context = {term: weight for term, weight in sentence.context(event.first, event.stop).items() if term in own}
    if is_alone:  # What it dates is then the sentence's opening, however far off.
        context = dict.fromkeys(sorted(sentence.terms_in(sentence.clause(0)) - _name_terms(sentence)), 1.0)
    objects = [name for name in read_names(sentence) if event.first < name.first < clause.stop]
    for other in index.sentences_with(events.by_meaning[event.meaning], context, _CANDIDATES):
        if not (years := other.years) or any(set(name.telling).isdisjoint(other.words) for name in objects):
            continue
        for theirs in (each for each in events.find(other.words) if each.meaning == event.meaning):
            same = [place for place in years if other.words[place] == sentence.words[year]]
            place = min(same or years, key=lambda place: abs(place - theirs.first))
            is_same_verb = other.words[theirs.first] == sentence.words[event.first]
            likeness = index.likeness(context, other.context(theirs.first, theirs.stop))
            if event.meaning == "founding" and is_same_verb and abs(place - theirs.first) < 8:
                likeness = max(likeness, _OTHER_YEAR)  # A filing speaks of itself as "we", so no name is shared.
            if same or is_same_verb or (objects and event.meaning != "appointment"):
                yield bool(same), TermEvidence(index, other.span(place, place + 1), likeness)
