"""For each platform of a release: its oldest system and its libraries, with their changes since the last release."""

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
    """A floor or a library. `change` is 'added', 'removed', 'was 2.17' or the like, and empty if there is none."""

    name: str
    change: str = ""
    version: str = ""  # A floor always has one, and a library only if its version has changed.

    def __str__(self) -> str:
        return " ".join(filter(None, [self.name, self.version, self.change and f"({self.change})"]))


class Row(NamedTuple):
    """`cells` has the entries under each of the `HEADINGS`."""

    platform: str
    cells: dict[str, list[Entry]]

    @property
    def has_changes(self) -> bool:
        return any(entry.change for entry in chain.from_iterable(self.cells.values()))


def tables(verdicts: Sequence[Verdict]) -> Iterator[tuple[str, list[Row]]]:
    """Yield each release that has something to show, with a row for each such platform."""
    for release, members in by_release(without_by_products(verdicts)).items():
        by_platform: dict[str, list[Overview]] = {}
        for overview in (verdict.overview for verdict in members):
            if overview.footprint and not overview.is_from_sdist:
                by_platform.setdefault(platform_label(overview.tags), []).append(overview)
        rows = [Row(platform, cells_of(overviews)) for platform, overviews in sorted(by_platform.items())]
        if rows := [row for row in rows if any(row.cells.values())]:
            yield printable(release), rows


def cells_of(wheels: Sequence[Overview]) -> dict[str, list[Entry]]:
    """Describe the wheels of one platform together."""
    earlier = [since for since in map(_counterpart, wheels) if since]
    now = [wheel.footprint for wheel in wheels if wheel.footprint]
    before = [since.footprint for since in earlier if since.footprint] or now
    cells = {"oldest": _floor_entries(wheels)}
    for heading in HEADINGS[1:]:
        cells[heading] = _library_entries(_united(now, heading), _united(before, heading))
    return cells


def _counterpart(wheel: Overview) -> PreviousWheel | None:
    """Return the wheel of the previous release, unless it is for another platform."""
    if wheel.previous and not _machines(wheel.tags).isdisjoint(_machines(wheel.previous.tags)):
        return wheel.previous
    return None


def shortened(entries: Sequence[Entry]) -> list[Entry]:
    """Return every entry that has changed, and the first few of the others, safe to print."""
    changed = [entry for entry in entries if entry.change]
    unchanged = [entry for entry in entries if not entry.change]
    if len(unchanged) > _MOST_UNCHANGED + 1:
        unchanged[_MOST_UNCHANGED:] = [Entry(f"and {len(unchanged) - _MOST_UNCHANGED} more")]
    return [entry._replace(name=printable(redact(entry.name))) for entry in changed + unchanged]


def _machines(tags: Collection[Tag]) -> set[tuple[str, str]]:
    machines = set()
    for tag in tags:
        platform = parse_platform(tag.platform)
        machines.update({(platform.canonical_system, processor) for processor in platform.processors})
    return machines


def _floor_entries(wheels: Sequence[Overview]) -> list[Entry]:
    """Return an entry for each floor. On one platform, the wheels for different Pythons may have different floors."""
    earlier_floors: dict[Floor, set[Floor]] = {}
    for wheel in wheels:
        floors = floors_of(wheel.tags)
        if not floors:
            continue
        oldest = min(floors.values())
        earlier = earlier_floors.setdefault(oldest, set())
        if wheel.previous:
            candidates = [*floors_of(wheel.previous.tags).values(), *wheel.previous.lost_floors]
            earlier.update(floor for floor in candidates if floor.platform == oldest.platform and floor != oldest)
    entries = []
    for floor, earlier in sorted(earlier_floors.items()):
        entries.append(Entry(floor.system, f"was {min(earlier).number}" if earlier else "", floor.number))
    return entries


def _united(footprints: Sequence[Footprint], heading: str) -> dict[str, str]:
    """Return the libraries under a heading in any of the wheels, each with its version."""
    versions: dict[str, str] = {}
    for footprint in footprints:
        external = dict.fromkeys(footprint.external, "")
        versions |= {"bundled": footprint.bundled, "shipped": footprint.shipped, "external": external}[heading]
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
