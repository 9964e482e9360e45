import json
import shutil

import pytest

import treadle
from tests.support.library import add, nesting, said, save, saying, share, source
from tests.support.served import ok
from tests.support.syncing import ids, snapshot
from treadle.client import Client


def test_a_round_trip_keeps_comments_and_skips_what_is_no_agent(api, sync, folder, tmp_path):
    (folder / "hello.yaml").write_text(saying("é"), encoding="utf-8")
    (folder / ".hidden").mkdir()
    others = {
        "compose.yaml": "services: {treadle: {}}",
        "chart.yml": "{{ if }}: [",
        "list.json": "[1]",
        "empty.yaml": "",
        ".hidden/a.yaml": saying("x"),
    }
    for name, text in others.items():
        (folder / name).write_text(text)
    sync("push", "-m", "First")
    assert list(ids(folder)) == ["hello.yaml"]
    assert api.key not in (folder / "treadle.lock").read_text()
    assert ok(api.get(f"/agents/{ids(folder)['hello.yaml']}/versions/1"))["message"] == "First"
    sync("pull", at=tmp_path / "fresh")
    assert (tmp_path / "fresh/greeter.yaml").read_text(encoding="utf-8") == saying("é")


def test_nothing_changed_means_nothing_sent_or_rewritten(api, sync, folder, monkeypatch):
    (folder / "hello.yaml").write_text(saying("one"))
    ok(api.post("/agents", json={"treadle": 1, "name": "From JSON", "nodes": {}}))
    sync("push")
    sync("pull")
    (folder / "hello.yaml").write_text(saying("one"), newline="\r\n", encoding="utf-8-sig")
    before = snapshot(folder)
    for method in ("add_agent", "save_version", "version"):
        monkeypatch.delattr(Client, method)
    assert sync("push") == sync("pull") == "2 unchanged.\n"
    assert snapshot(folder) == before


@pytest.mark.parametrize(("winner", "text"), [("push", "mine"), ("pull", "theirs")])
def test_a_change_on_both_sides_overwrites_neither_until_forced(api, sync, folder, winner, text):
    (file := folder / "hello.yaml").write_text(saying("one"))
    sync("push")
    agent = ids(folder)["hello.yaml"]
    ok(save(api, agent, saying("theirs"), 1))
    file.write_text(saying("mine"))
    for direction in ("push", "pull"):
        assert "conflict hello.yaml" in sync(direction, code=1)
    assert (file.read_text(), said(api, agent)) == (saying("mine"), "theirs")
    sync(winner, "--force")
    assert (file.read_text(), said(api, agent)) == (saying(text), text)
    assert sync("push") == sync("pull") == "1 unchanged.\n"


def test_a_change_on_one_side_is_never_undone_by_the_other(api, other, sync, folder, tmp_path):
    (file := folder / "hello.yaml").write_text(saying("one"))
    sync("push")
    agent, clone = ids(folder)["hello.yaml"], shutil.copytree(folder, tmp_path / "clone")
    share(api, agent, other, "edit")
    (clone / "hello.yaml").write_text(saying("two"))
    sync("pull", "--force", at=clone, key=other.key)
    sync("push", at=clone, key=other.key)
    sync("push", "--force")
    sync("pull")
    assert (file.read_text(), said(api, agent)) == (saying("two"), "two")


@pytest.mark.parametrize("own_agents", ["", "agents:  # Inline.\n    spare: {nodes: {}}\n"])
def test_nested_files_are_inlined_on_push_and_stay_apart_on_pull(api, sync, folder, tmp_path, own_agents):
    (folder / "parts").mkdir()
    (folder / "parts/child.yaml").write_text(saying("one"))
    text = nesting("parts/child.yaml") + own_agents
    (folder / "parent.yaml").write_text(text)
    sync("push")
    (folder / "parts/child.yaml").write_text(saying("two"))
    sync("push")
    parent = ids(folder)["parent.yaml"]
    assert said(api, parent) == "two"
    ok(save(api, parent, source(api, parent, 2).replace("Parent", "Renamed"), 2))
    sync("pull")
    assert (folder / "parent.yaml").read_text() == text.replace("Parent", "Renamed")
    assert sync("push") == "2 unchanged.\n"
    sync("pull", at=tmp_path / "fresh")
    assert treadle.load(tmp_path / "fresh/renamed.yaml").run({}).outputs == {"said": ["two"]}
    ok(save(api, parent, source(api, parent, 3).replace("two", "three"), 3))
    assert "no longer follows parts/child.yaml" in sync("pull")
    assert treadle.load(folder / "parent.yaml").run({}).outputs == {"said": ["three"]}


def test_a_json_file_stays_json(api, sync, folder):
    (folder / "a.json").write_text('{"treadle": 1, "nodes": {}}')
    sync("push")
    ok(save(api, ids(folder)["a.json"], saying("two"), 1))
    sync("pull")
    assert json.loads((folder / "a.json").read_text())["name"] == "Greeter"


def test_names_cannot_leave_the_folder_or_take_a_file(api, sync, folder):
    (folder / "compose.yaml").write_text("services: {}")
    for name in ("../../escape", "/etc/escape", "C:\\escape", "..", "Compose", "NUL", "é" * 300):
        add(api, saying("hi", json.dumps(name)))
    sync("pull")
    names = {"escape", "etc-escape", "c-escape", "agent", "compose-2", "nul-agent", "é" * 50}
    assert set(ids(folder)) == {f"{name}.yaml" for name in names}
    assert (folder / "compose.yaml").read_text() == "services: {}"


def test_a_lock_file_cannot_lead_out_of_the_folder(api, sync, folder, tmp_path):
    (tmp_path / "outside").mkdir()
    (folder / "link").symlink_to(tmp_path / "outside")
    entry = {"id": add(api, saying("hi")), "version": 1, "digest": ""}
    for file, code in (("../outside/a.yaml", 2), (str(tmp_path / "outside/a.yaml"), 2), ("link/a.yaml", 1)):
        (folder / "treadle.lock").write_text(json.dumps({"format": 1, "files": {file: entry}}))
        sync("pull", code=code)
    assert list((tmp_path / "outside").iterdir()) == []
    (folder / "treadle.lock").write_text("<<<<<<< HEAD\n")
    assert "damaged" in sync("push", code=2)


def test_one_bad_file_is_named_and_holds_back_no_other(sync, folder):
    (folder / "a.yaml").write_text(saying("hi").replace("text.template", "nothing"))
    (folder / "b.yaml").write_text("treadle: 1\nnodes: [")
    (folder / "c.yaml").write_text(nesting("absent.yaml"))
    (folder / "d.yaml").write_text(saying("hi"))
    output = sync("push", code=1)
    assert all(place in output for place in ("a.yaml:5", "b.yaml:", "c.yaml:7"))
    assert list(ids(folder)) == ["d.yaml"]


def test_moves_and_deletions(api, sync, folder):
    (folder / "a.yaml").write_text(saying("one"))
    sync("push")
    agent = ids(folder)["a.yaml"]
    (folder / "a.yaml").rename(folder / "b.yaml")
    sync("push")
    assert ids(folder) == {"b.yaml": agent}
    (folder / "treadle.lock").unlink()
    sync("pull")
    (folder / "b.yaml").unlink()
    sync("push")
    sync("pull")
    ok(api.delete(f"/agents/{agent}"))
    assert "no such agent" in sync("pull")
    assert (folder / "b.yaml").read_text() == saying("one")
    (folder / "b.yaml").write_text(saying("two"))
    sync("push", code=1)


def test_settings_that_are_missing_or_wrong(sync):
    assert "TREADLE_API_KEY" in sync("push", key="", code=2)
    sync("pull", key="wrong", code=2)
