import copy
import random

import pytest
import yaml

import treadle
from treadle.graph.document import Document
from treadle.graph.paths import format_path, parse_path
from treadle.platform.catalogue import catalogue_for


@pytest.fixture
def problems(agent_file):
    def find(agent):
        with pytest.raises(treadle.InvalidAgent) as raised:
            treadle.load(agent_file(agent))
        return raised.value.problems

    return find


def test_every_problem_is_reported_at_once_with_its_place_and_a_suggestion(problems):
    found = problems("""
        treadle: 1
        name: Broken
        inputs:
          feed: {type: strng}
        nodes:
          news:
            block: feed.raed
          sum:
            block: math.calculate
            timeuot: 3
            with:
              operation: ad
              bb: 1
            links:
              a: inputs.fed
          say:
            block: text.template
            with: {template: "{{ nmae }}"}
            links:
              values.name: sum.reslt
        outputs:
          text: sya.text
    """)
    assert [(each.line, each.node, each.pin, each.message.rpartition("Did you mean ")[2]) for each in found] == [
        (4, None, None, "'string'?"),
        (7, "news", None, "'feed.read'?"),
        (10, "sum", None, "'timeout'?"),
        (12, "sum", "operation", "'add'?"),
        (13, "sum", "bb", "'b'?"),
        (15, "sum", "a", "'feed'?"),
        (18, "say", "template", "'name'?"),
        (20, "say", "values.name", "'result'?"),
        (22, None, None, "'say'?"),
    ]
    assert all(each.file.endswith("agent.yaml") for each in found)


READ = "news: {block: feed.read, with: {url: u}}"


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        (
            f"nodes: {{{READ}, n: {{block: text.count, links: {{text: news.entries}}}}}}",
            "gives a list, but this pin takes text",
        ),
        (f"nodes: {{{READ}}}\noutputs: {{t: news.entries.title}}", "'title' cannot be a part of a list"),
        ("nodes: {n: {block: text.count}}", "pin 'text': This pin needs a link"),
        ("nodes: {n: {block: feed.read}}", "needs one of the pins url or file"),
        ("nodes: {n: {block: text.count, links: {text: hello}}}", "A fixed value goes under `with`"),
        ("nodes: {n: {block: file.read, with: {file: /etc/passwd}}}", "cannot name a file"),
        ("inputs: {f: {type: string, format: file, default: a.txt}}", "only possible default is null"),
        ("inputs: {k: {type: string, secret: true, default: hunter2}}", "cannot be kept in the file"),
        ("inputs: {k: {type: string, secert: true}}", "Did you mean 'secret'"),
        ("inputs: {k: string}", "must be a JSON Schema"),
        ("nodes: {inputs: {block: data.value}}", "reserved"),
        ("nodes: {n: {block: flow.for_each, with: {items: []}}}", "needs a `body`"),
        ("nodes: {n: {block: flow.if, with: {condition: no}}}", 'must be true or false, not "no"'),
        ("nodes: {n: {block: flow.switch, with: {key: 1, cases: [error]}}}", "cannot name an output"),
        ("nodes: {n: {block: data.value, links: {value: n.value}}}", "Nothing starts the cycle n <- n"),
        ("nodes: {n: {block: text.template, with: {template: '{{ 1 | uper }}'}}}", "uper"),
        ("nodes: {n: {block: flow.agent, agent: chlid}}\nagents: {child: {}}", "Did you mean 'child'"),
        (
            "agents: {a: {nodes: {n: {block: flow.agent, agent: a}}}}\nnodes: {n: {block: flow.agent, agent: a}}",
            "run itself",
        ),
        ("nodes: {n: {block: flow.agent, agent: agent.yaml}}", "run itself"),
        ("nodes: {n: {block: flow.agent, agent: gone.yaml}}", "gone.yaml cannot be read"),
        ("treadle: 2", "Upgrade Treadle"),
    ],
)
def test_each_fault_gets_one_message(problems, agent, expected):
    [problem] = problems(agent)
    assert expected in str(problem)


def test_a_problem_in_a_nested_file_names_that_file(problems, agent_file):
    agent_file("nodes:\n  n: {block: nothing.here}", "child.yaml")
    [problem] = problems("nodes: {call: {block: flow.agent, agent: child.yaml}}")
    assert (problem.file.endswith("child.yaml"), problem.line, problem.node) == (True, 4, "n")


def test_nesting_has_a_limit(problems):
    agents = {f"a{n}": {"nodes": {"n": {"block": "flow.agent", "agent": f"a{n + 1}"}}} for n in range(2000)}
    [problem] = problems({**agents["a0"], "agents": {**agents, "a2000": {}}})
    assert "deeper than the limit of 16" in problem.message


def test_inputs_are_checked_all_at_once_and_nothing_runs(run):
    agent = "inputs: {count: {type: integer}, name: {type: string}, key: {type: integer, secret: true}}"
    with pytest.raises(treadle.InputError) as raised:
        run(agent, {"count": "1.5", "nmae": "x", "key": "hunter2"})
    assert str(raised.value).splitlines() == [
        "There is no input 'nmae'. Did you mean 'name'?",
        "Input 'count' must be a whole number, not \"1.5\".",
        "Input 'name' is required. It takes text.",
        "Input 'key' does not fit its schema.",
    ]


def test_a_schema_never_fetches_what_it_refers_to(run, server):
    with pytest.raises(treadle.InputError, match="leads nowhere"):
        run({"inputs": {"x": {"$ref": f"{server.url}/schema"}}}, {"x": 1})
    assert server.received == []


def test_any_path_survives_being_written_out():
    chance = random.Random(3)
    names = ["a", "API Key", "0", "-1", "007", "a.b", 'q"', "it's", "[", "\\", "é", "", " ", "\n", 0, 12, -1]
    for _ in range(500):
        path = tuple(chance.choices(names, k=chance.randint(1, 4)))
        assert parse_path(format_path(path)) == path


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def test_no_damage_to_a_file_gives_anything_but_problems(request):
    original = yaml.safe_load((request.config.rootpath / "examples" / "morning-brief.yaml").read_text())
    junk = [
        None,
        True,
        0,
        -1,
        1.5,
        "",
        "x",
        "a.b",
        "inputs",
        [],
        [[]],
        ["x"],
        {},
        {"from": 1},
        {"type": []},
        {"x": None},
    ]
    keys = ["after", "agent", "agents", "body", "retry", "with", "links", "items", "enum", "type", "0", "", "dialect"]
    chance, refused = random.Random(5), 0
    for _ in range(600):
        data = copy.deepcopy(original)
        for container, key in chance.sample(list(places(data)), 2):
            key = chance.choice([key, chance.choice(keys)]) if isinstance(container, dict) else key
            container[key] = copy.deepcopy(chance.choice(junk))
        try:
            catalogue_for(None).prepare(Document("a.yaml", data))
        except treadle.InvalidAgent:
            refused += 1
    assert refused > 400
