"""The names of people and firms in a sentence, and where a source has them."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from cmlrs.evidence.parse.vocabulary import FILLER
from cmlrs.evidence.terms.families import data, items, phrases_of
from cmlrs.evidence.terms.passages import SentenceIndex
from cmlrs.evidence.terms.sentences import Sentence, once_a_sentence

ROLE_TABLES = ("officers", "agents", "banks")

_INSIDE = re.compile(r"\.? ?&? ?|-|['’]|\s+")
_INNER_CAPITAL = re.compile(r"[a-z]{1,2}[A-Z][a-z]")  # as in eBay
_LEGAL_FORMS = ("inc", "llc", "n", "ltd", "l", "national", "llp")  # which may follow a comma


class PartyName(NamedTuple):
    first: int
    stop: int
    words: tuple[str, ...]

    @property
    def telling(self) -> tuple[str, ...]:
        """The words that tell it from other names."""
        return _telling(self.words)


@lru_cache(maxsize=8192)
def _telling(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for word in words if len(word) > 1 and word not in listed_words("generic"))


@cache
def listed_words(name: str) -> frozenset[str]:
    return frozenset(items(data("parties")[name]))


@once_a_sentence
def read_names(sentence: Sentence) -> list[PartyName]:
    """Runs of capitalised words, other than titles, months and the like."""
    words, text, spans = sentence.words, sentence.text, sentence.spans
    roles = (match for table in ROLE_TABLES for match in phrases_of("parties", table).find(words))
    titles = {place for match in roles for place in range(match.first, match.stop)}
    runs: list[list[int]] = []
    for place, word in enumerate(words):
        if not (text[spans[place][0]].isupper() or _INNER_CAPITAL.match(text, spans[place][0])) or place in titles:
            continue
        last = runs[-1][1] if runs else -9
        gap = sentence.gap(place)
        joins = last == place and (_INSIDE.fullmatch(gap) or (gap in (", ", "., ") and word in _LEGAL_FORMS))
        is_initial = len(word) == 1 and text[spans[place][1] : spans[place][1] + 1] == "." and joins
        if word in listed_words("not_names") and not is_initial:
            continue
        if joins or (last == place - 1 and words[last] == "of" and words[last - 1] == "bank"):
            runs[-1][1] = place + 1
        else:
            runs.append([place, place + 1])
    names = (PartyName(first, stop, tuple(words[first:stop])) for first, stop in runs)
    return [name for name in names if name.telling or _alias(name)]


@lru_cache(maxsize=8192)
def _alias(name: PartyName) -> str | None:
    found = phrases_of("parties", "aliases").find(list(name.words))
    return found[0].meaning if found and found[0].first == 0 else None


def is_same_party(one: PartyName, other: PartyName) -> bool:
    """By an alias, by initials, or by the first or last telling word: Rolf Abernay is also Mr. Abernay."""
    if _alias(one) and _alias(other):
        return _alias(one) == _alias(other)
    for short, long in ((one, other), (other, one)):
        if short.telling and long.telling:
            if short.telling[0] == "".join(word[0] for word in long.words)[: len(short.telling[0])]:
                return True
            if set(short.telling) <= set(long.telling) or short.telling[-1] == long.telling[-1]:
                return True
    return bool(one.telling) and one.telling[:1] == other.telling[:1] and min(len(one.telling), len(other.telling)) < 2


def spellings(name: PartyName, index: SentenceIndex) -> list[str]:
    """The phrases by which a source names the party. None, if it never does."""
    if alias := _alias(name):
        phrases = phrases_of("parties", "aliases").by_meaning[alias]
    elif index.positions(whole := " ".join(name.telling)):
        return [whole]
    else:
        phrases = [
            " ".join(name.words),
            "".join(name.words),
            *(word for word in name.telling if not index.is_common(word)),
        ]
    return [phrase for phrase in phrases if index.positions(phrase)]


def is_ordinary(name: PartyName, indexes: Sequence[SentenceIndex]) -> bool:
    return all(word in FILLER or any(index.is_common(word) for index in indexes) for word in name.words)
