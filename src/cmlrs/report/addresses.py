"""Where things are in a site, from its top folder."""

import hashlib
import json
import re
from functools import lru_cache
from urllib.parse import urlencode

from cmlrs.scoring.ratings import OutputId

_WORD = re.compile(r"[a-z0-9]+")


@lru_cache(maxsize=4096)
def of_output(output: OutputId) -> str:
    """Depends on the output's own name alone. The digest parts names that differ only in case or punctuation."""
    words = "-".join(_WORD.findall(str(output).lower()))[:80]
    return f"outputs/{words}-{hashlib.sha256(json.dumps(output).encode()).hexdigest()[:8]}.html"


def of_outputs(**filters: str | None) -> str:
    """The list of outputs, with the named controls of its form set."""
    chosen = {name: value for name, value in filters.items() if value}
    return f"outputs.html?{urlencode(chosen, errors='replace')}".removesuffix("?")


def on_the_web(url: str | None) -> str | None:
    """A record's address becomes a link only if following it can run nothing."""
    return url if url and url.startswith(("https://", "http://")) else None
