"""Currencies and scales, as written beside a number or declared for a whole table."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

_CODES = (
    "USD EUR GBP JPY CHF SEK NOK DKK ISK CAD AUD NZD HKD SGD TWD CNY INR KRW BRL MXN ZAR PLN CZK HUF TRY RUB ILS AED "
    "SAR QAR IDR MYR THB PHP CLP COP ARS NGN"
)
# "$" and "kr" stand for themselves: each is shared by several currencies.
SYMBOLS = {code: code for code in _CODES.split()} | {
    "US$": "USD", "U.S.$": "USD", "$US": "USD", "C$": "CAD", "CA$": "CAD", "Cdn$": "CAD", "A$": "AUD", "AU$": "AUD",
    "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "R$": "BRL", "$": "$", "€": "EUR", "£": "GBP", "¥": "¥",
    "₹": "INR", "Rs.": "INR", "Rs": "INR", "₩": "KRW", "₪": "ILS", "RMB": "CNY", "kr": "kr", "kr.": "kr", "Euro": "EUR",
}  # fmt: skip
_NAMES = {
    "us dollar": "USD", "u.s. dollar": "USD", "canadian dollar": "CAD", "australian dollar": "AUD",
    "hong kong dollar": "HKD", "singapore dollar": "SGD", "dollar": "$", "euro": "EUR", "pounds sterling": "GBP",
    "sterling": "GBP", "british pound": "GBP", "yen": "JPY", "yuan": "CNY", "renminbi": "CNY", "rupee": "INR",
    "swiss franc": "CHF", "swedish kronor": "SEK", "kronor": "SEK", "norwegian kroner": "NOK", "danish kroner": "DKK",
    "kroner": "kr",
}  # fmt: skip
_SHARED = {
    "$": {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN"},
    "kr": {"SEK", "NOK", "DKK", "ISK"},
    "¥": {"JPY", "CNY"},
}
SCALES = {
    "thousand": 1e3, "k": 1e3, "tsd": 1e3, "lakh": 1e5, "million": 1e6, "m": 1e6, "mm": 1e6, "mn": 1e6, "mln": 1e6,
    "mil": 1e6, "mio": 1e6, "crore": 1e7, "billion": 1e9, "b": 1e9, "bn": 1e9, "bln": 1e9, "bil": 1e9, "mrd": 1e9,
    "trillion": 1e12, "t": 1e12, "tn": 1e12, "trn": 1e12,
}  # fmt: skip
SCALE_WORDS = {1e3: "thousand", 1e5: "lakh", 1e6: "million", 1e7: "crore", 1e9: "billion", 1e12: "trillion"}

SYMBOL = "|".join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True)))
NAME = "(?i:(?:{})s?)".format("|".join(map(re.escape, _NAMES)))

_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:[MTk]?({SYMBOL})(?:mm?|bn|k)?|({NAME}))(?![A-Za-z])")
_MAY_BE_SYMBOL = re.compile(r"[$€£¥₹₩₪]|[A-Z]{3}|Rs|kr")  # These two spare most labels that slow search.
_ANY_NAME = re.compile("|".join(map(re.escape, _NAMES)))
_SCALE = re.compile(
    rf"(?<![\d.] )(?<!\d\) )(?<![a-z\d])(?:in ?)?(?P<word>thousand|million|billion|lakh|crore)s?\b"
    rf"|(?:[$€£¥(]|\b(?:{_CODES.lower().replace(' ', '|')}|rmb|in)|, ) ?['’]?"
    r"(?P<short>mm|mn|m|bn|b|k|000)(?:['’]?s)?\b(?![,.]\d|[&-])"
    r"(?<!\(b)(?<!\(k)(?<!, 000)|(?<!\d)['’](?P<zeros>000)|\b(?P<prefix>[mtk])(?:eur|sek|nok|dkk|usd|chf)\b"
)
_OF_SHARES = re.compile(
    r"(?i)(?:\bexcept\b[^;()\n]{0,80}?|(?P<both>\band )?(?<!per )(?<!per-)\b(?:shares?|units|options|awards|rsus)"
    r"(?: and \w+)?(?: amounts| data| counts?| numbers| information| outstanding)?,? (?:which )?(?:are )?"
    r"(?:reflected |shown |presented |stated )?\(?)\bin (thousands|millions)\b|\b(thousands|millions) of shares\b"
)
_EXCEPT_SHARES = re.compile(r"(?i)\bexcept\b[^;()\n]{0,80}?(?<!per )(?<!per-)(?<!per common )\b(?:share|unit)s?\b")
_PERCENT = re.compile(r"(?<![\d)])(?<![\d)] )%|\bper ?cent|\bpct\b")


@dataclass(frozen=True, slots=True)
class Units:
    """What a heading says of the bare numbers under it."""

    scale: float | None = None
    currency: str | None = None
    percent: bool = False
    shares: float | None = None  # the scale of numbers of shares, where it is given apart
    is_count: bool = False  # of a cell that holds a number of shares

    def within(self, outer: "Units") -> "Units":
        """These units, completed by those of a wider heading."""
        if self.percent or outer is NO_UNITS:
            return self
        if self is NO_UNITS:
            return outer
        percent = outer.percent and self.scale is None and self.currency is None
        return Units(self.scale or outer.scale, self.currency or outer.currency, percent, self.shares or outer.shares)


NO_UNITS = Units()


@lru_cache(maxsize=2048)
def declared_units(heading: str) -> Units:
    """The units in a heading such as "(in millions of euros)", "€m" or "% change"."""
    lower = heading.lower()
    scale = None
    if found := _SCALE.search(lower):
        word = found[found.lastgroup or 0]
        scale = 1e3 if word in ("000", "t") else SCALES[word]
    named = _CURRENCY.findall(heading) if _MAY_BE_SYMBOL.search(heading) or _ANY_NAME.search(lower) else ()
    currencies = {currency_of(symbol or name) for symbol, name in named}
    currency = currencies.pop() if len(currencies) == 1 else None
    percent = scale is None and _PERCENT.search(lower) is not None
    return Units(scale, currency, percent) if scale or currency or percent else NO_UNITS


@lru_cache(maxsize=2048)
def noted_units(note: str) -> Units:
    """The units in a note that may give shares their own scale: "dollars in millions; shares in thousands"."""
    found = _OF_SHARES.search(note)
    if not found:
        units = declared_units(note)
        return replace(units, shares=1.0) if units.scale and _EXCEPT_SHARES.search(note) else units
    rest, shares = _OF_SHARES.sub("", note), SCALES[(found[2] or found[3]).lower()[:-1]]
    if (units := declared_units(rest)).scale:
        return replace(units, shares=shares)
    return replace(units, scale=shares if found["both"] else None, shares=shares)


def currency_of(written: str) -> str:
    name = written.lower()
    return SYMBOLS.get(written) or _NAMES.get(name) or _NAMES[name[:-1]]


def same_currency(one: str | None, other: str | None) -> bool:
    """Whether the two can be the same. An unknown currency can be any."""
    if one is None or other is None or one == other:
        return True
    return other in _SHARED.get(one, ()) or one in _SHARED.get(other, ())
