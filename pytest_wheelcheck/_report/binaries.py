"""Describes each platform of a release: its oldest system, its libraries, and their changes since the last release."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from packaging.tags import Tag

from .._analysis.binaries.footprint import Footprint
from .._analysis.compare.floors import Floor, floors_of
from .._engine.verdict import Overview, PreviousWheel, Verdict
from .._text import printable, redact
from .._wheel.tags import parse_platform
from .grid import by_release, platform_label, without_by_products

HEADINGS = ("oldest", "bundled", "shipped", "external")
_MOST_UNCHANGED = 8


class Entry(NamedTuple):
    """An oldest supported system (a floor), or a library.

    Attributes:
        change: Words such as 'added', 'removed' or 'was 2.17'. It is empty if nothing has changed.
        version: A floor always has a version, and a library only if its version has changed.
    """

    name: str
    change: str = ""
    version: str = ""

    def __str__(self) -> str:
        change = f"({self.change})" if self.change else ""
        return " ".join(part for part in (self.name, self.version, change) if part)


class Row(NamedTuple):
    """One platform's row of the table. `cells` has the entries under each of the `HEADINGS`."""

    platform: str
    cells: dict[str, list[Entry]]

    @property
    def has_changes(self) -> bool:
        entries = chain.from_iterable(self.cells.values())
        return any(entry.change for entry in entries)


def tables(verdicts: Sequence[Verdict]) -> Iterator[tuple[str, list[Row]]]:
    """Yield each release's title and rows. A platform with no minimum system version and no library gets no row."""
    for release, members in by_release(without_by_products(verdicts)).items():
        by_platform: dict[str, list[Overview]] = {}
        for verdict in members:
            overview = verdict.overview
            if overview.footprint and not overview.is_from_sdist:
                by_platform.setdefault(platform_label(overview.tags), []).append(overview)
        rows = []
        for platform, overviews in sorted(by_platform.items()):
            cells = cells_of(overviews)
            if any(cells.values()):
                rows.append(Row(platform, cells))
        if rows:
            yield printable(release), rows


def cells_of(wheels: Sequence[Overview]) -> dict[str, list[Entry]]:
    """Return the entries under each of the `HEADINGS`, for all the wheels of one platform together."""
    now = []
    before = []
    for wheel in wheels:
        if wheel.footprint:
            now.append(wheel.footprint)
        previous = _counterpart(wheel)
        if previous and previous.footprint:
            before.append(previous.footprint)
    if not before:
        before = now  # With nothing to compare with, no library is marked as added.
    cells = {"oldest": _floor_entries(wheels)}
    for heading in HEADINGS[1:]:
        cells[heading] = _library_entries(_libraries_under(now, heading), _libraries_under(before, heading))
    return cells


def _counterpart(wheel: Overview) -> PreviousWheel | None:
    """Return the wheel of the previous release, unless it is for another platform."""
    if wheel.previous and not _systems_and_processors(wheel.tags).isdisjoint(
        _systems_and_processors(wheel.previous.tags)
    ):
        return wheel.previous
    return None


def shortened(entries: Sequence[Entry]) -> list[Entry]:
    """Return all the changed entries and the first few unchanged ones, with their names escaped for printing."""
    changed = [entry for entry in entries if entry.change]
    unchanged = [entry for entry in entries if not entry.change]
    if len(unchanged) > _MOST_UNCHANGED + 1:
        unchanged[_MOST_UNCHANGED:] = [Entry(f"and {len(unchanged) - _MOST_UNCHANGED} more")]
    return [entry._replace(name=printable(redact(entry.name))) for entry in changed + unchanged]


def _systems_and_processors(tags: Collection[Tag]) -> set[tuple[str, str]]:
    machines = set()
    for tag in tags:
        platform = parse_platform(tag.platform)
        for processor in platform.processors:
            machines.add((platform.canonical_system, processor))
    return machines


def _floor_entries(wheels: Sequence[Overview]) -> list[Entry]:
    """Return an entry for each minimum system version, such as glibc 2.17, that the wheels of one platform need.

    There can be several, since the wheels for different Pythons may need different versions.
    """
    earlier_floors: dict[Floor, set[Floor]] = {}
    for wheel in wheels:
        floors = floors_of(wheel.tags)
        if not floors:
            continue
        oldest = min(floors.values())
        earlier = earlier_floors.setdefault(oldest, set())
        if wheel.previous:
            candidates = [*floors_of(wheel.previous.tags).values(), *wheel.previous.lost_floors]
            for floor in candidates:
                if floor.platform == oldest.platform and floor != oldest:
                    earlier.add(floor)
    entries = []
    for floor, earlier in sorted(earlier_floors.items()):
        change = f"was {min(earlier).number}" if earlier else ""
        entries.append(Entry(floor.system, change, floor.number))
    return entries


def _libraries_under(footprints: Sequence[Footprint], heading: str) -> dict[str, str]:
    """Return the libraries under a heading in any of the wheels, each with its version."""
    versions: dict[str, str] = {}
    for footprint in footprints:
        if heading == "bundled":
            versions |= footprint.bundled
        elif heading == "shipped":
            versions |= footprint.shipped
        else:
            versions |= dict.fromkeys(footprint.external, "")
    return versions


def _library_entries(now: Mapping[str, str], before: Mapping[str, str]) -> list[Entry]:
    entries = []
    for name in sorted({*now, *before}, key=str.lower):
        if name not in before:
            entries.append(Entry(name, "added"))
        elif name not in now:
            entries.append(Entry(name, "removed"))
        elif now[name] and before[name] and now[name] != before[name]:
            entries.append(Entry(name, f"was {before[name]}", now[name]))
        else:
            entries.append(Entry(name))
    return entries
