import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.served import ok
from treadle import limits

SHOUT = {
    "treadle": 1,
    "name": "Shout",
    "inputs": {"file": {"type": "string", "format": "file"}},
    "nodes": {
        "read": {"block": "file.read", "links": {"file": "inputs.file"}},
        "loud": {"block": "text.template", "with": {"template": "{{ it }}!"}, "links": {"values.it": "read.text"}},
        "write": {"block": "file.write", "with": {"name": "loud é.html"}, "links": {"text": "loud.text"}},
    },
    "outputs": {"file": "write.file"},
}


def upload(api, path, content):
    return ok(api.put(f"/files/workspace/{path}", content=content))


def paths(api, **query):
    return [each["path"] for each in ok(api.get("/files", params=query))["items"]]


def used(api):
    return ok(api.get("/files/usage"))["used_bytes"]


def test_a_file_is_uploaded_listed_replaced_and_deleted(api):
    content = bytes(range(256)) * 10_000
    first = upload(api, "in/a b.bin", iter([content[:7], content[7:]]))
    assert (first["path"], first["size"]) == ("in/a b.bin", len(content))
    assert api.get("/files/workspace/in/a b.bin").content == content
    upload(api, "In/empty", b"")
    upload(api, "in/c", b"")
    assert paths(api, prefix="in/") == ["in/a b.bin", "in/c"]
    page = ok(api.get("/files", params={"limit": 2}))
    assert len(page["items"]) == 2
    assert len(paths(api, cursor=page["next_cursor"])) == 1

    second = upload(api, "in/a b.bin", b"new")
    assert api.get("/files/content", params={"handle": second["handle"]}).content == b"new"
    assert api.get("/files/content", params={"handle": first["handle"]}).status_code == 404
    assert used(api) == 3
    ok(api.delete("/files/workspace/in/a b.bin"), 204)
    assert api.get("/files/workspace/in/a b.bin").status_code == 404
    assert api.delete("/files/workspace/in/a b.bin").status_code == 404
    assert used(api) == 0


def test_equal_content_is_stored_once_and_outlives_one_of_its_paths(api):
    upload(api, "a", b"same")
    upload(api, "b", b"same")
    upload(api, "b", b"same")
    assert used(api) == 4
    ok(api.delete("/files/workspace/a"))
    assert api.get("/files/workspace/b").content == b"same"


def test_both_spellings_of_an_accent_are_one_path(api):
    upload(api, "cafe\u0301.txt", b"from a Mac")
    assert api.get("/files/workspace/caf\u00e9.txt").content == b"from a Mac"


def test_a_run_takes_a_handle_keeps_its_content_and_gives_one(api, other):
    handle = upload(api, "note.txt", b"<script>hi")["handle"]
    agent = ok(api.post("/agents", json=SHOUT))["id"]
    run = ok(api.post(f"/agents/{agent}/runs?wait=60", json={"inputs": {"file": handle}}))
    [output] = run["outputs"]["file"]
    got = api.get("/files/content", params={"handle": output})
    assert got.content == b"<script>hi!"
    assert got.headers["content-disposition"] == "attachment; filename*=UTF-8''loud%20%C3%A9.html"
    assert (got.headers["content-type"], got.headers["x-content-type-options"]) == (
        "application/octet-stream",
        "nosniff",
    )
    assert "sandbox" in got.headers["content-security-policy"]

    ok(api.delete("/files/workspace/note.txt"))
    assert api.get("/files/content", params={"handle": handle}).content == b"<script>hi"

    assert other.get("/files/content", params={"handle": output}).status_code == 404
    theirs = ok(other.post("/agents", json=SHOUT))["id"]
    refused = other.post(f"/agents/{theirs}/runs", json={"inputs": {"file": handle}})
    assert (refused.status_code, "not among this user's files" in refused.text) == (422, True)
    assert ok(other.get("/runs"))["items"] == []


def test_a_workspace_is_its_owners_alone(served, api):
    upload(api, "mine", b"private")
    admin = served.user(admin=True)
    assert paths(admin) == []
    assert [admin.request(each, "/files/workspace/mine").status_code for each in ("GET", "DELETE")] == [404, 404]
    assert served.user(scopes=["files:read"]).put("/files/workspace/a", content=b"x").status_code == 403


@pytest.mark.parametrize("path", ["", "a//b", "a/", "%2E%2E/b", "a/%2E/b", "a%5Cb", "a%09b", "x" * 501])
def test_what_is_not_a_path_is_refused(api, path):
    assert api.put(f"/files/workspace/{path}", content=b"x").status_code == 422
    assert (paths(api), used(api)) == ([], 0)


def test_a_form_or_a_bad_handle_gets_advice(api):
    assert "not as a form" in api.put("/files/workspace/a", files={"file": b"x"}).text
    assert "not a file's handle" in api.get("/files/content", params={"handle": "notes.txt"}).text


def begin_upload(served, api, header):
    connection = socket.create_connection(("127.0.0.1", served.port), timeout=60)
    head = f"PUT /api/v1/files/workspace/a HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {api.key}\r\n{header}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def test_an_upload_that_is_too_large_or_cut_off_changes_nothing(served, api):
    upload(api, "a", b"kept")
    with begin_upload(served, api, "Content-Length: 10") as connection:
        connection.sendall(b"half")
    with begin_upload(served, api, f"Content-Length: {limits.FILE_BYTES + 1}") as connection:
        assert b" 413 " in connection.recv(100)
    with begin_upload(served, api, "Transfer-Encoding: chunked") as connection:
        # The body never ends, so the answer can only come while it streams.
        connection.sendall(b"%x\r\n" % (2 * limits.FILE_BYTES) + b"x")
        for _ in range(limits.FILE_BYTES // limits.MIB):
            connection.sendall(bytes(limits.MIB))
        assert b" 413 " in connection.recv(100)
    assert (api.get("/files/workspace/a").content, used(api)) == (b"kept", 4)


def test_uploads_to_one_path_at_once_leave_one_file(served, api):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: upload(served.client(api.key), "a", b"%d" % (number % 3)), range(16)))
    assert api.get("/files/workspace/a").content in (b"0", b"1", b"2")
    assert used(api) == 1
