"""Numerals, in digits or in words."""

import re
from fractions import Fraction

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(_CARDINALS.split())},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_AMOUNTS = "half halves twice thrice double triple dozen dozens hundred hundreds thousand thousands million billion"
_WORDS = frozenset([*_VALUES, *_AMOUNTS.split()])

# A minus sign counts only after a space or a bracket: elsewhere the same character joins words.
_TOKEN = re.compile(r"(?P<digits>(?:(?<![^\s(])[-−–])?\.?\d+(?:[.,]\d+)*)|[^\W\d_]+")
_DECIMAL = re.compile(r"\d+(?:\.(\d+))?")


def find_numerals(text: str) -> list[tuple[int, int]]:
    return [token.span() for token in _TOKEN.finditer(text) if token.lastgroup or _is_number_word(token[0])]


def _is_number_word(word: str) -> bool:
    return word.lower().removesuffix("fold") in _WORDS or word.isnumeric()


def read_numeral(text: str) -> tuple[Fraction, int]:
    """A numeral's value, and the number of decimal places that it is printed to."""
    if decimal := _DECIMAL.fullmatch(text.replace(",", "")):
        return Fraction(decimal[0]), len(decimal[1] or "")
    return Fraction(sum(_VALUES[word] for word in text.lower().split("-"))), 0
