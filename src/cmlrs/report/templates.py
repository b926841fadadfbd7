"""The HTML templates in `report/templates/`, and how they write numbers."""

from fractions import Fraction
from functools import cache
from typing import Any, SupportsFloat

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cmlrs import __version__, content
from cmlrs.report import markup

FOLDER = content.ROOT / "report"
MISSING = "–"


def fixed(value: SupportsFloat | None, places: int = 2) -> str:
    """A number rounded from its exact value, halves away from zero. What is missing never reads as zero."""
    if value is None:
        return MISSING
    numerator, denominator = (value if isinstance(value, Fraction) else float(value)).as_integer_ratio()
    units = (2 * abs(numerator) * 10**places + denominator) // (2 * denominator)
    return f"{'−' if numerator < 0 and units else ''}{units / 10**places:,.{places}f}"


def percent(share: SupportsFloat | None) -> str:
    """Only none reads as 0%, and only all as 100%."""
    if share is None:
        return MISSING
    value = float(share)
    return "<1%" if 0 < value < 0.01 else ">99%" if 0.99 < value < 1 else f"{fixed(value * 100, 0)}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Any) -> str:
    *rest, last = list(names) or ["none"]
    return f"{', '.join(rest)} and {last}" if rest else str(last)


def environment(folder: str, **options: Any) -> Environment:
    loader = FileSystemLoader(FOLDER / folder)
    made = Environment(loader=loader, undefined=StrictUndefined, auto_reload=False, **options)
    made.filters.update(fixed=fixed, percent=percent, counted=counted, listed=listed)
    made.filters.update(markdown=markup.render, passage=markup.passage)
    made.globals.update(version=__version__)
    return made


@cache
def html() -> Environment:
    return environment("templates", autoescape=True, trim_blocks=True, lstrip_blocks=True)
