"""Tables drawn with pipes, as rows of labelled cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from cmlrs.evidence.parse.statements import Span
from cmlrs.evidence.parse.units import SYMBOL
from cmlrs.evidence.parse.words import stems, terms

_BAR = re.compile(r"\|(?<!\\\|)")
RULE = re.compile(r"[\s|:]*[-=_]{2}[-=_\s|:]*")
_DATUM = re.compile(
    rf"[-−–+~(\s]*(?:{SYMBOL})?[-−–(\s]*\.?\d[\d.,\s']*+\)?\s?"
    r"(?:%|[xmMB]|bn|bps|[mb]illion)?[\s)*]*(?:[\[(]\w[\])]\s*)*"
)
_NIL = re.compile(r"[$€£]? ?[—–-]{1,2} ?%?")
_YEAR = re.compile(r"\s*(?:19|20)\d\d\s*(?:[\[(]\w[\])]\s*)*")
PERIOD = re.compile(r"(?:[A-Z][a-z]{2,8}\.? \d\d?, )?(?:19|20)\d\d\b")
_RESULT = re.compile(
    r"(?i:(?:net|operating|gross) (?:income|earnings|loss|profit)"
    r"|(?:income|earnings|loss|profit)\b.{0,12}\b(?:before|from))"
)
_PARTS_OF_INCOME = stems("costof cogs expense other")
CHANGE = re.compile(r"(?i:change|variance|increase|decrease|growth)")
_UNITS_NOTE = re.compile(r"(?i:\(?(?:\w+ |\$ ?)?in (?:thousands|millions|billions)\b)")
_OVER_ALL = re.compile(r"(?i:\b(?:20\d\d|ended|as of|thousands|millions|billions|fiscal|year)\b|[a-z] \d\d?,)")
_DATE = re.compile(r"(?:[A-Z][a-z]{2,8}\.? \d\d?,? )?20\d\d")
_TERM_DATE = re.compile(r"(?i)date|matur|expir|due")
_TOTAL = stems("total net")
_MAX_HEADING_ROWS = 6
_ROWS_SAMPLED = 12
_MAX_LABEL = 160


class Row(NamedTuple):
    line: Span
    cells: tuple[Span, ...]
    texts: tuple[str, ...]
    headings: tuple[str, ...]  # by column
    section: str  # the row above that has a label and no figures
    is_heading: bool = False

    def label(self, place: int) -> str:
        """The words before a cell that say what the row is about."""
        return _label(self.texts[: min(place, 3)])

    @property
    def has_data(self) -> bool:
        return any(is_datum(text) or (self.texts[0] and _NIL.fullmatch(text)) for text in self.texts[1:])

    def heading(self, place: int) -> str:
        return self.headings[place] if place < len(self.headings) else ""


@lru_cache(maxsize=4096)
def _label(texts: tuple[str, ...]) -> str:
    words = [text for text in texts if len(text) <= _MAX_LABEL and _is_wording(text)]
    return " ".join(dict.fromkeys(words)).strip() or (
        texts[0][:_MAX_LABEL] if texts and len(texts[0]) > _MAX_LABEL else ""
    )


@lru_cache(maxsize=8192)
def is_datum(cell: str) -> bool:
    """Whether a cell holds a number and nothing else. A year is a heading."""
    return len(cell) < 40 and _DATUM.fullmatch(cell) is not None and not _YEAR.fullmatch(cell)


def _is_wording(cell: str) -> bool:
    return bool(cell.strip("$—–- ")) and not _NIL.fullmatch(cell) and not is_datum(cell)


def is_piped(line: str) -> bool:
    return line.lstrip().startswith("|") or line.count(" | ") >= 2


def piped_rows(text: str, lines: Sequence[Span]) -> list[Row]:
    rows: list[Row] = []
    ruled = None
    for line in lines:
        if RULE.fullmatch(text, *line):
            ruled = len(rows) if ruled is None else ruled
        else:
            cells = _piped_cells(text, *line)
            rows.append(Row(line, cells, tuple([text[start:end].strip() for start, end in cells]), (), ""))
    rows = _with_headings([row for row in rows if row.cells], ruled)
    return with_sections(list(_named_once(rows)))


def continued(rows: list[Row], headings_before: Callable[[], tuple[str, ...]]) -> list[Row]:
    """A table with no headings of its own takes those of the table before it, if they have the same columns."""
    if rows and not any(row.is_heading for row in rows) and len(above := headings_before()) == len(rows[0].texts):
        return [row._replace(headings=above) for row in rows]
    return rows


def _piped_cells(text: str, start: int, end: int) -> tuple[Span, ...]:
    bars = [found.start() for found in _BAR.finditer(text, start, end)]
    cells = [(left + 1, right) for left, right in pairwise([start - 1, *bars, end])]
    # What lies outside the outer bars is a cell only if something is written there.
    first, last = (bool(text[slice(*cell)].strip()) for cell in (cells[0], cells[-1]))
    return tuple(cells[0 if first else 1 : None if last else -1])


def _with_headings(rows: list[Row], ruled: int | None) -> list[Row]:
    """Rows without figures, at the top or further down, are the headings of the columns below them."""
    has_data = [row.has_data for row in rows]
    figured = sorted({at for row in rows[:_ROWS_SAMPLED] for at, text in enumerate(row.texts) if at and is_datum(text)})
    leading = ruled or 0
    if ruled is None and True in has_data[: _MAX_HEADING_ROWS + 2]:
        leading = has_data.index(True)
        if (
            len(rows[0].texts) == 2
            and not _YEAR.search(rows[0].texts[1])
            and all(rows[0].texts)
            and not all(has_data[1:4])
        ):
            leading = 0  # A list of terms and their values.
    elif ruled is None and rows and len(rows[0].texts) > 2:
        leading = 1
    dated = {at for row in rows[:leading] for at, text in enumerate(row.texts) if PERIOD.search(text)}
    headed: list[Row] = []
    stack: list[tuple[str, ...]] = []
    headings: tuple[str, ...] = ()
    above: list[tuple[str, ...]] = []
    for place, row in enumerate(rows):
        filled = any(row.texts[1:]) and (place < leading or not parent_label(row))
        if filled and (place < leading or (not has_data[place] and _is_heading(row, rows[0], [*above, *stack]))):
            if headed and not headed[-1].is_heading:
                above, stack = [*above[: -len(stack)], *stack], []
            stack = [*stack[-_MAX_HEADING_ROWS:], _spread(row.texts, figured, dated if place < leading else set())]
            whole = [*above[: -len(stack)], *stack]  # New headings take the place of as many old ones.
            width = max(map(len, whole))
            headings = tuple(_joined([texts[at] for texts in whole if at < len(texts)]) for at in range(width))
            headed.append(row._replace(is_heading=True))
        else:
            headed.append(Row(row.line, row.cells, row.texts, headings, ""))
    return headed


def _joined(parts: list[str]) -> str:
    """A column's headings, from the top. A comma keeps "2025" over "Loans" from being read as the name of a loan."""
    *upper, last = dict.fromkeys(filter(None, parts)) or [""]
    return " ".join([*(f"{part}," if _YEAR.fullmatch(part) else part for part in upper), last])


def _named_once(rows: list[Row]) -> Iterator[Row]:
    """Where each item has a row for each year, only the first of them names it."""
    name = ""
    for row in rows:
        if len(row.texts) > 2 and not row.is_heading and _YEAR.fullmatch(row.texts[1]):
            name = row.texts[0] or name
            row = row._replace(texts=(name, *row.texts[1:]))
        yield row


def parent_label(row: Row) -> str:
    """The words of a row that only names the rows below it."""
    filled = [text for text in row.texts if text]
    is_label = len(filled) == 1 and (
        row.texts[0] or (row.texts[1] and len(row.texts) > 3 and not PERIOD.search(filled[0]))
    )
    return (
        filled[0][:_MAX_LABEL] if is_label and not row.is_heading and (row.texts[0] or _is_wording(filled[0])) else ""
    )


def _is_heading(row: Row, first: Row, above: list[tuple[str, ...]]) -> bool:
    """Whether a row without figures, further down a table, takes the place of the headings above it."""
    filled = [text for text in row.texts[1:] if text]
    years = len(filled) > 1 and all(len(text) < 40 and PERIOD.search(text) for text in filled)
    if row.texts[0] == first.texts[0] != "" and row is not first and not any(map(is_datum, first.texts)):
        return "(" in row.texts[0]  # The note on units, repeated.
    if _UNITS_NOTE.match(row.texts[0]) or (
        above and len(filled) > 1 and row.texts[1:] in [first.texts[1:], *(each[1:] for each in above)]
    ):
        return True
    dates = [text for text in filled if not CHANGE.search(text)]
    if (
        len(dates) > 1
        and all(map(_DATE.fullmatch, dates))
        and any(PERIOD.search(text) for each in above for text in each[1:])
    ):
        return not _TERM_DATE.search(row.texts[0])
    return (not row.texts[0] and max(map(len, filled)) < 60) or (years and all(map(_YEAR.fullmatch, filled)))


def _spread(texts: tuple[str, ...], figured: list[int], dated: set[int]) -> tuple[str, ...]:
    """A heading written once stands for the empty cells beside it.

    `figured` are the columns that hold figures, and `dated` those that some heading gives a year.
    """
    places = [place for place, text in enumerate(texts) if place and text]
    filled, width = [texts[place] for place in places], len(texts) - 1
    if not filled or len(filled) == width or any(map(CHANGE.search, filled)):
        return texts
    if len(filled) == 1 and PERIOD.search(filled[0]) and dated - {0, *places}:
        return texts
    if len(filled) == 1:
        is_over_all = places[0] <= (figured or places)[0] or _OVER_ALL.search(filled[0])
        return (texts[0], *filled * width) if is_over_all else texts
    is_packed = places[-1] == len(places)  # against the left edge, because their spans were lost
    distinct = [text for text, _ in groupby(filled)]
    is_astray = figured and places[0] < figured[0] and places[-1] < figured[-1]
    if is_packed and is_astray and len(figured) % len(distinct) == 0 and all(map(PERIOD.search, distinct)):
        over = {place: distinct[at * len(distinct) // len(figured)] for at, place in enumerate(figured)}
        return (texts[0], *(over.get(place, "") for place in range(1, len(texts))))
    share, rest = divmod(width, len(filled))
    if not rest and (is_packed or all((place - 1) // share == at for at, place in enumerate(places))):
        return (texts[0], *(text for text in filled for _ in range(share)))
    return texts


def with_sections(rows: list[Row]) -> list[Row]:
    section, placed = "", list[Row]()
    for row in rows:
        if label := parent_label(row):
            is_nested = bool(placed) and bool(parent_label(placed[-1]))
            section = f"{parent_label(placed[-1])} {label}" if is_nested else label
        elif _RESULT.match(row.texts[0]) and not _RESULT.match(section) and "segment" not in section.lower():
            section = "" if not terms(section).isdisjoint(_PARTS_OF_INCOME) else section
        if section and not row.texts[0] and not row.label(2):
            placed.append(row._replace(section=_summed(section, placed)))
        else:
            placed.append(row._replace(section=section) if section else row)
        if section and not label and not row.is_heading and _closes(row.label(len(row.texts)), section):
            section = ""
    return placed


def _summed(section: str, above: list[Row]) -> str:
    """The name of a subtotal that has no label: its section's, and for two rows what they share, or else both."""
    parts = [row.texts[0] for row in above[-3:] if row.section == section]
    if parts[:1] != [section] or len(parts) < 2:
        return section
    shared = [word for word in parts[1].split() if word in parts[-1].split()]
    return " ".join([section, *(shared if terms(" ".join(shared)) else parts[1:])])


def _closes(label: str, section: str) -> bool:
    return not label or (label[:5].lower() == "total" and terms(label) - _TOTAL <= terms(section))
