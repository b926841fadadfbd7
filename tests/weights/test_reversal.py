from dataclasses import replace
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from cmlrs.paper.results import paper_results
from cmlrs.scoring.means import cell_aggregates, cell_means, panel_means
from cmlrs.scoring.ratings import Attempt, OutputId, Party, Rating, Scorecard
from cmlrs.scoring.rubric import EQUAL
from cmlrs.stats.weights.reversal import reversals

SEVEN = st.tuples(*[st.integers(0, 5)] * 7)
WEIGHTS = SEVEN.filter(any).map(lambda parts: tuple(Fraction(part, sum(parts)) for part in parts))
CELLS = [(w, i, s, r) for w, i in ("x1", "x2", "y1") for s in "ab" for r in "jk"]


def scorecard(rows):
    ratings = tuple(Rating(OutputId(*cell[:3]), cell[3], tuple(scores)) for cell, scores in rows)
    raters = {rating.rater: Party(rating.rater, person=rating.rater == "ann") for rating in ratings}
    return Scorecard(tuple(Attempt(rating.output) for rating in ratings), ratings, {}, raters)


def gap(card, pair, x, y):
    means = panel_means(cell_aggregates(cell_means(card.ratings), {"x": x, "y": y}))
    return means[pair.leader] - means[pair.trailer]


@given(st.lists(SEVEN, min_size=len(CELLS), max_size=len(CELLS)), WEIGHTS, WEIGHTS)
def test_the_witness_reaches_the_smallest_gap_and_nothing_goes_below(scores, one, other):
    card = scorecard(zip(CELLS, scores, strict=True))
    [pair] = reversals(card)
    assert gap(card, pair, EQUAL, EQUAL) == pair.gap >= 0
    assert gap(card, pair, pair.witness, pair.witness) == pair.smallest_gap <= gap(card, pair, one, one)
    assert pair.smallest_gap_by_workflow <= gap(card, pair, one, other)
    if (share := pair.tipping_point) is not None:
        tipped = tuple((1 - share) * old + share * new for old, new in zip(EQUAL, pair.witness, strict=True))
        assert gap(card, pair, tipped, tipped) == 0


def test_a_tie_at_best_is_no_reversal():
    [pair] = reversals(scorecard([("x1aj", [4] * 7), ("x1bj", [4] + [3] * 6)]))
    assert (pair.smallest_gap, pair.reversible, pair.tipping_point) == (0, False, None)


def test_only_shared_items_and_judges_count():
    rows = [("x1aj", [5] * 7), ("x2aj", [0] * 7), ("x1bj", [4] * 7), ("x3cj", [1] * 7), ((*"x1a", "ann"), [0] * 7)]
    assert [(pair.leader, pair.trailer, pair.gap) for pair in reversals(scorecard(rows))] == [("a", "b", 1)]


def test_the_leader_follows_the_scorecards_weights():
    card = scorecard([("x1aj", [0] + [5] * 6), ("x1bj", [5] + [0] * 6)])
    assert reversals(replace(card, weights={"x": (1, 0, 0, 0, 0, 0, 0)}))[0].leader == "b"


def test_no_weighting_lifts_llama_in_the_paper(release):
    pairs = reversals(paper_results(release).scorecard)
    assert round(min(pair.smallest_gap for pair in pairs if pair.trailer == "llama"), 4) == Fraction("0.5796")
    assert [pair.reversible for pair in pairs] == [pair.trailer != "llama" for pair in pairs]
