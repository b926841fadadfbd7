"""The scale of a table that has no note on its units, from the rest of its source."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from weakref import WeakKeyDictionary

from cmlrs.evidence.parse.layout import Layout, TextTable
from cmlrs.evidence.parse.statements import Statement
from cmlrs.evidence.parse.units import SCALES, declared_units, noted_units
from cmlrs.evidence.source import Source

_SCALE_WORDS = tuple(map(re.compile, ("housands", "illions", "HOUSANDS", "ILLIONS")))  # Each alone is found faster.
_DECLARES = re.compile(r"(?i)(?:\bin\s+(?:[\w$€£.]{1,9}\s+){0,2}|\([$€£]? ?)\w\Z")
_OF_OTHERS = re.compile(r"(?i) of (?!(?:\w+\.? ?){0,3}(?:dollars|euros?|pounds|yen|francs|kron[eo]r|usd|eur)\b)")
_PROSE_AMOUNT = re.compile(
    r"[$€£](?<!\| [$€£]) ?(\d{1,3}(?:,\d{3})*(?:\.\d+)?)(?![.,]?\d)(?:\s([mb]illion|thousand)|(?! per))"
)
_NUMBER = re.compile(r"[$€£( ]*(\d{1,3}(?:,\d{3})*(?:\.\d)?)\)?")
_MONEY = re.compile(r"(?i)revenue|sales|cost|expense|income|loss|assets|liabilit|cash|debt|tax|equity|balance|loans")
_IN_FULL = re.compile(r"\([$€£]\)")
_IN_CELL = re.compile(r"\| \$?(\d{1,3}(?:,\d{3})+) (?=\|)")
_SHARE_IN_FULL = 0.1  # of its tables' numbers that have seven digits, where a source is in full dollars
_NOTE = 100  # characters from one end of a note on units to the other
_JUST_ABOVE, _AROUND = 4000, 6000  # characters
_FEWEST_AMOUNTS, _FEWEST_NOTES = 20, 4
_LEAST_IN_FULL = 1e6  # Under a note on units, a sentence's smaller amounts may have left their scale out.
_ROWS_SAMPLED = 40
_LARGEST = {1e3: 1e8, 1e6: 1e6, 1e9: 1e4}  # Few tables print a larger number in each scale.
_POSSIBLE = (1.0, 1e3, 1e6)

_KEPT: "WeakKeyDictionary[Source, Scales]" = WeakKeyDictionary()


def scales_of(source: Source) -> "Scales":
    if source not in _KEPT:
        _KEPT[source] = Scales(source.layout)
    return _KEPT[source]


class Scales:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._text = layout, layout.text
        self._tables: dict[int, tuple[float, ...]] = {}

    def just_above(self, position: int) -> tuple[float, ...]:
        """The scale in a note within about a page."""
        at, scale = self._last_note(position)
        return (scale,) if scale and position - at <= _JUST_ABOVE else ()

    def of_prose(self, position: int) -> float | None:
        """The scale of a sentence's amounts, in a source whose sentences leave it out."""
        if not self._notes or not self._leaves_scale_out or self._prevailing == 1:
            return None
        return self._last_note(position)[1] or self._prevailing

    def of_table(self, cell: Statement) -> tuple[float, ...]:
        """The scales that a table's amounts may have, the likeliest first. It is the same for all its cells."""
        if not cell.in_table:
            near = self.just_above(cell.start)
            return (*near, 1.0) if near else (self._prevailing, *_POSSIBLE)
        if cell.block[0] not in self._tables:
            self._tables[cell.block[0]] = self._inferred(self._layout.table_of(cell))
        return self._tables[cell.block[0]]

    def _inferred(self, table: TextTable) -> tuple[float, ...]:
        start, end = table.span
        cells = [
            found[1]
            for row in table.rows[:_ROWS_SAMPLED]
            for place, text in enumerate(row.texts)
            if place and (found := _NUMBER.fullmatch(text)) and not table.units.is_count(row, place, row.label(place))
        ]
        values = {float(text.replace(",", "")) for text in cells}
        labels = (row.texts[0] for row in table.rows if "(" in row.texts[0] and "$" in "".join(row.texts))
        in_rows = [scale for label in labels if (scale := declared_units(label).scale)]
        least = 1000 if self._prevailing == 1 else math.inf if self.of_prose(start) else _LEAST_IN_FULL
        repeated = _repeated(values, self._amounts(max(start - _AROUND, 0), end + _AROUND, least))
        near = self.just_above(start) if self._prevailing == 1 else ()
        noted = [*in_rows[:1], *repeated, *near, self._prevailing, *filter(None, [self._last_note(start)[1]])]
        if cells and 2 * sum("." in text for text in cells) > len(cells) and 1e6 in noted:
            noted.insert(len(in_rows[:1]), 1e6)  # Thousands are not given to a decimal place.
        is_round = 2 * sum(text.endswith(",000") and len(text) > 7 for text in cells) > len(cells) and not repeated
        is_money = table.units.noted.currency or repeated or any("." in text for text in cells)
        is_money = is_money or any(_MONEY.search(row.texts[0]) for row in table.rows[:_ROWS_SAMPLED])
        if is_round or not is_money or any(_IN_FULL.search(heading) for heading in table.rows[-1].headings):
            noted.insert(0, 1.0)
        largest = max(values, default=0)
        likely = [scale for scale in noted if largest < _LARGEST.get(scale, math.inf) or scale in repeated]
        return (*likely, 1.0, *noted) if self._notes or set(noted) - {1.0} else _POSSIBLE

    @cached_property
    def _notes(self) -> list[tuple[int, float]]:
        """Each note such as "(in millions of euros)" that gives the scale of amounts, with its position."""
        text, notes = self._text, []
        for start, end in sorted(found.span() for word in _SCALE_WORDS for found in word.finditer(text)):
            if _DECLARES.search(text, max(start - 28, 0), start) and not _OF_OTHERS.match(text, end):
                opening = re.split(r"[(|\n]|\. ", text[max(start - _NOTE, 0) : start])[-1]
                closing = re.split(r"[)|\n]|\. ", text[start : start + _NOTE])[0]
                if scale := noted_units(f"({opening}{closing})").scale:
                    notes.append((start, scale))
        return notes

    def _last_note(self, position: int) -> tuple[int, float | None]:
        place = bisect_left(self._notes, (position, 0.0))
        return self._notes[place - 1] if place else (0, None)

    @cached_property
    def _prevailing(self) -> float:
        """The scale of most of the source's tables. One that is in full dollars may still have a stray note."""
        usual = next((scale for scale, _ in Counter(scale for _, scale in self._notes).most_common(1)), 1.0)
        if len(self._notes) >= _FEWEST_NOTES:
            return usual
        values = {float(text.replace(",", "")) for text in _IN_CELL.findall(self._text)}
        repeated = _repeated(values, self._amounts(0, len(self._text), math.inf))
        is_in_full = sum(value >= _LEAST_IN_FULL for value in values) > _SHARE_IN_FULL * len(values)
        return repeated[0] if repeated else 1.0 if is_in_full else usual

    @cached_property
    def _leaves_scale_out(self) -> bool:
        amounts = [
            word for digits, word in _PROSE_AMOUNT.findall(self._text) if len(digits) < 8 and digits[-3:-2] != "."
        ]
        return len(amounts) >= _FEWEST_AMOUNTS and 2 * amounts.count("") > len(amounts)

    def _amounts(self, start: int, end: int, least: float) -> set[tuple[int, float]]:
        """The amounts in sentences that have three digits or more: the digits, and the worth of the last.

        One with no word for its scale counts only if it is at least `least`.
        """
        amounts = set()
        for written, word in _PROSE_AMOUNT.findall(self._text, start, end):
            digits = int(re.sub(r"\D", "", written))
            if digits >= 100 and digits % 100 and (word or digits >= least):
                amounts.add((digits, SCALES.get(word, 1.0) / 10 ** len(written.partition(".")[2])))
        return amounts


def _repeated(values: Iterable[float], amounts: set[tuple[int, float]]) -> list[float]:
    """The scale in which clearly the most values round to amounts that are written out, if there is one."""
    ordered = sorted(values)
    votes = Counter(dict.fromkeys(_POSSIBLE, 0))
    for (digits, step), scale in product(amounts, _POSSIBLE):
        low, high = (digits - 0.5) * step / scale, (digits + 0.5) * step / scale
        if 10 * step >= scale and bisect_left(ordered, low) < bisect_left(ordered, high):
            votes[scale] += 1 + (digits >= 1000)
    (best, most), (_, second) = votes.most_common(2)
    return [best] if most >= 2 and most > 1.5 * second else []
