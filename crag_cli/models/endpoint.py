"""Calling a JSON API, with timeouts and retries."""

from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from crag_cli.models.addresses import is_local, scrubbed, shown

_CONNECT_SECONDS = 3
_LONGEST_WAIT = 60


class EndpointError(Exception):
    """Its text names the endpoint and the cause, and never the key."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status
        self.refuses_the_key = status in (401, 403)
        self.refuses_the_text = status in (400, 413, 422)


class _Retry(Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        return min(super().parse_retry_after(retry_after), _LONGEST_WAIT)


class Endpoint:
    """It follows no redirect, and takes no proxy to this machine, so text goes only where the settings say."""

    def __init__(self, url: str, key: str, timeout: float, retries: int, user_agent: str = "crag") -> None:
        self._url, self._key, self._timeout = url.rstrip("/"), key, timeout
        self._session = requests.Session()
        self._session.trust_env = not is_local(url)
        if key:
            self._session.headers["Authorization"] = f"Bearer {key}"
        self._session.headers["User-Agent"] = user_agent
        self.retry_after = ""  # of the last answer
        busy = (408, 429, 500, 502, 503, 504)
        retry = _Retry(
            retries,
            read=min(retries, 1),
            backoff_factor=0.5,
            status_forcelist=busy,
            allowed_methods=None,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def post(self, path: str, body: object) -> Any:
        return self._call("POST", self._url + path, json=body)

    def get(self, parameters: dict[str, str]) -> Any:
        return self._call("GET", self._url, params=parameters)

    def _call(self, method: str, url: str, **given: Any) -> Any:
        timeout = min(_CONNECT_SECONDS, self._timeout), self._timeout
        try:
            reply = self._session.request(method, url, timeout=timeout, allow_redirects=False, **given)
            self.retry_after = reply.headers.get("Retry-After", "")
            if reply.status_code != 200:
                said = "" if reply.status_code in (401, 403) else f": {scrubbed(reply.text, self._url, self._key)}"
                raise EndpointError(f"{shown(self._url)} answered {reply.status_code}{said}", reply.status_code)
            return reply.json()
        except requests.JSONDecodeError:
            raise EndpointError(f"{shown(self._url)} didn't answer in JSON") from None
        except (requests.RequestException, ValueError) as error:
            cause = "didn't answer in time" if "timed out" in str(error) else "can't be reached"
            raise EndpointError(f"{shown(self._url)} {cause}") from None
