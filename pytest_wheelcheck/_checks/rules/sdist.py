"""The rules that only an sdist has: whether it is whole, and whether it agrees with the wheels and the checkout."""

from __future__ import annotations

from collections.abc import Iterator

from ..._edits.wanted_change import SHIP_IN_SDIST
from ..._finding import Severity
from ..._sources.forms import PROJECT_FILES
from ..._text import listing
from ..._wheel.archive import DamagedArchive
from ..rule import Inconclusive, Problem, SdistEvidence, about, rule


@rule(
    "sdist-corrupt",
    "error",
    summary="An sdist is damaged or cut short, or is not one folder with a PKG-INFO and a project in it.",
    cause="A download or copy was cut short, or the archive was made by hand or by `git archive`.",
    fix="build or download the sdist again",
    subject="sdist",
    needs=(),
)
def sdist_corrupt(evidence: SdistEvidence) -> Iterator[Problem]:
    from ..._analysis.sdist import build_inputs
    from ..._analysis.sdist.archive import broken_hard_links

    sdist = evidence.sdist
    try:
        roots, files = sdist.roots, sdist.files
    except DamagedArchive as error:
        yield Problem(f"{sdist.filename} cannot be read: {error.reason}")
        return
    if len(roots) != 1 or not files:
        yield Problem(f"an sdist has one folder at its top, and this has {listing(roots) or 'nothing'}")
    elif "PKG-INFO" not in files:
        yield Problem("the sdist has no PKG-INFO", ("PKG-INFO",))
    elif files.keys().isdisjoint(PROJECT_FILES):
        yield Problem("the sdist has no pyproject.toml or setup.py, so it cannot be built", ("pyproject.toml",))
    elif links := broken_hard_links(sdist):
        paths = [link.partition("/")[2] for link in links]
        yield from about(paths, "the sdist cannot be unpacked, since a hard link leads to no file before it")
    elif reason := build_inputs.invalid_pyproject(sdist):
        yield Problem(f"the sdist cannot be built: {reason}", ("pyproject.toml",), "correct the file, and build again")


@rule(
    "sdist-build-input-missing",
    "error",
    summary="The sdist lacks a file that its build reads: a README, a licence, a `file` for dynamic metadata, or a "
    "path in setup.py. Only a note if the build may work without it.",
    cause="The file is in the checkout, but is not included in the sdist. Installing from the sdist then fails, or "
    "silently loses the file's contents.",
    fix="add the file to the sdist",
    subject="sdist",
)
def sdist_build_input_missing(evidence: SdistEvidence) -> Iterator[Problem]:
    from ..._analysis.sdist import build_inputs

    sdist = evidence.sdist
    for path, named_by, is_optional, _ in build_inputs.missing_inputs(sdist):
        message = f"{path} is not in the sdist, but {named_by} names it"
        severity: Severity | None = "note" if is_optional else None
        if path.startswith("../"):
            hint = "an sdist cannot hold a file from above the project; copy or link it into the project's folder"
            yield Problem(message, (path,), hint, severity)
        else:
            yield Problem(message, (path,), severity=severity, wanted_change=SHIP_IN_SDIST)
    if reason := build_inputs.why_inputs_are_incomplete(sdist):
        raise Inconclusive(reason)


@rule(
    "sdist-metadata-mismatch",
    "warning",
    summary="The sdist's PKG-INFO and the wheels disagree on the requirements, the extras or Requires-Python.",
    cause="They were built from different revisions. Resolvers assume that all files of a release have the same "
    "metadata.",
    fix="build the sdist and the wheels from one commit; the surest way is to build the wheels from the sdist",
    subject="sdist",
    needs=("archive", "siblings"),
)
def sdist_metadata_mismatch(evidence: SdistEvidence) -> Iterator[Problem]:
    from ..._analysis.sdist import metadata

    first_wheel_with: dict[metadata.Difference, str] = {}
    for wheel in evidence.siblings or ():
        for difference in metadata.differences(evidence.sdist.metadata, wheel.metadata):
            first_wheel_with.setdefault(difference, wheel.filename)
    for difference, filename in first_wheel_with.items():
        yield Problem(f"against {filename}: {difference.message}", ("PKG-INFO",), subjects=difference.names)


@rule(
    "sdist-contents-differ",
    "warning",
    summary="A module differs between the sdist and the wheels. Only a note if a build script or plugin may have "
    "rewritten it, unless the sdist's copy is invalid Python or the wheels match the checkout.",
    cause="They were built from different revisions, so users of the sdist get different code.",
    fix="build the sdist and the wheels from one commit; the surest way is to build the wheels from the sdist",
    subject="sdist",
    needs=("archive", "siblings"),
)
def sdist_contents_differ(evidence: SdistEvidence) -> Iterator[Problem]:
    from ..._analysis.sdist import agreement

    broken, outdated, from_another_source, unexplained = [], [], [], []
    for module in agreement.different_modules(evidence.sdist, evidence.wheels_built_apart):
        if module.is_broken_in_sdist:
            broken.append(module.path)
        elif evidence.source and module.is_shipped_unchanged_from(evidence.source):
            outdated.append(module.path)
        elif module.may_be_rewritten:
            unexplained.append(module.path)
        else:
            from_another_source.append(module.path)
    yield from about(broken, "valid Python in the wheels but not in the sdist")
    yield from about(outdated, "other code in the sdist than in the wheels and the checkout")
    yield from about(
        from_another_source, "other code in the sdist than in the wheels, and the build rewrites no module"
    )
    hint = "unless the build rewrites these modules, build the sdist and the wheels from one commit"
    yield from about(unexplained, "other code in the sdist than in the wheels", hint, "note")


@rule(
    "sdist-file-missing",
    "warning",
    summary="The sdist lacks a module that the wheels have, or a tracked file that a package or its C code needs. A "
    "broken link counts as missing. Only a note for other files missing from a folder of code or tests. Explicitly "
    "excluded files count only if the wheels have them.",
    cause="The backend's configuration does not cover the file, so a wheel built from the sdist lacks it too.",
    fix="add the files to the sdist",
    subject="sdist",
)
def sdist_file_missing(evidence: SdistEvidence) -> Iterator[Problem]:
    from .. import sdist_problems

    yield from sdist_problems.missing_files(evidence)


@rule(
    "sdist-file-untracked",
    "warning",
    summary="The sdist has a file that git does not track and the build did not make. Only a note if git ignores it, "
    "or the sdist was made only to build a wheel.",
    cause="The file was in the checkout during the build, so another checkout would give a different sdist.",
    fix="move it out of the project, or exclude it from the sdist; `git add` it only if it is meant to be published",
    subject="sdist",
    needs=("archive", "source"),
    may_use=("siblings",),
)
def sdist_file_untracked(evidence: SdistEvidence) -> Iterator[Problem]:
    from .. import sdist_problems

    yield from sdist_problems.untracked_files(evidence)
