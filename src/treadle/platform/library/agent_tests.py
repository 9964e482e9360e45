"""The tests stored with one agent.

Every use needs the right to edit. A recording holds what its run read, and so do a failure's differences; whoever can
save a version could make those show all of it.
"""

import secrets
import time
from dataclasses import dataclass

from treadle import limits
from treadle.errors import Conflict, Forbidden, InputError, NotFound, TooLarge
from treadle.platform.accounts.audit import audit
from treadle.platform.catalogue import Runnable
from treadle.platform.home import Home
from treadle.platform.library.checking import one_line
from treadle.platform.library.reading import open_version, resolve
from treadle.store import agent_tests as stored
from treadle.store.agent_tests import StoredTest, TestDifference, TestResult
from treadle.store.agents import AgentSummary, find_agent, set_requires_tests
from treadle.store.paging import Page, Paging
from treadle.store.runs import find_run

_KEPT_DIFFERENCES = 20
_KEPT_CHARACTERS = 4000


@dataclass(frozen=True)
class TestReport:
    passed: bool
    """Whether the version has passed every test that the agent has now."""
    results: list[TestResult]

    @classmethod
    def of(cls, results: list[TestResult]) -> "TestReport":
        return cls(all(each.status == "passed" for each in results), results)


class AgentTests:
    def __init__(self, home: Home, user: str, agent_id: str) -> None:
        self._home, self._user, self._id = home, user, agent_id

    def page(self, paging: Paging) -> Page[StoredTest]:
        with self._home.database.read() as connection:
            find_agent(connection, self._user, self._id, "edit")
            return stored.list_tests(connection, self._id, paging)

    def file(self, test_id: str) -> str:
        with self._home.database.read() as connection:
            find_agent(connection, self._user, self._id, "edit")
            test, source = stored.find_test(connection, self._id, test_id)
            if test.recorded_version:
                # It holds the requests of that version's nested agents, which may be hidden from this user.
                open_version(connection, self._user, self._id, test.recorded_version, "edit")
        return source

    def add_run(self, run_id: str, name: str | None = None) -> StoredTest:
        from treadle.platform.replay.recording import record_run
        from treadle.platform.replay.test_file import write_test

        with self._home.database.read() as connection:
            find_agent(connection, self._user, self._id, "edit")
            run = find_run(connection, self._user, run_id)
        if run.agent != self._id:
            raise NotFound(f"Agent '{self._id}' has no run '{run_id}'.")
        test = record_run(self._home, self._user, run_id)
        return self._add(write_test(test.model_copy(update={"name": name}) if name else test).encode(), run.version)

    def add_file(self, file: bytes) -> StoredTest:
        with self._home.database.read() as connection:
            find_agent(connection, self._user, self._id, "edit")
        return self._add(file, None)

    def _add(self, file: bytes, version: int | None) -> StoredTest:
        from treadle.platform.replay.test_file import read_test

        if len(file) > limits.STORED_TEST_BYTES:
            raise TooLarge(f"The test is larger than the limit of {limits.STORED_TEST_BYTES // limits.MIB} MiB.")
        name = one_line(read_test(file, "test").name or "")[:200] or "Unnamed test"
        test = StoredTest(f"tst_{secrets.token_hex(8)}", name, self._user, version, len(file), time.time())
        with self._home.database.write() as connection:
            find_agent(connection, self._user, self._id, "edit", lock=True)
            count, size = stored.count_and_size(connection, self._id)
            if count >= limits.AGENT_TESTS or size + test.size > limits.AGENT_TESTS_BYTES:
                raise Conflict(
                    f"An agent keeps at most {limits.AGENT_TESTS} tests, of "
                    f"{limits.AGENT_TESTS_BYTES // limits.MIB} MiB in all. Delete one first."
                )
            stored.insert_test(connection, self._id, test, file.decode())
            audit(connection, self._user, "agent.add_test", self._id, test=test.id)
        return test

    def delete(self, test_id: str) -> None:
        with self._home.database.write() as connection:
            agent = find_agent(connection, self._user, self._id, "edit", lock=True)
            test, _ = stored.find_test(connection, self._id, test_id)
            if agent.requires_tests and self._user not in (agent.owner, test.author):
                raise Forbidden("This agent requires its tests, so only its owner or a test's author may delete one.")
            stored.delete_test(connection, test_id)
            audit(connection, self._user, "agent.delete_test", self._id, test=test_id)

    def require(self, is_required: bool) -> AgentSummary:
        """The version that is active stays so."""
        with self._home.database.write() as connection:
            if find_agent(connection, self._user, self._id, "own", lock=True).requires_tests != is_required:
                set_requires_tests(connection, self._id, is_required)
                audit(connection, self._user, "agent.require_tests", self._id, required=is_required)
            return find_agent(connection, self._user, self._id, "own")

    def report(self, version: int) -> TestReport:
        with self._home.database.read() as connection:
            open_version(connection, self._user, self._id, version, "edit")
            return TestReport.of(stored.find_results(connection, self._id, version))

    def run(self, version: int) -> TestReport:
        results = self.replay(resolve(self._home, self._user, self._id, version, "edit").runnable)
        with self._home.database.write() as connection:
            find_agent(connection, self._user, self._id, "edit", lock=True)
            stored.put_results(connection, self._id, version, results)
            return TestReport.of(stored.find_results(connection, self._id, version))

    def replay(self, runnable: Runnable) -> list[TestResult]:
        """Keeps nothing. It may take long, so never call it in a transaction."""
        with self._home.database.read() as connection:
            find_agent(connection, self._user, self._id, "edit")
            tests = stored.all_tests(connection, self._id)
        return [self._replay_one(test, source, runnable) for test, source in tests]

    def _replay_one(self, test: StoredTest, source: str, runnable: Runnable) -> TestResult:
        from treadle.platform.replay.player import replay
        from treadle.platform.replay.test_file import read_test

        try:
            verdict = replay(read_test(source.encode(), "test"), runnable, self._home.settings)
        except InputError as error:
            return TestResult(test.id, test.name, "failed", [_difference("", str(error), "")], time.time())
        found = [_difference(each.step, each.summary, each.detail) for each in verdict.differences[:_KEPT_DIFFERENCES]]
        return TestResult(test.id, test.name, "passed" if verdict.passed else "failed", found, time.time())


def _difference(*texts: str | None) -> TestDifference:
    whole = (text or "" for text in texts)
    return TestDifference(*(text if len(text) <= _KEPT_CHARACTERS else f"{text[:_KEPT_CHARACTERS]}…" for text in whole))
