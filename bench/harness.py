"""Timing of whole commands and of calls, and the rows that benchmarks report."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT.parent / "shared" / "samples"
CMLRS = str(Path(sys.executable).with_name("cmlrs"))


@dataclass(frozen=True)
class Row:
    """One measured figure, with its target if it has one."""

    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )


@dataclass(frozen=True)
class Usage:
    cpu: float  # seconds, children included
    wall: float
    megabytes: float  # peak resident memory


def run(*command: object, times: int = 3, ok: tuple[int, ...] = (0,), **options) -> Usage:
    """The cheapest of several runs of a command, start-up included."""
    usages = []
    for _ in range(times):
        start = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([str(part) for part in command], **quiet | options)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in ok:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        usages.append(Usage(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024))
    return min(usages, key=lambda usage: usage.cpu)


def cpu_seconds(call: Callable[[], object], times: int = 3) -> float:
    """The cheapest of several calls in this process."""
    spent = []
    for _ in range(times):
        start = time.process_time()
        call()
        spent.append(time.process_time() - start)
    return min(spent)
