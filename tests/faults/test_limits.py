"""Input past each stated limit is refused with its cause, within a cap on memory and time."""

import zipfile

import pytest

from cmlrs.tables.writing import Sheet, write_table
from tests.documents import makers
from tests.faults import jobs
from tests.faults.processes import capped
from tests.importing.studies import RATINGS

HEADER = ",".join(RATINGS) + "\n"
DEEP = 200_000


def refused(cause, *arguments):
    ended = capped(*arguments)
    assert ended.status == 2 and cause in ended.output and len(ended.output) < 2000, ended


def sparse(path, size):
    with path.open("wb") as file:
        file.write(b"Text.\n")
        file.truncate(size)
    return path


def repacked(path, name, *pieces):
    """The archive, with these pieces as one of its members."""
    with zipfile.ZipFile(path) as archive:
        others = {member: archive.read(member) for member in archive.namelist() if member != name}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member, data in others.items():
            archive.writestr(member, data)
        with archive.open(name, "w") as file:
            for piece in pieces:
                file.write(piece.encode())
    return path


def word(path, body):
    opening = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
    return repacked(makers.word(path), "word/document.xml", opening, *body, "</w:body></w:document>")


def workbook(path, rows):
    write_table(path, Sheet("Ratings", RATINGS, []))
    opening = '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
    return repacked(path, "xl/worksheets/sheet1.xml", opening, *rows, "</sheetData></worksheet>")


def cases(**named):
    return pytest.mark.parametrize(("make", "cause"), named.values(), ids=named)


@pytest.mark.parametrize(("name", "size"), [("a.txt", 100), ("a.htm", 100), ("a.pdf", 200), ("a.docx", 200)])
def test_a_large_document(tmp_path, name, size):
    refused(f"limit of {size} MB", "text", sparse(tmp_path / name, size * 1_000_000 + 1))


def test_a_large_table_study_or_output(tmp_path):
    refused("limit of 200 MB", "stats", sparse(tmp_path / "a.csv", 10**10))
    refused("limit of 10 MB", "run", sparse(tmp_path / "study.toml", 10**7 + 1).parent)
    (output := tmp_path / "a.md").write_text("$1 " * 700_000)
    refused("limit of 2,000,000 characters", "check", output, "--source", output)


@cases(
    blocks=(lambda: "<div>" * DEEP, "limit of 2,000"),
    tables=(lambda: "<table><tr><td>" * DEEP, "limit of 2,000"),
    lists=(lambda: "<ul><li>" * DEEP, "limit of 2,000"),
    fonts=(lambda: "".join(f"<font id={n}>" for n in range(DEEP)), "limit of 2,000"),
    foreign=(lambda: "<p><svg>" + "<a>" * DEEP + "</b>" * DEEP, "limit of 2,000"),
    reopened=(lambda: "".join(f"<p><b id={n}>x" for n in range(50_000)), "formatting tags open"),
    reopened_short=(lambda: "".join(f"<p><b a{n}>x" for n in range(2_500)), "formatting tags open"),
    carried=(lambda: "<p>" + "".join(f"<i id={n}>" for n in range(200)) + "<p>x" * DEEP, "formatting tags open"),
    attributes=(lambda: "<p " + " ".join(f"a{n}=1" for n in range(DEEP)) + ">x", "limit of 5,000 attributes"),
    staircase=(lambda: "<table>" + "<tr><td rowspan=1000>x" * 20_000 + "<tr>" * 1000, "limit of 200 positions"),
)
def test_html(tmp_path, make, cause):
    (path := tmp_path / "a.htm").write_text("<html><body>" + make())
    refused(cause, "text", path)


@cases(
    compressed=(lambda: ["<w:p/>" * 100_000] * 90, "limit of 50 MB"),
    nested=(lambda: ["<w:tbl><w:tr><w:tc>" * 20_000, "</w:tc></w:tr></w:tbl>" * 20_000], "too deeply"),
)
def test_word(tmp_path, make, cause):
    refused(cause, "text", word(tmp_path / "a.docx", make()))


def test_a_pdf_of_too_many_pages(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(makers.pdf(*[""] * 5_001))
    refused("limit of 5,000 pages", "text", path)


@cases(
    compressed=(lambda: [" " * 1_000_000] * 501, "limit of 500 MB"),
    far_cell=(lambda: ['<row><c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c></row>'], "past the limit"),
    far_row=(lambda: ['<row><c><v>1</v></c></row><row r="900000000"><c><v>1</v></c></row>'], "past the limit"),
    quoted=(lambda: ["<row><c r='A1'><v>1</v></c><c r='XFD1048576'><v>1</v></c></row>"], "past the limit"),
    sparse=(lambda: ['<row><c r="A1"><v>1</v></c><c r="T1000000"><v>1</v></c></row>'], "nearly all empty"),
)
def test_a_workbook(tmp_path, make, cause):
    refused(cause, "stats", workbook(tmp_path / "a.xlsx", make()))


@cases(
    rows=(lambda: HEADER + "a,b,c,1,1,1,1,1,1,1\n" * 1_048_577, "limit of 1,048,576 rows"),
    columns=(lambda: HEADER + "," * 20_000_000, "16,384 columns"),
    titles=(lambda: "A title\n" * 51 + HEADER, "has no column"),
    quotation=(lambda: HEADER + 'a,"' + "b,\n" * 1_000_000, "unclosed quotation mark"),
    json_rows=(lambda: '{"item": 1}\n' * 1_048_578, "limit of 1,048,576 rows"),
    json_keys=(lambda: "".join(f'{{"{n}": 1}}\n' for n in range(DEEP)), "16,384 columns"),
    json_nesting=(lambda: '{"item": ' * DEEP, "nested too deeply"),
    json_number=(lambda: '{"item": ' + "9" * 5_000_000 + "}", "not usable JSON"),
    repeat=(lambda: f"repeat,{HEADER}1e99,a,b,c,1,1,1,1,1,1,1", "up to 1000"),
)
def test_a_text_table(tmp_path, make, cause):
    (path := tmp_path / "a.txt").write_text(make())
    refused(cause, "stats", path)


@cases(
    lists=(lambda: "a = " + "[" * DEEP, "nested too deeply"),
    tables=(lambda: "a = " + "{a = " * DEEP, "nested too deeply"),
    dots=(lambda: "a." * DEEP + "a = 1", "nested too deeply"),
    heading=(lambda: "[" + "a." * DEEP + "a]", "nested too deeply"),
    number=(lambda: "a = " + "9" * DEEP, "not valid TOML"),
    repeats=(lambda: "[study]\nrepeats = 101", "100"),
    concurrency=(lambda: "[study]\nconcurrency = 4097", "4096"),
)
def test_toml(tmp_path, make, cause):
    (tmp_path / "study.toml").write_text(make())
    refused(cause, "run", tmp_path)


def test_nested_json_as_an_output_or_a_key(tmp_path):
    (deep := tmp_path / "deep.json").write_text('{"a": ' * DEEP)
    (plain := tmp_path / "plain.md").write_text("The coupon is 5%.")
    refused("limit of 100", "check", deep, "--source", plain)
    refused("nested too deeply", "check", plain, "--source", plain, "--key", deep)


@pytest.mark.parametrize("opening", ["> ", "- ", "[", "*_"])
def test_nested_markdown_is_still_checked_and_shown(tmp_path, opening):
    (output := tmp_path / "a.md").write_text(opening * 40_000 + " The coupon is 6%.")
    (source := tmp_path / "b.md").write_text("The coupon is 5%.")
    assert capped("check", output, "--source", source, "--html", tmp_path / "a.html").status == 1
    assert "6%" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_outputs_in_deep_folders(tmp_path):
    (tmp_path / "outputs" / "a" / "b" / "c").mkdir(parents=True)
    refused("two folders deep", "import", jobs.rated_study(tmp_path / "study"), tmp_path / "outputs")
