import json
import os
import socket
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from crag_cli import Vault, workspace
from crag_cli.commands.main import main
from crag_cli.notes.words import STOP_WORDS, words

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class FakeEmbedder:
    """Texts are close when they share words. It remembers what it was given."""

    def __init__(self):
        self.fingerprint = "fake"
        self.seen = []

    def passages(self, texts):
        self.seen += texts
        return [self.query(text)[None] for text in texts]

    def query(self, text):
        vector = np.full(512, 1e-3, dtype=np.float32)
        for word in set(words(text)) - STOP_WORDS:
            vector[zlib.crc32(word.encode()) % 512] += 1
        return vector / np.linalg.norm(vector)


class Clock:
    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span).total_seconds()


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    for name in [name for name in os.environ if name.startswith("CRAG_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def embedder(monkeypatch):
    fake = FakeEmbedder()
    monkeypatch.setattr(workspace, "load_embedder", lambda *_, **__: fake)
    # Another test may be downloading the real model meanwhile, and `status` must not see it arrive.
    monkeypatch.setattr(workspace, "model_files", lambda *_, **__: [])
    return fake


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def root(tmp_path):
    folder = tmp_path.resolve() / "vault"
    (folder / ".crag").mkdir(parents=True)
    return folder


@pytest.fixture
def write(root):
    """Save files, given as text or bytes by path, exactly as given."""

    def write(files):
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


@pytest.fixture
def open_vault(root, write):
    """Open the test's vault with the real model, after saving `files` and `config`."""
    opened = []

    def open_vault(files=None, config=None, actor=None, clock=None):
        write(files or {})
        if config is not None:
            write({".crag/config.toml": config})
        opened.append(Vault.open(root, actor, clock=clock))
        return opened[-1]

    yield open_vault
    for vault in opened:
        vault.close()


@pytest.fixture
def make(open_vault, embedder):
    """As open_vault, with the fake embedder."""
    return open_vault


@pytest.fixture
def found():
    return lambda vault, query, **options: [hit.path for hit in vault.search(query, **options).hits]


@pytest.fixture
def crag(root, embedder, capsys, monkeypatch):
    """Run a command in this process, from the vault's root."""
    monkeypatch.chdir(root)

    def crag(*arguments):
        code = main([str(argument) for argument in arguments])
        return Run(code, *capsys.readouterr())

    return crag


@pytest.fixture(scope="session")
def command():
    return Path(sys.executable).with_name("crag")


@pytest.fixture
def process(root, command):
    """Run the installed command as a process of its own, with the real model."""

    def process(*arguments, **environment):
        done = subprocess.run([command, *arguments], cwd=root, env=os.environ | environment, capture_output=True)
        return Run(done.returncode, done.stdout.decode(), done.stderr.decode())

    return process


@pytest.fixture
def stand_in():
    """Start a JSON server on loopback. `answer(request)` gives a body, or a status, a body and headers."""
    servers = []

    def stand_in(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                server.requests.append(self)
                reply = answer(self)
                status, body, headers = reply if isinstance(reply, tuple) else (200, reply, {})
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                with suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in ({"Content-Length": len(data)} | headers).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(data)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        servers.append(server)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield stand_in
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def until():
    """Wait for something to become true. The limit only ends a test that has failed."""

    def until(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return value

    return until


@pytest.fixture(scope="session")
def free_port():
    def free_port():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return probe.getsockname()[1]

    return free_port


def pytest_generate_tests(metafunc):
    """A test that takes `seed` runs on TEST_SEEDS random histories."""
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(int(os.environ.get("TEST_SEEDS", 4))))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TEST_FAIL_ON_SKIP"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def crontab(tmp_path_factory, monkeypatch):
    """The file behind a stand-in for the crontab command, so that no test reads or changes a real one."""
    folder = tmp_path_factory.mktemp("cron")
    (folder / "crontab").write_text(
        '#!/bin/sh\nif [ "$1" = - ]; then cat >"$0.txt"\n'
        'elif [ -e "$0.txt" ]; then cat "$0.txt"\nelse echo no crontab for you >&2; exit 1; fi\n'
    )
    (folder / "crontab").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder / "crontab.txt"
