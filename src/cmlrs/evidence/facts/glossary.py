"""The names that a source gives to its own segments and measures."""

import re
from collections import Counter
from itertools import islice

from cmlrs.evidence.parse import vocabulary
from cmlrs.evidence.parse.words import LIGHT, SUBJECTS, Terms, stems, terms
from cmlrs.evidence.source import Source

Segment = tuple[str, ...]  # the terms of its name, in order

_NAME_BEFORE = re.compile(r"(?:[A-Z][\w&-]+ (?:(?:and|&) )?){1,4}(?=(?:reportable |operating |business )?\Z)")
_NO_NAME = stems("reportable operating each all other corporate single") | LIGHT | SUBJECTS
_DEFINED = re.compile(r"\([“\"]?([A-Z]{3,5})s?[”\"]?\)")
_MOST_MENTIONS, _MOST_SEGMENTS = 200, 12


def read_segments(source: Source) -> list[Segment]:
    """Those that it more than once calls "the X segment", and the usual regions."""
    names = Counter[Segment]()
    for at in islice(source.find(" segment "), _MOST_MENTIONS):
        if found := _NAME_BEFORE.search(source.text, max(at - 60, 0), at + 1):
            words = (term for word in found[0].split() for term in sorted(terms(word) - _NO_NAME - source.name_terms))
            names[tuple(words)] += 1
    named = [name for name, count in names.most_common(_MOST_SEGMENTS) if name and count > 1]
    return [*named, *((region,) for region in sorted(stems(vocabulary.REGIONS)) if (region,) not in named)]


def read_abbreviations(source: Source) -> dict[str, Terms]:
    """From such words as `average daily rate ("ADR")`. The standard line items have their own synonyms."""
    meanings: dict[str, Terms] = {}
    for found in _DEFINED.finditer(source.text):
        letters, words = found[1].lower(), source.folded[max(found.start() - 80, 0) : found.start()].split()
        words = [word for word in words if word not in ("and", "of", "the")][-len(letters) :]
        own, meaning = terms(letters), terms(" ".join(words))
        if "".join(word[0] for word in words) == letters and len(own) == 1 and own.isdisjoint(SUBJECTS) and meaning:
            meanings.setdefault(min(own), meaning)
    return meanings
