"""Which files a wheel has, and how large it is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..._api.wheel import Wheel
from ..._errors import WheelcheckError, hide_expected
from ..._text import count, failure, human_size, listing, parse_size, printable, shortened
from ..backends import how_to_exclude
from .arguments import at_least_one
from .stages import Stages, near_misses

__tracebackhide__ = hide_expected


def existing(wheel: Wheel, path: str) -> str:
    """The archive path for one that the caller wants to read."""
    files = wheel._facts.archive.files
    name = wheel._facts.expand(str(path))
    if name in files:
        return name
    near = near_misses(name, files)
    raise WheelcheckError(
        printable(f"{wheel.filename} has no {name}" + (f"; near: {listing(near, 3)}" if near else ""))
    )


def find(wheel: Wheel, globs: Sequence[str], expected: int | None) -> tuple[list[str], list[str], list[str]]:
    """The files that the globs match; and, where some match nothing or the total is wrong, headlines and details."""
    if expected is not None and (isinstance(expected, bool) or not isinstance(expected, int) or expected < 1):
        raise WheelcheckError(f"count must be a whole number from 1, not {expected!r}; for none, use assert_excludes()")
    matches = {pattern: wheel.glob(pattern) for pattern in globs}
    names = sorted({name for found in matches.values() for name in found})
    headlines, details = [], []
    stages = Stages(wheel)
    if unmatched := [pattern for pattern, found in matches.items() if not found]:
        headlines.append(f"nothing matches {listing(unmatched)}")
        details += [line for pattern in unmatched for line in stages.explain(pattern)]
    if names and expected not in (None, len(names)):
        headlines.append(f"expected {count(expected or 0, 'file')} for {listing(globs)}, found {len(names):,}")
        details += shortened(names)
        details += [line for pattern in globs if matches[pattern] for line in stages.explain_rest(pattern)]
    return names, headlines, details


def assert_contains(wheel: Wheel, globs: Iterable[str], expected: int | None) -> None:
    _, headlines, details = find(wheel, at_least_one(globs, "assert_contains", "glob"), expected)
    if headlines:
        raise failure(f"{wheel.filename}: {'; '.join(headlines)}", details)


def assert_excludes(wheel: Wheel, globs: Iterable[str]) -> None:
    matches = {pattern: wheel.glob(pattern) for pattern in at_least_one(globs, "assert_excludes", "glob")}
    details = []
    for pattern, found in matches.items():
        # A folder's bare name matches no file, yet nobody who excludes it means that.
        found += [] if found else [name for name in wheel.files if name.startswith(f"{wheel._facts.expand(pattern)}/")]
        if found:
            details += [f"{pattern} matches {count(len(found), 'file')}:", *(f"  {n}" for n in shortened(found, 10))]
    if details:
        total = len({name for found in matches.values() for name in found})
        details.append(Stages(wheel).fix(how_to_exclude(wheel._facts.backend)))
        raise failure(f"{wheel.filename}: has {count(total, 'file')} that it should not", details)


def assert_size(wheel: Wheel, limit: int | str) -> None:
    most = parse_size(limit)
    if wheel._origin.installed:
        raise WheelcheckError(f"{wheel.name} is an installed distribution, which has no wheel file to measure")
    members = sorted(wheel._facts.archive.files.values(), key=lambda info: -info.compress_size)
    if wheel.size > most:
        raise failure(
            f"{wheel.filename}: is {human_size(wheel.size)} ({wheel.size:,} bytes), over the limit of "
            f"{human_size(most)} ({most:,} bytes); its largest files, compressed:",
            (f"{human_size(info.compress_size):>10}  {info.orig_filename}" for info in members[:10]),
        )
