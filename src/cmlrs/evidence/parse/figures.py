"""Read the figures in a text: amounts, percentages, multiples, counts, lengths of time, dates and securities codes."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cmlrs.evidence.parse import numerals, units
from cmlrs.evidence.parse.dates import Day, read_date

FigureKind = Literal["amount", "percent", "multiple", "number", "duration", "date", "year", "code"]
Hedge = Literal["about", "over", "under"]


class Figure(NamedTuple):
    """`value` is in full units: 3e9 for `$3.0bn`, 0.5 for `50 bps`, and days for a duration."""

    start: int
    end: int
    text: str
    kind: FigureKind
    value: float = 0.0
    step: float = 1.0  # the worth of the last digit shown
    scale: float | None = None  # the multiplier written with the number
    currency: str | None = None
    hedge: Hedge | None = None
    bracketed: bool = False  # alone in brackets: a negative in a table, an aside in a sentence
    points: bool = False  # in percentage or basis points
    days: tuple[Day, ...] = ()  # a date's readings; `3/4/2025` has two

    @property
    def printed(self) -> float:
        """The number as written, without sign or scale."""
        return abs(self.value) / (self.scale or 1)

    @property
    def is_quantity(self) -> bool:
        return self.kind not in ("date", "year", "code")


DAYS = {"day": 1.0, "week": 7.0, "month": 30.4375, "year": 365.25, "yr": 365.25}
_HEDGES: dict[str, Hedge] = {
    **dict.fromkeys(("about", "approximately", "approx", "around", "roughly", "circa", "some", "c", "ca"), "about"),
    **dict.fromkeys(("over", "above", "more", "exceeding", "exceeded", "exceeds", "least", "topped"), "over"),
    **dict.fromkeys(("nearly", "almost", "under", "below", "less"), "under"),
}
_SIGNS: dict[str, Hedge] = {"~": "about", "≈": "about", ">": "over", "<": "under"}
_NUMBERED = re.compile(
    r"(?:section|item|page|pp?|pg|rule|form|article|clause|paragraph|para|exhibit|schedule|annex|appendix|table|figure"
    r"|chapter|part|no|nr|doc|document|footnote|row|line|regulation|asc|asu|ifrs|ias|sfas|iso|cik|tier|level|scope"
    r"|phase|proposal|step|slide|note|suite|box|tranche|rank)s?"
)
_BEFORE = re.compile(
    rf"""(?:(?<![A-Za-z])|(?![A-Za-z]))  # never from the middle of a word
    (?:(?P<word>[A-Za-z]+)(?:\ than)?[.,]?\s{{0,3}})??
    (?:(?P<hedge>[~≈<>])\s?)?
    (?P<outer>\(\s?)?
    (?P<minus>(?<![\w%).,])[-−–](?!\())?
    (?:(?=[A-Zk$€£¥₹₩₪])(?:(?<![A-Za-z])|(?<=[a-z]{{2}})(?=[$€£]))(?<![A-Z]{{3}}/)  # not the second half of SEK/EUR
        (?P<mega>[MT](?=[A-Z]{{3}}))?(?P<currency>{units.SYMBOL})(?:\ ?\$)?\s{{0,12}})?
    (?P<inner>\(\s?)?
    (?P<late>(?<![\w%).,])[-−–]|(?<=[A-Z]{{3}})-)?
    (?P<point>(?<![\w.)])\.)?\Z""",
    re.VERBOSE,
)
_AFTER = re.compile(
    rf"""(?P<close>\s?\))?
    (?:(?:\s{{0,3}}|-)(?P<scale>
        (?i:(?:thousand|million|billion|trillion|lakh|crore)s?|mm|mn|mln|mil|bn|bln|bil|trn|tn|(?:mio|mrd)(?:\.(?=\ ))?)
        |(?<=[\d)])[mMbBkKT]|(?<=\d\ )[mMB](?![-.&]\w)
    )(?![A-Za-z]))?
    (?:\s{{0,3}}(?P<percent>%|(?i:per\ ?cent|pct)\b(?!age))(?P<pts>\ ?(?:points?|pts?)\b)?
      |[\s-]{{0,3}}(?P<points>(?i:percentage[\s-]points?|ppts?|pp(?!\.\ ?\d)|pts)\b)
      |[\s-]{{0,3}}(?P<basis>(?i:basis[\s-]points?|bps?)\b)
      |(?P<multiple>[x×](?!\w)|\ [x×](?!\s?[\w$€£(])|\ times\b
        |\s?(?::|to)\s?1(?:\.00?)?(?![.,]?\d|\s?(?:%|[a-z]illion|year|month)))
      |[\s-]{{0,3}}(?i:(?:(?:consecutive|business|trading|calendar|full|fiscal)[\s-]){{0,2}}
        (?P<span>day|week|month|year|yr)s?\b)
      |[\s-](?P<cents>cents?\b|pence\b)|(?P<pence>[p¢]\b)
      |\s?(?P<mega>[MT](?=[A-Z]{{3}}))?
        (?P<currency>(?:{units.SYMBOL}|{units.NAME})(?<!\.)(?![A-Za-z]|\s{{0,12}}\(?\d|/))
    )?""",
    re.VERBOSE,
)
_CODE = re.compile(r"(?:[A-Z]{2}[0-9A-Z]{9}\d|\d{3}[0-9A-Z]{3} ?[A-Z][0-9A-Z] ?\d|\d{5}[A-Z][0-9A-Z]{2}\d)(?![\w-])")
_PART_OF_CODE = re.compile(r"[A-Za-z_]|-[A-Z]\b|\([a-z]\)|:\d|-\d+-\d|-\d{4}")
_END_OF_CODE = re.compile(r"(?<=['’#§])|(?<=§ )|(?<=[A-Za-z][-/:_])|(?<=\d:)|(?<=\d-)\d{4}")
_FRACTION = re.compile(r"[ -]?(?:([1-3]?[13579])/([248](?=\s?%| per share)|(?:16|32)(?![\d/]))|([¼½¾⅛⅜⅝⅞]))")
_FRACTION_MARK = re.compile(r"[/¼½¾⅛⅜⅝⅞](?:(?<!/)|(?<=[13579]/)(?:[248]|16|32)(?![\d/]))")
_FRACTIONS = dict(zip("⅛¼⅜½⅝¾⅞", (n / 8 for n in range(1, 8)), strict=True))
_RANGE = re.compile(r"\s?[-–—]\s?| to |(?P<between> and )|,? (?:n?or|but not?|and not?) more than ")
_UNIT_WORD = re.compile(r"day|week|month|year|per ?cent|illion|times|basis")
COUNTED = re.compile(r" {1,3}(?:shares?|votes?|stores|employees|countries|units|vessels|sites|customers|locations)\b")
_BEFORE_YEAR = re.compile(r"(?i:in|for|fiscal|fy|during|its|the|our|since|by)")
_LETTERS = re.compile(r"[A-Za-z]+")


def read_figures(text: str) -> list[Figure]:
    """The figures of a text, in order. Section, page and list numbers are not figures."""
    return figures_between(text, 0, len(text), numerals.uses_decimal_comma(text))


def figures_between(text: str, start: int, end: int, decimal_comma: bool = False) -> list[Figure]:
    figures: list[Figure] = []
    done = start
    for numeral in numerals.NUMERAL.finditer(text, start, end):
        if numeral.start() >= done and (figure := _read(text, numeral, done, end, decimal_comma)):
            if figures and _is_range(text, figures[-1], figure):
                figures[-1], figure = _as_range(figures[-1], figure)
            figures.append(figure)
            done = figure.end
    if spelled := _spelled(text, start, end):
        figures = sorted(figures + spelled)
    return figures


def fractional_figures(text: str) -> list[Figure]:
    """Those such as `5 1/8%`, whose value none of their numerals gives."""
    near = ((max(mark.start() - 8, 0), mark.end() + 12) for mark in _FRACTION_MARK.finditer(text))
    figures = (figure for start, end in near for figure in figures_between(text, start, min(end, len(text))))
    return [figure for figure in figures if figure.is_quantity and _FRACTION_MARK.search(figure.text)]


def gaps_around(text: str, figures: Sequence[Figure], start: int, end: int) -> list[str]:
    """The text before, between and after some figures."""
    edges = [start, *(edge for figure in figures for edge in (figure.start, figure.end)), end]
    return [text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True)]


def _read(text: str, numeral: re.Match[str], floor: int, end: int, decimal_comma: bool) -> Figure | None:
    start = numeral.start()
    before = _before(text, start, floor)
    word = before["word"] or ""
    if code := _code(text, start, floor, end):
        return code
    attached = start > 0 and text[start - 1].isalpha() and not before["currency"]
    if not attached and not before["currency"] and (date := read_date(text, start, end, word)):
        stop, has_word, days = date
        start = before.start("word") if has_word else start
        return Figure(start, stop, text[start:stop], "date", days=days)
    written = f"0.{numeral[0]}" if before["point"] else numeral[0]
    number = numerals.numeral_value(written, decimal_comma and "%" not in text[numeral.end() : numeral.end() + 2])
    if number and word == "NC":  # A bond's years of call protection.
        year = DAYS["year"]
        return Figure(
            before.start(),
            numeral.end(),
            text[before.start() : numeral.end()],
            "duration",
            number[0] * year,
            year,
            year,
        )
    if (
        number is None
        or attached
        or (before["late"] and not before["currency"] and text[start - 2 : start - 1].isalpha())
    ):
        return None
    (value, decimals), stop = number, numeral.end()
    if not decimals and (fraction := _FRACTION.match(text, stop, end)):
        part = _FRACTIONS[fraction[3]] if fraction[3] else int(fraction[1]) / int(fraction[2])
        value, decimals, stop = value + part, 3, fraction.end()
    figure = _quantity(text, before, stop, end, value, decimals)
    if figure.kind == "percent" and written.count(",") == 1 and not decimals:  # Nobody means thousands by `5,450%`.
        return figure._replace(value=figure.value / 1000, step=figure.step / 1000) if decimal_comma else figure
    if figure.kind == "number" and figure.text[-1] in "bBkKT" and written.isdigit() and figure.text[-2].isdigit():
        return figure if figure.text[-1] in "kK" and value > 10 else None  # `424B`, `10K` and `3b` are names.
    if figure.kind == "duration" and len(written) == 4 and written.isdigit():
        figure = Figure(start, stop, written, "number", value)
    if figure.kind != "number" or figure.scale:
        return figure
    return _bare(text, figure, written, before)


def _before(text: str, start: int, floor: int) -> re.Match[str]:
    """What stands before a number. The search starts two words back, since it is tried at every position."""
    low = max(floor, start - 30)
    lead = text[low:start].rsplit(None, 2)
    if len(lead) == 3 and lead[1] != "than":
        low += len(lead[0])
    found = _BEFORE.search(text, low, start)
    assert found is not None  # The pattern matches the empty string.
    return found


def _quantity(text: str, before: re.Match[str], stop: int, end: int, value: float, decimals: int) -> Figure:
    after = _AFTER.match(text, stop, end)
    assert after is not None  # The pattern matches the empty string.
    opened = before["inner"] or before["outer"]
    if after["close"] and not opened:
        after = _AFTER.match(text, stop, stop) or after
    kind, scale, currency = _units_of(before, after)
    closed_early = bool(after["close"]) and after.end() > after.end("close")
    negative = bool(before["minus"] or before["late"] or (before["currency"] and before["inner"]) or closed_early)
    negative = negative and kind != "duration"  # "thirty (30) days"
    start = min(at for name in ("minus", "mega", "currency", "late", "point", 0) if (at := _start(before, name)) >= 0)
    stop = after.end()
    if before["currency"] and before["inner"] and not after["close"] and text[stop : stop + 1] == ")":
        stop += 1
    elif closed_early:
        start = min(start, before.start("outer" if before["outer"] else "inner"))
    elif after["close"] and not before["inner"]:
        stop = after.start()
    bracketed = bool(opened) and not negative and text[stop : stop + 2].lstrip().startswith(")")
    hedge = _SIGNS.get(before["hedge"] or "") or _HEDGES.get((before["word"] or "").lower())
    size = scale or 1.0
    points = bool(after["points"] or after["basis"] or after["pts"])
    value = -value * size if negative else value * size
    return Figure(
        start, stop, text[start:stop], kind, value, size / 10**decimals, scale, currency, hedge, bracketed, points
    )


def _start(before: re.Match[str], group: str | int) -> int:
    return before.start(group) if group else before.end()


def _units_of(before: re.Match[str], after: re.Match[str]) -> tuple[FigureKind, float | None, str | None]:
    scale = units.SCALES[after["scale"].lower().rstrip("s.")] if after["scale"] else None
    if mega := before["mega"] or after["mega"]:
        scale = 1e6 if mega == "M" else 1e3
    if written := before["currency"] or after["currency"]:
        named = after["currency"] if written == "$" and after["currency"] else written
        return "amount", scale, units.currency_of(named)
    if after["percent"] or after["points"]:
        return "percent", None, None
    if after["basis"]:
        return "percent", 0.01, None
    if after["multiple"]:
        return "multiple", None, None
    if after["span"] and not scale:
        return "duration", DAYS[after["span"].lower()], None
    if minor := after["cents"] or after["pence"]:
        return "amount", 0.01, "GBP" if minor.startswith("p") else None
    return "number", scale, None


def _bare(text: str, figure: Figure, written: str, before: re.Match[str]) -> Figure | None:
    """A number with no unit: a quantity, a year, or else part of a name or a reference."""
    start = before.end()
    if len(written) == 4 and written.isdigit() and 1900 <= figure.printed < 2100:
        if COUNTED.match(text, figure.end) and not _BEFORE_YEAR.fullmatch(before["word"] or ""):
            return figure
        return Figure(start, start + 4, written, "year", figure.printed)
    is_padded = written.isdigit() and written[0] == "0" and len(written) > 1
    if is_padded or _PART_OF_CODE.match(text, figure.end) or _END_OF_CODE.match(text, figure.start):
        return None
    is_numbered = "," not in written and not figure.bracketed and _NUMBERED.fullmatch((before["word"] or "").lower())
    return None if is_numbered else figure


def _code(text: str, digit: int, floor: int, end: int) -> Figure | None:
    """The ISIN or CUSIP whose first digit is at `digit`."""
    start = digit
    while start > floor and digit - start < 12 and text[start - 1].isupper():
        start -= 1
    found = _CODE.match(text, start, end)
    return Figure(start, found.end(), found[0], "code") if found and not text[start - 1 : start].isalnum() else None


def _is_range(text: str, low: Figure, high: Figure) -> bool:
    joint = _RANGE.fullmatch(text, low.end, high.start)
    if joint and joint["between"] and low.kind == "amount":
        return text.endswith("etween ", 0, low.start)
    return joint is not None


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """Share the units that a range writes once: `$40-45 million`, `10 to 12%`."""
    if (
        not (low.is_quantity and high.is_quantity)
        or low.scale
        or not 0 < low.printed <= high.printed < low.printed * 10
    ):
        return low, high
    if low.kind == "amount" and high.kind == "number" and high.scale:
        high = high._replace(kind="amount", currency=low.currency)
    if low.kind in ("number", high.kind):
        size = high.scale or 1.0
        low = low._replace(
            kind=high.kind, value=low.value * size, step=low.step * size, scale=high.scale, points=high.points
        )
    return low, high


def _spelled(text: str, start: int, end: int) -> list[Figure]:
    """Numbers in words, when a unit follows: "five years", "two billion dollars"."""
    lower = text[start:end].lower()
    if not _UNIT_WORD.search(lower) or numerals.WORDS.keys().isdisjoint(_LETTERS.findall(lower)):
        return []
    figures: list[Figure] = []
    for word in _LETTERS.finditer(text, start, end):
        if word[0].lower() not in numerals.WORDS or (figures and word.start() < figures[-1].end):
            continue
        if found := numerals.SPELLED.match(text, word.start(), end):
            before = _before(text, word.start(), start)
            figure = _quantity(text, before, found.end(), end, numerals.spelled_value(found[0]), 0)
            if figure.kind != "number" or figure.scale:
                figures.append(figure)
    return figures
