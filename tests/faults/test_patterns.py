"""Runs of one fragment, which make careless patterns backtrack, in each place where text comes in."""

import json

import pytest

from tests.faults.processes import capped
from tests.importing.studies import RATINGS, table
from tests.standin.answers import is_judging
from tests.standin.server import StandIn
from tests.study.helpers import make_study

FRAGMENTS = [
    *(" ", "\t", " \n", "1", "1,", "1.", "(", "[", "{", '{"', '"', "“", "\\", "*", "_", "`", "<", "</", "<!--", "&"),
    *("|", "|-", "#", "a", "A", "A ", "a:", "$", "page ", "-", ".", "\u0301", "[a](", "January ", "one ", "not "),
]
LENGTH = 40_000  # A pattern that is quadratic in one run takes about the whole cap.
RUNS = [fragment * (LENGTH // len(fragment)) + "x" for fragment in FRAGMENTS]
FACT = "The coupon is 5.25% on $100 million of notes.\n\n"


@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "{}\n\n"), ("a.htm", "<p>{0}--></p><table><tr><td>1<td>{0}--><td>2</table>")]
)
def test_as_a_source(tmp_path, name, form):
    (source := tmp_path / name).write_text(FACT + "".join(map(form.format, RUNS)), encoding="utf-8")
    (output := tmp_path / "b.md").write_text('The coupon is 6.25% (page 1, "The Notes"), “and so it will always be”.')
    ended = capped("check", output, "--source", source)
    assert ended.status == 1 and "UNSUPPORTED  6.25%" in ended.output


@pytest.mark.parametrize("part", range(4))
def test_as_an_output(tmp_path, part):
    (source := tmp_path / "a.txt").write_text(FACT)
    text = "The coupon is 6.25%.\n\n" + "\n\nCoupon: ".join(RUNS[part::4])
    (output := tmp_path / "b.md").write_text(text, encoding="utf-8")
    ended = capped("check", output, "--source", source, "--workflow", "debt-terms", "--html", tmp_path / "b.html")
    assert ended.status == 1 and "UNSUPPORTED  6.25%" in ended.output


def test_as_a_judges_reply(tmp_path):
    replies = iter([*RUNS, '{"a": ' * LENGTH, "<think>" * LENGTH, '{"score": ' + "9" * LENGTH] * 2)
    with StandIn(lambda call: next(replies) if is_judging(call) else FACT) as server:
        ended = capped("run", make_study(tmp_path, server.url, documents=7), "--json")
    summary, _ = json.JSONDecoder().raw_decode(ended.output, ended.output.index("{\n"))
    assert ended.status == 3 and summary["ratings"]["failed"] == 14


def test_as_a_tables_cells(tmp_path):
    named = table(
        tmp_path / "a.csv", RUNS, RATINGS, *([f"{n}x{run}", "a", "b", *[4] * 7] for n, run in enumerate(RUNS))
    )
    assert capped("stats", named).status == 0
    scored = table(tmp_path / "b.csv", RATINGS, *(["a", "b", "c", *[run] * 7] for run in RUNS))
    ended = capped("stats", scored)
    assert ended.status == 2 and "whole number from 0 to 5" in ended.output
