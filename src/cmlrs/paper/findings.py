"""The evidence check of the released outputs. A study keeps its findings in records; these are kept by the snapshot."""

from contextlib import suppress
from dataclasses import asdict

from cmlrs.errors import CmlrsError
from cmlrs.evidence.checking import check
from cmlrs.evidence.findings import Finding
from cmlrs.paper import corpus, stamp
from cmlrs.paper.release import Release
from cmlrs.paper.wording import query_of
from cmlrs.scoring.ratings import OutputId
from cmlrs.study.checks import checker_version


def findings_of(release: Release) -> dict[OutputId, tuple[Finding, ...]]:
    """Each output, checked against the text that its model was given."""
    folder = release.folder
    memory, key = (
        folder.with_name(f".{folder.name}.findings.json"),
        checker_version() + stamp.fingerprint([folder / "eval"]),
    )
    if known := stamp.recall(memory, key):
        return {row.id: tuple(Finding(**each) for each in known[str(row.id)]) for row in release.outputs}
    findings = {}
    for row in release.outputs:
        documents = corpus.shown_documents(folder, row.id.workflow, row.id.item).values()
        findings[row.id] = check(row.text, documents, query=query_of(folder, row.id.workflow, row.id.item)).findings
    with suppress(CmlrsError):  # A snapshot in a read-only place is checked each time.
        stamp.remember(memory, key, {str(output): list(map(asdict, found)) for output, found in findings.items()})
    return findings
