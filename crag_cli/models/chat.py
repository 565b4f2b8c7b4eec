"""A language model behind an OpenAI-compatible endpoint, asked for JSON."""

import json
from typing import Any

from crag_cli.models.addresses import key_in
from crag_cli.models.endpoint import Endpoint, EndpointError
from crag_cli.settings import Llm

KEY = "CRAG_LLM_KEY"
_LONGEST_REPLY = 600  # tokens


class Chat:
    def __init__(self, settings: Llm) -> None:
        self._model = settings.model
        self._endpoint = Endpoint(settings.url, key_in(KEY), settings.timeout_seconds, settings.retries)
        # Not every server knows these, so they are dropped once one refuses them.
        self._options: dict[str, object] = {
            "temperature": 0,
            "max_tokens": _LONGEST_REPLY,
            "response_format": {"type": "json_object"},
        }

    def ask(self, task: str, text: str) -> dict[str, Any] | None:
        """The first JSON object in the reply, or None if it has none. Raises EndpointError."""
        body = {
            "model": self._model,
            "messages": [{"role": "system", "content": task}, {"role": "user", "content": text}],
        }
        try:
            reply = self._endpoint.post("/chat/completions", body | self._options)
        except EndpointError as error:
            if error.status not in (400, 422) or not self._options:
                raise
            reply = self._endpoint.post("/chat/completions", body)
            self._options = {}
        try:
            said = reply["choices"][0]["message"]["content"].rpartition("</think>")[2]
            found: dict[str, Any] = json.JSONDecoder().raw_decode(said, said.index("{"))[0]
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            return None
        return found
