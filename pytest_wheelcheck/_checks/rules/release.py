"""Rules on all the files of a release together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from packaging.tags import Tag

from ..._analysis.compare.served import unserved
from ..._text import count, listing
from ..._wheel.tags import FAMILY_NAMES
from ..rule import Inconclusive, Problem, ReleaseEvidence, about, about_items, rule


@rule(
    "mixed-versions",
    "error",
    summary="The wheels and sdists of one project have different versions. Only a note unless the pypi profile is on.",
    cause="The folder was not emptied before the build, or one job built another commit.",
    fix="delete the files of the other version; empty the folder before each build",
    subject="release",
    needs=(),
)
def mixed_versions(evidence: ReleaseEvidence) -> Iterator[Problem]:
    versions = {wheel.filename: wheel.version for wheel in evidence.wheels if wheel.version}
    versions |= {sdist.filename: sdist.version for sdist in evidence.sdists if sdist.version}
    totals = Counter(versions.values())
    if len(totals) < 2:
        return
    # The version with the most files is taken for the intended one. The newer version wins a tie.
    intended = max(totals, key=lambda version: (totals[version], version))
    others = [str(version) for version in sorted(totals) if version != intended]
    filenames = [filename for filename, version in versions.items() if version != intended]
    yield from about(
        filenames,
        f"version {listing(others)} lies among {count(totals[intended], 'file')} of {intended}",
        severity=None if evidence.is_for_upload else "note",
        subjects=[evidence.wheels[0].name],
    )


@rule(
    "platform-dropped",
    "warning",
    summary="A platform or Python had a wheel in the previous release but not in this one, though Requires-Python "
    "allows it.",
    cause="A build job failed or was skipped, or its wheels were not collected. Users there get an older version, or "
    "have to compile the sdist.",
    fix="build and collect those wheels; if they were dropped on purpose, raise Requires-Python or accept that",
    subject="release",
    needs=("previous",),
)
def platform_dropped(evidence: ReleaseEvidence) -> Iterator[Problem]:
    assert evidence.previous
    newest = max(wheel.version for wheel in evidence.wheels if wheel.version)
    wheels = [wheel for wheel in evidence.wheels if wheel.version == newest]
    tags: set[Tag] = set()
    for wheel in wheels:
        tags |= wheel.tags
    if all(tag.platform.startswith("linux_") for tag in tags):
        raise Inconclusive("a plain linux tag shows a local build, and no whole release")
    lost = unserved(evidence.previous.tags, tags, wheels[0].metadata.requires_python)
    since = f"which {evidence.previous.version} had"

    def no_wheel_for(names: Iterable[str]) -> Problem:
        return Problem(f"there is no wheel for {listing(names, 12)}, {since}")

    def no_wheel_for_families(families: list[str]) -> Problem:
        return no_wheel_for(FAMILY_NAMES[family] for family in families)

    yield from about_items(lost.families, subject_of=str, describe=no_wheel_for_families)
    yield from about_items(lost.platforms, subject_of=str, describe=no_wheel_for)
    targets = []
    for python, platforms in lost.pythons.items():
        for platform in platforms:
            targets.append((python, platform))
    yield from about_items(
        targets, subject_of="-".join, describe=lambda remaining: _no_wheel_for_pythons(remaining, since)
    )


def _no_wheel_for_pythons(targets: list[tuple[str, str]], since: str) -> Problem:
    """Describe missing (Python, platform) pairs. Pythons that lack the same platforms share a line."""
    platforms_of: dict[str, list[str]] = {}
    for python, platform in targets:
        platforms_of.setdefault(python, []).append(platform)
    pythons_on: dict[str, list[str]] = {}
    for python, platforms in platforms_of.items():
        pythons_on.setdefault(listing(platforms), []).append(python)
    lines = [f"{listing(pythons, 12)} on {platforms}" for platforms, pythons in pythons_on.items()]
    details = tuple(f"nor for {line}" for line in lines[1:])
    return Problem(f"there is no wheel for {lines[0]}, {since}", details=details)


@rule(
    "sdist-missing",
    "note",
    summary="A folder of wheels has no sdist.",
    cause="Only wheels were built or collected. Linux distributions and other platforms build from the sdist.",
    fix="add it, with `wheelcheck build --sdist` or `python -m build --sdist`",
    subject="release",
    needs=(),
)
def sdist_missing(evidence: ReleaseEvidence) -> Iterator[Problem]:
    if evidence.folder is None or evidence.sdists:
        return
    name = evidence.wheels[0].name
    if name not in evidence.folder.projects_with_sdist:
        yield Problem(f"there is no sdist of {name} beside its wheels")


@rule(
    "upload-stray-file",
    "note",
    summary="The folder has a file that is neither a wheel nor an sdist, on which `twine upload dist/*` stops.",
    cause="A log, a checksum or another by-product was saved in the folder.",
    fix="move it out of the folder",
    subject="release",
    needs=(),
    group="pypi",
)
def upload_stray_file(evidence: ReleaseEvidence) -> Iterator[Problem]:
    if evidence.folder is None:
        return
    uploadable = (".tar.gz", ".asc", ".attestation")
    strays = []
    for name in evidence.folder.other_files:
        if name.startswith("."):
            continue  # The shell's dist/* leaves out hidden files.
        if not name.endswith(uploadable):
            strays.append(name)
    yield from about(strays, "`twine upload` would stop at")
