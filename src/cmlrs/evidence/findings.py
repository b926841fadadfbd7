"""What code established about one figure, quotation or citation in an output."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["figure", "quote", "citation"]
Status = Literal["found", "derived", "misplaced", "unsupported"]


@dataclass(frozen=True, slots=True)
class Finding:
    """For an unsupported finding, the place and passage are those of the nearest candidate, if there is one."""

    kind: Kind
    text: str  # the output's own characters, from `start` to `end`
    status: Status
    start: int
    end: int
    reason: str = ""  # one plain sentence on why it has this status
    document: str | None = None
    page: int | None = None  # physical, counted from 1
    page_label: str | None = None
    passage: str | None = None
    match: str | None = None  # the part of `passage` that supports it, or comes nearest
    formula: str | None = None  # for a derived figure
    cited_document: str | None = None  # set only when the output attributes it to the wrong document

    @property
    def is_open(self) -> bool:
        return self.status in ("misplaced", "unsupported")
