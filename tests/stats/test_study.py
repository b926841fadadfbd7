"""A validator's path through a real study: outputs and people's ratings in, gate, sign-off, and a changed output."""

import json

from tests.stats.cards import rate, write_csv

SETTINGS = """
[study]
systems = []
judges = []

[[tasks]]
workflow = "memo"
documents = "filings/*.txt"
"""


def test_a_study_rated_by_people_is_gated_and_signed(cli, tmp_path):
    def add_output(text):
        (tmp_path / "outputs.csv").write_text(f"item,system,output\nacme,house,{text}\n", encoding="utf-8")
        assert cli("import", tmp_path, tmp_path / "outputs.csv").exit_code == 0

    (tmp_path / "filings").mkdir()
    (tmp_path / "filings" / "acme.txt").write_text("Acme will issue $500 million of notes. " * 40, encoding="utf-8")
    (tmp_path / "study.toml").write_text(SETTINGS, encoding="utf-8")
    add_output("Acme issues $500 million of notes.")
    assert cli("stats", tmp_path).exit_code == 3

    ratings = [rate("acme", "house", "Ann", 5, "memo"), rate("acme", "house", "Bo", 3, "memo")]
    assert cli("import", tmp_path, write_csv(tmp_path / "ratings.csv", ratings)).exit_code == 0
    found = json.loads(cli("stats", tmp_path, "--json").stdout)
    assert (found["panel"], found["systems"]["house"]["mean"]) == ("people", 4)
    assert cli("gate", tmp_path).exit_code == 3

    assert cli("sign", tmp_path, "acme/house", "house", "pass", "--by", "Cy", "--reason", "Read in full").exit_code == 0
    assert cli("gate", tmp_path).exit_code == 0

    add_output("Acme issues $900 million of notes.")
    result = cli("gate", tmp_path)
    assert result.exit_code == 3
    assert "LAPSED, as the output has changed since: signed off by Cy" in result.stdout
