"""Which files a wheel has, and how large it is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ..._errors import WheelcheckError, hide_expected
from ..._text import count, human_size, listing, parse_size, shortened
from ..._wheel.wheelfile import WheelFile
from ..backends import how_to_exclude
from ..rule import Evidence, Problem, about
from .arguments import at_least_one
from .stages import Stages

__tracebackhide__ = hide_expected


def contains(evidence: Evidence, globs: Iterable[str], expected: int | None = None) -> Iterator[Problem]:
    return absences(evidence, at_least_one(globs, "assert_contains", "glob"), expected)


def matching(wheel: WheelFile, globs: Iterable[str]) -> list[str]:
    """The files that any of the globs matches."""
    return sorted({name for pattern in globs for name in wheel.glob(pattern)})


def absences(evidence: Evidence, globs: Sequence[str], expected: int | None) -> Iterator[Problem]:
    """A problem for each glob that matches nothing, and one if all together do not match the expected number."""
    if expected is not None and (isinstance(expected, bool) or not isinstance(expected, int) or expected < 1):
        raise WheelcheckError(f"count must be a whole number from 1, not {expected!r}; for none, use assert_excludes()")
    stages = Stages(evidence)
    matched = []
    for pattern in dict.fromkeys(globs):
        if evidence.wheel.glob(pattern):
            matched.append(pattern)
        else:
            yield stages.absent(f"nothing matches {pattern}", pattern)
    names = matching(evidence.wheel, matched)
    if names and expected is not None and expected != len(names):
        message = f"expected {count(expected, 'file')} for {listing(globs)}, found {len(names):,}"
        yield Problem(message, tuple(names), details=tuple(shortened(names)))
        yield from filter(None, (stages.lost(f"the source has more for {pattern}", pattern) for pattern in matched))


def excludes(evidence: Evidence, globs: Iterable[str]) -> Iterator[Problem]:
    wheel = evidence.wheel
    for pattern in dict.fromkeys(at_least_one(globs, "assert_excludes", "glob")):
        yield from about(_excluded(wheel, pattern), f"has files that {pattern} excludes", how_to_exclude(wheel.backend))


def _excluded(wheel: WheelFile, pattern: str) -> list[str]:
    """The files that match, and those in a folder that does. A bare `*` at the end is about files alone."""
    names_folders = bool(pattern.rpartition("/")[2].strip("*?."))
    found = matching(wheel, [pattern, f"{pattern}/**"] if names_folders else [pattern])
    if not found and "/" not in pattern and wheel.layout.has_folder(pattern):
        raise WheelcheckError(
            f"{pattern!r} is a dotted name, and globs match paths; write {pattern.replace('.', '/')!r}"
        )
    return found


def size(evidence: Evidence, limit: int | str) -> Iterator[Problem]:
    wheel, most = evidence.wheel, parse_size(limit)
    if evidence.installed:
        raise WheelcheckError(f"{wheel.name} is an installed distribution, which has no wheel file to measure")
    largest = sorted(wheel.archive.files.values(), key=lambda info: info.compress_size, reverse=True)[:10]
    if (actual := wheel.path.stat().st_size) > most:
        yield Problem(
            f"is {human_size(actual)} ({actual:,} bytes), over the limit of {human_size(most)} ({most:,} bytes); "
            "its largest files, compressed:",
            tuple(info.orig_filename for info in largest),
            details=tuple(f"{human_size(info.compress_size):>10}  {info.orig_filename}" for info in largest),
        )
