"""The sdist versions of wheel rules. Each shares the name, severity and reference entry of its wheel rule."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator

from packaging.utils import canonicalize_name, canonicalize_version

from ..._analysis import upload_metadata, validation
from ..._analysis.secrets import (
    is_named_as_fake,
)
from ..._edits.wanted_change import DROP_FROM_SDIST
from ..._wheel.litter import Litter, litter_of
from ..._wheel.metadata import Metadata, has_overlong_number
from ..rule import Inconclusive, Problem, Rule, SdistEvidence, about, for_sdists
from ..sdist_clutter import all_names, is_litter, secrets_by_kind, severity_of_clutter
from . import archive, litter, upload
from . import metadata as metadata_rules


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
    if not (name and version) or has_overlong_number(version):
        return  # metadata-invalid reports the field.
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
    bytecode = []
    for name in evidence.sdist.files:
        if litter_of(name) & Litter.BYTECODE and is_litter(evidence, name):
            bytecode.append(name)
    yield from about(bytecode, "bytecode", severity=severity_of_clutter(evidence), wanted_change=DROP_FROM_SDIST)


@for_sdists(litter.junk_file)
def junk_file(evidence: SdistEvidence) -> Iterator[Problem]:
    from ..._analysis.sdist import contents

    severity = severity_of_clutter(evidence)
    junk = set()
    for name in evidence.sdist.files:
        if litter_of(name) & Litter.BYTECODE:
            continue  # bytecode-file reports the file.
        if is_litter(evidence, name):
            junk.add(name)
    yield from about(junk, "litter", severity=severity, wanted_change=DROP_FROM_SDIST)
    leftovers = contents.left_by_tools(evidence.sdist) - junk
    message = "a virtual environment, or the output of an earlier build"
    yield from about(leftovers, message, severity=severity, wanted_change=DROP_FROM_SDIST)


@for_sdists(litter.secret_file)
def secret_file(evidence: SdistEvidence) -> Iterator[Problem]:
    names_by_kind = secrets_by_kind(evidence)
    for kind, names in names_by_kind.items():
        untracked = evidence.source.untracked_among(names) if evidence.source else set()
        # An untracked file is treated as real, whatever its name suggests.
        made_up = [name for name in set(names) - untracked if is_named_as_fake(name, evidence.sdist.name)]
        yield from litter.about_secrets(names, kind, DROP_FROM_SDIST, made_up)
    if evidence.source and not evidence.source.is_in_git:
        certain = all_names(names_by_kind)
        possible = all_names(secrets_by_kind(evidence, trusts_fixtures=False))
        message = "a secret or a fixture; without git, nothing shows that it is meant to be published"
        yield from about(possible - certain, message, "if it is real, move it out of the project", "note")


@for_sdists(upload.upload_filename)
def upload_filename(evidence: SdistEvidence) -> Iterator[Problem]:
    from ..._analysis.sdist.archive import filename_for_the_index

    sdist = evidence.sdist
    if not sdist.parsed_name:
        return  # name-version-mismatch reports the name.
    expected = filename_for_the_index(sdist)
    if sdist.filename != expected:
        yield Problem(f"the file name is not normalised: it should be {expected}")


@for_sdists(upload.upload_zip)
def upload_archive(evidence: SdistEvidence) -> Iterator[Problem]:
    from ..._analysis.sdist.archive import refused_entries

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
    absent = [name for name in upload_metadata.license_files(declared) if not evidence.sdist.resolve(name)]
    yield from about(absent, "the index refuses a License-File that the sdist lacks", "add it to the sdist")


def _on_pkg_info(wheel_rule: Rule, refusals: Callable[[Metadata], Iterator[upload_metadata.Refusal]]) -> Rule:
    """Make the sdist version of a wheel rule that only reads METADATA."""

    def check(evidence: SdistEvidence) -> Iterator[Problem]:
        return upload.problems_of(refusals(_pkg_info(evidence)))

    return for_sdists(wheel_rule)(check)


upload_local_version = _on_pkg_info(upload.upload_local_version, upload_metadata.local_version)
upload_url_dependency = _on_pkg_info(upload.upload_url_dependency, upload_metadata.direct_references)
upload_unknown_classifier = _on_pkg_info(upload.upload_unknown_classifier, upload_metadata.unknown_classifiers)
upload_description = _on_pkg_info(upload.upload_description, upload_metadata.bad_description)


def _pkg_info(evidence: SdistEvidence) -> Metadata:
    if "PKG-INFO" not in evidence.sdist.files:
        raise Inconclusive("the sdist has no PKG-INFO")
    return evidence.sdist.metadata
