"""The one record for a figure, and how a sentence or table cell is read into it. Sources and drafts are read alike."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from cmlrs.evidence.facts import cell_periods
from cmlrs.evidence.parse import vocabulary
from cmlrs.evidence.parse.figures import Figure, figures_between
from cmlrs.evidence.parse.markup import blank
from cmlrs.evidence.parse.periods import NO_PERIOD, Period, PeriodMention, periods_in
from cmlrs.evidence.parse.phrases import Link, Phrase, read_phrases
from cmlrs.evidence.parse.statements import Span, Statement
from cmlrs.evidence.parse.table_periods import MATURES
from cmlrs.evidence.parse.words import LIGHT, LINE_ITEMS, NO_TERMS, Terms, series_years, stems, terms, without_riders

if TYPE_CHECKING:
    from cmlrs.evidence.source import Source

Qualifiers = frozenset[tuple[str, str]]  # each a family and one of its members, such as ("dilution", "basic")
# Which of a row's periods a draft means where it names no year. If it has no date at all, the latest is only assumed.
Timing = Literal["", "latest", "assumed", "earlier", "year-end"]


class Fact(NamedTuple):
    """A figure with all that says what it is."""

    figure: Figure  # as written
    statement: Statement  # its sentence or cell
    wording: str = ""  # the words that name it, as written
    name: Terms = NO_TERMS  # the terms of those words, or of its row
    frame: Terms = NO_TERMS  # of its parent row and column, or of the rest of its sentence
    near: Terms = NO_TERMS  # of the few words next to it in a sentence
    period: Period = NO_PERIOD
    base: Period | None = None  # what a change is measured from
    qualifiers: Qualifiers = frozenset()
    is_change: bool = False  # whether it is the size of a change, and not a level
    direction: int = 0  # 1 for a rise and -1 for a fall, of it or to it
    start: Figure | None = None  # the figure that its sentence says it rose or fell from
    sign: int = 0  # -1 for a loss or an outflow, 1 for a profit, and 0 where either sign is usual
    share_of: str = ""  # the whole, for "12% of sales"
    link: Link = ""  # how it hangs on the figure before it
    is_alone: bool = False  # in a table's cell, or in a row of numbers
    is_when: bool = False  # a date that only says when the other figures apply
    # In a source, the units that its table gives it. Where they are unclear there are several, the likeliest first.
    source: "Source | None" = None
    kinds: tuple[str, ...] = ()
    scales: tuple[float, ...] = (1.0,)
    currency: str | None = None
    # In a draft, the periods that it takes from its paragraph, headings, title or question. Any of them may apply.
    inherited: tuple[Period, ...] = ()
    timing: Timing = ""

    @property
    def span(self) -> Span:
        return self.figure.start, self.figure.end

    @property
    def is_cell(self) -> bool:
        return self.is_alone and self.statement.place is not None

    @property
    def is_negative(self) -> bool:
        """Whether it is written with a minus sign or in brackets."""
        return self.figure.value < 0 or (self.figure.bracketed and self.is_alone)

    @property
    def is_undated(self) -> bool:
        """Whether nothing in a draft says when it is for."""
        return self.timing == "assumed" and not any(map(any, self.inherited))

    @property
    def title(self) -> Terms:
        """The terms of the headings above it, and of its table's caption or the sentence before it."""
        return terms(self.statement.heading) | terms(self.statement.previous)

    @property
    def value(self) -> float:
        """A source's figure in full units. A loss is negative; a cost is positive, however it is printed."""
        size = self.figure.printed * self.scales[0]
        return -size if self.sign < 0 else size


_ALTERNATIVE = re.compile(r"\([a-z ]{1,30}\)|/ ?\(?[a-z]+\)?")  # as in "income (loss)"
_SIGN_WORD = re.compile(
    r"\b(?:(loss|losses|lost|deficit|deficiency|negative|outflows?|burn(?:ed)?|(?<!shares )used(?= (?:in|for|by|a"
    r"|cash|net)\b(?! comput| calc| per)"
    r"|\s*\Z))"
    r"|income|profits?|earnings|earned|gains?|surplus|positive|inflows?|provided by|eps|ebit|ebitda|fcf"
    r"|cash flow)\b(?! tax)"
)
_GAIN_IN_BRACKETS = re.compile(r"\((?:gains?|income|benefit)\)")
_TAX_ASSET = re.compile(r"(?i)deferred (?:income )?tax assets|carry[ -]?forward")  # a loss that is something owned
_OUTGOING = re.compile(
    r"expens|cost|charge|(?<!pre-)(?<!pre)(?<!after )tax(?!.*(?:income|profit|earnings))|paid|pay|purchas|less\b"
    r"|spen|expendit"
    r"|impair|benefit|controlling|dividend|capex|acquisi|depreciation|amortization|allowance|provision|treasury"
    r"|discount|outflows? for|penalt|interest income|other income"
)
_RESULT = stems("ebit pretax netincome eps grossprofit ocf icf financingcf freecf ebitda")
_COSTS = stems("capex cogs opex taxexpense repayment repurchase")
_CHANGE_HEADING = re.compile(
    r"(?i)\b(?:changes?\b(?! (?:of|in) (?:control|fair|unrealized|equity|(?:\w+ )?benefit obligation|plan assets))"
    r"|variance|growth|y/y|yoy|q/q|qoq|vs\b|chg|increase|decrease|(?:inc|dec)r?\b[./)]|favou?rable)"
)
_WHEN = re.compile(
    r"(?i:\b(?:as (?:of|at)|ended|ending|end of|at|in|for|during|year[- ]end|the date|(from|to|and|between|since"
    r"|by|on|of))\s+|\(\s*|\A\s*)\Z"
)
_TERM_DATE = re.compile(
    r"(?i)matur|\bdue\b|expir|payable|settle|until|\bcall|redeem|accru|\bruns?\b|extend|\bclos(?:e|ing)\b|meeting"
)
_CONDITION = re.compile(r"\b(?<!on or )(after|before|prior to)\s+\Z|\bon or (before|after)\s+\Z")
_STATED_AS = re.compile(r"\b(?:was|were|is|of|to|from) \(\Z")
_QUALIFIERS = [(family, member) for family, members in vocabulary.QUALIFIERS.items() for member in members]
_QUALIFIER = re.compile(
    r"\b(?:" + "|".join(f"({vocabulary.QUALIFIERS[family][member]})" for family, member in _QUALIFIERS) + ")"
)
_DESIGNATION = re.compile(r"\b(?i:(class|series|tranche|loan)) ([A-H](?:-\d\d?)?)\b(?![&/-]| (?:and|or) [A-H]\b)")
DESIGNATIONS = ("class", "series", "tranche", "loan")  # the families of qualifiers that tell securities apart
_CEILING = re.compile(r"\b(?:up to|maximum|not exceed)\b")
_UNITS_NOTE = re.compile(r"(?i)\([^()]*(?:thousands|millions|billions|unaudited)[^()]*\)")
_OWNERS = re.compile(r"(?i) attributable to (?!(?:the )?(?:non|redeemable|minority))(?:(?!per |basic|diluted).)*")
_DASH = re.compile(r"\s*[$€£]?\s*[—–-]{1,2}\s*%?\s*")
_OFFERING = "total principal of the offering"
_TOTAL, _MAXIMUM = stems("total"), stems("maximum")
_REVENUE, _MARGIN, _NOTES_PAY = stems("revenue"), stems("margin"), terms("notes pay")
_PER_SHARE, _INCOME, _NET_INCOME, _EPS = map(stems, ("pershare", "income", "netincome", "eps"))
_NEAR = 4  # words on each side
_BELOW_HEADLINE, _SERIES_REACH = 150, 60  # characters


def read_facts(text: str, statement: Statement, decimal_comma: bool) -> list[Fact]:
    """The figures of one sentence or cell, in order."""
    start, end = statement.start, statement.end
    figures = [each for each in figures_between(text, start, end, decimal_comma) if not _is_mark(text, statement, each)]
    if not figures:
        is_dash = (
            statement.place
            and (statement.row or statement.column)
            and end - start < 9
            and _DASH.fullmatch(text, start, end)
        )
        return [_cell(_zero(text, start, end), statement)] if is_dash else []
    if statement.in_table and len(figures) == 1 and _fills(text, statement, figures[0]):
        return [_cell(figures[0], statement)]
    if _is_headline(text, statement, figures[0]):
        frame = terms(statement.lead) | terms(text[end : end + _BELOW_HEADLINE])
        return [Fact(figures[0], statement, "the size of the offering", terms(_OFFERING), frame)]
    return sorted(_in_sentence(text, statement, figures), key=lambda fact: fact.figure.start)


@lru_cache(maxsize=8192)
def qualifiers_of(words: str) -> Qualifiers:
    """The bases that some words name. Two of one family, as in "basic and diluted", settle nothing."""
    found = dict.fromkeys(_QUALIFIERS[(each.lastindex or 1) - 1] for each in _QUALIFIER.finditer(words.lower()))
    found |= {(each[1].lower(), f"{each[1].title()} {each[2]}"): None for each in _DESIGNATION.finditer(words)}
    families = [family for family, _ in found]
    return frozenset(each for each in found if families.count(each[0]) == 1)


@lru_cache(maxsize=8192)
def row_terms(label: str) -> Terms:
    """What a row is called, without such riders as "net of allowances of $5" or "attributable to Acme"."""
    return terms(_OWNERS.sub("", without_riders(label))) or terms(label)


@lru_cache(maxsize=4096)
def column_terms(heading: str) -> Terms:
    """What a column's heading says, apart from its period and units."""
    return terms(_UNITS_NOTE.sub(" ", blank(heading, [each[:2] for each in periods_in(heading, is_heading=True)])))


def per_share(name: Terms, frame: Terms) -> Terms:
    """Earnings that are given per share are EPS, wherever the words "per share" stand."""
    is_eps = name >= _EPS or (name >= _INCOME and name | frame >= _PER_SHARE and name & LINE_ITEMS <= _NET_INCOME)
    return name - _NET_INCOME | _EPS | _PER_SHARE if is_eps else name


def _zero(text: str, start: int, end: int) -> Figure:
    written = text[start:end].strip()
    start = text.index(written, start)
    return Figure(start, start + len(written), written, "percent" if "%" in written else "number")


def _is_mark(text: str, statement: Statement, figure: Figure) -> bool:
    """Whether a small number in brackets marks a footnote or an item of a list."""
    if len(figure.text) > 2 or text[figure.start - 1 : figure.start] not in ("(", "["):
        return False
    if text[figure.start - 1] == "[" or not figure.bracketed:
        return text[figure.end : figure.end + 1] == "]"
    before = text[max(statement.start, figure.start - 9) : figure.start - 1].rstrip()[-1:]
    is_cell = statement.in_table and _fills(text, statement, figure)
    return len(figure.text) == 1 and not is_cell and not before.isdigit() and before not in ("+", "-", "−")


def _fills(text: str, cell: Statement, figure: Figure) -> bool:
    is_short = cell.end - cell.start - len(figure.text) < 16
    return is_short and not terms(text[cell.start : figure.start] + text[figure.end : cell.end])


def _is_headline(text: str, statement: Statement, figure: Figure) -> bool:
    """An amount on a line of its own is the size of an offering."""
    is_large = figure.kind == "amount" and figure.value >= 1e6 and not figure.scale
    return is_large and text[slice(*statement.line)].strip("# ") == figure.text


def _cell(figure: Figure, statement: Statement) -> Fact:
    row, column, parent = statement.row, statement.column, statement.lead
    name, frame = row_terms(row), terms(parent) | column_terms(column) | terms(row)
    wording = row or column
    if name <= LIGHT and column_terms(column):
        name |= column_terms(column)
    if row_terms(row) <= LIGHT and parent:  # "Diluted" and "Total" mean nothing without the row above.
        name, wording = terms(f"{parent} {row}") | name, f"{parent} {row}".strip()
    is_under_changes = _is_change_heading(parent) and name.isdisjoint(_RESULT)  # The cash flow is their sum.
    is_change = is_under_changes or _is_change_heading(column) or _is_change_heading(row)
    fact = Fact(
        figure,
        statement,
        wording,
        per_share(name, terms(parent)) or (_TOTAL if statement.place and not row else NO_TERMS),
        frame,
        name | column_terms(column),
        cell_periods.of_cell(column, row, parent),
        qualifiers=_nearest_qualifiers(row, column, parent),
        is_change=is_change,
        is_alone=True,
        is_when=not figure.is_quantity and (statement.is_heading or not statement.place),
    )
    is_move = is_change and (_is_change_heading(column) or figure.kind == "percent")
    direction = (-1 if fact.is_negative else 1) if is_move and figure.value else 0
    return fact._replace(sign=direction or _sign(fact), direction=direction)


@lru_cache(maxsize=4096)
def _is_change_heading(words: str) -> bool:
    return _CHANGE_HEADING.search(words) is not None


@lru_cache(maxsize=4096)
def _nearest_qualifiers(*labels: str) -> Qualifiers:
    chosen: dict[str, str] = {}
    for label in reversed(labels):
        chosen |= dict(qualifiers_of(label))
    return frozenset(chosen.items())


def _sign(fact: Fact) -> int:
    words = fact.wording.lower()
    is_outgoing = fact.name.isdisjoint(_RESULT) and (not fact.name.isdisjoint(_COSTS) or bool(_OUTGOING.search(words)))
    is_owned = "loss" in words and _TAX_ASSET.search(f"{fact.statement.lead} {words}")
    if is_owned or (fact.is_alone and _GAIN_IN_BRACKETS.search(words)):
        return 0
    if fact.is_negative or is_outgoing:
        return 0 if is_outgoing else -1
    if fact.figure.bracketed:
        return 0
    said = [bool(each[1]) for each in _SIGN_WORD.finditer(_ALTERNATIVE.sub("", words) if fact.is_alone else words)]
    if fact.is_alone and len(set(said)) > 1 and ("used" not in words or "provided" in words):
        return 0
    return 0 if not said else -1 if any(said) else 1


def _in_sentence(text: str, statement: Statement, figures: list[Figure]) -> Iterator[Fact]:
    start = statement.start
    sentence = text[start : statement.end]
    periods = [
        each for each in periods_in(sentence) if not MATURES.search(sentence, max(each.start - 24, 0), each.start)
    ]
    frame = terms(sentence) | terms(statement.lead) | terms(statement.row) | terms(statement.column)
    has_quantity = any(figure.is_quantity for figure in figures)
    named: list[Figure] = []
    for figure in figures:
        local = figure._replace(start=figure.start - start, end=figure.end - start)
        if not _says_when(sentence, local, periods, has_quantity):
            is_signed = figure.bracketed and _STATED_AS.search(sentence, max(local.start - 7, 0), local.start)
            named.append(local._replace(value=-local.value) if is_signed else local)
        elif figure.kind != "duration":
            yield Fact(figure, statement, frame=frame, is_when=True)
    phrases = read_phrases(sentence, named, periods)
    series = _series_of_each(sentence, named)
    for place, (local, phrase) in enumerate(zip(named, phrases, strict=True)):
        figure = local._replace(start=local.start + start, end=local.end + start)
        condition = _condition(sentence, named[place + 1]) if place + 1 < len(named) else None
        fact = _in_phrase(figure, statement, phrase, frame, place == 0, condition)
        if phrase.start is not None:
            fact = fact._replace(start=named[phrase.start])
        if series:
            own = frozenset(series_years(phrase.after).values())  # as in "5.4% notes due 2034"
            years = own if len(own) == 1 else series[place]
            fact = fact._replace(name=frozenset(term for term in fact.name if not term.isdigit()) | years)
        yield fact


def _series_of_each(sentence: str, figures: list[Figure]) -> list[Terms]:
    """Where a sentence names several series of notes, it names each either before its figures or after them."""
    years = series_years(sentence) if "20" in sentence else {}
    kinds = [figure.kind for figure in figures]
    if not years or (len(set(years.values())) < 2 and len(set(kinds)) == len(kinds)):
        return []
    chosen = []
    for figure in figures:
        starts = [other.start for other in figures if other.kind == figure.kind]
        if starts[0] < max(years) and not any(0 < start - max(years) < _SERIES_REACH for start in starts):
            low, high = figure.start, min((start for start in starts if start > figure.start), default=len(sentence))
        else:
            low, high = max((start for start in starts if start < figure.start), default=0), figure.start
        chosen.append(frozenset(year for at, year in years.items() if low <= at < high))
    return chosen


def _says_when(sentence: str, figure: Figure, periods: list[PeriodMention], has_quantity: bool) -> bool:
    """Whether a figure only dates the others: "as of June 30, 2025", "the three months ended"."""
    if figure.kind == "date":
        lead = _WHEN.search(sentence, max(figure.start - 14, 0), figure.start)
        is_term = _TERM_DATE.search(sentence, max(figure.start - 30, 0), figure.start)
        return (
            lead is not None
            and (not is_term or lead[0].lower().startswith(("as ", "ended")))
            and (has_quantity or not lead[1])
        )
    return figure.kind == "year" or any(each.start <= figure.start < each.end for each in periods)


def _condition(sentence: str, following: Figure) -> tuple[str, str] | None:
    """The date from or until which a figure applies, as in "$310 million if payable after April 14"."""
    found = following.days and _CONDITION.search(sentence, max(following.start - 16, 0), following.start)
    if not found:
        return None
    day = following.days[0]
    return "condition", f"{'after' if 'after' in found[0] else 'before'} {Period(0, day.month, day.day)}"


def _in_phrase(
    figure: Figure,
    statement: Statement,
    phrase: Phrase,
    frame: Terms,
    is_first: bool,
    condition: tuple[str, str] | None,
) -> Fact:
    wording, own = " ".join(phrase.subject.split()), f"{phrase.before} {phrase.after}"
    name, period = terms(wording), phrase.period or NO_PERIOD
    if phrase.share_of and terms(phrase.share_of) - LIGHT == _REVENUE:
        name = name - _REVENUE | _MARGIN
    if figure.kind == "percent" and name >= _NOTES_PAY:
        name |= terms("coupon")
    is_change = phrase.is_change
    if statement.in_table and (is_first or not name):
        name, wording = name | terms(statement.row), f"{statement.row} {wording}".strip()
        period = period.within(cell_periods.of_cell(statement.column, statement.row, statement.lead))
        is_change = is_change or _is_change_heading(statement.column)
    qualifiers = _nearest_qualifiers(phrase.after, phrase.before, wording, statement.column)
    fact = Fact(
        figure,
        statement,
        wording,
        per_share(name | _MAXIMUM if _CEILING.search(phrase.before[-30:].lower()) else name, name),
        frame,
        terms(" ".join([*phrase.before.split()[-_NEAR:], *phrase.after.split()[:_NEAR]])),
        period,
        phrase.base,
        qualifiers | {condition} if condition else qualifiers,
        is_change,
        phrase.direction,
        share_of=phrase.share_of,
        link=phrase.link,
        is_alone=phrase.in_row,
    )
    if is_change:
        direction = -1 if fact.is_negative else fact.direction
        return fact._replace(direction=direction, sign=direction)
    own_sign = _sign(fact._replace(wording=own, name=terms(own)))
    is_inherited = not own_sign and not _OUTGOING.search(own.lower()) and phrase.link != "earlier"
    return fact._replace(sign=_sign(fact) if is_inherited else own_sign)
