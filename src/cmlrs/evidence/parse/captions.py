"""The lines above a table that introduce it. They may stand on the page before, or above another table."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

_FURNITURE = re.compile(
    r"(?i)[\W\d]*|[ivx]+|[A-Z]-\d+|(?:table of contents|index|\(?unaudited\)?|see (?:accompanying )?notes.*)"
    r"|.{0,120}\bcontinued\)?|.{0,80}\bform (?:10-[KQ]|20-F)\b.{0,12}"
)
_FOOTNOTE = re.compile(r"\[\w{1,3}\]|\(\w\)|\*(?!\*)|_{3}")
_SENTENCE_END = re.compile(r"(?<![A-Z])\.\s+(?=[A-Z])")
_INTRODUCES = re.compile(r"(?i)\b(?:following|tables?|as follows|below)\b")
_REFERS = re.compile(r"(?i)\bform (?:10-[KQ]|20-F)\b|\bshould (?:be )?read\b")
_CONTINUED = re.compile(r"(?i)\bcontinued\)?\s*\Z")
_SEVERAL = re.compile(r"(?i)\btables\b")
_SHORT_LINE, _LONGEST_CAPTION = 90, 400  # characters
_REACH = 16  # lines
_MOST_TABLES, _MOST_ROWS = 4, 120  # that one caption may serve
_RUNNING = 4  # A heading that is repeated this often stands at the top of every page.


class Caption(NamedTuple):
    words: str  # the sentence or titles that introduce the table
    lines: tuple[str, ...]  # all that may hold a note on its units, nearest first
    is_repeat: bool  # whether the table has the very headings of the one just above it


class Captions:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def of(self, first: int) -> Caption:
        """For the table whose first line this is."""
        own, before = self._above(first)
        lines, top = list(own), self._lines[first]
        is_repeat = not own and bool(before) and self._lines[before[0]] == top and first - before.stop < 2
        for _ in range(_MOST_TABLES):
            if not before or any(map(_is_introduction, lines)):
                break
            is_continued = _is_alike(top, self._lines[before[0]])
            further, before = self._above(before[0])
            if is_continued or any(map(_SEVERAL.search, further[:1])):
                lines += further
            elif further:
                break
        return Caption(_words(own) or _words(lines), tuple(line[-_LONGEST_CAPTION:] for line in lines), is_repeat)

    def table_before(self, first: int) -> range:
        """The lines of the table that stands above this one with at most a page break between them."""
        lines, before = self._above(first)
        is_new_page = any(_CONTINUED.search(line) for line in self._lines[before.stop : first]) if before else False
        return range(0) if lines and not (is_new_page and all(len(line) < _SHORT_LINE for line in lines)) else before

    def is_furniture(self, line: str) -> bool:
        """Whether a line is a page's number, header or footer."""
        is_running = line.startswith("#") and self._headings[line] >= _RUNNING
        return is_running or (len(line) < 160 and _FURNITURE.fullmatch(line.strip("# ")) is not None)

    @cached_property
    def _headings(self) -> Counter[str]:
        return Counter(line for line in self._lines if line.startswith("#"))

    def _above(self, first: int) -> tuple[list[str], range]:
        """The paragraphs above a line, nearest first, and the table above them if that is close."""
        found: list[str] = []
        for number in range(first - 1, max(first - _REACH, 0) - 1, -1):
            line = self._lines[number].strip()
            if line.startswith("|"):
                top = number
                while top > max(number - _MOST_ROWS, 0) and self._lines[top - 1].startswith("|"):
                    top -= 1
                return [each for each in found if not _is_footnote(each)], range(top, number + 1)
            if not line or self.is_furniture(line):
                continue
            if found and _runs_on(line, found[-1]):
                found[-1] = f"{line} {found[-1]}"
            else:
                found.append(line)
        return found[:5], range(0)


def _is_footnote(line: str) -> bool:
    return _FOOTNOTE.match(line) is not None and not line.endswith(":") and "following" not in line


def _runs_on(line: str, following: str) -> bool:
    return (
        line[-1] not in ".:"
        and line[0] != "#"
        and following[0] != "#"
        and (following[0].islower() or len(line) > _SHORT_LINE)
    )


def _is_introduction(line: str) -> bool:
    return line.startswith("#") or line.endswith(".") or len(line) > _SHORT_LINE or _INTRODUCES.search(line) is not None


def _is_alike(top: str, other: str) -> bool:
    """Whether a table, by its first line, has the other's headings for another period, or has none of its own."""
    cells, others = ({re.sub(r"\d+", "", cell).strip() for cell in line.split("|")} for line in (top, other))
    return cells == others or re.search(r"\| [$(]*\d{1,3}(?:[,.]\d+)*\)? \|", top) is not None


def _words(lines: list[str]) -> str:
    """The sentence that introduces a table, and the titles between the two. Other sentences may stand between them."""
    chosen: list[str] = []
    last = ""
    for line in takewhile(lambda line: not line.startswith("#"), lines):
        if len(line) < _SHORT_LINE and not line.endswith((".", ";", "and")) and not last and len(chosen) < 2:
            chosen.append(line)
            if _INTRODUCES.search(line):
                break
            continue
        sentences = [each for each in _SENTENCE_END.split(line[-2 * _LONGEST_CAPTION :]) if not _REFERS.search(each)]
        introducing = [each for each in sentences if each.endswith(":") or _INTRODUCES.search(each)]
        if introducing and (not chosen or not chosen[0].endswith(":")):
            chosen.append(introducing[-1])
            break
        last = last or (sentences[-1] if sentences else " ")
    return " ".join(each[-_LONGEST_CAPTION:] for each in reversed(chosen or [last]))
