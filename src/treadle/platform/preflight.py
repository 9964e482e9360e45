"""What would make a run fail halfway is named before it starts."""

from collections.abc import Iterator, Mapping

from treadle.engine.budget import unpriced
from treadle.engine.run_state import RunOptions
from treadle.errors import InputError
from treadle.graph.model import Node
from treadle.platform.catalogue import Runnable
from treadle.platform.credentials import variable_for
from treadle.sdk.credentials import Credential
from treadle.sdk.errors import BlockError
from treadle.sdk.services import Models


def check_ready(runnable: Runnable, options: RunOptions, bound: Mapping[str, Credential], models: Models) -> None:
    faults = [
        f"Node '{node.name}' needs the credential '{slot}'. "
        f"Add it with `treadle credentials add {slot}`, or set {variable_for(slot)}."
        for slot, node in runnable.slots.items()
        if slot not in bound
    ]
    for (model, has_key), node in {
        (model, bool(node.credential)): node for node, model in models_of(runnable, options)
    }.items():
        try:
            models.check(model, has_key=has_key)
            if options.budget is not None and models.price(model) is None:
                raise unpriced(model)
        except BlockError as error:
            faults.append(f"Node '{node.name}': {error}")
    if faults:
        raise InputError("\n".join(faults))


def models_of(runnable: Runnable, options: RunOptions) -> Iterator[tuple[Node, str]]:
    """As far as they are known beforehand: a linked `model` pin is checked when its step runs."""
    for node, pin in runnable.model_pins:
        own = None if pin in node.linked_pins else node.values.get(pin) or options.default_model
        if model := options.model or own:
            yield node, model
