"""Bytes to text and back, for files as editors on any system save them."""

import codecs
from typing import NamedTuple

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class NotTextError(ValueError):
    """The bytes are not text in any encoding that crag reads."""


class Decoded(NamedTuple):
    text: str
    codec: str
    mark: bytes = b""
    guess: str = ""  # how the bytes were read, when the file itself doesn't settle it

    def encode(self, text: str) -> bytes:
        """`text` in the encoding that this file had."""
        return self.mark + text.encode(self.codec)


def decode(data: bytes) -> Decoded:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return _lenient(data[len(mark) :], codec, mark)
    if b"\0" in data and (codec := _unmarked_utf16(data)):
        return _lenient(data, codec)._replace(guess="UTF-16")
    if data.count(b"\0", 0, 4096) > 8:
        raise NotTextError("it holds binary data")
    as_utf8 = _lenient(data, "utf-8")
    if not as_utf8.guess or _mostly_valid(as_utf8.text):
        return as_utf8
    try:
        return Decoded(data.decode("cp1252"), "cp1252", guess="Windows-1252")
    except UnicodeDecodeError:
        return Decoded(data.decode("latin-1"), "latin-1", guess="Latin-1")


def _lenient(data: bytes, codec: str, mark: bytes = b"") -> Decoded:
    try:
        return Decoded(data.decode(codec), codec, mark)
    except UnicodeDecodeError:
        return Decoded(data.decode(codec, "replace"), codec, mark, f"{codec.upper()} with some invalid bytes")


def _mostly_valid(text: str) -> bool:
    """Whether more of the bytes beyond ASCII formed UTF-8 than didn't, as after one bad paste."""
    invalid = text.count("\ufffd")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return beyond_ascii - invalid >= invalid


def _unmarked_utf16(data: bytes) -> str:
    sample = data[:4096]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if len(data) % 2 or max(even, odd) < len(sample) / 16 or min(even, odd) * 10 > max(even, odd):
        return ""
    codec = "utf-16-le" if odd > even else "utf-16-be"
    return codec if set(sample.decode(codec, "replace")) & set(" \n") else ""
