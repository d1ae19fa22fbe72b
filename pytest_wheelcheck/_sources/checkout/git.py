"""Reading a git repository, and making a replica of it that a build may change freely."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from ..._errors import WheelcheckError, hide_expected
from ..._text import printable, redact

__tracebackhide__ = hide_expected

# git sets these variables when it runs a hook, such as pre-commit. If we run in a hook and passed them on, every git
# command of ours or of the build would act on the user's repository, even inside a copy.
LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)
# These are the modes that git's index gives to a submodule and to a symbolic link.
_SUBMODULE = "160000"
_LINK = "120000"


class Repository:
    """A git repository. Paths are POSIX paths relative to `top`, the root of the working tree."""

    def __init__(self, top: Path) -> None:
        self.top = top

    @classmethod
    def around(cls, folder: Path) -> Repository | None:
        """Return the repository whose working tree holds the folder. Return None if there is none, or no git."""
        has_git_folder = any((parent / ".git").exists() for parent in (folder, *folder.parents))
        if not has_git_folder or not shutil.which("git"):
            return None
        result = _run(folder, "rev-parse", "--show-toplevel")
        if b"not a git repository" in result.stderr or b"must be run in a work tree" in result.stderr:
            return None
        top = _output(folder, result).rstrip("\n")
        # The root is taken from the parents of `folder`, and not from git's output, so that paths can be compared with
        # it. On macOS and Windows, git may print the same path in a different case.
        for parent in (folder, *folder.parents):
            if parent.samefile(top):
                return cls(parent)
        return None

    @cached_property
    def index(self) -> dict[str, str]:
        """Each tracked path, with its mode, object and stage, as in "100644 e69de29... 0"."""
        entries = {}
        for row in _split_at_nul(self._git("ls-files", "-z", "--stage")):
            entry, _, path = row.partition("\t")
            entries[path] = entry
        return entries

    @property
    def submodules(self) -> list[str]:
        return [path for path, entry in self.index.items() if entry.startswith(_SUBMODULE)]

    @property
    def links(self) -> list[str]:
        return [path for path, entry in self.index.items() if entry.startswith(_LINK)]

    def untracked(self, below: str) -> list[str]:
        """Return the paths that are neither tracked nor ignored. A nested repository is listed as "folder/"."""
        output = self._git(
            "--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", below or "."
        )
        return _split_at_nul(output)

    def tracked_but_ignored(self, below: str) -> list[str]:
        output = self._git("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        return [path for path in _split_at_nul(output) if path.startswith(below)]

    def ignored_among(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that git would ignore, whether or not they exist."""
        result = _run(self.top, "check-ignore", "-z", "--stdin", "--no-index", stdin=_join_with_nul(paths))
        return set(_split_at_nul(os.fsdecode(result.stdout)))

    def add(self, paths: Iterable[str]) -> None:
        """Have git track these files. Call this only on a copy that `replicate` has made."""
        self._git("--literal-pathspecs", "add", "--force", "--intent-to-add", "--", *paths)

    def replace_committed_files(self, untracked: Collection[str]) -> None:
        """Make HEAD hold the tracked files as they are on disk, and also the files `untracked`.

        A new commit would change a version that is taken from git. So HEAD stays, and `git replace` swaps its tree.
        Call this only on a copy that `replicate` has made.
        """
        if "HEAD" not in self._refs:
            return
        self._git("add", "--update")
        if untracked:
            self._git("update-index", "--add", "-z", "--stdin", stdin=_join_with_nul(untracked))
        committed = self._git("rev-parse", "HEAD^{tree}").strip()
        on_disk = self._git("write-tree").strip()
        if on_disk == committed:
            return
        submodule_commits = {path: self.index[path].split()[1] for path in self.submodules}
        # Reset the index to the original commit. It then differs from the replaced tree, so `git describe --dirty`
        # still reports uncommitted changes, as it does in the user's checkout.
        self._git("read-tree", committed)
        for path, commit in submodule_commits.items():  # Tools read each submodule's commit from the index.
            self._git("update-index", "--add", "--cacheinfo", f"{_SUBMODULE},{commit},{path}")
        self._git("config", "core.useReplaceRefs", "true")
        self._git("replace", "--force", committed, on_disk)

    def state(self) -> object:
        """Return all that a tool may derive a version from, apart from the files on disk."""
        head_and_tags = {}
        for name, commit in self._refs.items():
            if name == "HEAD" or name.startswith("refs/tags/"):
                head_and_tags[name] = commit
        _, common = self._folders
        shallow_file = common / "shallow"
        shallow_commits = shallow_file.read_bytes() if shallow_file.exists() else None
        return head_and_tags, self._branch, self.index, shallow_commits

    def replicate(self, top: Path) -> None:
        """Make `top` a working tree in the same state. It reads this repository's objects, and writes only its own."""
        own, common = self._folders
        target = top / ".git"
        refs = dict(self._refs)
        head = refs.pop("HEAD", None)
        files = {
            "HEAD": f"ref: {self._branch}\n" if self._branch else f"{head}\n",
            "objects/info/alternates": f"{(common / 'objects').as_posix()}\n",
            "packed-refs": "".join(f"{commit} {name}\n" for name, commit in refs.items()),
            "config": self._config(),
        }
        if self._branch and head:
            files[self._branch] = f"{head}\n"  # Some build scripts read this file themselves.
        for folder in ("refs/heads", "refs/tags", "info"):
            (target / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_bytes(os.fsencode(text))
        shared_indexes = [path.name for path in own.glob("sharedindex.*")]
        _copy_existing(["shallow", "info/exclude", "info/attributes"], common, target)
        _copy_existing(["index", "info/sparse-checkout", *shared_indexes], own, target)
        # The copied index has the inode numbers of the original files. Until it is refreshed, `git diff-index` reports
        # every file in the copy as modified.
        _run(top, "update-index", "-q", "--refresh")

    def _config(self) -> str:
        """Return the replica's configuration. It refers to the real one with `include`, so no credential is copied."""
        own, common = self._folders
        lines = ["[include]"]
        for path in (common / "config", own / "config.worktree"):
            escaped = path.as_posix().replace("\\", "\\\\").replace('"', '\\"')
            lines.append(f'path = "{escaped}"')
        uses_sha256 = self._git("rev-parse", "--show-object-format").strip() == "sha256"
        lines += ["[core]", f"repositoryformatversion = {int(uses_sha256)}", "bare = false", "fsmonitor = false"]
        lines += ["[gc]", "auto = 0"]
        if uses_sha256:
            lines += ["[extensions]", "objectformat = sha256"]
        return "\n".join(lines) + "\n"

    @cached_property
    def _folders(self) -> tuple[Path, Path]:
        """This working tree's git folder, and the one that it shares with other worktrees."""
        own, common = self._git("rev-parse", "--git-dir", "--git-common-dir").splitlines()
        return (self.top / own).resolve(), (self.top / common).resolve()

    @cached_property
    def _refs(self) -> dict[str, str]:
        """The commit of each ref, and of HEAD."""
        output = os.fsdecode(_run(self.top, "show-ref", "--head").stdout)  # It fails if there is no commit yet.
        refs = {}
        for row in output.split("\n"):
            if row:
                commit, _, name = row.partition(" ")
                refs[name] = commit
        return refs

    @cached_property
    def _branch(self) -> str:
        """The ref that is checked out, such as refs/heads/main. It is empty if HEAD is detached."""
        return os.fsdecode(_run(self.top, "symbolic-ref", "-q", "HEAD").stdout).strip()

    def _git(self, *arguments: str, stdin: bytes = b"") -> str:
        return _output(self.top, _run(self.top, *arguments, stdin=stdin))


def _split_at_nul(output: str) -> list[str]:
    """Return the items that a git command prints with -z."""
    return [item for item in output.split("\0") if item]


def _join_with_nul(paths: Iterable[str]) -> bytes:
    """Return paths as the input of a git command with -z."""
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _copy_existing(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name)


def _run(folder: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    env = {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]  # That setting could name a program for git to run.
    return subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True, check=False)


def _output(folder: Path, result: subprocess.CompletedProcess[bytes]) -> str:
    if result.returncode:
        message = " ".join(result.stderr.decode("utf-8", "replace").split())
        raise WheelcheckError(printable(redact(f"git cannot read the repository at {folder}: {message}")))
    return os.fsdecode(result.stdout)
