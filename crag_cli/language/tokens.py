"""The words of a piece of markdown, each with its place in the text."""

import re
from typing import NamedTuple

from crag_cli.notes.plain import plain
from crag_cli.notes.words import fold, is_unspaced

_TOKEN = re.compile(
    r"""(?P<link>!?\[\[[^\[\]\n]+\]\]|!?\[[^\[\]]*\]\([^()\s]*\)|`[^`\n]+`)
    | \w+://[^\s<>()]*[^\s<>().,;] | [\w.+-]{1,64}@\w[\w.-]*\w
    | (?:(?<![^\s(])[-−+])?\d+(?:[.,:/-]\d+)*(?:[^\W\d_]{1,3}\b)?
    | [^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0963]|_(?=[^\W_]))*(?:['’](?:t|s|re|ve|ll|d|m)\b|\+\+|\#(?!\w))?
    | [$€£¥%<=≠≤≥&\u2600-\u27bf\U0001f300-\U0001faff] | (?<=\w\ )> | (?P<bracket>[()])
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    """The words of a link or of code all have the span of the whole, which can't be cut."""

    key: str
    text: str
    start: int
    end: int
    in_brackets: bool = False
    in_link: bool = False

    @property
    def is_capitalised(self) -> bool:
        return self.text[:1].isupper()


def tokens_of(text: str) -> list[Token]:
    tokens: list[Token] = []
    depth = 0
    for found in _TOKEN.finditer(text):
        word = found.group()
        if found["bracket"]:
            depth = max(0, depth + (1 if word == "(" else -1))
        elif found["link"]:
            shown = tokens_of(re.sub(r"[\[\]`]", " ", plain(word))) or [Token(fold(word), word, 0, 0)]
            tokens += [Token(inner.key, inner.text, *found.span(), depth > 0, True) for inner in shown]
        elif word.isascii() and word.isalpha():
            tokens.append(Token(word.lower(), word, *found.span(), depth > 0))
        elif any(map(is_unspaced, word)):
            tokens += [Token(char, char, at, at + 1, depth > 0) for at, char in enumerate(word, found.start())]
        else:
            key = re.sub(r"(?<=\d),(?=\d{3}\b)", "", fold(word).replace("’", "'"))
            tokens.append(Token(key, word, *found.span(), depth > 0))
    return tokens


def keys_of(text: str) -> tuple[str, ...]:
    """What a text says, whatever its markup, case, spacing and punctuation."""
    return tuple(token.key for token in tokens_of(text))
