"""The fields that a workflow requires, and what an output says for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    aliases: tuple[str, ...] = ()  # other labels that an output may give it


@dataclass(frozen=True, slots=True)
class MissingField:
    name: str
    status: Literal["missing", "not-stated"]  # left out of the output, or marked there as not stated


def missing_fields(text: str, fields: Sequence[Field]) -> tuple[MissingField, ...]:
    return tuple(MissingField(field.name, "missing") for field in fields if field.name.lower() not in text.lower())
