"""Looking names up through a MediaWiki Action API, one request at a time and as its etiquette asks."""

import time
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from crag_cli.models.addresses import shown
from crag_cli.models.endpoint import Endpoint, EndpointError
from crag_cli.settings import Enrichment

# The most pages that it gives extracts of in one answer.
BATCH = 20
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "redirects": "1",
    "maxlag": "5",
    "prop": "extracts|info|pageprops",
    "exintro": "1",
    "explaintext": "1",
    "exsentences": "1",
    "exlimit": str(BATCH),
    "inprop": "url",
    "ppprop": "disambiguation",
}
_TRIES, _USUAL_WAIT, _LONGEST_WAIT = 3, 5, 30
_TIMEOUT = 20


class Page(NamedTuple):
    url: str
    opening: str


class MediaWiki:
    def __init__(self, settings: Enrichment) -> None:
        self._url = settings.url
        user_agent = f"crag/{version('crag-cli')} ({settings.contact})"
        self._endpoint = Endpoint(settings.url, key="", timeout=_TIMEOUT, retries=_TRIES - 1, user_agent=user_agent)

    def pages(self, names: Sequence[str]) -> dict[str, Page]:
        """Without the names that have no page, or only one that lists their meanings. Raises EndpointError."""
        try:
            answer = self._query(names)
            by_title = {page.get("title"): page for page in answer.get("pages", [])}
            found = {name: by_title.get(_title(name, answer), {}) for name in names}
            return {
                name: Page(page["fullurl"], " ".join(page["extract"].split()))
                for name, page in found.items()
                if _is_usable(page)
            }
        except (LookupError, TypeError, AttributeError):
            raise EndpointError(f"{shown(self._url)} didn't answer as a MediaWiki API does") from None

    def _query(self, names: Sequence[str]) -> Any:
        """A server that lags, or is called too often, says so with status 200."""
        for tries_left in reversed(range(_TRIES)):
            reply = self._endpoint.get(_QUERY | {"titles": "|".join(names)})
            if not (code := reply.get("error", {}).get("code")):
                return reply["query"]
            asked = self._endpoint.retry_after
            wait = int(asked) if asked.isdecimal() else _USUAL_WAIT
            if code not in ("maxlag", "ratelimited") or not tries_left or wait > _LONGEST_WAIT:
                break
            time.sleep(wait)
        raise EndpointError(f"{shown(self._url)} answered with the error {str(code)[:60]}")


def _title(name: str, answer: Any) -> str | None:
    """A redirect to a section leads to a page about something else."""
    steps = {step["from"]: step for step in [*answer.get("normalized", []), *answer.get("redirects", [])]}
    while step := steps.pop(name, None):
        if step.get("tofragment"):
            return None
        name = step["to"]
    return name


def _is_usable(page: Any) -> bool:
    is_none = "missing" in page or "invalid" in page or "disambiguation" in page.get("pageprops", {})
    return not is_none and bool(page.get("extract")) and page.get("fullurl", "").startswith(("http://", "https://"))
