"""Test files in `push` and `pull`."""

import pytest

from tests.support.library import said, saying, share
from tests.support.served import ok
from tests.support.syncing import ids, snapshot


def expecting(text, agent="hello.yaml"):
    return f"# Why.\ntreadle_test: 1\nname: Says it\nagent: {agent}\nexpect: {{outputs: {{said: [{text}]}}}}\n"


@pytest.fixture
def agent(sync, folder):
    (folder / "hello.yaml").write_text(saying("one"))
    (folder / "hello.test.yaml").write_text(expecting("one"))
    assert "passed   Says it" in sync("push")
    return ids(folder)["hello.yaml"]


def paths(api, agent):
    return [f"/agents/{agent}/tests/{each['id']}" for each in ok(api.get(f"/agents/{agent}/tests"))["items"]]


def stored(api, agent):
    return [api.get(path).text for path in paths(api, agent)]


def test_a_pulled_test_names_the_file_that_its_agent_has_there(api, other, sync, folder, agent, tmp_path):
    sync("pull", at=(fresh := tmp_path / "fresh"))
    assert (fresh / "greeter.says-it.test.yaml").read_text() == expecting("one", "greeter.yaml")
    (folder / "hello.test.yaml").write_text(expecting("one"), newline="\r\n", encoding="utf-8-sig")
    for at in (folder, fresh):
        before = snapshot(at)
        assert sync("push", at=at) == sync("pull", at=at) == "2 unchanged.\n"
        assert snapshot(at) == before
    share(api, agent, other, "run")
    sync("pull", at=tmp_path / "theirs", key=other.key)
    assert [each.name for each in (tmp_path / "theirs").glob("*.yaml")] == ["greeter.yaml"]


def test_a_push_is_held_until_the_tests_agree(api, sync, folder, agent):
    ok(api.put(f"/agents/{agent}/test-policy", json={"required": True}))
    (folder / "hello.yaml").write_text(saying("two"))
    for arguments in ((), (), ("--force",)):
        shown = sync("push", *arguments, code=1)
        assert ("saved but not active" in shown, "failed   Says it" in shown, said(api, agent)) == (True, True, "one")
    (folder / "hello.test.yaml").write_text(expecting("two"))
    assert f"updated  hello.yaml: {agent}@2" in sync("push")
    assert said(api, agent) == "two"
    (folder / "hello.yaml").write_text(saying("three"))
    (folder / "hello.test.yaml").write_text(expecting("three"))
    sync("push")
    assert (said(api, agent), stored(api, agent)) == ("three", [expecting("three")])


def test_a_push_does_not_undo_a_roll_back(api, sync, folder, agent):
    ok(api.put(f"/agents/{agent}/test-policy", json={"required": True}))
    (folder / "hello.yaml").write_text(saying("one", "Renamed"))
    sync("push")
    ok(api.post(f"/agents/{agent}/versions/1/activate"))
    (folder / "hello.test.yaml").write_text(f"{expecting('one')}# More.\n")
    sync("push")
    assert ok(api.get(f"/agents/{agent}"))["active_version"] == 1


def test_an_agent_in_conflict_keeps_its_tests(api, sync, folder, agent):
    ok(api.post(f"/agents/{agent}/versions?base_version=1", content=saying("one", "Theirs")))
    (folder / "hello.yaml").write_text(saying("mine"))
    (folder / "hello.test.yaml").write_text(expecting("mine"))
    sync("push", code=1)
    assert stored(api, agent) == [expecting("one")]


@pytest.mark.parametrize(("winner", "text"), [("push", "mine"), ("pull", "theirs")])
def test_a_test_changed_on_both_sides_is_a_conflict(api, sync, folder, agent, winner, text):
    file, [path] = folder / "hello.test.yaml", paths(api, agent)
    ok(api.put(path, content=expecting("edited")))
    assert sync("push") == "2 unchanged.\n"
    sync("pull")
    assert file.read_text() == expecting("edited")
    ok(api.put(path, content=expecting("theirs")))
    file.write_text(expecting("mine"))
    for direction in ("push", "pull"):
        assert "conflict hello.test.yaml" in sync(direction, code=1)
    assert (file.read_text(), stored(api, agent)) == (expecting("mine"), [expecting("theirs")])
    sync(winner, "--force")
    assert [file.read_text()] == stored(api, agent) == [expecting(text)]


def test_moving_or_deleting_one_side_loses_and_doubles_nothing(api, sync, folder, agent):
    sync("pull", at=folder.parent / "fresh")
    # Its text is no longer the server's, since it names another agent file.
    (folder.parent / "fresh/greeter.says-it.test.yaml").rename(folder.parent / "fresh/moved.test.yaml")
    sync("push", at=folder.parent / "fresh")
    file = (folder / "hello.test.yaml").rename(folder / "moved.test.yaml")
    sync("pull")
    sync("push")
    assert (list(folder.glob("*.test.yaml")), stored(api, agent)) == ([file], [expecting("one")])
    file.unlink()
    sync("push")
    sync("pull")
    ok(api.delete(paths(api, agent)[0]))
    assert "deleted on the server" in sync("pull")
    sync("push")
    assert stored(api, agent) == []
    sync("push", "--force")
    assert [file.read_text()] == stored(api, agent) == [expecting("one")]


def test_a_faulty_test_is_named_and_holds_back_no_other(api, sync, folder, agent):
    (folder / "tests").mkdir()
    files = {
        "by-path": expecting("one", "../hello.yaml"),
        "by-id": expecting("one", agent),
        "stray": expecting("one"),
        "broken": "a: [",
        "misspelt": expecting("one", agent).replace("outputs", "output"),
    }
    for name, text in files.items():
        (folder / f"tests/{name}.test.yaml").write_text(text)
    failed = [line.split()[1] for line in sync("push", code=1).splitlines() if line.startswith("failed")]
    assert sorted(failed) == [f"tests/{name}.test.yaml:" for name in ("broken", "misspelt", "stray")]
    assert sorted(stored(api, agent)) == sorted([expecting("one"), files["by-path"], files["by-id"]])
