"""Check one output against its sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from cmlrs.documents.document import Document, Unfit
from cmlrs.evidence.answers import Answer, AnswerKey
from cmlrs.evidence.fields import Field, MissingField, missing_fields
from cmlrs.evidence.findings import Finding


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    pages: int
    warnings: tuple[Unfit, ...]


@dataclass(frozen=True, slots=True)
class Check:
    findings: tuple[Finding, ...]
    missing_fields: tuple[MissingField, ...] = ()
    answers: tuple[Answer, ...] = ()
    sources: tuple[Source, ...] = ()


def check(
    text: str,
    documents: Sequence[Document],
    *,
    fields: Sequence[Field] = (),
    key: AnswerKey | None = None,
    query: str | None = None,
) -> Check:
    from cmlrs.evidence.tracing import trace

    sources = tuple(Source(document.name, len(document.pages), document.warnings) for document in documents)
    return Check(trace(text, documents, query=query), missing_fields(text, fields), (), sources)
