"""The indexes that make long lists of entries quick give the answers that a search of the whole list gives."""

from fnmatch import fnmatchcase
from itertools import product

import pytest

from pytest_wheelcheck._backends.entry_finder import EntryFinder
from pytest_wheelcheck._backends.glob_index import GlobIndex
from pytest_wheelcheck._backends.maturin import exclusion_matches
from pytest_wheelcheck._backends.patterns import found_by_glob, gitignore_line_matches, glob_matches

SETTINGS = """\
other = ["a.txt"]
data = [
    # "a.txt",
    "sub/a.txt",
    "a.txt",
    "a b.txt", "[ab].txt",
    "b.txt",
    "?",
]
"""


def joined(parts):
    """Return every path of one or two of these parts."""
    return [*parts, *map("/".join, product(parts, repeat=2))]


@pytest.mark.parametrize(
    "matches",
    [
        glob_matches,
        found_by_glob,
        gitignore_line_matches,
        exclusion_matches,
        lambda glob, path: fnmatchcase(path, glob),
    ],
)
def test_every_glob_that_matches_is_a_candidate_in_its_order(matches):
    globs = joined(["a", "a.b", "*", "**", "a*", "*.b", "a*a", "?", "[ab]", "[!a].b", "[a", r"\a"])
    globs += ["/a", "a/", "./a", "a/./b", "!a", "a ", "{a,b}/a", "{a/b,b}", "a/{a,b}.b", "*/b/*", "*a/b*", "[a/b]"]
    index = GlobIndex((glob, glob) for glob in globs)
    for path in [*joined(["a", "aa", "b", "a.b", "b.b", "[a"]), "a/b/a.b"]:
        expected = [glob for glob in globs if matches(glob, path)]
        assert [glob for glob in index.candidates(path) if matches(glob, path)] == expected


@pytest.mark.parametrize(
    ("entry", "line"),
    [("a.txt", 5), ("sub/a.txt", 4), ("a b.txt", 6), ("[ab].txt", 6), ("?", 8), ("txt", None), ("b.txt a", None)],
)
def test_an_entry_is_found_whole_after_its_key_and_outside_comments(entry, line):
    location = EntryFinder({"pyproject.toml": SETTINGS}, "data").location_of(entry)
    assert (location and location.line) == line
