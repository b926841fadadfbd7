"""Read a file of any supported format. Its content decides the format, since downloads are often misnamed."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from cmlrs import files
from cmlrs.documents.document import Document
from cmlrs.documents.fitness import unfitness
from cmlrs.documents.labels import labelled_pages
from cmlrs.documents.submission import documents_in, is_submission, plain_pages
from cmlrs.errors import CmlrsError

MAX_TEXT_BYTES = 100_000_000  # HTML, SGML and text; a PDF or Word file may be larger, for its pictures

_STRAY_NULS = 4  # an export may leave a few in text; more mean that the file is binary
_SAVE_AS = "Save it as PDF, HTML, Word (.docx) or text."
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNSUPPORTED = {
    _OLE: "an old Word or Excel file",
    b"{\\rtf": "rich text (RTF)",
    b"\x1f\x8b": "a compressed archive",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*"), "a picture"),
    **dict.fromkeys((b"From: <Saved by", b"MIME-Version:"), "a web archive (MHTML)"),
}
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")  # left in text that was saved from a terminal, where `32m` is no figure
_PDF = re.compile(rb"%PDF-\d")
_HTML_DOCUMENT = re.compile(r"<(?:!doctype html|html|body)[\s>]", re.I)
_HTML_TAG = re.compile(r"<(?:p|div|t[dh]|br|font|span|h[1-6]|b|i|pre|li|img|script|head|title)[\s>/]", re.I)


def read(path: str | PathLike[str]) -> Document:
    """A source file's pages, with any reasons not to rely on it."""
    path = Path(path)
    data = files.read_bytes(path)
    with _naming(path):
        if (pages := _binary_pages(data, path)) is not None:
            return _document(path.name, *pages)
        text = _decode(data, path)
        del data
        return _document(path.name, _text_pages(text, path.suffix))


def from_text(text: str, name: str) -> Document:
    """A source that is already in memory, as HTML, SGML, Markdown or plain text."""
    with _naming(name):
        return _document(name, _text_pages(text, Path(name).suffix))


def read_output(path: str | PathLike[str]) -> str:
    """An output to be checked. Markdown, text and JSON come as written; Word and HTML come as Markdown."""
    path = Path(path)
    data = files.read_bytes(path)
    with _naming(path):
        if (pages := _binary_pages(data, path)) is not None:
            text = _document(path.name, *pages).text
            text = _markdown(text) if data.startswith(_ZIP) else text  # a PDF's lines are not paragraphs
        elif _is_html(text := _decode(data, path), path.suffix):
            text = _markdown(_document(path.name, _text_pages(text, path.suffix)).text)
        if not text.strip():
            raise CmlrsError("is empty: it holds no text", "Check that it is the right file, and that it was saved.")
    return text


@contextmanager
def _naming(path: Path | str) -> Iterator[None]:
    """The readers work on content, and do not know the file that their errors are about."""
    try:
        yield
    except CmlrsError as error:
        raise CmlrsError(error.cause, error.remedy, path) from error


def _document(name: str, texts: list[str], scans: Collection[int] = ()) -> Document:
    if not texts:
        raise CmlrsError("is empty: it holds no text that a reader would see", "Download or export it again.")
    pages = labelled_pages(texts)
    return Document(files.portable(name), pages, unfitness(pages, scans))


def _binary_pages(data: bytes, path: Path) -> tuple[list[str], list[int]] | None:
    """The text of a PDF or Word file's pages and the numbers of any scans, or None for a file of text."""
    if _PDF.match(data) or (path.suffix.lower() == ".pdf" and _PDF.search(data, 0, 1024)):
        from cmlrs.documents.pdf import pdf_pages

        return pdf_pages(data)
    if data.startswith(_ZIP):
        from cmlrs.documents.word import word_pages

        return word_pages(data), []
    if data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise CmlrsError("is an encrypted Word file", "Open it with its password and save an open copy.")
    for start, kind in _UNSUPPORTED.items():
        if data.startswith(start):
            raise CmlrsError(f"is {kind}, which is not a supported format", _SAVE_AS)
    # Where a download failed, the server's page is often saved under the document's name.
    if path.suffix.lower() in (".pdf", ".docx") and data.strip() and not data.lstrip().startswith(b"<"):
        raise CmlrsError(f"is damaged, or is no {path.suffix} file", "Download or export it again.")
    return None


def _decode(data: bytes, path: Path) -> str:
    if len(data) > MAX_TEXT_BYTES:
        raise CmlrsError(f"is larger than the limit of {MAX_TEXT_BYTES / 1e6:g} MB", "Split it into smaller files.")
    text = files.decode(data, path)
    if text.count("\0", 0, 4096) > _STRAY_NULS:
        raise CmlrsError("is damaged, or is not in a supported format", _SAVE_AS)
    return _COLOUR.sub("", text.replace("\0", "")) if "\0" in text or "\x1b" in text else text


def _text_pages(text: str, suffix: str) -> list[str]:
    if is_submission(text):
        return [page for body in documents_in(text) for page in _body_pages(body, _is_html(body, ".htm"))]
    return _body_pages(text, _is_html(text, suffix))


def _body_pages(text: str, is_html: bool) -> list[str]:
    if not is_html:
        return plain_pages(text)
    from cmlrs.documents.html import html_pages

    return html_pages(text)


def _is_html(text: str, suffix: str) -> bool:
    """Old filings in plain text have `<TABLE>` and `<PAGE>`, and Markdown may have a few tags, so those are no sign."""
    opening = text[:65_536].lstrip()
    if suffix.lower() in (".md", ".markdown"):
        return _HTML_DOCUMENT.match(opening) is not None
    may_be = opening.startswith("<") or suffix.lower() in (".htm", ".html", ".xhtml")
    return may_be and bool(_HTML_DOCUMENT.search(opening) or _HTML_TAG.search(opening))


def _markdown(text: str) -> str:
    """Paragraphs apart, and a rule under the first row of each table."""
    lines, in_table = [], False
    for line in text.split("\n"):
        is_row = line.startswith("|")
        if line:
            lines += [line] if is_row and in_table else ["", line]
        if is_row and not in_table:
            lines.append("|" + "---|" * (line.count("|") - line.count("\\|") - 1))
        in_table = is_row
    return "\n".join(lines[1:])
