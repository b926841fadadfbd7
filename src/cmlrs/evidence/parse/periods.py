"""The reporting periods that a text names, such as "Q2 FY24" or "the six months ended June 30, 2025"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cmlrs.evidence.parse.dates import MONTH_NAMES, MONTHS
from cmlrs.evidence.parse.words import series_years

YEAR_TO_DATE = -1  # a length that depends on the filing
EARLY_DAYS = 7  # A year of 52 or 53 weeks may end this far into the next month.


class Period(NamedTuple):
    """What a text says of a period. Whatever it leaves out is 0."""

    year: int = 0
    month: int = 0  # in which it ends
    day: int = 0
    months: int = 0  # its length; an instant has none
    quarter: int = 0
    is_fiscal: bool = False  # whether `year` is the issuer's own name for a fiscal year
    is_earlier: bool = False  # for "a year ago" and the like, which name no year
    due: int = 0  # the year under which a schedule lists it: a debt at the end of 2025 that falls due in 2028
    is_assumed: bool = False  # where a source does not date a figure. Such a period may confirm, but never contradict.

    def within(self, outer: "Period") -> "Period":
        """This period, completed by a wider one: "the quarter" under the title "Q3 FY25"."""
        if self.month and self.year:
            is_same_end = outer.month in (0, self.month) and not outer.quarter
            return self._replace(months=self.months or (outer.months if is_same_end else 0))
        is_part = bool(self.months or self.quarter or self.month)
        is_same_part = not self.quarter and not self.month and self.months in (0, outer.months)
        return Period(
            self.year or outer.year,
            self.month or (outer.month if not self.quarter else 0),
            self.day or (outer.day if not self.quarter and not self.month else 0),
            self.months or outer.months,
            self.quarter or (outer.quarter if is_same_part or not is_part else 0),
            self.is_fiscal if self.year else outer.is_fiscal,
            self.is_earlier,
        )

    def assuming(self, likely: "Period") -> "Period":
        """This period, completed by one that is only likely."""
        return self.within(likely)._replace(is_assumed=True) if likely.year else self

    @property
    def opening(self) -> "Period":
        """The instant at which it begins, if its end and length are known."""
        if not (self.year and self.month and self.months > 0):
            return self
        year, month = divmod(12 * self.year + self.month - 1 - self.months, 12)
        return Period(year, month + 1, self.day if self.months == 12 or self.day <= EARLY_DAYS else 0)

    def __str__(self) -> str:
        if self.due:
            return f"{self.due}, as of {self._replace(due=0)}"
        month = MONTH_NAMES[self.month - 1].title() if self.month else ""
        end = " ".join(filter(None, [month, f"{self.day}," if self.day else "", str(self.year or "")])).rstrip(",")
        if self.quarter and self.months == 3:
            return f"Q{self.quarter} {end}".strip()
        length = _LENGTH_NAMES.get(self.months, "")
        if self.month:
            return f"{length} ended {end}" if length else end
        year = f"fiscal {end}" if self.is_fiscal and end else end
        return year if self.months in (0, 12) and year else f"{length} of {year}" if year else length


class PeriodMention(NamedTuple):
    start: int
    end: int
    period: Period


NO_PERIOD = Period()
_LENGTH_NAMES = {3: "the quarter", 6: "the six months", 9: "the nine months", 12: "the year", -1: "the year to date"}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_COUNTS = {"three": 3, "six": 6, "nine": 9, "twelve": 12, "thirteen": 13, "fourteen": 14, "sixteen": 16}
_COUNTS |= {"twenty": 26, "thirty": 39, "forty": 40, "fifty": 52}
_MONTH = "|".join(sorted((name.title() for name in MONTHS), key=len, reverse=True))
_MONTH += "|" + _MONTH.upper()
_YEAR = r"(?:19|20)\d\d(?![,.]?\d|%)"
_PART = re.compile(
    rf"""(?<![\w$€£])(?:(?<!\d[.,])|(?<=\d,)(?=20\d\d\b))(?<!ASU\s)(?:
      (?P<month>{_MONTH})\b\.?(?:
        [ \n]{{1,3}}(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\w%]|[.,]\d{{1,3}}\b)
        |[-'’](?P<short>[0-3]\d)\b|(?=,?\s(?:of\s)?{_YEAR}))
    | (?P<early>[0-3]?\d)\s(?P<late>{_MONTH})\b(?!\s[0-3]?\d,?\s{_YEAR})
    | (?P<numeric>\d\d?/\d\d?/(?:20)?\d\d\b|20\d\d-\d\d-\d\d)
    | (?P<trailing>[LT]TM\s)?(?P<of_fiscal>F)?(?:Q(?P<q1>[1-4])|(?P<q2>[1-4])Q|(?P<half>H[12]|[12]H|[69]M))
      (?:(?P<in_fiscal>FY?)?\s?['’]?(?:20)?(?P<of>[0-3]\d)(?![,.]?\d|\s?%))?(?![a-z\d])
    | (?P<fiscal>(?:FYE?|(?i:fiscal(?:\syears?)?))\s?['’]?)(?P<named>{_YEAR}|[0-3]\d(?![,.]?\d|\s?%))
    | (?:CY)?(?P<year>{_YEAR})(?:/(?P<next>\d\d)\b)?
    | (?i:(?P<ordinal>first|second|third|fourth|[1-4](?:st|nd|rd|th))[\s-](?:fiscal\s)?(?P<part>quarter|half)\b
      | (?P<the>(?:the|first|same)\s)?(?P<count>three|six|nine|twelve|thirteen|fourteen|sixteen|\d\d?
          |(?:twenty|thirty|forty|fifty)(?:[\s-](?:two|three|four|six|seven|nine))?)
          (?P<joint>[\s-])(?:fiscal\s)?(?P<unit>month|week)s?\b(?P<ended>[\s-](?:periods?\b|end))?
      | (?P<quarter>(?:the|this)\s(?!first|second|third|fourth|prior|previous|[1-4])(?:\w+\s)?quarter\b(?!-)
          |quarters?(?=\send|ly\speriod)|qtd\b)
      | (?P<half_year>the\shalf\b|half[\s-]year)
      | (?P<ytd>ytd\b|year[\s-]to[\s-]date)
      | (?P<earlier>(?:a|one)\syear\s(?:ago|earlier|before)|year[\s-](?:ago|earlier)
          |(?:last|prior|previous|preceding)[\s-](?:fiscal\s)?(?:year|quarter|period))
      | (?P<annual>years?(?=\send(?:ed|ing))|full[\s-]year|[lt]tm\b
          |(?:(?<=for\s)|(?<=ed\s))the\syear\b(?![\s-](?:to|ago|end|\d))))
    )""",
    re.VERBOSE,
)
_MAY_HAVE_PERIOD = re.compile(  # in lower case, since a search that ignores case is much slower
    r"20\d\d|19\d\d|q\d|h\d|\d[qhm/]|fy|fiscal|quarter|half|month|week|year|ytd|qtd|[lt]tm"
    r"|jan|feb|mar(?:ch|\b)|apr|may\W{1,3}\d|\d\smay|jun|jul|aug|sep(?:t|\b)|oct|nov|dec(?:em|\b)"
)
_JOINS = re.compile(r"(?i:[\s,]*(?:(?:end)?(?:ed|ing)|of|for|the|periods?|to|on|fiscal|['’]s|\s|,)*)")
_OTHER_LENGTH = re.compile(r"(?i)\b(three|six|nine)-? and \Z")
_SAME = re.compile(r"(?i)\b(?:same|corresponding|comparable|respective) (?:periods?|quarter) (?:in|of|for) \Z")
_NAMES_SOMETHING = re.compile(  # "the 2024 ATM Program", "2018 Senior Secured Tower Notes"
    r"(?:(?:,| and|, and) 20\d\d){0,3} (?:(?:[A-Z][\w-]*|[\d.]+%) ){0,4}"
    r"(?:Plans?|Programs?|Notes?|Bonds|Debentures|Facility|Agreement|Loans?|Act|Warrants|Indenture|Offering|Awards?)\b"
)
_REPORTS = re.compile(
    r"(?i)(?:\b(?:as (?:of|at)|at|for|during|in|on|through|effective)|\A)\s*(?:(?:the|end|of|both|each)\s+){0,4}\Z"
)
_LOOKS_AHEAD = re.compile(r"(?i)\b(?:due|matur\w+|expir\w+|payable|commenc\w+|until|beginning|ranging)\b[^,;]{0,24}\Z")
_BAND_BEFORE = re.compile(r"(?i)(?:than|within|next|over|under|[<>]) ?\Z")  # "less than 12 months"
_BAND_AFTER = re.compile(r"(?i) or (?:more|less|longer|greater)")
_LISTED = re.compile(r"\s*(?:,|/|,?\s*and|vs\.?|versus)\s*")


def periods_in(text: str, *, is_heading: bool = False) -> list[PeriodMention]:
    """Each period that a text names. In a column's heading, "six months" is always one."""
    return list(_mentions(text, is_heading))


@lru_cache(maxsize=4096)
def _mentions(text: str, is_heading: bool) -> tuple[PeriodMention, ...]:
    mentions: list[PeriodMention] = []
    if not _MAY_HAVE_PERIOD.search(text.lower()):
        return ()
    names = series_years(text) if "20" in text else {}
    for found in _PART.finditer(text):
        last = mentions[-1] if mentions else None
        is_name = found.start() in names and not (is_heading and last and last.period.day and not last.period.year)
        if is_name or (part := _part(found, is_heading)) is None:
            continue
        if last and _continues(last.period, part) and _JOINS.fullmatch(text, last.end, found.start()):
            mentions[-1] = PeriodMention(last.start, found.end(), _merged(last.period, part))
            continue
        if last and last.period.year and _LISTED.fullmatch(text, last.end, found.start()):
            part = part.within(last.period) if part.year else part._replace(months=part.months or last.period.months)
        mentions.append(PeriodMention(found.start(), found.end(), part))
    dated = [each for each in mentions if not _is_name(text, each)]
    return tuple(_with_other_lengths(text, dated))


@lru_cache(maxsize=1024)
def reporting_periods(sentence: str) -> tuple[PeriodMention, ...]:
    """Those that say when something was so or was done, and not when it starts or falls due."""
    return tuple(
        each
        for each in periods_in(sentence)
        if each.period.year
        and _REPORTS.search(lead := sentence[max(each.start - 40, 0) : each.start])
        and not _LOOKS_AHEAD.search(lead)
    )


def _is_name(text: str, mention: PeriodMention) -> bool:
    is_bare = mention.period.year and not mention.period.day and not mention.period.is_fiscal
    return bool(is_bare and _NAMES_SOMETHING.match(text, mention.end))


def _with_other_lengths(text: str, mentions: list[PeriodMention]) -> Iterator[PeriodMention]:
    """ "The three and six months ended June 30" are two periods, and so are "the same periods in 2024" after them."""
    last: list[PeriodMention] = []
    for mention in mentions:
        start, end, period = mention
        if other := period.months and _OTHER_LENGTH.search(text, max(start - 12, 0), start):
            last = [
                PeriodMention(other.start(), other.end(1), period._replace(months=_COUNTS[other[1].lower()])),
                mention,
            ]
        elif last and period.year and _repeats(text, last, mention):
            last = [PeriodMention(start, end, _in_year(each.period, period)) for each in last]
        else:
            last = [mention]
        yield from last


def _repeats(text: str, last: list[PeriodMention], mention: PeriodMention) -> bool:
    """Whether a year or a date stands for the periods before it, at another time."""
    if len(last) > 1 and mention.period.months == last[-1].period.months:
        return _LISTED.fullmatch(text, last[-1].end, mention.start) is not None
    is_year = not (mention.period.month or mention.period.months)
    return is_year and _SAME.search(text, max(mention.start - 32, 0), mention.start) is not None


def _in_year(period: Period, other: Period) -> Period:
    return period._replace(year=other.year, month=other.month or period.month, day=other.day or period.day)


@lru_cache(maxsize=4096)
def period_of(heading: str, *, only: bool = False) -> Period:
    """The period of a heading. Of two, as in "2024 vs 2023", it is the later, or with `only` just what they share."""
    periods = [mention.period for mention in periods_in(heading, is_heading=True)]
    if only and len(periods) > 1:
        return Period._make(values[0] if len(set(values)) == 1 else 0 for values in zip(*periods, strict=True))
    whole = max(periods, default=NO_PERIOD)
    for other in periods:
        if not other.year and len({each.months for each in periods} - {0}) < 2:
            whole = whole.within(other)
    return whole


def _continues(last: Period, part: Period) -> bool:
    """Whether a part adds to the period before it, and does not start another."""
    return not any(mine and theirs for mine, theirs in zip(last[:5], part[:5], strict=True)) and not (
        last.year and part.month and not last.is_fiscal
    )


def _merged(last: Period, part: Period) -> Period:
    if last.year and part.month:  # "fiscal 2024, ended February 1": the year that follows is the date's
        last = last._replace(year=0, is_fiscal=False, months=last.months or 12)
    year, month, day, months, quarter = (mine or theirs for mine, theirs in zip(last[:5], part[:5], strict=True))
    is_fiscal = (last.is_fiscal or part.is_fiscal) and not month
    return Period(year, month, day, months, quarter, is_fiscal, (last.is_earlier or part.is_earlier) and not year)


def _part(found: re.Match[str], is_heading: bool) -> Period | None:
    if name := found["month"] or found["late"]:
        year = 2000 + int(found["short"]) if found["short"] else 0
        return Period(year, MONTHS[name.lower()], int(found["day"] or found["early"] or 0))
    if found["year"]:
        return Period(int(found["year"]) + bool(found["next"]))
    if found["named"]:
        return Period(
            int(found["named"]) % 2000 + 2000 * (found["named"][:2] != "19" or len(found["named"]) < 4), is_fiscal=True
        )
    if found["numeric"]:
        return _numeric(found["numeric"])
    year = 2000 + int(found["of"]) if found["of"] else 0
    is_fiscal = bool(year and (found["of_fiscal"] or found["in_fiscal"]))
    if quarter := found["q1"] or found["q2"]:
        return Period(year, months=12 if found["trailing"] else 3, quarter=int(quarter), is_fiscal=is_fiscal)
    if half := found["half"]:
        return Period(year, months=9 if "9" in half else 6, quarter=4 * ("2" in half), is_fiscal=is_fiscal)
    if found["ordinal"]:
        place = _ORDINALS[found["ordinal"].lower()]
        return (
            Period(months=3, quarter=place)
            if found["part"].lower() == "quarter"
            else Period(months=6, quarter=4 * (place > 1))
        )
    if found["count"]:
        return _length(found, is_heading)
    if found["earlier"]:
        return Period(is_earlier=True)
    return Period(months=3 if found["quarter"] else 6 if found["half_year"] else YEAR_TO_DATE if found["ytd"] else 12)


def _numeric(date: str) -> Period | None:
    one, two, three = map(int, re.split("[/-]", date))
    year, month, day = (one, two, three) if one > 31 else (three, one, two) if one <= 12 else (three, two, one)
    return Period(year % 2000 + 2000, month, day) if 1 <= month <= 12 else None


def _length(found: re.Match[str], is_heading: bool) -> Period | None:
    """ "The nine months" is a period. In "three months before maturity" it is a length of time."""
    word = re.split(r"[\s-]", found["count"].lower())[0]
    count = _COUNTS.get(word) or int(word)
    months = count if found["unit"].lower() == "month" else 3 * round(count / 13)
    if _BAND_BEFORE.search(found.string, max(found.start() - 8, 0), found.start()) or _BAND_AFTER.match(
        found.string, found.end()
    ):
        return None
    is_period = is_heading or found["the"] or found["ended"] or (found["joint"] == "-" and count in (3, 6, 9))
    return Period(months=months) if is_period and months in (3, 6, 9, 12) else None
