"""Parse HTML, within limits. The parser's time grows with the square of the depth, and of a tag's attributes."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from cmlrs.errors import CmlrsError

MAX_DEPTH, MAX_ATTRIBUTES = 2_000, 5_000
_WINDOW = 32_768

# The commonest elements are passed over: they are empty, or the next of their kind closes them.
_TAG = re.compile(r"<(/?+(?!(?:[tT][dDrR]|[pPaA]|[bBhH][rR])[ >/])[a-zA-Z][^\s>/]{0,30}+)", re.ASCII)
_CROWDED_TAG = re.compile(
    rf"""<[a-zA-Z][^\s>]*+(?:\s++[^\s=>]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+){{{MAX_ATTRIBUTES + 1}}}"""
)
_REMEDY = "Open it in a browser and print it to PDF."


def parse(html: str) -> LexborHTMLParser:
    _check_limits(html)
    return _tree(html)


def _tree(html: str) -> LexborHTMLParser:
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def too_deep() -> CmlrsError:
    cause = f"nests its elements more deeply than the limit of {MAX_DEPTH:,}"
    return CmlrsError(cause, _REMEDY)


def _check_limits(html: str) -> None:
    """Count unclosed tags. Careless HTML has many that the parser closes, so a high count is put to the parser."""
    unclosed: Counter[str] = Counter()
    suspicious = MAX_DEPTH
    for end in range(_WINDOW, len(html), _WINDOW):
        if (last := html.rfind("<", end - _WINDOW, end)) >= 0 and _CROWDED_TAG.match(html, last):
            raise CmlrsError(f"has a tag with more than the limit of {MAX_ATTRIBUTES:,} attributes", _REMEDY)
        for tag, count in Counter(_TAG.findall(html, end - _WINDOW, end)).items():
            unclosed[tag.lstrip("/").lower()] += -count if tag[0] == "/" else count
        unclosed = +unclosed
        if unclosed.total() > suspicious:
            if _depth_at_end(html[:end]) > MAX_DEPTH:
                raise too_deep()
            suspicious = 2 * unclosed.total()


def _depth_at_end(html: str) -> int:
    node, depth = _tree(html).root, 0
    while node is not None:
        node, depth = node.last_child, depth + 1
    return depth
