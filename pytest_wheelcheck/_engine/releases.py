"""The files of a project taken together, and the release before them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

from .._analysis.compare.changes import changes
from .._analysis.compare.floors import Floor, raised_floors
from .._analysis.compare.manifest import Ignores
from .._checks.rule import EarlierRelease, ReleaseEvidence, RuleInput
from .._errors import WheelcheckError, hide_expected
from .._text import count
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile
from . import judge
from .footprints import cached_footprint
from .identity import identity_of, is_readable
from .request import Host, OptionNames
from .selection import Selection, needs_previous
from .verdict import Outcome, Overview, PreviousWheel
from .wheel_under_test import WheelUnderTest

__tracebackhide__ = hide_expected

_DOWNLOADS_AT_ONCE = 6
_SECONDS_BETWEEN_LINES = 3


def fetch_previous(subjects: Sequence[WheelUnderTest], host: Host) -> None:
    """Download the previous release of each wheel in parallel. Each wheel remembers its result, or its error."""
    wanting = [each for each in subjects if each.settings.previous is not False and is_readable(each.wheel)]
    if len(wanting) < 2:
        return

    def say(line: str) -> None:
        with host.real_streams():
            host.progress(line)

    wanting[0].earlier_releases()  # This creates the shared object, before the threads can race to do so.
    say(f"getting the previous release for {count(len(wanting), 'wheel')}")
    last_line = time.monotonic()
    pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
    try:
        futures = [pool.submit(lambda each: each.previous.exists, each) for each in wanting]
        for done, future in enumerate(as_completed(futures), start=1):
            future.result()
            if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                say(f"got {done} of {len(wanting)}")
                last_line = time.monotonic()
    finally:
        pool.shutdown(cancel_futures=True)


def run_rules(
    subjects: Sequence[WheelUnderTest], sdists: Sequence[SdistFile], selection: Selection, options: OptionNames
) -> list[Outcome]:
    """Run the rules on the set for one project: its wheels that were built elsewhere, and its sdists."""
    settings = subjects[0].settings
    wheels = [each.wheel for each in subjects]
    why_absent: dict[RuleInput, str] = {"previous": options.no_previous}
    previous = None
    if settings.previous is not False and needs_previous(selection.for_releases):
        previous = _earlier_release(subjects)
        why_absent["previous"] = subjects[0].previous.why_none
    evidence = ReleaseEvidence(
        wheels, sdists, _folder_listing(subjects), previous, settings.profile == "pypi", why_absent
    )
    outcomes = [judge.outcome_of(rule, evidence, settings) for rule in selection.for_releases]
    judge.require_named(wheels[0].name, outcomes, selection)
    return outcomes


def overview_of(subject: WheelUnderTest, selection: Selection) -> Overview:
    """Describe a wheel. Its binaries and its previous release are read only if a selected rule reads them too."""
    was_compared = needs_previous(selection.rules)
    shows_binaries = any(rule.family == "binaries" for rule in selection.rules)
    wheel = subject.wheel
    overview = Overview("wheel", wheel.filename, None, wheel.path.stat().st_size, subject.tags, subject.is_from_sdist)
    with suppress(WheelcheckError):  # If the wheel is unreadable, its findings say so.
        overview = overview._replace(name=wheel.name, version=wheel.version)
        if shows_binaries:
            overview = overview._replace(footprint=cached_footprint(wheel))
        if was_compared and subject.previous.exists and (old := subject.previous.get()):
            previous = since(old, wheel, with_binaries=shows_binaries)
            overview = overview._replace(previous=previous._replace(lost_floors=_lost_floors(subject, old)))
    return overview


def _lost_floors(subject: WheelUnderTest, old: WheelFile) -> tuple[Floor, ...]:
    """Compare whole releases, since either may have had wheels with two floors for one platform."""
    wheel = subject.wheel
    release = set(wheel.tags)
    for peer in subject.peers():
        if is_readable(peer.wheel) and (peer.wheel.name, peer.wheel.version) == (wheel.name, wheel.version):
            release.update(peer.tags)
    earlier = old.tags | subject.previous.tags_of_release(identity_of(old))
    return tuple(raised.before for raised in raised_floors(wheel.tags, release, earlier, None))


def since(old: WheelFile, new: WheelFile, *, with_binaries: bool) -> PreviousWheel:
    footprint = cached_footprint(old) if with_binaries else None
    return PreviousWheel(
        old.name, old.version, old.path.stat().st_size, changes(old, new, Ignores()), old.tags, footprint
    )


def _earlier_release(subjects: Sequence[WheelUnderTest]) -> EarlierRelease | None:
    counterparts = filter(None, (each.previous.get() for each in subjects if each.previous.exists))
    newest = max(map(identity_of, counterparts), key=lambda each: each.version, default=None)
    if newest is None:
        return None
    return EarlierRelease(newest.version, subjects[0].previous.tags_of_release(newest))


def _folder_listing(subjects: Sequence[WheelUnderTest]) -> list[str] | None:
    """Return the names in the wheels' folder, or None unless they share a folder and all its wheels are under test."""
    folders = {each.wheel.path.parent for each in subjects}
    if len(folders) > 1:
        return None
    files = sorted(folders.pop().iterdir())
    under_test = {each.wheel.path for each in subjects[0].peers()}
    if any(path.suffix == ".whl" and path not in under_test for path in files):
        return None
    return [path.name for path in files]
