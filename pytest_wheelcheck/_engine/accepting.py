"""Deciding which findings may be accepted automatically, and planning the edits of the `accept` setting."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.tags import Tag

from .._checks.rules import RULES
from .._checks.rules.litter import secret_file
from .._checks.rules.settings import unused_exception
from .._edits.edits import Add, Prune
from .._edits.writing import own_setting
from .._finding import Finding
from .._settings import load_settings, override_fits
from .._settings.accept import ACCEPTED_ONLY_BY_HAND, entries_for
from .verdict import Verdict, all_findings


class Acceptance(NamedTuple):
    """The plan for adding failing findings to the `accept` setting."""

    accepted: list[Finding]
    edits: list[Add]  # These edits add the entries for the accepted findings.
    refused: list[Finding]  # The user has to fix these findings, or write their entries by hand.


def secret_paths(findings: Iterable[Finding]) -> set[str]:
    """Return the files in which a secret was found."""
    paths: set[str] = set()
    for finding in findings:
        if finding.rule == secret_file.name:
            paths.update(finding.paths)
    return paths


def plan_acceptance(verdicts: Sequence[Verdict], settings_files: Sequence[Path]) -> Acceptance:
    """Plan an `accept` entry for each failing finding, unless the entry would hide an error or a secret.

    `settings_files` has, for each verdict, the file to which its entries are added.
    """
    findings = all_findings(verdicts)
    secrets = secret_paths(findings)
    errors: set[tuple[str, str]] = set()
    for finding in findings:
        if finding.severity == "error":
            for subject in finding.subjects:
                errors.add((finding.rule, subject))
    accepted: dict[Finding, None] = {}
    refused: dict[Finding, None] = {}
    entries: dict[Path, set[str]] = {}
    for verdict, file in zip(verdicts, settings_files, strict=True):
        for finding in verdict.failing:
            if finding.rule == unused_exception.name:
                continue
            hides_an_error = any((finding.rule, subject) in errors for subject in finding.subjects)
            needs_a_person = finding.rule in ACCEPTED_ONLY_BY_HAND or finding.rule not in RULES
            involves_a_secret = not secrets.isdisjoint(finding.paths)
            if hides_an_error or needs_a_person or involves_a_secret:
                refused[finding] = None
            else:
                accepted[finding] = None
                entries.setdefault(file, set()).update(entries_for(finding))
    edits = []
    for file, new_entries in entries.items():
        edits.append(Add(own_setting(file, "accept"), [*sorted(new_entries)], one_per_line=True))
    return Acceptance(list(accepted), edits, list(refused))


def edits_to_remove_unused(verdicts: Sequence[Verdict], settings_files: Iterable[Path]) -> Iterator[Prune]:
    """Yield edits that remove the `accept` entries that `unused-exception` reported, in the overrides too."""
    unused: set[str] = set()
    for finding in all_findings(verdicts):
        if finding.rule == unused_exception.name:
            unused.update(finding.subjects)
    # An entry is removed from an override only if the override's `match` fits one of the checked wheels. Otherwise the
    # entry may be needed on another platform, even if the same entry is unused in another `accept` list.
    tags: set[Tag] = set()
    for verdict in verdicts:
        tags |= verdict.overview.tags
    for file in dict.fromkeys(settings_files):
        if not (unused and file.is_file()):
            continue
        named_file = None if file.name == "pyproject.toml" else file
        settings = load_settings(file.parent, named_file)
        accept_lists = {own_setting(file, "accept"): settings.accept}
        for index, override in enumerate(settings.overrides):
            if override_fits(override, tags):
                accept_lists[own_setting(file, "overrides", str(index), "accept")] = override.get("accept", ())
        for setting, entries in accept_lists.items():
            if texts := [entry.text for entry in entries if entry.text.strip() in unused]:
                yield Prune(setting, texts)
