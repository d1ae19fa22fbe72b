"""[tool.wheelcheck.build]: the arguments of build_wheel."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from packaging.requirements import InvalidRequirement, Requirement

from .. import _globs
from .._errors import WheelcheckError, hide_expected
from .._text import did_you_mean, redact
from . import values

__tracebackhide__ = hide_expected


@dataclass(frozen=True)
class BuildSettings:
    """The fields that can hold credentials are kept out of the repr."""

    frontend: Literal["build", "uv", "pip"] = "build"
    python: str | None = None
    constraints: tuple[str, ...] = field(default=(), repr=False)
    config_settings: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    isolation: bool = True
    timeout: float | None = None
    mode: Literal["sdist", "direct", "in-tree"] = "sdist"
    include: tuple[str, ...] = ()
    reuse: bool = False


def read_build(value: object) -> BuildSettings:
    return BuildSettings(**values.read_table(value, _READERS))


def with_arguments(settings: BuildSettings, arguments: Mapping[str, object]) -> BuildSettings:
    """The settings, with each argument of build_wheel that is not None in the place of its setting."""
    readers = {name.replace("-", "_"): reader for name, reader in _READERS.items()}
    if unknown := [name for name in arguments if name not in readers]:
        raise WheelcheckError(f"build_wheel() has no argument {unknown[0]!r}{did_you_mean(unknown[0], readers)}")
    try:
        given = values.read_table({name: value for name, value in arguments.items() if value is not None}, readers)
    except WheelcheckError as error:
        raise WheelcheckError(f"bad argument of build_wheel(): {error}") from None
    return replace(settings, **given)


def _python(value: object) -> str:
    if isinstance(value, (int, float)):
        raise WheelcheckError(f'expected a string such as "3.12", not the number {value!r}')
    return values.text(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _constraints(value: object) -> tuple[str, ...]:
    for text in (constraints := values.texts(value)):
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            requirement = None
        # A bare word constrains nothing, and is most likely the name of a constraints file.
        if requirement is None or not (requirement.specifier or requirement.url):
            raise WheelcheckError(f"expected a requirement with a version, as 'setuptools<81', not {redact(text)!r}")
    return constraints


def _config_settings(value: object) -> dict[str, tuple[str, ...]]:
    settings = {}
    for name, given in values.table(value).items():
        items = given if isinstance(given, (list, tuple)) else [given]
        settings[_name(name)] = tuple(_string(name, item) for item in items)
    return settings


def _env(value: object) -> dict[str, str]:
    return {_name(name): _string(name, item) for name, item in values.table(value).items()}


def _name(name: object) -> str:
    if "=" in (text := values.text(name)) or "\0" in text:
        raise WheelcheckError(f"a name cannot contain '=' or NUL, as the one that begins {text.split('=')[0]!r} does")
    return text


def _string(name: str, value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or "\0" in value:
        dots = "; put a name with dots in quotes" if isinstance(value, Mapping) else ""
        raise WheelcheckError(f"the value of {name!r} must be a string, not {type(value).__name__}{dots}")
    return value


def _seconds(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not value > 0:
        raise WheelcheckError(f"expected a number of seconds above 0, not {value!r}")
    return value


def _include(value: object) -> tuple[str, ...]:
    patterns = values.texts(value)
    if outside := [pattern for pattern in patterns if ".." in pattern.split("/")]:
        raise WheelcheckError(f'{outside[0]!r} leads out of the project folder; use mode = "in-tree" for that')
    _globs.any_of(patterns)
    return patterns


_READERS: dict[str, values.Reader] = {
    "frontend": values.one_of("build", "uv", "pip"),
    "python": _python,
    "constraints": _constraints,
    "config-settings": _config_settings,
    "env": _env,
    "isolation": values.flag,
    "timeout": _seconds,
    "mode": values.one_of("sdist", "direct", "in-tree"),
    "include": _include,
    "reuse": values.flag,
}
