import copy
import json

import pytest

from treadle.sdk import BlockError
from treadle.services import templates
from treadle.services.templates import evaluate, render
from treadle.services.templates.sandbox import Sandbox

ROWS = [{"kind": "a", "cost": 0.1}, {"kind": "b", "cost": 5}, {"kind": "a", "cost": "0.2"}]
VALUES = {"name": "Zoë", "rows": ROWS, "row": {"items": [1], "values": 2, "keys": None}, "yes": True, "nothing": None}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("Hello {{ name }}\n", "Hello Zoë\n"),
        ("{{ yes }}|{{ nothing }}|{{ [name, nothing] }}|{{ {'a': yes} }}", 'true||["Zoë", null]|{"a": true}'),
        ("{{ 'x' ~ yes ~ nothing ~ [yes] }} {{ [yes, nothing, 1] | join(',') }}", "xtrue[true] true,,1"),
        ("{{ [yes] | string }} {{ '%s' % yes }} {{ '{}'.format([nothing]) }}", "[true] true [null]"),
        ("{{ {'b': '<é>&', 'a': nothing} | tojson }}", '{"b": "<é>&", "a": null}'),
        ("{{ [1] | tojson(indent=2) }}", "[\n  1\n]"),
        ("{{ row.items }} {{ row.values }} {{ row.keys }}", "[1] 2 "),
        ("{% for key, _ in row.items() %}{{ key }} {% endfor %}", "items values keys "),
        ("{{ rows.0.items | default('none') }} {{ absent is defined }}{{ 1 if not yes }}", "none false"),
        ("{{ 1.10 + 2.20 }} {{ 6 / 3 }} {{ 2.5 | round }} {{ 1 / 3 * 3 }}", "3.3 2 3 1"),
        ("{{ '%.2f' | format(2.675) }} {{ '{:,.2f} {:.0%}'.format(1234.565, 0.125) }}", "2.68 1,234.57 13%"),
        ("{{ '%05d|%-4s|%%|%*d' % (42, 'a', 3, 7) }} {{ '%(name)s' % {'name': name} }}", "00042|a   |%|  7 Zoë"),
        ("{% for kind, group in rows | groupby('kind') %}{{ kind }}{{ group | length }}{% endfor %}", "a2b1"),
        ("{{ (rows | groupby('kind')).0.grouper }} {{ rows | selectattr('kind', 'eq', 'a') | length }}", "a 2"),
        ("{% for n in range(5) if n is odd %}{{ loop.index }}{{ loop.cycle('a', 'b') }}{% endfor %}", "1a2b"),
        ("{% for x in [[1, [2]], 3] recursive %}{{ loop(x) if x is iterable else x }}{% endfor %}", "123"),
        (
            "{% set n = namespace(a=[]) %}{% for i in 'xy' %}{% set n.a = n.a + [i] %}{% endfor %}{{ n.a }}",
            '["x", "y"]',
        ),
        ("{% set n = namespace() %}{% set n.a | upper %}x{% endset %}{{ n.a }}", "X"),
        ("{% macro m(a) %}<{{ a }}{{ caller() }}>{% endmacro %}{% call m(1) %}2{% endcall %}", "<12>"),
        (
            "{{ ' a,b '.strip().split(',') }} {{ '-'.join(['a', 1]) }} {{ name | replace('ë', 'e') }}",
            '["a", "b"] a-1 Zoe',
        ),
        ("{{ 'a\nb' | indent(2) }}{{ 'aa bb' | wordwrap(2) }}{{ '<p>c</p>' | striptags }}", "a\n  baa\nbbc"),
    ],
)
def test_renders(template, text):
    assert render(template, VALUES) == text


def test_values_are_never_rendered_again():
    assert render("{{ a }} {{ [a] }}", {"a": "{{ 1 + 1 }}"}) == '{{ 1 + 1 }} ["{{ 1 + 1 }}"]'


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1.10 + 2.20 == 3.30", True),
        ("rows.0.cost + 0.2", 0.3),
        ("rows.0.cost * 3 <= 0.3", True),
        ("rows | sum(attribute='cost')", 5.3),
        ("[1 / 3, 1 / 3, 1 / 3] | sum", 1),
        ("[2.675 | round(2), -0.5 | round, 1.1 | round(1, 'ceil'), 1250 | round(-2)]", [2.68, -1, 1.1, 1300]),
        ("[0.3 // 0.1, 0.3 % 0.1, 1.1 ** 2, 2 ** -1, 0.3 is divisibleby 0.1]", [3, 0, 1.21, 0.5, True]),
        ("2 ** 64 + 1", 18446744073709551617),
        ("['1.5' | float, '7' | int, 'n/a' | float(0)]", [1.5, 7, 0]),
        ("{1: (2, 3), 'r': range(2), 'e': '<' | e}", {"1": [2, 3], "r": [0, 1], "e": "&lt;"}),
        ("nothing == null", True),
        ("1 if not yes", None),
        ("[[1], [2]] | sum(start=[])", [1, 2]),
    ],
)
def test_evaluates(expression, value):
    assert json.dumps(evaluate(expression, VALUES)) == json.dumps(value)


def test_results_have_the_plain_types():
    assert list(map(type, evaluate("[1 / 3, 'a' | safe, (1,)]", {}))) == [float, str, list]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("nmae", "no value named 'nmae'. Did you mean 'name'?"),
        ("[zzz]", "no value named 'zzz'. The values are: name, rows"),
        ("name ~ zzz", "no value named 'zzz'"),
        ("zzz | items", "no value named 'zzz'"),
        ("row[zzz]", "no value named 'zzz'"),
        ("rows.0.cots", "no key 'cots'. Did you mean 'cost'?"),
        ("rows | map(attribute='cots')", "no key 'cots'"),
        ("rows.0.items", "no key 'items'"),
        ("rows[9]", "no item 9; its length is 3"),
        ("nothing.title", "'title' cannot be taken from null"),
        ("1 / 0", "divided by zero"),
        ("1 + '1'", "on a whole number and text. Turn text into a number"),
        ("'2' > 1", "Turn text into a number"),
        ("'1,200' | float", '"1,200" is not a number'),
        ("'nan' | float", "not a number that JSON can hold"),
        ("(-8) ** 0.5", "no fractional power"),
        ("range", "Is a () missing?"),
        ("name.__class__", "'__class__' cannot be taken from text"),
        ("'{0.__class__}'.format(1)", "'__class__' cannot be taken"),
        ("name | attr('__class__')", "'__class__' cannot be taken"),
        ("name.encode()", "'encode' is not available"),
        ("lipsum()", "no value named 'lipsum'"),
        ("rows | random", "no filter named 'random'"),
    ],
)
def test_failures_say_why(expression, message):
    for attempt in (lambda: evaluate(expression, VALUES), lambda: render(f"{{{{ {expression} }}}}", VALUES)):
        with pytest.raises(BlockError) as caught:
            attempt()
        assert message in str(caught.value)
        assert caught.value.permanent


@pytest.mark.parametrize(
    "template",
    [
        "{{ rows.append(1) }}",
        "{{ rows['clear']() }}",
        "{{ row.update(a=1) }}",
        "{% set row.a = 1 %}",
        "{% set row.a %}1{% endset %}",
        "{{ rows | indent(none) }}",
    ],
)
def test_values_cannot_be_changed(template):
    values = copy.deepcopy(VALUES)
    with pytest.raises(BlockError):
        render(template, values)
    assert values == VALUES


def test_a_failure_names_its_line():
    with pytest.raises(BlockError, match="failed on line 3"):
        render("a\n{% for row in rows %}\n{{ row.price }}\n{% endfor %}", VALUES)


def test_faults_are_found_without_values():
    assert templates.template_fault("{{ a.b | upper }} {{ 1 / 0 }}") is None
    assert "on line 2" in templates.template_fault("a\n{% if a %}b{% endfor %}")
    assert templates.template_fault("{% if a %}{{ a | uper }}{% endif %}").endswith("Did you mean 'upper'?")
    assert "cannot load another" in templates.template_fault("{% include 'a' %}")
    assert templates.expression_fault("a + 1") is None
    assert "without {{" in templates.expression_fault("{{ a }}")
    assert "unexpected '='" in templates.expression_fault("a = 1")
    assert "no test named 'evn'" in templates.expression_fault("a is evn")


def test_names_are_those_that_values_must_give():
    template = "{% set a = b %}{% for c in range(d) %}{{ a }}{{ c }}{{ loop.index }}{{ e.f() }}{% endfor %}"
    assert templates.template_names(template) == {"b", "d", "e"}
    assert templates.expression_names("result + a.b") == {"result", "a"}
    assert templates.expression_names("a +") == set()


def test_a_sandbox_can_keep_the_rules_of_jinja():
    sandbox = Sandbox(autoescape=True, filters={"twice": lambda text: text * 2})
    template = "{{ absent }}{{ [yes, nothing] }} {{ 0.1 + 0.2 }} {{ 2.5 | round }} {{ '<' | twice ~ '<' | safe }}"
    assert sandbox.render(template, VALUES) == "[True, None] 0.30000000000000004 2.0 &lt;&lt;<"
    assert sandbox.render("{{ ('<b>%s{}' | safe % '<').format('>') }}", {}) == "<b>&lt;&gt;"
