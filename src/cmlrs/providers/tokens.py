"""Token counts without a vocabulary: an estimate for planning, and a bound for the cost ceiling."""

import json
import string

from cmlrs.providers.interface import Request

_PROSE = (string.ascii_letters + " ").encode()
_FRAMING = 100  # tokens that a server adds for roles and its chat template
_SCHEMA_FRAMING = 1000  # and for its own instructions on following a schema


def estimate_tokens(text: str) -> int:
    """Approximate. Figures and punctuation take far more tokens than words, and filings are full of them."""
    data = text.encode(errors="replace")
    other = len(data.translate(None, _PROSE))
    return round(0.18 * (len(data) - other) + 0.8 * other)


def most_input_tokens(request: Request) -> int:
    """A true bound, since no tokenizer makes more than one token from a byte."""
    schema = len(json.dumps(request.schema, indent=2)) + _SCHEMA_FRAMING if request.schema else 0
    return len((request.system + request.message).encode(errors="replace")) + schema + _FRAMING
