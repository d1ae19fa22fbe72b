"""Classifying a path or a module by its name: as a test, an example, vendored code and so on.

Most kinds need the whole name of a folder, such as `tests/`, or a file name with a fixed meaning, such as
`conftest.py`. A word inside a longer name, as in `test_certs/`, is weak evidence and gives only one of the kinds in
`HINTS`. A rule may use those to lower a finding's severity, but never to remove the finding.

The result is a set of flags, which a caller tests as in `kinds_of(path) & (Kind.TEST | Kind.EXAMPLE)`.
"""

from __future__ import annotations

import posixpath
import re
from enum import Flag, auto
from functools import lru_cache

from .names import words_of


class Kind(Flag):
    """The purposes that a name can show. A path may be of several kinds, and `NONE` is false."""

    NONE = 0
    TEST = auto()  # the project's own tests and their data: tests/, test_a.py
    TEST_SUPPORT = auto()  # test helpers, which may be public API: testing/, fixtures/, test_utils/
    BENCHMARK_SUITE = auto()  # the project's own benchmarks: benchmarks/
    BENCHMARK = auto()  # code for benchmarking, which may be public API: benchmark/
    EXAMPLE = auto()  # examples/, demo/
    DOCUMENTATION = auto()  # docs/
    NOTE = auto()  # README.md, CHANGES
    TEMPLATE = auto()  # files that the package fills in or writes out: templates/, {{name}}/
    VENDORED = auto()  # _vendor/, third_party/
    BUILD = auto()  # build/, setup.py
    TOOL = auto()  # scripts/, tools/
    WORKSPACE = auto()  # the folders of a checkout that are not packages: src/, dist/, .venv/
    ABOUT_TESTS = auto()  # perhaps for testing: pytest_plugin.py, test_certs/
    PLACEHOLDER = auto()  # perhaps dummy data: dummy.key, sample_certs/
    STARTER = auto()  # perhaps the skeleton of a new project: project_template/, email_templates/


HINTS = Kind.ABOUT_TESTS | Kind.PLACEHOLDER | Kind.STARTER


def _kinds_by_word(table: dict[Kind, str]) -> dict[str, Kind]:
    """Invert a table that lists the words of each kind, separated by spaces."""
    kinds: dict[str, Kind] = {}
    for kind, words in table.items():
        for word in words.split():
            kinds[word] = kinds.get(word, Kind.NONE) | kind
    return kinds


# Whole names, in lower case and without separators: 'unittests' also stands for Unit_Tests and _unit-tests.
_NAMES = _kinds_by_word(
    {
        Kind.TEST: "test tests unittests integrationtest integrationtests e2etest e2etests testsuite testssuite "
        "testdata testsdata testunit testsunit testintegration testsintegration teste2e testse2e",
        Kind.TEST_SUPPORT: "testing unittest fixture fixtures testutil testutils testhelpers testlib testapp "
        "testproject testfiles testcases selftest selftests doctests gtest googletest",
        Kind.BENCHMARK_SUITE: "benchmarks",
        Kind.BENCHMARK: "bench benchmark benchmarks",
        Kind.EXAMPLE: "example examples sample samples demo demos tutorials",
        Kind.DOCUMENTATION: "doc docs documentation docssrc",
        Kind.TEMPLATE: "template templates skeleton skeletons scaffold scaffolds",
        Kind.VENDORED: "vendor vendored vendorized thirdparty extern externals",
        Kind.BUILD: "build sandbox",
        Kind.TOOL: "scripts tools ci notebooks dev devtools",
        Kind.WORKSPACE: "src build dist wheelhouse venv sitepackages nodemodules htmlcov",
    }
)
# These words count anywhere in a name.
_HINTING_WORDS = _kinds_by_word(
    {
        Kind.ABOUT_TESTS: "test tests testing fixture fixtures conftest pytest doctest doctests unittest unittests "
        "selftest selftests runtests",
        Kind.PLACEHOLDER: "example examples sample samples demo demos dummy fake fakes mock mocks snakeoil",
        Kind.STARTER: "template templates skel skeleton skeletons scaffold scaffolds scaffolding cookiecutter "
        "cookiecutters boilerplate boilerplates starter starters",
    }
)
# These pairs of words are often written as one: testkey.pem, dummyserver/.
_COMPOUND = re.compile(
    r"(test|example|sample|demo|dummy|fake|mock)"
    r"(app|ca|case|cert|client|data|file|fixture|helper|key|lib|project|server|suite|tool|util)s?"
)
_NOTES = "readme changelog changes history news todo notes agents contributing contributors code_of_conduct".split()
_NOTE_SUFFIXES = ("", ".md", ".markdown", ".rst", ".txt", ".adoc")


def kinds_of(path: str, project: str | None = None) -> Kind:
    """Return the kinds of a file, by its own name and those of its folders. `kinds_of_folders` explains `project`."""
    return kinds_of_folders(path, project) | _kinds_of_file(posixpath.basename(path))


def kinds_of_folders(path: str, project: str | None = None) -> Kind:
    """Return the kinds of the folders that a file lies in.

    The top folder is skipped if it is named after the project: `demo/` is not an example in the project "demo".
    If `project` is None, the top folder is skipped unless it has a name such as `tests`. If `project` is "", no folder
    is skipped.
    """
    return _kinds_of_folder_names(tuple(path.split("/")[:-1]), project)


def kinds_of_module(dotted: str, project: str | None = None) -> Kind:
    """Return the kinds of a module's file: 'a.tests.b' is classified as a/tests/b.py."""
    return kinds_of(dotted.replace(".", "/") + ".py", project)


def generic_kinds(name: str) -> Kind:
    """Return the kinds of a name only if the whole name is a well-known one: `examples` is, `numpy_examples` is not."""
    return _NAMES.get("".join(_words(name)), Kind.NONE)


def is_named_for_pytest(name: str) -> bool:
    """Return whether pytest loads a file of this name by default: test_a.py, a_test.py or conftest.py."""
    return name.endswith(".py") and (name.startswith("test_") or name.endswith("_test.py") or name == "conftest.py")


@lru_cache(maxsize=256)
def _kinds_of_folder_names(parts: tuple[str, ...], project: str | None) -> Kind:
    if parts and _is_named_for_project(project, parts[0]):
        parts = parts[1:]
    kinds = Kind.NONE
    for part in parts:
        kinds |= _kinds_of_name(part)
    return kinds


@lru_cache(maxsize=256)
def _is_named_for_project(project: str | None, top: str) -> bool:
    """Return whether a top folder has the project's name, or a part of it: `demo/` in the project "demo-tools"."""
    words = _words(top)
    if project and "".join(words) == "".join(_words(project)):
        return True
    if generic_kinds(top) & Kind.TEST:
        return False
    return project is None or set(words) <= set(_words(project))


@lru_cache(maxsize=4096)
def _kinds_of_name(name: str) -> Kind:
    kinds = generic_kinds(name)
    for word in _words(name):
        kinds |= _HINTING_WORDS.get(word, Kind.NONE)
    if "{{" in name:  # a variable for cookiecutter or copier to fill in
        kinds |= Kind.TEMPLATE
    return kinds


@lru_cache(maxsize=4096)
def _kinds_of_file(name: str) -> Kind:
    """Classify a file name. Most folder names do not apply to files: `templates.py` is an ordinary module."""
    stem, suffix = posixpath.splitext(name)
    kinds = _kinds_of_name(stem) & (HINTS | Kind.TEST_SUPPORT)
    # A file named test.py may be public API, as werkzeug/test.py is, so it counts only as a test helper.
    if generic_kinds(stem) & Kind.TEST:
        kinds |= Kind.TEST_SUPPORT
    if is_named_for_pytest(name):
        kinds |= Kind.TEST | Kind.TEST_SUPPORT
    if name == "setup.py":
        kinds |= Kind.BUILD
    is_prose = suffix.lower() in _NOTE_SUFFIXES or (suffix == ".html" and stem.isupper())
    is_named_as_note = stem.lower().partition(".")[0] in _NOTES or stem.startswith(("README", "CHANGELOG"))
    if is_prose and is_named_as_note:
        kinds |= Kind.NOTE
    return kinds


def _words(name: str) -> list[str]:
    """Split a name into words, compounds included: '_TestKeys-v2' and 'testkeys_v2' give ['test', 'keys', 'v', '2']."""
    words: list[str] = []
    for word in words_of(name):
        if compound := _COMPOUND.fullmatch(word):
            words += [compound[1], word.removeprefix(compound[1])]
        else:
            words.append(word)
    return words
