"""What a binary is there for, as far as its path and its headers tell."""

from __future__ import annotations

import re

from ..._wheel.binaries import NativeFile
from ..._wheel.paths import Kind, kinds_of_folders
from .targets import processor

_PROCESSOR_WORDS = {
    "x86_64": r"x86[-_]?64|amd64|x64|win64|linux64|intel(?:64)?|64(?:[-_]?bits?)?",
    "arm64": r"aarch64|arm[-_]?64(?:[-_]v8a)?|armv8",
    "x86": r"x86(?![-_]?64)|i[3-6]86|ia32|win32|linux32|(?<!arm)32(?:[-_]?bits?)?",
    "arm": r"arm(?![-_]?64)(?:32|hf|el|v[5-7]\w?|eabi(?:[-_]v7a)?)?",
    "ppc64le": r"ppc64(?:le|el)|powerpc64le",
    "ppc64": r"ppc64|powerpc64",
    "s390x": r"s390x",
    "riscv64": r"riscv64",
    "loongarch64": r"loong(?:arch)?64",
}
_SYSTEM_WORDS = r"(?:many|musl)?linux|win(?:dows)?|darwin|mac(?:osx?)?|osx|android|ios|gnu|glibc|musl|alpine"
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
    words = (_PROCESSOR_WORDS.get(processor(architecture)) for architecture in binary.architectures)
    return any(each and re.search(_word(each), path) for each in words)


def names_system(binary: NativeFile) -> bool:
    return bool(re.search(_word(_SYSTEM_WORDS), binary.path))


def variant_key(path: str) -> str:
    """What the builds of one library or module for several platforms or Pythons have in common."""
    folder, _, base = path.lower().rpartition("/")
    key = f"{folder}/{base.partition('.')[0].removeprefix('lib')}"
    key = re.sub(_word("|".join([*_PROCESSOR_WORDS.values(), _SYSTEM_WORDS])), "", key)
    key = re.sub(r"(?:cp|py|python)[-_]?[23][._]?\d{1,2}t?|(?<![a-z\d])3[._]?\d{1,2}(?!\d)", "", key)
    return re.sub(r"[\W_]+", "", key)


def _word(choices: str) -> str:
    """A pattern for these as whole words. Those that end no ordinary word may be joined to what comes before."""
    return rf"(?i)(?:(?<![a-z\d])|(?<=[a-z])(?=32|64|x86|x64|amd64|arm64|aarch64))(?:{choices})(?![a-z\d])"
