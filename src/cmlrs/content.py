"""Where the top-level content folders are: in the checkout, or packed into the installed wheel."""

from pathlib import Path

_PACKED = Path(__file__).with_name("_content")

IN_CHECKOUT = not _PACKED.is_dir()
ROOT = Path(__file__).resolve().parents[2] if IN_CHECKOUT else _PACKED
