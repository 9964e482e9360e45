"""Objects, which AutoGPT calls dictionaries."""

from typing import NotRequired

from typing_extensions import TypedDict

from treadle.autogpt.adapters._shared import fault
from treadle.autogpt.conversion import parse_json
from treadle.errors import did_you_mean
from treadle.graph.values import preview
from treadle.sdk import Json, block


class Search(TypedDict, total=False):
    output: Json
    missing: Json


class Removal(TypedDict):
    updated_dictionary: dict[str, Json]
    removed_value: NotRequired[Json]


class Replacement(TypedDict):
    updated_dictionary: dict[str, Json]
    old_value: Json


@block("autogpt.create_dictionary", output="dictionary")
def create_dictionary(values: dict[str, Json]) -> dict[str, Json]:
    """Give the object that its links assemble."""
    return values


@block("autogpt.add_to_dictionary", output="updated_dictionary")
def add_to_dictionary(
    dictionary: dict[str, Json] = {}, key: str = "", value: Json = None, entries: dict[str, Json] = {}
) -> dict[str, Json]:
    """Set `key` to `value` if both are given, then add `entries`."""
    return dictionary | ({key: value} if key and value is not None else {}) | entries


@block("autogpt.find_in_dictionary")
def find_in_dictionary(input_: Json, key: str) -> Search:
    """Take a key from an object or from JSON text, or collect it from a list of objects."""
    try:
        value = parse_json(input_) if isinstance(input_, str) else input_
    except ValueError as error:
        raise fault(f"{preview(input_)} is not JSON: {error}.") from None
    if isinstance(value, list):
        having = [each for each in value if isinstance(each, dict) and key in each]
        return {"output": [each[key] for each in having] if having and having[0] is value[0] else []}
    return {"output": value[key]} if isinstance(value, dict) and key in value else {"missing": input_}


@block("autogpt.remove_from_dictionary")
def remove_from_dictionary(dictionary: dict[str, Json], key: str, return_value: bool = False) -> Removal:
    """Remove a key, which must be there."""
    value, rest = _value(dictionary, key), {name: each for name, each in dictionary.items() if name != key}
    return {"updated_dictionary": rest, "removed_value": value} if return_value else {"updated_dictionary": rest}


@block("autogpt.replace_in_dictionary")
def replace_in_dictionary(dictionary: dict[str, Json], key: str, value: Json) -> Replacement:
    """Replace the value of a key, which must be there."""
    return {"updated_dictionary": dictionary | {key: value}, "old_value": _value(dictionary, key)}


def _value(dictionary: dict[str, Json], key: str) -> Json:
    if key not in dictionary:
        raise fault(f"The object has no key '{key}'.{did_you_mean(key, dictionary)}")
    return dictionary[key]


@block("autogpt.dictionary_is_empty", output="is_empty")
def dictionary_is_empty(dictionary: dict[str, Json]) -> bool:
    """Test whether an object has no keys."""
    return not dictionary
