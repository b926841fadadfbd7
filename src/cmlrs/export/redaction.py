"""The keys that a study can reach, so that none of them enters a pack."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from cmlrs import files
from cmlrs.providers.keys import REDACTED, dotenv_loaded, key_variables
from cmlrs.study.settings import FILE, load_settings

_VARIABLE = re.compile(r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_ASSIGNED = re.compile(r"""(?i)(?:key|authorization|secret|password|token)["']? ?[=:] ?["'](?:Bearer )?([^"'\s]+)""")
# The providers' prefixes. A file such as sk-hynix-2024.pdf is no key, so only comments and `api_key_env` are searched.
_ASIDE = re.compile(r"(?:#|api_key_env).*")
_SHAPE = re.compile(r"(?<![\w/-])(?:sk-|gsk_|AIza)[\w-]++(?!\.\w)")
_SHORTEST = 8  # Below this a "key" is a placeholder, and may well be a word of an output.


def known_secrets(folder: Path) -> list[bytes]:
    """From the environment and `.env`, and any that were pasted into `study.toml`. The longest come first."""
    named = {name for model in load_settings(folder).models.values() for name in key_variables(model)}
    with dotenv_loaded(folder):
        found = {value.strip() for name, value in os.environ.items() if name in named or _VARIABLE.search(name)}
    settings = files.read_text(folder / FILE)
    found |= {*_ASSIGNED.findall(settings), *_SHAPE.findall("\n".join(_ASIDE.findall(settings)))}
    secrets = {secret.encode(errors="surrogateescape") for secret in found if len(secret) >= _SHORTEST}
    return sorted(secrets, key=lambda secret: (-len(secret), secret))


def redact(data: bytes, secrets: Iterable[bytes]) -> bytes:
    for secret in secrets:
        data = data.replace(secret, REDACTED.encode())
    return data
