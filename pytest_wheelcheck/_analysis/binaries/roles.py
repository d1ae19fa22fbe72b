"""What a binary is there for, as far as its path and its headers tell."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.platform_words import ALL_SYSTEM_WORDS, PROCESSOR_PATTERNS
from .targets import processor

if TYPE_CHECKING:
    from ..._wheel.binaries import NativeFile

_SYSTEM_PATTERN = "|".join(sorted(ALL_SYSTEM_WORDS))
_LAUNCHER = r"(?i)(?:^|/)(?:(?:cli|gui|[tw])(?:[-_]?(?:32|64|arm|arm64))*|wininst[^/]*|[^/]*launcher[^/]*)\.exe$"
_FIXTURE = Kind.TEST | Kind.TEST_SUPPORT | Kind.EXAMPLE


def is_program_code(binary: NativeFile) -> bool:
    """Return whether the package may run a binary on the user's machine. Data, fixtures and launchers do not count."""
    if binary.is_extension:
        return not (is_fixture(binary.path) and re.search(r"(?:data|fixtures?)/", binary.path))
    if binary.format == "wasm" or re.search(_LAUNCHER, binary.path) or is_fixture(binary.path):
        return False
    return bool(binary.damage) or any(image.kind != "data" for image in binary.images)


def is_fixture(path: str) -> bool:
    return bool(kinds_of_folders(path) & _FIXTURE)


def names_its_processor(binary: NativeFile) -> bool:
    """Return whether a binary's path names its processor, as 'bin/inject_x86.dll' does.

    Such a binary was probably built for that processor on purpose.
    """
    # A 32 or 64 at the end of a longer word, as in 'libsort64', usually gives the size of the library's integers and
    # not a processor, so it is removed first.
    path = re.sub(r"(?<=[a-z]{6})(?<!linux)(?<!aarch)(?<!arm)(?<!amd)(?<!win)(?:32|64)\b", "", binary.path.lower())
    for architecture in binary.architectures:
        pattern = PROCESSOR_PATTERNS.get(processor(architecture))
        if pattern and re.search(_whole_word(pattern), path):
            return True
    return False


def names_system(binary: NativeFile) -> bool:
    """Return whether a binary's path names an operating system, as 'bin/linux/tool' does."""
    return bool(re.search(_whole_word(_SYSTEM_PATTERN), binary.path))


def variant_key(path: str) -> str:
    """Return a key that the builds of one binary for different platforms or Pythons share.

    For example, 'linux/liba.so' and 'windows/a.dll' have the same key.
    """
    folder, _, base = path.lower().rpartition("/")
    key = f"{folder}/{base.partition('.')[0].removeprefix('lib')}"
    platform_words = "|".join([*PROCESSOR_PATTERNS.values(), _SYSTEM_PATTERN])
    key = re.sub(_whole_word(platform_words), "", key)
    key = re.sub(r"(?:cp|py|python)[-_]?[23][._]?\d{1,2}t?|(?<![a-z\d])3[._]?\d{1,2}(?!\d)", "", key)
    return re.sub(r"[\W_]+", "", key)


def _whole_word(choices: str) -> str:
    """Wrap a regular expression such as 'x86|arm64' so that it matches only a whole word of a path.

    As an exception, '64', 'x86' and the like also match at the end of a word, as in 'tool64'.
    """
    return rf"(?i)(?:(?<![a-z\d])|(?<=[a-z])(?=32|64|x86|x64|amd64|arm64|aarch64))(?:{choices})(?![a-z\d])"
