"""Masking secrets in text: the values of secret environment variables, and the credentials in URLs.

A log is masked when it is stored and again when it is read, before anything parses or shortens it. So a harmless
value must not be masked: a log in which "false" or the project's name is hidden would be misread.
"""

from __future__ import annotations

import copy
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

MASK = "****"

# A variable is secret if its name matches one of these patterns. The name is first split into upper-case words with
# spaces around them, so API_KEY_PROD is matched as " API KEY PROD ". Each key is a literal part of its pattern, which
# allows a fast search of a log.
_SECRET_WORDS = {
    "TOKEN": r"TOKEN(?!IZ)",
    "SECRET": r"SECRET",
    "PASS": r"PASSW(OR)?D|PASSPHRASE|PASSCODE|PASS\d* ",
    "PW": r"PWD\d* | PW\d* ",
    "KEY": r"KEYS?\d* ",
    "CRED": r"CREDENTIAL| CREDS\d* ",
    "AUTH": r" AUTH(ORIZATION)?\d* ",
    "WEBHOOK": r"WEBHOOK",
    "CONNECTION": r"CONNECTION ?STRING",
    "BEARER": r" BEARER\d* ",
    "COOKIE": r" COOKIE\d* ",
    "JWT": r" JWT\d* ",
    "PAT": r" PAT\d* ",
    "SALT": r" SALT\d* ",
    "SAS": r" SAS\d* ",
}
_SECRET_NAME = "|".join(_SECRET_WORDS.values())
_HARMLESS_NAME = (
    r"^ (OLD)?PWD $| (DIR|FILE|NAME|PATH|SOCK|TYPE|USERNAME) $"
    r"|^( [A-Z]+)? (CACHE|CONFIG|PROJECT|PUBLIC) KEY |^ CIBW ENVIRONMENT PASS "
)
# The tokens of PyPI, GitHub, GitLab, Slack and Hugging Face have fixed prefixes, so that scanners can recognise them.
# Example: "ghp_" followed by 36 letters and digits.
_ISSUED_TOKEN = r"\b(?:pypi-AgE|gh[pousr]_|github_pat_|xox[abprs]-|hf_)[\w-]{30,}|\bglpat-[\w-]{20,}"
# Values such as "true", "8080" or "enabled" occur in any log. So do the default passwords of test databases.
_HARMLESS_VALUE = r"(?i).{0,5}|[a-z]{6,7}|[\d.]{6,7}|disabled|optional|required|changeme|password|postgres"

# This matches the text between a key of `_SECRET_WORDS` and the assigned value, as in `-DAPI_KEY_2=...` or
# `{'API_KEY': '...'}`. Searching for the key first is many times faster than searching for whole names.
_REST_OF_NAME_AND_SIGN = r"""[A-Z\d_]{0,40}(?P<sign>=|["']: ?(?=["']))"""
_ASSIGNED_VALUE = r""""(?P<double_quoted>[^"\n]+)"|'(?P<single_quoted>[^'\n]+)'|(?P<bare>[^\s"']+)"""
# In a log or a script, a value is no secret if it is already masked or refers to another variable, as in TOKEN=$OTHER.
_LITERAL_VALUE = r"""(?!["']?(?:[$%]|\*{4}))""" + f"(?:{_ASSIGNED_VALUE})"
_LOGIN_IN_URL = r"://([^/\s]+)@"
_PASSWORD_IN_URL = r"://[^/\s:@]*:([^/\s]+)@"
# A URL that has gone through `Path` has one slash after its scheme, or on Windows a backslash. The name after the
# scheme may be a user's or a host's.
_START_OF_URL = r"(?i)\b(?:https?|ftps?|ssh|file):[/\\]{1,4}(?=(?P<name>[^/\\\s:]*)(?P<colon>:(?P<port>\d+\b)?)?)"
# A colon seldom starts a password in an IPv6 address, after a drive letter, or before a space. There, an '@' in a later
# word counts only if it is near. Otherwise the mask could hide most of a message.
_UNLIKELY_LOGIN = r"\[|(?<=///)[A-Za-z]:[/\\]|[^:]*:\s"
_NEAR = 100
# The group is "demo" in "demo-1.0-py3-none-any.whl".
_PROJECT_OF_A_WHEEL = r"\b(\w{1,100})-\d[\w.+!]{0,100}-[\w.-]{1,200}\.whl"
_URL_AS_TYPED = r"(?i)\bhttps?:[/\\][^\s'\"<>]+"

_ALL_BUT_CAPITALS = bytes(code for code in range(128) if not chr(code).isupper())
_BYTES_AT_ONCE = 2**20
_LINES_AT_ONCE = 10_000


class Scrubber:
    """Masks the values of secret environment variables, and the credentials in URLs.

    It knows the variables of this process, and those in `env`, which is the environment of a child process. A log from
    another machine may have other secrets. Those are masked only where the log shows them as NAME=value.
    """

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        variables = list(os.environ.items())
        if env:
            variables += env.items()
        self._secrets = _secrets_of(tuple(variables))

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        spans = _assigned_secrets(text)
        if "://" not in text:
            return _with_spans_masked(text, spans)
        # Both kinds are found before either is masked, since masking one could hide the `=` or the `@` of the other.
        spans += [login.span(1) for login in re.finditer(_LOGIN_IN_URL, text)]
        return re.sub(r"://[^\s'\"<>]+", _masked_query, _with_spans_masked(text, spans))

    def mask_lines(self, lines: list[str]) -> None:
        """Mask a log's lines in place. The lines must not contain line breaks."""
        scrub = self._for_log(lines)
        for start in range(0, len(lines), _LINES_AT_ONCE):
            batch = slice(start, start + _LINES_AT_ONCE)
            text = "\n".join(lines[batch])
            masked = scrub(text)
            if masked != text:
                lines[batch] = masked.split("\n")

    def copy(self, source: Path, target: Path) -> None:
        """Copy a log with its secrets masked. Every other byte stays as it is."""
        scrub = self._for_log(_pieces_of(source))
        with target.open("wb") as output:
            for text in _pieces_of(source):
                output.write(scrub(text).encode("utf-8", "surrogateescape"))

    def _for_log(self, pieces: Iterable[str]) -> Scrubber:
        """Return a scrubber that does not mask the project names in the log's wheel file names.

        A test database often has the project's name as its password. That name is public, and masking it would stop
        the log from being matched with its wheel.
        """
        if not self._secrets:
            return self
        projects: set[str] = set()
        for text in pieces:
            if ".whl" in text:
                projects.update(re.findall(_PROJECT_OF_A_WHEEL, text))
        project_names = " ".join(projects)
        scrub = copy.copy(self)
        scrub._secrets = [secret for secret in self._secrets if secret.replace("-", "_") not in project_names]  # noqa: SLF001
        return scrub


def _pieces_of(log: Path) -> Iterator[str]:
    """Yield a file's text in pieces of whole lines."""
    with log.open("rb") as stream:
        while lines := stream.readlines(_BYTES_AT_ONCE):
            yield b"".join(lines).decode("utf-8", "surrogateescape")


def redact(text: str) -> str:
    """Mask the secrets in one message. For many lines, one `Scrubber` is faster."""
    return Scrubber()(text)


def without_secrets(text: str) -> str:
    """Mask the secrets in text that may quote a malformed URL that the user typed. This may mask more than `redact`."""
    lines = [_with_spans_masked(line, _logins_as_typed(line)) for line in redact(text).split("\n")]
    return re.sub(_URL_AS_TYPED, _masked_query, "\n".join(lines))


def _logins_as_typed(line: str) -> list[tuple[int, int]]:
    """Return the start and the end of the user name and password of each URL in a line.

    People leave '/', '#', '@' and spaces unquoted in passwords. So a password runs to the next word that has an '@',
    and ends at that word's last one. After what may be a port, the '@' has to be in the same word.
    """
    if "@" not in line:
        return []
    # The positions are listed once, since a search from each of many URLs would take quadratic time.
    at_signs = [match.start() for match in re.finditer("@", line)]
    word_ends = [match.start() for match in re.finditer(r"\s|\Z", line)]
    spans = []
    for url in re.finditer(_START_OF_URL, line):
        start = url.end()
        limit = url.end("name")
        if url["colon"]:
            limit = word_ends[bisect_left(word_ends, _place_in_last_word(url, at_signs))]
        end = at_signs[max(bisect_left(at_signs, limit) - 1, 0)]
        if start < end < limit:
            spans.append((start, end))
    return spans


def _place_in_last_word(url: re.Match[str], at_signs: list[int]) -> int:
    """Return a position in the word where the password ends, for a URL that has a colon after its first name."""
    colon = url.start("colon")
    if url["port"] or colon > at_signs[-1]:
        return colon
    # An '@' before the colon belongs to the user's name, which may be an email address.
    next_at_sign = at_signs[bisect_left(at_signs, colon)]
    if next_at_sign - (colon + 1) > _NEAR and re.compile(_UNLIKELY_LOGIN).match(url.string, url.end()):
        return colon
    return next_at_sign


def assigns_a_secret(text: str) -> bool:
    """Return whether the text gives a secret variable a value that would be masked, as in `API_KEY=...`."""
    return bool(_assigned_secrets(text))


@lru_cache(maxsize=4)
def _secrets_of(variables: Iterable[tuple[str, str]]) -> list[str]:
    """Return the strings to mask. The longest is first, since one secret may contain another."""
    secrets: set[str] = set()
    for name, value in variables:
        for candidate in _candidates_in(name, value):
            if _is_worth_masking(candidate):
                secrets.update(spelling for spelling in _spellings_of(candidate) if _is_worth_masking(spelling))
    return sorted(secrets, key=len, reverse=True)


def _candidates_in(name: str, value: str) -> Iterator[str]:
    """Yield the secret parts of a variable. Any variable may hold a URL, or NAME=value pairs as CMAKE_ARGS does."""
    if _is_secret_name(name):
        for line in value.splitlines():
            yield line.strip()
    yield from re.findall(_PASSWORD_IN_URL, value)
    yield from re.findall(_ISSUED_TOKEN, value)
    # The shell has already expanded a variable's value, so a "$" in it belongs to the secret.
    for start, end in _assigned_secrets(value, _ASSIGNED_VALUE):
        yield value[start:end]


def _spellings_of(secret: str) -> set[str]:
    """Return the forms that a secret may have in a log: unchanged, escaped, URL-encoded, or without "Bearer "."""
    from urllib.parse import quote, unquote

    spellings = {secret, repr(secret)[1:-1], quote(secret, safe="", errors="replace")}
    spellings.add(secret.replace("\\", "\\\\").replace('"', '\\"'))
    spellings.add(re.sub(r"(?i)^(basic|bearer|token) +", "", secret))
    if unquote(secret).isprintable():
        spellings.add(unquote(secret))
    return spellings


@lru_cache(maxsize=1024)
def _is_secret_name(name: str) -> bool:
    words = re.sub(r"[^A-Z\d]+", " ", f" {name.upper()} ")
    return bool(re.search(_SECRET_NAME, words)) and not re.search(_HARMLESS_NAME, words)


def _is_worth_masking(value: str) -> bool:
    return not re.fullmatch(_HARMLESS_VALUE, value) and not _is_path(value)


def _is_path(value: str) -> bool:
    """Return whether the value names a place on this machine, such as a key's file or the project's folder.

    A secret in base64 may start with a slash too, so the path, or its top folder, must exist.
    """
    try:
        path = Path(value)
        if path.is_absolute() and len(path.parts) > 2:
            return Path(*path.parts[:2]).is_dir()
        return path.exists() or value in Path.cwd().parts
    except (OSError, ValueError):  # it is too long for a path, or has characters that no path has
        return False


def _with_spans_masked(text: str, spans: list[tuple[int, int]]) -> str:
    """Replace each (start, end) span of the text with the mask. Spans that overlap share one mask."""
    pieces = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    pieces.append(text[position:])
    return "".join(pieces)


def _assigned_secrets(text: str, value_pattern: str = _LITERAL_VALUE) -> list[tuple[int, int]]:
    """Return the start and the end of each value that the text gives to a secret name, in order and without quotes."""
    spans = []
    end_of_last_value = 0
    for after_sign in sorted(_places_after_secret_names(text)):
        if after_sign < end_of_last_value:
            continue
        value = re.compile(value_pattern).match(text, after_sign)
        if value is None or value.lastgroup is None:
            continue
        if not re.fullmatch(_HARMLESS_VALUE, value[value.lastgroup]):
            spans.append(value.span(value.lastgroup))
            end_of_last_value = value.end()
    return spans


def _places_after_secret_names(text: str) -> set[int]:
    """Return each position at which the value of a secret name begins, such as that after `API_KEY=`."""
    places = set()
    # Most text has none of the words. Its capital letters alone show that, and are much quicker to search.
    capitals = text.encode("ascii", "ignore").translate(None, delete=_ALL_BUT_CAPITALS).decode()
    for word in _SECRET_WORDS:
        if word not in capitals:
            continue
        for assignment in re.finditer(word + _REST_OF_NAME_AND_SIGN, text):
            end_of_name = assignment.start("sign")
            before = text[max(0, end_of_name - 100) : end_of_name]
            name = re.split(r"\W", before)[-1]
            if _is_secret_name(name):
                places.add(assignment.end())
    return places


def _masked_query(url: re.Match[str]) -> str:
    """Return the URL with the value of each query parameter masked."""
    if "=" not in url[0]:
        return url[0]
    return re.sub(r"([?&][\w.-]+=)[^&#]+", rf"\1{MASK}", url[0])
