import shutil
import subprocess
from contextlib import suppress

import pytest
import requests


class Meilisearch:
    key = "a-master-key-for-the-tests"

    def __init__(self, folder, port, until):
        if not shutil.which("meilisearch"):
            pytest.skip("meilisearch is not on the PATH; conda-forge has it")
        self.folder, self.url, self._until = folder, f"http://127.0.0.1:{port}", until
        self.start()

    def start(self):
        command = ["meilisearch", "--no-analytics", "--http-addr", self.url[7:], "--master-key", self.key]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._until(self._is_up)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _is_up(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/health", timeout=5).ok


@pytest.fixture(scope="session")
def shared_meilisearch(tmp_path_factory, free_port, until):
    server = Meilisearch(tmp_path_factory.mktemp("meili"), free_port(), until)
    yield server
    server.kill()


@pytest.fixture
def own_meilisearch(tmp_path_factory, free_port, until, monkeypatch):
    server = Meilisearch(tmp_path_factory.mktemp("meili"), free_port(), until)
    monkeypatch.setenv("CRAG_MEILISEARCH_URL", server.url)
    monkeypatch.setenv("CRAG_MEILISEARCH_KEY", server.key)
    yield server
    server.kill()
