"""Share out the words and periods of a sentence among its figures."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from cmlrs.evidence.parse import movements
from cmlrs.evidence.parse.dating import Dating
from cmlrs.evidence.parse.figures import Figure, gaps_around
from cmlrs.evidence.parse.movements import CHANGE_NAMED, EARLIER, LEVEL, MOVE_AFTER, SLACK, VERB
from cmlrs.evidence.parse.periods import Period, PeriodMention
from cmlrs.evidence.parse.words import LIGHT, terms

# How a figure hangs on the one before it: "up 5% to $4m", "$4m, against $3m", "$4m, or 5%", "$4m and $3m".
Link = Literal["", "level", "earlier", "restated", "listed"]


class Phrase(NamedTuple):
    """What a sentence says of one figure."""

    subject: str  # the words that name it, which may stand before an earlier figure
    before: str  # its own words
    after: str
    link: Link = ""
    is_change: bool = False  # whether it is the size of a change, and not a level
    direction: int = 0  # 1 for a rise and -1 for a fall, of it or to it
    share_of: str = ""  # the whole, for "12% of sales" or "0.8x EBITDA"
    period: Period | None = None
    base: Period | None = None  # what a change is measured from
    start: int | None = None  # which figure of the sentence it is said to have risen or fallen from
    in_row: bool = False  # of numbers with only space between them, as in a flattened table


_STRONG = (
    r"[;•|—]|\s[-–]\s|\b(?:while|whereas|but|although|though|because|despite|so|when|if|unless|as\s(?=\w+\s\w+ed\b))\b"
)
_CLAUSE = re.compile(_STRONG)
_BREAK = re.compile(
    rf"{_STRONG}|[,:()]|\b(?:and|or|with|versus|vs|against|compared?|compares|plus|less|minus|up|down|from|than)\b"
)
_HARD_BREAK = re.compile(rf"{_STRONG}|[,:()]|\b(?:which|versus|vs|against|compared?|compares)\b")
_NAMES_IT = re.compile(r"\s*(?:of|in|on|for|from|per|a share|due|aggregate|principal|through|spent|paid|held)\b")
_ENDS_NAME = re.compile(
    r"\s(?:is|are|was|were|to|at|by|gives?|leaves?|equals?"
    r"|(?<!per )(?<!of )(?<!in )(?<!the )(?<!a )(?<!on )\w{3,}ed)\b(?<!secured)"
)
_REMARK = re.compile(
    r"\s(?:due to|driven|thanks|primarily|mainly|mostly|largely|reflecting|as a result|led by"
    r"|and (?:also|the rest|the remainder))\b"
)
_PREPOSITION = re.compile(r"(?<=[a-z]) (?:into|on|in|for|after|before|without|including|of)\b")
_ARTICLE = re.compile(r"\ban? \Z")  # "on a 0.7% return on assets"
_IN_ALL, _MOST_PARTS = re.compile(r" (?:in all|in total|altogether)\b"), 3
_AND = re.compile(r"\band\b")
_ASIDE = re.compile(r" {0,3}\((?:[A-Za-z“\"][A-Za-z“”\" &/-]{2,50})\)")
_RESTATED = re.compile(rf"(?i)(?:\bor|\(|equal to|representing|equivalent to|which is|i\.e\.,?){SLACK}")
_LISTED = re.compile(r"\s*(?:,|/|,?\s*and|[-–]|to)\s*")
_SHARE_AFTER = re.compile(r"\)?\s+of\s+(?!which\b)")
_SHARE_BEFORE = re.compile(
    r"(?i)\bas an? (?:%|percent(?:age)?|share|proportion) of (.+?)(?=\s(?:was|is|were|for|in)\b|[,:=(]|\Z)"
)
_SECURITY = re.compile(
    r"\s{1,4}(?:(?i:senior|secured|unsecured|convertible|exchangeable|subordinated|fixed|rate|green|20\d\d)\s){0,4}"
    r"(?i:notes?|bonds|debentures)\b(?:\sdue\s(?:\w+\s)?(?:\d\d?,\s)?20\d\d)?"
)
_BASE = re.compile(r"\b(?:interest|fees?|commission|yield|return) on\s+\Z")
_IN_PASSING = re.compile(r"\b(?:at|under|on) (?:the|its|our) \Z")
_IS = re.compile(r"\s(?:is|are|was|were|sits|relate[sd]|represent(?:s|ed)?|went|goes)\b")
_RUNS_ON = re.compile(r"(?i)\s*+(?:in )?(?:aggregate )?(?:principal )?(?:amount )?(?:of (?:our |its |the )?)?\s*")
_PAUSE = re.compile(r", |: ")
_OPENS_ASIDE = re.compile(r"(?:which|the|a|an|\w+ing|\w+ed|after|before|net of)\b")
_IN_LIST = re.compile(r",? and |, | ?/ ?")
_ITEM_BREAK = re.compile(r",? and |, ")
_SIGN_WORDS = terms("net loss profit outflow inflow")
_REACH_BEFORE, _REACH_AFTER, _SHORTEST_CLAUSES = 170, 90, 8  # characters


def read_phrases(sentence: str, figures: Sequence[Figure], periods: Sequence[PeriodMention]) -> list[Phrase]:
    """The places of the figures and periods are counted from the start of the sentence."""
    dating = Dating(sentence, figures, periods)
    text = dating.undated
    gaps = gaps_around(text, figures, 0, len(text))
    phrases: list[Phrase] = []
    outer: Phrase | None = None  # What is said in brackets does not name the figures after them.
    rest = gaps[0]
    for place, figure in enumerate(figures):
        previous = phrases[-1] if place and figures[place - 1].is_quantity else None
        if outer and ")" in gaps[place]:
            previous, outer = outer, None
        if gaps[place].rfind("(") > gaps[place].rfind(")"):
            outer = previous
        before = _last_clause(rest)
        after, rest = _split(gaps, place)
        phrase = _phrase(figure, figures[place - 1], before, after, gaps[place], gaps[place + 1], previous)
        if figure.is_quantity and (_touches(gaps, figures, place) or _touches(gaps, figures, place + 1)):
            phrase, rest = (
                Phrase(phrase.subject if before.strip() or not previous else previous.subject, before, "", in_row=True),
                gaps[place + 1],
            )
        if _IN_ALL.match(after):  # "$5 in cash and $2 in stock, or $7 in all" bears the names of both.
            parts = " ".join(each.subject for each in phrases[-_MOST_PARTS:])
            phrase = phrase._replace(subject=f"{parts} {after}", before=parts)
        phrases.append(phrase)
    phrases = movements.completed(phrases, figures, gaps)
    runs = _listed_runs(text, figures)
    phrases = _dated(phrases, dating, runs) if periods else phrases
    if "respectively" in text:
        for run in (each for each in runs if len(each) > 1 and len({phrases[at].period for at in each}) < len(each)):
            phrases[run.start : run.stop] = _respective(text, figures, phrases, run)
    return phrases


def _dated(phrases: list[Phrase], dating: Dating, runs: list[range]) -> list[Phrase]:
    own = dating.own_periods(runs)
    for place in range(len(phrases) - 2, -1, -1):  # "rose 5% to $4m in 2024" dates both.
        is_one_thought = phrases[place + 1].link in ("level", "restated") and phrases[place].link != "earlier"
        if place not in own and place + 1 in own and is_one_thought:
            own[place] = own[place + 1]
    taken = {mention for place, mention in own.items() if phrases[place].link == "earlier"}
    dated, owned = [], set(own.values())
    for place, phrase in enumerate(phrases):
        if phrase.is_change or (phrase.direction and phrase.link != "earlier" and place not in own):
            period, base = dating.of_change(place, own.get(place), taken)
        else:
            period, base = (
                (own[place].period, None)
                if place in own
                else dating.of_level(place, owned if phrase.link == "earlier" else taken, phrase.link == "earlier")
            )
        dated.append(phrase._replace(period=period, base=base))
    return dated


def _last_clause(words: str) -> str:
    """The end of a gap, back to where its last clause with a subject begins. Words between two commas are an aside."""
    words = " ".join(words.split()) + " "
    if len(words) < _SHORTEST_CLAUSES:
        return words
    words = words[-_REACH_BEFORE:].partition(" ")[2] if len(words) > _REACH_BEFORE else words
    cut = next((found.end() for found in reversed(list(_CLAUSE.finditer(words))) if terms(words[found.end() :])), 0)
    pieces = _PAUSE.split(words[cut:])
    if len(pieces) > 2 and not terms(pieces[-1]):
        return f"{pieces[0]} {pieces[-1]}" if _OPENS_ASIDE.match(pieces[1]) and terms(pieces[0]) else words[cut:]
    for place in range(len(pieces) - 1, 0, -1):
        is_item = len(pieces[place - 1].split()) < 4 and not VERB.search(pieces[place - 1])
        if (
            terms(pieces[place])
            and len(pieces[place].split()) > 2
            and not is_item
            and not CHANGE_NAMED.search(pieces[0][:40])
        ):
            return ", ".join(pieces[place:])
    return words[cut:]


def _split(gaps: list[str], place: int) -> tuple[str, str]:
    """The words after a figure that belong to it, and those left for the next."""
    gap, is_last = gaps[place + 1], place + 2 == len(gaps)
    if aside := _ASIDE.match(gap):
        return aside[0], gap[aside.end() :]
    if (
        not is_last
        and len(gap) < _REACH_AFTER
        and _RUNS_ON.fullmatch(gap)
        and (name := _SECURITY.match(gaps[place + 2]))
    ):
        return gap + name[0], ""  # "$400m of 4.25% notes due 2030"
    if security := _SECURITY.match(gap):
        return security[0], gap[security.end() :]
    is_named_after = not terms(gaps[place][-24:].rpartition(",")[2]) and _IS.match(gap)  # "of which $9m was debt"
    names_it = _NAMES_IT.match(gap) or is_named_after or None
    hard = _HARD_BREAK.search(gap)
    found = hard if names_it and (hard or is_last) else _BREAK.search(gap, names_it.end() if names_it else 0)
    if names_it and found and found[0] == "and":  # "$5m of cash and investments and no debt under its $9m facility"
        found = [found, *_AND.finditer(gap, found.end(), _REACH_AFTER)][-1]
    end = found.start() if found else len(gap)
    if cut := _REMARK.search(gap, 0, end) or (
        None if is_last and names_it else _ENDS_NAME.search(gap, names_it.end() if names_it else 0, end)
    ):
        end = cut.start()
    if found or cut or is_last:
        return gap[: min(end, _REACH_AFTER)], gap[end:]
    if not names_it and (joint := _PREPOSITION.search(gap)):  # "a $5m operating loss into a $2m profit"
        return gap[: joint.start()], gap[joint.start() :]
    return " ".join(gap.split()[: 4 if names_it else 1]).join((" ", " ")), gap


def _phrase(
    figure: Figure, last: Figure, before: str, after: str, gap: str, next_gap: str, previous: Phrase | None
) -> Phrase:
    if figure.kind == "percent" and _SECURITY.match(after):
        return Phrase(f"coupon of the{after}", "", after)
    if figure.kind == "amount" and _BASE.search(gap[-24:]):
        return Phrase(f"principal {after}", "", after)  # "interest on $400m" names the interest, and not the $400m.
    if figure.kind == "amount" and _IN_PASSING.search(gap[-16:]) and terms(after) and not MOVE_AFTER.match(next_gap):
        return Phrase(after, "", after)  # "drew on its $400m revolver"
    if not figure.is_quantity:
        return Phrase(f"{before} {after}", before, after)
    link = _link(gap, before, previous)
    if link == "earlier" and previous and "from" not in gap[-24:] and (terms(after) - _SIGN_WORDS or "group" in after):
        link = (
            "listed" if not _NAMES_IT.match(after) else ""
        )  # "against 2% overseas" is another thing, not another time.
    is_change, direction = movements.read(
        figure, before, gap, next_gap, previous.subject if previous and not terms(before) else before
    )
    share_of = ""
    if figure.kind == "percent" and not is_change and (of := _SHARE_AFTER.match(after)):
        share_of = after[of.end() :].strip() or "that"
    elif figure.kind == "multiple" and terms(after):
        share_of = after
    elif figure.kind in ("percent", "number") and (whole := _SHARE_BEFORE.search(before)):
        share_of = whole[1]
    subject = f"{before} {after}"
    is_bare = not terms(before) and (
        not terms(after) or not (_NAMES_IT.match(after) or _IS.match(after)) or bool(share_of)
    )
    is_own_thing = (
        figure.kind != "multiple" and _ARTICLE.search(gap) and terms(after) - LIGHT and not (share_of or is_change)
    )
    if (
        previous
        and not is_own_thing
        and (link in ("level", "listed") or is_bare or (link and not terms(after) and len(terms(before)) < 2))
    ):
        subject = f"{_without_share(previous)} {subject}"
        if link in ("listed", "earlier") and figure.kind == last.kind and not (is_change or direction or share_of):
            is_change, share_of = previous.is_change, share_of or previous.share_of
            direction = previous.direction if link == "listed" and is_change else 0
        elif (
            link == "restated"
            and (previous.is_change or previous.link == "level")
            and figure.kind not in (last.kind, "multiple")
            and not share_of
            and (previous.direction or previous.is_change)
        ):
            is_change, direction = True, direction or previous.direction
        elif link == "level" and not is_change:
            direction = direction or previous.direction
    if link == "earlier" and (way := movements.up_from(gap, subject)) is not None and (not previous or terms(before)):
        is_change, direction = False, way  # "fell from $4m to $3m"
    return Phrase(subject.strip()[-2 * _REACH_BEFORE :], before, after, link, is_change, direction, share_of)


def _without_share(phrase: Phrase) -> str:
    return (
        phrase.subject.removesuffix(phrase.after.strip())
        if phrase.share_of and phrase.after.strip()
        else phrase.subject
    )


def _link(gap: str, before: str, previous: Phrase | None) -> Link:
    end = gap[-60:]
    if (earlier := EARLIER.search(end)) and (previous or earlier[1]):
        return "earlier"
    if previous is None:
        return ""
    if (previous.is_change or previous.link == "earlier") and LEVEL.search(end) and len(terms(before)) < 2:
        return "level"
    if _LISTED.fullmatch(gap):
        return "listed"
    return "restated" if _RESTATED.search(end) else ""


def _touches(gaps: list[str], figures: Sequence[Figure], place: int) -> bool:
    """Whether only space stands between this figure and the one before it."""
    return (
        0 < place < len(figures)
        and not gaps[place].strip(" $%()")
        and "(" not in gaps[place].strip()[-1:] * (figures[place].kind != figures[place - 1].kind)
        and figures[place - 1].is_quantity
        and figures[place].is_quantity
    )


def _listed_runs(text: str, figures: Sequence[Figure]) -> list[range]:
    """The figures, cut into lists such as "$5, $4 and $3". Most lists have one member."""
    starts = [
        place
        for place, figure in enumerate(figures)
        if not place
        or figure.kind != figures[place - 1].kind
        or not _IN_LIST.fullmatch(text, figures[place - 1].end, figure.start)
    ]
    return [range(*edges) for edges in pairwise([*starts, len(figures)])]


def _respective(text: str, figures: Sequence[Figure], phrases: list[Phrase], run: range) -> list[Phrase]:
    """Give each figure of a list its own member of the list of names: "A and B were 5 and 4, respectively"."""
    own = phrases[run.start : run.stop]
    lead = text[figures[run.start - 1].end if run.start else 0 : figures[run.start].start][-2 * _REACH_BEFORE :]
    trail = text[figures[run[-1]].end :].partition("respectively")[0].rstrip(", ")
    for words, shared in ((lead, own[-1].after), (trail, lead)):
        names = [name for name in _ITEM_BREAK.split(words) if terms(name)][-len(run) :]
        if len(names) == len(run):
            tail = names[-1].strip().partition(" ")[2] if words is lead else ""  # The last name holds what all share.
            return [
                phrase._replace(
                    subject=f"{name} {tail if name is not names[-1] else ''} {shared}", before=name, after=""
                )
                for phrase, name in zip(own, names, strict=True)
            ]
    return own
