"""What `wheelcheck init` needs to know of a project's tests: where they are, and which fixtures they define."""

from __future__ import annotations

import ast
import configparser
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .._backends.configuration import Configuration
from .._backends.scripts import PARSE_ERRORS, parse_script
from .._errors import WheelcheckError
from .._sources.checkout.files import Checkout
from .._sources.forms import is_project
from .._wheel.paths import Kind, kinds_of_folders

DEFAULT_FOLDER = Path("tests")

_TEST_FILE = r"test_.*\.py|.*_test\.py"
_INI_SECTIONS = {"pytest.ini": "pytest", ".pytest.ini": "pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest"}


def folder_of_tests(root: Path) -> Path:
    """Return the folder with the most tests, relative to `root`. It is within pytest's `testpaths`, if that is set."""
    testpaths = [Path(path) for path in _testpaths(root) if (root / path).is_dir()]
    counts = Counter(_suite_of(path) for path in _test_files(root))
    # The first entry of `testpaths` may be the package or the documentation, listed for their doctests. So prefer a
    # folder that really has test files.
    for folder, _ in counts.most_common():
        if not testpaths or any(folder.is_relative_to(testpath) for testpath in testpaths):
            return folder
    return testpaths[0] if testpaths else DEFAULT_FOLDER


def conftest_defining(fixture: str, folder: Path) -> Path | None:
    """Return a conftest.py that gives the tests in `folder` a fixture of this name, which would hide ours."""
    for parent in (folder, *folder.parents):
        conftest = parent / "conftest.py"
        with suppress(OSError, *PARSE_ERRORS):
            module = parse_script(conftest.read_text(encoding="utf-8-sig"))
            if fixture in _fixture_names(module):
                return conftest
    return None


def _testpaths(root: Path) -> Iterator[str]:
    """Yield the values of pytest's `testpaths`, from each file in which pytest may be configured."""
    for name, section in _INI_SECTIONS.items():
        parser = configparser.ConfigParser(interpolation=None)
        with suppress(configparser.Error, UnicodeDecodeError):
            parser.read(root / name, encoding="utf-8-sig")
            yield from parser.get(section, "testpaths").split()
    with suppress(OSError, UnicodeDecodeError):
        text = (root / "pyproject.toml").read_text(encoding="utf-8-sig")
        configuration = Configuration({"pyproject.toml": text}, ())
        for key in ("tool.pytest.ini_options.testpaths", "tool.pytest.testpaths"):
            for value in configuration.all_strings(key):
                yield from value.split()


def _test_files(root: Path) -> list[Path]:
    names: list[str] = []
    with suppress(WheelcheckError):
        names = Checkout(root).files(untracked=True) if is_project(root) else []
    own = [Path(name) for name in names if not _is_example_or_template(name)]
    return [path for path in sorted(own) if re.fullmatch(_TEST_FILE, path.name)]


def _is_example_or_template(name: str) -> bool:
    """Return whether the file is in a template, or in the examples or the documentation at the project's top."""
    top = name.partition("/")[0]
    is_example_or_documentation = kinds_of_folders(f"{top}/", project="") & (Kind.EXAMPLE | Kind.DOCUMENTATION)
    return bool(is_example_or_documentation or kinds_of_folders(name, project="") & Kind.TEMPLATE)


def _suite_of(test_file: Path) -> Path:
    """Return the outermost folder of tests around the file: tests for tests/unit/test_a.py."""
    for folder in reversed(test_file.parents):
        if kinds_of_folders(f"{folder.name}/", project="") & (Kind.TEST | Kind.TEST_SUPPORT):
            return folder
    return test_file.parent


def _fixture_names(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        for decorator in node.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if ast.unparse(call.func).endswith("fixture"):
                yield _fixture_name(node.name, call)


def _fixture_name(function_name: str, decorator: ast.Call) -> str:
    """Return the name in @pytest.fixture(name="..."), or else the name of the function."""
    for keyword in decorator.keywords:
        if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
            return str(keyword.value.value)
    return function_name
