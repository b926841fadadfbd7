"""Made-up bond prospectuses of a set size, and the debt-terms record that a good model would draw from one."""

import json
import random
import re

SIZE = 24_000  # bytes
LAST_LINE = "The trustee makes no representation as to this document."

_CLAUSES = (
    "Our {unit} business earned ${a:,}.{d} million in {year}, up {p}% on the year, as demand from {buyers} rose.",
    "As of December 31, {year}, our subsidiaries had ${a:,} million of liabilities, which rank ahead of the notes.",
    "We depend on a small number of {buyers}, and the loss of any of them could harm our {unit} business materially.",
    "The indenture does not limit the amount of unsecured debt that we or our {unit} subsidiaries may incur in future.",
    "A rise of {d}5 basis points in interest rates would have added ${p} million to our interest expense in {year}.",
    "Holders should not rely on the “{unit}” forecasts, which rest on assumptions about {buyers} that may prove wrong.",
    "There is no established market for the notes, and the underwriters may stop making one without notice.",
)
_UNITS = ("freight", "storage", "packaging", "marine", "leasing", "cold chain")
_BUYERS = ("retailers", "utilities", "manufacturers", "hospitals", "growers")


def prospectus(number):
    draw = random.Random(number)
    terms = {
        "Issuer": f"Harrowgate Number {number} Holdings Inc.",
        "Instrument type": "Senior unsecured notes",
        "Principal amount": f"${draw.randrange(200, 2000, 25):,},000,000",
        "Currency": "U.S. dollars",
        "Coupon": f"{draw.randrange(24, 72) / 8:.3f}% per annum, payable semi-annually in arrears",
        "Maturity": f"March {draw.randint(1, 28)}, {draw.randint(2031, 2045)}",
        "Call schedule": f"Redeemable at the treasury rate plus {draw.randrange(15, 55, 5)} basis points, then at 100%",
        "Change of control": "Holders may require us to repurchase the notes at 101% of their principal amount",
        "Incurrence covenants": f"Secured debt may not exceed {draw.randint(10, 20)}% of consolidated tangible assets",
        "Ranking": "The notes rank equally with all of our other senior unsecured debt",
        "Governing law": "The laws of the State of New York",
    }
    parts = ["PROSPECTUS SUPPLEMENT", *(f"{name}: {value}" for name, value in terms.items())]
    size = sum(len(part) + 2 for part in [*parts, LAST_LINE])
    while size < SIZE:
        parts.append(_table(draw) if len(parts) % 8 == 0 else " ".join(_clause(draw) for _ in range(4)))
        size += len(parts[-1].encode()) + 2
    return "\n\n".join([*parts, LAST_LINE])


def _clause(draw):
    figures = {"a": draw.randint(10, 9000), "d": draw.randint(1, 9), "p": draw.randint(11, 250) / 10}
    words = {"unit": draw.choice(_UNITS), "buyers": draw.choice(_BUYERS), "year": draw.randint(2019, 2026)}
    return draw.choice(_CLAUSES).format(**figures, **words)


def _table(draw):
    rows = (f"{unit.title():<16}" + "".join(f"{draw.randint(90, 9000):>10,}" for _ in range(3)) for unit in _UNITS)
    return "\n".join([f"{'($ in millions)':<16}{2026:>10}{2025:>10}{2024:>10}", *rows])


def record(message, schema):
    """Each term with its quotation and page, so that the evidence check has its usual work to do."""
    start = message.index("PROSPECTUS SUPPLEMENT")
    terms = {_plain(name): value for name, value in re.findall(r"^(.+?): (.+)$", message[start : start + 1000], re.M)}
    return json.dumps({name: _entry(terms.get(_plain(name))) for name in schema["properties"]})


def _plain(name):
    return name.lower().replace(" ", "_")


def _entry(value):
    return {"value": value or "not stated", "quote": value or "", "citation": "p. 1" if value else ""}
