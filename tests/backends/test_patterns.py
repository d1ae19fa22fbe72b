"""Patterns match what the usual libraries match, and no pattern takes long."""

import random

import pytest
from pathspec import GitIgnoreSpec
from wcmatch import glob

from pytest_wheelcheck._backends.patterns import Gitignore, glob_matches
from pytest_wheelcheck._globs import matcher
from pytest_wheelcheck._sources.checkout.workspace import workspace_packages
from pytest_wheelcheck._sources.forms import glob_files
from support.projects import make_project, write_files
from support.verdicts import command, refuses
from support.wheels import make_wheel

PARTS = ["a", "b", ".a", "*", "**", "**", "a*", "*b", "*a*b*", "?", "?*", "[ab]", "[!a]*", "a**", ".*", r"\a"]
NAMES = ["a", "b", "ab", "abab", ".a"]
ROUNDS = 150


def some(generator, parts, most):
    return "/".join(generator.choices(parts, k=generator.randint(1, most)))


@pytest.mark.parametrize("dotfiles", [True, False])
def test_a_glob_matches_what_wcmatch_matches(dotfiles):
    generator = random.Random(0)
    flags = glob.GLOBSTAR | glob.CASE | glob.FORCEUNIX | (glob.DOTGLOB if dotfiles else 0)
    paths = [some(generator, NAMES, 5) + generator.choice(["", "", "/"]) for _ in range(100)]
    for _ in range(ROUNDS):
        pattern = some(generator, [*PARTS, "[[:alpha:]]", "[^a]", "[]a]", "[a", "[z-a]"], 5)
        matched = [path for path in paths if glob_matches(pattern, path, dotfiles=dotfiles)]
        assert matched == glob.globfilter(paths, pattern, flags=flags), pattern


def test_a_set_matches_what_wcmatch_matches():
    generator = random.Random(0)
    names = ["alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper"]
    sets = [f"[[:{name}:]]" for name in (*names, "word", "xdigit", "none")]
    members = ["a", "c", "é", "-", "-", "!", "^", "[", "]", "&&", r"\]", r"\\", "[:digit:]"]
    sets += [f"[{''.join(generator.choices(members, k=3))}]" for _ in range(ROUNDS)]
    paths = [f"x{character}x" for character in (*map(chr, range(128)), "é", "n]", "[!]", "[]a]")]
    for text in [*sets, "[!]", "[]a]"]:
        matched = [path for path in paths if glob_matches(f"x{text}x", path)]
        assert matched == glob.globfilter(paths, f"x{text}x", flags=glob.CASE | glob.FORCEUNIX), text


def test_the_path_of_the_home_folder_is_no_glob(tmp_path, monkeypatch):
    home = write_files(tmp_path / "me[1]", {"a.log": ""})
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    assert glob_files("~/*.log", tmp_path) == [f"{home.as_posix()}/a.log"]


def test_gitignore_lines_match_what_pathspec_matches():
    generator = random.Random(0)
    paths = [some(generator, NAMES, 4) for _ in range(50)]
    starts, ends = ["", "", "", "/", "!", "!", "!/", "#"], ["", "", "/", " "]
    for _ in range(ROUNDS):
        lines = [generator.choice(starts) + some(generator, PARTS, 3) + generator.choice(ends) for _ in range(3)]
        ours, theirs = Gitignore(lines), GitIgnoreSpec.from_lines(lines)
        assert list(filter(ours.matching, paths)) == list(filter(theirs.match_file, paths)), lines


def test_a_search_on_disk_finds_what_wcmatch_finds(tmp_path):
    generator = random.Random(0)
    write_files(tmp_path, {f"{some(generator, ['a', '.a', 'ab'], 3)}/{name}": "" for name in ["b", "abab", ".b"] * 4})
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.NODIR
    patterns = [some(generator, [*PARTS[:-1], "{a,ab}"], 4) for _ in range(ROUNDS // 3)]
    for pattern in [*patterns, "./a/**", "a/../ab/*", f"{tmp_path.as_posix()}/*/b", "a/*/"]:
        expected = {name.replace("\\", "/") for name in glob.glob(pattern, root_dir=tmp_path, flags=flags)}
        assert sorted(glob_files(pattern, tmp_path)) == sorted(expected), pattern


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("*a" * 20 + "*b*", "a" * 80),
        ("*[ab]" * 20 + "*b*", "a" * 80),
        ("**/a/" * 20 + "*b*", "a/" * 40 + "c"),
        ("*a*a*/" * 9 + "*b*", "aaaaaaaa/" * 9 + "c"),
    ],
    ids=["stars", "sets", "folders", "stars in folders"],
)
def test_a_pattern_with_many_stars_is_matched_at_once(tmp_path, pattern, path):
    for name, expected in ((path, False), (f"{path}b", True)):
        assert matcher(pattern)(name) is expected
        assert glob_matches(pattern, name) is expected
        assert bool(Gitignore([pattern]).matching(name)) is expected
    workspace = f'[tool.uv.workspace]\nmembers = ["{pattern}"]'
    write_files(tmp_path, {path: "", f"{path}b/pyproject.toml": "[build-system]", "pyproject.toml": workspace})
    assert glob_files(pattern, tmp_path) == []
    assert workspace_packages(tmp_path) == [tmp_path / f"{path}b"]


def test_a_pattern_beyond_a_limit_is_refused(tmp_path):
    assert "1,000 alternatives" in refuses(glob_matches, "{a,b}" * 11, "a", braces=True)
    tables = f'[tool.hatch.build]\nexclude = ["{"*a" * 2049}*"]'
    project = make_project(tmp_path / "project", "hatchling", {"demo/a.json": ""}, tables=tables)
    done = command("check", make_wheel(tmp_path), "--source", project)
    assert (done.status, "has more than 4,096 characters" in done.err) == (2, True)
