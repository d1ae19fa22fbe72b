"""What the public index refuses, and a development build may have: the `pypi` profile."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator

from trove_classifiers import classifiers

from ..._text import did_you_mean, human_size, listing
from ..._wheel.archive import DATA_DESCRIPTOR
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
    group="pypi",
)
def upload_local_version(evidence: Evidence) -> Iterator[Problem]:
    version = evidence.wheel.version
    if version and version.local:
        yield Problem(f"the index refuses the local version {version}")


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
    for requirement in evidence.wheel.metadata.requirements:
        if requirement.url:
            yield Problem(f"the index refuses the direct reference {requirement.name} @ {requirement.url}")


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
    for classifier in evidence.wheel.metadata.get_all("Classifier"):
        if classifier not in classifiers:
            yield Problem(f"the index refuses the classifier {classifier!r}{did_you_mean(classifier, classifiers)}")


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
    summary="The description does not render, or the summary is longer than 512 characters.",
    cause="A description with no content type is read as reStructuredText, strictly and without Sphinx's roles.",
    fix='mend the markup, or declare Markdown with readme = "README.md"',
    needs=("METADATA",),
    group="pypi",
)
def upload_description(evidence: Evidence) -> Iterator[Problem]:
    metadata = evidence.wheel.metadata
    paths = (evidence.wheel.in_dist_info("METADATA"),)
    if (length := len(metadata.get("Summary") or "")) > 512:
        yield Problem(f"the summary has {length} characters, and the index allows 512", paths, "shorten `description`")
    content_type = (metadata.get("Description-Content-Type") or "text/x-rst").partition(";")[0].strip().lower()
    if content_type == "text/x-rst" and (fault := _rst_fault(metadata.description)):
        yield Problem(f"the description does not render as reStructuredText: {fault}", paths)


def _rst_fault(text: str) -> str | None:
    """Markdown and plain text always render. reStructuredText is refused from docutils' first warning on."""
    # docutils is slow to import, and few runs need it.
    from docutils.core import publish_doctree
    from docutils.utils import SystemMessage

    settings = {
        "halt_level": 2,
        "raw_enabled": False,
        "file_insertion_enabled": False,
        "syntax_highlight": "none",
        "warning_stream": io.StringIO(),
        "_disable_config": True,
    }
    try:
        publish_doctree(text, settings_overrides=settings)
    except SystemMessage as error:
        return re.sub(r"^<string>:(\d*): \(\w+/\d\)", r"line \1:", str(error).partition("\n")[0])
    except RecursionError:
        return "it is nested too deeply"
    return None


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
