"""What the public index refuses, and a development build may have: the `pypi` profile."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._analysis import upload_metadata
from ..._finding import Severity
from ..._text import human_size, listing
from ..._wheel.archive import DATA_DESCRIPTOR
from ..._wheel.licences import licence_path
from ..._wheel.tags import family
from ..rule import Evidence, Inconclusive, Problem, about, rule

_LARGEST = 100 * 2**20
_PLAIN_LINUX_ALLOWED = ("linux_armv6l", "linux_armv7l")


@rule(
    "upload-platform-tag",
    "error",
    summary="A platform tag that the index does not accept, such as linux_x86_64.",
    cause="A plain Linux tag promises nothing about the system libraries that the wheel needs.",
    fix="run `auditwheel repair`, or build with cibuildwheel",
    group="pypi",
)
def upload_platform_tag(evidence: Evidence) -> Iterator[Problem]:
    platforms = {tag.platform for tag in evidence.wheel.tags} - set(_PLAIN_LINUX_ALLOWED)
    if refused := [name for name in platforms if name.startswith(("linux_", "emscripten_")) or not family(name)]:
        yield Problem(f"the index refuses the platform tag {listing(sorted(refused))}")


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
    yield from _problems(upload_metadata.local_version(evidence.wheel.metadata))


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
    yield from _problems(upload_metadata.direct_references(evidence.wheel.metadata))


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
    yield from _problems(upload_metadata.unknown_classifiers(evidence.wheel.metadata))


@rule(
    "upload-metadata",
    "error",
    summary="A field that installers read or pass over, and that the index or twine refuses: a bad URL, label or "
    "e-mail address, License beside License-Expression, or a field that is unknown, repeated, or newer than "
    "Metadata-Version.",
    cause="Backends check little of what they copy into METADATA, so such a fault first shows at the upload.",
    fix="correct the field in pyproject.toml, setup.cfg or setup.py, and build with a current backend",
    needs=("METADATA",),
    group="pypi",
)
def upload_fields(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    yield from _problems(upload_metadata.bad_fields(wheel.metadata), wheel.in_dist_info("METADATA"))
    for name in upload_metadata.license_files(wheel.metadata):
        expected, found = wheel.in_dist_info(f"licenses/{name}"), licence_path(wheel, name)
        if found and expected not in wheel.archive.files:  # for one that is not shipped, see license-file-missing
            hint = "build with a current backend (setuptools 77 or later)"
            yield Problem(f"the index looks for the License-File {name} at {expected}, not {found}", (found,), hint)


@rule(
    "upload-filename",
    "error",
    summary="The name or the version in the file name is not normalised.",
    cause="An old backend kept the capitals or dots of the project's name.",
    fix="build with a current backend (setuptools 75.8.1 or later)",
    group="pypi",
)
def upload_filename(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    start = f"{wheel.name.replace('-', '_')}-{wheel.version}-"
    if wheel.parsed_name and not wheel.filename.startswith(start):
        yield Problem(f"the file name is not normalised: it should start with {start}")


@rule(
    "upload-data-descriptor",
    "error",
    summary="Members have their sizes in a zip data descriptor.",
    cause="The archive was written to a stream, or by a general archiver.",
    fix="pack it with the build backend or `wheel pack`",
    group="pypi",
)
def upload_data_descriptor(evidence: Evidence) -> Iterator[Problem]:
    members = evidence.wheel.archive.members
    yield from about(
        (m.orig_filename for m in members if m.flag_bits & DATA_DESCRIPTOR), "written with a data descriptor"
    )


@rule(
    "upload-description",
    "error",
    summary="The description does not render, or renders to nothing, or the summary is longer than 512 characters. "
    "A note when the description or its content type is absent, which `twine check --strict` refuses.",
    cause="A description with no content type is read as reStructuredText, strictly and without Sphinx's roles.",
    fix='mend the markup, or declare Markdown with readme = "README.md"',
    needs=("METADATA",),
    group="pypi",
)
def upload_description(evidence: Evidence) -> Iterator[Problem]:
    metadata, path = evidence.wheel.metadata, evidence.wheel.in_dist_info("METADATA")
    refused = list(_problems(upload_metadata.bad_description(metadata), path))
    yield from refused or _problems(upload_metadata.description_gaps(metadata), path, severity="note")


@rule(
    "upload-size",
    "error",
    summary="The wheel is larger than the index's default limit of 100 MiB.",
    cause="Debug symbols, test data or bundled libraries.",
    fix="see what is large with `wheelcheck show`; ignore this rule if the project has been granted more",
    group="pypi",
)
def upload_size(evidence: Evidence) -> Iterator[Problem]:
    if evidence.installed:
        raise Inconclusive("an installed distribution has no wheel file to measure")
    if (size := evidence.wheel.path.stat().st_size) > _LARGEST:
        yield Problem(f"the wheel is {human_size(size)}, and the index accepts {human_size(_LARGEST)}")


def _problems(
    refusals: Iterable[upload_metadata.Refusal], *paths: str, severity: Severity | None = None
) -> Iterator[Problem]:
    return (Problem(refusal.message, paths, refusal.fix, severity) for refusal in refusals)
