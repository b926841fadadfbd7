"""The limit on how deeply HTML may nest. It is tested before parsing, whose time grows with the depth squared."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from cmlrs.errors import CmlrsError

MAX_DEPTH = 2_000
_WINDOW = 32_768

# Elements that are empty, or that the next of their kind closes, cannot pile up.
_TAG = re.compile(r"<(?!/?(?i:t[dr]|p|[bh]r|a|img)[\s>/])(/?[a-zA-Z][^\s>/]{0,30})")


def too_deep() -> CmlrsError:
    cause = f"nests its elements more deeply than the limit of {MAX_DEPTH:,}"
    return CmlrsError(cause, "Open it in a browser and print it to PDF.")


def check_nesting(html: str) -> None:
    """Count unclosed tags. Careless HTML has many that the parser closes, so a high count is put to the parser."""
    unclosed: Counter[str] = Counter()
    suspicious = MAX_DEPTH
    for end in range(_WINDOW, len(html), _WINDOW):
        for tag, count in Counter(_TAG.findall(html, end - _WINDOW, end)).items():
            unclosed[tag.lstrip("/").lower()] += -count if tag[0] == "/" else count
        unclosed = +unclosed
        if unclosed.total() > suspicious:
            if _depth_at_end(html[:end]) > MAX_DEPTH:
                raise too_deep()
            suspicious = 2 * unclosed.total()


def _depth_at_end(html: str) -> int:
    node, depth = LexborHTMLParser(html).root, 0
    while node is not None:
        node, depth = node.last_child, depth + 1
    return depth
