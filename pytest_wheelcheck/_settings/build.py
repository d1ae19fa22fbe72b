"""The settings in [tool.wheelcheck.build], which are also the arguments of build_wheel."""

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


def _read_python(value: object) -> str:
    if isinstance(value, (int, float)):
        raise WheelcheckError(f'expected a string such as "3.12", not the number {value!r}')
    return values.text(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _read_constraints(value: object) -> tuple[str, ...]:
    constraints = values.texts(value)
    for text in constraints:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            requirement = None
        # A bare word constrains nothing, and is most likely the name of a constraints file.
        if requirement is None or not (requirement.specifier or requirement.url):
            raise WheelcheckError(f"expected a requirement with a version, as 'setuptools<81', not {redact(text)!r}")
    return constraints


def _read_config_settings(value: object) -> dict[str, tuple[str, ...]]:
    settings = {}
    for name, given in values.table(value).items():
        items = given if isinstance(given, (list, tuple)) else [given]
        settings[_read_name(name)] = tuple(_read_value(name, item) for item in items)
    return settings


def _read_env(value: object) -> dict[str, str]:
    return {_read_name(name): _read_value(name, item) for name, item in values.table(value).items()}


def _read_name(name: object) -> str:
    """Read the name of an environment variable or a config setting."""
    text = values.text(name)
    if "=" in text or "\0" in text:
        raise WheelcheckError(f"a name cannot contain '=' or NUL, as the one that begins {text.split('=')[0]!r} does")
    return text


def _read_value(name: str, value: object) -> str:
    """Read the value of the environment variable or config setting `name`."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or "\0" in value:
        advice = "; put a name with dots in quotes" if isinstance(value, Mapping) else ""
        raise WheelcheckError(f"the value of {name!r} must be a string, not {type(value).__name__}{advice}")
    return value


def _read_seconds(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not value > 0:
        raise WheelcheckError(f"expected a number of seconds above 0, not {value!r}")
    return value


def _read_include(value: object) -> tuple[str, ...]:
    patterns = values.texts(value)
    for pattern in patterns:
        if ".." in pattern.split("/"):
            raise WheelcheckError(f'{pattern!r} leads out of the project folder; use mode = "in-tree" for that')
    values.globs(patterns)  # This raises for an invalid glob.
    return patterns


@dataclass(frozen=True)
class BuildSettings:
    """The settings for building a wheel. The fields that can hold credentials are kept out of the repr."""

    frontend: Literal["build", "uv", "pip"] = field(
        default="build", metadata=setting(values.one_of("build", "uv", "pip"))
    )
    python: str | None = field(default=None, metadata=setting(_read_python))
    constraints: tuple[str, ...] = field(default=(), repr=False, metadata=setting(_read_constraints))
    config_settings: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict, repr=False, metadata=setting(_read_config_settings)
    )
    env: Mapping[str, str] = field(default_factory=dict, repr=False, metadata=setting(_read_env))
    isolation: bool = field(default=True, metadata=setting(values.flag))
    timeout: float | None = field(default=None, metadata=setting(_read_seconds))
    mode: Literal["sdist", "direct", "in-tree"] = field(
        default="sdist", metadata=setting(values.one_of("sdist", "direct", "in-tree"))
    )
    include: tuple[str, ...] = field(default=(), metadata=setting(_read_include))
    reuse: bool = field(default=False, metadata=setting(values.flag))


def read_build(value: object) -> BuildSettings:
    return BuildSettings(**values.read_table(value, values.readers_of(BuildSettings)))


def with_arguments(settings: BuildSettings, arguments: Mapping[str, object]) -> BuildSettings:
    """Return the settings with the arguments of build_wheel applied. An argument that is None changes nothing."""
    readers = {key.replace("-", "_"): reader for key, reader in values.readers_of(BuildSettings).items()}
    for name in arguments:
        if name not in readers:
            raise WheelcheckError(f"build_wheel() has no argument {name!r}{did_you_mean(name, readers)}")
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        changes = values.read_table(given, readers)
    except WheelcheckError as error:
        raise WheelcheckError(f"bad argument of build_wheel(): {error}") from None
    return replace(settings, **changes)
