"""A compiler's arguments: its source files, and the flags that no later flag overrides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

# gcc's spelling is also that of clang, nvcc and gfortran. clang-cl takes Microsoft's, and some of gcc's.
Dialect = Literal["gcc", "msvc", "clang-cl"]

# One word of a command line, in which quotes may enclose spaces: -DNAME="a b"
_WORD = re.compile(r"""(?:[^\s"'\\]+|\\["']|"[^"]*"|'[^']*'|\S)+""")
_QUOTE = re.compile(r"""\\?["']""")
_SOURCE = re.compile(r".+\.(?:c|cc|cpp|cxx|c\+\+|cu|mm?|f|f77|f9[05]|f0[38])", re.IGNORECASE)
_END_OF_COMMAND = frozenset(["&&", "||", ";", "|", "-link"])
# The value of these flags can be the next word: `-D X` is `-DX`.
_JOINED_TO_VALUE = frozenset(["-D", "-U", "-I"])
_TAKES_A_VALUE = re.compile(
    r"-(?:o|x|MF|MT|MQ|include|isystem|iquote|isysroot|arch|target|gencode|ccbin|mllvm|-param"
    r"|X(?:clang|linker|assembler|ptxas|arch_\w+))"
)
# These options hand their value to another compiler or to the preprocessor: -Xcompiler=-fPIC, -Wp,-DNDEBUG
_PASSES_FLAGS_ON = re.compile(r"(?:-Xcompiler|--compiler-options|-Xpreprocessor)(?:=|$)|-Wp,|-clang:")
_OPTIONS_FILE = frozenset(["--options-file", "-optf"])  # nvcc's spelling of @FILE
# CMake writes these response files, which hold only C++ modules and include paths.
_HAS_NO_FLAGS = re.compile(r".*(?:\.modmap|includes_\w+\.rsp)")
# cl warns that it does not know these flags of gcc's, and ignores them.
_IGNORED_BY_MSVC = re.compile(r"-(?:std=|m[a-z]|O3|f[\w-]{3,}(?:=|$))")

# Each pattern matches a group of mutually exclusive flags, such as -O2 and -O3. The last one in a command wins.
_GCC_ALTERNATIVES = (
    r"-O(?:\d|s|z|g|fast)?",
    r"-g(?:gdb)?\d?",
    r"-f(?:no-)?(?:pic|PIC|pie|PIE)",
    r"-f(?:no-)?stack-protector(?:-\w+)?",
    r"-m(?:32|64|x32)",
)
_MSVC_ALTERNATIVES = (r"-O[d12x]", r"-M[DT]d?", r"-W(?:\d|all)|-w", r"-Z[7iI]")
# These flags accumulate: -fsanitize=undefined does not replace an earlier -fsanitize=address.
_CUMULATIVE = re.compile(r"-(?:fsanitize[\w-]*|Werror|f\w+-prefix-map|fplugin[\w-]*)=")
_LIST_OF_SANITIZERS = re.compile(r"(-f(?:no-)?sanitize=)(.+)")


class Arguments(NamedTuple):
    """The parsed arguments of one compile command.

    `flags` maps each setting, as `_setting_of` names it, to the last flag that sets it. Microsoft's flags are spelt
    with '-', as in '-O2'.
    """

    sources: list[str]
    flags: dict[str, str]
    response_files: list[str]

    def has(self, setting: str, flag: str) -> bool:
        """Return whether a flag is in effect. `setting` is the flag's key, from `_setting_of`.

        A flag without a value matches any value that does not turn it off: '-g' matches -g3 but not -g0, and '-DNAME'
        matches -DNAME=2 but not -DNAME=0.
        """
        if flag == "-fsanitize":
            return any(in_effect.startswith("-fsanitize=") for in_effect in self.flags.values())
        actual = self.flags.get(setting)
        if actual is None:
            is_fast = "-Ofast" in self.flags.values()
            return flag == "-ffast-math" and is_fast
        if flag == "-g":
            return not actual.endswith("0")
        if actual.startswith(f"{flag}="):
            return actual not in (f"{flag}=0", f"{flag}=none")
        is_defined_as_one = actual.startswith("-D") and flag == f"{actual}=1"
        return actual == flag or is_defined_as_one


def parse_arguments(text: str, dialect: Dialect) -> Arguments:
    """Read what follows the compiler's name on a command line."""
    arguments = Arguments([], {}, [])
    flags: list[str] = []
    response_files = []
    words = _words(text, dialect)
    for word in words:
        if word.startswith("@"):
            response_files.append(word[1:])
        elif not word.startswith("-"):
            if _SOURCE.fullmatch(word):
                arguments.sources.append(word)
        elif word in _JOINED_TO_VALUE:
            flags.append(word + next(words, ""))
        elif word in _OPTIONS_FILE:
            response_files.append(next(words, ""))
        elif dialect == "gcc" and _TAKES_A_VALUE.fullmatch(word):
            flags.append(f"{word} {next(words, '')}")
        elif passed_on := _PASSES_FLAGS_ON.match(word):
            flags += re.split(r"[, ]+", word[passed_on.end() :] or next(words, ""))
        elif sanitizers := _LIST_OF_SANITIZERS.fullmatch(word):
            flags += [sanitizers[1] + name for name in sanitizers[2].split(",")]
        elif dialect != "gcc" and word.startswith(("-Tc", "-Tp")):
            arguments.sources.append(word[3:] or next(words, ""))
        else:
            flags.append(word[1:] if word.startswith("--std=") else word)
    arguments.response_files.extend(path for path in response_files if not _HAS_NO_FLAGS.fullmatch(path))
    for flag in flags:
        if flag.startswith("/"):  # This is a Microsoft flag that nvcc forwards, as in `-Xcompiler /O2`.
            with_hyphen = f"-{flag[1:]}"
            arguments.flags[_setting_of(with_hyphen, "msvc")] = with_hyphen
        elif not (dialect == "msvc" and _IGNORED_BY_MSVC.match(flag)):
            arguments.flags[_setting_of(flag, dialect)] = flag
    return arguments


def _words(text: str, dialect: Dialect) -> Iterator[str]:
    """Yield the words of the first command, without quotes. A backslash stays, since it may be part of a path."""
    for written in _WORD.findall(text):
        word = _QUOTE.sub("", written) if '"' in written or "'" in written else written
        if dialect != "gcc" and word.startswith("/") and not _is_posix_source(word):
            word = f"-{word[1:]}"
        if word in _END_OF_COMMAND:
            return
        yield word.removesuffix(";")
        if written.endswith(";"):
            return


def _is_posix_source(word: str) -> bool:
    """Return whether a word in a command of cl is a path such as '/src/a.c', and not a flag such as '/Tca/b.c'."""
    return word.count("/") > 1 and bool(_SOURCE.fullmatch(word)) and not word.startswith(("/Tc", "/Tp"))


@lru_cache(maxsize=4096)
def _setting_of(flag: str, dialect: Dialect) -> str:
    """Return the key that a flag shares with the flags that override it. -O3 and -O0 share a key, as do -DX and -UX."""
    if flag.startswith(("-D", "-U")):
        return f"-D{flag[2:].partition('=')[0]}"
    for alternatives in _GCC_ALTERNATIVES if dialect == "gcc" else _MSVC_ALTERNATIVES:
        if re.fullmatch(alternatives, flag):
            return alternatives
    if dialect != "gcc":
        if flag.startswith(("-std:", "-arch:", "-fp:")):
            return flag.partition(":")[0]
        flag = flag.removesuffix("-")
    positive = re.sub(r"^(-[fmW])no-", r"\1", flag)
    # For these flags a later value replaces an earlier one: -march=native, -fvisibility=hidden, -std=c11.
    if re.match(r"-[fm]|-W(?![al],)|-std=|-arch=", positive) and not _CUMULATIVE.match(positive):
        return positive.partition("=")[0]
    return positive
