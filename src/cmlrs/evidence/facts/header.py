"""What the top of a draft says of the whole: its own date, and the period that it is about."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.parse.periods import NO_PERIOD, Period, PeriodMention, periods_in
from cmlrs.evidence.parse.statements import Statement

_REACH = 600  # characters
_LONGEST_DATELINE = 12  # words
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|will|(?<![A-Z])[a-z]+ed(?<!ended)(?<!pared)(?<!dated))\b")
_OWN_DATE = re.compile(
    r"(?i)(?:\A\W*|[,.(|/—–·\n]\s*|\s-\s|\b(?:prepared|updated|written|note|memo)(?: on| in)?:?\s+"
    r"|(?:\A|[|,.])\W*(?:dated?|sent|as of):\s*)\Z"
)
_OF_AN_EVENT = re.compile(r"(?i)matur|\bdue\b|settle|expir|\bcall|clos(?:e|ing)|meeting|payable")
_MONTH_QUARTER = re.compile(r"\b[A-Z][a-z]+(?: 20\d\d)? [Qq]uarter\b")  # "the June 2025 quarter"
_FULL_SENTENCE = re.compile(r"(?<!\S)(?:\S++ ){6}\S{1,40}\.(?:\s|\Z)")


class Header(NamedTuple):
    end: int
    own_dates: frozenset[int]  # where each starts. They say when the draft was written, so no source need give them.
    periods: tuple[Period, ...]


def read_header(text: str, statements: Sequence[Statement], facts: Sequence[list[Fact]]) -> Header:
    """The header is the title and the lines under it, up to the first sentence, table or figure."""
    end, own_dates, periods = 0, set[int](), list[Period]()
    is_memo = bool(statements) and _FULL_SENTENCE.search(text, statements[0].line[1]) is not None
    for statement, own in zip(statements, facts, strict=True):
        words = text[statement.start : statement.end]
        is_first = statement.line == statements[0].line
        is_title = is_first and (statement.is_heading or (is_memo and not words.rstrip().endswith((".", ":"))))
        has_figure = any(fact.figure.is_quantity and fact.figure.kind != "duration" for fact in own)
        is_body = statement.start > _REACH or has_figure or _is_sentence(words)
        if statement.in_table or (not is_title and (is_body or (statement.is_heading and (own_dates or periods)))):
            break
        if statement.is_heading or (is_memo and not _OF_AN_EVENT.search(words)):
            dates = (fact.figure.start for fact in own if fact.figure.kind == "date")
            is_any = is_first and statement.is_heading
            own_dates.update(at for at in dates if is_any or _OWN_DATE.search(text[statement.start : at]))
        end = statement.end
        periods += _reported(periods_in(words)) or [Period(months=3)] * bool(_MONTH_QUARTER.search(words))
    return Header(end, frozenset(own_dates), _joined(periods))


def _is_sentence(words: str) -> bool:
    is_long = words.rstrip().endswith(".") and len(words.split()) > _LONGEST_DATELINE
    return is_long or (words.rstrip().endswith((".", ":")) and _VERB.search(words) is not None)


def _reported(mentions: list[PeriodMention]) -> list[Period]:
    """A bare date is the draft's own, or an event's."""
    periods = (each.period for each in mentions)
    return [each for each in periods if not each.is_earlier and (each.months or not each.month)]


def _joined(periods: list[Period]) -> tuple[Period, ...]:
    """In "fiscal Q2, the three months to 31 January 2024" the later words only complete the earlier."""
    dated = [each for each in periods if each.year]
    lengths = [each for each in periods if not each.year and each.months]
    joined = (each if each.months else each.within(next(iter(lengths), NO_PERIOD)) for each in dated)
    return tuple(dict.fromkeys(joined if dated else lengths))
