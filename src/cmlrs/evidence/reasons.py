"""Put what was established about a figure into a finding, with one plain sentence of explanation."""

from cmlrs.documents.document import Page
from cmlrs.evidence.findings import Finding, Kind, Status
from cmlrs.evidence.formulas import operand_of
from cmlrs.evidence.ledger import Item
from cmlrs.evidence.readings import Reading
from cmlrs.evidence.scope import Scope
from cmlrs.evidence.source import QUERY, Source
from cmlrs.evidence.statements import Span

_LABEL_LENGTH = 70


def finding(
    kind: Kind,
    text: str,
    span: Span,
    status: Status,
    reason: str,
    source: Source | None = None,
    match: Span | None = None,
    formula: str | None = None,
    cited_document: str | None = None,
) -> Finding:
    """`match` is the place in `source` that supports it, or comes nearest."""
    page = source.page_at(match[0]) if source and match and source.name != QUERY else None
    return Finding(
        kind,
        text[slice(*span)],
        status,
        *span,
        reason,
        document=source.name if source else None,
        page=page.number if page else None,
        page_label=page.label if page else None,
        passage=source.passage(*match) if source and match else None,
        match=source.written[slice(*match)] if source and match else None,
        formula=formula,
        cited_document=cited_document,
    )


def page_name(page: Page) -> str:
    return (
        f"page {page.number}"
        if page.label in (None, str(page.number))
        else f"page {page.number} (printed as {page.label})"
    )


def where(source: Source, position: int) -> str:
    return (
        f"in {source.name}" if len(source.pages) == 1 else f"on {page_name(source.page_at(position))} of {source.name}"
    )


def cited_names(scope: Scope) -> str:
    return " or ".join(source.name for source in scope.sources)


def figure_finding(item: Item, text: str) -> Finding:
    support, span = item.support, (item.figure.start, item.figure.end)
    if item.formula and not item.objection:
        status, reason, reading = "derived", _derived(item), item.formula.reading
    elif item.objection:
        status, reason, reading = (
            "unsupported",
            item.objection,
            support.match.reading if support.match else support.rival,
        )
    else:
        status, reason, reading = _traced(item)
    source, match = (reading.source, (reading.start, reading.mention.figure.end)) if reading else (None, None)
    is_foreign = status == "misplaced" and support.fault == "document"
    formula = item.formula.text if item.formula else None
    return finding(
        "figure",
        text,
        span,
        status,
        reason,
        source,
        match,
        formula,
        cited_names(item.claim.scope) if is_foreign else None,
    )


def _derived(item: Item) -> str:
    assert item.formula is not None
    if item.formula.assumption:
        return f"It equals {item.formula.text}, at a rate of {item.formula.assumption} that only the output gives."
    return f"It equals {item.formula.text}."


def _traced(item: Item) -> tuple[Status, str, Reading | None]:
    fault, found, rival, *_ = item.support
    if found is None:
        return "unsupported", _absent(item), rival
    held = found.reading
    place, given = where(held.source, held.start), _shown(held)
    instead = f"; for what the output describes it gives {_shown(rival)}" if rival else ""
    match fault:
        case None:
            return "found", f"It is {'given' if found.is_exact else f'rounded from {given}'} {place}.", held
        case "page":
            return "misplaced", f"It is {place}, and not in the place cited.", held
        case "document":
            return "misplaced", f"It is {place}, and not in {cited_names(item.claim.scope)}.", held
        case "period" if not held.mention.years.isdisjoint(item.mention.years):
            return "misplaced", f"The source gives {given} for another date (“{_label(held)}”){instead}.", held
        case "period":
            return (
                "misplaced",
                f"The source gives {given} for {_years(held.mention.years)}, not {_years(item.claim.mention.years)}{instead}.",
                held,
            )
        case "currency":
            return "misplaced", f"The source gives {given} in {held.currency}, not {item.figure.currency}.", held
        case "label" if found.is_exact or not item.support.is_coincidence:
            return "misplaced", f"The source gives {given} for “{_label(held)}”{instead}.", held
        case "label":
            return "unsupported", _absent(item), rival
        case "scale":
            return "unsupported", f"The scale differs: the source gives {given}.", held
        case "sign":
            return "unsupported", f"The sign or direction differs: the source gives {given} for “{_label(held)}”.", held
    return "unsupported", f"The source has {given} only for something else (“{_label(held)}”).", held


def _absent(item: Item) -> str:
    figure, rival = item.figure, item.support.rival
    if figure.kind == "code" and figure.text[:2].isalpha() and not is_valid_isin(figure.text):
        return "No source gives this ISIN, and its check digit is wrong."
    nearest = f"; the nearest is {_shown(rival)}, for “{_label(rival)}”" if rival else ""
    derivable = ", and it does not follow from related figures" if figure.is_quantity and not rival else ""
    return f"No source gives it{derivable}{nearest}."


def is_valid_isin(code: str) -> bool:
    from stdnum import isin

    return bool(isin.calc_check_digit(code[:-1]) == code[-1])


def _shown(reading: Reading) -> str:
    figure = reading.mention.figure
    text = operand_of(reading).text if figure.is_quantity else figure.text
    return " ".join(text.split())


def _years(years: frozenset[int]) -> str:
    return " and ".join(map(str, sorted(years)))


def _label(reading: Reading) -> str:
    statement = reading.mention.statement
    words = " ".join((reading.mention.wording or statement.lead).split()).strip(" ,.:;(*")
    if len(words) > _LABEL_LENGTH:
        words = f"{words[:_LABEL_LENGTH].rpartition(' ')[0]}…"
    column = " ".join(statement.column.split())[:_LABEL_LENGTH]
    return (
        f"{words}, {column}" if column and column != words and reading.mention.is_alone else words or "no clear label"
    )
