from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cmlrs.scoring.correlation import pearson, spearman

VALUES = st.one_of(st.integers(0, 5), st.fractions(0, 5, max_denominator=8))
PAIRS = st.lists(st.tuples(VALUES, VALUES), min_size=2, max_size=30).map(lambda pairs: tuple(zip(*pairs, strict=True)))


@pytest.mark.parametrize(("ours", "theirs"), [(pearson, stats.pearsonr), (spearman, stats.spearmanr)])
@given(PAIRS)
def test_agrees_with_scipy(ours, theirs, pairs):
    if any(len(set(values)) == 1 for values in pairs):
        assert ours(*pairs) is None
    else:
        assert float(ours(*pairs)) == pytest.approx(theirs(*([float(x) for x in side] for side in pairs))[0], abs=1e-12)


@given(PAIRS)
def test_bounds_hold_the_root(pairs):
    if (found := pearson(*pairs)) is not None:
        low, high = found.bounds()
        assert low * abs(low) <= found.signed_square <= high * abs(high)
        assert -1 <= low <= high <= min(low + Fraction(1, 10**40), 1)


@given(PAIRS)
def test_symmetry_and_invariance(pairs):
    xs, ys = pairs
    assert pearson(xs, ys) == pearson(ys, xs) == pearson([3 * x + 1 for x in xs], ys)
    assert spearman(xs, ys) == spearman([x**3 for x in xs], ys)


def test_means_that_floats_would_split_are_tied():
    tied = [Fraction(1, 10) + Fraction(2, 10), Fraction(3, 10), 1]
    assert spearman(tied, [2, 1, 3]) == spearman(tied, [1, 2, 3]) == pearson([0, 0, 1], [1, 2, 3])


def test_undefined_and_unpaired():
    assert pearson([], []) is None
    assert pearson([1], [2]) is None
    with pytest.raises(ValueError, match="paired"):
        spearman([1, 2], [1])
