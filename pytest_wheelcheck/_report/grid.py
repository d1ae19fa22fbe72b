"""The files of a release as a table, with a row for each platform and a column for each Python."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from packaging.tags import Tag

from .._engine.verdict import Verdict
from .._text import human_size, printable
from .._wheel.pythons import python_tag
from .._wheel.tags import parse_platform


class Grid(NamedTuple):
    """The table for one release.

    Attributes:
        pythons: The headings of the columns.
        rows: For each platform, its name and then a cell for each Python.
        files: A line for each file that has no cell, such as the sdist.
    """

    title: str
    pythons: list[str]
    rows: list[list[str]]
    files: list[str]


class _GridPlace(NamedTuple):
    """A wheel's row and column, as cibuildwheel names them."""

    platform: str
    python: str


def grids(verdicts: Sequence[Verdict]) -> Iterator[Grid]:
    """Yield a table of file sizes for each release.

    If only one file was checked, there is a table only if its size can be compared with the previous release.
    """
    verdicts = without_by_products(verdicts)
    if len(verdicts) > 1 or verdicts[0].overview.previous:
        for title, members in by_release(verdicts).items():
            yield _grid(title, members)


def without_by_products(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Leave out the sdists that were built only to build a wheel. A report names such an sdist only in findings."""
    return [verdict for verdict in verdicts if not verdict.overview.is_by_product]


def by_release(verdicts: Sequence[Verdict]) -> dict[str, list[Verdict]]:
    """Group the verdicts by name and version. The release with the most files comes first."""
    releases: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        title = f"{verdict.overview.name} {verdict.overview.version or ''}".strip()
        releases.setdefault(title, []).append(verdict)
    return dict(sorted(releases.items(), key=lambda item: -len(item[1])))


def label(verdict: Verdict, *, short: bool) -> str:
    """Return a file's name for the report. A `short` name for a wheel is like 'cp312-win_amd64'."""
    if verdict.overview.is_from_sdist:
        return f"{verdict.filename} (built from the sdist)"
    place = _place(verdict)
    return f"{place.python}-{place.platform}" if short and place else verdict.filename


def platform_label(tags: Collection[Tag]) -> str:
    """Return a wheel's platform without its minimum system version: 'manylinux_x86_64' for manylinux_2_17_x86_64.

    If the wheel has several platform tags, the tag that covers the most processors is used.
    """
    names = [tag.platform for tag in tags]
    widest = max(names, key=lambda name: (len(parse_platform(name).processors), name))
    platform = parse_platform(widest)
    return printable(f"{platform.canonical_system}_{platform.architecture}" if platform.floor else widest)


def _grid(title: str, members: Sequence[Verdict]) -> Grid:
    places = [_place(verdict) for verdict in members]
    is_worth_a_table = sum(place is not None for place in places) > 1
    cells: dict[_GridPlace, str] = {}
    files = []
    for verdict, place in zip(members, places, strict=True):
        if is_worth_a_table and place and place not in cells:
            cells[place] = _cell(verdict)
        else:
            files.append(printable(f"{label(verdict, short=False)}: {_cell(verdict)}"))
    pythons = sorted({place.python for place in cells}, key=_in_version_order)
    platforms = sorted({place.platform for place in cells})
    rows = []
    for platform in platforms:
        sizes = [cells.get(_GridPlace(platform, python), "-") for python in pythons]
        rows.append([platform, *sizes])
    return Grid(printable(title), pythons, rows, files)


def _place(verdict: Verdict) -> _GridPlace | None:
    """Return a wheel's cell in the grid. An sdist has none, and neither has the wheel that was built to check one."""
    tags = verdict.overview.tags
    if not tags or verdict.overview.is_from_sdist:
        return None
    tag = max(tags, key=str)  # Any tag would do, as long as the choice is always the same.
    python = python_tag(tag)
    column = tag.interpreter
    if python.is_stable_abi:
        column += f"-{tag.abi}"
    elif python.is_free_threaded:
        column += "t"
    return _GridPlace(platform_label(tags), printable(column))


def _in_version_order(python: str) -> list[str]:
    """Return a sort key that puts cp39 before cp310."""
    key = []
    for part in re.split(r"(\d+)", python):
        key.append(part.zfill(6) if part.isdigit() else part)
    return key


def _cell(verdict: Verdict) -> str:
    """Return a file's cell in the table: its size, the change in size, and FAILED if it failed.

    A finding about the release as a whole does not mark any file as failed.
    """
    overview = verdict.overview
    text = human_size(overview.size)
    if overview.previous and overview.previous.size:
        percent = round(100 * overview.size / overview.previous.size) - 100
        text += f" ({percent:+}%)"
    own_outcomes = tuple(outcome for outcome in verdict.outcomes if not outcome.is_of_release)
    has_failed = verdict._replace(outcomes=own_outcomes).failing
    return f"FAILED {text}" if has_failed else text
