"""How often the checker catches a planted fault, and how often it flags a correct statement.

A third of the documents, chosen by a hash of their names, is held out: its cases are counted and never read.
"""

import zlib
from collections import Counter
from random import Random

from bench.accuracy import cases, tatqa
from bench.harness import SAMPLES, Row
from cmlrs.documents.reading import read
from cmlrs.evidence.tracing import trace
from cmlrs.paper.lock import release_folder

SEED = 2026
FACTS_A_FILING = 12
TARGETS = {
    "digit": 97, "scale": 97, "currency": 97, "date": 97, "quotation": 97, "sum": 97, "swap": 80,
}  # fmt: skip
FALSE_ALARMS = 2
TUNED_ON = ("cme", "tesla")  # The hash alone holds out every 10-K, which leaves none to tune on.


def is_held_out(name):
    """By issuer, since one issuer's filings repeat each other."""
    issuer = (name.lstrip("0123456789ab")[1:] if name[:2].isdigit() and "_" in name[:4] else name).split("_")[0]
    return issuer not in TUNED_ON and zlib.crc32(issuer.encode()) % 3 == 0


def filings():
    paths = sorted([*release_folder().glob("corpus/*/*/*"), *SAMPLES.glob("edgar/*"), *SAMPLES.glob("pdf/*")])
    return {path.name.lstrip("0123456789"): path for path in paths}.values()


def all_cases(held_out):
    """Each case, with its corpus and document."""
    for path in filings():
        if is_held_out(path.name) == held_out:
            document = read(path)
            count = FACTS_A_FILING * (6 if len(cases.facts.cells(document)) > 100 else 1)
            yield from (
                ("filings", document, each)
                for each in cases.from_document(document, Random(f"{SEED}{path.name}"), count)
            )
    for document, questions in tatqa.reports(SAMPLES):
        if is_held_out(document.name) == held_out:
            random = Random(f"{SEED}{document.name}")
            made = [*tatqa.from_questions(questions, random), *cases.from_document(document, random, 2)]
            yield from (("TAT-QA", document, each) for each in made)


def findings_on(case, document):
    kind = "quote" if "quotation" in case.kind else "figure"
    found = trace(case.text, [document])
    return [each for each in found if each.kind == kind and each.start < case.end and each.end > case.start]


def tally(held_out):
    """The cases made and the cases flagged, by corpus and kind."""
    made, flagged = Counter(), Counter()
    for corpus, document, case in all_cases(held_out):
        made[corpus, case.kind] += 1
        flagged[corpus, case.kind] += any(each.is_open for each in findings_on(case, document))
    return made, flagged


def share(tallies, kind, corpus=None):
    """The percentage flagged, and the number of cases, of a kind and all its sub-kinds."""
    made, flagged = (
        sum(count for key, count in counts.items() if key[1].startswith(kind) and corpus in (None, key[0]))
        for counts in tallies
    )
    return 100 * flagged / made if made else None, made


def measure():
    tallies = tally(held_out=True)
    for kind, target in TARGETS.items():
        yield Row(f"planted faults caught, held out: {kind}", share(tallies, kind)[0], "%", at_least=target)
    yield Row("correct figures flagged, held out", share(tallies, "correct figure")[0], "%", at_most=FALSE_ALARMS)
    yield Row("correct quotations flagged, held out", share(tallies, "correct quotation")[0], "%", at_most=FALSE_ALARMS)
