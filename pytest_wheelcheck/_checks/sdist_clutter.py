"""Finds the files that do not belong in an sdist: litter and secrets. Several rules on sdists need them."""

from __future__ import annotations

import posixpath

from .._analysis.secrets import (
    FIXTURE,
    LARGEST_SECRET,
    PRIVATE_SETTINGS,
    is_junk,
    is_settings_file,
    kind_of_secret,
    may_hold_a_secret,
    sets_a_credential,
)
from .._finding import Severity
from .._wheel.litter import Litter, litter_of
from .._wheel.paths import kinds_of_folders
from .rule import SdistEvidence


def severity_of_clutter(evidence: SdistEvidence) -> Severity | None:
    """Return the severity for a junk file in the sdist: "note" if nobody uploads it, or None for the rule's default."""
    return "note" if evidence.is_by_product else None


def is_litter(evidence: SdistEvidence, name: str) -> bool:
    """Return whether a file of the sdist is junk, such as bytecode or .DS_Store.

    This is less strict than for a wheel. An sdist is a copy of the source, so it may have editor settings, and test
    data that only looks like junk.
    """
    sdist, kinds = evidence.sdist, litter_of(name)
    if not kinds or kinds & (Litter.EDITOR_SETTINGS | Litter.CHECKOUT_SETTINGS):
        return False
    if posixpath.basename(name) in ("pyproject.toml.orig", "Cargo.toml.orig"):
        return False  # uv and cargo keep these beside the files that they rewrite.
    is_among_fixtures = kinds_of_folders(name, sdist.name) & FIXTURE
    is_never_a_fixture = kinds & Litter.SYSTEM or "__pycache__/" in name
    if is_among_fixtures and not is_never_a_fixture:
        return False
    return bool(kinds & Litter.BYTECODE) or is_junk(name, sdist.name, sdist.files)


def secrets_by_kind(evidence: SdistEvidence, *, trusts_fixtures: bool = True) -> dict[str, list[str]]:
    """Map each kind of secret, such as a private key, to the files of the sdist that hold one.

    A secret in a folder of tests or examples is assumed to be a test fixture and is left out, unless it is an untracked
    file in the checkout. `trusts_fixtures=False` turns that assumption off.
    """
    sdist = evidence.sdist
    small = {name: member for name, member in sdist.files.items() if 0 < member.size <= LARGEST_SECRET}
    suspects = [name for name, member in small.items() if may_hold_a_secret(name, member.head)]
    untracked = evidence.source.untracked_among(suspects) if evidence.source else set()
    names_by_kind: dict[str, list[str]] = {}
    for name, data in sdist.read_each(suspects):
        is_untracked = name in untracked or not trusts_fixtures
        if kind := kind_of_secret(name, sdist.name, small[name].head, data, is_untracked=is_untracked):
            names_by_kind.setdefault(kind, []).append(name)
    if evidence.source:
        # A password in a configuration file is reported only if git does not track the file. Committed configuration
        # files often have sample values.
        unreported = small.keys() - all_names(names_by_kind)
        settings_files = [name for name in unreported if is_settings_file(name)]
        for name, data in sdist.read_each(evidence.source.untracked_among(settings_files)):
            if sets_a_credential(data):
                names_by_kind.setdefault(PRIVATE_SETTINGS, []).append(name)
    return names_by_kind


def all_names(names_by_kind: dict[str, list[str]]) -> set[str]:
    """Return every file in a result of `secrets_by_kind`."""
    names: set[str] = set()
    for names_of_one_kind in names_by_kind.values():
        names.update(names_of_one_kind)
    return names
