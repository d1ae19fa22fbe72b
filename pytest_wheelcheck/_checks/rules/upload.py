"""The rules of the `pypi` profile, which find what the public package index refuses at upload.

They are off by default, since a development build may rightly have a local version or a plain linux tag.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.utils import canonicalize_name

from ..._analysis import upload_archive, upload_metadata
from ..._finding import Clues, Severity
from ..._text import human_size, listing
from ..._wheel.archive import DATA_DESCRIPTOR
from ..._wheel.layout import split_dist_info
from ..._wheel.licences import licence_path
from ..._wheel.metadata import Metadata
from ..._wheel.tags import family
from ..rule import Evidence, Inconclusive, Problem, about, rule
from .metadata import comparable_version, entry_fault

if TYPE_CHECKING:
    from ..._sources.index.listing import Listing

_LARGEST_FILE = 100 * 2**20
# The index refuses a wheel as a zip bomb if it unpacks to more than this size, and to more than this many times its
# own.
_ZIP_BOMB_SIZE = 64 * 2**20
_ZIP_BOMB_RATIO = 50
_HOW_TO_RETAG = {
    "macos": "build with MACOSX_DEPLOYMENT_TARGET at 10.x, or at 11.0 to 15.0 or 26.0, for x86_64, arm64 or universal2",
    "pyodide": "build with a current pyodide-build, which writes pyemscripten_YEAR_PATCH_wasm32",
}


@rule(
    "upload-platform-tag",
    "error",
    summary="A platform tag that the index does not accept, such as linux_x86_64.",
    cause="The index accepts only known systems, versions and processors. A plain Linux tag says nothing about the "
    "system libraries that the wheel needs.",
    fix="replace the wheel with the one that `auditwheel repair` makes of it, or build with cibuildwheel",
    group="pypi",
)
def upload_platform_tag(evidence: Evidence) -> Iterator[Problem]:
    by_fix: dict[str, list[str]] = {}
    platforms = {tag.platform for tag in evidence.wheel.tags}
    for platform in sorted(platforms):
        if not upload_archive.accepts_platform(platform):
            by_fix.setdefault(_how_to_retag(platform), []).append(platform)
    for fix, refused in by_fix.items():
        yield Problem(f"the index refuses the platform tag {listing(refused)}", hint=fix, subjects=tuple(refused))


def _how_to_retag(platform: str) -> str:
    if platform.startswith("linux_"):
        return upload_platform_tag.fix
    spelling = "spell the tag as installers do, as in manylinux_2_28_aarch64, win_amd64 or android_24_arm64_v8a"
    return _HOW_TO_RETAG.get(family(platform) or "", f"{spelling}; for another system, publish the sdist")


@rule(
    "upload-local-version",
    "error",
    summary="The version has a local part, after a `+`.",
    cause="The version comes from git, and the commit is not tagged or the checkout has changes.",
    fix="build from a clean, tagged commit",
    needs=("METADATA",),
    group="pypi",
)
def upload_local_version(evidence: Evidence) -> Iterator[Problem]:
    yield from problems_of(upload_metadata.local_version(evidence.wheel.metadata))


@rule(
    "upload-url-dependency",
    "error",
    summary="A requirement points at a URL.",
    cause="A dependency is taken from a repository or a file. The index refuses that, in extras too.",
    fix="depend on a published release",
    needs=("METADATA",),
    group="pypi",
)
def upload_url_dependency(evidence: Evidence) -> Iterator[Problem]:
    yield from problems_of(upload_metadata.direct_references(evidence.wheel.metadata))


@rule(
    "upload-unknown-classifier",
    "error",
    summary="A classifier is unknown, deprecated or private.",
    cause="A typo, or a classifier newer than the installed trove-classifiers. `Private ::` blocks uploads on purpose.",
    fix="correct or remove it; if it is new, upgrade trove-classifiers",
    needs=("METADATA",),
    group="pypi",
)
def upload_unknown_classifier(evidence: Evidence) -> Iterator[Problem]:
    yield from problems_of(upload_metadata.unknown_classifiers(evidence.wheel.metadata))


@rule(
    "upload-metadata",
    "error",
    summary="The index or twine refuses metadata that installers tolerate: a bad URL, label or e-mail address, both "
    "License and License-Expression, or a field that is unknown, repeated or too new for Metadata-Version. Also a "
    "License-File outside licenses/, or an invalid script name.",
    cause="Backends barely validate METADATA, so such errors first appear at upload.",
    fix="correct the field in pyproject.toml, setup.cfg or setup.py, and build with a current backend",
    needs=("METADATA",),
    group="pypi",
)
def upload_fields(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    yield from problems_of(upload_metadata.bad_fields(wheel.metadata), wheel.in_dist_info("METADATA"))
    for name in upload_metadata.license_files(wheel.metadata):
        expected, actual = wheel.in_dist_info(f"licenses/{name}"), licence_path(wheel, name)
        # license-file-missing reports a file that is not shipped at all.
        if actual and expected not in wheel.archive.files:
            hint = "build with a current backend (setuptools 77 or later)"
            yield Problem(f"the index looks for the License-File {name} at {expected}, not {actual}", (actual,), hint)
    for script in wheel.entry_points.scripts:
        if entry_fault(script):
            continue  # entry-point-invalid reports a malformed entry.
        if not re.fullmatch(r"[\w.-]+", script.name):
            paths = (wheel.in_dist_info("entry_points.txt"),)
            hint = "use only letters, digits, '_', '.' and '-'"
            yield Problem(f"the index refuses the script name {script.name!r}", paths, hint, subjects=(script.name,))


@rule(
    "upload-filename",
    "error",
    summary="The file name has an unnormalised project name or sdist version, or the dist-info folder is spelt "
    "differently.",
    cause="An old backend kept the capitals or dots of the project's name, or the file was renamed to hide that.",
    fix="build with a current backend (setuptools 75.8.1 or later)",
    group="pypi",
)
def upload_filename(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if not wheel.parsed_name:
        return  # filename-invalid reports the name.
    name, version = wheel.filename.split("-")[:2]
    normalised, folder = wheel.name.replace("-", "_"), wheel.layout.dist_info
    if name != normalised:
        yield Problem(f"the file name is not normalised: it should start with {normalised}-{version}-")
    elif folder and folder != f"{name}-{version}.dist-info":
        folder_name, folder_version = split_dist_info(folder)
        # Only the spelling is checked here. name-version-mismatch reports a different name or version.
        is_same_name = canonicalize_name(folder_name) == wheel.name
        is_same_version = comparable_version(folder_version) == comparable_version(version)
        if is_same_name and is_same_version:
            yield Problem(f"the index looks for {name}-{version}.dist-info, and the wheel has {folder}", (folder,))


@rule(
    "upload-data-descriptor",
    "error",
    summary="The zip file stores sizes after each member's data, in data descriptors.",
    cause="The archive was written to a stream, or by a generic zip tool.",
    fix="pack it with the build backend or `wheel pack`",
    group="pypi",
)
def upload_data_descriptor(evidence: Evidence) -> Iterator[Problem]:
    names = [info.orig_filename for info in evidence.wheel.archive.members if info.flag_bits & DATA_DESCRIPTOR]
    yield from about(names, "written with a data descriptor")


@rule(
    "upload-archive",
    "error",
    summary="The zip file has something that the index refuses: a comment on a member, a folder stored twice, a "
    "malformed extra field, a name that is not UTF-8, or bytes between members. In an sdist: an entry outside the root "
    "folder, names that start with `./`, or a sparse file.",
    cause="A generic archiver or a script wrote or changed the archive. The index refuses anything that zip readers "
    "may disagree on.",
    fix="unpack it, and pack it again with `wheel pack`",
    group="pypi",
)
def upload_zip(evidence: Evidence) -> Iterator[Problem]:
    archive = evidence.wheel.archive
    if archive.declared_members != len(archive.members):
        yield Problem(f"the end record counts {archive.declared_members} members, and there are {len(archive.members)}")
    for fault, names in upload_archive.member_faults(archive).items():
        yield from about(names, f"the index refuses {fault}")


@rule(
    "upload-description",
    "error",
    summary="The description does not render, or renders to nothing, or the summary is longer than 512 characters. "
    "Only a note when the description or its content type is absent, which `twine check --strict` refuses, and for an "
    "image or a relative link that does not work on the project's page.",
    cause="A description with no content type is read as reStructuredText, strictly and without Sphinx's roles.",
    fix='correct the markup, or declare Markdown with readme = "README.md"',
    needs=("METADATA",),
    group="pypi",
)
def upload_description(evidence: Evidence) -> Iterator[Problem]:
    metadata, path = evidence.wheel.metadata, evidence.wheel.in_dist_info("METADATA")
    refused = list(problems_of(upload_metadata.bad_description(metadata), path))
    if refused:
        yield from refused
        return
    yield from problems_of(upload_metadata.twine_strict_faults(metadata), path, severity="note")
    yield from _broken_addresses(metadata, path)


def _broken_addresses(metadata: Metadata, path: str) -> Iterator[Problem]:
    broken = upload_metadata.broken_addresses(metadata)
    images = tuple(address.target for address in broken if address.is_image)
    links = tuple(address.target for address in broken if not address.is_image)
    if images:
        hint = "give each image the whole https address of the file itself; on GitHub, that is its raw address"
        yield Problem(f"the project's page cannot show {listing(images)}", (path,), hint, "note", subjects=images)
    if links:
        message = f"on the project's page, these relative links lead nowhere: {listing(links)}"
        yield Problem(message, (path,), "give each link its whole https address", "note", subjects=links)


@rule(
    "upload-size",
    "error",
    summary="The file is larger than the index's default limit of 100 MiB, or unpacks to over 64 MiB and to over "
    "50 times its size.",
    cause="Debug symbols, test data or bundled libraries.",
    fix="see what is large with `wheelcheck show`; if the index has granted more, accept `upload-size: PROJECT`",
    group="pypi",
)
def upload_size(evidence: Evidence) -> Iterator[Problem]:
    if evidence.installed:
        raise Inconclusive("an installed distribution has no wheel file to measure")
    yield from too_large(evidence.wheel.path)
    size = evidence.wheel.path.stat().st_size
    unpacked = sum(info.file_size for info in evidence.wheel.archive.members)
    if unpacked > max(_ZIP_BOMB_SIZE, size * _ZIP_BOMB_RATIO):
        yield Problem(
            f"the wheel unpacks to {human_size(unpacked)}, {unpacked // size:,} times its size, "
            f"and above {human_size(_ZIP_BOMB_SIZE)} the index accepts {_ZIP_BOMB_RATIO} times",
            hint="see what is large with `wheelcheck show`, and ship it compressed, or make it at run time",
            clues=Clues(kind="compression-ratio"),
        )


def too_large(file: Path) -> Iterator[Problem]:
    """Yield a problem if a wheel or an sdist is over the index's default limit on size."""
    size = file.stat().st_size
    if size > _LARGEST_FILE:
        message = f"the file is {human_size(size)}, and the index accepts {human_size(_LARGEST_FILE)}"
        yield Problem(message, clues=Clues(kind="size"))


def problems_of(
    refusals: Iterable[upload_metadata.Refusal], *paths: str, severity: Severity | None = None
) -> Iterator[Problem]:
    for refusal in refusals:
        yield Problem(refusal.message, paths, refusal.fix, severity, subjects=(refusal.subject,))


@rule(
    "upload-closed",
    "error",
    summary="The index already has a different file with this name, or the project is archived.",
    cause="The version was not raised after the last release. An index never reuses a file name.",
    fix="raise the version, and build again",
    needs=("listing",),
    group="pypi",
)
def upload_closed(evidence: Evidence) -> Iterator[Problem]:
    assert evidence.listing
    return closed_to(evidence.wheel.filename, evidence.listing)


def closed_to(filename: str, page: Listing) -> Iterator[Problem]:
    """Yield the reasons why the index would not take this file. If it already has the same file, there are none."""
    if page.is_published:
        return
    if page.status in ("archived", "quarantined"):  # PEP 792
        hint = "have an owner of the project, or an administrator of the index, make it active again"
        yield Problem(f"the project is {page.status} at {page.location}, and takes no uploads", hint=hint)
    if page.is_name_taken:
        yield Problem(f"{filename} is already published at {page.location}, with other contents")
