"""The points at which an imported graph may behave differently. This class is the native policy."""

from collections.abc import Callable, Mapping

from treadle.graph.inputs import complete_inputs
from treadle.graph.signature import Signature
from treadle.graph.values import Json, Schema


class Dialect:
    lenient = False
    """Unlinked errors, missing outputs and paths that lead nowhere are warnings, and hold nothing back."""

    def admit(
        self, declared: Mapping[str, Schema], given: Mapping[str, Json], warn: Callable[[str], None]
    ) -> dict[str, Json]:
        """The values that an agent's `inputs` emit. Raises InputError."""
        return complete_inputs(declared, given)

    def prepare(
        self, signature: Signature, values: dict[str, Json], warn: Callable[[str], None]
    ) -> dict[str, Json] | None:
        """A step's values, before they are checked against its block. None ends the step without running it."""
        return values

    def error_value(self, node: str, message: str) -> Json:
        """What an error pin carries."""
        return {"message": message, "node": node}
