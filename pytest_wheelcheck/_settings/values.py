"""Readers for the values in a settings table. Each returns the value in its final form or says what it expected."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .._errors import WheelcheckError, hide_expected
from .._text import did_you_mean

__tracebackhide__ = hide_expected

Reader = Callable[[object], Any]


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
