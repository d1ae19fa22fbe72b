"""Running the rules on all of a project's files together, and comparing its wheels with the previous release."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .._analysis.compare.floors import Floor, raised_floors
from .._analysis.compare.manifest import Ignores
from .._checks.rule import EarlierRelease, FolderListing, ReleaseEvidence, RuleInput
from .._errors import WheelcheckError, hide_expected
from .._text import count
from .._wheel.sdistname import project_of_sdist
from .._wheel.wheelfile import WheelFile
from . import judge
from .footprints import cached_footprint
from .identity import identity_of, is_readable
from .request import Host, OptionNames
from .selection import Selection, needs_previous
from .verdict import Outcome, Overview, PreviousWheel
from .wheel_under_test import WheelUnderTest

if TYPE_CHECKING:
    from .._wheel.sdistfile import SdistFile

__tracebackhide__ = hide_expected

_DOWNLOADS_AT_ONCE = 6
_SECONDS_BETWEEN_LINES = 3


def fetch_previous(wheels_under_test: Sequence[WheelUnderTest], host: Host) -> None:
    """Download the previous release of each wheel in parallel. Each wheel remembers its result, or its error."""
    to_compare = []
    for under_test in wheels_under_test:
        if under_test.settings.previous is not False and is_readable(under_test.wheel):
            to_compare.append(under_test)
    if len(to_compare) < 2:
        return
    from concurrent.futures import ThreadPoolExecutor, as_completed

    def download(under_test: WheelUnderTest) -> bool:
        return under_test.previous.exists

    def report(line: str) -> None:
        with host.real_streams():
            host.progress(line)

    to_compare[0].earlier_releases()  # This creates the shared object, before the threads can race to do so.
    report(f"getting the previous release for {count(len(to_compare), 'wheel')}")
    last_report_time = time.monotonic()
    pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
    try:
        futures = [pool.submit(download, under_test) for under_test in to_compare]
        for done, future in enumerate(as_completed(futures), start=1):
            future.result()
            if time.monotonic() - last_report_time > _SECONDS_BETWEEN_LINES:
                report(f"got {done} of {len(to_compare)}")
                last_report_time = time.monotonic()
    finally:
        pool.shutdown(cancel_futures=True)


def run_rules(
    wheels_under_test: Sequence[WheelUnderTest],
    sdists: Sequence[SdistFile],
    listings: Mapping[Path, FolderListing],
    selection: Selection,
    options: OptionNames,
) -> list[Outcome]:
    """Run the release rules on one project's files: its wheels that were built elsewhere, and its sdists."""
    settings = wheels_under_test[0].settings
    wheels = [under_test.wheel for under_test in wheels_under_test]
    why_absent: dict[RuleInput, str] = {"previous": options.no_previous}
    previous = None
    if settings.previous is not False and needs_previous(selection.for_releases):
        previous = _earlier_release(wheels_under_test)
        why_absent["previous"] = wheels_under_test[0].previous.why_none
    folders = {wheel.path.parent for wheel in wheels}
    listing = listings.get(folders.pop()) if len(folders) == 1 else None
    evidence = ReleaseEvidence(wheels, sdists, listing, previous, settings.profile == "pypi", why_absent)
    outcomes = [judge.outcome_of(rule, evidence, settings) for rule in selection.for_releases]
    judge.require_named(wheels[0].name, outcomes, selection)
    return outcomes


def overview_of(under_test: WheelUnderTest, selection: Selection) -> Overview:
    """Describe a wheel. Its binaries and its previous release are read only if a selected rule reads them too."""
    was_compared = needs_previous(selection.rules)
    shows_binaries = any(rule.family == "binaries" for rule in selection.rules)
    wheel = under_test.wheel
    overview = Overview(
        "wheel", wheel.filename, None, wheel.path.stat().st_size, under_test.tags, under_test.is_from_sdist
    )
    with suppress(WheelcheckError):  # If the wheel is unreadable, its findings report so.
        overview = overview._replace(name=wheel.name, version=wheel.version)
        if shows_binaries:
            overview = overview._replace(footprint=cached_footprint(wheel))
        old = under_test.previous.get() if was_compared and under_test.previous.exists else None
        if old:
            previous = describe_previous(old, wheel, with_binaries=shows_binaries)
            overview = overview._replace(previous=previous._replace(lost_floors=_lost_floors(under_test, old)))
    return overview


def _lost_floors(under_test: WheelUnderTest, old: WheelFile) -> tuple[Floor, ...]:
    """Return the oldest systems, such as glibc 2.17, that the previous release supported and this one does not.

    Whole releases are compared, since either may have two wheels for one platform, with different minimum versions.
    """
    wheel = under_test.wheel
    release_tags = set(wheel.tags)
    for peer in under_test.peers():
        if is_readable(peer.wheel) and (peer.wheel.name, peer.wheel.version) == (wheel.name, wheel.version):
            release_tags.update(peer.tags)
    earlier_tags = old.tags | under_test.previous.tags_of_release(identity_of(old))
    return tuple(raised.before for raised in raised_floors(wheel.tags, release_tags, earlier_tags, None))


def describe_previous(old: WheelFile, new: WheelFile, *, with_binaries: bool) -> PreviousWheel:
    """Describe the previous wheel `old`, and what has changed between it and `new`."""
    from .._analysis.compare.changes import changes

    footprint = cached_footprint(old) if with_binaries else None
    return PreviousWheel(
        old.name, old.version, old.path.stat().st_size, changes(old, new, Ignores()), old.tags, footprint
    )


def _earlier_release(wheels_under_test: Sequence[WheelUnderTest]) -> EarlierRelease | None:
    """Return the newest of the releases that the wheels are compared with, or None if there is none."""
    identities = []
    for under_test in wheels_under_test:
        previous = under_test.previous.get() if under_test.previous.exists else None
        if previous:
            identities.append(identity_of(previous))
    if not identities:
        return None
    newest = max(identities, key=lambda identity: identity.version)
    return EarlierRelease(newest.version, wheels_under_test[0].previous.tags_of_release(newest))


def folder_listings(wheels_under_test: Sequence[WheelUnderTest]) -> dict[Path, FolderListing]:
    """List each folder of these wheels, unless it has a wheel that is not among them."""
    tested_paths = {under_test.wheel.path for under_test in wheels_under_test}
    listings = {}
    for folder in {path.parent for path in tested_paths}:
        untested = [path for path in folder.iterdir() if path not in tested_paths]
        if not any(path.suffix == ".whl" for path in untested):
            listings[folder] = _listing_of(sorted(path.name for path in untested))
    return listings


def _listing_of(filenames: Sequence[str]) -> FolderListing:
    projects_with_sdist = set()
    other_files = []
    for filename in filenames:
        if project := project_of_sdist(filename):
            projects_with_sdist.add(project)
        else:
            other_files.append(filename)
    return FolderListing(frozenset(projects_with_sdist), tuple(other_files))
