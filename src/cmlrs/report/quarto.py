"""Finding and running Quarto."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from cmlrs.errors import CmlrsError

HOW_TO_GET = (
    "Install it with `pip install quarto-cli`, with `conda install -c conda-forge quarto`, "
    "or from https://quarto.org/docs/get-started/, then run the command again."
)

_DEFAULTS = {
    "SOURCE_DATE_EPOCH": "0",
    # Quarto allows itself an 8 GB heap, and so collects late. Our projects do not grow with a study, and fit in 160 MB.
    "QUARTO_DENO_V8_OPTIONS": "--max-old-space-size=512,--max-heap-size=512",
}


def find() -> str:
    """The Quarto beside this interpreter, else the one on the PATH."""
    if found := shutil.which("quarto", path=Path(sys.executable).parent) or shutil.which("quarto"):
        return found
    raise CmlrsError("Quarto is needed and was not found", HOW_TO_GET)


def render(folder: Path, *arguments: str) -> None:
    """Run `quarto render` in `folder`, with the clock fixed so that equal sources give equal bytes."""
    command = [find(), "render", *arguments]
    # A profile or project folder chosen for the user's own Quarto work must not reach ours.
    foreign = ("QUARTO_PROFILE", "QUARTO_PROJECT")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    remedy = "Check that there is free disk space, and that `quarto check` passes with version 1.7 or later."
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=_DEFAULTS | variables | {"NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise CmlrsError(f"cannot be started ({error.strerror})", HOW_TO_GET, command[0]) from error
    if done.returncode:
        lines = [line.strip() for line in done.stderr.splitlines() if line.strip()]
        said = [line for line in lines if line.lower().startswith("error")] or lines[-1:]
        raise CmlrsError(f"Quarto failed ({said[0] if said else f'exit status {done.returncode}'})", remedy)
