"""Servers' addresses: whether one is on this machine, and speaking of one without giving away a secret."""

import os
import re
from urllib.parse import urlsplit


def is_local(url: str) -> bool:
    from ipaddress import ip_address

    try:
        host = urlsplit(url).hostname or ""
        # Parsers disagree on what the host is after a backslash.
        return "\\" not in url and (host == "localhost" or ip_address(host).is_loopback)
    except ValueError:
        return False


def shown(url: str) -> str:
    """Without a password or a query."""
    return re.sub(r"(?<=//).*@|\?.*", "", url)


def key_in(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def scrubbed(text: object, url: str, key: str) -> str:
    """A line of a library's or a server's words, which may repeat what they were sent."""
    said = str(text)
    for secret in filter(None, [key, repr(key)[1:-1], *re.findall(r"//[^/@:]*:(.*)@", url), url.partition("?")[2]]):
        said = said.replace(secret, "…")
    return " ".join(said.split())[:200].rstrip(".")
