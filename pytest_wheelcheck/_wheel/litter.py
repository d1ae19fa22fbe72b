"""Recognising by name the files that tools, editors and desktops leave behind."""

from __future__ import annotations

from enum import Flag, auto
from functools import lru_cache


class Litter(Flag):
    """The kinds of file that tools leave behind. A path may be of several kinds, and `NONE` is false."""

    NONE = 0
    TOOL_STATE = auto()  # the data of version control, caches, coverage data, an open editor's swap file
    SYSTEM = auto()  # .DS_Store, Thumbs.db
    BYTECODE = auto()
    BACKUP = auto()  # a.py~, a.bak
    ORIGINAL = auto()  # a.orig, which may be real data, or a backup that `patch` made of the file `a`
    EDITOR_SETTINGS = auto()
    CHECKOUT_SETTINGS = auto()  # .gitignore
    EGG_INFO = auto()
    HIDDEN = auto()  # any name with a leading dot, except the .libs and .dylibs folders of repair tools


_TOOL_FOLDERS = (
    ".git .hg .svn .bzr .jj .tox .nox .venv .eggs __pypackages__ .cache .rustup .pytest_cache .mypy_cache .ruff_cache "
    ".hypothesis .benchmarks .ipynb_checkpoints".split()
)
_KIND_OF_FOLDER = {
    **dict.fromkeys(_TOOL_FOLDERS, Litter.TOOL_STATE),
    **dict.fromkeys([".idea", ".vscode", ".vs"], Litter.EDITOR_SETTINGS),
    "__MACOSX": Litter.SYSTEM,
    "__pycache__": Litter.BYTECODE,
}
_SYSTEM_FILES = (".ds_store", "thumbs.db", "desktop.ini", "nohup.out")
_CHECKOUT_FILES = (".gitignore", ".gitattributes", ".gitmodules", ".hgignore", ".dockerignore")


@lru_cache(maxsize=4096)
def litter_of(path: str) -> Litter:
    """Return the kinds of litter of a file and of the folders above it. A folder's path must end in a slash."""
    folder, _, name = path.rpartition("/")
    return _litter_of_folder(folder) | _litter_of_file(name)


@lru_cache(maxsize=256)
def _litter_of_folder(folder: str) -> Litter:
    kinds = Litter.NONE
    for part in folder.split("/"):
        if part in _KIND_OF_FOLDER:
            kinds |= _KIND_OF_FOLDER[part]
        if part.endswith(".egg-info"):
            kinds |= Litter.EGG_INFO
        if part.startswith(".") and part not in (".libs", ".dylibs"):
            kinds |= Litter.HIDDEN
    return kinds


def _litter_of_file(name: str) -> Litter:
    hidden = Litter.HIDDEN if name.startswith(".") else Litter.NONE
    if name == ".git":  # In a submodule or a worktree, .git is a file that points to the repository.
        return hidden | Litter.TOOL_STATE | Litter.CHECKOUT_SETTINGS
    if name in _CHECKOUT_FILES:
        return hidden | Litter.CHECKOUT_SETTINGS
    is_coverage_data = name == ".coverage" or name.startswith(".coverage.")
    is_swap_file = name.startswith(".") and name.endswith((".swp", ".swo"))
    if is_coverage_data or is_swap_file:
        return hidden | Litter.TOOL_STATE
    if name.lower() in _SYSTEM_FILES or name.startswith(("._", ".#", ".nfs")):
        return hidden | Litter.SYSTEM
    if name.endswith((".pyc", ".pyo")):
        return hidden | Litter.BYTECODE
    if name.endswith(("~", "#", ".bak", ".rej", ".swp", ".swo")):
        return hidden | Litter.BACKUP
    if name.endswith(".orig"):
        return hidden | Litter.ORIGINAL
    return hidden
