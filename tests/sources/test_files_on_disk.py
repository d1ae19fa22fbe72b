"""meson makes its sdist with `git archive HEAD`. The build is of the files on disk all the same."""

import io
import subprocess
import tarfile

import pytest

from pytest_wheelcheck._sources.checkout.files import Checkout
from pytest_wheelcheck._sources.checkout.tree import Tree
from support.projects import commit_all, contents_of, git, needs_git, write_files

pytestmark = needs_git

MESON_BUILD = "project('demo')\npy = import('python').find_installation()\npy.install_sources({}, subdir: 'demo')\n"
FILES = {
    "pyproject.toml": (
        '[build-system]\nrequires = ["meson-python"]\nbuild-backend = "mesonpy"\n'
        '[project]\nname = "demo"\nversion = "1.0"\n'
    ),
    "meson.build": MESON_BUILD.format("'demo/__init__.py', 'demo/old.py'"),
    ".gitignore": "*.key\n",
    "demo/__init__.py": "committed",
    "demo/old.py": "",
}
EDITS = {
    "meson.build": MESON_BUILD.format("'demo/__init__.py', 'demo/new.py'"),
    "demo/__init__.py": "edited",
    "demo/new.py": "",
    "demo/deploy.key": "",
    "private-notes.txt": "",
}


def edited_project(top, prefix=""):
    project = write_files(top / prefix, FILES)
    commit_all(top, tag="v1.0")
    (project / "demo/old.py").unlink()
    return write_files(project, EDITS)


def prepared_copy(project, top):
    tree = Tree(Checkout(project), ())
    tree.copy_to(top)
    tree.prepare_for_sdist(top)
    return top


def archived(repository, revision="HEAD"):
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(["git", "archive", revision], cwd=repository))) as tar:
        return {member.name: tar.extractfile(member).read().decode() for member in tar if member.isfile()}


@pytest.mark.parametrize(("prefix", "staged"), [("", False), ("libs/demo/", True)])
def test_the_commit_of_the_copy_has_the_edits_and_the_same_version(tmp_path, prefix, staged):
    project = edited_project(tmp_path / "p", prefix)
    if staged:
        git(project, "add", "--update")
    before = contents_of(tmp_path / "p")
    copy = prepared_copy(project, tmp_path / "copy")
    files = archived(copy)
    expected = {"pyproject.toml", "meson.build", ".gitignore", "demo/__init__.py", "demo/new.py"}
    assert files.keys() == {prefix + name for name in expected}
    assert files[f"{prefix}demo/__init__.py"] == "edited"
    assert git(copy, "describe", "--dirty") == "v1.0-dirty"
    assert contents_of(tmp_path / "p") == before


def test_a_clean_tree_stays_clean(tmp_path):
    project = commit_all(write_files(tmp_path / "p", FILES), tag="v1.0")
    write_files(project, {"private-notes.txt": ""})
    assert git(prepared_copy(project, tmp_path / "copy"), "describe", "--dirty") == "v1.0"


def test_a_submodule_is_packed_as_it_is_on_disk(tmp_path):
    project = commit_all(write_files(tmp_path / "p", FILES))
    git(project, "submodule", "add", commit_all(write_files(tmp_path / "tables", {"a": "1", "b": "1"})), "demo/tables")
    commit_all(project)
    commit_all(write_files(project / "demo/tables", {"a": "2"}))
    write_files(project / "demo/tables", {"b": "3"})
    copy = prepared_copy(project, tmp_path / "copy")
    status = git(copy, "submodule", "status", "--cached")  # as meson asks
    assert archived(copy / "demo/tables", status.split()[0]) == {"a": "2", "b": "3"}


@pytest.mark.published
def test_meson_python_builds_the_edits(tmp_path, build):
    wheel = build(edited_project(tmp_path / "p"))
    assert wheel.glob("demo/**") == ["demo/__init__.py", "demo/new.py"]
    assert wheel.read_text("demo/__init__.py") == "edited"
