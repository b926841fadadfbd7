"""Where the release's filings are on EDGAR, from the notes that the release keeps beside them."""

import re
from functools import cache
from pathlib import Path

from cmlrs import files
from cmlrs.paper import corpus

_ARCHIVE = "https://www.sec.gov/Archives/edgar/data"
_COMPANY = "https://www.sec.gov/cgi-bin/browse-edgar?action=getcompany"
_DOCUMENT = rf"{re.escape(_ARCHIVE)}/[\w/-]+\.htm"


def edgar_url(release: Path, name: str) -> str | None:
    """The filing where the release gives its address, else its company's filings; `None` if it is not on EDGAR."""
    workflow, key = name.split("/")
    if key.startswith("synth_") or "_scheme_" in key:
        return None
    notes = _notes(release / Path(corpus.sources()[name]).parents[1])
    first, second = key.split("_")[:2]
    if workflow == "W2":
        row = re.search(rf"^\| {int(first)} \|[^|]*\| 0*(\d+)[^|]*\| ([\d-]+) \|", notes, re.MULTILINE)
        return f"{_ARCHIVE}/{row[1]}/{row[2].replace('-', '')}/" if row else None
    if workflow == "W3":
        pick = re.search(rf"^## Pick \d+ — {first}.*?CIK \| (\d+).*?({_DOCUMENT})", notes, re.M | re.S | re.I)
        return pick and (pick[2] if second in ("10K", "20F") else f"{_COMPANY}&CIK={pick[1]}")
    documents: list[str] = re.findall(_DOCUMENT, notes)
    if workflow != "W4":
        return documents[int(first) - 1] if int(first) <= len(documents) else None
    if first[0].isdigit():
        return f"{_COMPANY}&company={second}"
    return next((url for url in documents if url.endswith(f"_{second.lower()}.htm")), None)


@cache
def _notes(folder: Path) -> str:
    return "\n".join(files.read_text(path) for path in sorted(folder.glob("*.md")))
