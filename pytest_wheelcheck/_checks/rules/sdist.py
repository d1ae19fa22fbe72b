"""The sdist: rules of its own, and the checks by which some of the wheel's rules judge it too."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence

from packaging.utils import canonicalize_name, canonicalize_version

from ..._analysis import upload_metadata, validation
from ..._analysis.compare import changes
from ..._analysis.compare.source import SourceTree
from ..._analysis.compare.unneeded import unneeded
from ..._analysis.sdist import agreement, build_inputs, contents, metadata
from ..._analysis.sdist.archive import broken_hard_links, filename_for_the_index, refused_entries
from ..._analysis.secrets import (
    FIXTURE,
    LARGEST_SECRET,
    PRIVATE_SETTINGS,
    is_junk,
    is_named_as_fake,
    is_settings_file,
    kind_of_secret,
    may_hold_a_secret,
    sets_a_credential,
)
from ..._backends import PackageFile
from ..._finding import Severity
from ..._mending.wanted_change import DROP_FROM_SDIST, SHIP_IN_SDIST
from ..._sources.forms import PROJECT_FILES
from ..._text import listing
from ..._wheel.archive import DamagedArchive
from ..._wheel.litter import Litter, litter_of
from ..._wheel.metadata import Metadata
from ..._wheel.paths import kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from ..rule import Inconclusive, Problem, Rule, SdistEvidence, about, for_sdists, rule
from . import archive, litter, upload
from . import metadata as metadata_rules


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
        paths = (link.partition("/")[2] for link in links)
        yield from about(paths, "the sdist cannot be unpacked, since a hard link leads to no file before it")
    elif reason := build_inputs.invalid_pyproject(sdist):
        yield Problem(f"the sdist cannot be built: {reason}", ("pyproject.toml",), "correct the file, and build again")


@rule(
    "sdist-build-input-missing",
    "error",
    summary="The sdist lacks a file that its own build reads: a README, a licence, a dynamic `file`, or a literal path "
    "in setup.py. A note if the build may go on without it.",
    cause="The file is in the checkout, where the build works, and nothing tells the backend to put it in the sdist. "
    "Installing from the sdist then fails, or silently loses what the file held.",
    fix="add the file to the sdist",
    subject="sdist",
)
def sdist_build_input_missing(evidence: SdistEvidence) -> Iterator[Problem]:
    sdist = evidence.sdist
    for path, named_by, is_optional, _ in build_inputs.missing_inputs(sdist):
        hint = ""
        if path.startswith("../"):
            hint = "an sdist cannot hold a file from above the project; copy or link it into the project's folder"
        message = f"{path} is not in the sdist, but {named_by} names it"
        yield Problem(
            message, (path,), hint, "note" if is_optional else None, wanted_change=None if hint else SHIP_IN_SDIST
        )
    if reason := build_inputs.why_inputs_are_incomplete(sdist):
        raise Inconclusive(reason)


@rule(
    "sdist-metadata-mismatch",
    "warning",
    summary="The sdist's PKG-INFO and the wheels disagree on the requirements, the extras or Requires-Python.",
    cause="They were built from different states of the source. Resolvers take one file's word for the whole release.",
    fix="build the sdist and the wheels from one commit; the surest way is to build the wheels from the sdist",
    subject="sdist",
    needs=("archive", "siblings"),
)
def sdist_metadata_mismatch(evidence: SdistEvidence) -> Iterator[Problem]:
    found: dict[metadata.Difference, str] = {}
    for wheel in evidence.siblings or ():
        for difference in metadata.differences(evidence.sdist.metadata, wheel.metadata):
            found.setdefault(difference, wheel.filename)
    for difference, filename in found.items():
        yield Problem(f"against {filename}: {difference.words}", ("PKG-INFO",), subjects=difference.names)


@rule(
    "sdist-contents-differ",
    "warning",
    summary="A module has other code in the sdist than in the wheels. A note if the build may have rewritten it: the "
    "build runs a script or a plugin, the sdist's copy is valid Python, and no checkout shows that it ships unchanged.",
    cause="They were built from different states of the source, so users of the sdist get other code.",
    fix="build the sdist and the wheels from one commit; the surest way is to build the wheels from the sdist",
    subject="sdist",
    needs=("archive", "siblings"),
)
def sdist_contents_differ(evidence: SdistEvidence) -> Iterator[Problem]:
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
    "link to nothing counts as absent. A note for the rest of a folder of code or tests. What the backend is told "
    "to exclude counts only if the wheels have it.",
    cause="The backend's configuration does not cover the file, so a wheel built from the sdist lacks it too.",
    fix="add the files to the sdist",
    subject="sdist",
)
def sdist_file_missing(evidence: SdistEvidence) -> Iterator[Problem]:
    sdist, source = evidence.sdist, evidence.source
    wheels = evidence.wheels_built_apart
    yield from _dangling_links(evidence)
    if source is None:
        # Without a checkout, the wheels still show what the sdist needs. A data file is only a note, since the build
        # may generate it.
        shipped = contents.only_in_wheels(sdist, wheels)
        modules = {name for name in shipped if name.endswith(".py")}
        data = (name for name in shipped - modules if not litter_of(name))
        yield from about(modules, "in the wheels but not in the sdist", wanted_change=SHIP_IN_SDIST)
        yield from about(data, "data in the wheels but not in the sdist", severity="note", wanted_change=SHIP_IN_SDIST)
        raise Inconclusive(evidence.why_absent["source"])
    reported = {each.path for each in build_inputs.missing_inputs(sdist)}
    absent = [path for path in contents.lacking(sdist, source.files) if path not in reported]
    backend = source.backend
    lacking = [path for path in absent if not backend.excludes(PackageFile(path.removeprefix("src/"), path))]
    message = f"{_among_the_sources(source)} but not in the sdist"
    if evidence.is_by_product:
        # The wheel was built from this sdist, so source-file-missing reports what the packages lack. It would not
        # notice a missing header that only other platforms include.
        yield from about(contents.included_headers(sdist, lacking), message, wanted_change=SHIP_IN_SDIST)
        return
    needed = {
        *contents.in_packages(lacking, sdist, wheels, source),
        *contents.included_headers(sdist, lacking),
        *contents.tracked_in_wheels(sdist, wheels, source).intersection(absent),
    }
    for_developers = _for_developers(needed, evidence.siblings or (), source)
    yield from about(for_developers, f"only for developers, and {message}", severity="note")
    folders = {posixpath.dirname(path) for path in sdist.files}
    for paths in changes.by_folder(sorted(needed - for_developers), folders).values():
        yield from about(paths, message, wanted_change=SHIP_IN_SDIST)
    others = contents.in_incomplete_folders(sdist, set(lacking) - needed)
    yield from about(others, f"outside the packages, {message}", severity="note")


def _for_developers(paths: set[str], wheels: Sequence[WheelFile], source: SourceTree) -> set[str]:
    """Return the paths of the checkout that no wheel ships, and that the users of every wheel can do without."""
    found = paths if wheels else set()
    for wheel in wheels:
        missing = {
            path: source_path
            for path, source_path in source.installed(wheel, found).items()
            if path not in wheel.layout.site
        }
        found = {missing[path] for path in unneeded(missing, wheel, source)}
    return found


def _dangling_links(evidence: SdistEvidence) -> Iterator[Problem]:
    sdist = evidence.sdist
    links = set(agreement.dangling_links(sdist))
    needed = contents.installed_among(links, sdist, evidence.siblings or ()) if links else set()
    hint = "add the files that they lead to, or replace the links with copies"
    yield from about(needed, "in a package, but a link to nothing in the sdist", hint)
    yield from about(links - needed, "a link to nothing", hint, "note")


@rule(
    "sdist-file-untracked",
    "warning",
    summary="The sdist has a file that git neither tracks nor ignores, and that the build did not make. A note if "
    "git ignores it, or if the sdist was built only on the way to a wheel.",
    cause="It lay in the checkout when the sdist was built, so another checkout would build another sdist.",
    fix="move it out of the project, or exclude it from the sdist; `git add` it only if it is meant to be published",
    subject="sdist",
    needs=("archive", "source"),
    may_use=("siblings",),
)
def sdist_file_untracked(evidence: SdistEvidence) -> Iterator[Problem]:
    assert evidence.source
    not_tracked = contents.untracked_or_ignored(evidence.sdist, evidence.source)
    names = {name for name in not_tracked if not _is_litter(evidence, name)}
    names -= contents.left_by_tools(evidence.sdist)
    if names:  # secret-file reports secrets, and this rule's hint must not suggest committing one.
        names -= _all_names(_secrets_by_kind(evidence))
    if evidence.is_by_product:  # file-not-in-source reports the files that also reached the wheel.
        for wheel in evidence.siblings or ():
            installed = evidence.source.installed(wheel, names)
            names -= {source_path for path, source_path in installed.items() if path in wheel.layout.site}
    ignored = evidence.source.ignored_among(names)
    message = f"in the sdist but not {_among_the_sources(evidence.source)}"
    yield from about(names - ignored, message, severity=_severity_of_clutter(evidence))
    yield from about(ignored, "in the sdist but ignored by git", "unless the build makes it, delete it", "note")


@for_sdists(archive.unsafe_path)
def unsafe_path(evidence: SdistEvidence) -> Iterator[Problem]:
    faults: dict[str, list[str]] = {}
    for member in evidence.sdist.members:
        fault = archive.why_unsafe(member.stored)
        if member.is_special:
            fault = "a device or a pipe"
        elif member.link and posixpath.normpath(member.link).partition("/")[0] not in evidence.sdist.roots:
            fault = "a link that leads out of the sdist"
        if fault:
            faults.setdefault(fault, []).append(member.stored)
    for fault, names in faults.items():
        yield from about(names, fault, "build the sdist with the backend, from files inside the project's folder")


@for_sdists(metadata_rules.metadata_invalid)
def metadata_invalid(evidence: SdistEvidence) -> Iterator[Problem]:
    for subject, fault in validation.faults(_pkg_info(evidence)):
        yield Problem(f"PKG-INFO: {fault}", ("PKG-INFO",), subjects=(subject,))


@for_sdists(metadata_rules.name_version_mismatch)
def name_version_mismatch(evidence: SdistEvidence) -> Iterator[Problem]:
    sdist, declared = evidence.sdist, _pkg_info(evidence)
    name, version = declared.get("Name"), declared.get("Version")
    if not (name and version):
        return  # metadata-invalid reports the absent field.
    in_filename = (sdist.name, canonicalize_version(str(sdist.version)))
    in_pkg_info = (canonicalize_name(name), canonicalize_version(version))
    if sdist.parsed_name is None:
        yield Problem(f"{sdist.filename} is not named NAME-VERSION.tar.gz; PKG-INFO says {name} {version}")
    elif in_filename != in_pkg_info:
        message = f"the file name says {sdist.name} {sdist.version}, and PKG-INFO says {name} {version}"
        yield Problem(message, ("PKG-INFO",))
    elif not sdist.has_its_own_root:
        yield Problem(f"{sdist.filename} unpacks to a folder of another name, {sdist.roots[0]}", severity="warning")


@for_sdists(litter.bytecode_file)
def bytecode_file(evidence: SdistEvidence) -> Iterator[Problem]:
    names = (name for name in evidence.sdist.files if litter_of(name) & Litter.BYTECODE)
    bytecode = [name for name in names if _is_litter(evidence, name)]
    yield from about(bytecode, "bytecode", severity=_severity_of_clutter(evidence), wanted_change=DROP_FROM_SDIST)


@for_sdists(litter.junk_file)
def junk_file(evidence: SdistEvidence) -> Iterator[Problem]:
    names = (name for name in evidence.sdist.files if not litter_of(name) & Litter.BYTECODE)
    litter = {name for name in names if _is_litter(evidence, name)}
    yield from about(litter, "litter", severity=_severity_of_clutter(evidence), wanted_change=DROP_FROM_SDIST)
    leftovers = contents.left_by_tools(evidence.sdist) - litter
    message = "a virtual environment, or the output of an earlier build"
    yield from about(leftovers, message, severity=_severity_of_clutter(evidence), wanted_change=DROP_FROM_SDIST)


@for_sdists(litter.secret_file)
def secret_file(evidence: SdistEvidence) -> Iterator[Problem]:
    found = _secrets_by_kind(evidence)
    for kind, names in found.items():
        untracked = evidence.source.untracked_among(names) if evidence.source else set()
        made_up = [name for name in names if name not in untracked and is_named_as_fake(name, evidence.sdist.name)]
        yield from litter.about_secrets(names, kind, DROP_FROM_SDIST, made_up)
    if evidence.source and not contents.is_in_git(evidence.source):
        certain = _all_names(found)
        possible = _all_names(_secrets_by_kind(evidence, trusts_fixtures=False))
        message = "a secret or a fixture; without git, nothing shows that it is meant to be published"
        yield from about(possible - certain, message, "if it is real, move it out of the project", "note")


def _all_names(by_kind: dict[str, list[str]]) -> set[str]:
    return {name for names in by_kind.values() for name in names}


def _secrets_by_kind(evidence: SdistEvidence, *, trusts_fixtures: bool = True) -> dict[str, list[str]]:
    sdist = evidence.sdist
    small = {name: member for name, member in sdist.files.items() if 0 < member.size <= LARGEST_SECRET}
    suspects = [name for name, member in small.items() if may_hold_a_secret(name, member.head)]
    untracked = evidence.source.untracked_among(suspects) if evidence.source else set()
    found: dict[str, list[str]] = {}
    for name, data in sdist.read_each(suspects):
        is_untracked = name in untracked or not trusts_fixtures
        if kind := kind_of_secret(name, sdist.name, small[name].head, data, is_untracked=is_untracked):
            found.setdefault(kind, []).append(name)
    if evidence.source:
        reported = _all_names(found)
        settings = evidence.source.untracked_among(filter(is_settings_file, small.keys() - reported))
        for name, data in sdist.read_each(settings):
            if sets_a_credential(data):
                found.setdefault(PRIVATE_SETTINGS, []).append(name)
    return found


@for_sdists(upload.upload_filename)
def upload_filename(evidence: SdistEvidence) -> Iterator[Problem]:
    sdist = evidence.sdist
    if sdist.parsed_name and sdist.filename != (expected := filename_for_the_index(sdist)):
        yield Problem(f"the file name is not normalised: it should be {expected}")


@for_sdists(upload.upload_zip)
def upload_archive(evidence: SdistEvidence) -> Iterator[Problem]:
    for fault, names in refused_entries(evidence.sdist).items():
        yield from about(names, f"the index refuses {fault}", "upload the sdist as the build backend wrote it")


@for_sdists(upload.upload_size)
def upload_size(evidence: SdistEvidence) -> Iterator[Problem]:
    return upload.too_large(evidence.sdist.path)


@for_sdists(upload.upload_closed)
def upload_closed(evidence: SdistEvidence) -> Iterator[Problem]:
    if evidence.listing is None:
        raise Inconclusive(evidence.why_absent["listing"])
    return upload.closed_to(evidence.sdist.filename, evidence.listing)


@for_sdists(upload.upload_fields)
def upload_fields(evidence: SdistEvidence) -> Iterator[Problem]:
    declared = _pkg_info(evidence)
    yield from upload.problems_of(upload_metadata.bad_fields(declared), "PKG-INFO")
    absent = (name for name in upload_metadata.license_files(declared) if not evidence.sdist.resolve(name))
    yield from about(absent, "the index refuses a License-File that the sdist lacks", "add it to the sdist")


def _on_pkg_info(wheel_rule: Rule, refusals: Callable[[Metadata], Iterator[upload_metadata.Refusal]]) -> Rule:
    """Make the sdist version of a wheel rule that only reads METADATA."""
    return for_sdists(wheel_rule)(lambda evidence: upload.problems_of(refusals(_pkg_info(evidence))))


upload_local_version = _on_pkg_info(upload.upload_local_version, upload_metadata.local_version)
upload_url_dependency = _on_pkg_info(upload.upload_url_dependency, upload_metadata.direct_references)
upload_unknown_classifier = _on_pkg_info(upload.upload_unknown_classifier, upload_metadata.unknown_classifiers)
upload_description = _on_pkg_info(upload.upload_description, upload_metadata.bad_description)


def _severity_of_clutter(evidence: SdistEvidence) -> Severity | None:
    """Return the severity for a harmless file that does not belong in the sdist. None means the rule's own."""
    return "note" if evidence.is_by_product else None


def _among_the_sources(source: SourceTree) -> str:
    return "tracked by git" if contents.is_in_git(source) else f"in {source.label}"


def _pkg_info(evidence: SdistEvidence) -> Metadata:
    if "PKG-INFO" not in evidence.sdist.files:
        raise Inconclusive("the sdist has no PKG-INFO")
    return evidence.sdist.metadata


def _is_litter(evidence: SdistEvidence, name: str) -> bool:
    """Return whether a file is litter. An sdist copies the source, so editor settings and odd test data are fine."""
    sdist, kinds = evidence.sdist, litter_of(name)
    if not kinds or kinds & (Litter.EDITOR_SETTINGS | Litter.CHECKOUT_SETTINGS):
        return False
    if posixpath.basename(name) in ("pyproject.toml.orig", "Cargo.toml.orig"):
        return False  # uv and cargo keep these beside the files that they rewrite.
    if kinds_of_folders(name, sdist.name) & FIXTURE and not (kinds & Litter.SYSTEM or "__pycache__/" in name):
        return False
    return bool(kinds & Litter.BYTECODE) or is_junk(name, sdist.name, sdist.files)
