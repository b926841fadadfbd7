"""The standard measures, as data.

A formula is written as in Python. A quoted label is a row of the source, and a bare name is another entry here.
`average(x)` is the mean of a balance and the one a year before, and `rise(x)` their difference. `optional(x)` may be
absent. `balances(x)` adds up rows of the balance sheet. `line_items` says how filings label each of these rows.
"""

from typing import NamedTuple


class Measure(NamedTuple):
    words: str  # a pattern for how a draft names it, in lower case; empty for one that is only a part of others
    kind: str
    formulas: tuple[str, ...]  # the definitions in common use


def _measure(words: str, kind: str, *formulas: str) -> Measure:
    return Measure(words, kind, formulas)


# The first entry whose words a draft uses is the one meant, so the more specific come first.
MEASURES = {
    # Margins and returns
    "gross_margin": _measure(r"gross (?:profit )?margin", "percent", "gross_profit / revenue"),
    "ebitda_margin": _measure(r"ebitda (?:% )?margin", "percent", "ebitda / revenue"),
    "fcf_margin": _measure(r"(?:fcf|free cash ?flow) margin", "percent", "fcf / revenue"),
    "cash_conversion": _measure(
        r"(?:fcf|cash ?flow|cash) conversion(?! cycle)", "percent", "fcf / net_income", "fcf / ebitda"
    ),
    "operating_margin": _measure(r"(?:operating|ebit)\b.{0,12}margin", "percent", "ebit / revenue"),
    "pretax_margin": _measure(r"pre-?tax\b.{0,9}margin", "percent", "pretax / revenue"),
    "net_margin": _measure(r"(?:net|profit)\b.{0,10}margin", "percent", "net_income / revenue"),
    "tax_rate": _measure(r"tax rate", "percent", "'income tax expense' / pretax"),
    "roe": _measure(
        r"return on (?:average )?equity|\broe\b", "percent", "net_income / equity", "net_income / average(equity)"
    ),
    "roa": _measure(
        r"return on (?:average )?assets|\broa\b", "percent", "net_income / assets", "net_income / average(assets)"
    ),
    "payout": _measure(r"payout ratio", "percent", "dividends / net_income"),
    "retention": _measure(r"retention ratio", "percent", "(net_income - dividends) / net_income"),
    # Turnover
    "inventory_turns": _measure(
        r"(?:inventory|stock) turn", "multiple", "cogs / average(inventory)", "cogs / inventory"
    ),
    "fixed_asset_turns": _measure(r"fixed[- ]asset turn", "multiple", "revenue / average(plant)", "revenue / plant"),
    "asset_turns": _measure(r"asset turn", "multiple", "revenue / average(assets)", "revenue / assets"),
    "receivable_turns": _measure(
        r"receivables? turn", "multiple", "revenue / average(receivables)", "revenue / receivables"
    ),
    "dso": _measure(
        r"\bdso\b|days.? sales", "duration", "average(receivables) / revenue * 365", "receivables / revenue * 365"
    ),
    "dio": _measure(
        r"\bdio\b|days.? inventory|inventory days",
        "duration",
        "average(inventory) / cogs * 365",
        "inventory / cogs * 365",
    ),
    "dpo": _measure(
        r"\bdpo\b|days.? payable",
        "duration",
        "average(payables) / cogs * 365",
        "average(payables) / (cogs + rise(inventory)) * 365",
        "payables / cogs * 365",
    ),
    # Liquidity
    "current_ratio": _measure(
        r"current ratio|working capital ratio|liquidity ratio", "multiple", "current_assets / current_liabilities"
    ),
    "quick_ratio": _measure(
        r"quick ratio|acid[- ]test",
        "multiple",
        "(current_assets - inventory) / current_liabilities",
        "(cash + optional('short-term investments') + receivables) / current_liabilities",
    ),
    "ocf_ratio": _measure(r"operating cash ?flow ratio", "multiple", "ocf / current_liabilities"),
    "cash_ratio": _measure(r"cash ratio", "multiple", "liquid / current_liabilities"),
    "working_capital": _measure(r"working capital", "amount", "current_assets - current_liabilities"),
    # Leverage and coverage
    "net_leverage": _measure(r"net leverage|net debt ?(?:/|to|-to-) ?\w* ?ebitda", "multiple", "net_debt / ebitda"),
    "net_debt_to_capital": _measure(
        r"net debt ?(?:/|to|-to-) ?(?:net |total )?cap",
        "percent",
        "net_debt / (net_debt + equity)",
        "net_debt / (debt + equity)",
    ),
    "gross_leverage": _measure(r"gross leverage", "multiple", "debt / ebitda"),
    "debt_to_ebitda": _measure(r"debt ?(?:/|to|-to-) ?\w* ?ebitda", "multiple", "debt / ebitda"),
    "debt_to_capital": _measure(
        r"debt ?(?:/|to|-to-) ?(?:total )?cap|\bof (?:(?:total |book )?capital(?:i[sz]ation)?|debt plus equity)\W*$",
        "percent",
        "debt / (debt + equity)",
    ),
    "debt_to_assets": _measure(
        r"debt ?(?:/|to|-to-) ?(?:total )?asset", "multiple", "debt / assets", "liabilities / assets"
    ),
    "debt_to_equity": _measure(
        r"debt ?(?:/|to|-to-) ?equity|gearing", "multiple", "debt / equity", "liabilities / equity", "net_debt / equity"
    ),
    "leverage": _measure(r"\blever(?:age|ed)", "multiple", "debt / ebitda", "net_debt / ebitda", "debt / equity"),
    "ebitda_cover": _measure(
        r"ebitda\b.{0,24}\bcover|cover.{0,24}ebitda|ebitda ?/ ?interest", "multiple", "ebitda / interest"
    ),
    "ebit_cover": _measure(
        r"(?:ebit|operating (?:income|profit))\b.{0,24}\bcover|ebit ?/ ?interest", "multiple", "ebit / interest"
    ),
    "interest_cover": _measure(
        r"interest\b.{0,24}\bcover|cover.{0,24}interest|times interest",
        "multiple",
        "ebit / interest",
        "ebitda / interest",
        "(pretax + interest) / interest",
    ),
    # Amounts
    "book_value_per_share": _measure(r"book value\b.*\b(?:a|per) share", "amount", "equity / 'shares outstanding'"),
    "fcf": _measure(r"free cash ?flow|\bfcf\b", "amount", "'free cash flow'", "ocf - capex"),
    "net_debt": _measure(r"net (?:debt|borrowings)", "amount", "'net debt'", "debt - liquid"),
    "net_cash": _measure(
        r"net cash(?! (?:provided|used|from|flow|in|out|consid|proc))|cash than debt", "amount", "liquid - debt"
    ),
    "ebitda": _measure(r"ebitda", "amount", "'EBITDA'", "'adjusted EBITDA'", "ebit + da", "pretax + interest + da"),
    "returns": _measure(
        r"\breturn(?:ed|s)\b|payouts|distributions|holders received|dividends and (?:buyback|share rep|rep)"
        r"|(?:buybacks|repurchases) and dividends",
        "amount",
        "dividends + buybacks",
    ),
    "liquid": _measure(
        r"\bcash(?:,| and| plus| &).{0,36}(?:investments|securities)|liquid assets",
        "amount",
        "cash",
        "cash + 'short-term investments'",
        "balances('liquid')",
        "balances('invested')",
    ),
    "liquidity": _measure(r"liquidity", "amount", "liquid", "liquid + 'available under revolving credit facility'"),
    "debt": _measure(
        r"(?<!net )\b(?:debt|borrowings)\b(?! (?:secur|issu|to\b|due))",
        "amount",
        "'total debt'",
        "balances('debt')",
    ),
    "gross_profit": _measure(r"gross profit", "amount", "'gross profit'", "revenue - cogs"),
    "opex": _measure(
        r"\bopex\b|operating (?:expenses|costs)", "amount", "'total operating expenses'", "gross_profit - ebit"
    ),
    # Parts of the others
    "revenue": _measure("", "amount", "'total revenue'"),
    "cogs": _measure("", "amount", "'total cost of sales'"),
    "ebit": _measure("", "amount", "'operating income'"),
    "pretax": _measure("", "amount", "'income before income taxes'"),
    "net_income": _measure("", "amount", "'net income'", "'net income attributable'"),
    "interest": _measure("", "amount", "'interest expense'"),
    "da": _measure("", "amount", "'depreciation and amortization'", "'depreciation' + 'amortization'"),
    "ocf": _measure("", "amount", "'net cash provided by operating activities'"),
    "capex": _measure("", "amount", "'capital expenditures'"),
    "dividends": _measure("", "amount", "'dividends paid'"),
    "buybacks": _measure("", "amount", "'repurchases of common stock'"),
    "cash": _measure("", "amount", "'cash and cash equivalents'"),
    "receivables": _measure("", "amount", "'accounts receivable, net'"),
    "inventory": _measure("", "amount", "'inventories'"),
    "payables": _measure("", "amount", "'accounts payable'"),
    "plant": _measure("", "amount", "'property and equipment, net'"),
    "current_assets": _measure("", "amount", "'total current assets'"),
    "current_liabilities": _measure("", "amount", "'total current liabilities'"),
    "assets": _measure("", "amount", "'total assets'"),
    "liabilities": _measure("", "amount", "'total liabilities'"),
    "equity": _measure("", "amount", "'total stockholders equity'"),
}
