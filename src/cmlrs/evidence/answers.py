"""An output's fields marked against an answer key."""

from dataclasses import dataclass
from typing import Literal

Mark = Literal["right", "wrong", "missed", "not-in-source"]


@dataclass(frozen=True, slots=True)
class Expected:
    """One row of an answer key."""

    field: str
    values: tuple[str, ...]  # any one of them is right; none when the source does not state the field
    workflow: str | None = None
    item: str | None = None


@dataclass(frozen=True, slots=True)
class AnswerKey:
    rows: tuple[Expected, ...]

    def for_item(self, workflow: str | None, item: str | None) -> "AnswerKey":
        """The rows that apply. A row that names no workflow or item applies to all."""
        return AnswerKey(tuple(r for r in self.rows if r.workflow in (None, workflow) and r.item in (None, item)))


@dataclass(frozen=True, slots=True)
class Answer:
    field: str
    status: Mark
    expected: str | None
    given: str | None
    reason: str = ""
