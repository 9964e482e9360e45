import json
import random

import yaml

from treadle.graph.document import read_document
from treadle.graph.writer import write_yaml

PIECES = [
    *("no", "012", "1e3", "-0", "1.10", "~", "null", "True", "2024-01-01", "<<", "=", "", "a", "é😀", "---", "..."),
    *(
        " ",
        "  ",
        "\n",
        "\n\n",
        "\t",
        "\r\n",
        ": ",
        " #",
        "- ",
        "? ",
        "|",
        ">",
        "'",
        '"',
        "\\",
        "{{ x }}",
        "[",
        ",",
        "*",
        "&",
    ),
    *("\x00", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "\uffff", "word " * 30),
]
SCALARS = [None, True, False, 0, -7, 10**30, 1.0, 1e17, 1e-7, -0.1]


def text(chance):
    return "".join(chance.choices(PIECES, k=chance.randint(1, 5)))


def value(chance, depth=0):
    kind, count = chance.random(), chance.randint(0, 3)
    if depth < 3 and kind < 0.4:
        members = {text(chance): value(chance, depth + 1) for _ in range(count)}
        return members if kind < 0.25 else list(members.values())
    return chance.choice(SCALARS) if kind > 0.85 else text(chance)


def test_any_data_reads_back_the_same():
    chance = random.Random(3)
    for _ in range(1500):
        data = {"first": value(chance), "last": value(chance)}
        written = write_yaml(data)
        assert json.dumps(read_document(written.encode(), "a.yaml").data) == json.dumps(data), written
        assert yaml.safe_load(written) == data


def test_it_reads_as_a_person_would_write_it():
    data = {"prompt": "Dear {{ name }}, \n\n\tthanks\n", "at": {"x": 1, "y": 2.5}, "rows": [{"id": "1e3"}, ["no"]]}
    assert write_yaml(data) == (
        "prompt: |\n  Dear {{ name }}, \n\n  \tthanks\nat: {x: 1, y: 2.5}\nrows:\n  - {id: \"1e3\"}\n  - ['no']\n"
    )
