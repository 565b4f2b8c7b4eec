"""How text is split into words and compared, the same way in notes and in queries."""

import re
import unicodedata

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: a word can't be told from the spaces around it.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
)
# Combining marks of Latin, Arabic and the Indic scripts, which \w leaves out.
_MARKS = "\u0300-\u036f\u0653-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = f"(?:[^\\W_]|[{_MARKS}])"
_PLAIN_WORD = re.compile("[a-z0-9]+")

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being between both but by can could d
    did do does doing during each for from had has have having he her here hers him his how i if in into is
    it its ll m me my of on or our re s shall she should so some such t than that the their them then there
    these they this those to us ve was we were what when where which while who whom whose why will with
    would you your""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """For comparing names: the same whatever the case and the Unicode form."""
    return unicodedata.normalize("NFC", text.strip()).casefold()


def searchable(text: str) -> str:
    """Text as the full-text index reads it: each character of an unspaced script is a word."""
    if text.isascii():
        return text
    text = re.sub("[\u00ad\u200b-\u200d\u2060\ufe0e\ufe0f]", "", unicodedata.normalize("NFKC", text))
    # Hebrew and Arabic vowel marks, and the dots of ё, are optional in writing.
    text = re.sub("[\u0591-\u05bd\u064b-\u0652]", "", text).replace("ß", "ss").replace("ё", "е").replace("Ё", "Е")
    return re.sub(f"[{_UNSPACED}]", r" \g<0> ", text) if _may_be_unspaced(text) else text


def words(text: str) -> list[str]:
    """The words of a text in lower case, Latin ones without their accents."""
    if text.isascii():
        return _PLAIN_WORD.findall(text.lower())
    bare = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", searchable(text).lower()))
    word = f"[{_UNSPACED}]|{_LETTER}+" if _may_be_unspaced(bare) else f"{_LETTER}+"
    return re.findall(word, unicodedata.normalize("NFC", bare))


def phrase(text: str) -> str:
    """For comparing loosely: the words alone."""
    return " ".join(words(text))


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _may_be_unspaced(word) and bool(re.match(f"[{_UNSPACED}]", word))


def _may_be_unspaced(text: str) -> bool:
    """A pattern with _UNSPACED is slow to compile, which an accent or a dash shouldn't cost a search."""
    return bool(re.search("[^\x00-\u0dff\u2000-\u2bff]", text))


def identifier_parts(text: str) -> list[str]:
    """The words inside camelCase identifiers, which the index would otherwise keep whole."""
    identifiers = re.findall(r"\b[A-Za-z][a-z]+(?:[A-Z]+[a-z]*)+\b", text)
    return [part for name in identifiers for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def entity_key(name: str) -> str:
    """As `phrase`, but C, C++ and C# stay three things."""
    return phrase(name) + "".join(re.findall(r"(?<=\w)(?:\+\+|#)$", name.strip()))
