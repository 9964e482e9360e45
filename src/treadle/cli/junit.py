"""The results of `treadle test`, and their form for CI servers."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from treadle.errors import InputError
from treadle.platform.replay.differences import Difference, as_text

_ELEMENTS = {"failed": "failure", "error": "error"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Result:
    file: str
    status: str
    """`passed`, `failed`, `updated`, or `error` if it could not be tried."""
    differences: list[Difference]
    seconds: float
    cost_usd: float = 0


def write_junit(results: list[Result], path: Path) -> None:
    statuses = [each.status for each in results]
    totals = {
        "name": "treadle",
        "tests": str(len(results)),
        "failures": str(statuses.count("failed")),
        "errors": str(statuses.count("error")),
        "time": f"{sum(each.seconds for each in results):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for each in results:
        case = ElementTree.SubElement(
            suite, "testcase", classname="treadle", name=each.file, time=f"{each.seconds:.3f}"
        )
        if each.status in _ELEMENTS:
            fault = ElementTree.SubElement(case, _ELEMENTS[each.status], message=each.differences[0].summary)
            fault.text = as_text(each.differences)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    try:
        # `--junit a.test.yaml b.test.yaml` is an easy slip.
        if path.is_file() and path.stat().st_size and b"<testsuite" not in path.read_bytes():
            raise InputError(f"{path} exists and is not a JUnit report, so it was left alone.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n', encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
