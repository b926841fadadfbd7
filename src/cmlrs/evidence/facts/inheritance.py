"""The period, name and series that a draft's figure takes from its paragraph, headings, title or question."""

import re
from collections.abc import Iterator, Sequence

from cmlrs.evidence.facts.fact import Fact, Timing
from cmlrs.evidence.facts.header import Header
from cmlrs.evidence.parse.periods import NO_PERIOD, Period, periods_in
from cmlrs.evidence.parse.statements import Span, Statement
from cmlrs.evidence.parse.words import series_years, terms

Periods = tuple[Period, ...]

_LOOKS_ELSEWHERE = re.compile(
    r"(?i)\b(?:since|beginning|start(?:ed)? (?:of|the)|previous(?:ly)?|earlier|prior|histor\w+|past|next|peak|following"
    r"|guid\w+|outlook|expect\w*|plans?|forecasts?|target|last year|a year ago|before(?= ?[,.;)]| the| that)"
    r"|year before|sequential\w*|at the time|originally|had been|turn\w* an?)\b"
)
_LOOKS_AHEAD = re.compile(r"(?i)\b(?:guid\w+|outlook|expect\w*|forecasts?|project\w+|plan has|case\b)")
_YEAR_END = re.compile(r"(?i)(?<!from )(?<!since )(?<!than at )(?<!the )\b(?:the )?(?:year[- ]end|YE)\b")
_PAUSE = re.compile(r"[;(),]| (?:and|but|while|whereas|so|vs|versus|against|from|than)\b")
_NEW_CLAUSE = re.compile(r"(?:, (?:and|but|so|while)|;) ")
_OF_AN_EVENT = re.compile(r"(?i)\b(?:on|since|after|until|by) \Z")
_A_YEAR = re.compile(r"[12]\d\b")
_EARLIER = r"(?:a year (?:ago|earlier|before)|year[- ](?:ago|earlier)|(?:prior|previous|preceding)[- ]|last (?!year))"
_EARLIER_AFTER = re.compile(rf"(?i)(?: (?!than|with|from|over)[\w-]+){{0,4}}? \(?{_EARLIER}")
_EARLIER_BEFORE = re.compile(rf"(?i)(?<!than )(?<!than the )(?<!from ){_EARLIER}[^,;]*\Z")
_VERSUS = re.compile(r"\d (?:vs?\.?|versus|against|compared (?:to|with)) ")
_MATURITY = re.compile(r"(?i)matur|\bdue\b|tranche|notes|bond")
_COUPON = re.compile(r"(?i:coupon)")
_SERIES = re.compile(r"(?:[A-Z][a-z]{2,8}\.? (?:\d\d?, )?)?(20\d\d)")
_FIGURES_OF_A_MEMO = 8  # An undated memo is about the latest period, but a lone sentence may be about any.
_LONGEST_PARAGRAPH = 1000  # characters
_OPENING = 24  # characters in which a period dates its whole sentence
_LONGEST_LABEL = 40  # characters before a colon, or in a line that only leads into others


def with_series(fact: Fact, text: str) -> Fact:
    """The series of notes that opens its paragraph, as in "2030s: ...", or that its row gives as the maturity."""
    statement = fact.statement
    if any(map(str.isdigit, fact.name)):
        return fact
    if statement.in_table:
        year, top = _SERIES.fullmatch(statement.row), statement.block[0]
        is_tranche = year and _COUPON.search(text, top, text.find("\n", top))
        return fact._replace(name=fact.name | {year[1]}) if year and is_tranche else fact
    label, colon, _ = text[statement.line[0] : statement.line[0] + _LONGEST_LABEL].partition(":")
    return fact._replace(name=fact.name.union(series_years(label).values())) if colon and "20" in label else fact


def with_periods(
    text: str, statements: Sequence[Statement], facts: Sequence[list[Fact]], header: Header, question: str
) -> Iterator[list[Fact]]:
    """Analysts date the memo, and not each sentence."""
    asked = {each.period for each in periods_in(question)}
    title = header.periods or (tuple(asked) if len(asked) == 1 else ())
    timing: Timing = "assumed" if sum(map(len, facts)) >= _FIGURES_OF_A_MEMO else ""
    timing = "" if len(asked) > 1 else "latest" if title or header.own_dates else timing
    section: Periods = ()
    lead: Periods = ()
    running: Periods = ()  # what the paragraph has been about so far
    line, topic = (0, 0), ""
    by_maturity: Span | None = None
    for statement, own in zip(statements, facts, strict=True):
        sentence = text[statement.start : statement.end]
        mentions = () if statement.in_table else periods_in(sentence)
        named = tuple(dict.fromkeys(each.period for each in mentions if not each.period.is_earlier))
        named = named[:1] if not own and _VERSUS.search(sentence) else named
        if statement.line != line:
            is_introduced = text[slice(*line)].rstrip().endswith(":")
            is_apart = text.count("\n", line[1], statement.line[0]) > 1 and not is_introduced
            lead, running, line = () if is_apart else lead, (), statement.line
        outer = lead or section or title
        own = [_named_by(topic, fact) for fact in own]
        if statement.in_table and statement.is_heading and not statement.place:
            by_maturity = statement.block if _MATURITY.search(sentence) else None
        elif statement.block == by_maturity:  # The years down its side are no reporting periods.
            own = [fact._replace(period=NO_PERIOD) for fact in own]
        yield [_inherit(fact, own, (*running, *(outer or [NO_PERIOD])), text, timing) for fact in own]
        if sentence.rstrip().endswith(":") and terms(sentence):
            topic = sentence
        elif not own or statement.is_heading:
            topic = ""
        if statement.in_table or (statement.end <= header.end and not sentence.rstrip().endswith(":")):
            continue
        if statement.is_heading:
            section, lead = _completed(named, title), ()
            continue
        is_title = not own and len(sentence) < _LONGEST_LABEL and statement.line[0] == statement.start
        if is_title or sentence.rstrip().endswith(":"):
            lead = _completed(named, section or title) or (lead if sentence.lstrip()[:1] in "-*" else ())
        running = (*running, *_completed(_topics(named, own), lead or section or title))[-3:]


def _topics(named: Periods, facts: list[Fact]) -> Periods:
    """The periods that a sentence is about, which the next may go on with. Those it only compares with are not."""
    levels = [fact for fact in facts if fact.figure.is_quantity and fact.link != "earlier"]
    if not levels:
        return tuple(period for period in named if not period.day)
    return tuple(dict.fromkeys(fact.period for fact in levels[:2] if fact.period[:5] != NO_PERIOD[:5]))


def _named_by(topic: str, fact: Fact) -> Fact:
    """In "Net sales: / 2024: $5m / 2023: $4m" the line above names each figure."""
    if not topic or fact.name or fact.is_when or fact.statement.in_table:
        return fact
    wording = topic.strip(" -*:\n").rpartition(", ")[2]
    name = terms(wording)
    own = {term for term in fact.frame - name if term.isdigit()}  # Its own series of notes is not the lead's.
    return fact._replace(wording=wording, name=frozenset(term for term in name if not (own and term.isdigit())) | own)


def _completed(periods: Periods, outer: Periods) -> Periods:
    return tuple(
        dict.fromkeys(
            period if period.year else period.within(wider) for period in periods for wider in outer or [NO_PERIOD]
        )
    )


def _inherit(fact: Fact, beside: list[Fact], outer: Periods, text: str, timing: Timing) -> Fact:
    own, statement = fact.period, fact.statement
    if not fact.figure.is_quantity:
        return fact
    if own.year:
        opening = [each.period for each in beside if each.period.year][:1]
        is_shared = _may_be_anothers(fact, text)
        return fact._replace(inherited=(own, *opening, *outer), timing=timing) if is_shared else fact
    words = f"{statement.row} {statement.column} {_clause(fact, text)}"
    if own.is_earlier and fact.link != "earlier" and not statement.in_table and not _says_earlier(fact, text):
        return fact._replace(period=NO_PERIOD)
    if fact.link == "earlier" or own.is_earlier:
        lengths = {other.period.months for other in beside} - {0} or {period.months for period in outer}
        periods = tuple(own._replace(months=own.months or months) for months in sorted(lengths))
        return fact._replace(inherited=periods, timing="earlier")
    paragraph = max(statement.line[0], fact.figure.start - _LONGEST_PARAGRAPH)
    if _LOOKS_ELSEWHERE.search(words) or _LOOKS_AHEAD.search(text, paragraph, fact.figure.start):
        return fact
    if own.quarter and any(period.year and period.quarter not in (0, own.quarter) for period in outer):
        return fact  # Another quarter than the memo's may be of another year.
    if statement.in_table and own == NO_PERIOD and _A_YEAR.search(statement.column):
        return fact  # Its column names a period in some way that was not read.
    if _YEAR_END.search(_NEW_CLAUSE.split(words)[-1]) and not fact.is_change:
        return fact._replace(inherited=(NO_PERIOD,), timing="year-end")
    lengths = {each.period.months for each in periods_in(text[statement.start : statement.end])} - {0}
    if own.month and not own.months and len(lengths) == 1:  # "the quarter, which ended June 30"
        own = own._replace(months=min(lengths))
    inherited = (own,) if own.month else _completed((own,), outer)
    return fact._replace(inherited=inherited, timing=timing)


def _may_be_anothers(fact: Fact, text: str) -> bool:
    """In "short of the $5m of 2022, and the loss was $1m" the year may be the first clause's alone."""
    start, end = fact.statement.start, fact.statement.end
    same = [start + each.start for each in periods_in(text[start:end]) if each.period.year == fact.period.year]
    if fact.statement.in_table or not same or same[-1] > fact.figure.start:
        return False
    is_event = _OF_AN_EVENT.search(text, max(same[-1] - 8, start), same[-1]) is not None
    return is_event or (
        same[-1] > start + _OPENING and _NEW_CLAUSE.search(text, same[-1], fact.figure.start) is not None
    )


def _says_earlier(fact: Fact, text: str) -> bool:
    """In a memo of January, "last year" is the latest."""
    start, end = fact.span
    return not fact.is_change and bool(
        _EARLIER_AFTER.match(text, end) or _EARLIER_BEFORE.search(text, max(start - 60, 0), start)
    )


def _clause(fact: Fact, text: str) -> str:
    """Its sentence up to the figure, and on to the next pause."""
    statement = fact.statement
    pause = _PAUSE.search(text, fact.figure.end, statement.end)
    return text[statement.start : pause.start() + 1 if pause else statement.end]
