"""The server's process."""

import uvicorn

from treadle.platform.home import Home
from treadle.server.app import create_app


def serve(host: str, port: int) -> None:
    uvicorn.run(create_app(Home()), host=host, port=port)
