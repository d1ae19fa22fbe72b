"""Rules on what the build's log says, and on whether it is this wheel's log at all."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..._text import shortened
from ..rule import Evidence, Inconclusive, Problem, rule

if TYPE_CHECKING:
    from ..._log.reading import Reading


@rule(
    "log-build-failed",
    "error",
    summary="The log shows that the build failed.",
    cause="A step failed. The wheel is left from an earlier build, or failed its repair or its tests.",
    fix="fix the cause and build again",
    needs=("log",),
)
def log_build_failed(evidence: Evidence) -> Iterator[Problem]:
    from ..._log.explain import explain_failure

    log = _own_log(evidence)
    if log.outcome == "failed":
        first, *rest = explain_failure(log)
        yield Problem(f"the build failed; {first}", details=tuple(rest))
    elif log.outcome == "unknown":
        _require_all_output(log)


@rule(
    "log-extension-skipped",
    "warning",
    summary="An extension failed to compile or link, or was skipped, and the build continued.",
    cause="The extension is optional, or setup.py catches the failure, so users get the slow or reduced fallback.",
    fix="fix the error, or make the extension required for released wheels",
    needs=("log",),
)
def log_extension_skipped(evidence: Evidence) -> Iterator[Problem]:
    from .. import log_problems

    log = _own_log(evidence)
    if log.outcome == "failed":
        return  # log-build-failed reports the cause.
    if log.outcome == "succeeded":
        yield from log_problems.skipped_extensions(evidence.wheel, log)
    _require_all_output(log)


@rule(
    "log-backend-warning",
    "warning",
    summary="The backend or build system printed a warning. Most are notes. An undeclared package or an unmatched "
    "include pattern is a warning if the wheel lacks a related file. With no checkout to compare, the pattern is "
    "always a warning, and the package is one if it is wholly absent. Unmatched exclusions and licence deprecations "
    "are ignored.",
    cause="The configuration does not match the files, or uses something deprecated.",
    fix="do as the message says; the lines after it in the log often have more",
    needs=("log",),
    may_use=("source",),
)
def log_backend_warning(evidence: Evidence) -> Iterator[Problem]:
    from .. import log_problems

    log = _own_log(evidence)
    yield from log_problems.backend_warnings(evidence, log)
    _require_all_output(log)


@rule(
    "log-compiler-warning",
    "warning",
    summary="A compiler or linker warned. The kinds that mean broken code (implicit declarations, incompatible "
    "pointers, a missing return value) are warnings; the rest are notes.",
    cause="The code is wrong or untidy. Newer compilers refuse most of the broken kinds.",
    fix="fix the code at the place given",
    needs=("log",),
)
def log_compiler_warning(evidence: Evidence) -> Iterator[Problem]:
    from .. import log_problems

    log = _own_log(evidence)
    yield from log_problems.compiler_warnings(log)
    _require_all_output(log)


@rule(
    "log-march-native",
    "warning",
    summary="A wheel was compiled with -march=native, -mcpu=native, -xHost, nvcc's -arch=native or rustc's "
    "target-cpu=native. Skipped if the log hides the commands, or the flags are in a response file. Plain linux_* "
    "wheels count as local builds, and pass.",
    cause="The code may use any instruction of the build machine's processor. On an older one it crashes with "
    '"Illegal instruction".',
    fix="leave the flag out of release builds, or choose among builds for several processors at run time",
    needs=("log",),
)
def log_march_native(evidence: Evidence) -> Iterator[Problem]:
    from ..._log.commands import compilation_of
    from ..native_flags import require_all_flags, uses_of_native_flags

    log = _own_log(evidence)
    platforms = {tag.platform for tag in evidence.wheel.tags} - {"any"}
    if all(platform.startswith("linux_") for platform in platforms):
        return  # The wheel is pure, or its plain linux tag shows that it was built for this machine alone.
    compilation = compilation_of(log)
    by_flag = uses_of_native_flags(compilation)
    for flag, places in by_flag.items():
        message = f"compiled with {flag}, so it can crash on another processor than the build machine's"
        yield Problem(message, details=tuple(shortened(places, 5)), subjects=(flag,))
    _require_all_output(log)
    if not by_flag:
        require_all_flags(compilation)


@rule(
    "log-mismatch",
    "error",
    summary="The log is from another build: its wheel name, hash or file list does not match.",
    cause="The log is stale or the wrong one, or the wheel was changed after the build.",
    fix="give the log of the build that made this wheel",
    needs=("log",),
)
def log_mismatch(evidence: Evidence) -> Iterator[Problem]:
    from ..._log.describe import paths_of

    assert evidence.log
    mismatches = evidence.log.mismatches(evidence.wheel.path, evidence.wheel.archive.files)
    if mismatches is None:
        raise Inconclusive("the log names no wheel")
    if mismatches:
        messages = tuple(mismatch.message for mismatch in mismatches)
        yield Problem(messages[0], paths_of(mismatches), details=messages[1:])


def _own_log(evidence: Evidence) -> Reading:
    """Return the log, or skip the rule if the log is about another build."""
    assert evidence.log
    if reason := evidence.log.why_unrelated:
        raise Inconclusive(reason)
    return evidence.log


def _require_all_output(log: Reading) -> None:
    if reason := log.why_incomplete():
        raise Inconclusive(reason)
