"""Turns the differences between the files of an sdist, its checkout and its wheels into problems."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from .._analysis.compare import changes
from .._analysis.compare.source import SourceTree
from .._analysis.compare.unneeded import unneeded
from .._analysis.sdist import agreement, build_inputs, contents
from .._backends import PackageFile
from .._edits.wanted_change import SHIP_IN_SDIST
from .._wheel.litter import litter_of
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile
from .hints import shipped_among
from .rule import Inconclusive, Problem, SdistEvidence, about
from .sdist_clutter import all_names, is_litter, secrets_by_kind, severity_of_clutter


def missing_files(evidence: SdistEvidence) -> Iterator[Problem]:
    """Yield problems for the files that the checkout or the wheels have and the sdist lacks."""
    sdist, source = evidence.sdist, evidence.source
    wheels = evidence.wheels_built_apart
    yield from _dangling_links(evidence)
    if source is None:
        yield from _only_in_wheels(sdist, wheels)  # Without a checkout, the wheels still show what the sdist needs.
        raise Inconclusive(evidence.why_absent["source"])
    build_input_paths = {build_input.path for build_input in build_inputs.missing_inputs(sdist)}
    absent, not_excluded = [], []
    for path in contents.lacking(sdist, source.files):
        if path in build_input_paths:
            continue  # sdist-build-input-missing reports the file.
        absent.append(path)
        if not source.backend.excludes(PackageFile(path.removeprefix("src/"), path)):
            not_excluded.append(path)
    message = f"{_among_the_sources(source)} but not in the sdist"
    if evidence.is_by_product:
        # The wheel was built from this sdist, so it lacks the same package files, and source-file-missing reports
        # those. Only C headers are checked here: a header that only other platforms include does not break this build,
        # so no other rule would notice it.
        yield from about(contents.included_headers(sdist, not_excluded), message, wanted_change=SHIP_IN_SDIST)
        return
    needed = {
        *contents.in_packages(not_excluded, sdist, wheels, source),
        *contents.included_headers(sdist, not_excluded),
        *contents.tracked_in_wheels(sdist, wheels, source).intersection(absent),
    }
    for_developers = _for_developers(needed, evidence.siblings or (), source)
    yield from about(for_developers, f"only for developers, and {message}", severity="note")
    folders = {posixpath.dirname(path) for path in sdist.files}
    for paths in changes.by_folder(sorted(needed - for_developers), folders).values():
        yield from about(paths, message, wanted_change=SHIP_IN_SDIST)
    others = contents.in_incomplete_folders(sdist, set(not_excluded) - needed)
    yield from about(others, f"outside the packages, {message}", severity="note")


def _only_in_wheels(sdist: SdistFile, wheels: Sequence[WheelFile]) -> Iterator[Problem]:
    """Report the files of the wheels that the sdist lacks. Data files get a note, since the build may generate them."""
    modules, data = [], []
    for name in contents.only_in_wheels(sdist, wheels):
        if name.endswith(".py"):
            modules.append(name)
        elif not litter_of(name):
            data.append(name)
    yield from about(modules, "in the wheels but not in the sdist", wanted_change=SHIP_IN_SDIST)
    yield from about(data, "data in the wheels but not in the sdist", severity="note", wanted_change=SHIP_IN_SDIST)


def _for_developers(paths: set[str], wheels: Sequence[WheelFile], source: SourceTree) -> set[str]:
    """Return those of the checkout's `paths` that only developers need: no wheel ships them or needs them."""
    if not wheels:
        return set()
    candidates = paths
    for wheel in wheels:
        installed = source.installed(wheel, candidates)
        missing = {path: source_path for path, source_path in installed.items() if path not in wheel.layout.site}
        candidates = {missing[path] for path in unneeded(missing, wheel, source)}
    return candidates


def _dangling_links(evidence: SdistEvidence) -> Iterator[Problem]:
    sdist = evidence.sdist
    links = set(agreement.dangling_links(sdist))
    needed = contents.installed_among(links, sdist, evidence.siblings or ()) if links else set()
    hint = "add the files that they lead to, or replace the links with copies"
    yield from about(needed, "in a package, but a link to nothing in the sdist", hint)
    yield from about(links - needed, "a link to nothing", hint, "note")


def untracked_files(evidence: SdistEvidence) -> Iterator[Problem]:
    """Yield problems for the files of the sdist that git does not track and the build did not make."""
    assert evidence.source
    not_tracked = contents.untracked_or_ignored(evidence.sdist, evidence.source)
    names = {name for name in not_tracked if not is_litter(evidence, name)}
    names -= contents.left_by_tools(evidence.sdist)
    if names:  # secret-file reports secrets, and this rule's hint must not suggest committing one.
        names -= all_names(secrets_by_kind(evidence))
    if evidence.is_by_product:  # file-not-in-source reports the files that also reached the wheel.
        for wheel in evidence.siblings or ():
            names -= shipped_among(names, evidence.source, wheel)
    ignored = evidence.source.ignored_among(names)
    message = f"in the sdist but not {_among_the_sources(evidence.source)}"
    yield from about(names - ignored, message, severity=severity_of_clutter(evidence))
    yield from about(ignored, "in the sdist but ignored by git", "unless the build makes it, delete it", "note")


def _among_the_sources(source: SourceTree) -> str:
    """Return a phrase that says that a file is part of the source, such as 'tracked by git'."""
    return "tracked by git" if source.is_in_git else f"in {source.label}"
