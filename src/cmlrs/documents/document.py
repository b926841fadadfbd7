"""A document as models and the checker see it.

A page's text has one paragraph a line (plain-text files and PDFs keep their own line breaks). A heading is a line that
starts with `# `, or with more hashes. A table is a run of lines of the form `| cell | cell |`, in which the n-th cell
of every row belongs to the same column; a heading that spans columns is repeated in each, and a pipe in a cell is
`\\|`. A superscript footnote mark is `[1]`. The printed page number is the page's label and no part of its text.
"""

import re
from dataclasses import dataclass

_CAPITAL_HEADING = re.compile(r"(?=.*[A-Z]{4})[A-Z\d](?:[^|$€£%\s]| (?! {3}))*(?<![,;])")
_MARKED_HEADING = re.compile(r"#{1,6} +(.+)")


def is_capital_heading(line: str) -> bool:
    return len(line) <= 100 and line.isupper() and _CAPITAL_HEADING.fullmatch(line) is not None


@dataclass(frozen=True, slots=True)
class Page:
    number: int  # physical, counted from 1
    text: str
    label: str | None = None  # as printed on the page, such as "S-23"

    @property
    def headings(self) -> tuple[str, ...]:
        """The lines marked as headings, and those in capitals, which is how plain text marks them."""
        lines = ((line.strip(), _MARKED_HEADING.match(line)) for line in self.text.split("\n"))
        return tuple(marked[1] if marked else line for line, marked in lines if marked or is_capital_heading(line))

    @property
    def marker(self) -> str:
        return f"[page {self.number}]" if self.label is None else f"[page {self.number}, printed as {self.label}]"


@dataclass(frozen=True, slots=True)
class Unfit:
    """A reason not to rely on a document as a source."""

    kind: str  # no-text-layer | preliminary | block-page | mostly-metadata
    message: str


@dataclass(frozen=True)
class Document:
    """`pages` may skip numbers, when only chosen passages of a longer document are held."""

    name: str  # the file's name, without its folder
    pages: tuple[Page, ...]
    warnings: tuple[Unfit, ...] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages)

    @property
    def marked_text(self) -> str:
        """The text with a marker before each page."""
        return "\n\n".join(f"{page.marker}\n{page.text}" for page in self.pages)
