"""Looks into a folder that is pushed and pulled."""

import json


def ids(folder):
    return {file: entry["id"] for file, entry in json.loads((folder / "treadle.lock").read_text())["files"].items()}


def snapshot(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*")}
