import pytest

import treadle
from treadle.platform.agent_files import load_agent_file
from treadle.platform.home import LOCAL_USER, Home
from treadle.platform.replay.differences import as_text
from treadle.platform.replay.player import replay
from treadle.platform.replay.recording import record_run
from treadle.platform.replay.test_file import read_test, write_test


class Recorded:
    """A run of an agent given as YAML, and its test as it reads back from the file."""

    def __init__(self, agent_file, server, agent, run):
        self._agent_file, self._server, self._agent, self.run = agent_file, server, agent, run
        self.text = write_test(record_run(Home(), LOCAL_USER, run.id))

    def differences(self, *edits):
        """What a replay says after each (old, new) edit of the agent. It must send nothing."""
        agent, home, sent = self._agent, Home(), len(self._server.received)
        for old, new in edits:
            assert old in agent
            agent = agent.replace(old, new)
        runnable = load_agent_file(self._agent_file(agent, "edited.yaml"), home.catalogue)
        verdict = replay(read_test(self.text.encode(), "test"), runnable, home.settings)
        assert len(self._server.received) == sent
        assert verdict.passed == (not verdict.differences)
        return as_text(verdict.differences)


@pytest.fixture
def recorded(agent_file, server):
    """`then` takes the first run record to the one that ends the run. URL stands for the stand-in's address."""

    def record(agent, inputs=None, then=lambda run: run, **options):
        agent = agent.replace("URL", server.url)
        run = then(treadle.load(agent_file(agent)).run(inputs, **options))
        return Recorded(agent_file, server, agent, run)

    return record
