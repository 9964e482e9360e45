"""The agents that a server keeps. Each class acts for one user, with that user's rights."""

from treadle.platform.library.agent_tests import AgentTests
from treadle.platform.library.agents import Library
from treadle.platform.library.presets import Presets
from treadle.platform.library.reading import Resolved
from treadle.platform.library.shares import Shares
from treadle.platform.library.versions import Versions

__all__ = ["AgentTests", "Library", "Presets", "Resolved", "Shares", "Versions"]
