import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete

import treadle
from tests.support.files import upload
from treadle import limits
from treadle.errors import InputError, TooLarge
from treadle.platform.home import LOCAL_USER, Home
from treadle.platform.workspace import Workspace, delete_unused_files
from treadle.sdk.errors import BlockError
from treadle.store.storage import Folder, StorageError
from treadle.store.tables.runs import runs


def on_disk(home):
    return sorted(path.read_bytes() for path in home.folder.glob("files/*/*"))


def test_scratch_files_go_with_their_run_and_the_rest_stays(each_database, run_block, run):
    home = Home()
    upload(home, "kept", b"workspace")
    home.files(LOCAL_USER).save(b"loose", "loose.txt")
    run_block("file.write", "file", text="scratch")
    run("""
        nodes:
          write: {block: file.write, with: {text: remembered}}
          keep: {block: state.set, with: {key: last}, links: {value: write.file}}
        outputs: {file: write.file}
    """)
    assert delete_unused_files(home) == 0
    delete_unused_files(home, spare_seconds=0)
    assert on_disk(home) == [b"remembered", b"scratch", b"workspace"]
    with home.database.write() as connection:
        connection.execute(delete(runs))
    delete_unused_files(home, spare_seconds=0)
    assert (on_disk(home), home.files(LOCAL_USER).used_bytes()) == ([b"remembered", b"workspace"], 19)


def test_content_saved_while_it_is_being_deleted_survives(each_database, monkeypatch):
    home, really_delete = Home(), Folder.delete
    handle = home.files(LOCAL_USER).save(b"wanted again", "a")

    def save_first(folder, key):
        upload(home, "a", b"wanted again")
        really_delete(folder, key)

    monkeypatch.setattr(Folder, "delete", save_first)
    assert delete_unused_files(home, spare_seconds=0) == 1
    assert (treadle.read_file(handle), on_disk(home)) == (b"wanted again", [b"wanted again"])


def test_deleting_one_path_never_takes_content_from_another(each_database):
    home = Home()

    def churn(path):
        for _ in range(15):
            assert home.files(LOCAL_USER).read(upload(home, path, b"shared")) == b"shared"
            Workspace(home, LOCAL_USER).delete(path)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(churn, "abc"))
    assert on_disk(home) == []


def test_a_delete_that_fails_is_finished_later(monkeypatch):
    upload(home := Home(), "a", b"gone")

    def refuse(*_):
        raise StorageError

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "delete", refuse)
        Workspace(home, LOCAL_USER).delete("a")
    assert (on_disk(home), delete_unused_files(home), on_disk(home)) == ([b"gone"], 1, [])


def test_what_a_killed_save_left_is_deleted():
    save = "import os; from treadle.platform.home import Home; os.fsync = lambda _: os._exit(9); Home().files('local').save(b'part', 'a')"
    assert subprocess.run([sys.executable, "-c", save]).returncode == 9
    home = Home()
    assert (on_disk(home), delete_unused_files(home, spare_seconds=0), on_disk(home)) == ([b"part"], 1, [])


def test_the_quota_holds_for_uploads_at_once_and_for_runs(each_database, monkeypatch, run_block):
    monkeypatch.setenv("TREADLE_FILES_QUOTA_MIB", "1")
    home = Home()
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(upload, home, str(number), bytes([number]) * 400_000) for number in range(6)]
    refused = [each.exception() for each in tries if each.exception()]
    assert len(refused) >= 4
    assert {type(each) for each in refused} == {TooLarge}
    assert len(on_disk(home)) == 6 - len(refused)
    upload(home, "rest", bytes(limits.MIB - home.files(LOCAL_USER).used_bytes()))
    assert "quota of 1 MiB" in run_block("file.write", "file", text="x").error
    home.files("usr_other").save(b"x", "theirs")
    Workspace(home, LOCAL_USER).delete("rest")
    assert run_block("file.write", "file", text="x").status == "succeeded"


def test_files_in_a_bucket(bucket, run_block):
    home, large = Home(), random.Random(1).randbytes(6 * limits.MIB)
    assert treadle.read_file(upload(home, "large.bin", large)) == large
    assert treadle.read_file(upload(home, "empty", b"")) == b""
    [written] = run_block("file.write", "file", text="by a run").outputs["file"]
    assert treadle.read_file(written) == b"by a run"
    Workspace(home, LOCAL_USER).delete("large.bin")
    assert sorted((each.key[:11], each.size) for each in bucket.objects.all()) == [
        ("team/local/", 0),
        ("team/local/", 8),
    ]
    assert on_disk(home) == []

    bucket.objects.delete()
    with pytest.raises(BlockError, match="is missing"):
        treadle.read_file(written)
    bucket.delete()
    with pytest.raises(StorageError, match="does not exist"):
        upload(home, "late", b"x")


def test_only_a_bucket_can_be_named(monkeypatch):
    monkeypatch.setenv("TREADLE_FILES_URL", "/var/files")
    with pytest.raises(InputError, match=r"TREADLE_FILES_URL.*s3://"):
        upload(Home(), "a", b"x")


def test_a_run_on_local_disk_loads_nothing_of_the_server(agent_file):
    path = agent_file({"nodes": {"it": {"block": "file.write", "with": {"text": "x"}}}, "outputs": {"file": "it.file"}})
    code = f"import sys, treadle, treadle.cli; assert treadle.load({str(path)!r}).run().outputs; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"obstore", "prometheus_client", "opentelemetry.sdk", "fastapi"} == set()
