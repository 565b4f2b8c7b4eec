"""Counting tokens without knowing the reader's tokenizer: a little high, so that a budget holds for any usual one."""

import re

_PIECE = re.compile(r"[A-Za-z]{1,8}|\d{1,2}|\S")


def tokens_in(text: str) -> int:
    return sum(max(len(_PIECE.findall(line)), -(-len(line) // 4)) for line in text.split("\n")) + text.count("\n")


def cut_to(text: str, most: int) -> str:
    if tokens_in(text) <= most:
        return text
    text = text[: max(0, most) * 4]
    while text and tokens_in(text) > most - 1:
        text = text[: len(text) * 9 // 10]
    return f"{text}…" if text else ""
