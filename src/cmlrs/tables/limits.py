"""The largest tables that are read."""

from pathlib import Path

from cmlrs.errors import CmlrsError

MAX_ROWS = 1_048_576  # as in Excel
MAX_COLUMNS = 16_384  # as in Excel
MAX_CELLS = 25_000_000  # rows times columns, empty cells included
MAX_SPARSE_CELLS = 5_200_000  # the same, for a sheet that is nine tenths empty: A1 to Z200000
MAX_UNPACKED_BYTES = 500_000_000
MAX_TITLE_ROWS = 50


def check_size(rows: int, columns: int, path: Path) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise CmlrsError(
            f"reaches {rows:,} rows by {columns:,} columns, past the limit of {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells",
            "Delete any stray cell far from the table, or split the file.",
            path,
        )
