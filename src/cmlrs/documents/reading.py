"""Read a file of any supported format. Its content decides the format, since downloads are often misnamed."""

import re
from os import PathLike
from pathlib import Path

from cmlrs import files
from cmlrs.documents.document import Document
from cmlrs.documents.labels import labelled_pages
from cmlrs.documents.submission import documents_in, is_submission, plain_pages


def read(path: str | PathLike[str]) -> Document:
    return from_text(files.read_text(Path(path)), Path(path).name)


def from_text(text: str, name: str) -> Document:
    bodies = documents_in(text) if is_submission(text) else [text]
    return Document(name, labelled_pages([page for body in bodies for page in _pages(body)]))


def _pages(text: str) -> list[str]:
    if re.search("(?i)<html", text[:5000]):
        from cmlrs.documents.html import html_pages

        return html_pages(text)
    return plain_pages(text)
