"""Which of our fixtures a test uses. A project may have fixtures of the same names, so a name alone says nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

from .. import plugin
from .._errors import WheelcheckError

if TYPE_CHECKING:
    from .run import Run, Target

PER_WHEEL = frozenset({"wheel", "build_log"})
_TARGET = "_wheelcheck_target"


def our_fixtures(item: pytest.Item) -> set[str]:
    """Those that it asks for itself, through other fixtures, or through an override that builds on ours."""
    if not isinstance(item, pytest.Function):
        return set()
    definitions = item._fixtureinfo.name2fixturedefs  # pytest has no public way from a name to its definitions
    used = set()
    for name in plugin._FIXTURES.intersection(item.fixturenames):
        for definition in reversed(definitions.get(name, ())):
            if definition.func.__module__ == plugin.__name__:
                used.add(name)
            if name not in definition.argnames:
                break
    return used


def parametrize(metafunc: pytest.Metafunc, run: Run) -> None:
    """Run the test once for each of several wheels."""
    try:
        targets = run.targets()
    except WheelcheckError:
        return  # the fixture raises it again, if the test is selected; other tests should still run
    if len(targets) > 1:
        if _TARGET not in metafunc.fixturenames:  # pytest 8 does not look behind an override
            metafunc.fixturenames.append(_TARGET)
        metafunc.parametrize(_TARGET, targets, indirect=True, ids=[target.id for target in targets], scope="session")


def target_of(item: pytest.Item) -> Target | None:
    """The wheel that `parametrize` gave to this test."""
    return item.callspec.params.get(_TARGET) if hasattr(item, "callspec") else None
