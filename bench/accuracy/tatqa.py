"""Statements made from TAT-QA's questions and answers (Zhu and others, 2021; CC BY 4.0)."""

import json
import re

from bench.accuracy.cases import alter_digit, case
from cmlrs.documents.document import Document, Page

_QUESTION = re.compile(r"(?i)(?:what|how much) (?:is|was|were|are) (.{10,}?)\s*\?\s*")
_ANSWER = re.compile(r"([$€£]?)\s*(\d[\d,]*(?:\.\d+)?)\s*(%|million|billion|thousand)?")
_PLAIN_ARITHMETIC = re.compile(r"[\d,.+\-*/() \[\]]+")


def reports(samples):
    """Each excerpt as a document, with its questions."""
    for report in json.loads((samples / "tatqa" / "tatqa_dataset_dev.json").read_text(encoding="utf-8")):
        table = "\n".join(
            f"| {' | '.join(' '.join(cell.split()) for cell in row)} |" for row in report["table"]["table"]
        )
        paragraphs = [" ".join(paragraph["text"].split()) for paragraph in report["paragraphs"]]
        text = "\n\n".join([*paragraphs[:2], table, *paragraphs[2:]])
        yield Document(report["table"]["uid"], (Page(1, text),)), report["questions"]


def from_questions(questions, random):
    looked_up = []
    for question in questions:
        if not (subject := _QUESTION.fullmatch(question["question"].strip())):
            continue
        template = f"{subject[1][0].upper()}{subject[1][1:]} was {{figure}}."
        unit = {"": "", "percent": "%"}.get(question["scale"], f" {question['scale']}")
        if question["answer_type"] == "span" and (answer := _ANSWER.fullmatch(question["answer"][0].strip())):
            unit = {None: unit, "%": "%"}.get(answer[3], f" {answer[3]}")
            if not re.fullmatch(r"(19|20)\d\d|\d", answer[2]):
                looked_up.append((template, answer[1], answer[2], unit))
        elif question["answer_type"] == "arithmetic" and question["answer"]:
            yield from _results(template, question, unit, random)
    for template, symbol, digits, unit in looked_up:
        yield case("correct figure", template, symbol + digits + unit)
        yield case("digit", template, symbol + alter_digit(digits, random) + unit)
        if pool := [other for other in looked_up if other[2] != digits and other[3] == unit]:
            yield case("swap: another answer", template, symbol + random.choice(pool)[2] + unit)


def _results(template, question, unit, random):
    answer, working = question["answer"], question["derivation"].strip()
    digits, sign = f"{abs(answer):,}", "-" * (answer < 0)
    yield case("correct answer", template, sign + digits + unit)
    yield case("sum", template, sign + alter_digit(digits, random) + unit)
    if _PLAIN_ARITHMETIC.fullmatch(working):
        shown = template.replace("{figure}", f"{working} = {{figure}}")
        yield case("correct result", shown, sign + digits + unit)
        yield case("sum", shown, sign + alter_digit(digits, random) + unit)
