"""Tells modules that users import from auxiliary ones: tests, examples, templates, vendored code and build scripts.

A word in a module's name decides nothing. A folder such as `tests/` does decide, and so does a file name with a fixed
meaning if the module's contents agree: `ab_test.py` is a test only if it has tests.
"""

from __future__ import annotations

from ..._wheel.layout import Layout, parents
from ..._wheel.paths import Kind, is_named_for_pytest, kinds_of_folders
from .summary import ModuleSummary

_AUXILIARY_FOLDERS = Kind.TEST | Kind.TEST_SUPPORT | Kind.BENCHMARK | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.VENDORED
_AUXILIARY_UNLESS_PACKAGE = Kind.TEMPLATE | Kind.STARTER | Kind.WORKSPACE
_TEST_FILES = ("test.py", "tests.py", "testutil.py", "testutils.py", "testtools.py")
_TEST_FRAMEWORKS = ("pytest", "unittest", "doctest", "nose", "absl.testing", "django.test")
_BUILD_TOOLS = ("setuptools", "distutils", "numpy.distutils", "Cython")


def is_in_auxiliary_folder(layout: Layout, path: str, project: str) -> bool:
    """Return whether an installed path is among tests, examples, documents, vendored code, templates or sources."""
    if kinds_of_folders(path, project) & _AUXILIARY_FOLDERS or "/__pyinstaller/" in path:
        return True
    return is_in_plain_folder(layout, path, _AUXILIARY_UNLESS_PACKAGE)


def is_in_plain_folder(layout: Layout, path: str, kinds: Kind) -> bool:
    """Return whether a path is in a nested folder of one of these kinds that has no `__init__.py`.

    So `demo/templates/app.py` is a file to copy, unless `demo/templates` is a package.
    """
    for folder in parents(path):
        above, _, name = folder.rpartition("/")
        if above and f"{folder}/__init__.py" not in layout.site and kinds_of_folders(f"{name}/", "") & kinds:
            return True
    return False


def is_named_as_test(path: str) -> bool:
    """Return whether a file has a name that test runners collect, or a usual name for test helpers."""
    name = path.rpartition("/")[2]
    return name.lower() in _TEST_FILES or is_named_for_pytest(name)


def has_tests(path: str, summary: ModuleSummary) -> bool:
    """Return whether a module with a test's name imports a test framework or defines a test."""
    if path.rpartition("/")[2] == "conftest.py" or _imports_any(summary, _TEST_FRAMEWORKS):
        return True
    return any(_is_name_of_a_test(name) for name in summary.namespace.names)


def _is_name_of_a_test(name: str) -> bool:
    return name.startswith(("test", "Test")) or name.endswith(("Test", "Tests", "TestCase"))


def is_setup_script(path: str, summary: ModuleSummary) -> bool:
    return path.rpartition("/")[2] == "setup.py" and _imports_any(summary, _BUILD_TOOLS)


def _imports_any(summary: ModuleSummary, modules: tuple[str, ...]) -> bool:
    for imported in summary.imports:
        if any(imported.asks_for(module) for module in modules):
            return True
    return False
