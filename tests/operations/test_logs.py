import json
import subprocess
import sys

SCRIPT = """
import logging
from treadle.server.logs import configure_logging

configure_logging()
logging.getLogger("httpx2").setLevel("DEBUG")
logging.getLogger("httpx2").info("GET http://example.org/hooks/hush")
logging.getLogger("uvicorn.error").debug("< Authorization: hush")
logging.getLogger("uvicorn.error").warning('"WebSocket /events?key=hush" [accepted]')
logging.getLogger("dbos").error("Cannot reach postgresql://ann:hu@sh@db/treadle\\nDETAIL: hush")
secret = "hush"
try:
    int(secret)
except ValueError as error:
    logging.getLogger("treadle.engine").debug("A block raised", exc_info=error, extra={"fields": {"run": "r1"}})
"""


def logged(monkeypatch, **settings):
    for name, value in settings.items():
        monkeypatch.setenv(f"TREADLE_LOG_{name.upper()}", value)
    return subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stderr


def test_lines_are_json_and_hold_no_query_password_or_exception_text(monkeypatch):
    text = logged(monkeypatch, level="debug")
    socket, database, raised = map(json.loads, text.splitlines())
    assert (socket["level"], socket["message"]) == ("warning", '"WebSocket /events" [accepted]')
    assert database["message"] == "Cannot reach postgresql://db/treadle"
    assert (raised["run"], "ValueError" in raised["exception"], "hush" in text) == ("r1", True, False)


def test_the_format_the_level_and_exception_text_are_settings(monkeypatch):
    [line] = logged(monkeypatch, format="text", level="ERROR").splitlines()
    assert line.endswith(" ERROR   Cannot reach postgresql://db/treadle")
    assert "base 10: 'hush'" in logged(monkeypatch, level="debug", exception_text="true")
