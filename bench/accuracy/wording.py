"""Write facts as an analyst might: other words, other units, rounded, in prose, a list or a table."""

import re
from decimal import ROUND_HALF_UP, Decimal

from bench.accuracy.facts import MONTHS

CODES = {"$": "USD", "€": "EUR", "£": "GBP"}
_UNITS = {10**9: (" billion", "bn", "B"), 10**6: (" million", "m", "M", "mm"), 10**3: (" thousand", "k")}
_REWORDINGS = {
    "revenues": "sales", "revenue": "turnover", "net sales": "revenue", "net income": "net profit",
    "income from operations": "operating profit", "operating income": "EBIT", "research and development": "R&D",
    "selling, general and administrative": "SG&A", "cash and cash equivalents": "cash",
    "stockholders’": "shareholders'",
    "property and equipment": "fixed assets", "accounts receivable": "receivables",
    "accounts payable": "trade payables",
    "expenses": "costs", "inventories": "inventory", "provision for income taxes": "tax charge", "total ": "",
    "approximately": "about", "purchase": "buy", "indebtedness": "debt", " our ": " its ", "we ": "the company ",
    "aggregate ": "", "pursuant to": "under", "in connection with": "for", "obligations": "commitments",
}  # fmt: skip
_TEMPLATES = (
    "{label} was {figure} in {year}{cite}.",
    "In {year}, the company reported {label} of {figure}{cite}.",
    "- **{label} (FY{year}):** {figure}{cite}",
    "For {year}, {label} came to {figure}{cite}.",
    "The group closed {year} with {figure} of {label}{cite}.",
    "{label} stood at {figure}{cite}.",
    "| Metric | {year} | Source |\n|---|---|---|\n| {label} | {figure} | {cite} |",
)


def reword(words, random):
    for theirs, ours in _REWORDINGS.items():
        if random.random() < 0.5:
            words = re.sub(rf"(?i)\b{theirs}(?!\w(?<! .))", ours, words)
    return words


def thin(words, random):
    """Leave out a word here and there, as a note-taker does."""
    kept = words.split()
    return " ".join(word for place, word in enumerate(kept) if place >= len(kept) - 3 or random.random() > 0.15)


def money(value, step, symbol, random):
    """The currency, the digits and the scale word, to three digits or more."""
    size = next((size for size in _UNITS if value >= size), 1)
    if size == 10**3 or random.random() < 0.15:
        size = 1 if step <= 1000 else max(size // 1000, 10**6)
    number = value / size
    decimals = max(-(step / size).normalize().as_tuple().exponent, 0)
    if size > 1 and random.random() < 0.6:
        decimals = min(decimals, max(3 - len(str(int(number))), random.choice((0, 1))))
    digits = f"{number.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP):,}"
    currency = random.choice((symbol, symbol, symbol, f"{CODES[symbol]} "))
    return currency, digits, random.choice(_UNITS[size]) if size > 1 else ""


def day(value, random):
    year, month, number = value
    name = MONTHS[month - 1]
    return random.choice(
        (
            f"{name} {number}, {year}",
            f"{number} {name} {year}",
            f"{number} {name[:3]} {year}",
            f"{year}-{month:02}-{number:02}",
        )
    )


def citation(page, random):
    return random.choice(("", "", f" (p. {page})", f" [page {page}]"))


def template(cell, random, dated=False):
    """A statement of a table's figure, with `{figure}` and `{cite}` left to fill."""
    chosen = random.choice([each for each in _TEMPLATES if "{year}" in each or not dated])
    label = reword(cell.label.lower(), random)
    text = chosen.replace("{label}", label).replace("{year}", str(cell.year))
    return text[0].upper() + text[1:]
