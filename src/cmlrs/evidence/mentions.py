"""A figure together with what its sentence or table says it is. Outputs and sources are read alike."""

import re
from dataclasses import dataclass, replace

from cmlrs.evidence import periods, vocabulary
from cmlrs.evidence.figures import Figure, figures_between, gaps_around
from cmlrs.evidence.periods import NO_YEARS, Years
from cmlrs.evidence.statements import Statement
from cmlrs.evidence.terms import CHANGE, NO_TERMS, Terms, stems, terms

_CLAUSE_END = re.compile(
    r"[;,:(•—|]|\s(?:and|but|while|whereas|compared|versus|vs|against|with|which|or|plus|if|unless|when|subject|-|–)\s|\)"
)
_RUNS_ON = re.compile(r"(?i)\s*(?:(?:in )?(?:aggregate )?(?:principal )?(?:amount )?(?:of (?:our |its |the )?)?)\s*")
_NAMING_ASIDE = re.compile(r" {0,3}\((?:20\d\d|[A-Za-z])[A-Za-z -]{2,30}\)")
_NEXT_PHRASE = re.compile(r"\s(?:at|to|from)\s(?:[a-z]+\s){0,5}\Z|\s(?:is|are|was|were|by)\s")
_SECURITY = re.compile(  # A rate before these words is a coupon, whatever else the sentence is about.
    r"\s{1,4}(?:(?i:senior|secured|unsecured|convertible|exchangeable|subordinated|fixed|rate|green|20\d\d)\s){0,4}"
    r"(?i:notes|bonds|debentures)\b(?:\sdue\s(?:\w+\s)?20\d\d)?"
)
_SHORT_SUBJECT = 5  # terms
_LIST_COMMA = re.compile(r",? and |, ")
_COUPON = terms("coupon")
_NAMING_END = re.compile(r"\b(?:of|was|were|is|are)\s+\Z")
_MODIFIER = re.compile(r"\s*(?:(?:of|in|for|per|from|on|at|a|to|due|aggregate|principal|during|under)\b|[A-Z])")
_TWO_WORDS = re.compile(r"\s*\S+\s+\S+")
_CLAUSE_START = re.compile(r";|\s(?:while|whereas|but)\s")
_MOVES = dict.fromkeys(vocabulary.RISES.split(), 1) | dict.fromkeys(vocabulary.FALLS.split(), -1)
_MOVE_BEFORE = re.compile(
    r"([A-Za-z]+)(?:\s+(?:by|of|about|approximately|around|roughly|nearly|almost|some|a|further|only|just|was))*[\s~(]*\Z"
)
_MOVE_AFTER = re.compile(
    r"\)?\s+(?:(?:year|yoy|annual|net)[\w-]*\s+)?(increase|rise|growth|higher|decrease|decline|drop|fall|lower|reduction)\b(?! (?:in )?(?:to|of) [\d$])"
)
_SAME_MOVE = re.compile(r",?\s*(?:or|\()\s*(?:about |approximately )?")
_ALTERNATIVE = re.compile(r"\((?:[a-z]+ ?){1,3}\)|/ ?\(?[a-z]+\)?")
_LOSS = re.compile(r"\b(?:loss|losses|lost|deficit|negative|outflows?|used (?:in|for|by))\b")
_GAIN = re.compile(
    r"\b(?:income|profits?|earnings|earned|gains?|surplus|positive|inflows?|provided by|eps|ebitda)\b(?! tax)"
)
_OUTGOING = re.compile(
    r"expens|cost|charge|tax|paid|pay|purchas|less\b|spen|expendit|impair|benefit|attributable to non"
)
_CHANGE = stems(CHANGE)
_REACH_BEFORE, _REACH_AFTER = 140, 90


@dataclass(frozen=True, slots=True)
class Mention:
    figure: Figure
    statement: Statement
    name: Terms  # of its own phrase, or its row
    label: Terms  # the name, and its column
    around: Terms  # the rest of its sentence, and the line that introduces it
    years: Years
    is_dated: bool  # whether the years are its own, and not a heading's
    move: int  # 1 for a rise and -1 for a fall, when the figure is the size of a change
    wording: str  # the words that name it, as written
    is_alone: bool  # in a table cell, or in a row of numbers

    def unlabelled(self) -> "Mention":
        """For a figure in a citation or in written arithmetic, where the words around it are about something else."""
        around = self.around | self.label
        return Mention(self.figure, self.statement, NO_TERMS, NO_TERMS, around, NO_YEARS, False, 0, "", False)

    @property
    def setting(self) -> Terms:
        return terms(self.statement.heading) | terms(self.statement.previous)

    @property
    def title(self) -> Terms:
        """Of the nearest heading, or its table's caption."""
        return terms(self.statement.heading.partition("\n")[0])

    @property
    def is_cell(self) -> bool:
        return self.is_alone and self.statement.place is not None

    @property
    def is_negative(self) -> bool:
        return self.figure.value < 0 or (self.figure.bracketed and self.is_alone)

    @property
    def is_outgoing(self) -> bool:
        """Whether it is a cost or payment, which is shown with either sign."""
        return _OUTGOING.search(self.wording.lower()) is not None

    @property
    def sign(self) -> int:
        """-1 for a loss or a fall, 1 for a profit or a rise, and 0 where convention could go either way."""
        words = self.wording.lower()
        if self.is_negative:
            return 0 if self.is_outgoing and not _CHANGE <= self.label else -1
        if self.move:
            return self.move
        if self.is_alone and _CHANGE <= terms(self.statement.column):
            return 1
        words = _ALTERNATIVE.sub("", words) if self.is_alone else words
        loss, gain = bool(_LOSS.search(words)), bool(_GAIN.search(words))
        return 0 if loss == gain or self.is_outgoing else -1 if loss else 1


def read_mentions(text: str, statement: Statement, decimal_comma: bool) -> list[Mention]:
    """The figures of a statement, in order. A year is given a mention too, but labels the others."""
    start, end = statement.start, statement.end
    everything = figures_between(text, start, end, decimal_comma)
    everything = [figure for figure in everything if not _is_mark(text, statement, figure)]
    if not everything:
        return []
    if statement.in_table and len(everything) == 1 and end - start - len(everything[0].text) < 10:
        if not terms(text[start : everything[0].start] + text[everything[0].end : end]):
            return [_cell(everything[0], statement)]
    figures = [figure for figure in everything if not _is_period(text, start, figure)]
    mentions = _phrases(text, statement, figures) if figures else []
    if len(mentions) > 1 and text.find("respectively", start, end) >= 0:
        mentions = [each for run in periods.listed_runs(text, figures) for each in _respective(text, mentions[run])]
    if len(figures) < len(everything):
        around = terms(text[start:end])
        for figure in (figure for figure in everything if _is_period(text, start, figure)):
            mentions.append(Mention(figure, statement, NO_TERMS, NO_TERMS, around, NO_YEARS, False, 0, "", False))
        mentions.sort(key=lambda mention: mention.figure.start)
    return mentions


def _is_mark(text: str, statement: Statement, figure: Figure) -> bool:
    """Whether a small number in brackets marks a footnote or an item of a list."""
    if len(figure.text) > 2 or text[figure.start - 1 : figure.start] not in ("(", "["):
        return False
    if text[figure.start - 1] == "[" or not figure.bracketed:
        return text[figure.end : figure.end + 1] == "]"
    before = text[statement.start : figure.start - 1][-8:].rstrip()
    is_cell = statement.in_table and not before and not text[figure.end + 1 : statement.end].strip()
    return len(figure.text) == 1 and not is_cell and not before[-1:].isdigit() and before[-1:] not in tuple("+-−")


_AS_OF = re.compile(r"(?i:\b(?:as (?:of|at)|ended|ending|end of|at|in|for|during|year[- ]end)\s+\Z)")
_ENDED = re.compile(r"(?i:[\s-]+(?:periods?\s+|fiscal\s+\w+\s+)?(?:end(?:ed|ing)|ago|earlier|to date|period))")


def _is_period(text: str, floor: int, figure: Figure) -> bool:
    """Whether a figure only says when: "as of June 30, 2025", "the three months ended"."""
    if figure.kind == "date":
        return not figure.days[0].day or _AS_OF.search(text, max(floor, figure.start - 14), figure.start) is not None
    if figure.kind == "duration":
        return _ENDED.match(text, figure.end) is not None or not terms(figure.text).isdisjoint(_INTERIM)
    return figure.kind == "year"


_INTERIM = stems("ninemonths")


def _cell(figure: Figure, statement: Statement) -> Mention:
    name = terms(statement.row) or (stems("total") if statement.place and not statement.row else NO_TERMS)
    years = periods.years_in(statement.column) or periods.years_in(statement.row)
    label, around = name | terms(statement.column), terms(statement.lead)
    wording = statement.row or statement.column
    return Mention(
        figure, statement, name, label, around, years or _inherited(statement), bool(years), 0, wording, True
    )


def _inherited(statement: Statement) -> Years:
    """The one year that the nearest line above names."""
    for line in (statement.lead, statement.heading.partition("\n")[0]):
        if years := periods.years_in(line):
            return years if len(years) == 1 else NO_YEARS
    return NO_YEARS


def _phrases(text: str, statement: Statement, figures: list[Figure]) -> list[Mention]:
    start, end = statement.start, statement.end
    cell_label = terms(statement.row) | terms(statement.column)
    cell_years = periods.years_in(statement.column) or periods.years_in(statement.row)
    around = terms(text[start:end]) | terms(statement.lead) | cell_label
    gaps = gaps_around(text, figures, start, end)
    mentions: list[Mention] = []
    subject, used = "", 0
    for place, (figure, years) in enumerate(zip(figures, periods.years_of(text, start, end, figures), strict=True)):
        in_row = figure.is_quantity and (_touches(gaps, figures, place) or _touches(gaps, figures, place + 1))
        *ended, before = _CLAUSE_START.split(_last_words(gaps[place][used:]))
        after, used = (
            ("", 0)
            if in_row
            else _after(gaps, place, bool(terms(before)) and _NAMING_END.search(before[-12:]) is not None)
        )
        move = _move(gaps[place], gaps[place + 1]) if figure.is_quantity else 0
        if place and not move and _continues_move(gaps[place], figures[place - 1], figure):
            move = mentions[-1].move
        carries_on = place and not ended and figure.is_quantity and figures[place - 1].is_quantity
        if not carries_on or terms(before) - _CHANGE or (terms(after) and len(terms(subject)) > _SHORT_SUBJECT):
            subject = before
        elif mentions[-1].move:
            subject = mentions[-1].wording[-_REACH_BEFORE:]  # "a 10% fall in revenue, to $5 million"
        wording = f"{subject} {after}".strip()
        name = terms(wording) - _CHANGE | (_CHANGE if move else NO_TERMS)
        if figure.kind == "percent" and (security := _SECURITY.match(gaps[place + 1])):
            coupon = terms(security[0]) | _COUPON
            mentions.append(Mention(figure, statement, coupon, coupon, around, NO_YEARS, False, 0, security[0], False))
            continue
        if any(map(str.isdigit, terms(after))):  # The series named after a figure is its own.
            name -= set(filter(str.isdigit, name)) - terms(after)
        label = name | cell_label if not place or len(figures) == 2 and not name else name
        own = NO_YEARS if in_row else cell_years if years is None else years
        known = own or (_inherited(statement) if years is None and not in_row else NO_YEARS)
        if not name and label:
            name, wording = terms(statement.row), statement.row
        mentions.append(Mention(figure, statement, name, label, around, known, bool(own), move, wording, in_row))
    return mentions


def _respective(text: str, run: list[Mention]) -> list[Mention]:
    """Give each of a list of figures its own item of the list before it: "A and B were $5 and $4, respectively"."""
    first = run[0]
    before = text[max(first.statement.start, first.figure.start - 2 * _REACH_BEFORE) : first.figure.start]
    items = _LIST_COMMA.split(before)[-len(run) :]
    if len(run) < 2 or len(items) < len(run) or first.years != run[1].years:
        return run
    items[0], items[-1] = " ".join(items[0].split()[-3:]), " ".join(items[-1].split()[:3])
    names = [terms(item) for item in items]
    listed = NO_TERMS.union(*names)
    shared = NO_TERMS.union(*(each.name for each in run)) - listed
    return [
        replace(each, name=name | shared, label=name | shared, wording=item)
        for each, name, item in zip(run, names, items, strict=True)
    ]


def _touches(gaps: list[str], figures: list[Figure], place: int) -> bool:
    """Whether only space parts two numbers, as in a flattened table. "$750,000,000 5.450% Notes" is one phrase."""
    if not 0 < place < len(figures) or gaps[place].strip(" \n$()—–-"):
        return False
    if "(" in gaps[place] and not figures[place].bracketed:
        return False
    bare = any(figure.kind == "number" for figure in figures[place - 1 : place + 1])
    return (
        (bare or figures[place - 1].kind == figures[place].kind)
        and gaps[place][:1].isspace()
        and not ("(" in gaps[place] and not bare)
        and not figures[place].scale
    )


def _last_words(gap: str) -> str:
    return gap if len(gap) <= _REACH_BEFORE else gap[-_REACH_BEFORE:].partition(" ")[2]


def _after(gaps: list[str], place: int, is_named: bool) -> tuple[str, int]:
    """The words that finish a figure's phrase, and how much of the gap after it the next figure cannot use.

    After a figure that `is_named` already, a verb starts a remark about it, which is no part of its name.
    """
    gap, is_last = gaps[place + 1], place + 2 == len(gaps)
    if aside := _NAMING_ASIDE.match(gap):
        return aside[0], aside.end()
    if not is_last and len(gap) < _REACH_AFTER and _RUNS_ON.fullmatch(gap):
        return _CLAUSE_END.split((gap + gaps[place + 2])[:_REACH_AFTER], 1)[0], 0
    found = _CLAUSE_END.search(gap) or (None if is_last else _NEXT_PHRASE.search(gap))
    words = gap[: min(found.start() if found else len(gap), _REACH_AFTER)]
    if is_named and not _MODIFIER.match(words) and (opening := _TWO_WORDS.match(words)):
        words = opening[0]
    return words, found.start() if found else 0


def _continues_move(gap: str, previous: Figure, figure: Figure) -> bool:
    """Whether a figure gives the same change again, in other units or as the top of a range."""
    if figure.kind == previous.kind:
        return gap.strip() in ("-", "–")
    return _SAME_MOVE.fullmatch(gap) is not None


def _move(before: str, after: str) -> int:
    if before.endswith(("(+", ", +")):
        return 1
    if (found := _MOVE_BEFORE.search(before[-45:])) and (move := _MOVES.get(found[1].lower())):
        return move
    return _MOVES[found[1]] if (found := _MOVE_AFTER.match(after)) else 0
