"""A study of each format version opens whole. The folders here are never edited or made again."""

import shutil
from pathlib import Path

import cmlrs


def test_format_1(tmp_path):
    study = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "study")
    results = cmlrs.load(study)
    assert {output.id.system: output.text[:12] for output in results.outputs} == {
        "writer": '{"issuer": {',
        "own": "Principal: $",
    }
    assert {(rating.output.system, rating.rater): rating.scores for rating in results.ratings} == {
        ("writer", "a"): (4,) * 7,
        ("own", "a"): (4,) * 7,
        ("own", "Ann"): (3, 2, 0, 1, 4, 2, 2),
    }
    signed = next(ruling for ruling in cmlrs.assess(study).gate().outputs.values() if ruling.decision)
    assert (signed.target, signed.verdict, signed.decision.by) == ("debt-terms/doc0/own", "fail", "Ann")
    summary = cmlrs.run(study)
    assert summary.complete and summary.outputs.new == summary.ratings.new == 0
