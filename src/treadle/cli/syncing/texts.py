"""An agent file's text with its nested files put in, and taken out again. Comments are kept wherever they can be."""

import hashlib
import json
import re
import textwrap

from treadle.graph.document import read_document
from treadle.graph.problems import InvalidAgent
from treadle.graph.values import Json
from treadle.graph.writer import write_yaml

_BEGIN, _END = "# Nested files, put here by `treadle push`.\n", "# End of the nested files.\n"
_INLINED = re.compile(f"^{re.escape(_BEGIN)}.*?^{re.escape(_END)}", re.MULTILINE | re.DOTALL)
_AGENTS = re.compile(r"^agents: *(?:#.*)?\n(?=(?: *(?:#.*)?\n)*( +)[^\s#])", re.MULTILINE)


def plain(text: str) -> str:
    """Without what an editor or git adds on one system but not on another."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def with_nested(text: str, nested: dict[str, Json]) -> str:
    if not nested:
        return text
    data = _data(text)
    wanted = {**data, "agents": {**(data.get("agents") or {}), **nested}}
    if own := _AGENTS.search(text):
        block = textwrap.indent(write_yaml(nested), own[1], lambda line: line != "\n")
        spliced = f"{text[: own.end()]}{_BEGIN}{block}{_END}{text[own.end() :]}"
    else:
        whole_lines = text if text.endswith("\n") else f"{text}\n"
        spliced = f"{whole_lines}{_BEGIN}{write_yaml({'agents': nested})}{_END}"
    return spliced if _data(spliced) == wanted else write_yaml(wanted)


def without_nested(text: str, nested: dict[str, Json]) -> tuple[str, dict[str, Json]]:
    """Takes out those of `nested` that the text holds unchanged, and gives them too."""
    data = _data(text) if nested else None
    agents = (data or {}).get("agents") or {}
    same = {path: child for path, child in nested.items() if agents.get(path) == child}
    if not data or not same:
        return text, {}
    data["agents"] = {key: child for key, child in agents.items() if key not in same}
    if not data["agents"]:
        del data["agents"]
    stripped = _INLINED.sub("", text)
    return stripped if _data(stripped) == data else write_yaml(data), same


def in_form_of(file: str, text: str) -> str:
    """JSON or YAML, as the file's name says."""
    wants_json = file.lower().endswith(".json")
    if wants_json == bool(re.match(r'\s*\{\s*"', text)):
        return text
    return f"{json.dumps(_data(text), ensure_ascii=False, indent=2)}\n" if wants_json else write_yaml(_data(text))


def agent_named_in(test: str) -> str:
    data = _data(test)
    return str(data.get("agent") or "") if isinstance(data, dict) else ""


def naming_agent(test: str, path: str) -> str:
    """A test file that finds its agent at `path`."""
    data = _data(test)
    if data.get("agent") == path:
        return test
    spelt = path if re.fullmatch(r"[\w./-]+", path) else json.dumps(path, ensure_ascii=False)
    line, wanted = f"agent: {spelt}\n", {**data, "agent": path}
    spliced, count = re.subn(r"^agent:.*\n", lambda _: line, test, count=1, flags=re.MULTILINE)
    spliced = spliced if count else f"{line}{test}"
    return spliced if _data(spliced) == wanted else write_yaml(wanted)


def _data(text: str) -> Json:
    content = text.encode()
    try:
        return read_document(content, "agent", max_bytes=len(content)).data
    except InvalidAgent:
        return None
