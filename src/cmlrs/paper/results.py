"""The release, loaded as the study `eval/paper`."""

import re
from pathlib import Path

from cmlrs import files
from cmlrs.errors import CmlrsError, IncompleteError
from cmlrs.paper import corpus
from cmlrs.paper.design import FOLDER, load_design
from cmlrs.paper.lock import HOW_TO_GET, load_lock, release_folder
from cmlrs.paper.release import read_release
from cmlrs.scoring.rubric import load_rubric
from cmlrs.study.results import Item, Output, Results, Source, WorkflowInfo


def paper_results(folder: Path | None = None) -> Results:
    folder = folder or release_folder()
    if not folder.is_dir():
        raise IncompleteError("the paper's release is not here", HOW_TO_GET, folder)
    release, design = read_release(folder), load_design()
    for problem in release.problems:
        raise CmlrsError(problem.cause, "Run `cmlrs snapshot` to restore it.", folder / problem.file, problem.line)
    prompts = folder / "eval" / "prompts"
    workflows = {
        name: WorkflowInfo(workflow.title, workflow.workflow_class, files.read_text(prompts / workflow.prompt))
        for name, workflow in design.workflows.items()
    }
    return Results(
        title="The CM-LRS paper",
        workflows=workflows,
        items=tuple(
            Item(name, item, _sources(folder, name, item), _query(workflows[name].prompt, item))
            for name, workflow in design.workflows.items()
            for item in workflow.items
        ),
        systems=design.systems,
        raters=design.judges,
        outputs=tuple(
            Output(row.id, row.text, model=row.model_id, seconds=float(row.seconds)) for row in release.outputs
        ),
        ratings=tuple(row.rating for row in release.ratings),
        rule=load_rubric().rule,
        judge_prompt=files.read_text(prompts / "judge.md"),
        notice=design.credit,
        folder=FOLDER,
    )


def _query(prompt: str, item: str) -> str | None:
    found = re.search(rf'\*\*{re.escape(item.split("_")[0])} — .*\n\s*"(.*)"', prompt)
    return found[1] if found else None


def _sources(folder: Path, workflow: str, item: str) -> tuple[Source, ...]:
    pins, judged = load_lock().sha256, load_design().judged_characters
    return tuple(
        Source(name.split("/")[1], pins[f"eval/preprocessed/{name}.txt"], None, len(text), min(len(text), judged))
        for name, text in corpus.shown(folder, workflow, item).items()
    )
