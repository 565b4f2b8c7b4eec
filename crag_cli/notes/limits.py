"""The most that one note may hold. Parsing costs memory by the part, and not by the byte."""

from crag_cli.errors import CragError

MOST_PARTS = 300_000
_PARTS = {"lines": ("\n", "\r"), "table cells": ("|",), "links": ("[[", "]("), "tags": (" #",), "fields": ("::",)}


class TooLargeError(CragError):
    def __init__(self, parts: str) -> None:
        self.cause = f"it has over {MOST_PARTS:,} {parts}"
        super().__init__("too_large", f"The note is too large: {self.cause}.", "Split it.")


def require_modest(text: str) -> None:
    if len(text) <= MOST_PARTS:
        return
    for parts, signs in _PARTS.items():
        if max(map(text.count, signs)) > MOST_PARTS:
            raise TooLargeError(parts)
