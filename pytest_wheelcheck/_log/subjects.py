"""Stable identifiers for warnings, such as 'src/core.c -Wreturn-type', which do not change from build to build."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from .facts import Diagnostic

# The folders below which a path is the same in every build: an unpacked sdist's root, and an environment's packages.
_BUILD_ROOT = r"^(?:.*/)?(?:(?=[^/]+-\d)[^/]+|site-packages)/"


class NumberedWarning(NamedTuple):
    """A warning with its identifier.

    `kind` is its file and code, as in 'src/core.c -Wreturn-type'. `number` counts from 1, and distinguishes warnings of
    one kind on different source lines.
    """

    warning: Diagnostic
    kind: str
    number: int

    @property
    def subject(self) -> str:
        return self.kind if self.number == 1 else f"{self.kind} #{self.number}"


def numbered_warnings(warnings: Iterable[Diagnostic]) -> list[NumberedWarning]:
    """Number the warnings that have the same file and code.

    Warnings on one source line share a number, as when the file is compiled for two Pythons.
    """
    numbers_by_kind: dict[str, dict[int | None, int]] = {}
    numbered = []
    for warning in warnings:
        kind = subject_of(warning)
        number_by_line = numbers_by_kind.setdefault(kind, {})
        number = number_by_line.setdefault(warning.line, len(number_by_line) + 1)
        numbered.append(NumberedWarning(warning, kind, number))
    return numbered


def subject_of(diagnostic: Diagnostic) -> str:
    """Return the diagnostic's file and code, as in 'src/core.c -Wreturn-type'.

    The message takes the place of a missing code. A diagnostic with no file gives only its message.
    """
    if not diagnostic.file:
        return _stable_message(diagnostic.message)
    return f"{_stable_path(diagnostic.file)} {diagnostic.code or _stable_message(diagnostic.message)}"


def _stable_message(message: str) -> str:
    """Return the first line without the folders of a build, line numbers and addresses."""
    words = []
    for word in message.partition("\n")[0].split():
        is_path = re.search(r"[/\\]", word) and "://" not in word
        words.append(_stable_path(word) if is_path else word)
    text = " ".join(words)
    # This removes ":12:5" after a file's name, "+0x1f" and ", on line 12".
    return re.sub(r"(?<=\w)(?::\d+)+\b|\+0x[0-9a-f]+|,? (?:at |on )?line \d+", "", text)


def _stable_path(path: str) -> str:
    """Drop the part of a path that names a temporary folder or has a version in it."""
    path = re.sub(_BUILD_ROOT, "", path.replace("\\", "/"), count=1)
    if re.match(r"['\"`(]?(?:[A-Za-z]:)?/", path):  # an absolute path, perhaps in quotes
        return path.rpartition("/")[2]
    return re.sub(r"^(?:\.\.?/)+", "", path)
