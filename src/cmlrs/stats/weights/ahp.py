"""The analytic hierarchy process: weights from comparisons of every pair of criteria."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from cmlrs.stats.weights.weighting import Expert, Weighting, normalised

CONSISTENT = 0.10  # Saaty's limit on the consistency ratio

_RANDOM_INDEX = {3: 0.58, 4: 0.90, 5: 1.12, 6: 1.24, 7: 1.32, 8: 1.41, 9: 1.45, 10: 1.49}


def priorities(matrix: ArrayLike) -> tuple[tuple[float, ...], float]:
    """The principal eigenvector of a positive reciprocal matrix, and its consistency ratio."""
    values, vectors = np.linalg.eig(np.asarray(matrix, dtype=float))
    size, principal = len(values), int(values.real.argmax())
    ratio = (values[principal].real - size) / (size - 1) / random_index(size) if size > 2 else 0.0
    return normalised(vectors[:, principal].real), max(0.0, float(ratio))


@cache
def random_index(size: int) -> float:
    """The mean consistency index of random answers: from Saaty's table and, beyond it, by seeded simulation."""
    if size in _RANDOM_INDEX:
        return _RANDOM_INDEX[size]
    scale = np.log([*range(1, 10), *(1 / step for step in range(2, 10))])
    upper = np.triu(np.random.default_rng(0).choice(scale, (2000, size, size)), 1)
    largest = np.linalg.eigvals(np.exp(upper - upper.transpose(0, 2, 1))).real.max(axis=1)
    return float((largest.mean() - size) / (size - 1))


def ahp(matrices: Mapping[str, ArrayLike], criteria: Sequence[str]) -> Weighting:
    """Weights from the geometric mean of the consistent experts' matrices."""
    experts, cautions = [], []
    for name, matrix in matrices.items():
        weights, ratio = priorities(matrix)
        experts.append(Expert(name, weights, ratio, ratio <= CONSISTENT))
        if ratio > CONSISTENT:
            cautions.append(
                f"The answers of {name} are inconsistent (ratio {ratio:.3f}, over {CONSISTENT:.2f}) and do not count. "
                f"The one that fits the others least is {_worst_pair(matrix, weights, criteria)}."
            )
    kept = [expert.name for expert in experts if expert.consistent]
    logs = np.log(np.array([matrices[name] for name in kept or matrices], dtype=float))
    weights, ratio = priorities(np.exp(logs.mean(axis=0)))
    basis = f"Analytic hierarchy process; {len(kept)} of {len(experts)} questionnaires are consistent."
    figures = {"consistency_ratio": ratio}
    return Weighting("ahp", weights, basis, tuple(cautions), bool(kept), figures, experts=tuple(experts))


def _worst_pair(matrix: ArrayLike, weights: Sequence[float], criteria: Sequence[str]) -> str:
    misfit = np.asarray(matrix, dtype=float) / np.divide.outer(weights, weights)
    first, second = sorted(divmod(int(misfit.argmax()), len(criteria)))
    return f"{criteria[first]} against {criteria[second]}"
