"""Declares settings, and reads their values. A reader returns the parsed value, or raises with what it expected."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from enum import Flag, auto
from typing import Any

from .. import _globs
from .._errors import WheelcheckError, hide_expected
from .._text import did_you_mean

__tracebackhide__ = hide_expected

Reader = Callable[[object], Any]


class Scope(Flag):
    """Where a setting applies, besides to the project whose file has it."""

    PROJECT_ONLY = 0
    OVERRIDABLE = auto()  # [[tool.wheelcheck.overrides]] may change it for some wheels.
    INHERITED = auto()  # The other members of a workspace take it from the project at the root.


def setting(reader: Reader, scope: Scope = Scope.PROJECT_ONLY) -> dict[str, object]:
    """Return the `metadata` that makes a field of a dataclass a setting."""
    return {"reader": reader, "scope": scope}


def readers_of(settings_class: type[Any], scope: Scope = Scope.PROJECT_ONLY) -> dict[str, Reader]:
    """Map each setting's key in the file, such as "fail-on", to the function that parses its value.

    With a `scope`, only the settings that have that scope are included.
    """
    readers = {}
    for field in fields(settings_class):
        if field.metadata and scope in field.metadata["scope"]:
            readers[field.name.replace("_", "-")] = field.metadata["reader"]
    return readers


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise WheelcheckError(f"expected a string, not {value!r}")
    return value


def texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, (list, tuple)):
        raise WheelcheckError(f"expected a list of strings, not {value!r}")
    return tuple(map(text, value))


def text_or_texts(value: object) -> tuple[str, ...]:
    return (text(value),) if isinstance(value, str) else texts(value)


def globs(value: object) -> tuple[str, ...]:
    patterns = texts(value)
    _globs.any_of(patterns)  # This raises for an invalid glob.
    return patterns


def regexes(value: object) -> tuple[str, ...]:
    patterns = texts(value)
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise WheelcheckError(f"{pattern!r} is not a regular expression: {error}") from None
    return patterns


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise WheelcheckError(f"expected true or false, not {value!r}")
    return value


def one_of(*choices: str) -> Reader:
    def read(value: object) -> object:
        if value not in choices:
            raise WheelcheckError(f"expected {' or '.join(choices)}, not {value!r}{did_you_mean(str(value), choices)}")
        return value

    return read


def table(value: object) -> Mapping[str, object]:
    if not isinstance(value, Mapping):
        raise WheelcheckError(f"expected a table, not {value!r}")
    return value


def read_table(value: object, readers: Mapping[str, Reader]) -> dict[str, Any]:
    """Read each key with its reader, into a dictionary whose keys have underscores for hyphens."""
    result = {}
    for key, item in table(value).items():
        if key not in readers:
            raise WheelcheckError(f"unknown setting {key!r}{did_you_mean(key, readers)}")
        try:
            result[key.replace("-", "_")] = readers[key](item)
        except WheelcheckError as error:
            raise WheelcheckError(f"{key}: {error}") from None
    return result
