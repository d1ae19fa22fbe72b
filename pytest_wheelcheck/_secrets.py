"""Masking secrets in text: the values of secret environment variables, and the credentials in URLs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

MASK = "****"

_SECRET_NAME = r"(?i)TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(^|_)(PASS|PAT|AUTH|(API)?KEY)$"
# Given where a path is expected, a URL loses one of its slashes, and on Windows the other turns round. People also
# leave '/', '#' and spaces unquoted in passwords, so the mask runs to the last '@'.
_USER_AND_PASSWORD = (
    r"(?i)(\b(?:https?|ftps?|ssh|file):[/\\]{1,4})(?:[^/\\\s:]*:(?:\S*|(?!\d+\b)[^@\n]{0,100})@|[^/\\\s]+@)"
)
_QUERY = r"(?i)\bhttps?:[/\\][^\s'\"<>]+"


class Scrubber:
    """Masks the values of secret variables, and the credentials in URLs.

    The variables are those of this process, and those in `env`, which is the environment of a child process.
    """

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        values = {*_secret_values(os.environ), *_secret_values(env or {})}
        self._secrets = sorted(values, key=len, reverse=True)  # one secret may contain another

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return redact(text)

    def copy(self, source: Path, target: Path) -> None:
        """Copy a log with its secrets masked. Every other byte stays as it is."""
        with source.open("rb") as lines, target.open("wb") as output:
            for line in lines:
                output.write(self(line.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape"))


def _secret_values(env: Mapping[str, str]) -> Iterator[str]:
    for name, value in env.items():
        secrets = re.findall(r"://[^/\s:@]*:([^/\s]+)@", value)
        if re.search(_SECRET_NAME, name) and not Path(value).is_absolute():
            secrets += value.splitlines()
        for secret in map(str.strip, secrets):
            # Masking a switch such as 'false', or a test database's 'postgres', would only ruin the log.
            if not re.fullmatch(r".{0,7}|[a-z]{8,10}", secret):
                yield secret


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
