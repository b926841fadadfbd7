"""Read a file of any supported format."""

from os import PathLike
from pathlib import Path

from cmlrs import files
from cmlrs.documents.document import Document, Page


def read(path: str | PathLike[str]) -> Document:
    return from_text(files.read_text(Path(path)), Path(path).name)


def from_text(text: str, name: str) -> Document:
    return Document(name, (Page(1, text),))
