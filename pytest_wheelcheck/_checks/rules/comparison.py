"""The wheel against its last release and its siblings."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.compare import changes
from ..._analysis.compare.manifest import Ignores, manifest_of
from ..._analysis.top_level import stray_folders
from ..._text import count, listing
from ..._wheel.wheelfile import WheelFile
from ..backends import how_to_ship
from ..rule import Evidence, Problem, about, rule

_NOUNS = {
    "requires": "requirements",
    "extra": "extras",
    "script": "scripts",
    "entry-point": "entry points",
    "license": "licence files",
    "requires-python": "Requires-Python",
}


@rule(
    "file-dropped",
    "warning",
    summary="Modules, data, py.typed or extensions of the previous release are gone. Renames do not count.",
    cause="A change of backend or of its configuration lost them, or they were removed on purpose.",
    fix="ship them again, or list them in per-file-ignores if they were removed on purpose",
    needs=("archive", "previous"),
)
def file_dropped(evidence: Evidence) -> Iterator[Problem]:
    wheel, previous = evidence.wheel, _previous(evidence)
    lost = changes.lost_files(changes.changes(previous, wheel, Ignores()), wheel, stray_folders(previous))
    for folder, paths in changes.by_folder(lost, wheel.layout.folders).items():
        what = "gone" if not folder or folder in wheel.layout.folders else f"the folder {folder}/ is gone"
        hint = f"unless that is meant, {how_to_ship(wheel.backend, paths[0])}"
        yield from about(paths, f"{what} since {previous.version}", hint)


@rule(
    "metadata-dropped",
    "warning",
    summary="Requirements, extras, scripts, entry points or licence files of the previous release are gone.",
    cause="A file that the build reads is not in the sdist, or a change of backend lost a table.",
    fix="declare them again, or ignore this rule for one release if they were removed on purpose",
    needs=("METADATA", "previous"),
)
def metadata_dropped(evidence: Evidence) -> Iterator[Problem]:
    wheel, previous = evidence.wheel, _previous(evidence)
    lost = changes.lost_items(sorted(manifest_of(previous).items), manifest_of(wheel).items)
    for kind, noun in _NOUNS.items():
        if texts := [item.text for item in lost if item.kind == kind]:
            paths = tuple(item.path for item in lost if item.kind == kind and item.path)
            yield Problem(f"{noun} gone since {previous.version}: {listing(texts, len(texts))}", paths)


def _previous(evidence: Evidence) -> WheelFile:
    assert evidence.previous
    return evidence.previous


@rule(
    "platform-contents-differ",
    "warning",
    summary="One wheel of a release lacks files or metadata that its siblings have. Bundled libraries are compared "
    "only within one operating system.",
    cause="An include pattern, a generated file or an optional extension works on some build machines only.",
    fix="compare this platform's build with a sibling's: `wheelcheck diff`, and both build logs",
    needs=("METADATA", "siblings"),
)
def platform_contents_differ(evidence: Evidence) -> Iterator[Problem]:
    wheel, release = evidence.wheel, evidence.siblings
    assert release
    if files := release.lacking_files(wheel):
        message = "lacks what other wheels of this release have"
        yield Problem(message, tuple(files.values()), listed=True, details=tuple(release.matrix(wheel, files, ())))
    if items := release.lacking_items(wheel):
        message = f"lacks {count(len(items), 'declaration')} that other wheels have: {listing(map(str, items))}"
        yield Problem(message, details=tuple(release.matrix(wheel, {}, items)))
