"""Shared by the tests of blocks that read files and the web."""


def values(record):
    """The outputs of a run that succeeded, each of which came once."""
    assert record.status == "succeeded", record.error
    assert all(len(each) <= 1 for each in record.outputs.values())
    return {pin: each[0] for pin, each in record.outputs.items() if each}


def message(record):
    """The error of a run that failed."""
    assert record.status == "failed", record.outputs
    return str(record.error)


def run_on_file(run, path, content, block, pins, **fixed):
    """Run one node whose `file` pin gets a file with this content."""
    path.write_bytes(content)
    agent = {
        "inputs": {"file": {"type": "string", "format": "file"}},
        "nodes": {"it": {"block": block, "with": fixed, "links": {"file": "inputs.file"}}},
        "outputs": {pin: f"it.{pin}" for pin in pins.split()},
    }
    return run(agent, {"file": str(path)})
