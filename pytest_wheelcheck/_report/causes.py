"""Groups the findings on one file that have the same cause, so that a report for people can give each cause once.

For example, a module that the build lost also makes an import fail. Rules do not know of each other, since any of them
may be ignored. So findings are matched here by their fields: an absent file or module, a line of code, an entry point.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from .._finding import SEVERITIES, Finding, Location, Severity, clues_of
from .._wheel.layout import is_extension, module_name, module_of, parents

# These rules report files that are missing from the wheel. If several report the same file, the report shows the
# earliest in this list, because its hint is the most likely to fix the root cause.
_LOSS_RULES = ("log-extension-skipped", "source-file-missing", "file-dropped", "platform-contents-differ")
# The next two groups of rules report something that breaks because a file is absent. In the first group, a finding's
# `paths` are the absent files. In the second, its `clues.absent` has them.
_NEEDS_ITS_PATHS = ("static-file-missing", "migration-missing", "py-typed-missing")
_NEEDS_OTHER_FILES = (
    "translation-not-compiled",
    "missing-module",
    "missing-data-file",
    "entry-point-target-missing",
    "stub-broken",
)
_NO_BINARY = "platform-wheel-without-binary"
# These rules predict that an import fails, either at a line of code or while a binary is loaded.
_FAILS_AT_A_LINE = (
    "missing-module",
    "missing-data-file",
    "undeclared-dependency",
    "syntax-error",
    "python-floor-too-low",
    "stdlib-module-removed",
    "version-lookup-wrong",
)
_FAILS_IN_A_BINARY = (
    "binary-wrong-platform",
    "library-not-bundled",
    "library-unreachable",
    "binary-unloadable",
    "symbol-undefined",
    "extension-without-init",
    "executable-stack",
)
_FAILED_RUNS = ("import-failed", "entry-point-failed")
# A finding can only be the consequence of a finding whose rule comes earlier in this order.
_ORDER = (
    *_LOSS_RULES,
    *_NEEDS_ITS_PATHS,
    *_NEEDS_OTHER_FILES,
    _NO_BINARY,
    *_FAILS_AT_A_LINE,
    *_FAILS_IN_A_BINARY,
    *_FAILED_RUNS,
)


class Cause(NamedTuple):
    """A finding that is a root cause, and the findings that are only its consequences.

    For example, a module that was not shipped is the root cause of a failed import of that module.
    """

    finding: Finding
    consequences: tuple[Finding, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (self.finding, *self.consequences)

    @property
    def severity(self) -> Severity:
        """The highest severity of all its findings, so that no error hides under a note."""
        severities = [finding.severity for finding in self.findings]
        return min(severities, key=SEVERITIES.index)


def by_cause(findings: Sequence[Finding]) -> list[Cause]:
    """Group the findings on one file by their cause, with the highest severity first."""
    earlier: list[Finding] = []
    losses: dict[str, Finding] = {}  # For each name of a lost file, this has the first finding that reports the loss.
    root_of: dict[Finding, Finding] = {}  # For each consequence, this has the finding at the start of its chain.
    consequences: dict[Finding, list[Finding]] = {}
    for rule in dict.fromkeys(_ORDER):
        of_rule = [finding for finding in findings if finding.rule == rule]
        for finding in of_rule:
            if explanation := _explanation_of(finding, earlier, losses):
                root = root_of.get(explanation, explanation)
                root_of[finding] = root
                consequences.setdefault(root, []).append(finding)
        earlier += of_rule
        if rule in _LOSS_RULES:
            for loss in of_rule:
                for name in _names_of_lost_files(loss):
                    losses.setdefault(name, loss)

    causes = []
    for finding in findings:
        if finding not in root_of:
            causes.append(Cause(finding, tuple(consequences.get(finding, ()))))
    return sorted(causes, key=lambda cause: SEVERITIES.index(cause.severity))


def _explanation_of(finding: Finding, earlier: Sequence[Finding], losses: Mapping[str, Finding]) -> Finding | None:
    """Return the earlier finding of which this finding is only a consequence, if there is one."""
    if finding.rule == _NO_BINARY:
        for loss in earlier:
            if _has_lost_an_extension(loss):
                return loss
        return None
    if finding.rule in _FAILED_RUNS:
        for prediction in earlier:
            if _predicts(prediction, finding):
                return prediction
    # The finding is a consequence only if earlier findings report all of its absent files. A consequence is shown
    # without its hint, so otherwise the user would get no fix for the remaining files.
    causes = [_loss_of(name, losses) for name in _absent_files(finding)]
    return causes[0] if causes and all(causes) else None


def _absent_files(finding: Finding) -> list[str]:
    """Return what the finding says is absent: files, folders, globs, and modules as paths with no suffix."""
    absent = list(clues_of(finding).absent)
    if finding.rule in (*_LOSS_RULES, *_NEEDS_ITS_PATHS):
        absent += [_without_extension_suffix(path) for path in finding.paths]
    return absent


def _names_of_lost_files(loss: Finding) -> Iterator[str]:
    """Yield each name by which other code may ask for a lost file: its own, its module's and its folders'."""
    for path in _absent_files(loss):
        yield from (path, path.removesuffix(".py"), *parents(path))


def _loss_of(name: str, losses: Mapping[str, Finding]) -> Finding | None:
    """Return the finding that reports `name` as missing from the wheel. `name` is a path, a module or a glob."""
    if "*" not in name:
        return losses.get(name)
    for lost_name, loss in losses.items():
        if fnmatchcase(lost_name, name):
            return loss
    return None


def _has_lost_an_extension(finding: Finding) -> bool:
    if finding.rule == "log-extension-skipped":
        return True
    return finding.rule in _LOSS_RULES and any(is_extension(path) for path in finding.paths)


def _without_extension_suffix(path: str) -> str:
    """Drop the suffix of an extension module, which differs from wheel to wheel."""
    module = module_name(path) if is_extension(path) else None
    return module.replace(".", "/") if module else path


def _predicts(finding: Finding, failure: Finding) -> bool:
    """Return whether a finding from reading the wheel explains why running the wheel failed."""
    if finding.rule == "entry-point-target-missing":
        return failure.rule == "entry-point-failed" and set(failure.subjects) <= set(finding.subjects)
    if finding.rule in _FAILS_IN_A_BINARY:
        return _stops_the_loader(finding, clues_of(failure).exception)
    if finding.rule == "missing-module" and _absent_files(finding) == _absent_files(failure):
        return True
    if finding.rule in _FAILS_AT_A_LINE:
        return any(_failed_at(failure, location) for location in clues_of(finding).locations)
    return False


def _failed_at(failure: Finding, location: Location) -> bool:
    """Return whether a failed import went through this line of code."""
    clues = clues_of(failure)
    # A module that does not compile has no frame in the traceback. Python ends a SyntaxError's text with its place.
    if clues.exception.endswith(f"({posixpath.basename(location.file)}, line {location.line})"):
        return True
    return location in clues.locations


def _stops_the_loader(finding: Finding, exception: str) -> bool:
    """Return whether the loader's error names the finding's binary, or the library or function that it lacks."""
    if finding.rule in ("library-not-bundled", "library-unreachable"):
        return any(library in exception for library in clues_of(finding).libraries)
    if finding.rule == "extension-without-init":
        return any(f"(PyInit_{module_of(path)})" in exception for path in finding.paths)
    return any(path in exception for path in finding.paths)
