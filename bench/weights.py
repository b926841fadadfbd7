"""Each way of deriving weights, from the command line and from Python."""

import random
import tempfile
from itertools import combinations
from pathlib import Path

from bench.harness import CMLRS, Row, cpu_seconds, run
from bench.importing import HEADER, ratings, save
from cmlrs.api import derive_weights
from cmlrs.scoring.rubric import CODES


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for experts in (5, 50):
            for method, path in _questionnaires(folder, experts).items():
                yield from _timed(method, path, f"{experts} experts", 1.2)
        for items, at_most in ((500, 1.2), (5000, 10)):
            draw = random.Random(0)
            rows = ratings(items * 5, raters=1)
            decided = [[*row, "accept" if sum(row[3:]) + draw.gauss(0, 3) > 19 else "reject"] for row in rows]
            path = save(folder / "ratings.csv", [*HEADER, "decision"], decided)
            for method in ("pca", "entropy", "regression"):
                yield from _timed(method, path, f"{len(rows):,} ratings", at_most)


def _timed(method, path, size, at_most):
    yield Row(f"cmlrs weights {method}, {size}", run(CMLRS, "weights", method, path).cpu, "CPU s", at_most)
    yield Row(f"derive_weights {method}, {size}", cpu_seconds(lambda: derive_weights(method, path)), "CPU s")


def _questionnaires(folder, experts):
    pairs, extremes = [], []
    for expert in range(experts):
        times = dict(zip(CODES, [1, *sorted(random.Random(expert).choices([1, 2, 4], k=5)), 8], strict=True))
        pairs += [[expert, a, b, "first", times[b] // times[a]] for a, b in combinations(CODES, 2)]
        extremes += [[expert, c, {"D1": "best", "D7": "worst"}.get(c), times[c], 8 // times[c]] for c in CODES]
    return {
        "ahp": save(folder / "ahp.csv", ["expert", "first", "second", "more important", "times"], pairs),
        "bwm": save(
            folder / "bwm.csv", ["expert", "dimension", "best or worst", "best over this", "this over worst"], extremes
        ),
    }
