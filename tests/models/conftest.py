import pytest

from tests.support.model import ScriptedModel


@pytest.fixture
def model(server, monkeypatch):
    return ScriptedModel(server, monkeypatch)
