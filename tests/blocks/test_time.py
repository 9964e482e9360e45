from datetime import UTC, datetime, timedelta

import pytest

from tests.support.outside import message, values
from treadle.blocks.time import add, between, format_, parse
from treadle.sdk import BlockError


@pytest.mark.parametrize(
    ("text", "pins", "expected"),
    [
        *[
            (text, {}, "2024-03-31")
            for text in ("2024-03-31", "20240331", "2024/3/31", "31.03.2024", "31. 3. 2024", "3/31/24", "31-Mar-24")
        ],
        (" Sunday, March 31st, 2024 ", {}, "2024-03-31"),
        ("02/02/2024", {}, "2024-02-02"),
        ("01/02/2024", {"order": "day_first"}, "2024-02-01"),
        ("01/02/2024 3:04 pm", {"order": "month_first"}, "2024-01-02T15:04:00"),
        ("01/02/03", {"order": "year_first"}, "2001-02-03"),
        ("2024/01/02", {"order": "day_first"}, "2024-01-02"),
        ("1 May 69", {}, "1969-05-01"),
        ("2024-03-31T00:00:00Z", {}, "2024-03-31T00:00:00+00:00"),
        ("2024-03-31 12:00 UTC", {}, "2024-03-31T12:00:00+00:00"),
        ("Sun, 31 Mar 2024 12:00:00 EST", {}, "2024-03-31T12:00:00-05:00"),
        ("31 March 2024 12:00 GMT+3", {}, "2024-03-31T12:00:00+03:00"),
        ("Sun Mar 31 2024 12:00:00 GMT+0200 (Central European Summer Time)", {}, "2024-03-31T12:00:00+02:00"),
        ("1711886400", {}, "2024-03-31T12:00:00+00:00"),
        ("1711886400000", {"timezone": "europe/paris"}, "2024-03-31T14:00:00+02:00"),
        ("2024-03-31 12:00", {"timezone": "Europe/Paris"}, "2024-03-31T12:00:00+02:00"),
        ("2024-03-31", {"timezone": "America/New_York"}, "2024-03-31"),
        ("01022024", {"format_": "%d%m%Y"}, "2024-02-01"),
    ],
)
def test_parse(text, pins, expected):
    assert parse(text, **pins) == expected


@pytest.mark.parametrize(
    ("text", "pins", "cause"),
    [
        ("01/02/2024", {}, "could be 2024-01-02 or 2024-02-01. Set `order`"),
        ("24-03-12", {}, "Set `order`"),
        ("13/02/2024", {"order": "month_first"}, "not a real date in the order month_first"),
        ("2023-02-29", {}, "not a real date"),
        ("March 5", {}, "has no year"),
        ("March 2024", {}, "has no day"),
        *[(text, {}, "not a whole date") for text in ("", "10:30", "Monday", "12", "1/2", "soon", "may " * 999)],
        ("1 May 2024 10:00 IST", {}, "IST does not say which time zone"),
        ("03-31", {"format_": "%m-%d"}, "needs a year"),
        ("x", {"format_": "%d%m%Y"}, "not a date in the `format`"),
        ("2024-03-31 12:00", {"timezone": "Europe/Pariss"}, "Did you mean 'Europe/Paris'"),
    ],
)
def test_parse_never_guesses(text, pins, cause):
    with pytest.raises(BlockError, match=cause):
        parse(text, **pins)


def test_format():
    assert format_("2024-03-31T23:30:00Z", "%A %d %B %H:%M", "Europe/Paris") == "Monday 01 April 01:30"
    with pytest.raises(BlockError, match="no codes"):
        format_("2024-03-31", "YYYY-MM-DD")


def test_add():
    assert add("2024-01-31", months=1) == "2024-02-29"
    assert add("2024-01-31", hours=-1.5) == "2024-01-30T22:30:00"
    assert add("2024-03-30T12:00+01:00", days=1, timezone="Europe/Paris") == "2024-03-31T12:00:00+02:00"
    assert add("2024-03-30T12:00+01:00", hours=24, timezone="Europe/Paris") == "2024-03-31T13:00:00+02:00"
    assert add("2024-10-27T02:30+01:00", minutes=1, timezone="Europe/Paris") == "2024-10-27T02:31:00+01:00"
    with pytest.raises(BlockError, match="years 1 to 9999"):
        add("2024-01-31", years=9000)


def test_between():
    assert between("2024-03-31", "2024-04-01", "days", "Europe/Paris") == 1
    assert between("2024-03-31", "2024-04-01", "hours", "Europe/Paris") == 23
    assert between("2024-03-31T01:30+00:00", "2024-03-31", "hours") == -1.5


def test_the_blocks_in_a_run(run_block):
    now = datetime.fromisoformat(values(run_block("time.now", "time", timezone="Asia/Kolkata"))["time"])
    assert now.utcoffset() == timedelta(hours=5.5)
    assert abs(now - datetime.now(UTC)) < timedelta(minutes=10)
    assert values(run_block("time.format", "text", time="2024-03-31", format="%d.%m.")) == {"text": "31.03."}
    assert values(run_block("time.parse", "time", text=1711886400)) == {"time": "2024-03-31T12:00:00+00:00"}
    assert "`order`" in message(run_block("time.add", "time", time="01/02/2024", days=1))
