"""What a binary is there for, as far as its path and its headers tell."""

from __future__ import annotations

import re

from ..._wheel.binaries import NativeFile
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.platform_words import ALL_SYSTEM_WORDS, PROCESSOR_PATTERNS
from .targets import processor

_SYSTEM_PATTERN = "|".join(sorted(ALL_SYSTEM_WORDS))
_LAUNCHER = r"(?i)(?:^|/)(?:(?:cli|gui|[tw])(?:[-_]?(?:32|64|arm|arm64))*|wininst[^/]*|[^/]*launcher[^/]*)\.exe$"
_FIXTURE = Kind.TEST | Kind.TEST_SUPPORT | Kind.EXAMPLE


def is_program_code(binary: NativeFile) -> bool:
    """Whether the package may run it on the user's processor, rather than read it, test with it or hand it on."""
    if binary.is_extension:
        return not (is_fixture(binary.path) and re.search(r"(?:data|fixtures?)/", binary.path))
    if binary.format == "wasm" or re.search(_LAUNCHER, binary.path) or is_fixture(binary.path):
        return False
    return bool(binary.damage) or any(image.kind != "data" for image in binary.images)


def is_fixture(path: str) -> bool:
    return bool(kinds_of_folders(path) & _FIXTURE)


def is_labelled(binary: NativeFile) -> bool:
    """Whether its path names its processor, as in 'bin/inject_x86.dll': so nobody took it for another."""
    # A bare number at the end of a name, as in 'libsort64', is more often the width of an index.
    path = re.sub(r"(?<=[a-z]{6})(?<!linux)(?<!aarch)(?<!arm)(?<!amd)(?<!win)(?:32|64)\b", "", binary.path.lower())
    words = (PROCESSOR_PATTERNS.get(processor(architecture)) for architecture in binary.architectures)
    return any(each and re.search(_word(each), path) for each in words)


def names_system(binary: NativeFile) -> bool:
    return bool(re.search(_word(_SYSTEM_PATTERN), binary.path))


def variant_key(path: str) -> str:
    """What the builds of one library or module for several platforms or Pythons have in common."""
    folder, _, base = path.lower().rpartition("/")
    key = f"{folder}/{base.partition('.')[0].removeprefix('lib')}"
    key = re.sub(_word("|".join([*PROCESSOR_PATTERNS.values(), _SYSTEM_PATTERN])), "", key)
    key = re.sub(r"(?:cp|py|python)[-_]?[23][._]?\d{1,2}t?|(?<![a-z\d])3[._]?\d{1,2}(?!\d)", "", key)
    return re.sub(r"[\W_]+", "", key)


def _word(choices: str) -> str:
    """A pattern for these as whole words. Those that end no ordinary word may be joined to what comes before."""
    return rf"(?i)(?:(?<![a-z\d])|(?<=[a-z])(?=32|64|x86|x64|amd64|arm64|aarch64))(?:{choices})(?![a-z\d])"
