"""Where the sentences of a paragraph begin and end."""

import re
from collections.abc import Iterator

_END = re.compile(r"""[.!?]+["'”’)\]*_]*(?=\s+(?:>\s*)*(?:[^\sa-z,;:)>]|[a-z]+[A-Z])|[ \t]*[\r\n])|[。！？]""")
_UNBREAKABLE = re.compile(r"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]\([^()]*\)|`[^`]*`|\([^()]{0,200}\)")
_ABBREVIATION = re.compile(
    r"(?<![\w'’°])(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|Bros|No|Nos|Vol|Fig|Gen|Lt"
    r"|Col|Capt|Rev|Hon|vs?|cf|ca?|approx|etc|al|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)


def sentence_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The sentences of text[start:end], without the space around them."""
    masked = _UNBREAKABLE.sub(lambda found: "X" * len(found.group()), text[start:end])
    position = 0
    for mark in _END.finditer(masked):
        if mark.group() != "." or not _ABBREVIATION.search(masked, max(0, mark.start() - 12), mark.start()):
            yield from _stripped(text, start + position, start + mark.end())
            position = mark.end()
    yield from _stripped(text, start + position, end)


def _stripped(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    typed = text[start:end].rstrip()
    lead = re.match(r"(?:\s|(?<=[\r\n])>)*", typed)
    if lead and lead.end() < len(typed):
        yield start + lead.end(), start + len(typed)
