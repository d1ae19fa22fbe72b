"""Files that were lying about when the wheel was built."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._wheel.litter import Litter, litter_of
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from ..backends import how_to_exclude
from ..rule import Evidence, Problem, about, rule

# Where an odd file is there on purpose: to be tested with or shown, or to be copied out for the package's users.
_FIXTURE = Kind.TEST | Kind.TEST_SUPPORT | Kind.EXAMPLE | Kind.PLACEHOLDER
_SKELETON = Kind.TEMPLATE | Kind.STARTER
_CREDENTIALS = frozenset((".netrc", "_netrc", ".git-credentials", ".npmrc", ".pgpass"))
_SSH_KEYS = frozenset(("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"))


@rule(
    "bytecode-file",
    "warning",
    summary="The wheel has .pyc files or a __pycache__ folder.",
    cause="A broad include rule swept up what an earlier run of Python left. Installers compile their own, and "
    "stale bytecode can stand in for source.",
    fix='build from a clean checkout, or exclude "*.pyc" (`global-exclude *.py[cod]` in MANIFEST.in)',
)
def bytecode_file(evidence: Evidence) -> Iterator[Problem]:
    names = evidence.wheel.archive.files
    if not evidence.installed:
        yield from about((name for name in names if litter_of(name) & Litter.BYTECODE), "bytecode")


@rule(
    "junk-file",
    "warning",
    summary="The wheel has litter of version control, an editor, the operating system or a cache. "
    "A note for files such as .gitignore.",
    cause="A broad include rule swept up files that are no part of the project.",
    fix="build from a clean checkout, or exclude them",
)
def junk_file(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    litter, settings = [], []
    for name in filter(litter_of, wheel.archive.files):
        if litter_of(name) & Litter.CHECKOUT_SETTINGS:
            if not kinds_of_folders(name, wheel.name) & _SKELETON:
                settings.append(name)
        elif _is_junk(wheel, name):
            litter.append(name)
    hint = f"build from a clean checkout, or {how_to_exclude(wheel.backend)}"
    yield from about(litter, "litter", hint)
    yield from about(settings, "of use only in a checkout", hint, "note")


def _is_junk(wheel: WheelFile, name: str) -> bool:
    litter, place = litter_of(name), kinds_of_folders(name, wheel.name)
    if litter & (Litter.TOOL_STATE | Litter.SYSTEM) or (litter & Litter.EDITOR_SETTINGS and not place & _SKELETON):
        return True
    # JupyterLab needs its package.json.orig, which stands beside no package.json.
    is_patched = name.removesuffix(".orig") in wheel.archive.files or ".py." in name
    is_backup = litter & Litter.BACKUP or (litter & Litter.ORIGINAL and is_patched)
    return bool(is_backup and not place & _FIXTURE)


@rule(
    "secret-file",
    "warning",
    summary="The wheel has a .env file, stored credentials or a private key. Their contents are never shown.",
    cause="An untracked file lay inside a package when the wheel was built.",
    fix="remove the file and build again; if this wheel was published, revoke the secret",
)
def secret_file(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    found: dict[str, list[str]] = {}
    for name in wheel.archive.files:
        if kind := _kind_of_secret(wheel, name):
            found.setdefault(kind, []).append(name)
    for kind, names in found.items():
        yield from about(names, kind)


def _kind_of_secret(wheel: WheelFile, name: str) -> str | None:
    base = name.rpartition("/")[2]
    head = wheel.scanned[name].head
    if base == ".pypirc" or name.endswith(".aws/credentials"):
        kind, telltale = "stored credentials", rb"\S"
    elif base in _CREDENTIALS:
        kind, telltale = "stored credentials", rb"(?i)password|token|://[^/\s]+:[^/\s]+@|^[^#\s:]+:\w+:"
    elif base.startswith(".env") and re.fullmatch(r"\.env(\.(local|dev|development|prod|production|staging))*", base):
        kind, telltale = "an environment file", rb"(?m)^[ \t]*(export )?\w+[ \t]*=[ \t]*\S"
    elif base in _SSH_KEYS:
        kind, telltale = "a private key", rb"\S"
    elif base.endswith((".pem", ".key")):
        kind, telltale = "a private key", rb"-----BEGIN [A-Z ]*PRIVATE KEY"
    elif b"PRIVATE KEY" in head or b'"service_account"' in head:
        # Code may quote the first line of a key, so here the key itself has to follow.
        kind, telltale = "a private key", rb"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[\w+/]"
    else:
        return None
    if kinds_of(name, wheel.name) & _FIXTURE or kinds_of_folders(name, wheel.name) & _SKELETON:
        return None
    if wheel.scanned[name].damage or wheel.archive.files[name].file_size > 2**20:
        return None
    return kind if re.search(telltale, wheel.archive.read(name)) else None
