"""Reduce wording to terms, so that "sales" in an output meets "Revenues" in a filing."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

import Stemmer

from cmlrs.evidence.parse import vocabulary

Terms = frozenset[str]
NO_TERMS: Terms = frozenset()


def _folded(byte: int) -> int:
    letter = unicodedata.normalize("NFD", chr(byte).lower())[0]
    return ord(letter) if letter.isalpha() or letter in "0123456789" else ord(" ")


_FOLDING = bytes(_folded(byte) if byte != ord("µ") else byte for byte in range(256))
_YEAR = re.compile(r"20\d\d(?<!\d{5})(?!\d)")
_NAMED_AFTER = re.compile(
    r"s\b|(?:(?:,| and|, and|/) ?20\d\d){0,5}\s+"
    r"(?i:(?:senior|employee|purchase|convertible|secured|fixed|floating|rate|equity|stock|incentive|inducement"
    r"|omnibus|revolving|term|credit)\s+){0,3}"
    r"(?i:notes?|bonds?|debentures|tranches?|series|plan|facility|loan|program|programme|maturity|paper|bond)\b"
)
_NAMED_BEFORE = re.compile(r"(?i:\b(?:due|maturing|series)\s+(?:in\s+)?(?:[a-z]{3,9}\s+(?:\d\d?,\s+)?)?)\Z")
_BUY_BACK = re.compile(r"\b(?:buy|buys|buying|bought)((?: \w+){0,3}?) back\b")  # "buy the notes back"
_RIDER = re.compile(
    r"(?i)(?:[,(—–]|\s-)\s*(?:net of|less|including|inclusive|at cost|\$[\d. ]+ par|par value|note \d|see )[^:]*"
    r"|\([^()]{30,}\)"
)
_STEMMER = Stemmer.Stemmer("english", 0)


def fold(text: str) -> str:
    """The text in lower case, without accents, and with spaces for punctuation. Every character keeps its position."""
    return text.encode("latin-1", "replace").translate(_FOLDING).decode("latin-1")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    stemmed: str = _STEMMER.stemWord(word)
    return stemmed


def stems(words: str) -> Terms:
    return frozenset(map(stem, words.split()))


class _Rewriter:
    """Replaces runs of words, the longest first."""

    def __init__(self, meanings: dict[tuple[str, ...], tuple[str, ...]]) -> None:
        self.meanings = meanings
        self._longest: dict[str, int] = {}
        for run in meanings:
            self._longest[run[0]] = max(len(run), self._longest.get(run[0], 0))

    def __call__(self, words: list[str]) -> list[str]:
        rewritten: list[str] = []
        done = 0
        for place, word in enumerate(words):
            if place < done:
                continue
            for length in range(self._longest.get(word, 0), 0, -1):
                if meaning := self.meanings.get(tuple(words[place : place + length])):
                    rewritten += meaning
                    done = place + length
                    break
            else:
                rewritten.append(word)
        return rewritten


def _stemmed(words: str) -> tuple[str, ...]:
    return tuple(map(stem, words.split()))


_SYNONYMS = _Rewriter({tuple(phrase.split()): tuple(words.split()) for phrase, words in vocabulary.SYNONYMS.items()})
_LINE_ITEMS = _Rewriter(
    {
        _stemmed(run): _stemmed(f"{item} {vocabulary.BROADER.get(item, '')}")
        for run, item in vocabulary.LINE_ITEMS.items()
    }
)
LINE_ITEMS = stems(" ".join(vocabulary.LINE_ITEMS.values())) - stems("tax")
SUBJECTS, LIGHT = stems(vocabulary.SUBJECTS) | LINE_ITEMS, stems(vocabulary.LIGHT)


@lru_cache(maxsize=20_000)
def terms(text: str) -> Terms:
    """The words of a text that say what it is about, each in one standard form."""
    folded = fold(text.replace("%", " percent ").replace("ercentage", "ercent"))
    words = _SYNONYMS((_BUY_BACK.sub(r"buy back\1", folded) if " back" in folded else folded).split())
    kept = (stem(word) for word in words if word not in vocabulary.FILLER and len(word) > 1 and word.isalpha())
    found = _LINE_ITEMS([word for word, _ in groupby(kept)])  # "income (loss)" is one word twice
    return frozenset([*found, *series_years(text).values()] if "20" in text else found)


def without_riders(label: str) -> str:
    """A row's label without such riders as "net of allowances of $5"."""
    return _RIDER.sub("", label)


def series_years(text: str) -> dict[int, str]:
    """The years that name something, as in "the 2034 notes", by position. They are terms, and not periods."""
    return {
        found.start(): found[0]
        for found in _YEAR.finditer(text)
        if _NAMED_AFTER.match(text, found.end())
        or _NAMED_BEFORE.search(text, max(found.start() - 28, 0), found.start())
    }


@lru_cache(maxsize=4096)
def synonyms(term: str) -> tuple[str, ...]:
    """The other words and phrases that give a term."""
    return tuple(_synonyms_by_term().get(term, ()))


@lru_cache(maxsize=1)
def _synonyms_by_term() -> dict[str, list[str]]:
    phrases: dict[str, list[str]] = {}
    for phrase, words in vocabulary.SYNONYMS.items():
        for term in stems(words):
            phrases.setdefault(term, []).append(phrase)
    return phrases


def spelled_out(line_item: str) -> list[tuple[str, ...]]:
    """The runs of terms that name a standard line item."""
    return [run for run, meaning in _LINE_ITEMS.meanings.items() if meaning[0] == line_item]
