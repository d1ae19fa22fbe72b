"""The matchers on which files a wheel has, and on its size."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ... import _globs
from ..._backends import backend_of_wheel
from ..._edits.wanted_change import DROP
from ..._errors import WheelcheckError, hide_expected
from ..._text import count, human_size, listing, parse_size, printable, shortened
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile
from ..hints import with_change_advice
from ..rule import Evidence, Problem, about
from .arguments import at_least_one
from .stages import Stages

__tracebackhide__ = hide_expected


def contains(evidence: Evidence, globs: Iterable[str], expected: int | None = None) -> Iterator[Problem]:
    return absences(evidence, at_least_one(globs, "assert_contains", "glob"), expected)


def matching(archive: WheelFile | SdistFile, globs: Iterable[str]) -> list[str]:
    """Return the files that match any of the globs, sorted."""
    names: set[str] = set()
    for pattern in globs:
        names.update(archive.glob(pattern))
    return sorted(names)


def absences(evidence: Evidence, globs: Sequence[str], expected: int | None) -> Iterator[Problem]:
    """Yield a problem for each glob that matches nothing, and one if the total number of matches is not `expected`."""
    check_count(expected)
    stages = Stages(evidence)
    matched = []
    for pattern in dict.fromkeys(globs):
        if evidence.wheel.glob(pattern):
            matched.append(pattern)
        else:
            yield stages.absent(f"nothing matches {pattern}", pattern)
    names = matching(evidence.wheel, matched)
    if problem := wrong_count(names, globs, expected):
        yield problem
        for pattern in matched:
            if lost := stages.lost(f"the source has more for {pattern}", pattern):
                yield lost


def check_count(expected: object) -> None:
    """Validate the `count` argument of a matcher."""
    if expected is None:
        return
    if isinstance(expected, bool) or not isinstance(expected, int) or expected < 1:
        raise WheelcheckError(f"count must be a whole number from 1, not {expected!r}; for none, use assert_excludes()")


def wrong_count(names: Sequence[str], globs: Sequence[str], expected: int | None) -> Problem | None:
    """Return a problem if some files match, but not as many as expected."""
    if not names or expected is None or expected == len(names):
        return None
    message = f"expected {count(expected, 'file')} for {listing(globs)}, found {len(names):,}"
    return Problem(message, tuple(names), details=tuple(shortened(names)))


def excludes(evidence: Evidence, globs: Iterable[str]) -> Iterator[Problem]:
    for problem in excluded(evidence.wheel, globs, ""):
        yield with_change_advice(problem._replace(wanted_change=DROP), evidence)


def excluded(archive: WheelFile | SdistFile, globs: Iterable[str], hint: str) -> Iterator[Problem]:
    """Yield a problem for each glob that matches a file, or a folder with files in it."""
    for pattern in dict.fromkeys(at_least_one(globs, "assert_excludes", "glob")):
        names = _in_or_below(archive, pattern)
        if not names:
            _refuse_misspelt(archive, pattern)
        yield from about(names, f"has files that {pattern} excludes", hint)


def _in_or_below(archive: WheelFile | SdistFile, pattern: str) -> list[str]:
    """Return the files that match, or lie in a folder that matches. A glob such as 'pkg/*' matches only files."""
    last_part = pattern.rpartition("/")[2]
    if not last_part.strip("*?."):
        return matching(archive, [pattern])
    return matching(archive, [pattern, f"{pattern}/**"])


def _refuse_misspelt(archive: WheelFile | SdistFile, pattern: str) -> None:
    """Raise if a glob matches nothing because of a common mistake, and the corrected glob does match files."""
    as_path = pattern.replace(".", "/")
    is_dotted_name = all(part.isidentifier() for part in pattern.split("."))
    if is_dotted_name and archive.glob(f"{as_path}/**"):
        raise WheelcheckError(f"{pattern!r} is a dotted name, and globs match paths; write {as_path!r}")
    for reason, meant in _likely_intentions(pattern, archive):
        if meant == pattern or not _globs.is_valid(meant):
            continue
        if missed := _in_or_below(archive, meant):
            raise WheelcheckError(printable(f"{pattern!r} misses {listing(missed, 3)}: {reason}; write {meant!r}"))


def _likely_intentions(pattern: str, archive: WheelFile | SdistFile) -> Iterator[tuple[str, str]]:
    """Yield (explanation, corrected glob) for each common mistake in writing a glob.

    For example, 'pkg/**.py' is corrected to 'pkg/**/*.py'. The caller skips a correction that changes nothing.
    """
    yield "'**' crosses folders only as a whole part of the path", re.sub(r"(^|/)\*\*(?=[^/*])", r"\1**/*", pattern)
    yield "a space after a comma is part of the name", re.sub(r", +", ",", pattern)
    pieces = re.split(r"[,;|\s]+", pattern)
    are_all_globs = all("*" in piece or "/" in piece for piece in pieces)
    if len(pieces) > 1 and are_all_globs and "{" not in pattern:
        yield "it is one glob, not several", "{" + ",".join(pieces) + "}"
    if not isinstance(archive, WheelFile):
        root, _, rest = pattern.partition("/")
        if rest and _can_only_mean_the_root(root, archive):
            yield "globs start below the sdist's root folder", rest
    elif re.match(r"src/\w+/", pattern):
        # Only a glob like 'src/demo/...' is corrected. 'src/**' and 'src/*.c' may be meant as written, to check that
        # the src folder is not shipped by mistake.
        yield "globs start at the wheel's root, not at the project's", pattern.removeprefix("src/")


def _can_only_mean_the_root(start: str, sdist: SdistFile) -> bool:
    """Return whether a glob's first part, such as 'demo-*', matches the sdist's root folder and no folder in it."""
    if not (start and _globs.is_valid(start)):
        return False
    folders = {path.partition("/")[0] for path in sdist.files if "/" in path}
    return bool(_globs.select(start, sdist.roots)) and not _globs.select(start, folders)


def only(evidence: Evidence, globs: Iterable[str]) -> Iterator[Problem]:
    wheel, globs = evidence.wheel, at_least_one(globs, "assert_only", "glob")
    yield from absences(evidence, globs, None)
    dist_info = wheel.in_dist_info("")
    names = [name for name in wheel.archive.files if not name.startswith(dist_info)]
    yield from unmatched(wheel, names, globs, backend_of_wheel(wheel).exclude_advice)


def unmatched(
    archive: WheelFile | SdistFile, names: Iterable[str], globs: Iterable[str], hint: str
) -> Iterator[Problem]:
    """Yield one problem for those of `names` that no glob matches."""
    others = set(names).difference(matching(archive, globs))
    return about(others, "has files that no glob matches", f"add a glob for them, or {hint}")


def size(evidence: Evidence, limit: int | str) -> Iterator[Problem]:
    wheel = evidence.wheel
    if evidence.installed:
        raise WheelcheckError(f"{wheel.name} is an installed distribution, which has no wheel file to measure")
    sizes = {name: info.compress_size for name, info in wheel.archive.files.items()}
    return over_size(wheel.path, limit, sizes)


def over_size(path: Path, limit: int | str, sizes: Mapping[str, int]) -> Iterator[Problem]:
    """Yield a problem if the archive at `path` is over the limit. `sizes` has the size of each of its members."""
    limit_in_bytes, actual = parse_size(limit), path.stat().st_size
    if actual > limit_in_bytes:
        largest = sorted(sizes, key=lambda name: sizes[name], reverse=True)[:10]
        rows = [f"{human_size(sizes[name]):>10}  {name}" for name in largest]
        yield Problem(
            f"is {human_size(actual)} ({actual:,} bytes), "
            f"over the limit of {human_size(limit_in_bytes)} ({limit_in_bytes:,} bytes); its largest files:",
            tuple(largest),
            details=tuple(rows),
        )
