"""assert_data: data files are present, and can be parsed."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator

from ..._errors import WheelcheckError, hide_expected
from ..._text import count, did_you_mean, printable, shortened
from ..._wheel.archive import LFS_POINTER
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem
from . import contents, formats
from .arguments import at_least_one

__tracebackhide__ = hide_expected

Parser = Callable[[bytes], object]


def data(
    evidence: Evidence, globs: Iterable[str], expected: int | None = None, parse: str | Parser | None = None
) -> Iterator[Problem]:
    globs = at_least_one(globs, "assert_data", "glob")
    parser = _chosen_parser(parse)
    yield from contents.absences(evidence, globs, expected)
    names = contents.matching(evidence.wheel, globs)
    faults = {}
    for name in names:
        if fault := _fault(evidence.wheel, name, parser):
            faults[name] = fault
    if faults:
        lines = [f"{name}: {fault}" for name, fault in faults.items()]
        message = f"{len(faults):,} of {count(len(names), 'data file')} cannot be used"
        yield Problem(message, tuple(faults), details=tuple(shortened(lines, 50)))


def _chosen_parser(parse: object) -> Parser | None:
    if parse is None or callable(parse):
        return parse
    if not isinstance(parse, str) or parse.lower() not in formats.BY_NAME:
        raise WheelcheckError(
            f"unknown format {parse!r}{did_you_mean(str(parse), formats.BY_NAME)}; "
            f"give {', '.join(formats.BY_NAME)}, or a function that takes bytes"
        )
    return formats.BY_NAME[parse.lower()]


def _fault(wheel: WheelFile, name: str, parser: Parser | None) -> str | None:
    """Return why a data file cannot be used, or None if it is fine."""
    parser = parser or formats.BY_SUFFIX.get(posixpath.splitext(name)[1].lower())
    archive = wheel.archive
    content = archive.read(name) if parser else archive.head(name)
    if not content.strip() and len(content) == archive.files[name].file_size:
        return "is empty"
    if content.startswith(LFS_POINTER):
        return "is a Git LFS pointer; run `git lfs pull` before the build"
    try:
        if parser:
            parser(content)
    except (formats.TooDeep, RecursionError):
        raise WheelcheckError(printable(f"{wheel.filename}: {name}: {formats.TooDeep()}")) from None
    except WheelcheckError:
        raise
    except Exception as error:  # A user's parser may raise anything.
        return _describe_error(error)
    return None


def _describe_error(error: Exception) -> str:
    """Return a parser's error as one short line, with the number of the line in the file if that is known."""
    one_line = " ".join(str(error).split())
    text = f"{type(error).__name__}: {one_line[:300]}"
    if hasattr(error, "lineno") and "line" not in str(error):
        text += f" (line {error.lineno})"
    return text
