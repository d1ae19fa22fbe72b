"""The matchers of an sdist."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._analysis.compare.manifest import Ignores
from ..._analysis.compare.source import SourceTree
from ..._analysis.sdist.contents import is_metadata, lacking, untracked
from ..._edits.wanted_change import SHIP_IN_SDIST
from ..._errors import hide_expected
from ..._text import listing
from ..._wheel.sdistfile import SdistFile
from ..hints import with_change_advice
from ..rule import Problem, SdistEvidence, about
from ..untracked_problems import MOVE_OR_ADD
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
            problem = Problem(f"nothing matches {pattern}", (pattern,), details=details, wanted_change=SHIP_IN_SDIST)
            yield with_change_advice(problem, SdistEvidence(sdist))
    if miscount := contents.wrong_count(contents.matching(sdist, globs), globs, expected):
        yield miscount


def excludes(sdist: SdistFile, globs: Iterable[str]) -> Iterator[Problem]:
    return contents.excluded(sdist, globs, _EXCLUDE)


def only(sdist: SdistFile, globs: Iterable[str]) -> Iterator[Problem]:
    globs = at_least_one(globs, "assert_only", "glob")
    yield from contains(sdist, globs)
    names = [name for name in sdist.files if not is_metadata(name)]
    yield from contents.unmatched(sdist, names, globs, _EXCLUDE)


def size(sdist: SdistFile, limit: int | str) -> Iterator[Problem]:
    sizes = {name: member.size for name, member in sdist.files.items()}
    return contents.over_size(sdist.path, limit, sizes)


def matches_source(sdist: SdistFile, source: SourceTree, ignored: Ignores, *, exact: bool) -> Iterator[Problem]:
    """Compare with the source. Unlike the rules, this expects tests and docs even if the backend excludes them."""
    if exact:
        absent = sorted(source.files - sdist.files.keys())
        extra = [name for name in sdist.files.keys() - source.files if not is_metadata(name)]
    else:
        absent, extra = lacking(sdist, source.files), untracked(sdist, source)
    absent = [name for name in absent if not ignored.file(name)]
    extra = [name for name in extra if not ignored.file(name)]
    for problem in about(absent, f"in {source.label} but not in the sdist", wanted_change=SHIP_IN_SDIST):
        yield with_change_advice(problem, SdistEvidence(sdist, source))
    hint = f"{MOVE_OR_ADD}; name generated files in ignore_files"
    yield from about(extra, f"in the sdist but not in {source.label}", hint)
    if exact:
        changed = []
        for name in source.files & sdist.files.keys():
            if ignored.file(name):
                continue
            member = sdist.resolve(name)
            if member and member.digest != source.digest(name):
                changed.append(name)
        yield from about(changed, f"contents differ from {source.label}", "build again from this source")
