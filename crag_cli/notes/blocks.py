"""The block structure of markdown: which lines are headings, prose, tables or code."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from crag_cli.notes import limits
from crag_cli.notes.source import LINE_BREAK

Kind = Literal["heading", "paragraph", "item", "table", "code", "html", "rule"]

_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "table_open": "table",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
    "hr": "rule",
}


class Block(NamedTuple):
    """A block that holds no others. An item is the first paragraph of a list item."""

    kind: Kind
    line: int
    end_line: int
    depth: int = 0  # how many lists it is in
    quoted: bool = False
    level: int = 0  # of a heading
    text: str = ""  # of a heading


class _Tokens(list[Token]):
    """Deep nesting makes many blocks of few lines. A block takes about three tokens."""

    def append(self, token: Token) -> None:
        if len(self) > 3 * limits.MOST_PARTS:
            raise limits.TooLargeError("blocks")
        super().append(token)


@cache
def _parser() -> MarkdownIt:
    # Inline parsing gives no positions, so links and tags are found separately.
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")


def read_blocks(text: str, first_line: int = 1) -> list[Block]:
    """The blocks of `text`, which begins at `first_line` of its note."""
    return list(_blocks(text, first_line, outdent=True))


def _blocks(text: str, first_line: int, outdent: bool) -> Iterator[Block]:
    tokens = _Tokens()
    _parser().block.parse(LINE_BREAK.sub("\n", text).replace("\0", "\ufffd"), _parser(), {}, tokens)
    depth = quotes = 0
    for index, token in enumerate(tokens):
        if token.tag in ("ul", "ol"):
            depth += token.nesting
        elif token.tag == "blockquote":
            quotes += token.nesting
        elif token.map and (kind := _KINDS.get(token.type)):
            block = Block(kind, first_line + token.map[0], first_line + token.map[1] - 1, depth, quotes > 0)
            if outdent and _is_indented_outline(token):
                yield from _blocks(_outdented(token.content), block.line, outdent=False)
            elif kind == "heading":
                yield block._replace(level=int(token.tag[1]), text=tokens[index + 1].content)
            elif kind == "paragraph" and tokens[index - 1].type == "list_item_open":
                yield block._replace(kind="item")
            else:
                yield block


def _is_indented_outline(token: Token) -> bool:
    """Outliners indent bullets under a heading, which CommonMark takes for code."""
    return token.type == "code_block" and token.content.lstrip().startswith("- ")


def _outdented(text: str) -> str:
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    return "\n".join(re.sub(f"^{indent}", "", line) for line in LINE_BREAK.split(text))
