"""An issuer's fiscal calendar, which says whether "Q2 FY24" is the three months ended July 29, 2023."""

import re
from collections import Counter
from typing import NamedTuple

from cmlrs.evidence.parse.periods import EARLY_DAYS, NO_PERIOD, YEAR_TO_DATE, Period, period_of

_ENDED = [re.compile(rf"{word}\b(?: on)?") for word in ("nded", "NDED", "nding")]  # Each alone is found faster.
_LENGTH = re.compile(
    r"(?i:((?:three|six|nine|twelve|thirteen|\d\d?)[\s-](?:month|week)s?|years?|quarter)(?:s|ly)?(?:\speriods?)?)\s+[Ee]\Z"
)
_DAY = r"([A-Z][A-Za-z]{2,8}\.?(?:\s+\d\d?|(?=\s20\d\d))|\d\d?\s[A-Z][a-z]{2,8})\b(?:\s?,?\s+(20\d\d))?"
_END = re.compile(rf":?\s+{_DAY}")
# In a table the day, the year or both are in the rows below.
_END_BELOW = re.compile(rf"[^\n]{{0,600}}\n[^\n\d]{{0,80}}?(?<![A-Za-z]){_DAY}")
_YEARS_BELOW = re.compile(r"[^\n]{0,600}\n([^\n]{0,300})")
_YEAR = re.compile(r"\b20\d\d\b")
_COVER = re.compile(r"(?i:for\s+the\s+(?:fiscal\s+year|quarterly\s+period)\s+e)\Z")
_NO_REPORT = re.compile(r"(?i:prospectus|(?:proxy|information) statement|offering memorandum)")
_FISCAL = re.compile(r"[Ff]iscal\s(?:[Yy]ear\s)?(20\d\d)")
_YEAR_END = r"end(?:ed|ing) (?:on )?(?:Jan|Feb|Mar)\w* \d\d?, (20\d\d)"
_PAIRED = re.compile(
    rf"{_FISCAL.pattern}[^.\d\n]{{0,40}}(?:5[23][ -]weeks? (?:period )?)?{_YEAR_END}"
    rf"|years? {_YEAR_END}[ (“\",]{{1,4}}(?:or |as )?{_FISCAL.pattern}"
)
_OPENING, _FRONT = 150_000, 6000  # characters in which a filing names its fiscal years, and of its cover
_OFTEN = 0.15  # of the mentions of the period that is mentioned most
_FEWEST_MENTIONS = 3  # Fewer may only be a reference to the last annual report.
_LATE_DAY = 22
_SUBSEQUENT = 2  # months after its period in which a report is written


class Calendar(NamedTuple):
    last_month: int = 12
    # What to add to the year in which a fiscal year ends to get its name. Where the filing does not show it, both.
    offsets: tuple[int, ...] = (0,)
    reported: Period = NO_PERIOD  # the latest period that it reports on: a 10-Q's quarter, or a 10-K's year
    is_report: bool = True  # false for a prospectus or a proxy, most of whose figures are not for that period

    def end_of(self, period: Period) -> int | None:
        """The month in which a period ends, counted from year 0."""
        if not period.year:
            return None
        if period.month:
            return period.year * 12 + period.month - (0 < period.day <= EARLY_DAYS)
        months_in = 3 * period.quarter or (period.months if period.months in (6, 9) else 12)
        return (period.year - self.offsets[0]) * 12 + self.last_month - 12 + months_in

    @property
    def so_far(self) -> Period:
        """In a report, the fiscal year up to the end of the period reported on."""
        end = self.end_of(self.reported) if self.is_report else None
        return self.reported._replace(months=(end - self.last_month - 1) % 12 + 1) if end else NO_PERIOD

    def is_ahead(self, period: Period) -> bool:
        """Whether a period ends after the one reported on. A day soon after that is an event, and is not ahead."""
        end, last = self.end_of(period), self.end_of(self.reported)
        if not (end and last):
            return False
        if not (period.month or period.quarter):  # A year is ahead only until it begins.
            return end - 12 >= last
        return end > last + (_SUBSEQUENT if period.month and not period.months else 0)

    def is_closing(self, day: Period) -> bool:
        """Whether a day is one on which the year or the period reported on ends, in any year."""
        end, last = self.end_of(day._replace(year=1)) or 0, self.end_of(self.reported)
        return not last or end % 12 in (self.last_month % 12, last % 12)

    def with_dates(self, period: Period) -> Period:
        """A period that is only named, such as "2025", with its last month and its length."""
        end = self.end_of(period)
        if not end or (period.months and period.month):
            return period
        year, month = divmod(end - 1, 12)
        months = period.months if period.months > 0 else (end - self.last_month - 1) % 12 + 1
        return period._replace(year=year, month=month + 1, day=0, months=months, quarter=0, is_fiscal=False)

    def agrees(self, stated: Period, given: Period) -> bool | None:
        """Whether a draft's period is a source's. It is `None` where they have nothing to compare."""
        if given.due and stated.year == given.due:
            return True
        answers = [self._same_length(stated, given), self._same_year(stated, given), self._same_part(stated, given)]
        if False in answers:
            return None if given.is_assumed else False
        return True if True in answers else None

    def _same_length(self, stated: Period, given: Period) -> bool | None:
        if not (stated.months and given.months):
            return None
        if YEAR_TO_DATE in (stated.months, given.months) and stated.months != given.months:
            other = given if stated.months == YEAR_TO_DATE else stated
            return other.months != 3 or 1 in self._quarters(other)
        return stated.months == given.months

    def _same_year(self, stated: Period, given: Period) -> bool | None:
        if not (stated.year and given.year):
            return None
        if stated.month and given.month:
            return stated[:2] == given[:2] or self.end_of(stated) == self.end_of(given)
        named, dated = (given, stated) if stated.month else (stated, given)
        if not dated.month:
            return stated.year == given.year
        end = self.end_of(dated) or 0
        fiscal = {(end - self.last_month + 11) // 12 + offset for offset in self.offsets}
        # A year that is not called fiscal may be the calendar's, unless the period is the fiscal year itself.
        is_year_end = self.last_month < 3 and end % 12 == self.last_month % 12
        return named.year in (fiscal if named.is_fiscal else {*fiscal, dated.year if is_year_end else (end - 1) // 12})

    def _same_part(self, stated: Period, given: Period) -> bool | None:
        if stated.month and given.month:
            return (
                None
                if stated.year and given.year
                else abs(stated.month - given.month) % 11 <= (stated.day != given.day)
            )
        mine, theirs = self._quarters(stated), self._quarters(given)
        return not mine.isdisjoint(theirs) if mine and theirs else None

    def _quarters(self, period: Period) -> set[int]:
        """The fiscal quarter in which a period ends, and the calendar's."""
        if not period.month:
            return {period.quarter} - {0}
        month = period.month - (0 < period.day <= EARLY_DAYS)
        return {(month - last - 1) % 12 // 3 + 1 for last in (self.last_month, 12)}


def read_calendar(text: str) -> Calendar:
    """From the periods that a filing says have ended, and the fiscal years that it names."""
    ended, cover = _ended(text)
    months = Counter[int]()
    for each, count in ended.items():
        if each.months > 3:
            months[((Calendar().end_of(each._replace(year=1)) or 0) - each.months - 1) % 12 + 1] += count
    last_month = months.most_common(1)[0][0] if months else 12
    reported = cover or _latest(ended)
    offsets = (0,) if last_month > 3 else _offsets(text[:_OPENING], last_month, reported)
    return Calendar(last_month, offsets, reported, bool(cover) or not _NO_REPORT.search(text, 0, _FRONT))


def _ended(text: str) -> tuple[Counter[Period], Period | None]:
    """How often each period is said to have ended, and the one on the cover of an annual or quarterly report."""
    ended, cover = Counter[Period](), None
    for found in (found for word in _ENDED for found in word.finditer(text)):
        start = found.start()
        length = _LENGTH.search(text, max(start - 32, 0), start)
        if not length or not (end := _END.match(text, found.end()) or _END_BELOW.match(text, found.end())):
            continue
        year = end[2] or _year_below(text, end.end())
        period = period_of(f"{length[1]} ended {end[1]}, {'' if found[0].startswith('nding') else year}")
        if period.month and period.months:
            ended[period] += 1
            if start < _FRONT and not cover and period.year and _COVER.search(text, max(start - 40, 0), start):
                cover = period
    return ended, cover


def _year_below(text: str, position: int) -> str:
    """The last year in the row under a heading, unless the heading has several days for them to belong to."""
    found = _YEARS_BELOW.match(text, position)
    if not found:
        return ""
    heading = text[max(position - 600, 0) : found.start(1) - 1].rpartition("\n")[2]
    return max(_YEAR.findall(found[1]), default="") if len(set(re.findall(_DAY, heading))) == 1 else ""


def _latest(ended: Counter[Period]) -> Period:
    """The last period to end of those that are often mentioned. Of a quarter and the year to date, the quarter."""
    ends = Counter[tuple[int, ...]]()
    for each, count in ended.items():
        if each.year and not EARLY_DAYS < each.day < _LATE_DAY:  # A share's 52-week range may end on any day.
            ends[each[:3]] += count
    most = max(ends.values(), default=0)
    if most < _FEWEST_MENTIONS:
        return NO_PERIOD
    end = max(end for end, count in ends.items() if count >= _OFTEN * most)
    lengths = Counter({each: count for each, count in ended.items() if each[:3] == end})
    quarter = Period(end[0], end[1], end[2], 3)
    commonest, count = lengths.most_common(1)[0]
    return quarter if lengths[quarter] >= count * (0.8 if commonest.months == 12 else _OFTEN) else commonest


def _offsets(text: str, last_month: int, reported: Period) -> tuple[int, ...]:
    """A year that ends in early 2025 is fiscal 2025 to some issuers, and fiscal 2024 to others."""
    pairs = Counter(
        int(named) - int(ended)
        for found in _PAIRED.findall(text)
        for named, ended in [found[:2] if found[0] else found[:1:-1]]
    )
    if paired := [offset for offset, _ in pairs.most_common() if offset in (0, -1)]:
        return (paired[0],)
    if last_month == 3:
        return (0,)
    latest, named = Calendar().end_of(reported), Counter(map(int, _FISCAL.findall(text)))
    if not latest or not named:
        return (0, -1)
    year = (latest - last_month + 11) // 12
    # An annual report often speaks of the year to come, and a quarterly one seldom does.
    return (0,) if (2 if reported.months == 12 else 8) * named[year] >= named[year - 1] else (-1,)
