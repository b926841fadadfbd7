"""What was established about a figure, as a status and one plain sentence."""

from cmlrs.evidence.findings import Status
from cmlrs.evidence.formulas import operand_of
from cmlrs.evidence.ledger import Item
from cmlrs.evidence.outcomes import Outcome, cited_names, where
from cmlrs.evidence.readings import Match, Reading

_LABEL_LENGTH = 70


def figure_outcome(item: Item) -> Outcome:
    support, formula, fault = item.support, item.formula, None
    status: Status
    if item.objection:
        status, reason = "unsupported", item.objection
        reading = support.match.reading if support.match else support.rival
    elif formula:
        assumed = f", at a rate of {formula.assumption} that only the output gives" if formula.assumption else ""
        status, reason, reading = "derived", f"It equals {formula.text}{assumed}.", formula.reading
    elif support.match and not _is_nowhere(item, support.match):
        (status, reason), reading, fault = _matched(item, support.match), support.match.reading, support.fault
    else:
        status, reason, reading, fault = "unsupported", _absent(item), support.rival, "absent"
    span, passage = (item.figure.start, item.figure.end), reading.passage if reading else None
    shown = formula.text if formula and status == "derived" else None
    return Outcome("figure", span, status, reason, passage, item.claim.scope, fault, shown)


def _is_nowhere(item: Item, found: Match) -> bool:
    """A number that merely rounds to it, under another label, does not put it in the source."""
    return item.support.fault == "label" and item.support.is_coincidence and not found.is_exact


def _matched(item: Item, found: Match) -> tuple[Status, str]:
    held, rival = found.reading, item.support.rival
    if item.support.fault is None:
        return "found", f"It is {'given' if found.is_exact else f'rounded from {_shown(held)}'} {where(held.passage)}."
    given = f"The source gives {_shown(held)}"
    match item.support.fault:
        case "section":
            return "found", f"It is {where(held.passage)}: in the section cited, though not on the page."
        case "page":
            return "misplaced", f"It is {where(held.passage)}, and not in the place cited."
        case "document":
            return "misplaced", f"It is {where(held.passage)}, and not in {cited_names(item.claim.scope)}."
        case "period":
            is_same_year = not held.mention.years.isdisjoint(item.mention.years)
            theirs = f"“{_label(held)}”" if is_same_year else _years(held.mention.years)
            ours = "the period stated" if is_same_year else _years(item.mention.years)
            return "misplaced", f"{given} for {theirs}, " + (
                f"and {_shown(rival)} for {ours}." if rival else f"not {ours}."
            )
        case "label" if rival:
            return "misplaced", f"{given} for “{_label(held)}”, and {_shown(rival)} for “{_label(rival)}”."
        case "label":
            return "misplaced", f"{given} for “{_label(held)}”, and not for what the output calls it."
        case "currency":
            return "misplaced", f"{given}, which is in {held.currency} and not {item.figure.currency}."
        case "scale":
            return "unsupported", f"The scale differs: the source gives {_shown(held)}."
        case "sign":
            return (
                "unsupported",
                f"The sign or direction differs: the source gives {_shown(held)} for “{_label(held)}”.",
            )
    return "unsupported", f"{given} only for something else (“{_label(held)}”)."


def _absent(item: Item) -> str:
    figure, rival = item.figure, item.support.rival
    if figure.kind == "code" and figure.text[:2].isalpha() and not _has_check_digit(figure.text):
        return "No source gives this ISIN, and its check digit is wrong."
    if rival:
        return f"No source gives it; the nearest is {_shown(rival)}, for “{_label(rival)}”."
    return "No source gives it" + (", and it does not follow from related figures." if figure.is_quantity else ".")


def _has_check_digit(code: str) -> bool:
    from stdnum import isin

    return isin.calc_check_digit(code[:-1]) == code[-1]


def _shown(reading: Reading) -> str:
    figure = reading.mention.figure
    return " ".join((operand_of(reading).text if figure.is_quantity else figure.text).split())


def _years(years: frozenset[int]) -> str:
    return " and ".join(map(str, sorted(years)))


def _label(reading: Reading) -> str:
    mention = reading.mention
    words = " ".join((mention.wording or mention.statement.lead).split()).strip(" ,.:;(*•-")
    if len(words) > _LABEL_LENGTH:
        words = f"…{words[-_LABEL_LENGTH:].partition(' ')[2]}"
    column = " ".join(mention.statement.column.split())[:_LABEL_LENGTH]
    return f"{words}, {column}" if column and column != words and mention.is_alone else words or "no clear label"
