"""What a path or a module is there for, by its name: a test, an example, borrowed code.

Only whole parts of a path and whole words in them count: `democracy/` is no demo, and `samplers/` no sample.
A caller combines the kinds that it means: `kinds_of(path) & (Kind.TEST | Kind.EXAMPLE)`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from enum import Flag, auto
from functools import lru_cache

from .names import words_of


class Kind(Flag):
    """A path may be of several kinds. One of none is false."""

    NONE = 0
    TEST = auto()  # the project's own tests and their data: tests/, test_a.py
    TEST_SUPPORT = auto()  # to do with testing, and perhaps public: testing/, fixtures/, test_utils/
    BENCHMARK_SUITE = auto()  # the project's own: benchmarks/
    BENCHMARK = auto()  # to do with timing, and perhaps public: benchmark/, io_benchmark.py
    EXAMPLE = auto()
    PLACEHOLDER = auto()  # made up for show: dummy.key, sample_certs/
    DOCUMENTATION = auto()  # docs/
    NOTE = auto()  # README.md, CHANGES
    TEMPLATE = auto()  # files that the package fills in or writes out: templates/, app_template/
    STARTER = auto()  # perhaps a project to copy, and perhaps plain code: blueprints/, starter_kit/
    VENDORED = auto()
    BUILD = auto()  # build/, setup.py, generate_tables.py
    TOOL = auto()  # scripts/, tools/
    WORKSPACE = auto()  # what a checkout has around its packages: src/, dist/, .venv/


def _by_word(table: dict[Kind, str]) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for kind, words in table.items():
        for word in words.split():
            kinds[word] = kinds.get(word, Kind.NONE) | kind
    return kinds


# Whole names, in lower case and without separators: 'unittests' also stands for Unit_Tests and _unit-tests.
_NAMES = _by_word(
    {
        Kind.TEST: "test tests unittests integrationtest integrationtests e2etest e2etests testsuite testssuite "
        "testdata testsdata testunit testsunit testintegration testsintegration teste2e testse2e",
        Kind.TEST_SUPPORT: "testing unittest",
        Kind.BENCHMARK_SUITE: "benchmarks",
        Kind.BENCHMARK: "bench benchmark benchmarks",
        Kind.EXAMPLE: "example examples sample samples demo demos tutorials",
        Kind.DOCUMENTATION: "doc docs documentation docssrc",
        Kind.TEMPLATE: "template templates skeleton skeletons scaffold scaffolds",
        Kind.VENDORED: "thirdparty extern external externals",
        Kind.BUILD: "setup build pyinstaller sandbox",
        Kind.TOOL: "scripts tools ci notebooks",
        Kind.WORKSPACE: "src build dist wheelhouse venv sitepackages nodemodules htmlcov",
    }
)
# A word anywhere in a name.
_WORDS = _by_word(
    {
        Kind.TEST_SUPPORT: "test tests testing fixture fixtures conftest pytest doctest doctests unittest unittests "
        "selftest selftests runtests nosetests gtest googletest",
        Kind.PLACEHOLDER: "example examples sample samples demo demos dummy fake fakes mock mocks snakeoil",
        Kind.STARTER: "template templates skel skeleton skeletons scaffold scaffolds scaffolding cookiecutter "
        "cookiecutters boilerplate boilerplates blueprint blueprints starter starters",
        Kind.VENDORED: "vendor vendors vendored vendorized",
    }
)
# The first or the last of several words. `cython_examples` holds examples, and `example_selectors` does not.
_FIRST_WORDS = _by_word({Kind.BUILD: "build generate"})
_LAST_WORDS = _by_word(
    {
        Kind.BENCHMARK: "benchmark benchmarks microbenchmark microbenchmarks",
        Kind.EXAMPLE: "example examples",
        Kind.TEMPLATE: "template templates",
        Kind.BUILD: "scripts src",
    }
)
# Words that are often written as one: testkey.pem, dummyserver/.
_COMPOUND = re.compile(
    r"(test|example|sample|demo|dummy|fake|mock)"
    r"(app|ca|case|cert|client|data|file|fixture|helper|key|lib|project|server|suite|tool|util)s?"
)
_NOTES = "readme changelog changes history news todo notes agents contributing contributors code_of_conduct".split()
_NOTE_SUFFIXES = ("", ".md", ".markdown", ".rst", ".txt", ".adoc")


def kinds_of(path: str, project: str | None = None) -> Kind:
    """The kinds of a file, by its own name and those of its folders. `project` is as for `kinds_of_folders`."""
    return kinds_of_folders(path, project) | _kinds_of_file(posixpath.basename(path))


def kinds_of_folders(path: str, project: str | None = None) -> Kind:
    """The kinds of the folders that a file lies in.

    The top folder says nothing if it is named for the project, as `demo/` or `testfixtures/` may be. Without a
    project it is taken to be so named, unless it is plainly one of tests. With an empty one, it always counts.
    """
    return _kinds_of_parts(tuple(path.split("/")[:-1]), project)


def kinds_of_module(dotted: str, project: str | None = None) -> Kind:
    """The kinds of a module, by its own name and those of its packages. `project` is as for `kinds_of_folders`."""
    return _kinds_of_parts(tuple(dotted.split(".")), project)


def generic_kinds(name: str) -> Kind:
    """The kinds of one name that any project might use: `examples` has one, and `numpy_examples` has none."""
    return _look_up(_NAMES, ["".join(_words(name))])


@lru_cache(maxsize=256)
def _kinds_of_parts(parts: tuple[str, ...], project: str | None) -> Kind:
    if parts and _is_named_for(project, parts[0]):
        parts = parts[1:]
    kinds = Kind.NONE
    for part in parts:
        kinds |= _kinds_of_name(part)
    return kinds


@lru_cache(maxsize=256)
def _is_named_for(project: str | None, top: str) -> bool:
    words = _words(top)
    if project and "".join(words) == "".join(_words(project)):
        return True
    if generic_kinds(top) & Kind.TEST:
        return False
    return project is None or set(words) <= set(_words(project))


@lru_cache(maxsize=4096)
def _kinds_of_name(name: str) -> Kind:
    words = _words(name)
    kinds = generic_kinds(name) | _look_up(_WORDS, words)
    if len(words) > 1:
        kinds |= _look_up(_FIRST_WORDS, words[:1]) | _look_up(_LAST_WORDS, words[-1:])
    if "{{" in name:  # a variable for cookiecutter or copier to fill in
        kinds |= Kind.STARTER
    return kinds


def _kinds_of_file(name: str) -> Kind:
    stem, suffix = posixpath.splitext(name)
    # A file is a test only by the names that pytest collects: werkzeug/test.py is a public module.
    kinds = _kinds_of_name(stem) & ~Kind.TEST
    if suffix == ".py" and (stem.startswith("test_") or stem.endswith("_test") or stem == "conftest"):
        kinds |= Kind.TEST
    is_prose = suffix.lower() in _NOTE_SUFFIXES or (suffix == ".html" and stem.isupper())
    if is_prose and (stem.lower().partition(".")[0] in _NOTES or stem.startswith(("README", "CHANGELOG"))):
        kinds |= Kind.NOTE
    return kinds


def _words(name: str) -> list[str]:
    """'_TestKeys-v2' and 'testkeys_v2' are both ['test', 'keys', 'v', '2']."""
    words: list[str] = []
    for word in words_of(name):
        compound = _COMPOUND.fullmatch(word)
        words += [compound[1], word[len(compound[1]) :]] if compound else [word]
    return words


def _look_up(table: dict[str, Kind], words: Sequence[str]) -> Kind:
    kinds = Kind.NONE
    for word in table.keys() & words:
        kinds |= table[word]
    return kinds
