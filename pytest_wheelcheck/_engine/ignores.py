"""Which findings may get an exception without a person writing it, and the edits of the settings that make one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import _globs
from .._checks.rules import RULES
from .._checks.rules.litter import secret_file
from .._checks.rules.sdist import sdist_file_untracked
from .._checks.rules.source import file_not_in_source
from .._finding import Finding
from .._mending.edits import Add
from .._mending.writing import own_setting

_MOST_IGNORED_PATHS = 10
# Nobody has reviewed a file that git does not track, and no rule knows every form of secret.
_ABOUT_UNTRACKED_FILES = (file_not_in_source.name, sdist_file_untracked.name)


def secret_paths(findings: Iterable[Finding]) -> set[str]:
    """Return the files in which a secret was found."""
    return {path for finding in findings if finding.rule == secret_file.name for path in finding.paths}


def safe_to_ignore(failing: Sequence[Finding], all_findings: Sequence[Finding]) -> list[Finding]:
    """Return the failing findings of rules for which an ignore would hide neither an error nor a secret."""
    secrets = secret_paths(all_findings)
    safe = []
    rules = {finding.rule for finding in failing if finding.rule in RULES}
    for rule in sorted(rules.difference(_ABOUT_UNTRACKED_FILES)):
        of_the_rule = [finding for finding in all_findings if finding.rule == rule]
        errors = [finding for finding in of_the_rule if finding.severity == "error"]
        if errors and not _paths_to_ignore(of_the_rule):
            continue  # an ignore of the whole rule would hide the errors too
        watched = secrets.union(*(error.paths for error in errors))
        safe += [finding for finding in failing if finding.rule == rule and watched.isdisjoint(finding.paths)]
    return safe


def edits_to_ignore(findings: Sequence[Finding], settings_file: Path) -> list[Add]:
    """Ignore each rule for the paths of its findings, so that it still watches other files, or else everywhere."""
    edits = []
    for rule in sorted({finding.rule for finding in findings}):
        paths = _paths_to_ignore([finding for finding in findings if finding.rule == rule])
        for path in paths:
            edits.append(Add(own_setting(settings_file, "per-file-ignores", path), [rule]))
        if not paths:
            edits.append(Add(own_setting(settings_file, "ignore"), [rule]))
    return edits


def _paths_to_ignore(findings: Sequence[Finding]) -> list[str]:
    """Return the paths of one rule's findings, or none if only an ignore of the whole rule would cover them."""
    paths = {re.sub(r"^[^/]+\.dist-info/", "{dist_info}/", path) for finding in findings for path in finding.paths}
    paths = {re.sub(r"^[^/]+\.data/", "{data}/", path) for path in paths}
    can_be_named = all(finding.paths for finding in findings) and all(map(_globs.is_valid, paths))
    return sorted(paths) if can_be_named and len(paths) <= _MOST_IGNORED_PATHS else []
