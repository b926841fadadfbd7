"""An analyst checks a Word memo against a PDF and an HTML filing."""

import json
import shutil

import docx
import pytest

from cmlrs import content
from tests.documents.makers import add_footnotes, add_table, add_xml, draw, pdf

SOURCES = ("--source", "quillmere-notes.htm", "résultats 2026.pdf")
TABLE = [
    ("Six months ended June 30 ($ in millions)", "2026", "2025"),
    ("Total revenue", "421.2", "390.0"),
    ("Adjusted EBITDA", "86.1", "79.4"),
    ("Net income", "18.9", "15.3"),
]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(content.ROOT / "corpus_snapshot" / "fictional" / "quillmere-notes.htm", tmp_path)
    cover = draw(72, 720, "Quillmere Cold Storage, Inc.: half-year results (fictional)", 14, "Helvetica-Bold")
    cover += draw(72, 690, "We opened two automated sites in the half and now run 48 warehouses.")
    cover += draw(72, 675, "Customers have claimed $11.3 million for spoiled goods, and our insurer has not yet")
    cover += draw(72, 663, "accepted the claim.")
    cells = (
        draw(x, 700 - 16 * line, text)
        for line, row in enumerate(TABLE)
        for x, text in zip((72, 380, 460), row, strict=True)
    )
    (tmp_path / "résultats 2026.pdf").write_bytes(pdf(cover, "".join(cells)))


def write_memo(*, coupon="6.875%", ebitda="86.1", page=3, insurer="has not yet accepted"):
    memo = docx.Document()
    memo.add_heading("Quillmere: note for the credit committee")
    memo.add_paragraph(f"Quillmere is issuing $425m of senior notes with a coupon of {coupon}, due 1 October 2033.")
    add_xml(
        memo,
        "<w:r><w:t>Holders may put the notes at 101% on a change of control.</w:t></w:r>"
        '<w:r><w:footnoteReference w:id="1"/></w:r>',
    )
    add_footnotes(memo, f"quillmere-notes.htm, page {page}")
    memo.add_paragraph("First-half revenue rose 8.0% to $421.2 million (résultats 2026.pdf, page 2).")
    add_table(memo, [("$ million", "H1 2026", "H1 2025"), ("Adjusted EBITDA", ebitda, "79.4")])
    memo.add_paragraph(f"Of the $11.3 million claim, the company says that “our insurer {insurer} the claim”.")
    memo.save("memo.docx")


def test_the_faults_of_a_draft_are_named_and_nothing_else(cli):
    write_memo(coupon="6.785%", ebitda="81.6", page=2, insurer="has now accepted")
    result = cli("check", "memo.docx", *SOURCES, "--json")
    assert result.exit_code == 1
    findings = json.loads(result.stdout)["findings"]
    assert {each["text"]: each["status"] for each in findings if each["status"] not in ("found", "derived")} == {
        "6.785%": "unsupported",
        "101%": "misplaced",
        "page 2": "misplaced",
        "81.6": "unsupported",
        "our insurer has now accepted the claim": "unsupported",
    }


def test_the_screen_and_the_page_show_what_the_source_says_instead(cli, tmp_path):
    write_memo(insurer="has now accepted")
    result = cli("check", "memo.docx", *SOURCES, "--html", "memo.html")
    assert result.exit_code == 1
    for shown in (result.stdout, (tmp_path / "memo.html").read_text(encoding="utf-8")):
        assert "not yet" in shown
        assert "résultats 2026.pdf" in shown


def test_the_corrected_memo_passes_with_each_figure_on_its_page(cli):
    write_memo()
    result = cli("check", "memo.docx", *SOURCES, "--json")
    assert result.exit_code == 0
    findings = {each["text"]: each for each in json.loads(result.stdout)["findings"]}
    assert (findings["101%"]["document"], findings["101%"]["page"]) == ("quillmere-notes.htm", 3)
    assert (findings["86.1"]["document"], findings["86.1"]["page"]) == ("résultats 2026.pdf", 2)
    assert findings["8.0%"]["status"] == "derived"
