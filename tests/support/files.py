"""A file in the local user's workspace, without a server."""

import asyncio

from treadle.platform.home import LOCAL_USER
from treadle.platform.workspace import Workspace


def upload(home, path, content):
    async def chunks():
        yield content

    return asyncio.run(Workspace(home, LOCAL_USER).upload(path, chunks())).handle
