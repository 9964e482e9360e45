"""The docs' examples work, their links lead somewhere, and generated pages are current."""

import re
import runpy
from pathlib import Path

import pytest

import treadle
from tests.support.model import ScriptedModel
from tests.support.server import Answer

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def test_generated_pages_are_current():
    for page, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert (ROOT / "docs" / page).read_text(encoding="utf-8") == text, "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_agents_in_the_manual(run, tmp_path):
    orders, prices, nested = examples("docs/agent-file.md", "yaml")
    (tmp_path / "orders.csv").write_text("id;total\n1;99\n2;250\n")
    assert run(orders, {"orders": tmp_path / "orders.csv"}).outputs == {"rows": [[{"id": "2", "total": "250"}]]}
    taxed = run(prices).outputs
    assert (taxed["gross"], taxed["bad"][0][0]["item"]) == ([[12.5, 3.125]], "n/a")
    assert run(nested).outputs == {"answer": [42]}


def test_the_readme_agent_and_the_morning_brief(run, server, monkeypatch):
    ScriptedModel(server, monkeypatch, "In short.")
    sample = ROOT / "examples" / "sample-feed.xml"
    server.routes["/feed"] = sample.read_bytes()
    [readme] = examples("README.md", "yaml")
    assert run(readme, {"feed": f"{server.url}/feed"}).outputs == {"brief": [["In short."] * 3]}
    brief = treadle.load(ROOT / "examples" / "morning-brief.yaml")
    [from_url], [from_file] = (
        brief.run(each).outputs["brief"] for each in ({"feed": f"{server.url}/feed"}, {"file": sample})
    )
    assert from_url == from_file
    assert from_file.count("In short.") == from_file.count("## ") == 3


def test_the_python_example(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("new", "hello.yaml")
    names = {}
    exec(examples("docs/cli-and-python.md", "python")[0], names)
    assert treadle.resume(names["run"].id) == names["run"]


def test_the_example_blocks(run_block, server, tmp_path, monkeypatch):
    (tmp_path / "shop.py").write_text(examples("docs/writing-a-block.md", "python")[0])
    monkeypatch.setenv("TREADLE_BLOCKS", str(tmp_path))
    server.routes["/orders"] = Answer("A7", 202)
    assert run_block("shop.initials", "text", name="Corner Shop").outputs == {"text": ["CS"]}
    assert run_block("shop.order", "number queued", shop=server.url, item="tea").outputs == {
        "number": ["A7"],
        "queued": [True],
    }
