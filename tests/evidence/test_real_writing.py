"""A quick part of `make bench ARGS=real_writing`, as a floor. The bench measures the held-out companies."""

import pytest

from bench.real_writing import measures, sets, shares

QUICK_DRAFTS = ("apple-earnings", "buckle", "cme-earnings", "borgwarner")


def percentages(trials):
    return {name: share for name, (share, _) in shares(trials).items()}


@pytest.mark.usefixtures("samples")
def test_analysts_drafts():
    drafts = [draft for draft in sets.drafts(held_out=False) if draft.name.startswith(QUICK_DRAFTS)]
    measured = percentages(measures.of_drafts(drafts))
    assert len(drafts) == len(QUICK_DRAFTS)
    assert measured["correct figures flagged"] <= 4
    assert measured["correct figures unconfirmed"] <= 8
    assert measured["planted errors in figures raised"] >= 75


@pytest.mark.usefixtures("samples")
def test_models_answers():
    rows = [row for row in sets.answers(held_out=False) if row["document"].startswith(("BESTBUY_2024", "ADOBE_2016"))]
    measured = percentages(measures.of_answers(rows))
    assert measured["right answers failed"] <= 20
    assert measured["right answers passed"] >= 65
    assert measured["wrong calculations passed"] <= 10


@pytest.mark.usefixtures("samples")
def test_tagged_figures():
    paths = [path for path in sets.tagged_filings(held_out=False) if path.name.startswith("aapl")]
    assert percentages(measures.of_tagged(paths))["tagged figures in tables read right"] >= 94
