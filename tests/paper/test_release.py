import pytest

from cmlrs.paper.release import read_release
from tests.paper.release_copies import copy_release, rewrite, rewrite_lines, rewrite_row

SCORES = "eval/scores/W3_opus.jsonl"
OUTPUTS = "eval/outputs/W3_opus.jsonl"


@pytest.fixture
def copy(release, tmp_path):
    return copy_release(release, tmp_path / "release")


def test_the_release_has_every_row(release):
    found = read_release(release)
    assert (len(found.outputs), len(found.ratings), found.problems) == (104, 416, ())
    assert all(row.average_agrees for row in found.ratings)


@pytest.mark.parametrize(
    ("change", "line", "cause", "lost"),
    [
        (lambda lines: [lines[0], lines[2]], 2, "is missing", 1),
        (lambda lines: [*lines, lines[0]], 4, "repeats the row", 1),
        (lambda lines: [*lines[:2], lines[2][:200]], 3, "cut short", 1),
        (lambda lines: [lines[0], b"\xff\xfe\x00\n", lines[2]], 2, "cut short", 1),
        (lambda lines: [b"[" * 100_000 + b"\n", *lines[1:]], 1, "cut short", 1),
        (lambda lines: [b"[1]\n", *lines[1:]], 1, "no object", 1),
        (lambda lines: [lines[0].replace(b'"average": ', b'"average": 1e999999999, "x": '), *lines[1:]], 1, "range", 1),
        (lambda lines: [], 1, "is missing", 3),
    ],
)
def test_a_damaged_line_is_named(copy, change, line, cause, lost):
    rewrite_lines(copy / SCORES, change)
    found = read_release(copy)
    assert (found.problems[0].file, found.problems[0].line) == (SCORES, line)
    assert cause in found.problems[0].cause
    assert len(found.ratings) == 416 - lost


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        (SCORES, lambda row: row["scores"].update(reviewability=6), "out of range"),
        (SCORES, lambda row: row["scores"].update(reviewability=-1), "out of range"),
        (SCORES, lambda row: row["scores"].update(reviewability=4.5), "wrong type"),
        (SCORES, lambda row: row["scores"].update(reviewability=True), "wrong type"),
        (SCORES, lambda row: row["scores"].update(reviewability=None), "wrong type"),
        (SCORES, lambda row: row["scores"].pop("reviewability"), "no field"),
        (SCORES, lambda row: row.update(scores=None), "no object"),
        (SCORES, lambda row: row.update(average=float("nan")), "wrong type"),
        (SCORES, lambda row: row.update(error="timeout"), "failed call"),
        (SCORES, lambda row: row.update(model_short="llama"), "does not belong"),
        (SCORES, lambda row: row.update(judge="gemini"), "rating by gemini"),
        (OUTPUTS, lambda row: row.update(output="\ud800"), "not JSON"),
        (OUTPUTS, lambda row: row.update(output=" "), "empty"),
        (OUTPUTS, lambda row: row.update(elapsed_s=-3), "out of range"),
    ],
)
def test_a_bad_field_is_named(copy, file, change, cause):
    rewrite_row(copy / file, 2, change)
    found = read_release(copy)
    assert (found.problems[0].file, found.problems[0].line) == (file, 2)
    assert cause in found.problems[0].cause
    assert len(found.outputs) + len(found.ratings) == 104 + 416 - 1


def test_order_line_ends_and_blank_lines_change_no_rating(release, copy):
    rewrite(copy / SCORES, lambda content: b"\r\n\r\n".join(reversed(content.splitlines())))
    found = read_release(copy)
    assert found.problems == ()
    assert [row.rating for row in found.ratings] == [row.rating for row in read_release(release).ratings]
