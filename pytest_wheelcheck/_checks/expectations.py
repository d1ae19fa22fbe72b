"""The expectations in [tool.wheelcheck]: settings such as `contains` that state what a wheel must be like.

Each becomes a check, such as `expect-contains`, that passes the setting's value to a matcher.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._errors import hide_expected
from .._settings import Settings
from .rule import Evidence, Problem

__tracebackhide__ = hide_expected

PREFIX = "expect-"
COVERS = "expect-covers"  # This expectation is about all the wheels together, so the engine runs it.
IMPORTS = "expect-imports"
NAMES = (
    "expect-top-level",
    "expect-contains",
    "expect-excludes",
    "expect-only",
    "expect-data",
    "expect-typed",
    "expect-requires",
    "expect-scripts",
    "expect-licenses",
    "expect-extensions",
    "expect-max-size",
    IMPORTS,
    COVERS,
)


def setting_of(name: str) -> str:
    """Return the setting behind an expectation: 'top-level' for 'expect-top-level'."""
    return name.removeprefix(PREFIX)


def configured(settings: Settings) -> list[str]:
    """Return the expectations that are set, at the top level or in any override."""
    set_anywhere = set(set_in(vars(settings)))
    for override in settings.overrides:
        set_anywhere.update(set_in(override))
    return [name for name in NAMES if name in set_anywhere]


def left_empty(settings: Settings) -> list[str]:
    """Return the expectations that the user set to an empty list."""
    given = [name for name in NAMES if _attribute(name) in settings.given]
    return [name for name in given if getattr(settings, _attribute(name)) == ()]


def set_in(table: Mapping[str, Any]) -> list[str]:
    """Return the expectations that are set in one table of settings."""
    return [name for name in NAMES if _is_set(table.get(_attribute(name)))]


def check(name: str, evidence: Evidence, settings: Settings) -> Iterable[Problem]:
    """Run the matcher of one expectation, such as 'expect-contains', with the value of its setting."""
    from .matchers import contents, data, extension, metadata, packages

    matchers: dict[str, Callable[[Evidence, Any], Iterable[Problem]]] = {
        "expect-top-level": packages.top_level_names,
        "expect-contains": contents.contains,
        "expect-excludes": contents.excludes,
        "expect-only": contents.only,
        "expect-data": data.data,
        "expect-typed": lambda evidence, _: packages.typed(evidence),
        "expect-requires": metadata.requires,
        "expect-scripts": metadata.scripts,
        "expect-licenses": metadata.licenses,
        "expect-extensions": extension.extensions,
        "expect-max-size": contents.size,
        IMPORTS: _imports,
    }
    return matchers[name](evidence, getattr(settings, _attribute(name)))


def _imports(evidence: Evidence, modules: Iterable[str]) -> Iterable[Problem]:
    from .matchers import imports  # Imported late, because it loads the code that runs pip.

    return imports.imports(evidence, modules)


def _attribute(name: str) -> str:
    return setting_of(name).replace("-", "_")


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value != ()
