"""Which of our fixtures a test uses. A project may have fixtures of the same names, so the name is not enough."""

from __future__ import annotations

import pytest

PER_WHEEL = frozenset({"wheel", "build_log"})


def our_fixtures(item: pytest.Item) -> set[str]:
    """Return our fixtures that a test uses: directly, through other fixtures, or through an override of ours."""
    if not isinstance(item, pytest.Function):
        return set()
    definitions = item._fixtureinfo.name2fixturedefs  # noqa: SLF001 - pytest has no public way to them
    used = set()
    for name in item.fixturenames:
        for definition in reversed(definitions.get(name, ())):
            if getattr(definition.func, "__module__", None) == "pytest_wheelcheck.plugin":
                used.add(name)
            if name not in definition.argnames:  # This override does not use the fixture that it overrides.
                break
    return used
