"""Prints the server's OpenAPI document, from which `make` generates the app's API types."""

import json
from typing import Any, cast

from treadle.server.app import create_app

nothing = cast("Any", None)
print(json.dumps(create_app(nothing, nothing).openapi()))
