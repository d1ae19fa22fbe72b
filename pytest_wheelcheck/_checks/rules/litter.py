"""Rules on files that were shipped by accident: bytecode, junk and secrets."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.secrets import (
    LARGEST_SECRET,
    PRIVATE_KEY,
    PRIVATE_SETTINGS,
    SKELETON,
    is_junk,
    is_named_as_fake,
    kind_of_secret,
    may_hold_a_secret,
)
from ..._edits.wanted_change import DROP, WantedChange
from ..._wheel.litter import Litter, litter_of
from ..._wheel.paths import kinds_of_folders
from ..rule import Evidence, Problem, about, rule


@rule(
    "bytecode-file",
    "warning",
    summary="The archive has .pyc files or a __pycache__ folder.",
    cause="A broad include rule matched files from an earlier run. Installers compile their own, and stale bytecode "
    "can override the source.",
    fix='build from a clean checkout, or exclude "*.pyc" (`global-exclude *.pyc` in MANIFEST.in)',
)
def bytecode_file(evidence: Evidence) -> Iterator[Problem]:
    names = evidence.wheel.archive.files
    if not evidence.installed:
        bytecode = [name for name in names if litter_of(name) & Litter.BYTECODE]
        yield from about(bytecode, "bytecode", wanted_change=DROP)


@rule(
    "junk-file",
    "warning",
    summary="The archive has files left by version control, an editor, the operating system or a cache. Only a note "
    "for files such as .gitignore.",
    cause="A broad include rule swept up files that are no part of the project.",
    fix="build from a clean checkout, or exclude them",
)
def junk_file(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    litter, settings = [], []
    for name in wheel.archive.files:
        kinds = litter_of(name)
        if not kinds:
            continue
        if kinds & Litter.CHECKOUT_SETTINGS:
            # A template for new projects ships its .gitignore on purpose.
            if not kinds_of_folders(name, wheel.name) & SKELETON:
                settings.append(name)
        elif is_junk(name, wheel.name, wheel.archive.files):
            litter.append(name)
    yield from about(litter, "litter", wanted_change=DROP)
    yield from about(settings, "only useful in a checkout", severity="note", wanted_change=DROP)


@rule(
    "secret-file",
    "warning",
    summary="The archive has a .env file, stored credentials or a private key. Their contents are never shown. Only a "
    "note if its path suggests a fake, with a word such as dummy.",
    cause="An untracked file lay inside a package when the wheel was built.",
    fix="remove the file and build again; if this wheel was published, revoke the secret",
)
def secret_file(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    names_by_kind: dict[str, list[str]] = {}
    for name, scanned in wheel.scanned.items():
        if scanned.damage or wheel.archive.files[name].file_size > LARGEST_SECRET:
            continue
        if not may_hold_a_secret(name, scanned.head):
            continue
        if kind := kind_of_secret(name, wheel.name, scanned.head, wheel.archive.read(name)):
            names_by_kind.setdefault(kind, []).append(name)
    for kind, names in names_by_kind.items():
        made_up = [name for name in names if is_named_as_fake(name, wheel.name)]
        yield from about_secrets(names, kind, DROP, made_up)


def about_secrets(names: list[str], kind: str, wanted_change: WantedChange, made_up: list[str]) -> Iterator[Problem]:
    """Yield the problems for one kind of secret. The files in `made_up` have names that suggest a dummy value.

    `wheelcheck fix` must not drop a private key or a settings file, since the code may load it in a way that no rule
    detects. So those problems get no `wanted_change`.
    """
    revoke = "if it was published, revoke the secret"
    real = set(names).difference(made_up)
    if kind in (PRIVATE_KEY, PRIVATE_SETTINGS):
        yield from about(real, kind, f"remove the file and build again; {revoke}")
    else:
        yield from about(real, kind, revoke, wanted_change=wanted_change)
    hint = f"if it is real, remove the file and build again; {revoke}"
    yield from about(made_up, f"{kind}, though its name suggests that it is made up", hint, "note")
