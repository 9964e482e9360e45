"""Values as a test holds them: with no secret, and the same whichever secrets the run had."""

import hashlib
import json
import re
from collections.abc import Iterable
from urllib.parse import unquote

from pydantic_core import from_json, to_json

from treadle.graph.values import Json

HIDDEN = "[hidden]"
_MARKER = re.compile(r"\[secret:((?:inputs|credentials)/[^\]:]+)(:base64|:number)?\]")
# Which spelling a marker names depends on the secret's own characters.
_SPELLING = re.compile(rb"(\[secret:[^\]:]+):(?!base64\]|number\])[a-z]+\]")
_SENSITIVE_HEADER = re.compile(r"authorization|cookie|api[-_]?key|token|secret|password", re.IGNORECASE)


def portable(encoded: bytes) -> Json:
    """From a value as the journal holds it."""
    return from_json(_SPELLING.sub(rb"\1]", encoded))


def portable_text(text: str) -> str:
    return str(portable(to_json(text)))


def portable_request(encoded: bytes, slot: str | None) -> Json:
    """Names the credential's slot, and hides a key that was typed into a header instead of being kept in one."""
    request = portable(encoded)
    if slot and isinstance(request, dict):
        request.setdefault("credential", slot)
    if isinstance(request, dict) and isinstance(headers := request.get("headers"), dict):
        for name, value in headers.items():
            if _SENSITIVE_HEADER.search(name) and not _MARKER.search(str(value)):
                headers[name] = HIDDEN
    return request


def fingerprint(value: Json) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def secrets_named_in(value: Json) -> dict[str, bool]:
    """Each secret's name, such as `inputs/token`, and whether it is a number."""
    found: dict[str, bool] = {}
    for name, form in _MARKER.findall(to_json(value).decode()):
        found[name] = found.get(name, False) or form == ":number"
    return found


def stand_in(name: str, *, is_number: bool = False) -> str | int:
    """Made-up, and spelt the same in a URL, JSON and HTML."""
    digest = fingerprint(name)
    return 10**14 + int(digest[:11], 16) if is_number else f"standin{digest}"


def stand_ins(names: Iterable[tuple[str, bool]]) -> dict[str, Json]:
    """Nested so that a mask over them gives these names back."""
    tree: dict[str, Json] = {}
    for name, is_number in names:
        *parents, last = map(unquote, name.split("/"))
        branch = tree
        for parent in parents:
            if not isinstance(branch.get(parent), dict):
                branch[parent] = {}
            branch = branch[parent]
        branch.setdefault(last, stand_in(name, is_number=is_number))
    return tree
