"""Credit ratings, each with the agency that gave it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cmlrs.evidence.findings import Finding
from cmlrs.evidence.parse.statements import Span
from cmlrs.evidence.terms.passages import SentenceIndex, TermEvidence, term_finding
from cmlrs.evidence.terms.sentences import Sentence, once_a_sentence

_GRADE = re.compile(
    r"(?<![\w&-])(?<!N/)(?:(?:Aaa|(?:Aa|A|Baa|Ba|B|Caa)[123]|[APF]-?[123]\+?)(?![\w+-])"
    r"|(?:AAA|AA|A|BBB|BB|B|CCC)(?:[+−–-](?!\w)|\ ?\((?:high|low)\)|[\ -](?:minus|plus)\b|(?![\w&]|[−–-](?!rated))))"
)
_AGENCY = re.compile(r"Moody|S ?& ?P\b(?! ?\d)|Standard (?:&|and) Poor|Fitch|DBRS|KBRA|Kroll")
_AGENCIES = {"Moo": "Moody's", "Fit": "Fitch", "DBR": "DBRS", "KBR": "KBRA", "Kro": "KBRA"}
_ON_RATINGS = re.compile(r"(?i)\brat(?:ed|ings?)\b|grade|moody|fitch|s ?& ?p\b|poor|dbrs")
_CUES = ("moody", "moodys", "fitch", "poor", "dbrs", "rated", "rating", "ratings", "downgraded", "upgraded")
_NOT_A_GRADE = re.compile(r"(?i:class|series|tranche|loan|annex|exhibit|appendix|schedule|part|form|plan) \Z")
_THRESHOLD = re.compile(r"\W{0,3}(?:\([^()]{0,40}\) )?or (?:better|higher|above|lower|below|the equiv)")
_BOUND = re.compile(r"(?:below|above|least|than) \W?\Z")
_BY = re.compile(r"[\"”’]?(?: ?\(\w+\)|/\w+| rating| with an? \w+ outlook)?,? ?(?:by|at|from|\(|with) ?(?:both )?")
_CANDIDATES, _ROWS = 40, 12


class CreditRating(NamedTuple):
    grade: str
    agency: str | None
    span: Span
    is_threshold: bool  # as in the definition "BBB- or better", which rates nobody


def grades_in(text: str) -> list[re.Match[str]]:
    """A lone A or B before an ordinary word is an article or a label, and no grade."""
    found = []
    for grade in _GRADE.finditer(text):
        before, after = text[max(grade.start() - 12, 0) : grade.start()], text[grade.end() : grade.end() + 24]
        is_word = len(grade[0]) == 1 and bool(re.match(r" (?!by |at |from |and |with |rating)\w", after))
        is_word = is_word or (grade[0] == "A" and not re.search(r"\w", before) and after.startswith(" rating"))
        is_word = is_word or (len(grade[0]) == 1 and before.endswith("(") and after.startswith(")") and len(before) < 3)
        if not is_word and not _NOT_A_GRADE.search(before):
            found.append(grade)
    return found


def spelled(grade: str) -> str:
    return re.sub(r"[−–]|[ -]minus", "-", re.sub(r"[ -]plus", "+", grade)).replace(" ", "")


@once_a_sentence
def read_ratings(sentence: Sentence) -> list[CreditRating]:
    text, cell = sentence.text, sentence.statement
    around = f"{cell.row} {cell.column}" if cell.in_table else cell.lead
    title = cell.heading if cell.in_table and len(sentence.words) == 1 else ""
    if cell.place and _GRADE.match(text.strip()) and not _AGENCY.search(around):
        around += " " + next(filter(_AGENCY.search, sentence.cells_above()), "")
    if not _ON_RATINGS.search(f"{text} {around} {title}"):
        return []
    return [
        CreditRating(
            spelled(grade[0]),
            _agency(text, grade, around),
            (sentence.start + grade.start(), sentence.start + grade.end()),
            bool(_THRESHOLD.match(text, grade.end()) or _BOUND.search(text[: grade.start()][-12:])),
        )
        for grade in grades_in(text)
    ]


def _agency(text: str, grade: re.Match[str], around: str) -> str | None:
    """Only where the wording leaves no doubt: "BBB by Fitch", or a sentence or cell with one agency."""
    joint = _BY.match(text, grade.end())
    following = _AGENCY.match(text, joint.end()) if joint else None
    named = [following[0]] if following else _AGENCY.findall(text) or _AGENCY.findall(around)
    agencies = {_AGENCIES.get(name[:3], "S&P") for name in named}
    is_shared = following and re.match(r"\W?s? and (?:Fitch|S ?&|Standard)", text[following.end() :])
    return agencies.pop() if len(agencies) == 1 and not is_shared else None


def _scale(grade: str) -> str:
    if re.fullmatch(r"A-[123]\+?|[PF]-?[123]\+?", grade):
        return "short"
    return "Moody's" if grade == "Aaa" or grade[-1].isdigit() else "letters"


def check_ratings(sentence: Sentence, indexes: Sequence[SentenceIndex]) -> Iterator[Finding]:
    for rating in read_ratings(sentence):
        context = dict.fromkeys(sentence.terms, 1.0)
        theirs = [
            (each, TermEvidence(index, each.span, index.likeness(context, dict.fromkeys(other.terms, 1.0))))
            for index in indexes
            for other in _rated_sentences(index, rating, context)
            for each in read_ratings(other)
            if _scale(each.grade) == _scale(rating.grade) and (rating.is_threshold or not each.is_threshold)
        ]
        theirs.sort(key=lambda pair: (pair[0].agency != rating.agency, -pair[1].likeness))
        same_agency = [pair for pair in theirs if rating.agency is None or pair[0].agency in (None, rating.agency)]
        if agreeing := [evidence for each, evidence in same_agency if each.grade == rating.grade]:
            yield term_finding(sentence, rating.span, None, "The source gives the same rating.", agreeing[0])
        elif same_agency:
            reason = f"The rating differs: the source says {same_agency[0][0].grade}, not {rating.grade}."
            yield term_finding(sentence, rating.span, "contradicted", reason, same_agency[0][1])
        elif other := next((pair for pair in theirs if pair[0].grade == rating.grade), None):
            reason = f"The agency differs: the source has this rating from {other[0].agency}, not {rating.agency}."
            yield term_finding(sentence, rating.span, "entity", reason, other[1])
        else:
            yield term_finding(sentence, rating.span, "absent", "No source gives this rating.")


def _rated_sentences(index: SentenceIndex, rating: CreditRating, context: dict[str, float]) -> list[Sentence]:
    """Sentences that speak of ratings or have the grade. An agency in a table brings the rows below it."""
    letters = re.sub(r"\W+", " ", rating.grade.lower()).strip()
    cues = [_CUES, [letters]] if len(letters) > 1 else [_CUES]
    found = [each for phrases in cues for each in index.sentences_with(phrases, context, _CANDIDATES, whole_rows=True)]
    agencies = (each.statement for each in found if each.statement.in_table and _AGENCY.match(each.text.strip()))
    below = (each for cell in agencies for each in index.cells_below(cell, _ROWS))
    return list(dict.fromkeys([*found, *below]))
