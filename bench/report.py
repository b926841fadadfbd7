"""`cmlrs report`, with and without Quarto's earlier work in the cache, and how soon a large site's pages open."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from bench.harness import CMLRS, Row, cpu_seconds, run
from bench.run import _answer, _study
from cmlrs.report import site
from tests.report.studies import made_up
from tests.standin.server import StandIn

FROM_PYTHON = "import sys, cmlrs; cmlrs.build_site(sys.argv[1])"


def measure() -> Iterable[Row]:
    with tempfile.TemporaryDirectory() as scratch, StandIn(_answer, keep_calls=False) as server:
        small, usual, large = (_study(Path(scratch, str(size)), server, size) for size in (10, 1_000, 10_000))
        for study in (small, usual, large):
            run(CMLRS, "run", study, times=1)
        fresh = os.environ | {"XDG_CACHE_HOME": str(Path(scratch, "cache"))}
        yield Row("report, 10 outputs, first time", run(CMLRS, "report", small, times=1, env=fresh).wall, "s")
        yield Row("report, 10 outputs", run(CMLRS, "report", small).wall, "s")
        yield Row("report, 1,000 outputs", run(CMLRS, "report", usual, times=1).wall, "s")
        yield Row("cmlrs.build_site, 1,000 outputs", run(sys.executable, "-c", FROM_PYTHON, usual, times=1).wall, "s")
        built = run(CMLRS, "report", large, times=1)
        yield Row("report, 10,000 outputs in JSON", built.wall, "s", at_most=120)
        yield Row("report's memory, 10,000 outputs", built.megabytes, "MB")
        if chromium := shutil.which("chromium"):
            yield Row("the slowest page of that site to open", _slowest_page(large / "site", chromium), "s", at_most=2)
        shutil.rmtree(large)

        # Markdown tables cost the most to render: these are 4 KB each, with 30 findings and four ratings.
        tables, folder = made_up(2_500, tuple("abcd"), tuple("efgh"), rows=30), Path(scratch, "tables")
        yield Row(
            "site.build, 10,000 outputs in tables", cpu_seconds(lambda: site.build(tables, folder), 1), "CPU s", 120
        )
        if chromium:
            yield Row("the slowest page of the second site to open", _slowest_page(folder, chromium), "s", at_most=2)


def _slowest_page(folder, chromium):
    from playwright.sync_api import sync_playwright

    pages = [path.as_uri() for path in (*folder.glob("*.html"), min(folder.glob("outputs/*.html")))]
    pages.append(f"{(folder / 'outputs.html').as_uri()}?dimension=D3&order=spread")
    with sync_playwright() as playwright:
        tab, waits = playwright.chromium.launch(executable_path=chromium).new_page(), []
        for address in pages:
            start = time.perf_counter()
            tab.goto(address)
            tab.evaluate("new Promise(requestAnimationFrame)")
            waits.append(time.perf_counter() - start)
    return max(waits)
