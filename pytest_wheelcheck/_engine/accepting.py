"""Which findings may be accepted without a person writing the entry, and the edits of the settings that do so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.tags import Tag

from .._checks.rules import RULES
from .._checks.rules.litter import secret_file
from .._checks.rules.settings import unused_exception
from .._finding import Finding
from .._mending.edits import Add, Prune
from .._mending.writing import own_setting
from .._settings import load_settings, override_fits
from .._settings.accept import ACCEPTED_ONLY_BY_HAND, entries_for
from .verdict import Verdict, all_findings


class Acceptance(NamedTuple):
    """The failing findings that get an entry, the edits that add those, and the findings that get none."""

    accepted: list[Finding]
    edits: list[Add]
    refused: list[Finding]


def secret_paths(findings: Iterable[Finding]) -> set[str]:
    """Return the files in which a secret was found."""
    paths: set[str] = set()
    for finding in findings:
        if finding.rule == secret_file.name:
            paths.update(finding.paths)
    return paths


def plan_acceptance(verdicts: Sequence[Verdict], settings_files: Sequence[Path]) -> Acceptance:
    """Accept each failing finding whose entries would hide neither an error nor a secret.

    `settings_files` has, for each verdict, the file that gets its entries.
    """
    findings = all_findings(verdicts)
    secrets = secret_paths(findings)
    errors: set[tuple[str, str]] = set()
    for finding in findings:
        if finding.severity == "error":
            errors.update((finding.rule, subject) for subject in finding.subjects)
    accepted: dict[Finding, None] = {}
    refused: dict[Finding, None] = {}
    entries: dict[Path, set[str]] = {}
    for verdict, file in zip(verdicts, settings_files, strict=True):
        for finding in verdict.failing:
            if finding.rule == unused_exception.name:
                continue
            hides_an_error = any((finding.rule, subject) in errors for subject in finding.subjects)
            needs_a_person = finding.rule in ACCEPTED_ONLY_BY_HAND or finding.rule not in RULES
            if hides_an_error or needs_a_person or not secrets.isdisjoint(finding.paths):
                refused[finding] = None
            else:
                accepted[finding] = None
                entries.setdefault(file, set()).update(entries_for(finding))
    edits = [Add(own_setting(file, "accept"), [*sorted(new)], one_per_line=True) for file, new in entries.items()]
    return Acceptance(list(accepted), edits, list(refused))


def edits_to_remove_unused(verdicts: Sequence[Verdict], settings_files: Iterable[Path]) -> Iterator[Prune]:
    """Remove the entries of `accept` that `unused-exception` reported, from the general list and the overrides."""
    unused: set[str] = set()
    for finding in all_findings(verdicts):
        if finding.rule == unused_exception.name:
            unused.update(finding.subjects)
    # An override that fits none of these wheels keeps its entries, even if another list has the same one.
    tags: set[Tag] = set()
    for verdict in verdicts:
        tags |= verdict.overview.tags
    for file in dict.fromkeys(settings_files):
        if not (unused and file.is_file()):
            continue
        settings = load_settings(file.parent, None if file.name == "pyproject.toml" else file)
        lists = {own_setting(file, "accept"): settings.accept}
        for index, override in enumerate(settings.overrides):
            if override_fits(override, tags):
                lists[own_setting(file, "overrides", str(index), "accept")] = override.get("accept", ())
        for place, entries in lists.items():
            if texts := [entry.text for entry in entries if entry.text.strip() in unused]:
                yield Prune(place, texts)
