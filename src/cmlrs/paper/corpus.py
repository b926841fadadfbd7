"""The release's documents: each frozen input, the filing that it was cut from, and what models and judges saw."""

from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

from cmlrs import files
from cmlrs.documents.document import Document
from cmlrs.documents.reading import from_text
from cmlrs.paper.design import load_design
from cmlrs.paper.lock import load_lock


@cache
def sources() -> dict[str, str]:
    """The path in the release of each frozen input's source, by the input's name (`W1/key`)."""
    workflows = {workflow.corpus: name for name, workflow in load_design().workflows.items()}
    found = {}
    for path in map(PurePosixPath, load_lock().paths):
        if path.parts[0] == "corpus" and len(path.parts) == 4:
            prefix = "synth_" if path.parent.name == "synthetic" else ""
            found[f"{workflows[path.parts[1]]}/{prefix}{path.stem}"] = str(path)
    return found


def input_path(release: Path, name: str) -> Path:
    return release / "eval" / "preprocessed" / f"{name}.txt"


def shown(release: Path, workflow: str, item: str) -> dict[str, str]:
    """The text of each document as the models were given it, by the input's name."""
    design = load_design()
    limit = design.retrieval_characters if design.workflows[workflow].context else None
    return {name: files.read_text(input_path(release, name))[:limit] for name in design.inputs_of(workflow, item)}


def shown_documents(release: Path, workflow: str, item: str, limit: int | None = None) -> dict[str, Document]:
    """`shown`, as documents; with a `limit`, only so many characters of each."""
    return {
        name: _document(text[:limit], name.partition("/")[2]) for name, text in shown(release, workflow, item).items()
    }


# The five queries share ten documents, whose indexes the checker then builds once.
_document = lru_cache(maxsize=32)(from_text)
