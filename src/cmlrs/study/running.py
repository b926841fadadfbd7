"""A run: generate, check and judge whatever a study still lacks."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from os import PathLike
from typing import Any

from cmlrs.providers.interface import Failure, Request
from cmlrs.providers.pool import Pool
from cmlrs.scoring.ratings import OutputId
from cmlrs.study import named_files
from cmlrs.study.calling import Caller
from cmlrs.study.definition import open_study
from cmlrs.study.inputs import UnusableError
from cmlrs.study.items import PlannedItem
from cmlrs.study.log import Record, locked
from cmlrs.study.outputs import ImportedOutputs
from cmlrs.study.progress import Progress
from cmlrs.study.records import Records
from cmlrs.study.summary import Problems, Summary, Tally
from cmlrs.study.survey import Survey, design_warnings, require_runnable, survey
from cmlrs.study.work import Call, Case, Work


def run_study(path: str | PathLike[str], *, max_cost: float | None = None, progress: bool = False) -> Summary:
    """Failed calls do not raise: see `Summary.complete`. `progress` shows warnings and a bar on standard error."""
    study = open_study(path)
    named_files.named(study, study.settings.study.ratings)
    pool = Pool({**study.systems, **study.judges}, study.settings.study.concurrency, max_cost, study.folder)
    with locked(study.folder):
        with Records(study.folder, writing=True) as records:
            work = Work(study, records, ImportedOutputs(study, writing=True))
            named_files.import_outputs(work)
            require_runnable(work)
            # Ratings can be imported only once their outputs exist; the sooner, the sooner a mistake in them is named.
            imported = 0 if study.systems else named_files.import_ratings(study)
            found = survey(work)
            warnings = design_warnings(work, found)
            pool.require(found.models)
            with closing(Progress(found.calls, warnings, shown=progress)) as bar:
                run = _Run(work, found, pool, bar)
                _complete(run.all_items)
        outputs = run.tally("outputs", found.outputs, found.outputs_done)
        if study.systems and outputs.done == outputs.total:
            imported = named_files.import_ratings(study)
    return Summary(
        folder=study.folder,
        outputs=outputs,
        checks=run.tally("checks", found.outputs, found.checks_done),
        ratings=run.tally("ratings", found.outputs * work.ratings_each, found.ratings_done),
        imported_ratings=imported,
        cost=pool.spent,
        unpriced=pool.unpriced,
        problems=tuple(run.problems),
        warnings=tuple(warnings),
        notes=(*pool.notices, *run.notes),
    )


def _in_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _complete(start: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Run to the end; on a thread of its own if this one already has an event loop, as a notebook's does."""
    if not _in_event_loop():
        return asyncio.run(start())
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(start())
        try:
            return thread.submit(loop.run_until_complete, task).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise


async def _together(jobs: list[Coroutine[Any, Any, None]]) -> None:
    """Run jobs side by side. The first error cancels the others, and is raised as itself."""
    if len(jobs) == 1:
        return await jobs[0]
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


class _Run:
    def __init__(self, work: Work, found: Survey, pool: Pool, progress: Progress) -> None:
        self._work, self._found, self._pool, self._progress = work, found, pool, progress
        self._records, self._caller = work.records, Caller(work, pool)
        self._counts: Counter[tuple[str, bool]] = Counter()  # by kind of work, and whether it succeeded
        self.notes: dict[str, None] = {}
        self.problems = Problems()

    def tally(self, kind: str, total: int, done_before: int) -> Tally:
        new = self._counts[kind, True]
        return Tally(total, done_before + new, new, self._counts[kind, False])

    async def all_items(self) -> None:
        # Items stream through a few workers, so memory is flat. Each has a call waiting, so the pool stays full.
        items = iter(self._found.pending)
        workers = min(2 * self._work.study.settings.study.concurrency, len(self._found.pending))
        async with self._pool:
            await _together([self._worker(items) for _ in range(workers)])

    async def _worker(self, items: Iterator[PlannedItem]) -> None:
        for item in items:
            case = self._work.case(item)
            if case.imported or not self._found.models or self._found.models.keys() - self._pool.stopped.keys():
                await _together([self._output(case, output) for output in case.generated + case.imported])
            await asyncio.sleep(0)  # An item that needed no call must still let replies in, and Ctrl-C.

    async def _output(self, case: Case, output: OutputId) -> None:
        try:
            generated = output.system in self._work.study.systems
            text = await self._generate(case, output) if generated else self._work.imported.text(output)
            if text and text.strip():
                await _together([*self._judgements(case, output, text), self._check(case, output, text)])
            elif generated:
                self._progress.advance(self._pool.spent, self._work.ratings_each)
        except UnusableError as error:
            self._count(
                "outputs" if generated else "ratings" if self._work.ratings_each else "checks", output, str(error)
            )

    async def _generate(self, case: Case, output: OutputId) -> str | None:
        call = case.generation(output)
        record = self._records.outputs.get(call.key)
        if not record or record["failure"]:
            record = await self._ask(case, call, self._caller.request(call.prompt))
        return record["text"] if record else None

    def _judgements(self, case: Case, output: OutputId, text: str) -> list[Coroutine[Any, Any, Any]]:
        calls = [call for call in case.judgements(output, text) if not self._records.verdicts.done(call.key)]
        if not calls:
            return []
        request = self._caller.request(calls[0].prompt)  # Every judge gets the same one.
        return [self._ask(case, call, request, text) for call in calls]

    async def _ask(self, case: Case, call: Call, request: Request, judged: str | None = None) -> Record | None:
        self.notes |= dict.fromkeys(call.input.remarks)
        result = await self._caller.ask(case, call, request, judged)
        self._progress.advance(self._pool.spent)
        if isinstance(result, Failure):
            self.problems.add(result.message, call.output)
            return None
        kind, role = ("outputs", "System") if judged is None else ("ratings", "Judge")
        self._count(kind, call.output, result["failure"] and f"{role} {call.model}, {result['failure']}")
        return result

    async def _check(self, case: Case, output: OutputId, text: str) -> None:
        if not self._records.checks.done(case.check_key(output, text)):
            record = case.check(output, text)
            self._records.checks.add(record, findable=False)
            self._count("checks", output, record["failure"])

    def _count(self, kind: str, output: OutputId, failure: str | None) -> None:
        self._counts[kind, not failure] += 1
        if failure:
            self.problems.add(failure, output)
