"""The unit and scale of a figure that a draft prints bare."""

import re

from cmlrs.evidence.facts.cell_units import COUNTS, PER_UNIT
from cmlrs.evidence.facts.fact import Fact
from cmlrs.evidence.parse.figures import Figure
from cmlrs.evidence.parse.units import declared_units
from cmlrs.evidence.parse.words import terms

_AFTER = re.compile(
    r" ?\((?:in |\$ ?in |USD )?(?:thousands|millions|billions)(?: of (?:US ?)?(?:dollars|USD))?\)"
    r"| in (?:thousands|millions)\b"
)


def in_draft(fact: Fact, text: str) -> Fact:
    """A draft's figure with the units of its column, its row, or the note just after it."""
    figure, units = fact.figure, fact.statement.units
    if figure.kind not in ("amount", "number") or figure.scale:
        return fact
    if note := _AFTER.match(text, figure.end):
        scale = declared_units(note[0]).scale or 1.0
        # "$1,469,502,000 (in thousands)" has been multiplied out already.
        return (
            fact
            if figure.text.endswith(",000") and figure.printed >= 1e6
            else fact._replace(figure=_scaled(figure, scale))
        )
    if not fact.is_cell:
        return fact
    if units.percent and figure.kind == "number":
        return fact._replace(figure=figure._replace(kind="percent"))
    is_per_unit = not PER_UNIT.isdisjoint(fact.name | terms(fact.statement.column))
    is_declared = units.scale or declared_units(f"{fact.statement.row} {fact.statement.column}").currency
    if units.currency and is_declared and figure.kind == "number" and not is_per_unit and COUNTS.isdisjoint(fact.name):
        figure = figure._replace(kind="amount", currency=units.currency)
    is_scaled = units.scale and not is_per_unit and (COUNTS.isdisjoint(fact.name) or not units.currency)
    return fact._replace(figure=_scaled(figure, units.scale or 1.0) if is_scaled else figure)


def _scaled(figure: Figure, scale: float) -> Figure:
    return figure._replace(value=figure.value * scale, step=figure.step * scale, scale=scale)
