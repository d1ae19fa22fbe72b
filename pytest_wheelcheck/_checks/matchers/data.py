"""Data files: that they are there, and can be parsed."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable
from typing import Any

from ..._api.wheel import Wheel
from ..._errors import WheelcheckError, hide_expected
from ..._text import count, did_you_mean, failure, printable, shortened
from ..._wheel.archive import LFS_POINTER
from . import contents, formats
from .arguments import at_least_one

__tracebackhide__ = hide_expected

Parser = Callable[[bytes], object]


def read_text(wheel: Wheel, path: str, encoding: str) -> str:
    try:
        return wheel.read_bytes(path).decode(encoding)
    except (UnicodeDecodeError, LookupError) as error:
        raise WheelcheckError(printable(f"{wheel.filename}: cannot read {path} as text: {error}")) from None


def read_json(wheel: Wheel, path: str) -> Any:
    try:
        return formats.parse_json(wheel.read_bytes(path))
    except (ValueError, RecursionError, formats.TooDeep) as error:
        raise WheelcheckError(printable(f"{wheel.filename}: cannot read {path} as JSON: {error}")) from None


def assert_data(wheel: Wheel, globs: Iterable[str], expected: int | None, parse: str | Parser | None) -> None:
    globs = at_least_one(globs, "assert_data", "glob")
    parser = _chosen_parser(parse)
    names, headlines, details = contents.find(wheel, globs, expected)
    faults = [f"{name}: {fault}" for name in names if (fault := _fault(wheel, name, parser))]
    if faults:
        headlines.append(f"{len(faults):,} of {count(len(names), 'data file')} cannot be used")
    if headlines:
        raise failure(f"{wheel.filename}: {'; '.join(headlines)}", [*details, *shortened(faults, 50)])


def _chosen_parser(parse: object) -> Parser | None:
    if parse is None or callable(parse):
        return parse
    if not isinstance(parse, str) or parse.lower() not in formats.BY_NAME:
        raise WheelcheckError(
            f"unknown format {parse!r}{did_you_mean(str(parse), formats.BY_NAME)}; "
            f"give {', '.join(formats.BY_NAME)}, or a function that takes bytes"
        )
    return formats.BY_NAME[parse.lower()]


def _fault(wheel: Wheel, name: str, parser: Parser | None) -> str | None:
    parser = parser or formats.BY_SUFFIX.get(posixpath.splitext(name)[1].lower())
    archive = wheel._facts.archive
    data = archive.read(name) if parser else archive.head(name)
    if not data.strip() and len(data) == archive.files[name].file_size:
        return "is empty"
    if data.startswith(LFS_POINTER):
        return "is a Git LFS pointer; run `git lfs pull` before the build"
    try:
        if parser:
            parser(data)
    except (formats.TooDeep, RecursionError):
        raise WheelcheckError(printable(f"{wheel.filename}: {name}: {formats.TooDeep()}")) from None
    except WheelcheckError:
        raise
    except Exception as error:  # a user's parser may raise anything
        line = f" (line {error.lineno})" if hasattr(error, "lineno") and "line" not in str(error) else ""
        return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}{line}"
    return None
