"""A validator takes a spreadsheet of their own system's outputs to a signed gate and an audit pack."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

import cmlrs
from cmlrs.errors import CmlrsError
from cmlrs.report import quarto
from tests.standin.server import StandIn
from tests.study.helpers import asked, edit, model

NUMBERS = range(1, 5)
TASK = '[[tasks]]\nworkflow = "debt-terms"\ndocuments = "filings/*.htm"\n'
FILING = """<h1>Issuer {0} plc</h1><p>The principal amount of the senior notes is ${0}50 million.</p>
<p>The notes bear interest at 5.25% and mature on March 1, 2031. They are governed by English law.</p>"""
SILENT = ("ISIN", "Call schedule", "Change of control", "Incurrence covenants", "Maintenance covenants")
FAULTY = "debt-terms/bond 4/our-rag"


def record(number):
    terms = {
        "Issuer": f"Issuer {number} plc",
        "Instrument type": "Senior notes",
        "Principal amount": f"${number}50 million",
        "Currency": "Dollars",
        "Coupon": "5.52%" if number == 4 else "5.25%",
        "Maturity": "March 1, 2031",
        "Ranking": "Senior",
        "Governing law": "English law",
    }
    return "\n".join(f"{name}: {value}" for name, value in (terms | dict.fromkeys(SILENT, "not stated")).items())


def write_answers(path):
    book = openpyxl.Workbook()
    for row in [
        ["Pilot, second round"],
        [],
        ["Document", "Response"],
        *([f"Bond {n}.htm", record(n)] for n in NUMBERS),
    ]:
        book.active.append(row)
    book.save(path)


def rate(path, score):
    book = openpyxl.load_workbook(path)
    sheet = book["Ratings"]
    for row in sheet.iter_rows(min_row=2):
        for cell, heading in zip(row, sheet[1], strict=True):
            if heading.value.startswith("D"):
                cell.value = score
    book.save(path)


def answer_questionnaire(path):
    """Accuracy matters three times as much as each other dimension."""
    text = path.read_text(encoding="utf-8-sig")
    header, *pairs = (line.removesuffix(",,") for line in text.splitlines())
    rows = [f"{pair},D1,3" if pair.startswith("D1") else f"{pair},,1" for pair in pairs]
    path.write_text("\n".join([header, *rows]), encoding="utf-8")


@pytest.fixture(scope="module")
def study(cli, tmp_path_factory):
    """Imported, judged, rated by two people and weighted."""
    desk = tmp_path_factory.mktemp("validator")
    study, settings = desk / "pilot", desk / "pilot" / "study.toml"

    def succeed(*args):
        result = cli(*args)
        assert result.exit_code == 0, result.output
        return result.stdout

    succeed("init", study)
    succeed("run", study)
    for number in NUMBERS:
        (study / "filings" / f"bond {number}.htm").write_text(FILING.format(number), encoding="utf-8")
    write_answers(desk / "answers.xlsx")
    with StandIn() as server:
        judges = model("first", server.url) + model("second", server.url)
        settings.write_text(f'[study]\njudges = ["first", "second"]\n{judges}{TASK}', encoding="utf-8")
        succeed("import", study, desk / "answers.xlsx", "--system", "our-rag")
        succeed("run", study)
        assert asked(server) == (0, 8)

    succeed("export", study, "--rater", "Ann Lee", "--rater", "Bo")
    for name, score in (("ann-lee", 5), ("bo", 4)):
        rate(workbook := study / "sheets" / f"ratings-{name}.xlsx", score)
        succeed("import", study, workbook)

    succeed("weights", "ahp", "--blank", desk / "pairs.csv")
    answer_questionnaire(desk / "pairs.csv")
    printed = succeed("weights", "ahp", desk / "pairs.csv", "--study", study)
    edit(settings, "[[tasks]]", printed[printed.index("[gate]\n") :] + "\n[[tasks]]")
    return study


@pytest.fixture
def signed(cli, study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "pilot")
    reason = "The one wrong coupon was caught by the evidence check"
    assert cli("sign", copy, "our-rag", "pass", "--by", "Ann Lee", "--reason", reason).exit_code == 0
    return copy


def test_the_results_are_the_validators_alone(study):
    results = cmlrs.load(study)
    assert (list(results.systems), results.notice) == (["our-rag"], None)
    people = {name: rater.person for name, rater in results.raters.items()}
    assert people == {"first": False, "second": False, "Ann Lee": True, "Bo": True}
    assert len(results.ratings) == 16
    assert [float(weight) for weight in results.weights["debt-terms"]] == pytest.approx([3 / 9, *[1 / 9] * 6], abs=1e-3)


def test_the_gate_refers_the_output_whose_wrong_figure_every_rater_passed(cli, study):
    result = cli("gate", study, "--json")
    assert result.exit_code == 3
    verdicts = {each["target"]: each["verdict"] for each in json.loads(result.stdout)["outputs"]}
    assert verdicts == {f"debt-terms/bond {number}/our-rag": "pass" for number in (1, 2, 3)} | {FAULTY: "refer"}


def test_a_sign_off_passes_the_gate_until_an_output_changes(cli, signed):
    assert cli("gate", signed).exit_code == 0
    cmlrs.add_outputs(signed, [cmlrs.MadeOutput("bond 1", "our-rag", record(2))])
    result = cli("gate", signed)
    assert result.exit_code == 3
    assert "LAPSED" in result.stdout


def test_the_audit_pack_holds_the_sign_off_and_shows_tampering(cli, signed):
    try:
        quarto.find()
    except CmlrsError:
        pytest.skip("needs Quarto: run `make setup`")
    assert cli("export", signed, "--audit").exit_code == 0
    pack = Path(signed, "audit")
    assert cli("audit", pack).exit_code == 0
    report = " ".join(cmlrs.read(pack / "audit.pdf").text.split())
    assert "Ann Lee" in report
    assert "The one wrong coupon" in report
    edit(next(pack.rglob("decisions.jsonl")), "Ann Lee", "Bo")
    assert cli("audit", pack).exit_code == 1
