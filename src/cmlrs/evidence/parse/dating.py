"""Which of a sentence's periods each of its figures belongs to."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.markup import blank
from cmlrs.evidence.parse.periods import Period, PeriodMention

_LEAD_IN = re.compile(
    r"(?i)(?:,\s*)?\b(?:(?P<compared>from|(?:as )?compared?(?: (?:to|with))?|versus|vs\.?|against|than|over|since"
    r"|relative to|between"
    r"|below|above)|to|and|for|in|during|at|as of|on|by|through|of)[\s(]+"
    r"(?:(?:the|a|in|at|as|of|for|same|periods?|years?|end|ending|ended|fiscal|corresponding|comparable"
    r"|that)\s+){0,6}\Z"
)
_BREAK = re.compile(
    r"[;:]|, |\b(?:and|but|while|whereas|compared?|versus|vs|against|from|than|over|to|up|down|since)\b"
)
_JOINS = re.compile(
    r"(?:,|/|\b(?:and|to|vs\.?|versus|with))\s*(?:(?:the|as|of|at|for|in|during|fiscal|same)\s+){0,4}\Z"
)
_LEADS_TO = re.compile(r"(?:,? respectively,?)?(?:(?!\band\b|compared)[^,;\d])*")
_AS_OF = re.compile(r"(?i)\bas (?:of|at) (?:both |each of )?\Z")
_NEXT_DATE = re.compile(r",? and |, ")
_RESPECTIVELY = re.compile(r", respectively,")
_START_OF = re.compile(r"(?:beginning|start) of (?:the )?\Z")  # which is the end of the period before
_OWNS = re.compile(r"(?:['’]s)?\s*:?\s*(?:\w+ )?")
_REACH = 90  # characters


def _that_say_when(sentence: str, figures: Sequence[Figure], periods: Sequence[PeriodMention]) -> list[PeriodMention]:
    """A date that is itself a figure, such as a maturity, dates nothing, unless it is in a list of reporting dates."""
    kept: list[PeriodMention] = []
    for each in periods:
        if (
            not any(figure.start <= each.start < figure.end for figure in figures)
            or _AS_OF.search(sentence, max(each.start - 16, 0), each.start)
            or (kept and kept[-1].period.day and _NEXT_DATE.fullmatch(sentence, kept[-1].end, each.start))
        ):
            kept.append(each)
    return kept


class Dating:
    """`sentence` is one sentence, and the places of its figures and periods are counted from its start."""

    def __init__(self, sentence: str, figures: Sequence[Figure], periods: Sequence[PeriodMention]) -> None:
        self._sentence, self._figures = sentence, figures
        self._periods = _that_say_when(sentence, figures, periods)
        leads = {each: _LEAD_IN.search(sentence, max(each.start - 60, 0), each.start) for each in self._periods}
        self._periods = [
            each for each in self._periods if not _START_OF.search(sentence, max(each.start - 24, 0), each.start)
        ]
        self._compared = [each for each, lead in leads.items() if lead and lead["compared"]]
        spans = [
            (lead.start() if lead and lead["compared"] not in ("above", "below") else each.start, each.end)
            for each, lead in leads.items()
        ]
        # The sentence without its periods, so that "from 2023 to 2024" is not taken for "from $4m to $5m".
        self.undated = blank(sentence, spans) if spans else sentence

    def own_periods(self, runs: Sequence[range]) -> dict[int, PeriodMention]:
        """The periods that stand with one figure. `runs` are the lists of figures, such as "$5, $4 and $3"."""
        figures, chosen = self._figures, self._respective(runs)
        for place, figure in enumerate(figures):
            limit = figures[place + 1].start if place + 1 < len(figures) else len(self._sentence)
            if place not in chosen and (mention := self._owner(figure) or self._trailing(figure.end, limit)):
                chosen[place] = mention
        for run in runs:  # "$5 and $4, respectively, as of June 30"
            if (
                len(run) > 1
                and run[0] not in chosen
                and " and " in self._sentence[figures[run[0]].end : figures[run[-1]].start]
            ):
                last = chosen.get(run[-1])
                chosen |= dict.fromkeys(run, last) if last and last.period.year else {}
        return chosen

    def _respective(self, runs: Sequence[range]) -> dict[int, PeriodMention]:
        """Pair lists of figures with lists of periods: "$5 and $4 in 2019 and 2018, respectively"."""
        sentence, figures, chosen = self._sentence, self._figures, dict[int, PeriodMention]()
        lists = self._lists()
        if not lists:
            return chosen
        trailed: list[list[PeriodMention]] = []  # lists that follow their figures, and so are not for later ones
        for run in runs:
            start, end = figures[run[0]].start, figures[run[-1]].end
            if len(run) < 2 or sentence.endswith("between ", 0, start):
                continue
            before = [each for each in lists if each[0].start < start and len(each) == len(run)]
            after = [each for each in lists if each[0].start >= end and len(each) == len(run)]
            if after and (not before or before[-1] in trailed or _LEADS_TO.fullmatch(sentence, end, after[0][0].start)):
                trailed.append(after[0])
                chosen |= dict(zip(run, after[0], strict=True))
            elif before:
                chosen |= dict(zip(run, before[-1], strict=True))
        edges = [0, *(edge for each in lists for edge in (each[0].start, each[-1].end)), len(sentence)]
        for number, listed in enumerate(lists) if "respectively" in sentence else ():
            # "$5, or 2%, and $4, or 1%, in 2019 and 2018" and "$5 and $4, against $3 and $2, in" four periods
            for side in (2 * number, 2 * number + 2):
                low, high = edges[side : side + 2]
                places = [at for at, each in enumerate(figures) if low <= each.start < high and at not in chosen]
                for kind in dict.fromkeys(figures[at].kind for at in places):
                    if len(alike := [at for at in places if figures[at].kind == kind]) == len(listed):
                        chosen |= dict(zip(alike, listed, strict=True))
        return chosen

    def _lists(self) -> list[list[PeriodMention]]:
        """The periods that follow one another with no figure between them."""
        lists: list[list[PeriodMention]] = []
        starts = [figure.start for figure in self._figures if figure.is_quantity]
        for mention in self._periods:
            end = lists[-1][-1].end if lists else 0
            is_next = lists and bisect_left(starts, end) == bisect_left(starts, mention.start)
            if lists and (end >= mention.start or (is_next and _JOINS.search(self._sentence, end, mention.start))):
                lists[-1].append(mention)
            else:
                lists.append([mention])
        return [each for each in lists if len(each) > 1]

    def _owner(self, figure: Figure) -> PeriodMention | None:
        """As in "last year's $4m" or "(2023: $4m)"."""
        before = (each for each in self._periods if each.end < figure.start and self._sentence[each.end] in "'’:")
        return next((each for each in before if _OWNS.fullmatch(self._sentence, each.end, figure.start)), None)

    def _trailing(self, start: int, limit: int) -> PeriodMention | None:
        """As in "$5 million for fiscal 2019"."""
        mention = next((each for each in self._periods if start <= each.start < min(limit, start + _REACH)), None)
        if mention is None or self._sentence[mention.end : mention.end + 1] in (":", "'", "’"):
            return None
        start = aside.end() if (aside := _RESPECTIVELY.match(self._sentence, start)) else start
        return None if _BREAK.search(self._sentence, start, mention.start) or mention in self._compared else mention

    def of_level(self, place: int, taken: set[PeriodMention], is_earlier: bool) -> tuple[Period | None, Period | None]:
        """For a figure with no period of its own: the last one before it, and the first if they are a range."""
        figure = self._figures[place]
        floor = self._figures[place - 1].end if place else 0
        leading = [each for each in self._periods if each.end <= figure.start and each not in taken]
        if is_earlier:  # "from 2022 to 2023 it rose from $4m"
            base = self._base(figure) or next((each for each in leading if each.start >= floor and place), None)
            return base.period if base else None, None
        leading = [each for each in leading if each.start >= floor or not each.period.is_earlier]
        listed = leading[-1:]
        for each in reversed(leading[:-1]):
            if listed[-1].start - each.end >= 12 or not (each.period.year and listed[-1].period.year):
                break
            listed.append(each)
        if len(listed) > 1:
            return max(each.period for each in listed), min(each.period for each in listed)
        own = [each for each in leading if each not in self._compared] or leading[-1:] * (len(self._periods) == 1)
        return own[-1].period if own else None, None

    def of_change(
        self, place: int, own: PeriodMention | None, taken: set[PeriodMention]
    ) -> tuple[Period | None, Period | None]:
        """The period that a change leads to, and the one that it starts from."""
        base = self._base(self._figures[place])
        later = next(
            (each for each in self._periods if base and 0 <= each.start - base.end < 32 and each not in self._compared),
            None,
        )
        is_range = base and later and not any(base.end <= figure.start < later.start for figure in self._figures)
        period = (
            later.period
            if later and is_range
            else own.period
            if own
            else self.of_level(place, {*taken, *self._compared}, False)[0]
        )
        start = base.period if base else None
        if (
            period
            and start
            and period.year
            and start.year
            and period[:3] < start[:3]
            and period.month * start.month + (not period.month and not start.month)
        ):
            period, start = start, period
        if period and start:
            start = start._replace(months=start.months or period.months)
            period = period._replace(months=period.months or start.months)
        return period, None if start == period else start

    def _base(self, figure: Figure) -> PeriodMention | None:
        dated = (each for each in self._compared if each.period.year or each.period.month)
        return min(dated, key=lambda each: abs(each.start - figure.start), default=None)
