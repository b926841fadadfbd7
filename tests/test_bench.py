import subprocess
from importlib import import_module

import pytest

from bench.__main__ import TOPICS, main
from bench.harness import ROOT


def test_every_benchmark_is_a_topic_that_loads():
    folder = ROOT / "bench"
    measuring = (path for path in folder.rglob("*.py") if "\ndef measure(" in path.read_text(encoding="utf-8"))
    assert {path.relative_to(folder).parts[0].removesuffix(".py") for path in measuring} == set(TOPICS)
    assert all(callable(import_module(f"bench.{topic}").measure) for topic in TOPICS)


def test_one_failed_topic_fails_the_run_and_the_rest_still_run(monkeypatch, capsys):
    started = []

    def run(command):
        started.append(command[-1])
        return subprocess.CompletedProcess(command, command[-1] == "check")

    monkeypatch.setattr(subprocess, "run", run)
    assert not main(TOPICS)
    assert tuple(started) == TOPICS and capsys.readouterr().out.endswith("failed: check\n")


def test_an_unknown_topic_is_refused_with_the_choices():
    with pytest.raises(SystemExit, match=r"named chek\. Choose from: .*check"):
        main(["chek"])
