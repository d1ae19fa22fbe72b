"""The commands of a MANIFEST.in, as globs."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple


class ManifestRule(NamedTuple):
    """One pattern of a command, as a glob that starts at the project's folder. It adds files or removes them."""

    adds: bool
    glob: str


def parse_manifest(text: str) -> list[ManifestRule]:
    """Return the rules in order. The last one that matches a file decides."""
    without_comments = re.sub(r"(?<!\\)#.*", "", text)
    joined = re.sub(r"\\\r?\n[ \t]*", "", without_comments).replace("\\#", "#")
    rules = []
    for line in joined.splitlines():
        words = [posixpath.normpath(word) for word in line.split()]
        if words:
            rules += _rules_of(command=words[0], words=words[1:])
    return rules


def _rules_of(command: str, words: list[str]) -> list[ManifestRule]:
    """Return the rules for one line: `recursive-include docs *.rst` gives a rule that adds docs/**/*.rst."""
    globs: list[str] = []
    if command in ("include", "exclude"):
        globs = words
    elif command in ("global-include", "global-exclude"):
        globs = [f"**/{word}" for word in words]
    elif command in ("recursive-include", "recursive-exclude"):
        globs = [posixpath.join(words[0], "**", word) for word in words[1:]]
    elif command in ("graft", "prune"):
        globs = [posixpath.join(word, "**") for word in words[:1]]
    if command == "include":
        globs = [glob.replace("**", "*") for glob in globs]  # In `include`, `**` does not span folders.
    if command == "graft" or command.endswith("include"):
        return [ManifestRule(adds=True, glob=posixpath.normpath(glob)) for glob in globs]
    return [ManifestRule(adds=False, glob=glob) for glob in globs]
