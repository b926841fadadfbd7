"""The release's prompts and queries, read from the snapshot: the project keeps no copy of their words."""

import re
from pathlib import Path

from cmlrs import files
from cmlrs.paper.design import load_design


def workflow_prompt(release: Path, workflow: str) -> str:
    return files.read_text(release / "eval" / "prompts" / load_design().workflows[workflow].prompt)


def judge_prompt(release: Path) -> str:
    return files.read_text(release / "eval" / "prompts" / "judge.md")


def query_of(release: Path, workflow: str, item: str) -> str | None:
    """The query of a retrieval item such as `Q2_general_basket`; other items have none."""
    found = re.search(rf'\*\*{re.escape(item.split("_")[0])} — .*\n\s*"(.*)"', workflow_prompt(release, workflow))
    return found[1] if found else None


def messages(prompt: str) -> tuple[str, str]:
    """The system message and the user's message of one of the release's prompt files."""
    sections = dict(re.findall(r"^## (System|User) message.*\n((?:(?!## ).*\n?)*)", prompt, re.MULTILINE))
    return sections["System"].strip("`\n"), sections["User"].strip()
