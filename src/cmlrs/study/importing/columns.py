"""The columns of the tables that can be imported, and the reading of their cells."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from operator import itemgetter

from cmlrs.scoring.rubric import CODES, EQUAL, SCALE, Weights
from cmlrs.stats.weights.dimensions import dimension_headings
from cmlrs.tables.cells import fold, parse_number
from cmlrs.tables.table import Layout, Row, Table, refuse, shown

REASONS = tuple(f"{code}_reason" for code in CODES)
MAX_REPEAT = 1000

_SCORES = {str(score): score for score in SCALE}
_SCORE_CELLS = itemgetter(*CODES)
_PERSON = dict.fromkeys(("person", "people", "human"), True) | dict.fromkeys(("model", "judge", "llm"), False)
_SHARE = re.compile(r"\d{1,400}(?:\.\d{1,400}|/[1-9]\d{0,400})?", re.ASCII)
_NAMES = {
    "item": ("item id", "item name", "document", "doc id", "file", "file name"),
    "system": ("system name", "model"),
    "workflow": ("workflow id",),
}


class RowError(Exception):
    """What is wrong with one row or file, and the remedy. Whoever catches it knows the place."""


def each_row(table: Table, read: Callable[[Row], object]) -> None:
    """Read every row, and only then refuse the table, so that all its problems are named together."""
    problems = []
    for row in table.rows:
        try:
            read(row)
        except RowError as error:
            problems.append(table.error(row, *error.args))
    refuse(problems)


@cache
def ratings_layout(*required: str) -> Layout:
    """The seven scores, and the columns that must stand beside them."""
    aliases = _NAMES | dimension_headings()
    aliases |= {
        "rater": ("rater name", "judge", "reviewer", "annotator"),
        "rater_type": ("rater kind",),
        "decision": ("accepted", "accept", "approved", "outcome"),
        "comment": ("comments", "notes", "note", "reason"),
    }
    for code, reason in zip(CODES, REASONS, strict=True):
        names = (code, *aliases[code])
        aliases[reason] = tuple(f"{name} {word}" for name in names for word in ("reason", "justification"))
    others = ("workflow", "item", "system", "repeat", "rater", "rater_type", "rating_repeat", *REASONS, "comment")
    others += ("weights",)
    name = {"code": "blind ratings", "decision": "decisions"}.get(required[0], "ratings")
    return Layout(name, (*required, *CODES), tuple(column for column in others if column not in required), aliases)


def outputs_layout() -> Layout:
    """Scores are looked for too, so that a table of ratings that lacks a column does not pass for outputs."""
    aliases = _NAMES | dimension_headings()
    aliases["output"] = ("output text", "response", "completion", "prediction", "model answer", "answer", "text")
    aliases["item"] += ("id",)  # In ratings, with no study to check it against, this could be a row's number.
    return Layout("outputs", ("item", "output"), ("workflow", "system", "repeat", *CODES), aliases)


def read_scores(row: Row) -> tuple[int, ...] | None:
    """Seven scores, or `None` where the row has not been rated at all."""
    try:
        return tuple(map(_SCORES.__getitem__, _SCORE_CELLS(row.cells)))
    except KeyError:
        texts = [row.get(code) for code in CODES]
    if not any(texts):
        return None
    if blank := [code for code, text in zip(CODES, texts, strict=True) if not text]:
        raise RowError(f"the rating lacks {', '.join(blank)}", "Give all seven scores, or clear them all.")
    return tuple(_score(code, text) for code, text in zip(CODES, texts, strict=True))


@cache
def _score(code: str, text: str) -> int:
    number = None if "/" in text else parse_number(text)
    if number is None or number not in SCALE:
        raise RowError(f"{code} is {shown(text)}", "A score is a whole number from 0 to 5.")
    return int(number)


def read_reasons(row: Row) -> tuple[str, ...]:
    """Seven reasons, or none. A comment on the whole rating stands for each reason that is not given."""
    comment = row.get("comment")
    reasons = tuple(row.get(column) or comment for column in REASONS)
    return reasons if any(reasons) else ()


def read_repeat(row: Row, column: str) -> int:
    if not (text := row.get(column)):
        return 1
    number = parse_number(text)
    if number is None or number.denominator != 1 or not 1 <= number <= MAX_REPEAT:
        raise RowError(f"{column} is {shown(text)}", f"Count repeats from 1, up to {MAX_REPEAT}.")
    return int(number)


@cache
def parse_weights(text: str) -> Weights:
    """As `cmlrs export` writes them: `equal`, or seven exact fractions."""
    if fold(text) == "equal":
        return EQUAL
    parts = text.split()
    if len(parts) != len(CODES) or not all(map(_SHARE.fullmatch, parts)) or sum(map(Fraction, parts)) != 1:
        raise RowError(
            f"weights is {shown(text)}", "Write equal, or seven numbers that add up to 1, with spaces between."
        )
    return tuple(map(Fraction, parts))


def read_is_person(row: Row) -> bool | None:
    if not (text := row.get("rater_type")):
        return None
    if fold(text) not in _PERSON:
        raise RowError(f"rater_type is {shown(text)}", "Write person or model.")
    return _PERSON[fold(text)]


def read_name(row: Row, column: str, default: str | None = None) -> str:
    if name := row.get(column) or (default or "").strip():
        return name
    raise RowError(f"the row has no {column}", "Fill it in on every row, and delete any row of totals.")
