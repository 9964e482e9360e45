"""The child process: gets the model's file, serves it on loopback, and ends with its parent."""

import json
import os
import sys
import threading
from pathlib import Path

import httpx2
import xllamacpp

from treadle.graph.values import Json
from treadle.sdk.errors import Refused
from treadle.services.models.local.process import REPORT

_TEMPERATURE = 0.3  # At llama.cpp's 0.8, small models make things up.


def main() -> None:
    order = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    try:
        path = _model_file(order["source"])
    except (Refused, OSError) as error:
        _report(error=str(error), permanent=getattr(error, "permanent", True))
    else:
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # Progress was for the terminal; llama.cpp's log is not.
        server = xllamacpp.Server(_parameters(path, order["context_tokens"], order["key"]))
        authorization = {"Authorization": f"Bearer {order['key']}"}
        found = httpx2.get(f"{server.listening_address}/props", headers=authorization, trust_env=False, timeout=None)
        _report(
            url=f"{server.listening_address}/v1", context_window=found.json()["default_generation_settings"]["n_ctx"]
        )
    watcher.join()


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def _report(**facts: Json) -> None:
    os.write(sys.stdout.fileno(), f"\n{REPORT}{json.dumps(facts)}\n".encode())


def _model_file(source: str) -> Path:
    path = Path(source)
    if not path.is_absolute():
        from treadle.services.models.local.hub import fetch

        path = fetch(source)
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise Refused(f"{path.name} is not a GGUF file.", permanent=True)
    return path


def _parameters(path: Path, context_tokens: int, key: str) -> xllamacpp.CommonParams:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(path)
    parameters.hostnames = ["127.0.0.1"]
    parameters.port = 0
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.n_ctx = context_tokens
    parameters.n_parallel = 1  # Parallel calls would share the context, and fail when it fills.
    parameters.cache_ram_mib = 0
    parameters.sampling.temp = _TEMPERATURE
    return parameters


if __name__ == "__main__":
    main()
