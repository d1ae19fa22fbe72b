from support.projects import commit_all, needs_git, write_files
from support.sdists import PYPROJECT
from support.verdicts import fails, refuses

SOURCE = {"pyproject.toml": PYPROJECT, "demo/__init__.py": "VALUE = 1\n", "tests/test_a.py": ""}


def test_contains_and_excludes(packed):
    sdist = packed({"tests/test_a.py": ""})
    sdist.assert_contains("tests/*.py", "pyproject.toml")
    sdist.assert_excludes("docs/**")
    assert "MANIFEST.in" in fails(sdist.assert_contains, "CHANGES.md")
    assert "tests/test_a.py" in fails(sdist.assert_excludes, "tests/**")
    assert "at least one" in refuses(sdist.assert_contains)


def test_only(packed):
    sdist = packed({"demo.egg-info/PKG-INFO": ""})
    sdist.assert_only("demo/**", "pyproject.toml")
    assert "pyproject.toml" in fails(sdist.assert_only, "demo/**")
    assert "nothing matches docs/**" in fails(sdist.assert_only, "**", "docs/**")


def test_size(packed):
    sdist = packed()
    sdist.assert_size(sdist.size)
    assert "over" in fails(sdist.assert_size, sdist.size - 1)


def test_valid(packed):
    sdist = packed({".DS_Store": "x"})
    assert "junk-file" in fails(sdist.assert_valid)
    sdist.assert_valid(ignore=["junk-file"])
    assert "does not apply to an sdist" in refuses(sdist.assert_valid, select=["library-not-bundled"])
    assert "cannot run sdist-file-untracked" in refuses(sdist.assert_valid, select=["sdist-file-untracked"])


@needs_git
def test_matches_source(packed, tmp_path):
    source = commit_all(write_files(tmp_path / "source", SOURCE))
    packed(SOURCE).assert_matches_source(source, exact=True)
    assert "tests/test_a.py" in fails(packed().assert_matches_source, source)
    packed().assert_matches_source(source, ignore_files=["tests/**"])
    assert "notes.txt" in fails(packed(SOURCE | {"notes.txt": ""}).assert_matches_source, source)
    edited = packed(SOURCE | {"demo/__init__.py": "VALUE = 2\n"})
    edited.assert_matches_source(source)
    assert "contents differ" in fails(edited.assert_matches_source, source, exact=True)


def test_a_source_that_is_another_project_is_refused(packed, tmp_path):
    assert "is not the project" in refuses(packed().assert_matches_source, write_files(tmp_path / "x", {"a.py": ""}))


def test_an_exclusion_that_starts_with_the_root_folder_is_refused(packed):
    assert "write '.env'" in refuses(packed({".env": ""}).assert_excludes, "demo-1.0/.env")
    sdist = packed({"private/dump.sql": ""})
    assert "write 'private/**'" in refuses(sdist.assert_excludes, "demo-*/private/**")
    sdist.assert_excludes("*/private/**")  # about the folders inside the root
