"""Copies test files to and from the agent that they test, by the same rules as agent files."""

import posixpath
from collections.abc import Iterator
from functools import partial

from treadle.cli.syncing.folder import AgentFolder, TestEntry
from treadle.cli.syncing.outcomes import CONFLICT, Outcome, attempt
from treadle.cli.syncing.texts import digest, in_form_of, naming_agent, plain
from treadle.client import AgentSummary, Client, StoredTest
from treadle.errors import InputError

_GONE = "was deleted on the server. Delete the file too, or send it again with `treadle push --force`."


class TestTransfer:
    def __init__(self, client: Client, folder: AgentFolder, agent_files: list[str], *, force: bool) -> None:
        self._client, self._folder, self._force = client, folder, force
        self._agent_of: dict[str, str | None] = {}
        self._unreadable: dict[str, InputError] = {}
        for file in folder.test_files():
            try:
                self._agent_of[file] = folder.agent_of(file, agent_files)
            except InputError as error:
                self._unreadable[file] = error

    def unsent(self) -> Iterator[Outcome]:
        for file, error in self._unreadable.items():
            yield Outcome("failed", file, str(error))
        for file, agent_file in self._agent_of.items():
            if agent_file is None and file not in self._folder.tests:
                yield Outcome("failed", file, "its `agent` is not the path or id of an agent in this folder.")

    def push(self, agent_file: str) -> Iterator[Outcome]:
        agent_id = self._folder.entries[agent_file].id
        for file in self._files(agent_file):
            yield attempt(file, partial(self._push, file, agent_id))

    def pull(self, agent_file: str, agent: AgentSummary) -> Iterator[Outcome]:
        if agent.right not in ("edit", "own"):
            return
        remote = {test.id: test for test in self._client.tests(agent.id)}
        tracked = {entry.id: file for file, entry in self._folder.tests.items() if entry.agent == agent.id}
        for test_id, file in tracked.items():
            if test_id not in remote and self._folder.has(file):
                yield Outcome("missing", file, _GONE)
        for test in reversed(remote.values()):
            file = tracked.get(test.id, "")
            yield attempt(file or test.name, partial(self._pull, file, agent_file, test))

    def _files(self, agent_file: str) -> list[str]:
        """One that names no agent file, such as after that was moved, stays with the agent that it had."""
        agent_id, entries = self._folder.entries[agent_file].id, self._folder.tests
        return [
            file
            for file, named in self._agent_of.items()
            if named == agent_file or (named is None and file in entries and entries[file].agent == agent_id)
        ]

    def _push(self, file: str, agent_id: str) -> Outcome:
        text, entry = self._folder.read_test(file), self._entry(file, agent_id)
        if entry is None and (entry := self._moved(agent_id, text)):
            self._folder.record_test(file, entry)
            return Outcome("moved", file, entry.id)
        is_unchanged = entry is not None and entry.digest == digest(text)
        if is_unchanged and not self._force:
            return Outcome("unchanged", file)
        remote = entry and next((each for each in self._client.tests(agent_id) if each.id == entry.id), None)
        if entry and remote:
            if is_unchanged:
                return Outcome("unchanged", file)
            is_edited_there = not remote.digest.startswith((entry.server_digest, digest(text)))
            if is_edited_there and not self._force:
                return Outcome("conflict", file, CONFLICT)
            stored = self._client.replace_test(agent_id, entry.id, text)
        elif entry and not self._force:
            return Outcome("conflict", file, _GONE)
        else:
            stored = self._client.add_test(agent_id, text)
        self._record(file, agent_id, stored, text)
        return Outcome("updated" if remote else "added", file, stored.id)

    def _moved(self, agent_id: str, text: str) -> TestEntry | None:
        gone = (entry for file, entry in self._folder.tests.items() if not self._folder.has(file))
        return next((entry for entry in gone if (entry.agent, entry.digest) == (agent_id, digest(text))), None)

    def _entry(self, file: str, agent_id: str) -> TestEntry | None:
        entry = self._folder.tests.get(file)
        return entry if entry and entry.agent == agent_id else None

    def _pull(self, file: str, agent_file: str, test: StoredTest) -> Outcome:
        agent_id, entry = self._folder.entries[agent_file].id, self._folder.tests.get(file)
        exists = entry is not None and self._folder.has(file)
        if entry and exists and test.digest.startswith(entry.server_digest):
            return Outcome("unchanged", file)
        text = plain(self._client.test_file(agent_id, test.id))
        # A file that says the same is this test, such as after a move.
        for same in (each for each in self._files(agent_file) if each == file or each not in self._folder.tests):
            if (local := self._folder.read_test(same)) in (text, _as_file(same, agent_file, text)):
                self._record(same, agent_id, test, local)
                return Outcome("unchanged", same)
        if entry and exists and not self._force and digest(self._folder.read_test(file)) != entry.digest:
            return Outcome("conflict", file, CONFLICT)
        file = file or self._folder.new_test_file(agent_file, test.name)
        text = _as_file(file, agent_file, text)
        self._folder.write(file, text)
        self._record(file, agent_id, test, text)
        return Outcome("updated" if exists else "added", file, test.id)

    def _record(self, file: str, agent_id: str, test: StoredTest, text: str) -> None:
        self._folder.record_test(file, TestEntry(agent_id, test.id, digest(text), test.digest[:16]))


def _as_file(file: str, agent_file: str, text: str) -> str:
    """The agent's file may have another name here than where the test was pushed from."""
    return in_form_of(file, naming_agent(text, posixpath.relpath(f"/{agent_file}", posixpath.dirname(f"/{file}"))))
