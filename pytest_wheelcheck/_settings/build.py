"""[tool.wheelcheck.build]: the arguments of build_wheel."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from packaging.requirements import InvalidRequirement, Requirement

from .._errors import WheelcheckError, hide_expected
from .._text import did_you_mean, redact
from . import values
from .values import setting

__tracebackhide__ = hide_expected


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
    values.globs(patterns)
    return patterns


@dataclass(frozen=True)
class BuildSettings:
    """The fields that can hold credentials are kept out of the repr."""

    frontend: Literal["build", "uv", "pip"] = field(
        default="build", metadata=setting(values.one_of("build", "uv", "pip"))
    )
    python: str | None = field(default=None, metadata=setting(_python))
    constraints: tuple[str, ...] = field(default=(), repr=False, metadata=setting(_constraints))
    config_settings: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict, repr=False, metadata=setting(_config_settings)
    )
    env: Mapping[str, str] = field(default_factory=dict, repr=False, metadata=setting(_env))
    isolation: bool = field(default=True, metadata=setting(values.flag))
    timeout: float | None = field(default=None, metadata=setting(_seconds))
    mode: Literal["sdist", "direct", "in-tree"] = field(
        default="sdist", metadata=setting(values.one_of("sdist", "direct", "in-tree"))
    )
    include: tuple[str, ...] = field(default=(), metadata=setting(_include))
    reuse: bool = field(default=False, metadata=setting(values.flag))


def read_build(value: object) -> BuildSettings:
    return BuildSettings(**values.read_table(value, values.readers_of(BuildSettings)))


def with_arguments(settings: BuildSettings, arguments: Mapping[str, object]) -> BuildSettings:
    """Return the settings with the arguments of build_wheel applied. An argument that is None changes nothing."""
    readers = {key.replace("-", "_"): reader for key, reader in values.readers_of(BuildSettings).items()}
    if unknown := [name for name in arguments if name not in readers]:
        raise WheelcheckError(f"build_wheel() has no argument {unknown[0]!r}{did_you_mean(unknown[0], readers)}")
    try:
        given = values.read_table({name: value for name, value in arguments.items() if value is not None}, readers)
    except WheelcheckError as error:
        raise WheelcheckError(f"bad argument of build_wheel(): {error}") from None
    return replace(settings, **given)
