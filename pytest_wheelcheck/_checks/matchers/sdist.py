"""The matchers of an sdist."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._analysis.compare.manifest import Ignores
from ..._analysis.compare.source import SourceTree, tree_of_sdist
from ..._analysis.sdist.contents import is_metadata, lacking, untracked
from ..._errors import hide_expected
from ..._text import listing
from ..._wheel.sdistfile import SdistFile
from ..backends import how_to_ship_in_sdist
from ..rule import Problem, about
from . import contents
from .arguments import at_least_one
from .stages import near_misses

__tracebackhide__ = hide_expected

_EXCLUDE = "exclude them from the sdist in the backend's configuration, and build from a clean checkout"


def contains(sdist: SdistFile, globs: Iterable[str], expected: int | None = None) -> Iterator[Problem]:
    globs = at_least_one(globs, "assert_contains", "glob")
    contents.check_count(expected)
    for pattern in dict.fromkeys(globs):
        if not sdist.glob(pattern):
            near = near_misses(pattern, sdist.files)
            details = (f"near: {listing(near, 3)}",) if near else ()
            yield Problem(f"nothing matches {pattern}", (pattern,), _how_to_add(sdist, pattern), details=details)
    if problem := contents.wrong_count(contents.matching(sdist, globs), globs, expected):
        yield problem


def excludes(sdist: SdistFile, globs: Iterable[str]) -> Iterator[Problem]:
    return contents.excluded(sdist, globs, _EXCLUDE)


def only(sdist: SdistFile, globs: Iterable[str]) -> Iterator[Problem]:
    globs = at_least_one(globs, "assert_only", "glob")
    yield from contains(sdist, globs)
    yield from contents.unmatched(sdist, (name for name in sdist.files if not is_metadata(name)), globs, _EXCLUDE)


def size(sdist: SdistFile, limit: int | str) -> Iterator[Problem]:
    return contents.over_size(sdist.path, limit, {name: member.size for name, member in sdist.files.items()})


def matches_source(sdist: SdistFile, source: SourceTree, ignored: Ignores, *, exact: bool) -> Iterator[Problem]:
    """Unlike the rules, it wants the tests and the documents too, whatever the backend is told to exclude."""
    if exact:
        absent = sorted(source.files - sdist.files.keys())
        extra = [name for name in sdist.files if name not in source.files and not is_metadata(name)]
    else:
        absent, extra = lacking(sdist, source.files), untracked(sdist, source)
    if absent := [name for name in absent if not ignored.file(name)]:
        yield from about(absent, f"in {source.label} but not in the sdist", _how_to_add(sdist, absent[0]))
    hint = "commit or delete them; name generated files in ignore_files"
    yield from about(
        (name for name in extra if not ignored.file(name)), f"in the sdist but not in {source.label}", hint
    )
    if exact:
        both = (name for name in source.files & sdist.files.keys() if not ignored.file(name))
        changed = (name for name in both if (member := sdist.resolve(name)) and member.digest != source.digest(name))
        yield from about(changed, f"contents differ from {source.label}", "build again from this source")


def _how_to_add(sdist: SdistFile, path: str) -> str:
    return how_to_ship_in_sdist(tree_of_sdist(sdist).backend.name, path.rpartition("/")[2], path)
