"""Which findings on one file only repeat another, so that a report for people can say each cause once.

Rules do not know of each other, since any of them may be ignored. So findings are matched here by what they name: a
file or module that is absent, a line of code, an entry point.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from .._finding import SEVERITIES, Finding, Severity
from .._wheel.layout import is_extension, module_name, parents

# These say what the wheel has lost. Those whose fix comes nearest to the cause are first.
_LOSSES = ("log-extension-skipped", "source-file-missing", "file-dropped", "platform-contents-differ")
# These say what breaks for want of a file: they have it among their paths, or else name it in their message.
_WANTS_BY_PATH = ("static-file-missing", "migration-missing", "py-typed-missing", "translation-not-compiled")
_WANTS_BY_NAME = ("missing-module", "missing-data-file", "entry-point-target-missing")
_NO_BINARY = "platform-wheel-without-binary"
# These foresee that an import fails: at a line of code, or in loading a binary.
_AT_A_LINE = (
    "missing-module",
    "missing-data-file",
    "undeclared-dependency",
    "syntax-error",
    "python-floor-too-low",
    "stdlib-module-removed",
)
_IN_A_BINARY = (
    "binary-wrong-platform",
    "library-not-bundled",
    "library-unreachable",
    "symbol-undefined",
    "extension-without-init",
    "executable-stack",
)
_FAILURES = ("import-failed", "entry-point-failed")
# A finding can only repeat one whose rule comes earlier.
_ORDER = (*_LOSSES, *_WANTS_BY_PATH, *_WANTS_BY_NAME, _NO_BINARY, *_AT_A_LINE, *_IN_A_BINARY, *_FAILURES)


class Cause(NamedTuple):
    """The finding with the best fix, and those that follow from it."""

    finding: Finding
    repeats: tuple[Finding, ...] = ()

    @property
    def severity(self) -> Severity:
        """The gravest, so that no error hides under a note."""
        return min((each.severity for each in (self.finding, *self.repeats)), key=SEVERITIES.index)


def by_cause(findings: Sequence[Finding]) -> list[Cause]:
    """Of one file, the gravest first. Each finding either leads a cause or is among the repeats of one."""
    earlier: list[Finding] = []
    lost: dict[str, Finding] = {}
    leader_of: dict[Finding, Finding] = {}
    repeats: dict[Finding, list[Finding]] = {}
    for rule in dict.fromkeys(_ORDER):
        own = [finding for finding in findings if finding.rule == rule]
        for finding in own:
            if repeated := _repeated_by(finding, earlier, lost):
                leader_of[finding] = leader_of.get(repeated, repeated)
                repeats.setdefault(leader_of[finding], []).append(finding)
        earlier += own
        if rule in _LOSSES:
            lost = {name: loss for loss in own for name in _lost(loss)} | lost
    causes = (Cause(each, tuple(repeats.get(each, ()))) for each in findings if each not in leader_of)
    return sorted(causes, key=lambda cause: SEVERITIES.index(cause.severity))


def _repeated_by(finding: Finding, earlier: Sequence[Finding], lost: Mapping[str, Finding]) -> Finding | None:
    if finding.rule == _NO_BINARY:
        return next((each for each in earlier if each.rule in _LOSSES and _has_lost_an_extension(each)), None)
    if finding.rule in _FAILURES and (foreseen := next((each for each in earlier if _foresees(each, finding)), None)):
        return foreseen
    # Only if all is accounted for, or the fix for the rest would go unsaid.
    losses = [_loss_of(name, lost) for name in _wanted(finding)]
    return losses[0] if losses and all(losses) else None


def _lost(loss: Finding) -> Iterator[str]:
    """Each name by which a lost file may be wanted: its own, its module's and its folders'."""
    for path in map(_without_suffix_of_extension, loss.paths):
        yield from (path, path.removesuffix(".py"), *parents(path))
    if skipped := re.match(r"the extension (.+) failed to build", loss.message):
        yield from skipped[1].replace(".", "/").split(", ")


def _loss_of(wanted: str, lost: Mapping[str, Finding]) -> Finding | None:
    if "*" in wanted:
        return next((loss for name, loss in lost.items() if fnmatchcase(name, wanted)), None)
    return lost.get(wanted)


def _has_lost_an_extension(loss: Finding) -> bool:
    return loss.rule == "log-extension-skipped" or any(map(is_extension, loss.paths))


def _without_suffix_of_extension(path: str) -> str:
    """An extension module has another suffix in each wheel."""
    module = module_name(path) if is_extension(path) else None
    return module.replace(".", "/") if module else path


def _wanted(finding: Finding) -> list[str]:
    """What the finding says is absent: files, folders, globs, and modules as paths with no suffix."""
    if finding.rule == "translation-not-compiled":
        return [path.removesuffix(".po") + ".mo" for path in finding.paths]
    if finding.rule in (*_LOSSES, *_WANTS_BY_PATH):
        return list(map(_without_suffix_of_extension, finding.paths))
    absent = None
    if finding.rule in _FAILURES:
        absent = re.match(r".*No module named '(.+?)'", finding.message)
    elif finding.rule in _WANTS_BY_NAME:
        absent = re.match(r"(?:module )?(.+?) is not in the wheel", finding.message)
    if not absent:
        return []
    if finding.rule == "missing-data-file":
        others = re.search(r"^also absent: (.+)", finding.message, re.MULTILINE)
        return [absent[1], *(others[1].split(", ") if others else ())]
    return [absent[1].replace(".", "/")]


def _foresees(finding: Finding, failure: Finding) -> bool:
    """Whether a finding from reading the wheel is why running it failed."""
    headline = failure.message.partition("\n")[0]
    if finding.rule == "entry-point-target-missing":
        entry = re.match(r"entry point (.+? in \[.+?\])", headline)
        return bool(entry and f" {entry[1]}" in finding.message)
    if finding.rule in _IN_A_BINARY:
        return _stops_the_loader(finding, headline)
    if finding.rule == "missing-module" and _wanted(finding) == _wanted(failure):
        return True  # it names only one of the lines that import the module
    if finding.rule not in _AT_A_LINE:
        return False
    if syntax := re.search(r"Error: .*\((.+), line (\d+)\)$", headline):  # how Python words a SyntaxError
        return any(posixpath.basename(place) == f"{syntax[1]}:{syntax[2]}" for place in _places(finding))
    place = re.search(r"^at (.+:\d+)$", failure.message, re.MULTILINE)
    return bool(place and place[1] in _places(finding))


def _stops_the_loader(finding: Finding, error: str) -> bool:
    """The loader's error names the binary, or the library or the init function that it looked for."""
    sought = re.search(r"([^\s/]+): cannot open shared object file|\((PyInit_\w+)\)", error)
    if sought:
        return (sought[1] or sought[2]) in finding.message
    return any(path in error for path in finding.paths)


def _places(finding: Finding) -> list[str]:
    """Each 'path:line' that it names."""
    return re.findall(r"[^\s(]+:\d+", finding.message)
