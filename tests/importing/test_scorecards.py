import pytest

from cmlrs.errors import CmlrsError
from cmlrs.scoring.ratings import OutputId
from cmlrs.scoring.rubric import load_rubric
from cmlrs.study.importing.ratings import read_scorecard
from tests.importing.studies import RATINGS, table

GOOD = ["bond", "rag", "ann", 5, 4, 3, 2, 1, 0, 5]


def test_raters_form_the_panel_unless_marked_as_people(tmp_path):
    rows = [[*GOOD, "Person"], ["bond", "rag", "judge", *GOOD[3:], ""]]
    card = read_scorecard(table(tmp_path / "r.csv", [*RATINGS, "Rater type"], *rows))
    assert {name: rater.person for name, rater in card.raters.items()} == {"ann": True, "judge": False}
    assert (card.ratings[0].output, card.ratings[0].scores) == (OutputId("", "bond", "rag"), (5, 4, 3, 2, 1, 0, 5))


def test_names_and_numbers_as_people_type_them(tmp_path):
    header = ["Item", "Model", "Judge", *(dimension.name for dimension in load_rubric().dimensions), "D2 reason"]
    other = ["Loan", " RAG ", "Ann\u200b", "5,0", "4.000e+00", " ３", "+2", 1, "0.0", 5, "no pages"]
    card = read_scorecard(table(tmp_path / "r.csv", header, GOOD, other, ["Exported on Monday"]))
    assert (list(card.systems), list(card.raters), len(card.attempts)) == (["rag"], ["ann"], 2)
    assert card.ratings[0].scores == card.ratings[1].scores
    assert (card.ratings[0].reasons, card.ratings[1].reasons[:2]) == ((), ("", "no pages"))


def test_a_row_without_scores_is_an_attempt_and_never_a_zero(tmp_path):
    card = read_scorecard(table(tmp_path / "r.csv", RATINGS, GOOD, ["loan", "rag", "ann"]))
    assert (len(card.attempts), len(card.ratings)) == (2, 1)


@pytest.mark.parametrize("score", ["3.5", "3,5", "6", "-1", "45", "3-4", "4/1", "true", "NaN", "#N/A", "٤"])
def test_a_score_is_never_coerced(tmp_path, score):
    with pytest.raises(CmlrsError, match=":2: D7 is"):
        read_scorecard(table(tmp_path / "r.csv", RATINGS, [*GOOD[:-1], score]))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["BOND", *GOOD[1:]], "already rated this output on line 2, with the same scores"),
        ([*GOOD[:-1], 1], "on line 2, with other scores"),
        (["loan", *GOOD[1:-2]], "lacks D6, D7"),
        (["loan", "", *GOOD[2:]], "has no system"),
        (["loan", *GOOD[1:], "robot"], "Write person or model"),
        (["loan", *GOOD[1:], "model"], "both as a person and as a model"),
        (["loan", *GOOD[1:], "", 0], "repeat is '0'"),
    ],
)
def test_a_doubtful_row_is_named(tmp_path, row, message):
    with pytest.raises(CmlrsError, match=f":3: .*{message}"):
        read_scorecard(table(tmp_path / "r.csv", [*RATINGS, "rater_type", "repeat"], [*GOOD, "person"], row))


def test_repeats_and_workflows_tell_rows_apart(tmp_path):
    rows = [[*GOOD, *more] for more in (["a", 1, 1], ["a", 1, 2], ["a", 2, 1], ["b", 1, 1])]
    card = read_scorecard(table(tmp_path / "r.csv", [*RATINGS, "workflow", "repeat", "rating_repeat"], *rows))
    assert (len(card.attempts), len(card.ratings)) == (3, 4)


def test_several_problems_are_listed_together(tmp_path):
    with pytest.raises(CmlrsError) as caught:
        read_scorecard(table(tmp_path / "r.csv", RATINGS, *([item, *GOOD[1:-1], 9] for item in range(25))))
    assert ":11: D7 is '9'" in str(caught.value) and str(caught.value).endswith("and 15 more.")
