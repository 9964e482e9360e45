import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from treadle import limits
from treadle.sdk import BlockError
from treadle.services import templates
from treadle.services.templates.sandbox import Sandbox
from treadle.services.templates.standard import StandardSandbox

VALUES = {"big": "a" * 100_000, "tabs": "\t" * 100, "lines": "a\n" * 1000}


@pytest.fixture(scope="module", params=[StandardSandbox, Sandbox])
def sandbox(request):
    return request.param()


def doubling(start, step):
    return f"{{% set n = namespace(a={start}) %}}{{% for _ in range(90) %}}{{% set n.a = {step} %}}{{% endfor %}}"


@pytest.mark.parametrize(
    "template",
    [
        "{{ 'a' * 10**9 }}",
        "{{ 10**9 * [0] }}",
        "{{ [big] * 100000 }}",
        "{{ 9 ** (9**9) }}",
        "{{ 1 | round(-10**9) }}",
        "{{ ('f' * 100000) | int(0, 16) }}",
        doubling(7, "n.a * n.a"),
        doubling("'a'", "n.a ~ n.a"),
        doubling("'a'", "n.a + n.a"),
        doubling("[0]", "n.a + n.a"),
        doubling("[0]", "[n.a, n.a]"),
        doubling("(0,)", "(n.a, n.a)"),
        doubling("0", "dict(a=n.a, b=n.a)"),
        "{% macro m() %}{{ m(varargs, varargs) }}{% endmacro %}{{ m() }}",
        "{% set n = namespace(a=()) %}{% for _ in range(999) %}{% set n.a = (n.a,) %}{% endfor %}",
        "{{ 'a' | center(10**9) }}",
        "{{ 'a'.ljust(10**9) }}",
        "{{ 'a'.zfill(10**9) }}",
        "{{ tabs.expandtabs(10**7) }}",
        "{{ lines | indent(10**6) }}",
        "{{ lines | wordwrap(wrapstring=big) }}",
        "{{ '%999999999s' % 'a' }}",
        "{{ '%.*f' | format(10**9, 1) }}",
        "{{ ('%(a)s' * 10000) % {'a': big} }}",
        "{{ '%999999999d' is odd }}",
        "{{ '{:999999999}'.format(1) }}",
        "{{ '{:{}}'.format(1, 10**9) }}",
        "{{ ('{a}' * 10000).format_map({'a': big}) }}",
        "{{ big | replace('a', big) }}",
        "{{ big.replace('', big) }}",
        "{{ range(10000) | join(big) }}",
        "{{ big.join(big) }}",
        "{{ [1] | batch(10**9, 0) | list }}",
        "{{ [1] | slice(10**9) | list }}",
        "{{ range(1000) | list | tojson(indent=10**6) }}",
        "{{ [big] * 900 }}",
        "{{ ([big] * 900) | upper }}",
        "{% for _ in range(10000) %}{{ big }}{% endfor %}",
        "{% set a %}{% for _ in range(100) %}{{ big }}{% endfor %}{% endset %}",
        "{% for _ in range(10000) %}{% set a = big ~ 'b' %}{% endfor %}",
        "{{ (big * 10).strip(big) }}",
        "{{ (big * 10).rfind(big) }}",
        "{{ (big * 10) | wordwrap(50) }}",
        "{{ (' ' * 10**6) | wordwrap(50) }}",
    ],
)
def test_refuses_before_it_allocates(sandbox, template, monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_SECONDS", 60)
    monkeypatch.setattr(limits, "LIST_ITEMS", 100_000)
    tracemalloc.start()
    try:
        assert sandbox.fault(template, "template") is None
        with pytest.raises(BlockError, match=r"limit|at most|too large"):
            sandbox.render(template, VALUES)
        assert tracemalloc.get_traced_memory()[1] < 4 * limits.TEMPLATE_CHARACTERS
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in big %}{% for b in big %}{% endfor %}{% endfor %}",
        "{% for a in big %}{% for b in big if false %}{% endfor %}{% endfor %}",
        "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}",
        "{% for a in big recursive %}{{ loop(big) if loop.depth < 9 }}{% endfor %}",
        "{{ big | map(attribute='0.' * 10000 ~ '0') }}",
        "{{ range(100000) | select('in', range(100000) | list) }}",
    ],
)
def test_endless_work_ends_on_any_thread(sandbox, template, monkeypatch):
    assert sandbox.fault(template, "template") is None
    monkeypatch.setattr(limits, "TEMPLATE_SECONDS", 0.05)
    with ThreadPoolExecutor(1) as pool, pytest.raises(BlockError, match=r"longer than the limit of 0\.05 seconds"):
        pool.submit(sandbox.render, template, VALUES).result()
    assert sandbox.render("{{ 1 + 1 }}", {}) == "2"


def test_one_time_limit_covers_a_whole_list(monkeypatch):
    expression = "range(5000) | select('odd') | length"
    assert templates.evaluate_each(expression, [{}]) == [2500]
    monkeypatch.setattr(limits, "TEMPLATE_SECONDS", 0.1)
    with pytest.raises(BlockError, match="longer than the limit"):
        templates.evaluate_each(expression, [{}] * 5000)


def test_text_may_reach_the_limit_but_not_pass_it():
    text = "a" * limits.TEMPLATE_CHARACTERS
    assert templates.render("{{ text }}", {"text": text}) == text
    with pytest.raises(BlockError, match="5,000,000 characters"):
        templates.render("{{ text }}.", {"text": text})


def test_a_larger_value_can_be_looked_at():
    values = {"text": "a" * (limits.TEMPLATE_CHARACTERS + 1)}
    assert templates.render("{{ text | length }} {{ text[:2] }} {{ text | truncate(5) }}", values) == "5000001 aa aa..."


def test_endless_recursion_is_an_error():
    with pytest.raises(BlockError, match="calls itself without end"):
        templates.render("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", {})


def test_a_source_too_large_to_compile_is_a_fault(monkeypatch):
    assert "nested too deeply" in templates.expression_fault("(" * 900 + "1" + ")" * 900)
    assert "limit of 1,000,000 characters" in templates.template_fault("{{ a }}" + "." * 10**6)
    assert templates.template_fault("." * (10**6 + 1)) is None
    monkeypatch.setattr(limits, "TEMPLATE_TOKENS", 100)
    assert "limit of 100 names and symbols" in templates.template_fault("{{ a }}" * 40)
    assert "limit of 100 names and symbols" in templates.template_fault("{# #}" * 101)


def test_a_namespace_is_never_written_out():
    assert Sandbox().render("{{ [namespace(a=big)] }}", VALUES) == "[<namespace>]"
