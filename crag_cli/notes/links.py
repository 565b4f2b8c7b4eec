"""The links and tags in a note's text, with their positions."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from crag_cli.notes.source import Source

Form = Literal["wiki", "markdown", "definition", "html"]
Side = Literal["only", "before", "after"]

_WIKI = re.compile(r"(?<!\\)\[\[([^\[\]\r\n]{1,1000})\]\]")
_TITLE = r"""(?:[ \t]+(?:"[^"\r\n]*"|'[^'\r\n]*'|\([^()\r\n]*\)))?"""
_ANGLED = r"<(?P<angled>[^<>\r\n]{1,2000})>"
_DESTINATIONS: dict[Form, re.Pattern[str]] = {
    "markdown": re.compile(
        rf"(?<!\\)\]\([ \t]*(?:{_ANGLED}|(?P<bare>(?:[^()\s]|\([^()\s]*\)){{1,2000}})){_TITLE}[ \t]*\)"
    ),
    "definition": re.compile(
        rf"(?<![^\r\n]) {{0,3}}\[(?!\^)[^\[\]\r\n]+\]:[ \t]*(?:{_ANGLED}|(?P<bare>\S+)){_TITLE}[ \t]*(?![^\r\n])"
    ),
    "html": re.compile(r"""<(?:a|img)\s[^<>]{0,500}?(?:href|src)=(?:"(?P<angled>[^"<>]+)"|'(?P<bare>[^'<>]+)')"""),
}
_EXTERNAL = re.compile(r"[A-Za-z][\w+.-]*:|//|www\.|\{\{")
_VAULT_PREFIX = re.compile(r"dendron://[^/]+/")
_TAG = re.compile(r"(?<!\S)#((?:[\w/-]|[^\x00-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uff65\s]){1,200})")


class Link(NamedTuple):
    """`target` is the note or file as named, decoded; it is typed at [start, end) of the text.

    Tools disagree on which side of [[a|b]] is the target, so such a link is read both ways.
    """

    form: Form
    target: str
    anchor: str
    line: int
    start: int
    end: int
    side: Side = "only"


def find_links(source: Source, prose: str) -> list[Link]:
    """`prose` is the source's text with its code blanked out."""
    links = [link for match in _WIKI.finditer(prose) for link in _wikilinks(source, match)]
    for form, pattern in _DESTINATIONS.items():
        for match in pattern.finditer(prose):
            start, end = match.span("angled" if match["angled"] else "bare")
            if link := _destination(source, form, start, end):
                links.append(link)
    return sorted(links, key=lambda link: link.start)


def find_tags(prose: str) -> list[str]:
    found = (tag.rstrip("/") for tag in _TAG.findall(_WIKI.sub("_", prose)))
    return [tag for tag in found if re.search(r"[^\d/_-]", tag)]


def _wikilinks(source: Source, match: re.Match[str]) -> Iterator[Link]:
    start, end = match.span(1)
    pipe = re.search(r"\\?\|", match[1])
    sides: dict[Side, tuple[int, int]] = (
        {"before": (start, start + pipe.start()), "after": (start + pipe.end(), end)}
        if pipe
        else {"only": (start, end)}
    )
    for side, (first, last) in sides.items():
        if prefix := _VAULT_PREFIX.match(source.text, first, last):
            first = prefix.end()
        typed, _, anchor = source.text[first:last].partition("#")
        if target := typed.strip():
            first += typed.index(target)
            yield Link("wiki", target, anchor.strip(), source.line_at(first), first, first + len(target), side)


def _destination(source: Source, form: Form, start: int, end: int) -> Link | None:
    typed, _, anchor = source.text[start:end].partition("#")
    typed = typed.partition("?")[0] if re.search(r"\?\w+=", typed) else typed
    if not typed.strip() or _EXTERNAL.match(typed) or typed.startswith(("[[", "((")):
        return None
    target = unquote(re.sub(r"\\([()_ ])", r"\1", typed))
    return Link(form, target, unquote(anchor), source.line_at(start), start, start + len(typed))
