import os

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._sources.checkout.files import Checkout
from pytest_wheelcheck._sources.checkout.tree import Tree
from support.projects import commit_all, git, needs_git, needs_links, write_files

pytestmark = needs_git

LEFTOVERS = {
    ".hg/store": "",
    "env/pyvenv.cfg": "",
    "env/lib/six.py": "",
    "pkg/__pycache__/a.cpython-311.pyc": "",
    ".pytest_cache/v/cache/lastfailed": "",
    ".coverage": "",
    "report.xml": '<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" ',
    "build/lib/pkg/stale.py": "",
    "dist/pkg-1.tar.gz": "",
    "pkg.egg-info/SOURCES.txt": "",
    "target/CACHEDIR.TAG": "",
    "out/pkg-1-py3-none-any.whl": "",
    "out/pkg-1-py3-none-any.whl.log": "",
    ".cache/anything": "",
    ".rustup/settings.toml": "",
    "pip-cache/http-v2/0/a": "",
    "temp/popen-gw0/test_a0/a": "",
    "ci.log": "",
    "stdout": "===== test session starts =====\n",
    "quiet.txt": "..s\nwheelcheck: building a wheel\n",
    "reused.txt": "..s" + " " * 70 + "[100%]\n===== wheelcheck =====\n",
    "workers.out": "bringing up nodes...\n",
}


@pytest.fixture
def repository(tmp_path):
    files = {"setup.py": "", "pkg/a.py": "", ".gitignore": "*.gen\n"}
    return commit_all(write_files(tmp_path / "my répo", files), tag="v1.0")


def copied(folder, tmp_path, include=()):
    tree = Tree(Checkout(folder), include)
    tree.copy_to(tmp_path / "copy")
    return tmp_path / "copy" / tree.prefix


def test_lists_the_tracked_files_that_are_on_disk(repository):
    write_files(repository, {"pkg/né w.py": "", "pkg/x.gen": ""})
    (repository / "setup.py").unlink()
    assert Checkout(repository).files(untracked=False) == [".gitignore", "pkg/a.py"]
    assert Checkout(repository).files(untracked=True) == [".gitignore", "pkg/a.py", "pkg/né w.py"]
    assert Checkout(repository / "pkg").files(untracked=True) == ["a.py", "né w.py"]


@pytest.mark.parametrize("in_git", [True, False])
def test_what_tools_leave_behind_is_not_source(tmp_path, in_git):
    source = {
        "setup.py": "",
        "pkg/build/data.txt": "",
        "pkg/dist/app.js": "",
        "pkg/bundled.whl": "",
        "data.xml": "<a/>",
        "pkg/sample.log": "===== test session starts =====\n",
        "README.txt": "It prints:\n===== test session starts =====\n",
        "requirements.txt": "",
    }
    folder = write_files(tmp_path / "project", source | LEFTOVERS)
    if in_git:
        git(folder, "init")
    assert Checkout(folder).files(untracked=True) == sorted(source)


@needs_links
def test_the_temporary_folder_of_pytest_is_not_source(tmp_path):
    folder = write_files(tmp_path, {"setup.py": "", "temp/test_a0/a": ""})
    (folder / "temp/test_acurrent").symlink_to(folder / "temp/test_a0")
    assert Checkout(folder).files(untracked=True) == ["setup.py"]


def test_whatever_git_tracks_is_source(tmp_path):
    folder = commit_all(write_files(tmp_path / "project", {"setup.py": "", "build/a.cmake": "", "p/__pycache__/a": ""}))
    write_files(folder, {"build/new.cmake": ""})
    assert Checkout(folder).files(untracked=True) == ["build/a.cmake", "build/new.cmake", "p/__pycache__/a", "setup.py"]


def test_an_unpacked_sdist_keeps_its_egg_info_and_a_package_may_be_named_build(tmp_path):
    files = {"PKG-INFO": "", "build/__init__.py": "", "setup.py": "", "src/pkg.egg-info/SOURCES.txt": ""}
    assert Checkout(write_files(tmp_path / "pkg-1.0", files)).files(untracked=False) == list(files)


def test_a_folder_of_which_the_repository_tracks_nothing_is_not_part_of_it(repository):
    assert Checkout(write_files(repository / "other", {"a.gen": ""})).files(untracked=False) == ["a.gen"]


def test_the_variables_of_a_git_hook_do_not_mislead(repository, tmp_path, monkeypatch):
    other = commit_all(write_files(tmp_path / "other", {"b.py": ""}))
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    assert "pkg/a.py" in Checkout(repository).files(untracked=False)


def test_a_repository_that_git_cannot_read_is_an_error(repository):
    (repository / ".git/index").write_text("damaged")
    with pytest.raises(WheelcheckError, match=r"git cannot read the repository.*index"):
        Checkout(repository).files(untracked=False)


@pytest.mark.parametrize("state", ["clean", "edited", "staged", "detached", "split-index", "worktree", "shallow"])
def test_git_says_the_same_of_a_copy(repository, tmp_path, state):
    commit_all(write_files(repository, {"pkg/b.py": ""}))
    if state in ("edited", "staged"):
        write_files(repository, {"pkg/a.py": "changed"})
    commands = {
        "staged": ["add", "pkg"],
        "detached": ["checkout", "--detach", "v1.0"],
        "split-index": ["update-index", "--split-index"],
        "worktree": ["worktree", "add", "-b", "side", tmp_path / state, "v1.0"],
        "shallow": ["clone", "--depth=1", repository.as_uri(), tmp_path / state],
    }
    git(repository, *commands.get(state, ["status"]))
    folder = tmp_path / state if state in ("worktree", "shallow") else repository
    copy = copied(folder, tmp_path)
    for question in ("diff-index HEAD", "describe --dirty --long --always", "status --short", "log", "branch --show"):
        assert git(copy, *question.split()) == git(folder, *question.split())


def test_what_git_writes_in_a_copy_stays_there(repository, tmp_path):
    git(repository, "remote", "add", "origin", "https://user:s3cret@example.org/demo.git")
    before = {path: path.read_bytes() for path in repository.rglob("*") if path.is_file()}
    copy = copied(repository, tmp_path)
    commit_all(write_files(copy, {"new.py": "new"}), tag="v2.0")
    git(copy, "config", "user.name", "other")
    assert {path: path.read_bytes() for path in repository.rglob("*") if path.is_file()} == before
    assert git(copy, "remote") == "origin"
    assert b"s3cret" not in (copy / ".git/config").read_bytes()


def test_submodules_are_listed_and_copied_with_their_own_history(repository, tmp_path):
    git(repository, "submodule", "add", commit_all(write_files(tmp_path / "lib", {"lib.c": ""}), tag="v7"), "pkg/lib")
    commit_all(repository)
    assert Checkout(repository / "pkg").files(untracked=False) == ["a.py", "lib/lib.c"]
    copy = copied(repository, tmp_path)
    assert git(copy / "pkg/lib", "describe", "--dirty") == "v7"
    assert git(copy, "status", "--short") == ""


def test_ignored_files_are_copied_and_leftovers_only_on_request(repository, tmp_path):
    write_files(repository, {"pkg/a.gen": "", "web/deep/b.gen": "", "dist/c.gen": "", "build/lib/d.gen": ""})
    copy = copied(repository, tmp_path, ["dist"])
    assert sorted(path.name for path in copy.rglob("*.gen")) == ["a.gen", "b.gen", "c.gen"]
    with pytest.raises(WheelcheckError, match=r"include = 'pkg/\*.js' matches no file"):
        Tree(Checkout(repository), ["pkg/*.js"])


@needs_links
def test_links_work_in_a_copy_as_they_do_in_the_checkout(repository, tmp_path):
    outside = write_files(tmp_path / "outside", {"data.txt": "one"})
    for name, target in {"inner": "pkg", "outer": "../outside", "dangling": "nowhere", "pkg/loop": ".."}.items():
        (repository / name).symlink_to(target)
    copy = copied(commit_all(repository), tmp_path)
    assert [os.readlink(copy / name) for name in ("inner", "dangling")] == ["pkg", "nowhere"]  # noqa: PTH115
    assert (copy / "outer/data.txt").read_text() == "one"
    assert Checkout(repository).files(untracked=False) == [
        ".gitignore",
        "inner/a.py",
        "outer/data.txt",
        "pkg/a.py",
        "setup.py",
    ]
    before = Tree(Checkout(repository), ()).fingerprint()
    write_files(outside, {"data.txt": "two"})
    assert Tree(Checkout(repository), ()).fingerprint() != before


def same_size_and_time(folder):
    status = (folder / "setup.py").stat()
    (folder / "setup.py").write_text("b")
    os.utime(folder / "setup.py", ns=(status.st_atime_ns, status.st_mtime_ns))


CHANGES = {
    "contents": same_size_and_time,
    "new file": lambda folder: write_files(folder, {"new.py": ""}),
    "ignored file": lambda folder: write_files(folder, {"a.gen": ""}),
    "newly tracked": lambda folder: git(folder, "add", "untracked.py"),
    "deletion": lambda folder: (folder / "setup.py").unlink(),
    "rename": lambda folder: (folder / "untracked.py").rename(folder / "renamed.py"),
    "mode": lambda folder: (folder / "setup.py").chmod(0o755),
    "tag": lambda folder: git(folder, "tag", "v2.0"),
    "commit": lambda folder: git(folder, "commit", "--allow-empty", "-m", "Nothing"),
    "branch": lambda folder: git(folder, "checkout", "-b", "side"),
    "sibling": lambda folder: write_files(folder.parent, {"pkg/a.py": "changed"}),
}


@pytest.mark.parametrize("change", [pytest.param(name, marks=[needs_links] * (name == "mode")) for name in CHANGES])
def test_each_change_that_a_build_can_see_alters_the_fingerprint(repository, change):
    folder = write_files(repository / "sub", {"setup.py": "a"})
    commit_all(repository)
    write_files(folder, {"untracked.py": ""})
    before = Tree(Checkout(folder), ()).fingerprint()
    CHANGES[change](folder)
    assert Tree(Checkout(folder), ()).fingerprint() != before


def test_leftovers_and_a_touch_do_not_alter_the_fingerprint(repository):
    before = Tree(Checkout(repository), ()).fingerprint()
    write_files(repository, LEFTOVERS | {"pkg/a.py": ""})
    git(repository, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert Tree(Checkout(repository), ()).fingerprint() == before
