import pytest
from typer.testing import CliRunner

from tests.support.served import Served
from treadle.cli import app


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def served(request, tmp_path_factory):
    """One server for each database, shared by many tests. Each test makes users of its own."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with Served(tmp_path_factory.mktemp("served"), url) as started:
        # The first user is the first admin, whom the command line acts as.
        started.first_admin = started.user(admin=True)
        yield started
    assert "Traceback" not in started.log, started.log


@pytest.fixture
def api(served):
    return served.user()


@pytest.fixture
def other(served):
    return served.user()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "agents").mkdir()
    return tmp_path / "agents"


@pytest.fixture
def sync(served, api, folder):
    def command(*arguments, code=0, at=folder, key=api.key):
        done = CliRunner().invoke(
            app, [*arguments, str(at)], env={"TREADLE_URL": served.url, "TREADLE_API_KEY": key}, catch_exceptions=False
        )
        assert done.exit_code == code, done.output
        return done.output

    return command
