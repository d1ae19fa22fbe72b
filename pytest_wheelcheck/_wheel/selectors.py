"""How users name platforms: in `covers`, in overrides and in the marker."""

from __future__ import annotations

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple

from packaging.tags import Tag

from .._errors import WheelcheckError, hide_expected
from .._globs import expand_braces, is_glob
from .._text import did_you_mean
from .pythons import PythonBuild, preference, python_tag
from .tags import FAMILIES, Platform, families, parse_platform

__tracebackhide__ = hide_expected

_LINUX = "x86_64 i686 aarch64 armv6l armv7l armv8l ppc64 ppc64le s390x riscv64 loongarch64 mips64 sparc64"
_ARCHITECTURES = {
    "manylinux": _LINUX,
    "musllinux": _LINUX,
    "linux": _LINUX,
    "macosx": "x86_64 arm64 universal2 intel universal i386 ppc ppc64 fat fat3 fat32 fat64",
    "win": "x86 amd64 arm64 arm32 ia64",
    "ios": "arm64_iphoneos arm64_iphonesimulator x86_64_iphonesimulator",
    "android": "arm64_v8a armeabi_v7a x86_64 x86",
    "pyodide": "wasm32",
    "pyemscripten": "wasm32",
    "emscripten": "wasm32",
}
# We have no list of architectures for these systems, so any selector that names one of them is accepted.
_OTHER_SYSTEMS = r"bsd|dragonfly|aix|solaris|sunos|illumos|cygwin|mingw|msys|haiku|wasi"
_PYTHON_WORDS = "py cp pp gp ip jy pypy graalpy pyston native abi none any t d m mu dm td"
_WORDS = frozenset(re.findall(r"[a-z]+", " ".join([_PYTHON_WORDS, *_ARCHITECTURES, *_ARCHITECTURES.values()])))


class Identifier(NamedTuple):
    """A target as cibuildwheel names it, such as cp313t-manylinux_x86_64."""

    interpreter: PythonBuild
    platform: Platform

    def takes(self, tag: Tag) -> bool:
        """Whether an installer on this target accepts a wheel with this tag."""
        fits = tag.platform == "any" or self.platform.installs(parse_platform(tag.platform))
        return fits and preference(self.interpreter, tag) is not None


def parse_identifier(text: str) -> Identifier:
    if identifier := _identifier(text):
        return identifier
    system = parse_platform(text.partition("-")[2]).system
    guess = "" if system in _ARCHITECTURES else did_you_mean(system, _ARCHITECTURES)
    raise WheelcheckError(
        f"{text!r} is not a build identifier{guess}; write it as in cp312-win_amd64, cp313t-manylinux_x86_64 "
        "or cp3{11,12}-macosx_arm64"
    )


def check_selector(selector: object) -> str:
    """Return the selector. Raise if it can match no wheel, because the checks that it selects would never run."""
    if isinstance(selector, str) and selector and all(map(_can_fit, expand_braces(selector))):
        return selector
    raise WheelcheckError(
        f"unknown platform {selector!r}{did_you_mean(str(selector), FAMILIES)}; give one of {', '.join(FAMILIES)}, "
        "a name such as 'cp312-win_amd64' or 'manylinux_x86_64', or a glob over tags such as 'musllinux_*_aarch64'"
    )


def matches(selector: str, tags: Collection[Tag]) -> bool:
    """Whether a selector that `check_selector` accepts fits one of the tags."""
    return any(_fits(each, tag) for each in expand_braces(selector) for tag in tags)


def _fits(selector: str, tag: Tag) -> bool:
    if selector in FAMILIES:
        return selector in families([tag])
    if any(fnmatchcase(spelling, selector) for spelling in _spellings(tag)):
        return True
    if identifier := _identifier(selector):
        return tag.platform != "any" and identifier.takes(tag)  # a pure wheel is for no platform in particular
    wanted, own = parse_platform(selector), parse_platform(tag.platform)
    if wanted.floor:  # manylinux_2_28_x86_64 selects that version only, and manylinux_x86_64 selects any
        return wanted == own
    return wanted.installs(own)


def _spellings(tag: Tag) -> list[str]:
    """Return the names that a glob may match: the whole tag, and its short forms such as cp312-manylinux_x86_64."""
    platform = parse_platform(tag.platform)
    short = f"{platform.canonical_system}_{platform.architecture}" if platform.floor else tag.platform
    python = tag.interpreter + ("t" if python_tag(tag).is_free_threaded else "")
    platforms = [tag.platform, short, platform.canonical_system]
    return [str(tag), *platforms, *(f"{python}-{each}" for each in platforms)]


def _identifier(text: str) -> Identifier | None:
    match = re.fullmatch(r"(cp|pp|gp)3(\d{1,2})(t?)(?:_(\d+))?-(\w+)", text)
    if not match:
        return None
    platform = parse_platform(match[5])
    if platform.system not in _ARCHITECTURES or not platform.architecture:
        return None
    implementation = match[1].replace("gp", "graalpy")
    interpreter = PythonBuild(implementation, (3, int(match[2])), free_threaded=bool(match[3]), release=match[4] or "")
    return Identifier(interpreter, platform)


def _can_fit(selector: str) -> bool:
    """Whether some real tag could match a selector without braces."""
    if selector in FAMILIES or re.search(_OTHER_SYSTEMS, selector):
        return True
    *python, platform = selector.split("-")
    names_system = any(parse_platform(part).system in _ARCHITECTURES for part in python)
    if len(python) > 2 or names_system or not _has_only_known_words(selector):
        return False
    if is_glob(platform):
        return True
    system, floor, architecture = parse_platform(platform)
    if not architecture:
        return platform == "any" or platform in _ARCHITECTURES
    if system == "win" and platform != "win32" and (floor or architecture == "x86"):
        return False
    return architecture in _ARCHITECTURES.get(system, "").split()


def _has_only_known_words(selector: str) -> bool:
    """Whether each word occurs in real tags. Next to a wildcard, part of a word is enough: 'many*' or '*linux'."""
    plain = re.sub(r"\[[^\]]*\]|\?", "*", selector)
    if not re.fullmatch(r"[a-z0-9_*-]+", plain):
        return False
    words = re.findall(r"\*?[a-z]+\*?", plain.replace("*", "**"))
    return all(map(_is_known_word, words))


def _is_known_word(pattern: str) -> bool:
    return any(fnmatchcase(known, pattern) for known in _WORDS)
