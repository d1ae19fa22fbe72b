"""What there is to hold a Wheel against: its log, its source, its last release and its siblings."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from .._api.wheel import Wheel
from .._checks.rule import Evidence, Need
from .._errors import WheelcheckError, hide_expected
from .._wheel.archive import DamagedArchive
from .._wheel.wheelfile import WheelFile

if TYPE_CHECKING:
    from .._analysis.compare.release import Release
    from .._analysis.compare.source import SourceTree

__tracebackhide__ = hide_expected


def gather(wheel: Wheel, needs: Collection[Need], others: Sequence[Wheel]) -> Evidence:
    """Get only what a rule needs, since a source is listed and a previous release may be downloaded."""
    if not _is_readable(wheel._facts):
        return Evidence(wheel._facts)
    source_path = configured_source(wheel) if "source" in needs else None
    wants_previous = "previous" in needs and wheel._settings.previous is not False
    previous = previous_of(wheel) if wants_previous else None
    return Evidence(
        wheel._facts,
        log=wheel.log._reading if "log" in needs and wheel.has_log else None,
        source=source_of(wheel, source_path) if source_path else None,
        previous=previous._facts if previous else None,
        siblings=_release_of(wheel, others) if "siblings" in needs else None,
        installed=wheel._origin.installed,
        why_absent={"previous": first_release(wheel)} if wants_previous else {},
    )


def configured_source(wheel: Wheel) -> Path | None:
    settings = wheel._settings
    return settings.root / settings.source if settings.source else wheel._origin.checkout


def source_of(wheel: Wheel, path: Path) -> SourceTree:
    from .._analysis.compare.source import open_source

    source = open_source(path)
    origin = wheel._origin
    if origin.sdist and origin.checkout and origin.checkout.resolve() == path.resolve():
        source.strays = open_source(path, untracked=True).files - source.files
    elif origin.sdist and origin.sdist.resolve() == path.resolve():
        source.strays = frozenset()
    return source


def previous_of(wheel: Wheel) -> Wheel | None:
    """The configured previous release, or else the last published one. None for a first release."""
    from .._sources.getting import fetch_for, fetch_previous

    named = wheel._settings.previous
    previous = fetch_for(named, wheel, wheel._settings.root) if isinstance(named, str) else fetch_previous(wheel)
    if previous and not _is_readable(previous._facts):
        raise WheelcheckError(f"the previous release {previous.filename} is not a readable wheel")
    return previous


def first_release(wheel: Wheel) -> str:
    return f"this is a first release: the index has no {wheel.name} below {wheel.version}"


def _release_of(wheel: Wheel, others: Sequence[Wheel]) -> Release | None:
    """A wheel whose name does not parse belongs to no release."""
    own = wheel._facts.parsed_name
    members = {
        other.path: other._facts
        for other in (*others, wheel)
        if own and (name := other._facts.parsed_name) and name[:2] == own[:2] and _is_readable(other._facts)
    }
    return _release(tuple(members.values())) if len(members) > 1 else None


@lru_cache(maxsize=2)
def _release(members: tuple[WheelFile, ...]) -> Release:
    from .._analysis.compare.manifest import Ignores
    from .._analysis.compare.release import Release

    return Release(members, Ignores())


def _is_readable(wheel: WheelFile) -> bool:
    try:
        return wheel.metadata is not None and wheel.entry_points is not None
    except DamagedArchive:
        return False
