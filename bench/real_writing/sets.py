"""The labelled sets of real writing, each split by company into a part to tune on and a held-out third."""

import hashlib
import json
import os
import pickle
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bench.harness import ROOT, SAMPLES
from cmlrs.documents.reading import read

_PLANTED = re.compile(r"\{\{([^|{}]*)\|([^|{}]*)\|(\w+)\}\}")
_TICKERS = {"nke": "nike", "nflx": "netflix"}  # One company stays on one side of the split.


def is_held_out(file_name):
    company = re.split("[_-]", file_name.lower())[0]
    return hashlib.sha256(_TICKERS.get(company, company).encode()).digest()[0] % 3 == 0


@lru_cache(maxsize=2)
def filing(path):
    """A filing as read. While tuning, set BENCH_CACHE to a folder, and empty it when a reader changes."""
    if not (folder := os.environ.get("BENCH_CACHE")):
        return read(path)
    kept = Path(folder, f"{path.name}.pickle")
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        (partial := kept.with_suffix(f".{os.getpid()}")).write_bytes(pickle.dumps(read(path)))
        partial.replace(kept)
    return pickle.loads(kept.read_bytes())


def _rows(name):
    return [json.loads(line) for line in (SAMPLES / name).read_text(encoding="utf-8").splitlines()]


def _of_part(rows, folder, held_out):
    """The rows of one part, filing by filing, each with the path of its filing."""
    chosen = [row | {"path": SAMPLES / folder / row["document"]} for row in rows]
    return sorted((row for row in chosen if is_held_out(row["document"]) == held_out), key=lambda row: row["document"])


def answers(held_out):
    """FinanceBench's model answers, each with its question and its experts' label."""
    questions = {row["id"]: row for row in _rows("financebench/questions.jsonl")}
    rows = [questions[row["id"]] | row for row in _rows("financebench/answers.jsonl")]
    return _of_part(rows, "financebench/filings", held_out)


def statements(held_out):
    """FinDVer's true and false statements."""
    return _of_part(_rows("findver/statements.jsonl"), "findver/filings", held_out)


def tagged_filings(held_out):
    """The sample inline XBRL filings, and the annual and quarterly reports of the paper's issuer profiles."""
    reports = SAMPLES.parent.glob("cm-lrs-release/corpus/W3_issuer_profile/edgar/*_[12]0[KQF]_*")
    return [path for path in sorted([*SAMPLES.glob("xbrl/*"), *reports]) if is_held_out(path.name) == held_out]


@dataclass(frozen=True)
class Planted:
    """A draft with one error in it, which lies from `start` to `end`."""

    kind: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class AnalystDraft:
    name: str
    sources: list[Path]
    text: str  # with no error
    planted: list[Planted]


def drafts(held_out):
    """Model-written drafts. In their files `{{right|wrong|kind}}` marks a place for an error."""
    for path in sorted(ROOT.glob(f"bench/drafts/{'held-out' if held_out else 'tuned'}/*.md")):
        header, _, marked = path.read_text(encoding="utf-8").partition("\n")
        planted = []
        for mark in _PLANTED.finditer(marked):
            before, after = (_PLANTED.sub(r"\1", part) for part in (marked[: mark.start()], marked[mark.end() :]))
            planted.append(Planted(mark[3], before + mark[2] + after, len(before), len(before) + len(mark[2])))
        sources = [SAMPLES.parent / name for name in header.split()[2:-1]]
        yield AnalystDraft(path.stem, sources, _PLANTED.sub(r"\1", marked), planted)
