"""A researcher adds a model and a workflow of their own, with no change to the package."""

import json
from pathlib import Path

from tests.standin.answers import is_judging, verdict
from tests.standin.server import StandIn
from tests.study.helpers import asked, edit, model

WORKFLOW = """
class = "extraction"
task = "Say when the notes mature and which law governs them, with the page of each."
fields = ["Maturity", "Governing law"]
"""
TASK = """
[[tasks]]
workflow = "legal-terms.toml"
documents = ["filings/fictional/quillmere-notes.htm", "filings/fictional/tarnwick-bonds.md"]
"""


def answer(call):
    """The small model leaves out a field, and the judges mark it down."""
    if is_judging(call):
        return verdict(5 if "Governing law: " in call.message else 2)
    maturity, law = ("October 1, 2033", "New York") if "Quillmere" in call.message else ("16 June 2036", "English")
    return f"Maturity: {maturity} (page 1)" + f"\nGoverning law: {law}" * (call.model != "small-model")


def test_a_new_workflow_and_then_a_new_model(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [cli(command, "study").exit_code for command in ("init", "run")] == [0, 0]
    Path("study/legal-terms.toml").write_text(WORKFLOW, encoding="utf-8")
    settings = Path("study/study.toml")

    with StandIn(answer) as server:
        tables = "".join(model(name, server.url) for name in ("large", "small", "first", "second"))
        without_example = settings.read_text(encoding="utf-8").partition("# The fictional tasks")[0]
        settings.write_text(without_example + tables + TASK, encoding="utf-8")
        edit(settings, '# systems = ["house"]', 'systems = ["large"]')
        edit(settings, '# judges = ["sonnet", "house"]', 'judges = ["first", "second"]')
        assert cli("run", "study", "--dry-run").exit_code == 0
        assert asked(server) == (0, 0)
        assert cli("run", "study").exit_code == 0
        assert asked(server) == (2, 4)

        edit(settings, '["large"]', '["large", "small"]')
        assert cli("run", "study").exit_code == 0
        assert asked(server) == (2, 4)  # for the new model alone

    stats = json.loads(cli("stats", "study", "--json").stdout)
    assert {name: system["mean"] for name, system in stats["systems"].items()} == {"large": 5, "small": 2}
    assert stats["notice"] is None
    assert "which law governs them" in cli("show", "study", "tarnwick-bonds/small", "--prompt").stdout
    assert "missing field: Governing law" in cli("show", "study", "tarnwick-bonds/small").stdout
    assert cli("gate", "study", "--system", "small").exit_code == 1

    assert cli("export", "study").exit_code == 0
    again = json.loads(cli("stats", "study/export/csv/ratings.csv", "--json").stdout)
    assert {name: system["mean"] for name, system in again["systems"].items()} == {"large": 5, "small": 2}
