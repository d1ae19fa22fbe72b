"""Platform selectors, by which users name platforms in `covers`, in overrides and in the pytest marker."""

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

_LINUX_ARCHITECTURES = "x86_64 i686 aarch64 armv6l armv7l armv8l ppc64 ppc64le s390x riscv64 loongarch64 mips64 sparc64"
_ARCHITECTURES = {
    "manylinux": _LINUX_ARCHITECTURES,
    "musllinux": _LINUX_ARCHITECTURES,
    "linux": _LINUX_ARCHITECTURES,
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
_KNOWN_WORDS = frozenset(re.findall(r"[a-z]+", " ".join([_PYTHON_WORDS, *_ARCHITECTURES, *_ARCHITECTURES.values()])))


class Identifier(NamedTuple):
    """A target as cibuildwheel names it, such as cp313t-manylinux_x86_64."""

    interpreter: PythonBuild
    platform: Platform

    def takes(self, tag: Tag) -> bool:
        """Return whether an installer on this target accepts a wheel with this tag."""
        platform_fits = tag.platform == "any" or self.platform.installs(parse_platform(tag.platform))
        return platform_fits and preference(self.interpreter, tag) is not None


def parse_identifier(text: str) -> Identifier:
    """Parse a build identifier such as 'cp312-win_amd64', or raise an error that shows the valid forms."""
    if identifier := _try_parse_identifier(text):
        return identifier
    system = parse_platform(text.partition("-")[2]).system
    suggestion = "" if system in _ARCHITECTURES else did_you_mean(system, _ARCHITECTURES)
    raise WheelcheckError(
        f"{text!r} is not a build identifier{suggestion}; write it as in cp312-win_amd64, cp313t-manylinux_x86_64 "
        "or cp3{11,12}-macosx_arm64"
    )


def check_selector(selector: object) -> str:
    """Return the selector. Raise if it can match no wheel, because the checks that it selects would never run."""
    if isinstance(selector, str) and selector and all(_can_match(choice) for choice in expand_braces(selector)):
        return selector
    raise WheelcheckError(
        f"unknown platform {selector!r}{did_you_mean(str(selector), FAMILIES)}; give one of {', '.join(FAMILIES)}, "
        "a name such as 'cp312-win_amd64' or 'manylinux_x86_64', or a glob over tags such as 'musllinux_*_aarch64'"
    )


def matches(selector: str, tags: Collection[Tag]) -> bool:
    """Return whether a selector that `check_selector` accepts matches one of the tags."""
    for choice in expand_braces(selector):
        for tag in tags:
            if _matches_tag(choice, tag):
                return True
    return False


def _matches_tag(selector: str, tag: Tag) -> bool:
    """Return whether a selector without braces matches a tag, as a family, a glob, an identifier or a platform."""
    if selector in FAMILIES:
        return selector in families([tag])
    if any(fnmatchcase(spelling, selector) for spelling in _spellings(tag)):
        return True
    if identifier := _try_parse_identifier(selector):
        return tag.platform != "any" and identifier.takes(tag)  # a pure wheel is for no platform in particular
    wanted, offered = parse_platform(selector), parse_platform(tag.platform)
    if wanted.floor:  # manylinux_2_28_x86_64 selects that version only, and manylinux_x86_64 selects any
        return wanted == offered
    return wanted.installs(offered)


def _spellings(tag: Tag) -> list[str]:
    """Return the names that a glob may match: the whole tag, and its short forms such as cp312-manylinux_x86_64."""
    platform = parse_platform(tag.platform)
    without_floor = f"{platform.canonical_system}_{platform.architecture}" if platform.floor else tag.platform
    python = tag.interpreter + ("t" if python_tag(tag).is_free_threaded else "")
    platforms = [tag.platform, without_floor, platform.canonical_system]
    return [str(tag), *platforms, *(f"{python}-{name}" for name in platforms)]


def _try_parse_identifier(text: str) -> Identifier | None:
    # Examples: cp313t-manylinux_x86_64, pp311-win_amd64, gp311_242-macosx_arm64
    match = re.fullmatch(r"(cp|pp|gp)3(\d{1,2})(t?)(?:_(\d+))?-(\w+)", text)
    if not match:
        return None
    prefix, minor, thread_flag, release, platform_name = match.groups()
    platform = parse_platform(platform_name)
    if platform.system not in _ARCHITECTURES or not platform.architecture:
        return None
    implementation = prefix.replace("gp", "graalpy")
    interpreter = PythonBuild(implementation, (3, int(minor)), free_threaded=bool(thread_flag), release=release or "")
    return Identifier(interpreter, platform)


def _can_match(selector: str) -> bool:
    """Return whether a selector without braces could match any real tag."""
    if selector in FAMILIES or re.search(_OTHER_SYSTEMS, selector):
        return True
    *python_parts, platform = selector.split("-")
    has_misplaced_system = any(parse_platform(part).system in _ARCHITECTURES for part in python_parts)
    if len(python_parts) > 2 or has_misplaced_system or not _has_only_known_words(selector):
        return False
    if is_glob(platform):
        return True
    system, floor, architecture = parse_platform(platform)
    if not architecture:
        return platform == "any" or platform in _ARCHITECTURES
    # Windows tags have no version, and the tag for x86 is spelt win32.
    if system == "win" and platform != "win32" and (floor or architecture == "x86"):
        return False
    return architecture in _ARCHITECTURES.get(system, "").split()


def _has_only_known_words(selector: str) -> bool:
    """Return whether each word occurs in real tags. Next to a wildcard, part of a word is enough: 'many*'."""
    with_stars = re.sub(r"\[[^\]]*\]|\?", "*", selector)
    if not re.fullmatch(r"[a-z0-9_*-]+", with_stars):
        return False
    # Each star is doubled, so that the words on both sides of it get one: "many*x" gives "many*" and "*x".
    words = re.findall(r"\*?[a-z]+\*?", with_stars.replace("*", "**"))
    return all(_is_known_word(word) for word in words)


def _is_known_word(pattern: str) -> bool:
    return any(fnmatchcase(known, pattern) for known in _KNOWN_WORDS)
