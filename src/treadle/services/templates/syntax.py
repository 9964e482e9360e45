"""Parses a template, and rewrites the parts that Jinja's sandbox has no hook for."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from jinja2 import Environment, TemplateSyntaxError, nodes, pass_eval_context
from jinja2.parser import Parser
from jinja2.visitor import NodeTransformer

from treadle import limits
from treadle.errors import did_you_mean
from treadle.sdk.errors import BlockError
from treadle.services.templates import meter, operations

Kind: TypeAlias = Literal["template", "expression"]

RESULT = "result"
"""The variable in which an expression leaves its value."""
_CAPTURED = "_captured_"
_TAG = re.compile(r"\{[{%#]")


def parse(environment: Environment, source: str, kind: Kind) -> nodes.Template:
    _check_size(environment, source, kind)
    tree = environment.parse(source) if kind == "template" else _parse_expression(environment, source)
    for other in tree.find_all((nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)):
        raise TemplateSyntaxError("a template cannot load another. Pass its text in as a value", other.lineno)
    # Jinja lets an unknown filter inside an `if` pass until that branch runs.
    for used in tree.find_all((nodes.Filter, nodes.Test)):
        assert isinstance(used, nodes.Filter | nodes.Test)
        word, known = ("filter", environment.filters) if isinstance(used, nodes.Filter) else ("test", environment.tests)
        if used.name not in known:
            hint = did_you_mean(used.name, known.keys() - HOOKS.keys())
            raise TemplateSyntaxError(f"there is no {word} named '{used.name}'.{hint}", used.lineno)
    return _Rewriter().visit(tree).set_environment(environment)  # type: ignore[no-any-return]


def _check_size(environment: Environment, source: str, kind: Kind) -> None:
    """Compiling cannot be interrupted, so its input is limited."""
    meter.check_text(len(source))
    if len(source) > limits.TEMPLATE_SOURCE_CHARACTERS and (kind == "expression" or _TAG.search(source)):
        raise BlockError(
            f"It is longer than the limit of {limits.TEMPLATE_SOURCE_CHARACTERS:,} characters. "
            "Pass long text in as a value."
        )
    count = 0
    for _, token, _ in environment.lexer.tokeniter(source, None, state="variable" if kind == "expression" else None):
        count += token != "whitespace"
        if count > limits.TEMPLATE_TOKENS:
            raise BlockError(
                f"It has more than the limit of {limits.TEMPLATE_TOKENS:,} names and symbols. Split it up."
            )


def _parse_expression(environment: Environment, source: str) -> nodes.Template:
    if source.lstrip().startswith("{{"):
        raise TemplateSyntaxError("write it without {{ and }}, as in `price * 2`", 1)
    parser = Parser(environment, source, state="variable")
    expression = parser.parse_expression()
    if not parser.stream.eos:
        parser.fail(f"unexpected '{parser.stream.current.value}'")
    return nodes.Template([nodes.Assign(nodes.Name(RESULT, "store"), expression, lineno=1)], lineno=1)


def _timed(value: Any) -> Any:
    meter.spend()
    return value


@pass_eval_context
def _concatenate(context: nodes.EvalContext, *parts: Any) -> Any:
    return context.environment.call_filter("join", parts, eval_ctx=context)


HOOKS: dict[str, Callable[..., Any]] = {
    "<concatenate>": _concatenate,
    "<made>": meter.made,
    "<method>": operations.method,
    "<timed>": _timed,
}
"""Filters that the rewritten tree calls."""


def _hook(name: str, value: nodes.Node, *args: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, f"<{name}>", list(args), [], None, None, lineno=value.lineno)


class _Rewriter(NodeTransformer):
    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        self.generic_visit(node)
        if getattr(node, "dyn_args", None) is not None:
            node.dyn_args = nodes.Filter(node.dyn_args, "list", [], [], None, None, lineno=node.lineno)
        match node:
            case nodes.List() | nodes.Dict() | nodes.Tuple(ctx="load") | nodes.Getitem(arg=nodes.Slice()):
                return _hook("made", node)
            case nodes.Compare() | nodes.Test():
                return _hook("timed", node)
            case nodes.Concat():
                return _hook("concatenate", *node.nodes)
            case nodes.Call(node=nodes.Getattr() as called):
                node.node = _hook("method", called.node, nodes.Const(called.attr))
            case nodes.AssignBlock() if not isinstance(node.target, nodes.Name):
                # Only a plain `set` checks that its target is a namespace; this one would change an input.
                assign = nodes.Assign(node.target, nodes.Name(_CAPTURED, "load"), lineno=node.lineno)
                node.target = nodes.Name(_CAPTURED, "store")
                return [node, assign]
            case nodes.For():
                node.body.insert(0, nodes.ExprStmt(_hook("timed", nodes.Const(None)), lineno=node.lineno))
                node.test = node.test and _hook("timed", node.test)
        return node
