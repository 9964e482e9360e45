import copy
import json
import random
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from tests.autogpt.exports import export
from tests.support.library import nesting, saying
from treadle.cli import app
from treadle.graph.diff import diff
from treadle.graph.document import Document, read_document
from treadle.platform.home import LOCAL_USER, Home
from treadle.platform.library import Library, Versions

EXAMPLES = sorted(
    each for each in (Path(__file__).parents[2] / "examples").glob("*.yaml") if not each.name.endswith(".test.yaml")
)
BRIEF = """\
treadle: 1
name: Brief
inputs:
  feed: {type: string}
nodes:
  news:
    block: feed.read
    with: {limit: 1}
    links: {url: inputs.feed}
  digest:
    block: flow.for_each
    links: {items: news.entries}
    body:
      nodes:
        summary:
          block: ai.text
          with: {prompt: Summarise, values: {tone: dry}}
          links: {values.story: inputs.item.summary}
      outputs: {result: summary.text}
  send: {block: flow.agent, agent: post, links: {text: digest.results}}
outputs:
  brief: digest.results
agents:
  post:
    inputs: {text: {}}
    nodes:
      call: {block: http.request, with: {method: POST}, links: {json: inputs.text}}
"""


def edited(old, new, text=BRIEF):
    assert old in text
    return text.replace(old, new)


def changes(before, after):
    sides = (
        read_document(each.encode(), "agent") if isinstance(each, str) else Document("agent", each)
        for each in (before, after)
    )
    found = diff(*sides)
    assert found.equal == (not found.changes)
    return found.changes


def told(before, after):
    return [
        " ".join(filter(None, [each.kind, *(at.name for at in each.within), each.node, each.subject, each.name]))
        for each in changes(before, after)
    ]


def command(*arguments, code, env=None):
    done = CliRunner().invoke(app, ["diff", *map(str, arguments)], env=env, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


@pytest.mark.parametrize(
    "same",
    [
        f"# A comment.\n{BRIEF}layout: {{news: {{x: 1, y: 2}}}}\n",
        f"\ufeff{BRIEF}".replace("\n", "\r\n"),
        json.dumps(yaml.safe_load(BRIEF), sort_keys=True),
        edited("values: {tone: dry}", "values.tone: dry"),
        edited("url: inputs.feed", "url: [{from: 'inputs[\"feed\"]', sticky: true, optional: false}]"),
        edited("block: feed.read", "block: feed.read\n    review: false\n    retry: {attempts: 1}\n    note: ''"),
        edited("agent: post", "with: {agent: post}"),
    ],
)
def test_layout_and_spelling_are_no_difference(same):
    assert told(BRIEF, same) == told(same, BRIEF) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("name: Brief", "name: Other", "changed setting name"),
        ("feed: {type: string}", "feed: {type: string, secret: true}", "added input feed.secret"),
        ("limit: 1", "limit: 2", "changed news value limit"),
        ("limit: 1", "limit: true", "changed news value limit"),
        ("limit: 1", "limit: '1'", "changed news value limit"),
        ("limit: 1", "limit: 1, file: null", "added news value file"),
        ("tone: dry", "tone: warm", "changed digest summary value values.tone"),
        ("item.summary", "item.title", "changed digest summary link values.story"),
        ("items: news.entries", "items: {from: news.entries, sticky: true}", "changed digest link items"),
        ("result: summary.text", "result: summary.error", "changed digest output result"),
        ("brief: digest.results", "brief: {from: digest.results, optional: true}", "changed output brief"),
        ("method: POST", "method: PUT", "changed post call value method"),
        ("block: feed.read", "block: web.read", "changed news setting block"),
        ("  send: {", "  more: {block: time.now}\n  send: {", "added node more"),
        ("agent: post", "agent: post, after: news", "added send setting after"),
        ("agent: post", "agent: post, review: true", "added send setting review"),
        ("agent: post", "agent: post, idempotent: true", "added send setting idempotent"),
        ("agent: post", "agent: post, credential: shop", "added send setting credential"),
        ("agent: post", "agent: post, timeout: 5", "added send setting timeout"),
        ("agent: post", "agent: post, retry: {attempts: 2}", "added send setting retry"),
        ("agents:\n", "agents:\n  spare: {nodes: {}}\n", "added agent spare"),
        # The parser leaves these out, but they are what the author needs to see.
        ("agent: post", "agent: post, reveiw: true", "added send setting reveiw"),
        ("agent: post", "agent: post, timeout: soon", "added send setting timeout"),
    ],
)
def test_one_edit_is_one_change(old, new, expected):
    assert told(BRIEF, edited(old, new)) == [expected]
    assert told(edited(old, new), BRIEF) == [expected.replace("added", "removed")]


def test_a_rename_is_one_change_however_many_links_follow_it():
    renamed = edited("digest", "each")
    assert [(each.kind, each.before, each.after) for each in changes(BRIEF, renamed)] == [("renamed", "digest", "each")]
    assert told(BRIEF, edited("limit: 1", "limit: 2", edited("news", "read"))) == [
        "renamed node read",
        "changed read value limit",
    ]
    assert told(BRIEF, edited("post", "publish")) == ["renamed agent publish"]


def test_a_node_that_shares_only_its_block_is_another_node():
    def lone(name, template):
        return {"treadle": 1, "nodes": {name: {"block": "text.template", "with": {"template": template}}}}

    assert told(lone("a", "one"), lone("b", "two")) == ["removed node a", "added node b"]


@pytest.mark.parametrize("seed", range(20))
def test_nodes_that_are_alike_are_told_apart_by_their_links(seed):
    chance = random.Random(seed)
    # Seed 0 is one long chain.
    parents = {child: chance.randrange(child) if seed else child - 1 for child in range(1, 40)}

    def tree(prefix):
        nodes = {f"{prefix}{each}": {"block": "data.value"} for each in chance.sample(range(40), 40)}
        for child, parent in parents.items():
            nodes[f"{prefix}{child}"]["links"] = {"value": f"{prefix}{parent}.value"}
        return {"treadle": 1, "nodes": nodes}

    assert [each.kind for each in changes(tree("old"), tree("new"))] == ["renamed"] * 40


def leaves(data, path=()):
    if isinstance(data, dict | list) and data:
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from leaves(data[key], (*path, key))
    else:
        yield path


@pytest.mark.parametrize("text", [BRIEF, *(each.read_text(encoding="utf-8") for each in EXAMPLES)], ids=len)
def test_no_edit_of_a_value_goes_unseen(text):
    data = read_document(text.encode(), "agent").data
    for *path, last in leaves({key: value for key, value in data.items() if key not in ("layout", "treadle")}):
        part = other = copy.deepcopy(data)
        for key in path:
            part = part[key]
        part[last] = f"{part[last]}x"
        assert changes(data, other), (*path, last)


def test_long_text_shows_the_changed_lines_and_those_around_them():
    def prompt(*replaced):
        text = "\n".join("new" if each in replaced else str(each) for each in range(5000))
        return {"treadle": 1, "nodes": {"ask": {"block": "ai.text", "with": {"prompt": text}}}}

    [change] = changes(prompt(), prompt(100, 110))
    marks = {"same": "", "removed": "-", "added": "+", "gap": "…"}
    shown = " ".join(marks[each.kind] + each.text for each in change.lines)
    assert shown == "98 99 -100 +new 101 102 … 108 109 -110 +new 111 112"


def test_the_command_says_where_and_what(agent_file):
    before = agent_file(BRIEF, "before.yaml")
    assert command(before, before, code=0).stdout == ""
    after = edited("prompt: Summarise", r'prompt: "Summarise\n\e[2Jbriefly"', edited("news", "read"))
    after = agent_file(edited("item.summary", "item.title", edited("POST", "PUT", after)), "after.yaml")
    assert command(before, after, code=1).stdout.splitlines() == [
        "~ node news: renamed to read",
        "~ loop digest > node summary > value prompt:",
        "      Summarise",
        "    + \ufffd[2Jbriefly",
        "~ loop digest > node summary > link values.story: inputs.item.summary -> inputs.item.title",
        '~ agent post > node call > value method: "POST" -> "PUT"',
    ]
    assert json.loads(command(before, after, "--json", code=1).stdout)["changes"][-1] == {
        "kind": "changed",
        "subject": "value",
        "name": "method",
        "within": [{"kind": "agent", "name": "post"}],
        "node": "call",
        "before": "POST",
        "after": "PUT",
        "lines": [],
    }


@pytest.mark.parametrize(
    ("content", "reason"),
    [(None, "cannot be read"), ("a: [", "other.yaml"), ("services: {}", "not an agent"), ("treadle: 9", "Upgrade")],
)
def test_what_cannot_be_read_is_neither_equal_nor_different(agent_file, tmp_path, content, reason):
    if content:
        (tmp_path / "other.yaml").write_text(content)
    assert reason in json.loads(command(agent_file(BRIEF), tmp_path / "other.yaml", "--json", code=2).stdout)["error"]


def test_an_autogpt_export_compares_as_what_it_becomes(tmp_path):
    def saved(name, delimiter, *, backwards=False):
        nodes = {"Split": ("TextSplit", {"delimiter": delimiter}), "Count": ("WordCharacterCount", {})}
        data = export(nodes, "in.Text > Split.text", "Split.texts_$_0 > Count.text", "Count.word_count > out.Words")
        if backwards:
            data["links"].reverse()
            data["nodes"].reverse()
            data["nodes"][0]["metadata"]["position"] = {"x": 5, "y": 5}
        (tmp_path / name).write_text(json.dumps(data))
        return tmp_path / name

    original = saved("one.json", ",")
    command(original, saved("moved.json", ",", backwards=True), code=0)
    assert CliRunner().invoke(app, ["import", str(original), "-o", str(tmp_path / "one.yaml")]).exit_code == 0
    command(original, tmp_path / "one.yaml", code=0)
    [line] = command(tmp_path / "one.yaml", saved("two.json", ";"), code=1).stdout.splitlines()
    assert line.startswith("~ node split > value ")
    assert line.endswith('"," -> ";"')


def test_nested_files_are_compared_too(tmp_path):
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "parent.yaml").write_text(nesting("child.yaml"))
        (tmp_path / folder / "child.yaml").write_text(saying(folder))
    parents = tmp_path / "one/parent.yaml", tmp_path / "two/parent.yaml"
    assert command(*parents, code=1).stdout == '~ agent child.yaml > node say > value template: "one" -> "two"\n'
    (tmp_path / "two/child.yaml").unlink()
    assert "The rest is equal" in command(*parents, code=2).stderr
    parents[1].write_text(nesting("child.yaml", "Other"))
    done = command(*parents, code=1)
    assert (done.stdout, "Not compared" in done.stderr) == ('~ setting name: "Parent" -> "Other"\n', True)


def test_versions_in_the_home_folder_compare_with_each_other_and_with_files(agent_file):
    library = Library(Home(), LOCAL_USER)
    child = library.add(saying("one").encode()).id
    Versions(Home(), LOCAL_USER, child).save(saying("two").encode(), 1)
    parent = library.add(nesting(f"{child}@1").encode()).id
    Versions(Home(), LOCAL_USER, parent).save(nesting(f"{child}@2").encode(), 1)
    assert command(f"{parent}@1", f"{parent}@2", code=1).stdout.splitlines() == [
        f"~ agent {child}@1: renamed to {child}@2",
        f'~ agent {child}@2 > node say > value template: "one" -> "two"',
    ]
    # The version holds a copy of what the file only names.
    file = agent_file(nesting(f"{child}@2"))
    command(file, f"{parent}@2", code=0)
    command(f"{parent}@2", file, code=0)
    assert f'"{child}@1" -> "{child}@2"' in command(f"{parent}@1", file, code=1).stdout
    assert "Name a version" in command(parent, file, code=2).stderr
    assert "no version 3" in command(f"{parent}@3", file, code=2).stderr
    assert "TREADLE_API_KEY" in command(f"{parent}@1", file, code=2, env={"TREADLE_URL": "http://127.0.0.1"}).stderr
