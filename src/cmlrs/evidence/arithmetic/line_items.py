"""The line items that standard measures are made of, and the rows in which filings print them."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from cmlrs.evidence.facts.fact import Fact, column_terms
from cmlrs.evidence.facts.source_facts import SourceFacts
from cmlrs.evidence.parse.words import fold, without_riders

_STOCK = r"(?:\w+ ){0,4}(?:stock|shares)"
_PLANT = r"(?:property|premises|fixed assets)(?: plant)?(?: and)?(?: equipment)?(?: and \w+(?: \w+)?)?"
_EARNED = r"(?:income|earnings|profit|loss)(?: loss| income)?"
_CASH = r"cash(?: and)?(?: cash)?(?: equivalents| investments)?"

# A row that shows which statement a table is.
_STATEMENTS = {
    "income": r".*before .*tax.*",
    "balance": r"total (?:current )?(?:assets|liabilities)",
    "cash flow": r".*(?:investing|financing) activities",
}
# Each line item with its statement, and a pattern for its whole label, in lower case and without punctuation.
LINE_ITEMS = {
    "total revenue": (
        "income",
        r"(?:total )?(?:net |operating )?(?:revenues?|sales)(?: net.*| to customers| and other.*)?",
    ),
    "total cost of sales": (
        "income",
        r"(?:total )?costs? of (?:net )?(?:sales|revenues?|(?:goods|products) sold).*|merchandise costs",
    ),
    "gross profit": ("income", r"(?:total )?gross (?:profit|margin)"),
    "total operating expenses": ("income", r"total (?:operating (?:costs and )?)?expenses"),
    "operating income": ("income", rf"(?:total )?(?:operating {_EARNED}|{_EARNED} from operations)"),
    "interest expense": (
        "income",
        r"(?:total )?interest(?: and debt)? expense(?: net.*)?|finance costs|interest and other borrowing costs",
    ),
    "income before income taxes": ("income", rf"(?:{_EARNED} .*)?before .*tax(?:es)?\b.*|pre ?tax {_EARNED}"),
    "income tax expense": (
        "income",
        r"(?:provision|benefit).* for (?:income )?taxes.*|income tax(?:es)?(?: expense| provision| benefit)*",
    ),
    "net income": ("income", rf"(?:consolidated )?net {_EARNED}"),
    "net income attributable": ("income", rf"net {_EARNED} (?:attributable|available) to (?!non|redeem).*"),
    "cash and cash equivalents": ("balance", rf"(?:total )?{_CASH}"),
    "short-term investments": (
        "balance",
        r"short term (?:\w+ ){0,3}(?:investments|securities)|(?:marketable|available for sale) securities",
    ),
    "accounts receivable, net": ("balance", r"(?:trade )?(?:accounts )?receivables?(?: trade)?(?: net)?"),
    "inventories": ("balance", r"(?:total |merchandise )?inventor(?:y|ies)(?: net)?"),
    "accounts payable": ("balance", r"(?:trade )?(?:accounts payable|payables)(?: trade)?"),
    "property and equipment, net": ("balance", rf"(?:net |total ){_PLANT}(?: net)?|{_PLANT}(?: net)?"),
    "total current assets": ("balance", r"total current assets"),
    "total current liabilities": ("balance", r"total current liabilities"),
    "total assets": ("balance", r"total assets"),
    "total liabilities": ("balance", r"total liabilities"),
    "total stockholders equity": ("balance", r"total (?!liab)(?:\w+ ){0,5}equity(?: deficit| attributable.*)?"),
    "total debt": (
        "",
        r"total (?:carrying value of |outstanding |principal (?:of )?)?(?:debt|borrowings)(?: out\w+)?",
    ),
    "net cash provided by operating activities": ("cash flow", r"(?:(?:net|total|cash) .*)?operating activities"),
    "depreciation and amortization": (
        "cash flow",
        r"depreciation (?:depletion )?(?:and )?(?:amortization|depletion).*",
    ),
    "depreciation": ("cash flow", r"depreciation(?: expense| of .*)?"),
    "amortization": ("cash flow", r"amortization(?: expense| of (?:\w+ )?intangible.*)?"),
    "capital expenditures": (
        "cash flow",
        rf"capital expenditures?(?: net)?|(?:purchases?|additions|payments|expenditures|acquisitions?) .*{_PLANT}.*",
    ),
    "dividends paid": (
        "cash flow",
        r"(?!.*(?:controlling|declared|per share))"
        r"(?:payments? (?:of|for) )?(?:cash |common stock )?dividends?(?: paid| payments| and| to| on|\Z).*",
    ),
    "repurchases of common stock": (
        "cash flow",
        rf"(?:re)?purchases? of {_STOCK}.*|{_STOCK} (?:repurchased|acquired|repurchases)|share repurchases",
    ),
}
# The rows of a balance sheet that add up to each of these.
BALANCES = {
    "liquid": rf"{_CASH}|{LINE_ITEMS['short-term investments'][1]}",
    "invested": rf"{_CASH}|(?:(?:short|long) term |non ?current )?"
    r"(?:marketable |debt |available for sale )?(?:investments|securities)",
    "debt": r"(?!total|.*(?:securities|receivable|issuance|interest))(?:.* )?"
    r"(?:debt|borrowings|commercial paper|notes payable|senior notes|term loans?|credit facility|line of credit)\b.*",
}
_ASIDE = re.compile(r"\((?:notes? [^()]*|\w|[^()]{16,})\)|\[\w{1,2}\]|\d")
_FEWEST_ROWS = 10  # of a whole statement
_MERE_PART = 4  # times smaller, for a second row of one label to be a part of the first
_MOST_ROWS = 12


def rows_of(item: str, facts: SourceFacts) -> list[Fact]:
    """The cells of the rows that bear a line item's label, the largest first. Its own statement's come alone."""
    statement, pattern = LINE_ITEMS[item]
    tables = _tables_of(statement, facts)
    numbers = _numbered(pattern, facts)
    own = [number for number in numbers if facts.rows[number].table in tables]
    rows = [list(_amounts(number, facts)) for number in (own or numbers)[:_MOST_ROWS]]
    sizes = [max((abs(cell.value) for cell in cells), default=0) for cells in rows]
    ranked = sorted(zip(sizes, rows, strict=True), key=lambda each: -each[0])
    return [cell for size, cells in ranked if size * _MERE_PART > max(sizes) or not own for cell in cells]


def has_statement(item: str, facts: SourceFacts) -> bool:
    """Whether the source prints the statement that a line item belongs in."""
    return bool(_tables_of(LINE_ITEMS[item][0], facts))


def _tables_of(statement: str, facts: SourceFacts) -> set[int]:
    rows = facts.rows
    marks = _numbered(_STATEMENTS[statement], facts) if statement else []
    around = ((rows[at].table, rows[max(at - _FEWEST_ROWS, 0) : at + _FEWEST_ROWS]) for at in marks)
    return {table for table, near in around if sum(row.table == table for row in near) >= _FEWEST_ROWS}


def is_part_of(balance: str, fact: Fact) -> bool:
    return fact.is_cell and _compiled(BALANCES[balance]).fullmatch(_plain(fact.statement.row)) is not None


def _numbered(pattern: str, facts: SourceFacts) -> list[int]:
    if pattern not in facts.rows_by_pattern:
        matches = _compiled(pattern).fullmatch
        facts.rows_by_pattern[pattern] = [at for at, row in enumerate(facts.rows) if matches(_plain(row.written))]
    return facts.rows_by_pattern[pattern]


def _amounts(number: int, facts: SourceFacts) -> Iterator[Fact]:
    """Of a table with a column for each segment, only the total."""
    cells = [
        each
        for each in facts.in_row(facts.rows[number].start)
        if each.is_cell and each.kinds[0] in ("amount", "number") and not each.is_change and each.figure.value
    ]
    wholes = [each for each in cells if not column_terms(each.statement.column) - {"total"}]
    return iter(wholes or cells)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@lru_cache(maxsize=8192)
def _plain(label: str) -> str:
    return " ".join(fold(_ASIDE.sub(" ", without_riders(label)).replace("&", "and")).split())
