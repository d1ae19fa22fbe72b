"""Recognises secrets, and files that were shipped by accident, in both wheels and sdists."""

from __future__ import annotations

import re
from collections.abc import Collection

from .._secrets import assigns_a_secret
from .._wheel.litter import Litter, litter_of
from .._wheel.paths import HINTS, Kind, kinds_of, kinds_of_folders

LARGEST_SECRET = 2**20
PRIVATE_KEY = "a private key"
PRIVATE_SETTINGS = "an untracked settings file with a credential"

# Files that look like secrets or junk are often deliberate in these folders. They are test data or examples, or part of
# a project template that users copy.
FIXTURE = Kind.TEST | Kind.TEST_SUPPORT | Kind.EXAMPLE
SKELETON = Kind.TEMPLATE | Kind.STARTER
_CREDENTIALS = frozenset((".netrc", "_netrc", ".git-credentials", ".npmrc", ".pgpass"))
_PRIVATE_ENVIRONMENT_FILE = r"\.env(\.(local|dev|development|prod|production|staging))*"
_ANY_ENVIRONMENT_FILE = r"(?!.*(example|sample|template))(\.env([._-].+)?|.+\.env|\.envrc|\.flaskenv)"
# These words make a name such as prod.env or .env.bak suspect. Projects also commit such files with harmless settings,
# so the contents decide.
_PRIVATE_WORD = (
    r"(?i)(?<![a-z])(prod|production|staging|live|local|private|secrets?|credentials|bak|backup|old)(?![a-z])"
)
_SETTINGS_SUFFIXES = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf", ".properties", ".tfvars")
# This matches `"api_key": "..."` or `password: ...`, with a long value that has both letters and digits.
_CREDENTIAL_SETTING = (
    rb"(?i)((api|access|secret|private)[_-]?key|secret|token|password)[\"']?[ \t]*[:=][ \t]*[\"']?"
    rb"(?=[\w+/=.-]{0,200}\d)(?=[\w+/=.-]{0,200}[a-z])[\w+/=.-]{12}"
)
_SSH_KEYS = frozenset(("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"))


def is_junk(name: str, project: str, files: Collection[str]) -> bool:
    """Return whether a file was left by a tool, an editor or the system. `files` are all the archive's paths."""
    litter = litter_of(name)
    folder_kinds = kinds_of_folders(name, project)
    if litter & (Litter.TOOL_STATE | Litter.SYSTEM):
        return True
    if litter & Litter.EDITOR_SETTINGS and not folder_kinds & SKELETON:
        return True
    # An .orig file is a backup only if it is a copy of a module, or the archive also has the file without .orig.
    # JupyterLab needs its package.json.orig, which has no package.json beside it.
    is_patched = name.removesuffix(".orig") in files or ".py." in name
    is_backup = litter & Litter.BACKUP or (litter & Litter.ORIGINAL and is_patched)
    return bool(is_backup and not folder_kinds & FIXTURE)


def kind_of_secret(name: str, project: str, head: bytes, contents: bytes, *, is_untracked: bool = False) -> str | None:
    """Return the kind of secret that a file holds, such as "a private key", or None. `head` is the file's first bytes.

    Test fixtures and templates may hold fake secrets, and are not reported. Those are committed to git, so this
    exception does not apply if the file `is_untracked`.
    """
    suspicion = _suspicion(name, head)
    if suspicion is None:
        return None
    kind, pattern = suspicion
    # The patterns are ASCII. Without the byte order mark and the null bytes, they also match a file in UTF-16.
    plain = contents.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    if not is_untracked and _may_be_public(name, project, plain):
        return None
    return kind if re.search(pattern, plain) else None


def is_settings_file(name: str) -> bool:
    return name.endswith(_SETTINGS_SUFFIXES)


def sets_a_credential(contents: bytes) -> bool:
    """Return whether a settings file has a key, token or password.

    Call this only for untracked files, since committed ones often have sample values.
    """
    return bool(re.search(_CREDENTIAL_SETTING, contents.replace(b"\0", b"")))


def may_hold_a_secret(name: str, head: bytes) -> bool:
    """Return whether a file's name or first bytes are suspect, so that `kind_of_secret` should see all of it."""
    return _suspicion(name, head) is not None


def _may_be_public(name: str, project: str, contents: bytes) -> bool:
    """Return whether projects commit such a file on purpose, as they do a key for their tests, .env.test or .envrc."""
    base = name.rpartition("/")[2]
    if re.fullmatch(_ANY_ENVIRONMENT_FILE, base) and not re.fullmatch(_PRIVATE_ENVIRONMENT_FILE, base):
        holds_live_secrets = re.search(_PRIVATE_WORD, base) and assigns_a_secret(contents.decode("latin-1"))
        if not holds_live_secrets:
            return True
    if kinds_of_folders(name, project) & (FIXTURE | Kind.TEMPLATE):
        return True
    return bool(kinds_of(name, project) & Kind.TEST)


def is_named_as_fake(name: str, project: str) -> bool:
    """Return whether a word in the path suggests a fake secret, as in `dummy.key` or `project_template/.env`."""
    return bool(kinds_of(name, project) & HINTS)


def _suspicion(name: str, head: bytes) -> tuple[str, bytes] | None:
    """Return the kind of secret that a file may hold, and a pattern for the contents that confirms it."""
    base = name.rpartition("/")[2]
    if base == ".pypirc" or name.endswith(".aws/credentials"):
        kind, pattern = "stored credentials", rb"\S"
    elif base in _CREDENTIALS:
        kind, pattern = "stored credentials", rb"(?im)password|token|://[^/\s]+:[^/\s]+@|^[^#\s:]+:\w+:"
    elif "env" in base and re.fullmatch(_ANY_ENVIRONMENT_FILE, base):
        kind, pattern = "an environment file", rb"(?m)^[ \t]*(export )?\w+[ \t]*=[ \t]*\S"
    elif base in _SSH_KEYS:
        kind, pattern = PRIVATE_KEY, rb"\S"
    elif base.endswith((".pem", ".key")):
        kind, pattern = PRIVATE_KEY, rb"-----BEGIN [A-Z ]*PRIVATE KEY"
    elif b"PRIVATE KEY" in head or b'"service_account"' in head:
        # Source code may contain the "BEGIN PRIVATE KEY" line as a string. So in a file of any other name, that line
        # counts only if key data follows it.
        kind, pattern = PRIVATE_KEY, rb"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[\w+/]"
    else:
        return None
    return kind, pattern
