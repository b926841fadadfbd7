"""The study's design, its prompts and its rubric."""

import re
from collections.abc import Collection
from fractions import Fraction
from math import comb

from cmlrs.paper.claims.data import Data, UnavailableError, paper, pdf
from cmlrs.paper.claims.quantities.corpus import mentions, stated
from cmlrs.paper.claims.quantities.registry import labels, quantity
from cmlrs.paper.claims.quantities.scores import BASELINE, DESIGN
from cmlrs.paper.claims.values import Statement
from cmlrs.scoring.rubric import CODES, load_rubric

_USER_MESSAGE = re.compile(r"^## User message.*\n((?:(?!## ).*\n?)*)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"```\n\{.*\}\n```|^\*\*Corpus:\*\*.*", re.MULTILINE)
_CLASS = re.compile(r"Workflow class:\*\* ([\w &]*\w)")
_JUDGE_DIMENSION = re.compile(r'^ +"\w+": \{"score"', re.MULTILINE)


def _prompt(data: Data, name: str) -> str:
    return data.text(f"eval/prompts/{'judge.md' if name == 'judge' else DESIGN.workflows[name].prompt}")


def _message(data: Data, name: str) -> str:
    """A prompt's user message, without its documents and the notes around it."""
    found = _USER_MESSAGE.search(_prompt(data, name))
    return _PLACEHOLDER.sub("", found[1]) if found else ""


def _table(data: Data, name: str) -> list[list[str]]:
    if not (section := paper(data).sections.get(name)) or not section.rows:
        raise UnavailableError(f"{name} is not in the TeX")
    return section.rows


@quantity("Number of {what} in the released rows")
def count(data: Data, what: str) -> int:
    outputs = [row.id for row in data.release.outputs]
    judges = {row.rating.rater for row in data.release.ratings}
    systems = {output.system for output in outputs}
    groups: dict[str, Collection[object]] = {
        "outputs": outputs,
        "workflows": {output.workflow for output in outputs},
        "queries": {output.item for output in outputs if DESIGN.workflows[output.workflow].context},
        "cells": {(output.workflow, output.system) for output in outputs},
        "models": systems,
        "closed models": systems - {BASELINE},
        "open models": systems & {BASELINE},
        "closed providers": {DESIGN.systems[system].family for system in systems - {BASELINE}},
        "judges": judges,
        "further judges": judges - {DESIGN.primary_judge},
        "judge families": {DESIGN.judges[judge].family for judge in judges},
        "judge pairs": range(comb(len(judges), 2)),
        "judges that are also judged": judges & systems,
        "judges that are not judged": judges - systems,
    }
    return len(groups[what])


@quantity("The released rows hold no output from a model of the {family} family")
def family_absent(data: Data, family: str) -> Statement:
    found = sorted({DESIGN.systems[row.id.system].family or "" for row in data.release.outputs})
    return Statement(family not in found, labels(found))


@quantity("The class of {workflow}, as its prompt states it")
def workflow_class(data: Data, workflow: str) -> str:
    return found[1] if (found := _CLASS.search(_prompt(data, workflow))) else ""


@quantity("No released prompt is of the {name} class")
def class_absent(data: Data, name: str) -> Statement:
    found = sorted({workflow_class(data, workflow) for workflow in DESIGN.workflows})
    return Statement(name not in found, labels(found))


@quantity("Number of dimensions in the judge's prompt")
def dimensions(data: Data) -> int:
    return len(_JUDGE_DIMENSION.findall(_prompt(data, "judge")))


@quantity("Number of pairs of dimensions")
def dimension_pairs(data: Data) -> int:
    return comb(dimensions(data), 2)


@quantity("The 2n − 3 comparisons of the best-worst method, as a share of all pairs of dimensions")
def best_worst_share(data: Data) -> Fraction:
    if not (pairs := dimension_pairs(data)):
        raise UnavailableError("the judge's prompt names no pair of dimensions")
    return Fraction(2 * dimensions(data) - 3, pairs)


@quantity("The {name} prompt asks for {phrases}")
def prompt_asks(data: Data, name: str, *phrases: str) -> Statement:
    return mentions(_message(data, name), phrases)


@quantity("The {name} prompt file says {phrases}")
def prompt_says(data: Data, name: str, *phrases: str) -> Statement:
    return mentions(_prompt(data, name), phrases)


@quantity("What the {name} prompt file has at “{locator}”")
def prompt_states(data: Data, name: str, locator: str) -> str:
    return stated(_prompt(data, name), locator, f"the {name} prompt")


@quantity("Number of fields that the {name} prompt lists")
def prompt_fields(data: Data, name: str) -> int:
    return sum(line.startswith("- ") for line in _message(data, name).splitlines())


@quantity("Each workflow's prompt has {least} to {most} words")
def prompt_lengths(data: Data, least: str, most: str) -> Statement:
    lengths = {name: len(_message(data, name).split()) for name in DESIGN.workflows}
    holds = all(int(least) <= length <= int(most) for length in lengths.values())
    return Statement(holds, "; ".join(f"{name} {length}" for name, length in lengths.items()))


@quantity("The release has {files}")
def released(data: Data, *files: str) -> Statement:
    sizes = [len(data.content(file)) for file in files]
    return Statement(all(sizes), f"{sum(sizes):,} bytes")


@quantity("The licence that the release's notice gives for its scores")
def licence(data: Data) -> str:
    return stated(data.text("NOTICE").partition("Scoring outputs")[2], "International ([…])", "NOTICE")


@quantity("Each row of {table} is in the PDF as it is in the TeX")
def typeset(data: Data, table: str) -> Statement:
    rows = _table(data, table)
    absent = pdf(data).absent_rows(table, rows)
    return Statement(not absent, f"{len(rows) - len(absent)} of {len(rows)} rows")


@quantity("Number of rows in {table}")
def table_rows(data: Data, table: str) -> int:
    return len(_table(data, table))


@quantity("Weight of {dimension} for the {name} class in rubrics/")
def weight(data: Data, name: str, dimension: str) -> Fraction:
    return load_rubric().classes[name].weights[CODES.index(dimension)]


@quantity("The weights of each class in rubrics/ sum to 1")
def weights_sum(data: Data) -> Statement:
    sums = [sum(workflow_class.weights) for workflow_class in load_rubric().classes.values()]
    return Statement(set(sums) == {1}, ", ".join(map(str, sums)))


@quantity("The dominant dimensions of the {name} class in rubrics/")
def dominant(data: Data, name: str) -> str:
    return ", ".join(load_rubric().classes[name].dominant)


@quantity("The gate's {setting} in rubrics/")
def gate(data: Data, setting: str) -> Fraction:
    return Fraction(getattr(load_rubric().rule, setting))
