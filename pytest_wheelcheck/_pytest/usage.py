"""Which of our fixtures a test uses. A project may have fixtures of the same names, so a name alone says nothing."""

from __future__ import annotations

import pytest

PER_WHEEL = frozenset({"wheel", "build_log"})


def our_fixtures(item: pytest.Item) -> set[str]:
    """Those that it asks for itself, through other fixtures, or through an override that builds on ours."""
    if not isinstance(item, pytest.Function):
        return set()
    definitions = item._fixtureinfo.name2fixturedefs  # noqa: SLF001 - pytest has no public way to them
    used = set()
    for name in item.fixturenames:
        for definition in reversed(definitions.get(name, ())):
            if getattr(definition.func, "__module__", None) == "pytest_wheelcheck.plugin":
                used.add(name)
            if name not in definition.argnames:
                break
    return used
