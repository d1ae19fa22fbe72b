"""assert_bundles: the libraries that a repair tool copied in are exactly the named ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._analysis.binaries.bundled import bundled_paths, library_name
from ..._analysis.binaries.footprint import footprint_of
from ..._errors import hide_expected
from ..._text import did_you_mean, listing
from ..rule import Evidence, Problem, about
from .arguments import require_file, strings

__tracebackhide__ = hide_expected

_DROP_IT = "add it to the list if it is meant to ship; otherwise build without it, or exclude it from the repair"
_BUNDLE_IT = "check that the build found the library, and that auditwheel, delocate or delvewheel repaired the wheel"


def bundles(evidence: Evidence, names: Iterable[str]) -> Iterator[Problem]:
    wheel = require_file(evidence.wheel, "METADATA")
    expected = strings(names, "assert_bundles()")
    wheel.require_intact()
    bundled: dict[str, list[str]] = {}
    for path in bundled_paths(wheel):
        bundled.setdefault(library_name(path), []).append(path)
    for library, paths in bundled.items():
        if not any(_is_name_of(name, library) for name in expected):
            yield from about(paths, f"{library} is bundled, and was not named", _DROP_IT)
    for name in dict.fromkeys(expected):
        if any(_is_name_of(name, library) for library in bundled):
            continue
        details = [f"the wheel bundles {listing(bundled, 20) or 'no library'}"]
        shipped = footprint_of(wheel).shipped
        if any(_is_name_of(name, library) for library in shipped):
            details.append("it ships a library of that name, which no repair tool put there")
        yield Problem(f"{name} is not bundled{did_you_mean(name, bundled)}", hint=_BUNDLE_IT, details=tuple(details))


def _is_name_of(name: str, library: str) -> bool:
    """Return whether the user's name means this library. It may be a file name, such as 'libz.so.1'.

    Letter case is ignored, since it differs between systems.
    """
    return library.lower() in (name.lower(), library_name(name.lower()))
