"""Until January 2025 a template named a value in single braces."""

import re
from collections.abc import Container

from treadle.autogpt.export import Export
from treadle.autogpt.table import LEGACY_IDS
from treadle.graph.values import Json

_SINGLE = re.compile(r"(?<!\{)\{ *([^\W\d]\w*) *\}")
_JINJA = re.compile(r"\{[{%]")


def is_old(data: dict[str, Json], export: Export) -> bool:
    return "is_template" in data or "subgraphs" in data or any(node.block_id in LEGACY_IDS for node in export.nodes)


def double_braces(template: str, names: Container[str], *, has_other_names: bool, is_old: bool) -> str:
    """Only for a name that the node is given: today single braces are plain text, as in code or JSON.

    A file has no date. Unless it shows its age, a template that has Jinja tags is taken to be a current one.
    """
    if not is_old and _JINJA.search(template):
        return template
    return _SINGLE.sub(
        lambda found: f"{{{{ {found[1]} }}}}" if found[1] in names or (is_old and has_other_names) else found[0],
        template,
    )
