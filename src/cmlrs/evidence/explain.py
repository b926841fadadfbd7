"""Put a decision on a figure into words. A reason says first what is wrong, and corrects only from what it shows."""

from cmlrs.evidence.arithmetic import values
from cmlrs.evidence.arithmetic.values import Value
from cmlrs.evidence.decide import Decision
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.gathering import Evidence
from cmlrs.evidence.outcomes import Outcome, cited_names, where
from cmlrs.evidence.parse.figures import DAYS, Figure
from cmlrs.evidence.parse.periods import NO_PERIOD
from cmlrs.evidence.parse.units import SCALE_WORDS
from cmlrs.evidence.source import Passage
from cmlrs.wording import listed

_LONGEST_LABEL = 90  # characters
_WORDS_BEFORE, _WORDS_AFTER = 10, 6


def figure_outcome(evidence: Evidence, fault: str | None) -> Outcome:
    """`fault` is what the figure's citation has to answer for."""
    decision, stated = evidence.decision, evidence.claim.fact
    reason = _reason(evidence, decision, fault)
    if evidence.carried:
        reason += (
            f" The slip is carried into {listed(dict.fromkeys(figure.text for figure in evidence.carried))} below."
        )
    formula = decision.value.text if decision.value and decision.cause is None else None
    return Outcome(
        "figure", stated.span, decision.cause, reason, _passage(decision.shown), evidence.claim.scope, fault, formula
    )


def _passage(fact: Fact | None) -> Passage | None:
    return Passage(fact.source, fact.span) if fact and fact.source else None


def _reason(evidence: Evidence, decision: Decision, fault: str | None) -> str:
    cause, shown, match, value = decision
    figure = evidence.figure
    if value and value is evidence.against_base and shown:
        return f"{value.text} comes to {_like(value, figure)}. The source gives {_described(shown)}."
    if value and cause == "unclear" and shown:
        return f"It equals {value.text}, but nothing shows that this is meant. The source gives {_described(shown)}."
    if value:
        return _of_result(evidence, cause, value)
    if cause == "direction" and shown is None and (start := evidence.claim.fact.start):
        way = "rise" if figure.value > start.value else "fall"
        return f"The direction is wrong. From {start.text} to {figure.text} is a {way}."
    if cause == "own-rate":
        return "No source gives this exchange rate."
    if cause in ("absent", "not-recomputed") or shown is None:
        wrong = (
            "No source gives it"
            + " for anything like this" * any(each.same and each.same.has_scale for each in evidence.matches)
            + (", and it could not be recomputed from them" if cause == "not-recomputed" else "")
        )
        return f"{wrong}{_bad_check_digit(figure)}." + (f" The closest label has {_described(shown)}." if shown else "")
    if cause is None:
        return f"The source gives {_described(shown)}."
    if cause == "place" and (passage := _passage(shown)):
        cited = cited_names(evidence.claim.scope) if fault == "document" else "the place cited"
        return f"It is {where(passage)}, and not in {cited}."
    if cause == "unclear":
        if evidence.stranger:
            return f"No source names {evidence.stranger}. The source gives {_described(shown)}."
        if match and match.conflict:
            return f"It names no period, and this is not the latest: the source gives {_described(shown)}."
        if match and match.same and match.same.is_other_scale:
            return f"The scale may be wrong: the source seems to give {_described(shown)}."
        if match and match.same and match.same.omitted:
            return f"It gives no scale. The source gives {_described(shown)}."
        return f"Nothing shows that it is the same thing as the source's {_described(shown)}."
    if cause == "line-item" and match:
        right = f" It gives {_described(shown)}." if shown is not match.fact else ""
        return f"The source has this value for something else: “{_label(match.fact)}”.{right}"
    if match and (conflict := match.conflict):
        rival = evidence.rival.fact if evidence.rival and conflict.cause in ("entity", "qualifier") else None
        is_shown = (
            rival
            and rival.source is shown.source
            and rival.statement.line == shown.statement.line
            and (rival.is_cell or rival.statement == shown.statement)
        )
        return _of_conflict(
            evidence.claim.fact, shown, conflict.cause, conflict.detail, rival if is_shown else conflict.instead
        )
    wrong = {"last-digit": "The last digit is wrong", "scale": "The scale is wrong"}.get(
        cause, "The source says otherwise"
    )
    return (
        f"{wrong}{_bad_check_digit(figure)}: it gives {_described(shown)}."
        if cause == "contradicted"
        else f"{wrong}: the source gives {_described(shown)}."
    )


def _of_conflict(stated: Fact, shown: Fact, cause: str, detail: str, instead: Fact | None) -> str:
    if cause == "direction":
        actual = "fell" if stated.direction > 0 else "rose"
        start = (
            f", from {_amount(instead)} in {instead.period} to {_amount(shown)}"
            if instead
            else f": the source gives {_described(shown)}"
        )
        return f"The direction is wrong. It {actual}{start}."
    if cause == "period":
        right = (
            f" For {instead.period} the same {_line(shown)} gives {_amount(instead)}."
            if instead and instead.period != NO_PERIOD
            else ""
        )
        return f"The period is wrong: the source gives {_amount(shown)} for {detail}.{right}"
    wrong = {
        "scale": "The scale is wrong",
        "sign": "The sign is wrong",
        "currency": f"The currency is {detail}",
        "entity": f"It belongs to {detail}",
        "qualifier": f"It applies {detail}"
        if detail.startswith(("after", "before"))
        else f"It is the {detail} figure"
        if " " not in detail
        else f"It is the figure {detail}",
    }[cause]
    right = f" The same {_line(shown)} gives {_described(instead)}." if instead else ""
    return f"{wrong}: the source gives {_described(shown)}.{right}"


def _of_result(evidence: Evidence, cause: str | None, value: Value) -> str:
    result = f"{value.text} comes to {_like(value, evidence.figure)}"
    if cause is None:
        return f"It is {value.text}."
    if cause == "operand" and evidence.bad_operand:
        return f"It is worked out from {evidence.bad_operand.text}, which the sources do not support."
    if cause == "own-rate":
        return f"It rests on an exchange rate of {value.own_rate} that only the output gives."
    wrong = {
        "last-digit": "The last digit is wrong",
        "arithmetic": "The arithmetic is wrong",
        "direction": "It fell" if value.number < 0 else "It rose",
        "sign": "The sign is wrong",
    }.get(cause, "The source's figures give another result")
    return f"{wrong}: {result}."


def _like(value: Value, figure: Figure) -> str:
    """A value in a figure's unit and precision."""
    number = next(iter(value.as_kind(figure)), value.number)
    scale = figure.scale or 1.0
    if figure.kind in ("amount", "number") and scale == 1 and abs(number) > 999 * abs(figure.value) > 0:
        scale = 1e6 if abs(number) >= 1e6 else 1.0
    decimals = len(f"{figure.step / (figure.scale or 1):.8f}".rstrip("0").partition(".")[2])
    decimals += abs(abs(number) - abs(figure.value)) < 10 * figure.step  # to show a slip in the last digit
    unit = {"percent": " basis points" if figure.scale else "%", "multiple": "x"}.get(figure.kind, "")
    unit = unit or next((f" {name}s" for name, days in DAYS.items() if figure.kind == "duration" and days == scale), "")
    return f"{number / scale:,.{decimals}f}{unit or ' ' + SCALE_WORDS.get(scale, '')}".rstrip()


def _amount(fact: Fact) -> str:
    return values.of_fact(fact).text if fact.figure.is_quantity else fact.figure.text


def _line(fact: Fact) -> str:
    return "row" if fact.statement.in_table else "sentence"


def _label(fact: Fact) -> str:
    statement = fact.statement
    if not fact.is_cell:
        return _words_around(fact)
    words = " > ".join(dict.fromkeys(filter(None, (statement.lead.rstrip(":"), statement.row))))
    if statement.column and fact.period == NO_PERIOD:
        words = f"{words}, {statement.column}".lstrip(", ")
    words = " ".join(words.split()).strip(" ,.:;(")
    return words if len(words) <= _LONGEST_LABEL else "…" + words[-_LONGEST_LABEL:].partition(" ")[2]


def _words_around(fact: Fact) -> str:
    """The source's own words on each side of a figure, with its row's label if they are in a table."""
    text, statement, (start, end) = fact.source.text if fact.source else "", fact.statement, fact.span
    before, after = text[statement.start : start].split(" "), text[end : statement.end].rstrip(" .;,\n").split(" ")
    opening, closing = "…" * (len(before) > _WORDS_BEFORE), "…" * (len(after) > _WORDS_AFTER)
    words = " ".join(before[-_WORDS_BEFORE:]) + fact.figure.text + " ".join(after[:_WORDS_AFTER]).rstrip(",;")
    row = f"{statement.row}: " if statement.row else ""
    return row + opening + " ".join(words.split()).lstrip("#• ") + closing


def _described(fact: Fact) -> str:
    label, period = _label(fact), str(fact.period) if fact.figure.is_quantity and not fact.period.is_assumed else ""
    named = f" {'for' if fact.is_cell else 'in'} “{label}”" if label not in ("", fact.figure.text) else ""
    return _amount(fact) + named + (f" ({period})" if period else "")


def _bad_check_digit(figure: Figure) -> str:
    if figure.kind != "code":
        return ""
    from stdnum import cusip, isin

    code = figure.text.replace(" ", "")
    return "" if (isin if len(code) == 12 else cusip).is_valid(code) else ", and its check digit is wrong"
