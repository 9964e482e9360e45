"""Decides, for each file, which side has changed since the lock file was written, and copies that way."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from treadle.cli.syncing.folder import LOCK_FILE, AgentFolder, Entry, LocalAgent
from treadle.cli.syncing.texts import digest, in_form_of, plain, with_nested, without_nested
from treadle.client import AgentSummary, Client, TestResult
from treadle.errors import Conflict, InputError, Unauthenticated
from treadle.graph.problems import InvalidAgent

_CONFLICT = (
    "changed both here and on the server, so neither was overwritten. "
    "`treadle push --force` keeps the file, and `treadle pull --force` keeps the server's."
)
_GONE = f"the server has no such agent for you. To push the file as a new agent, remove its entry from {LOCK_FILE}."


@dataclass(frozen=True)
class Outcome:
    kind: Literal["added", "updated", "held", "moved", "unchanged", "missing", "conflict", "failed"]
    file: str
    detail: str = ""


class Transfer:
    def __init__(self, client: Client, folder: AgentFolder, *, force: bool) -> None:
        self._client, self._folder, self._force = client, folder, force
        self._remote = {agent.id: agent for agent in client.agents()}
        # All are read before any is written, since pulling a nested file would make its parents look edited.
        self._local: dict[str, LocalAgent] = {}
        self._unreadable: dict[str, InputError] = {}
        for file in dict.fromkeys([*folder.agent_files(), *filter(folder.has, folder.entries)]):
            try:
                self._local[file] = folder.read(file)
            except InputError as error:
                self._unreadable[file] = error

    def push(self, message: str) -> Iterator[Outcome]:
        yield from self._follow_moves()
        for file, error in self._unreadable.items():
            yield Outcome("failed", file, str(error))
        for file in self._local:
            yield _attempt(file, partial(self._push, file, message))

    def pull(self) -> Iterator[Outcome]:
        yield from self._follow_moves()
        tracked = {entry.id for entry in self._folder.entries.values()}
        for file, entry in list(self._folder.entries.items()):
            yield _attempt(file, partial(self._pull, file, entry))
        for agent in reversed(self._remote.values()):
            if agent.id not in tracked:
                yield _attempt(agent.name, partial(self._pull_new, agent))

    def _follow_moves(self) -> Iterator[Outcome]:
        for old, entry in list(self._folder.entries.items()):
            if not self._folder.has(old) and (file := self._untracked_with(entry.digest)):
                self._folder.record(file, entry, moved_from=old)
                yield Outcome("moved", file, f"was {old}")

    def _untracked_with(self, wanted: str) -> str | None:
        untracked = (file for file in self._local if file not in self._folder.entries)
        return next((file for file in untracked if self._local[file].digest == wanted), None)

    def _push(self, file: str, message: str) -> Outcome:
        local, entry = self._local[file], self._folder.entries.get(file)
        if entry is None:
            saved = self._client.add_agent(local.text, message=message)
        elif (remote := self._remote.get(entry.id)) is None:
            return Outcome("missing" if local.digest == entry.digest else "failed", file, _GONE)
        elif local.digest == entry.digest:
            return self._still_held(file, entry, remote) or Outcome("unchanged", file)
        else:
            base = remote.latest_version if self._force else entry.version
            try:
                saved = self._client.save_version(entry.id, local.text, base_version=base, message=message)
            except Conflict:
                return Outcome("conflict", file, _CONFLICT)
        self._folder.record(file, Entry(saved.id, saved.version, local.digest))
        if saved.held_back:
            return _held(file, saved.id, saved.version, saved.tests)
        kind: Literal["added", "updated", "unchanged"] = "updated" if entry else "added"
        detail = "\n".join([f"{saved.id}@{saved.version}", *saved.warnings, *_test_lines(saved.tests)])
        return Outcome(kind if saved.created else "unchanged", file, detail)

    def _still_held(self, file: str, entry: Entry, remote: AgentSummary) -> Outcome | None:
        """Pushing again must not turn a refusal into a success."""
        waits = remote.requires_tests and remote.active_version < entry.version == remote.latest_version
        if waits and remote.right in ("edit", "own"):
            report = self._client.test_results(entry.id, entry.version)
            return None if report.passed else _held(file, entry.id, entry.version, report.results)
        return None

    def _pull(self, file: str, entry: Entry) -> Outcome:
        if (remote := self._remote.get(entry.id)) is None:
            return Outcome("missing", file, _GONE)
        exists, local = self._folder.has(file), self._local.get(file)
        if exists and remote.latest_version == entry.version:
            return Outcome("unchanged", file)
        text, nested = without_nested(self._source(remote), local.nested if local else {})
        text = in_form_of(file, text)
        pulled = Entry(remote.id, remote.latest_version, digest(with_nested(text, nested)))
        if local and local.digest == pulled.digest:
            self._folder.record(file, pulled)
            return Outcome("unchanged", file)
        if exists and not self._force and not (local and local.digest == entry.digest):
            return Outcome("conflict", file, _CONFLICT)
        self._folder.write(file, text)
        self._folder.record(file, pulled)
        detail = f"{remote.id}@{remote.latest_version}"
        if local and (parted := sorted(local.nested.keys() - nested.keys())):
            detail += f", which no longer follows {', '.join(parted)}"
        return Outcome("updated" if exists else "added", file, detail)

    def _pull_new(self, remote: AgentSummary) -> Outcome:
        source = self._source(remote)
        # A file that says the same is this agent, such as after the lock file was lost.
        if not (file := self._untracked_with(digest(source))):
            file = self._folder.new_file(remote.name)
            source = in_form_of(file, source)
            self._folder.write(file, source)
        self._folder.record(file, Entry(remote.id, remote.latest_version, digest(source)))
        return Outcome("added", file, f"{remote.id}@{remote.latest_version}")

    def _source(self, remote: AgentSummary) -> str:
        return plain(self._client.version(remote.id, remote.latest_version).source)


def _held(file: str, agent_id: str, version: int, results: list[TestResult]) -> Outcome:
    reason = f"{agent_id}@{version} is saved but not active, since it has not passed the tests that the agent requires."
    return Outcome("held", file, "\n".join([reason, *_test_lines(results)]))


def _test_lines(results: list[TestResult]) -> Iterator[str]:
    for result in results:
        yield f"  {result.status:<8} {result.name}"
        for each in result.differences:
            yield textwrap.indent(f"{each.step}: {each.summary}\n{each.detail}".removeprefix(": ").rstrip(), "    ")


def _attempt(file: str, action: Callable[[], Outcome]) -> Outcome:
    """One file's fault does not hold back the others."""
    try:
        return action()
    except Unauthenticated:
        raise
    except InvalidAgent as error:
        return Outcome("failed", file, "".join(f"\n  {replace(each, file=file)}" for each in error.problems))
    except InputError as error:
        return Outcome("failed", file, str(error))
