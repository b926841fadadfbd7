"""The rule that ties the ledger to the paper: every numeral belongs to a claim or to a stated class."""

from collections.abc import Iterable

from cmlrs.paper.claims.ledger import NumeralClass
from cmlrs.paper.claims.numerals import find_numerals
from cmlrs.paper.claims.places import Occurrence, locate
from cmlrs.paper.claims.tex import TEX, Paper
from cmlrs.paper.lock import Problem


def check_coverage(
    paper: Paper, claimed: Iterable[Occurrence], classes: Iterable[NumeralClass]
) -> tuple[list[Occurrence], list[Problem]]:
    """The numerals that nothing accounts for, and the members of a class whose count has changed."""
    occurrences, problems = list(claimed), []
    for numeral_class in classes:
        found, faults = locate(numeral_class.places, paper)
        occurrences += found
        problems += [Problem(TEX, f"{fault} (numeral class {numeral_class.id})") for fault in faults]
    covered: dict[str, set[int]] = {name: set() for name in paper.sections}
    for section, start, end in occurrences:
        covered[section.name].update(range(start, end))
    strays = [
        Occurrence(section, start, end)
        for name, section in paper.sections.items()
        for start, end in find_numerals(section.text)
        if not covered[name].issuperset(range(start, end))
    ]
    return strays, problems
