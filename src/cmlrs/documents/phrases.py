"""Phrases that lie on a page, and the joining of those that a narrow cell has wrapped."""

import re
from dataclasses import dataclass, replace

from cmlrs.documents.grid import is_figure

PROSE_WORDS = 5  # a phrase of this many words is no mere label

_UNFINISHED = re.compile(r"(?:[,&]|\b(?:and|or|of|for|from|in|to|the|on|by|with))\Z")
_CARRIES_ON = re.compile(r"\(?[a-z]{2}")


@dataclass(slots=True)
class Phrase:
    text: str
    start: float
    end: float
    bottom: float
    top: float
    bold: bool = False
    drop: float = 0  # how far its later lines reach below the first

    def is_level_with(self, bottom: float, top: float) -> bool:
        shared = min(top, self.top) - max(bottom, self.bottom)
        return shared >= 0.5 * min(top - bottom, self.top - self.bottom)

    def is_close_above(self, lower: "Phrase", lines: float = 2.5) -> bool:
        return self.bottom - self.drop - lower.top < lines * (lower.top - lower.bottom)

    @property
    def is_prose(self) -> bool:
        return self.text.count(" ") >= PROSE_WORDS - 1


Line = list[Phrase]


def unwrap(lines: list[Line]) -> list[Line]:
    """Make one line of a row's wrapped label, and of a term with its wrapped description."""
    rows: list[Line] = []
    for line in reversed(lines):
        if rows and len(line) == 1 and _opens_label(line[0], rows[-1]):
            rows[-1] = [_joined(line[0], rows[-1][0]), *rows[-1][1:]]
        else:
            rows.append(line)
    terms: list[Line] = []
    for line in reversed(rows):
        if terms and _goes_on_describing(terms[-1], line):
            term, description = terms[-1]
            term = _joined(term, line[0]) if len(line) == 2 else term
            description = _joined(description, line[-1])
            terms[-1] = [replace(term, drop=description.drop), description]
        else:
            terms.append(line)
    return terms


def _opens_label(phrase: Phrase, row: Line) -> bool:
    """Whether a lone phrase is the start of the label of the row of figures below it."""
    if len(row) < 2 or is_figure(row[0].text) or not is_figure(row[-1].text) or phrase.end > row[1].start:
        return False
    is_broken = _CARRIES_ON.match(row[0].text) or _UNFINISHED.search(phrase.text)
    return bool(is_broken) and phrase.text[-1] not in ":." and phrase.is_close_above(row[0], 1)


def _goes_on_describing(row: Line, line: Line) -> bool:
    if len(row) != 2 or len(line) > 2 or not row[1].is_prose or row[0].is_prose or is_figure(line[-1].text):
        return False
    is_under = abs(line[-1].start - row[1].start) < 2 and row[1].is_close_above(line[-1], 1)
    return is_under and (len(line) == 1 or (row[1].text[-1] not in ".;" and line[1].text[0].islower()))


def _joined(first: Phrase, second: Phrase) -> Phrase:
    return replace(
        first,
        text=f"{first.text} {second.text}",
        end=max(first.end, second.end),
        bold=first.bold and second.bold,
        drop=first.bottom - second.bottom + second.drop,
    )
