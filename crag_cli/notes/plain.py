"""Markdown reduced to what a reader sees, for summaries, snippets and the embedder."""

import re

# Addresses and generated ids.
OPAQUE = re.compile(r"\b\w{2,12}://\S+|(?<![\w-])(?=[\w-]{0,12}\d)(?:[A-Za-z0-9]{13,}|[0-9a-f-]{36})(?![\w-])")

_COMMENT = re.compile(r"%%.*?(?:%%|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE_OR_MARKUP = re.compile(
    r"""(?P<ticks>(?<!`)`{1,2}(?!`))(?P<code>[^\n]{1,500}?)(?<!`)(?P=ticks)(?!`)
    | !?\[\[(?P<wiki>[^\[\]\n]{1,500})\]\]
    | (?:\[!\[[^\[\]\n]{0,500}\]\([^()\s]*\)|!?\[(?P<label>[^\[\]]{0,500}))\]\((?:[^()\n]|\([^()\n]*\)){0,2000}\)
    | <(?P<url>https?://[^<>\s]+)>
    | </?(?:a|b|br|center|code|details|div|em|h\d|i|iframe|img|kbd|li|mark|ol|p|small|source|span|strong|sub
        |summary|sup|table|td|th|tr|u|ul|video)\b[^<>]{0,2000}>
    | (?<![\w*])(?P<stress>\*{1,3}|_{1,2}|==|~~)(?P<stressed>[^\s*_=~][^\n]{0,300}?)(?<!\s)(?P=stress)(?!\w)
    | \\(?P<escaped>[\\`*_\[\]|\#<>])
    """,
    re.VERBOSE,
)
_LINE_MARKUP = re.compile(
    r"""^[ \t]*(?:>[ \t]?|[-*+](?:[ \t]+|$)|\d{1,3}[.)][ \t]+){0,20}
        (?:\#{1,6}[ \t]+|\[.\][ \t]+|\[!\w+\][+-]?|(?:```+|~~~+)[\w-]*$|[-=|:*][-=|:* \t]{2,}$)?
    | [ \t]\^[\w-]+$""",
    re.VERBOSE | re.MULTILINE,
)


def plain(markdown: str) -> str:
    """One line of text, without markup."""
    text = _LINE_MARKUP.sub("", markdown.replace("\r\n", "\n").replace("\r", "\n"))
    return " ".join(_CODE_OR_MARKUP.sub(_shown, text).split())


def without_comments(markdown: str) -> str:
    """An unclosed comment runs to the end, as in Obsidian."""
    return _COMMENT.sub(lambda match: "\n" * match.group().count("\n"), markdown)


def comment_spans(markdown: str) -> list[tuple[int, int]]:
    return [match.span() for match in _COMMENT.finditer(markdown)]


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit // 2, limit)
    return text[: cut if cut > 0 else limit - 1].rstrip(" ,;:") + "…"


def _shown(match: re.Match[str]) -> str:
    if match["wiki"]:
        return _wiki_text(match["wiki"])
    if match.group().startswith("![") and re.search(r"\.\w{3,4}$", match["label"] or ""):
        return " "  # an image described by nothing but its file name
    if inner := match["label"] or match["stressed"]:
        return _CODE_OR_MARKUP.sub(_shown, inner)
    return match["code"] or match["url"] or match["escaped"] or " "


def _wiki_text(inner: str) -> str:
    first, _, second = inner.replace("\\|", "|").partition("|")
    # Some tools put the label first. The side that is a size or an address isn't the one to show.
    if not second or (re.fullmatch(r"[\dx]+|\S+[./#]\w\S*", second) and not re.search(r"\w[./]\w", first)):
        return re.sub(r"^\w+://[^/]+/", "", first)
    return second
