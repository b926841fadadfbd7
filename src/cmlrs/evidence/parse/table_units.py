"""The units that a table's notes, headings and labels give each of its cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from cmlrs.evidence.parse.tables import Row, is_datum
from cmlrs.evidence.parse.units import NO_UNITS, Units, declared_units, noted_units
from cmlrs.evidence.parse.words import terms, without_riders

_SCALE = r"(?:thousands|millions|billions)\b"
_NOTE = re.compile(
    rf"(?i:\([^()\n]{{0,120}}\b{_SCALE}[^()\n]{{0,160}}\)"
    rf"|(?:\b(?:dollars and |shares ))*\bin\s+(?:[\w$€£.]{{1,8}}\s+){{0,2}}{_SCALE}(?: of \w+| ?,? except[^.:\n]*)?"
    r"|[(\[][^()\n]{0,40}[)\]]|[$€£] ?(?:m|bn|mm|'?000)\b)"
)
_WORDS = r"[^()]{0,120}"
_OF_SEVERAL = re.compile(rf"(?i)\({_WORDS}\bexcept\b{_WORDS}\)?|\({_WORDS}{_SCALE}{_WORDS}{_SCALE}{_WORDS}\)")
_UNIT_COLUMN = re.compile(r"(?i:\b(?:currency|ccy|units?|scale|denomination)\s*$)")
_COUNT_COLUMN = re.compile(r"(?i)\b(?:shares|number|no\. of|# of|units|options|rsus|psus|awards|warrants)\b")
_NUMBER_OF = re.compile(r"(?i)\bnumber of\b")
_COUNT_ROW = re.compile(
    r"(?i)\b(?:weighted[- ]average|number of|denominator|(?:anti-?)?dilutive|average (?:\w+ ){0,3}shares"
    r"|shares (?:\w+ ){0,3}(?:used|outstanding)|(?:basic|diluted) (?:\w+ )?shares)\b|^(?:common )?shares\W*$"
)
_NOT_COUNTED = re.compile(
    r"(?i)\b(?:amount|value|price|cost|expense|rate|term|life|years|dollars?|income|earnings|loss|capital|interest"
    r"|per (?:\w+ )?(?:share|unit))\b|[$€£%]"
)
_USED_FOR = re.compile(r"(?i)\b(?:used|for|in (?:comput|calcul)\w+|attributable)\b.*")
_ROWS_SAMPLED = 40
# For a table in each scale, the numbers of shares above which they can only be in a smaller one.
_TOO_MANY = {1e6: ((5e5, 1.0), (3e4, 1e3)), 1e3: ((5e6, 1.0),)}


class TableUnits:
    def __init__(self, rows: Sequence[Row], above: Sequence[str]) -> None:
        """`above` are the lines that may hold a note on units, nearest first."""
        self._rows = [row for row in rows if not row.is_heading]
        corner = " ".join(row.texts[0] for at, row in enumerate(rows[:6]) if row.is_heading or _is_note(rows, at))
        units = noted_units(corner)
        for note in (found for line in above for found in reversed(_NOTE.findall(line))):
            if not (stated := noted_units(note)).percent:
                units = units.within(stated)
        cells = [(place, text) for row in self._rows for place, text in enumerate(row.texts) if place and text]
        signed = " ".join({text.lstrip("(")[:1] for _, text in cells if len(text) < 24} & {"$", "€", "£"})
        self.noted = replace(units, currency=units.currency or declared_units(signed).currency)
        self._money = {place for place, text in cells if text[0] in "$€£"}
        # A column of percentages may give the sign only in its first row.
        self._percent = {
            place
            for place in {place for place, text in cells if text.endswith(("%", "%)"))} - self._money
            if _are_percentages([text for at, text in cells if at == place])
        }
        headings = {heading for each in {row.headings for row in self._rows} for heading in each[1:]}
        counted = set(filter(_is_count_column, headings))
        # Beside "Number of shares", a column such as "Treasury shares" holds their cost.
        self._count_columns = {heading for heading in counted if _NUMBER_OF.search(heading)} or counted
        self._unit_columns = {heading for heading in headings if _UNIT_COLUMN.search(heading)}

    def of(self, row: Row, place: int, label: str) -> Units:
        units = _own(label).within(_own(row.heading(place)))
        if self._unit_columns:
            beside = " ".join(text for at, text in enumerate(row.texts) if row.heading(at) in self._unit_columns)
            units = declared_units(f"({beside})").within(units)
        is_own = (
            units.scale is not None and not _OF_SEVERAL.search(row.heading(place)) and not self._is_shared(row, place)
        )
        outer = noted_units(row.section).within(self.noted) if row.section else self.noted
        units = units.within(Units(percent=True) if place in self._percent else outer)
        if units.percent or not self.is_count(row, place, label):
            return units
        shares = units.scale if is_own else units.shares or self._likely_scale(units.scale)
        return replace(units, scale=shares or units.scale, shares=shares, is_count=True)

    @staticmethod
    def _is_shared(row: Row, place: int) -> bool:
        """Whether the note in a column's heading stands over every column."""
        return bool(_own(row.heading(place)).scale) and all(_own(each).scale for each in row.headings[1:])

    def is_count(self, row: Row, place: int, label: str) -> bool:
        """Whether a cell holds a number of shares."""
        if not place or row.texts[place][0] in "$€£":
            return False
        if self._count_columns:
            return place not in self._money and row.heading(place) in self._count_columns
        return _is_count_row(label, row.section) and not any(text[:1] in ("$", "€", "£") for text in row.texts)

    def _likely_scale(self, scale: float | None) -> float | None:
        return next((other for least, other in _TOO_MANY.get(scale or 0, ()) if self._most_shares >= least), None)

    @cached_property
    def _most_shares(self) -> int:
        counts = (
            re.sub(r"\D", "", re.split(r"[.\[]|(?<=[\d ])\(", text)[0])
            for row in self._rows
            for place, text in enumerate(row.texts)
            if is_datum(text) and self.is_count(row, place, row.label(place))
        )
        return max(map(int, filter(None, counts)), default=0)


def _are_percentages(column: list[str]) -> bool:
    first = next(text for text in column if is_datum(text) or text.endswith(("%", "%)")))
    return first.endswith(("%", "%)")) and not any("," in text for text in column)


def _is_note(rows: Sequence[Row], place: int) -> bool:
    """Whether a row with no figures speaks for the whole table, and not only for quantities that stand above money."""
    if any(rows[place].texts[1:]):
        return False
    if not terms(_NOTE.sub("", rows[place].texts[0])):
        return True
    is_money = [any(text[:1] in ("$", "€", "£") for text in row.texts[1:]) for row in rows[place + 1 : _ROWS_SAMPLED]]
    return is_money[:1] == [True] or True not in is_money


@lru_cache(maxsize=4096)
def _own(words: str) -> Units:
    """The units in a row's label or a column's heading."""
    return NO_UNITS if not words else noted_units(words) if _OF_SEVERAL.search(words) else declared_units(words)


@lru_cache(maxsize=4096)
def _is_count_column(heading: str) -> bool:
    words = _OF_SEVERAL.sub("", heading)
    last = max((found.end() for found in _COUNT_COLUMN.finditer(words)), default=0)
    return bool(last) and not _NOT_COUNTED.search(words, 0 if " of " in words[:last].replace("umber of", "") else last)


@lru_cache(maxsize=4096)
def _is_count_row(label: str, section: str) -> bool:
    own, above = (_USED_FOR.sub("used", without_riders(_OF_SEVERAL.sub("", each))) for each in (label, section))
    if _NOT_COUNTED.search(own):
        return False
    found = _COUNT_ROW.search(above)
    return _COUNT_ROW.search(own) is not None or (found is not None and not _NOT_COUNTED.search(above, found.start()))
