"""The model-labelled outputs that use outside material, from `eval/paper/labels.toml`."""

import tomllib
from functools import cache

from cmlrs.paper.design import FOLDER
from cmlrs.scoring.ratings import OutputId


@cache
def outside_material() -> frozenset[OutputId]:
    labels = tomllib.loads((FOLDER / "labels.toml").read_text(encoding="utf-8"))
    items = labels["outside_material"]
    return frozenset(OutputId(workflow, item, labels["system"]) for workflow in items for item in items[workflow])
