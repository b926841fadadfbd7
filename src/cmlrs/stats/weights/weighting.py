"""Derived weights, with the evidence for them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from cmlrs.scoring.rubric import Weights

PLACES = 4


@dataclass(frozen=True)
class Expert:
    """One person's questionnaire."""

    name: str
    weights: tuple[float, ...]
    consistency_ratio: float
    consistent: bool


@dataclass(frozen=True)
class Weighting:
    method: str
    weights: tuple[float, ...]  # none is negative, and they add up to 1
    basis: str  # what they were derived from, and how
    cautions: tuple[str, ...] = ()
    usable: bool = True  # false when the method's own check rejects all of its input
    figures: Mapping[str, float] = field(default_factory=dict)  # such as the consistency ratio
    columns: Mapping[str, tuple[float | None, ...]] = field(default_factory=dict)  # figures for each criterion
    experts: tuple[Expert, ...] = ()

    @property
    def rounded(self) -> Weights:
        """As a study takes them: each rounded alone, so that equal weights stay equal, then scaled to add up to 1."""
        parts = [Fraction(f"{weight:.{PLACES}f}") for weight in self.weights]
        return tuple(part / sum(parts) for part in parts)


def normalised(values: Iterable[float]) -> tuple[float, ...]:
    numbers = [float(value) + 0.0 for value in values]  # Adding zero clears the sign of -0.0.
    total = sum(numbers)
    return tuple(number / total for number in numbers)
