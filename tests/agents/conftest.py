import json
import os
import subprocess
from contextlib import ExitStack

import pytest


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def served(command, root):
    """Start `crag serve` on a free port, and give its address. It must end cleanly on SIGTERM."""
    with ExitStack() as stack:

        def stop(server):
            server.terminate()
            assert server.wait(60) == 0

        def served(*options):
            arguments = [command, "serve", "--port", "0", "--json", *options]
            server = stack.enter_context(subprocess.Popen(arguments, cwd=root, env=os.environ, stdout=subprocess.PIPE))
            stack.callback(stop, server)
            return json.loads(server.stdout.readline())["url"]

        yield served
