"""The ledger can fail: it notices a changed score with no help from checksums."""

from itertools import islice

from cmlrs.paper.design import load_design
from cmlrs.paper.release import read_release
from verify.sensitivity import NOTHING, PRINTED, first_to_notice


def test_each_primary_score_changed_by_one_breaks_a_printed_claim(release):
    noticed = list(first_to_notice(read_release(release), load_design().primary_judge))
    assert len({score for score, _ in noticed}) == 728
    assert {kind for _, kind in noticed} == {PRINTED}


def test_another_judges_changed_score_is_noticed(release):
    kinds = [kind for _, kind in islice(first_to_notice(read_release(release), "gemini"), 8)]
    assert len(kinds) == 8
    assert NOTHING not in kinds
