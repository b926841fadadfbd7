"""Whether a figure in a sentence is the size of a change, and which way things moved."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cmlrs.evidence.parse import vocabulary
from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.words import fold, stems, terms

if TYPE_CHECKING:
    from cmlrs.evidence.parse.phrases import Phrase

_MOVES = dict.fromkeys(vocabulary.RISES, 1) | dict.fromkeys(vocabulary.FALLS, -1) | dict.fromkeys(vocabulary.MOVES, 0)
_BETTER = dict.fromkeys(vocabulary.BETTER, 1) | dict.fromkeys(vocabulary.WORSE, -1)
_MOVE = "|".join(sorted(_MOVES, key=len, reverse=True))
_MOVE_WORDS = {
    *_MOVES,
    *vocabulary.CHANGES,
    *vocabulary.word_set(
        "added lost raise cagr above below y q year differences more less fewer premium discount over"
    ),
}
_HEDGE = r"(?:about|approximately|around|roughly|nearly|almost|some|an?|further|only|just|over|more than|less than|c\.)"
SLACK = rf"(?:\s+(?:{_HEDGE}|by|of|was|is|\w+ly|y/y|yoy|year[\s-]o(?:ver|n)[\s-]year))*[\s~(]*\Z"
_MOVED_BY = re.compile(
    rf"(?i)\b(?<!made )(?<!make )(?<!makes )(?<!making )(?<!adds )({_MOVE}|added|lost|gave up){SLACK}"
)
_MOVED_TO = re.compile(
    rf"(?i)\b({_MOVE})(?<!\bup)(?<!\boff)\b"
    rf"(?:\s+(?:\w+ly|back|y/y|again|up|down|year[ -]o\w+[ -]year|\w+ points?))*,?\s+to{SLACK}"
)
MOVE_AFTER = re.compile(
    r"(?i)\)?\s+(?:(?!in |of |to |and |or |the |a |with |on |from |due )[\w/-]+\s+){0,2}?"
    r"(increase|rise|raise|growth|higher|decrease|decline|drop|fall|lower|reduction|improvement|change|cagr)\b"
    r"(?! (?:of|to) [\d$])"
)
CHANGE_NAMED = re.compile(
    r"(?i)\b(?:(increase|decrease|decline|reduction|rise|drop|fall|improvement|change|difference|variance|movement)s?"
    r"\)?\s+(?:in|of|from|for|between|is|was|=)\b(?! control| fair)|(growth|cagr|yoy|y/y|q/q|change\s*[:=]"
    r"|(?:increase|decrease|change)\s+(?:is|was)\b|^\W*(?:the )?(?:\w+ )?change\b))"
)
_EITHER_WAY = re.compile(r"(?i)increase\s*(?:/|or|\()[\s(]*decrease")
_Y_ON_Y = re.compile(r"(?i)\s*(?:y/y|yoy|q/q|qoq|year[\s-]o(?:ver|n)[\s-]year)\b")
EARLIER = re.compile(
    r"(?i)(?:(?<!range )(?<!ranged )(?<!ranges )(?<!ranging )\b(from)|\b(?:versus|vs\.?|against"
    r"|compare[sd]? (?:to|with)|following))"
    rf"(?:\s+(?:{_HEDGE}|the|net|loss|income|of|negative|positive|inflow|outflow|gain|profit|deficit))*[\s~(+]*\Z"
)
_UP_FROM = re.compile(rf"(?i)\b({_MOVE})(?:\s+\w+ly)?\s+from{SLACK}")
LEVEL = re.compile(rf"(?i)\b(?:to|at|reaching|to reach)(?:\s+(?:record|new))*{SLACK}")
_MOVES_BY = re.compile(rf"(?i)\b({_MOVE})\s(?:[\w-]+\s){{1,5}}by{SLACK}")
_MOVES_IT = re.compile(
    r"\b(grew|increased|raised|lifted|reduced|cut)\s(?!(?:to|from|at|of|in)\s)(?:(?!to |of |at |from )[\w&-]+\s){1,3}\Z"
)
VERB = re.compile(r"\b(?:is|are|was|were|had|has|have|\w{3,}ed|rose|fell|grew)\b")
_ELLIPSIS = re.compile(r"(?:,|,? and)(?: [\w&.-]+){1,6} +")
_COMPARATIVE = re.compile(
    r"\)? (?:(above|more|premium|over(?= the (?:\S+ ){0,3}(?:clos|VWAP|average|price|unaffected)))"
    r"|below|less|fewer|discount)\b(?! (?:rate|factor|than \d))"
)
_EDGED = re.compile(
    rf"(?i)\b(?:edged|ticked|crept|moved|went|came|(?:is|was|are|were|paid)(?= down)) (up|down) to{SLACK}"
)
_TO_A_LEVEL = re.compile(rf"\s+(?:(?:y/y|yoy|on the year|from year[ -]end),?\s+)?to{SLACK}")
_NO_CHANGE = re.compile(r"\b(?:of|from|at|to|between|was|is|were|are|or)\s+(?:\w+\s+)?\Z|\(\Z")
_BY = re.compile(rf"\bby{SLACK}")
_PREMIUM_OF = re.compile(rf"\bpremium{SLACK}")
_A_LOSS = re.compile(r"(?i)\b(?:loss|losses|deficit|outflow|burn|used|negative|cost|expense)")
_UNWELCOME = re.compile(r"(?i)combined ratio|efficiency ratio|leverage|churn|delinquen")
_WELCOME = stems(vocabulary.WELCOME)
_COMES_TO = ("amounted to", "came to", "stood at")


def read(figure: Figure, before: str, gap: str, next_gap: str, subject: str) -> tuple[bool, int]:
    """From the words on each side of one figure. The direction is 1 for a rise, -1 for a fall and 0 if not shown."""
    end = gap[-70:]
    if _MOVE_WORDS.isdisjoint(fold(f"{before} {end} {next_gap[:60]}").split()) and not end.endswith("+"):
        return False, 0
    if moved := _MOVED_BY.search(end):
        word = moved[1].lower()
        is_percent = figure.kind == "percent"
        if word in _MOVES and (word not in ("raised", "off", "cut", "contracted") or is_percent or " by" in moved[0]):
            return True, _way(word, subject)
        if is_percent:
            return True, 1 if word == "added" else -1
    if moved := _MOVES_BY.search(end) if " by" in end else None:  # "reduced earnings by $5m"
        return True, _way(moved[1], subject)
    if figure.kind == "percent" and (moved := _MOVES_IT.search(end)):  # "grew revenue 8%"
        return True, _way(moved[1], subject)
    if moved := _MOVED_TO.search(end) or _EDGED.search(end):
        return False, _way(moved[1], subject)
    if moved := MOVE_AFTER.match(next_gap):
        return True, _way(moved[1], subject)
    if figure.kind == "percent" and (moved := _COMPARATIVE.match(next_gap)) and "underwrit" not in before:
        return True, 1 if moved[1] else -1
    if end.endswith("+") and figure.kind == "percent" and not end[-2:-1].isalpha():
        return True, 1
    if EARLIER.search(end) or (LEVEL.search(end) and not before.rstrip().endswith(_COMES_TO)):
        return False, 0
    if named := CHANGE_NAMED.search(before):
        return True, 0 if _EITHER_WAY.search(before) else _way(named[1] or "", subject)
    if figure.kind == "percent" and _PREMIUM_OF.search(end):
        return True, 1
    return figure.kind == "percent" and _Y_ON_Y.match(next_gap) is not None, 0


def _way(word: str, subject: str) -> int:
    word = word.lower()
    if word not in _BETTER or _A_LOSS.search(subject):
        return _MOVES.get(word, 0)
    return -_BETTER[word] if _UNWELCOME.search(subject) else _BETTER[word] * (not _WELCOME.isdisjoint(terms(subject)))


def up_from(gap: str, subject: str) -> int | None:
    """The direction in such words as "down from", if they end a gap."""
    moved = _UP_FROM.search(gap[-40:])
    return _way(moved[1], subject) if moved else None


def completed(phrases: list["Phrase"], figures: Sequence[Figure], gaps: list[str]) -> list["Phrase"]:
    """Add what only the other figures of a sentence show. `gaps` are the words before, between and after them."""
    for place, figure in enumerate(figures):
        phrase, gap = phrases[place], gaps[place]
        alike = [at for at in range(place) if figures[at].kind == figure.kind]
        if not (phrase.is_change or phrase.direction or phrase.share_of or phrase.in_row):
            change = next((at for at in reversed(alike) if phrases[at].is_change), None)
            is_parallel = change is not None and _ELLIPSIS.fullmatch(gap) is not None and not VERB.search(gap)
            leads_on = _leads_to_a_level(figures, gaps, place)
            if (
                (is_parallel and change == place - 1)
                or leads_on
                or (figure.kind == "percent" and _BY.search(gap[-24:]))
            ):
                # "Asia added 9% and Europe 10%"
                way = phrases[change].direction if is_parallel and change is not None else 0
                phrases[place] = phrase._replace(is_change=True, direction=way)
                if leads_on:
                    level = phrases[place + 1]
                    subject = f"{phrase.subject} {level.after}"
                    phrases[place + 1] = level._replace(link="level", subject=subject, direction=way)
        levels = [at for at in alike if not phrases[at].is_change and figures[at].is_quantity]
        if phrase.is_change or not levels or not figure.is_quantity:
            continue
        last = phrases[levels[-1]]
        if phrase.link == "earlier" and last.link != "earlier" and not terms(phrase.before):
            said = up_from(gap, last.subject)  # "$4m, up from $3m"
            is_from = said is not None or levels[-1] == place - 1
            phrases[levels[-1]] = last._replace(direction=said or last.direction, start=place if is_from else None)
        elif phrase.link == "level" and last.link == "earlier" and levels[-1] == place - 1:
            phrases[place] = phrase._replace(start=place - 1)  # "from $3m to $4m"
    return phrases


def _leads_to_a_level(figures: Sequence[Figure], gaps: list[str], place: int) -> bool:
    """In "X% to $4m" the percentage is a change, whatever the verb."""
    return (
        figures[place].kind == "percent"
        and place + 1 < len(figures)
        and figures[place + 1].kind in ("amount", "number")
        and _TO_A_LEVEL.fullmatch(gaps[place + 1]) is not None
        and not _NO_CHANGE.search(gaps[place][-24:])
    )
