"""The paper's PDF, as far as its tables go."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cmlrs.paper.claims.values import words

PDF = "paper/CM_LRS_arXiv_Paper.pdf"

# PDFium reports a hyphen at a line's end as U+FFFE, whether the word had one or not.
_HYPHEN = re.compile("[-\ufffe]")


def _run(text: str) -> str:
    return " ".join(words(_HYPHEN.sub("", text)))


@dataclass(frozen=True)
class Pdf:
    pages: tuple[str, ...]

    @classmethod
    def parse(cls, content: bytes) -> "Pdf":
        import pypdfium2

        try:
            with pypdfium2.PdfDocument(content) as document:
                return cls(tuple(page.get_textpage().get_text_range() for page in document))
        except pypdfium2.PdfiumError as error:
            raise ValueError("is not a readable PDF") from error

    def absent_rows(self, table: str, rows: Iterable[Iterable[str]]) -> list[int]:
        """The positions of the rows that do not stand, word for word and in order, under the table's caption."""
        below = next((page.partition(f"{table}:")[2] for page in self.pages if f"{table}:" in page), "")
        text, position, absent = f" {_run(below)} ", 0, []
        for index, row in enumerate(rows):
            if (found := text.find(f" {_run(' '.join(row))} ", position)) < 0:
                absent.append(index)
            else:
                position = found + 1
        return absent
