"""The paper's worked example: one output, and the primary judge's rating of it."""

from fractions import Fraction

from cmlrs.paper.claims.data import Data, paper
from cmlrs.paper.claims.quantities.corpus import stated
from cmlrs.paper.claims.quantities.registry import labels, quantity
from cmlrs.paper.claims.quantities.scores import PRIMARY
from cmlrs.paper.claims.values import Statement
from cmlrs.paper.release import OutputRow
from cmlrs.scoring.ratings import Rating
from cmlrs.scoring.rubric import CODES, SCALE, aggregate, load_rubric

WORKFLOW, SYSTEM, ITEM = "W1", "sonnet", "01_hca_2024-08-09"


def _output(data: Data) -> OutputRow:
    return data.outputs(WORKFLOW, SYSTEM, ITEM)[0]


def _rating(data: Data) -> Rating:
    return data.ratings(PRIMARY, WORKFLOW, SYSTEM, ITEM)[0].rating


@quantity("The worked example's key")
def example_key(data: Data) -> str:
    return _output(data).cache_key


@quantity("The worked example's score on {dimension}")
def example_score(data: Data, dimension: str) -> int:
    return _rating(data).scores[CODES.index(dimension)]


@quantity("The worked example's reason on {dimension}, word for word")
def example_reason(data: Data, dimension: str) -> str:
    return _rating(data).reasons[CODES.index(dimension)]


@quantity("The worked example's seven scores")
def example_sum(data: Data) -> str:
    return "+".join(map(str, _rating(data).scores))


@quantity("The worked example's CM-LRS")
def example_aggregate(data: Data) -> Fraction:
    return aggregate(_rating(data).scores)


@quantity("The dimensions on which the worked example loses a point")
def example_docked(data: Data) -> str:
    return labels(code for code in CODES if example_score(data, code) < SCALE[-1])


@quantity("The worked example clears the deployment gate")
def example_clears_gate(data: Data) -> Statement:
    breaches = load_rubric().rule.breaches(_rating(data).scores)
    return Statement(not breaches, "; ".join(breaches) or "no breach")


@quantity("The worked example's output for “{field}”, word for word")
def example_field(data: Data, field: str) -> str:
    return stated(_output(data).text, f"| {field} | […] |", "the worked example's output")


@quantity("Number of the output's table rows that Appendix {appendix} reproduces")
def example_rows_quoted(data: Data, appendix: str) -> int:
    fields = {line.split("|")[1].strip() for line in _output(data).text.splitlines() if line.startswith("|")}
    section = paper(data).sections.get(appendix)
    return sum(line.partition(":")[0] in fields for line in (section.lines if section else ()))
