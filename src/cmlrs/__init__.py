"""The Capital Markets LLM Reliability Score. Public names load on first use, which keeps start-up fast."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "CmlrsError": "cmlrs.errors",
    "Document": "cmlrs.documents.document",
    "Finding": "cmlrs.evidence.findings",
    "MadeOutput": "cmlrs.study.outputs",
    "add_outputs": "cmlrs.study.outputs",
    "assess": "cmlrs.assessment",
    "estimate": "cmlrs.api",
    "check_pack": "cmlrs.export.checking",
    "export_dataset": "cmlrs.exporting",
    "export_pack": "cmlrs.exporting",
    "export_workbooks": "cmlrs.exporting",
    "frames": "cmlrs.exporting",
    "import_file": "cmlrs.api",
    "run": "cmlrs.api",
    "check": "cmlrs.evidence.checking",
    "load": "cmlrs.api",
    "read": "cmlrs.documents.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cmlrs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
