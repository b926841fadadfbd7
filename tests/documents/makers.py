"""Small PDF and Word files, made for tests and benchmarks."""

from io import BytesIO

import docx
import pypdf
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def draw(x, y, text, size=10, font="Helvetica"):
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def pdf(*pages, password=None, owner_password=None):
    """Each page is a content stream."""
    writer = pypdf.PdfWriter()
    for content in pages:
        page = writer.add_blank_page(612, 792)
        fonts = {f"/{name}": _font(name) for name in ("Helvetica", "Helvetica-Bold")}
        page[NameObject("/Resources")] = _dictionary({"/Font": _dictionary(fonts)})
        stream = DecodedStreamObject()
        stream.set_data(content.encode("cp1252"))
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, owner_password, algorithm="RC4-128")
    writer.write(file := BytesIO())
    return file.getvalue()


def _font(name):
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": f"/{name}", "/Encoding": "/WinAnsiEncoding"}
    return _dictionary({key: NameObject(value) for key, value in names.items()})


def _dictionary(entries):
    return DictionaryObject({NameObject(key): value for key, value in entries.items()})


def add_xml(document, xml):
    """Add a paragraph from the XML of its content."""
    document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w', 'r')}>{xml}</w:p>"))


def add_footnotes(document, *texts):
    notes = "".join(
        f'<w:footnote w:id="{number}"><w:p><w:r><w:footnoteRef/><w:t>{text}</w:t></w:r></w:p></w:footnote>'
        for number, text in enumerate(texts, 1)
    )
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    xml = f"<w:footnotes {nsdecls('w')}>{notes}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), kind, xml, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def word(path, *paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(path)
    return path
