"""Keeping the credentials of URLs out of all that we print."""

from __future__ import annotations

import re

# Given where a path is expected, a URL loses one of its slashes, and on Windows the other turns round. People also
# leave '/', '#' and spaces unquoted in passwords, so the mask runs to the last '@'.
_USER_AND_PASSWORD = (
    r"(?i)(\b(?:https?|ftps?|ssh|file):[/\\]{1,4})(?:[^/\\\s:]*:(?:\S*|(?!\d+\b)[^@\n]{0,100})@|[^/\\\s]+@)"
)
_QUERY = r"(?i)\bhttps?:[/\\][^\s'\"<>]+"


def redact(text: str) -> str:
    """Mask the credentials of every well-formed URL in the text: its user part, and the values of its query."""
    if "://" not in text:
        return text
    text = re.sub(r"(?<=://)[^/\s]+@", "****@", text)
    return re.sub(r"://[^\s'\"<>]+", _masked_query, text)


def without_secrets(text: str) -> str:
    """As `redact`, for text that may quote what the user typed. It would sooner mask too much."""
    return redact(re.sub(_QUERY, _masked_query, re.sub(_USER_AND_PASSWORD, r"\1****@", text)))


def _masked_query(url: re.Match[str]) -> str:
    return re.sub(r"([?&][\w.-]+=)[^&#]+", r"\1****", url[0])
