"""The words of a sentence that another of their kind could replace: names, years, places and the like."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cmlrs.evidence.parse.vocabulary import FILLER, word_set
from cmlrs.evidence.parse.words import series_years
from cmlrs.evidence.terms.families import Phrases, data, family_entry, items
from cmlrs.evidence.terms.names import PartyName, is_same_party, read_names, spellings
from cmlrs.evidence.terms.passages import SentenceIndex
from cmlrs.evidence.terms.sentences import Sentence, once_a_sentence

NAME, YEAR = "name", "year"

_MONTH = "month"
_SETTINGS = ("each", "ignore", "named", "unnamed", "opposed", "same_values_as")
_LONGEST_ACRONYM = 6
_DEFINITION = 100  # characters from a name to the term that is defined as it
_ORDINARY = ("ance", "ence", "ment", "tion", "sion", "ing", "ity", "ive", "ory", "ee")  # endings of plain English words
_DEFINED = word_set("""
act agreement agreements amendment amount business city code committee date day days entity event facility index loan
manual note notes offering party period plan price program programme proposal rate ratio results rule senior shares
state statements stock system transaction transactions
""")  # The last word of a defined term, which names no party or product.
_PARTS = ("segment", "division")  # What they follow is a name, though it may be made of plain words.
_ANY_PART = word_set("business operating reportable reporting geographic other one total corporate")
_CAPITAL_NEXT = re.compile(" [A-Z]")


class Slot(NamedTuple):
    first: int
    stop: int
    kind: str  # `NAME`, `YEAR` or a table of `siblings.toml`
    value: str

    @property
    def name(self) -> PartyName:
        return PartyName(self.first, self.stop, tuple(self.value.split()))

    @property
    def is_time(self) -> bool:
        return self.kind in (YEAR, _MONTH)

    def has(self, setting: str) -> bool:
        return bool(data("siblings").get(self.kind, {}).get(setting))

    def is_same(self, other: "Slot") -> bool:
        if self.kind != NAME or other.kind != NAME:
            return self[2:] == other[2:]
        starts = [{word[:6] for word in each.name.telling} for each in (self, other)]
        return is_same_party(self.name, other.name) or bool(starts[0] & starts[1])

    def phrases(self, index: SentenceIndex) -> list[str]:
        """The ways in which a source writes it. None, if it never does."""
        if self.kind == NAME:
            return spellings(self.name, index)
        listed = [self.value] if self.kind == YEAR else _siblings().by_meaning[f"{self.kind}:{self.value}"]
        return [phrase for phrase in listed if index.has(phrase)]

    def other_phrases(self) -> list[str]:
        """Those of its siblings, if they are listed."""
        return _other_phrases(self.kind, self.value)


@cache
def _siblings() -> Phrases:
    """Each phrase means its kind and its value, with a colon between them."""
    meanings = {"": ",".join(table.get("ignore", "") for table in data("siblings").values())}
    for kind, table in data("siblings").items():
        each = (family_entry(table["same_values_as"]) if "same_values_as" in table else table).get("each", "")
        values = table | {value: value for value in items(each)}
        meanings |= {f"{kind}:{value}": values[value] for value in values if value not in _SETTINGS}
    return Phrases(meanings)


@cache
def _other_phrases(kind: str, value: str) -> list[str]:
    meanings = (each for each in _siblings().by_meaning if each.startswith(f"{kind}:") and each != f"{kind}:{value}")
    return [phrase for meaning in meanings for phrase in _siblings().by_meaning[meaning]]


@once_a_sentence
def listed_slots(sentence: Sentence) -> list[Slot]:
    return [
        Slot(first, stop, *meaning.split(":"))
        for first, stop, meaning in _siblings().find(sentence.words)
        if meaning and sentence.written(first, stop) not in ("us", "may")
        if not sentence.text.startswith("$", sentence.spans[stop - 1][1])
    ]


@once_a_sentence
def name_slots(sentence: Sentence) -> list[Slot]:
    listed = {place for slot in listed_slots(sentence) for place in range(slot.first, slot.stop)}
    names = (name for name in read_names(sentence) if not listed.issuperset(range(name.first, name.stop)))
    return [Slot(name.first, name.stop, NAME, " ".join(name.words)) for name in names]


def year_slots(sentence: Sentence) -> list[Slot]:
    """A year that names something, as in "the 2034 notes", is part of a figure's label."""
    labels = series_years(sentence.text) if sentence.years else {}
    places = (place for place in sentence.years if sentence.spans[place][0] not in labels)
    return [Slot(place, place + 1, YEAR, sentence.words[place]) for place in places]


def slots_of_kind(sentence: Sentence, kind: str) -> list[Slot]:
    if kind in (NAME, YEAR):
        return name_slots(sentence) if kind == NAME else year_slots(sentence)
    return [slot for slot in listed_slots(sentence) if slot.kind == kind]


def opens(sentence: Sentence, place: int) -> bool:
    """Whether any word would have a capital here."""
    gap = sentence.gap(place)
    return not place or gap.strip(' \n-–(/“"') not in ("", ",") or " - " in gap


def is_proper(sentence: Sentence, slot: Slot, indexes: Sequence[SentenceIndex]) -> bool:
    """Whether a name is that of a party, a product or a place, and not a plain word, an acronym or a defined term."""
    stop = slot.stop + bool(_CAPITAL_NEXT.match(sentence.text, sentence.spans[slot.stop - 1][1]))
    if sentence.words[stop - 1] in _DEFINED or sentence.statement.is_heading:
        return False
    if any(not index.source.own_names.isdisjoint(slot.name.telling) for index in indexes):
        return False  # The company itself is mostly "we".
    is_part = any(index.has(f"{slot.value} {part}") for index in indexes for part in _PARTS)
    if is_part and slot.value not in _ANY_PART and not sentence.written(*slot[:2]).isupper():
        return not opens(sentence, slot.first) or any(index.is_name(slot.name.words[0]) for index in indexes)
    is_title = slot.stop - slot.first > 1 and sentence.written(*slot[:2]).isupper()
    for place in range(slot.first, slot.stop):
        word = sentence.words[place]
        is_acronym = len(word) <= _LONGEST_ACRONYM and sentence.written(place, place + 1).rstrip("s").isupper()
        is_filler = word in FILLER and opens(sentence, place)
        if word not in slot.name.telling or not word.isalpha() or is_filler or is_acronym or is_title:
            continue
        if any(index.is_common(form) for index in indexes for form in (word, word.rstrip("s"))):
            continue
        if slot.stop - slot.first > 1 or not opens(sentence, place) or any(index.is_name(word) for index in indexes):
            return True
    return False


def is_strange(slot: Slot, indexes: Sequence[SentenceIndex]) -> bool:
    """Whether a source that meant it would have named it. A name needs a word that no source has in any form."""
    if slot.kind != NAME:
        return slot.has("named") and slot.value not in items(data("siblings")[slot.kind].get("unnamed", ""))
    words = (word for word in slot.name.telling if word.isalpha() and len(word) > 3)
    starts = (word[: max(len(word) - 3, 4)] for word in words if word not in FILLER and not word.endswith(_ORDINARY))
    return any(not any(index.words_from(start) for index in indexes) for start in starts)


def asserted_slots(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Slot]:
    """The slots of a draft's sentence, other than labels, examples, suppositions and the years reported on."""
    if sentence.statement.is_heading or sentence.statement.place == 0 or sentence.disclaims:
        return
    for slot in name_slots(sentence):
        is_firm = slot.name.words[-1] not in slot.name.telling
        is_subject = is_firm and any(index.is_on_cover(slot.value) for index in indexes)
        if not is_subject and not _is_label(sentence, slot) and is_proper(sentence, slot, indexes):
            yield slot
    named = {place for slot in name_slots(sentence) for place in range(slot.first, slot.stop)}
    years = (slot for slot in year_slots(sentence) if not any(index.is_everywhere(slot.value) for index in indexes))
    for slot in (*listed_slots(sentence), *years):
        is_date = slot.kind == _MONTH and any(map(str.isdigit, sentence.words[max(slot.first - 1, 0) : slot.stop + 1]))
        if (
            slot.first not in named
            and not is_date
            and not (slot.has("opposed") and sentence.is_conditional(slot.first))
        ):
            yield slot


def _is_label(sentence: Sentence, slot: Slot) -> bool:
    """Whether a name is a field's label, the title of a section, or an example."""
    following = sentence.text[sentence.spans[slot.stop - 1][1] :][:8].lstrip()
    is_example = not {"like", "such"}.isdisjoint(sentence.words[max(slot.first - 6, 0) : slot.first])
    return is_example or (opens(sentence, slot.first) and following.startswith((":", "(p", ", p")))


def is_alias(name: Slot, other: Slot, index: SentenceIndex) -> bool:
    """Whether the source defines one name as the other, as in: Acme Inc. (the “Target”)."""
    text, folded = index.source.text, index.source.folded
    definitions = (at for at in index.positions(other.value) if text[at - 1] in '“"')
    return any(
        word in folded[max(at - _DEFINITION, 0) : at].split() for at in definitions for word in name.name.telling
    )


def is_in_list(sentence: Sentence, slot: Slot) -> bool:
    """Whether a name stands in a list of names."""
    pairs = (sorted((slot, other)) for other in name_slots(sentence) if other != slot)
    return any(sentence.words[one.stop : other.first] in ([], ["and"]) for one, other in pairs)
