"""The page of `cmlrs check --html`: one file that loads nothing."""

import base64
import hashlib

from markupsafe import Markup

from cmlrs.evidence.checking import Check
from cmlrs.report import templates


def render(name: str, text: str, result: Check) -> str:
    """`name` is the output's, `text` the output itself."""
    script = _asset("evidence.js")
    return (
        templates.html()
        .get_template("check.html")
        .render(
            name=name,
            text=text,
            result=result,
            style=_asset("base.css") + _asset("evidence.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _asset(name: str) -> Markup:
    return Markup((templates.FOLDER / "assets" / name).read_text(encoding="utf-8"))
