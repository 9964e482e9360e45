from pathlib import Path

import pytest

from tests.support.outside import message, run_on_file, values
from tests.support.server import Answer

SAMPLE = Path(__file__).parents[2] / "examples" / "sample-feed.xml"


def rss(*items):
    return f"<rss version='2.0'><channel>{''.join(f'<item>{each}</item>' for each in items)}</channel></rss>"


@pytest.fixture
def read(server, run_block):
    def read_served(body, content_type="text/xml"):
        server.routes["/news/feed"] = Answer(body, headers={"content-type": content_type})
        return run_block("feed.read", "entries", url=f"{server.url}/news/feed", file=None)

    return read_served


def test_the_sample_reads_the_same_as_a_file_and_from_a_url(run, tmp_path, read):
    entries = values(read(SAMPLE.read_bytes()))["entries"]
    assert len(entries) == 5
    assert entries[0] | {"summary": entries[0]["summary"][:16]} == {
        "id": "https://example.org/news/library-sundays",
        "title": "Town library opens on Sundays",
        "link": "https://example.org/news/library-sundays",
        "summary": "The town library",
        "published": "2026-03-06T07:00:00+00:00",
    }
    record = run_on_file(run, tmp_path / "feed.xml", SAMPLE.read_bytes(), "feed.read", "entries", limit=3, url=None)
    assert values(record) == {"entries": entries[:3]}


def test_atom(read, server):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id><title>a &lt;b&gt; c</title>
        <link href="one"/><updated>2024-03-31T14:00:00+02:00</updated>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>Two</p></div></content>
        </entry></feed>"""
    assert values(read(atom))["entries"] == [
        {
            "id": "urn:1",
            "title": "a <b> c",
            "link": f"{server.url}/news/one",
            "summary": "One\nTwo",
            "published": "2024-03-31T12:00:00+00:00",
        }
    ]


def test_a_summary_is_plain_text_and_missing_parts_are_empty(read):
    html = "<p>Fish &amp; <b>chips</b>,\n 1 < 2</p><script>go()</script><![odd]>caf&eacute;"
    [entry] = values(read(rss(f"<guid>7</guid><description><![CDATA[{html}]]></description>")))["entries"]
    assert entry == {"id": "7", "title": "", "link": "", "summary": "Fish & chips, 1 < 2\ncafé", "published": None}


def test_made_up_ids_are_distinct_and_survive_new_entries(read):
    items = [f"<title>{title}</title><link>https://example.org/</link>" for title in "abc"]
    before = [each["id"] for each in values(read(rss(*items[1:])))["entries"]]
    after = [each["id"] for each in values(read(rss(*items)))["entries"]]
    assert after[1:] == before
    assert len(set(after)) == 3


@pytest.mark.parametrize(
    ("start", "encoding", "content_type"),
    [
        ("\ufeff", "utf-8", "text/html"),
        ("\r\n<?xml version='1.0' encoding='koi8-r'?>", "koi8-r", "text/xml"),
        ("", "koi8-r", "text/xml; charset=koi8-r"),
        ("<?xml version='1.0' encoding='utf-16'?>", "utf-16", "application/octet-stream"),
        ("", "utf-8", "text/xml; charset=nonsense"),
    ],
)
def test_encodings(read, start, encoding, content_type):
    record = read((start + rss("<title>Мир</title>")).encode(encoding), content_type)
    assert (values(record)["entries"][0]["title"], record.warnings) == ("Мир", [])


def test_a_feed_may_be_empty_or_slightly_broken(read):
    assert values(read(rss())) == {"entries": []}
    record = read(rss("<title>Fish & chips</title>"))
    assert values(record)["entries"][0]["title"] == "Fish & chips"
    assert "not well-formed" in str(record.warnings)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<!DOCTYPE html><html><body><p>Log in</body></html>", "a web page, not a feed"),
        ("", "It is empty"),
        ('{"items": []}', "not an RSS or Atom feed"),
        (bytes(range(256)), "feed"),
        (rss("<title>a</title>", "<title>b</title>")[:-30], "cut off"),
        ('<!DOCTYPE rss [<!ENTITY a "b">]>' + rss("<title>&a;</title>"), "declares XML entities"),
        (rss("<title>&#99999999999;</title>"), "too malformed"),
    ],
    ids=["html", "empty", "json", "binary", "truncated", "entities", "no such character"],
)
def test_what_is_not_a_feed_is_an_error(read, body, cause):
    assert cause in message(read(body))


def test_content_is_never_taken_for_a_path_or_a_url(read, server):
    server.routes["/other"] = rss()
    for body in (str(SAMPLE), f"{server.url}/other"):
        assert "not an RSS or Atom feed" in message(read(body))
    assert server.sent_to("/other") == []


def test_no_source_names_the_pins(run_block):
    assert "Give `url` or `file`" in message(run_block("feed.read", "entries", url="", file=None))
