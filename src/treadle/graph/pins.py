"""A node's own pins: its block's, plus those that come from its settings or from the agent that it nests."""

from dataclasses import replace

from treadle.graph.model import Agent, Node
from treadle.graph.signature import ERROR_PIN, ERROR_SCHEMA, Signature
from treadle.graph.values import as_text


def signature_of(node: Node, block: Signature, agent: Agent) -> Signature:
    """`agent` is the one that holds the node."""
    outputs = dict(block.outputs)
    if block.outputs_from and isinstance(names := node.values.get(block.outputs_from), list):
        outputs |= {as_text(name): {} for name in names}
    if node.agent and (child := agent.find(node.agent)):
        outputs |= {name: {} for name in child.graph.outputs}
        required = frozenset(name for name, schema in child.inputs.items() if "default" not in schema)
        block = replace(block, inputs=child.inputs, required=required, open_inputs=False)
    return replace(block, outputs=outputs | {ERROR_PIN: ERROR_SCHEMA})
