"""The expectations in [tool.wheelcheck], each a call of one matcher."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._api.wheel import Wheel
from .._errors import hide_expected
from .._settings import Settings

__tracebackhide__ = hide_expected

_MATCHERS: dict[str, Callable[[Wheel, Any], None]] = {
    "top-level": lambda wheel, names: wheel.assert_top_level(*names),
    "contains": lambda wheel, globs: wheel.assert_contains(*globs),
    "excludes": lambda wheel, globs: wheel.assert_excludes(*globs),
    "data": lambda wheel, globs: wheel.assert_data(*globs),
    "typed": lambda wheel, _: wheel.assert_typed(),
    "requires": lambda wheel, requirements: wheel.assert_requires(*requirements),
    "scripts": lambda wheel, names: wheel.assert_scripts(*names),
    "licenses": lambda wheel, names: wheel.assert_licenses(*names),
    "extensions": lambda wheel, modules: wheel.assert_extension(*modules),
    "max-size": lambda wheel, limit: wheel.assert_size(limit),
    "imports": lambda wheel, modules: wheel.assert_imports(*modules),
}


def configured(settings: Settings) -> list[str]:
    """The expectations that are set, at the top or in any override. `covers`, being of the whole set, is not one."""
    tables = [vars(settings), *settings.overrides]
    return [name for name in _MATCHERS if any(_is_set(table.get(_attribute(name))) for table in tables)]


def assert_expectation(wheel: Wheel, name: str) -> None:
    """Hold the wheel against one of `configured(wheel._settings)`."""
    _MATCHERS[name](wheel, getattr(wheel._settings, _attribute(name)))


def _attribute(name: str) -> str:
    return name.replace("-", "_")


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value != ()
