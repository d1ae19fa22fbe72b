"""The pytest plugin: options, fixtures and the marker.

Every pytest run loads this module if the package is installed. So the module imports almost nothing, and reads neither
settings nor environment variables, until a test asks for a wheel.
"""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING

import pytest

# This import is not deferred. pytester unloads the modules that an in-process run imports, so a later import would
# create a second WheelcheckError class, which `except` clauses for the first would not catch.
from ._errors import hide_expected

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._api.buildlog import BuildLog
    from ._api.factories import BuildWheel, FetchWheel
    from ._api.installation import Installation
    from ._api.sdist import Sdist
    from ._api.wheel import Wheel
    from ._api.wheelset import WheelSet
    from ._engine.inputs import Target
    from ._pytest.session import PluginRun

__tracebackhide__ = hide_expected

_FIXTURES = frozenset({"wheel", "wheels", "installed_wheel", "sdist", "build_log", "build_wheel", "fetch_wheel"})
_PLUGIN_RUN = pytest.StashKey["PluginRun"]()


class _OwnModuleFinder:
    """Imports this package's modules in the ordinary way, ahead of pytest's import hook.

    pytest rewrites the assertions in every module of a plugin's package, and so cannot use the bytecode that pip made.
    Ours need no rewriting, and compiling them again would add seconds to the first run in each new environment.
    """

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.startswith(f"{__package__}."):
            return PathFinder.find_spec(name, path)
        return None


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # This is the last hook before a user's conftest.py can import our classes.
    finder = _OwnModuleFinder()
    sys.meta_path.insert(0, finder)

    def remove_finder() -> None:
        if finder in sys.meta_path:
            sys.meta_path.remove(finder)

    early_config.add_cleanup(remove_finder)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("wheelcheck", "checks on wheels and their build logs").addoption
    add("--wheelcheck", action="store_true", help="also run the rules and the configured expectations as tests")
    add(
        "--wheelcheck-wheel",
        action="append",
        metavar="SOURCE",
        help="the wheel to test: a wheel, a folder or glob of wheels, an sdist, a project folder, a URL, a requirement "
        "with a version, or installed:NAME; repeatable (default: WHEELCHECK_WHEEL, TOX_PACKAGE, the `wheel` setting, "
        "or else a build of the project)",
    )
    add("--wheelcheck-log", metavar="PATH", help="a build log, or a folder of them (default: WHEELCHECK_LOG)")
    add("--wheelcheck-config", metavar="PATH", help="read the settings from this file instead of pyproject.toml")
    add("--wheelcheck-update", action="store_true", help="rewrite snapshots")
    add("--wheelcheck-rebuild", action="store_true", help="build in a new environment, and reuse no wheel")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "wheel_platform(*platforms): run only for wheels of these platforms: linux, macos, windows, ios, android, "
        "pyodide, pure, or a glob over platform tags",
    )
    config.addinivalue_line("markers", "wheelcheck: set on every test that uses a fixture of pytest-wheelcheck")
    # The controller of pytest-xdist collects nothing, so only the workers' reports show that the plugin was used.
    distributed = config.getoption("dist", "no") != "no"
    was_asked = any(value for name, value in vars(config.option).items() if name.startswith("wheelcheck"))
    if distributed or was_asked:
        from ._pytest.summary import Summary

        Summary.register(config, was_asked=was_asked)
    if config.getoption("wheelcheck"):
        _plugin_run(config)


# This hook runs last, so that it sees whether the user's own hook has given `wheel` other values.
@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if used := _our_fixtures(metafunc.definition):
        # The plugin's run starts during collection, before a test can change the environment variables.
        _plugin_run(metafunc.config).parametrize(metafunc, used)


def pytest_itemcollected(item: pytest.Item) -> None:
    if item.get_closest_marker("wheel_platform") or _our_fixtures(item):
        item.add_marker("wheelcheck")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("wheel_platform"):
        from ._pytest.marker import before_fixtures

        before_fixtures(item, _plugin_run(item.config))


@pytest.fixture(scope="session")
def _wheelcheck_target(request: pytest.FixtureRequest) -> Target | None:
    # Tests are parametrized on this fixture and not on `wheel`. So `wheel` and `build_log` always refer to the same
    # wheel, and a project can override either of them.
    return getattr(request, "param", None)


@pytest.fixture(scope="session")
def wheel(pytestconfig: pytest.Config, _wheelcheck_target: Target | None) -> Wheel:
    """The wheel under test. With several, the test runs once for each."""
    return _plugin_run(pytestconfig).wheel(_wheelcheck_target)


@pytest.fixture(scope="session")
def build_log(pytestconfig: pytest.Config, _wheelcheck_target: Target | None) -> BuildLog:
    """The build log of the wheel under test. It also works for a failed build, and for --wheelcheck-log alone."""
    return _plugin_run(pytestconfig).log(_wheelcheck_target)


@pytest.fixture(scope="session")
def installed_wheel(pytestconfig: pytest.Config, wheel: Wheel) -> Installation:
    """The wheel under test, installed in a fresh environment.

    The test is skipped if this machine cannot run the wheel. It is an error if it can run none of the wheels.
    """
    return _plugin_run(pytestconfig).installed(wheel)


@pytest.fixture(scope="session")
def sdist(pytestconfig: pytest.Config, _wheelcheck_target: Target | None) -> Sdist:
    """The sdist under test: the one that was named, that tox or the plugin built, or that lies beside the wheel."""
    return _plugin_run(pytestconfig).sdist(_wheelcheck_target)


@pytest.fixture(scope="session")
def wheels(pytestconfig: pytest.Config) -> WheelSet:
    """All the wheels under test."""
    return _plugin_run(pytestconfig).wheels()


@pytest.fixture(scope="session")
def build_wheel(pytestconfig: pytest.Config) -> BuildWheel:
    """Build a project folder, an sdist or a requirement's published sdist: build_wheel(source, ...) gives a Wheel."""
    return _plugin_run(pytestconfig).build_wheel


@pytest.fixture(scope="session")
def fetch_wheel(pytestconfig: pytest.Config) -> FetchWheel:
    """Download a published wheel: fetch_wheel(requirement_or_url, ...) gives a Wheel."""
    return _plugin_run(pytestconfig).fetch_wheel


def _our_fixtures(item: pytest.Item) -> set[str]:
    """Return the names of this plugin's fixtures that a test uses.

    The names are compared first, so that unrelated tests do not cause the rest of the plugin to be imported.
    """
    if _FIXTURES.isdisjoint(getattr(item, "fixturenames", ())):
        return set()
    from ._pytest import usage

    return usage.our_fixtures(item)


def _plugin_run(config: pytest.Config) -> PluginRun:
    """Return the plugin's run for this pytest session, and start it on the first call."""
    if _PLUGIN_RUN not in config.stash:
        from ._pytest.hooks import start

        config.stash[_PLUGIN_RUN] = start(config)
    return config.stash[_PLUGIN_RUN]
