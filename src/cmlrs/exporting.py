"""A study as tables, as a dataset to publish, as an audit pack, or as workbooks for people to rate."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from cmlrs.api import StudyPath, load
from cmlrs.study.log import RECORDS, locked
from cmlrs.study.settings import study_folder

if TYPE_CHECKING:
    import pandas as pd

    from cmlrs.export.dataset import Dataset
    from cmlrs.export.pack import Pack


def frames(study: StudyPath) -> "dict[str, pd.DataFrame]":
    """The tidy tables, by name. Each column has the same type in every study."""
    from cmlrs.export.frames import frame
    from cmlrs.export.subject import Subject
    from cmlrs.export.tidy import tables

    subject = Subject.of(load(study))
    return {table.name: frame(table, subject.notice) for table in tables(subject)}


def export_dataset(
    study: StudyPath, folder: StudyPath | None = None, *, authors: Sequence[str] = (), license: str | None = None
) -> "Dataset":
    """Write the tables as CSV, Parquet and xlsx, with Croissant, a datasheet and citations, to `STUDY/export`."""
    from cmlrs.export.citation import cite
    from cmlrs.export.dataset import write_dataset
    from cmlrs.export.subject import Subject

    subject = Subject.of(load(study))
    return write_dataset(subject, cite(subject, _names(authors), license), _place(study, folder, "export"))


def export_pack(study: StudyPath, folder: StudyPath | None = None) -> "Pack":
    """Write the audit pack, to `STUDY/audit`. It needs Quarto."""
    from cmlrs.export.pack import write_pack
    from cmlrs.export.subject import Subject
    from cmlrs.report import quarto

    quarto.find()
    home = study_folder(Path(study))
    # The records that are copied must be those that the results were read from. A read-only study cannot change.
    with locked(home) if os.access(home / RECORDS, os.W_OK) else nullcontext():
        return write_pack(Subject.of(load(study)), home, _place(study, folder, "audit"))


def export_workbooks(study: StudyPath, raters: Sequence[str], folder: StudyPath | None = None) -> list[Path]:
    """Write a blind rating workbook for each rater, to `STUDY/sheets`."""
    from cmlrs.export.sheets import write_rating_workbooks

    return write_rating_workbooks(load(study, checked=False), _place(study, folder, "sheets"), _names(raters))


def _place(study: StudyPath, folder: StudyPath | None, default: str) -> Path:
    return study_folder(Path(study)) / default if folder is None else Path(folder)


def _names(names: Sequence[str]) -> Sequence[str]:
    """One name is a sequence too, of letters."""
    return [names] if isinstance(names, str) else names
