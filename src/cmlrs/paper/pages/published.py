"""The paper's own words, read from the release for the pages that quote them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path

from cmlrs.paper.claims.tex import Paper, read_paper

_DIMENSION = re.compile(r"(D[1-7])\. ")
_ANCHOR = re.compile(r"[0-5]: (.*)")
_FINDING = re.compile(r"Finding \d\. (.*?\.)(?: |$)")
_PART = re.compile(r"B\.\d ")


@dataclass(frozen=True)
class Published:
    universal: Sequence[str]  # anchors, indexed by score
    anchors: Mapping[str, Sequence[str]]  # by dimension
    findings: Sequence[str]  # the heading of each
    example_source: str  # the worked example's excerpt of its filing
    example_reading: str  # what the paper makes of the worked example


def read_published(release: Path) -> Published:
    paper = read_paper(release)
    return Published(
        universal=[anchor for _, anchor in paper.sections["Table 2"].rows],
        anchors=_anchors(paper),
        findings=[found[1] for line in paper.sections["7"].lines if (found := _FINDING.match(line))],
        example_source=_example_part(paper, "B.1")[-1],
        example_reading=" ".join(_example_part(paper, "B.4")),
    )


def _anchors(paper: Paper) -> dict[str, list[str]]:
    anchors: dict[str, list[str]] = {}
    current: list[str] = []
    for line in paper.sections["A"].lines:
        if heading := _DIMENSION.match(line):
            current = anchors[heading[1]] = []
        elif anchor := _ANCHOR.match(line):
            current.append(anchor[1])
    return anchors


def _example_part(paper: Paper, number: str) -> list[str]:
    _, *rest = dropwhile(lambda line: not line.startswith(number), paper.sections["C"].lines)
    return list(takewhile(lambda line: not _PART.match(line), rest))
