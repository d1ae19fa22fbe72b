"""The matchers on the flags that the compiler was given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ..._errors import WheelcheckError, hide_expected
from ..._log.commands import HOW_TO_SHOW_COMMANDS, CompileCommand, compilation_of
from ..._log.flags import Dialect, parse_arguments
from ..._log.reading import Reading
from ..._text import count, listing, printable, shortened
from ..rule import Problem
from .arguments import at_least_one

__tracebackhide__ = hide_expected

_MOST_FILES = 10


def compiled_with(log: Reading, flags: Iterable[str]) -> Iterator[Problem]:
    yield from _check(log, _validated_flags(flags, "assert_compiled_with"), is_wanted=True)


def not_compiled_with(log: Reading, flags: Iterable[str]) -> Iterator[Problem]:
    yield from _check(log, _validated_flags(flags, "assert_not_compiled_with"), is_wanted=False)


def _validated_flags(values: Iterable[str], matcher: str) -> tuple[str, ...]:
    flags = at_least_one(values, matcher, "flag")
    for flag in flags:
        if not _is_one_flag(flag):
            raise WheelcheckError(
                f"{matcher}() takes one flag in each argument, such as '-O3', '/O2' or '-arch arm64', not {flag!r}"
            )
    return flags


def _is_one_flag(text: str) -> bool:
    if not text.startswith(("-", "/")):
        return False
    return len(_settings(text, "gcc")) <= 1 and len(_settings(text, "clang-cl")) <= 1


def _check(log: Reading, flags: Sequence[str], *, is_wanted: bool) -> Iterator[Problem]:
    """Check that each flag is in effect in every compile command, or in none of them if `is_wanted` is false.

    The log may hide some of the commands. If a visible command fails the check, that is reported as a problem. If all
    the visible commands pass, the result is unknown, so this raises `WheelcheckError`.
    """
    question = f"whether {listing(flags)} was in effect"
    if log.why_unrelated:
        log.require_evidence(question)
    compilation = compilation_of(log)
    commands = list(compilation.commands())
    fully_shown = [command for command in commands if not command.arguments.response_files]
    headlines, details = [], []
    for flag in flags:
        wrong = [command for command in fully_shown if _is_in_effect(flag, command) != is_wanted]
        if wrong:
            state = "is not" if is_wanted else "is"
            headlines.append(f"{flag} {state} in effect in {len(wrong)} of {count(len(commands), 'compile command')}")
            lines = [_describe(flag, command) for command in wrong]
            details += shortened(lines, _MOST_FILES)
    if headlines:
        yield Problem("; ".join(headlines), details=tuple(details))
        return
    if not (commands and log.is_plain_text()):
        log.require_evidence(question)
    if compilation.unexplained_objects:
        reason = f"the log hides the commands for {listing(compilation.unexplained_objects, 3)}. {HOW_TO_SHOW_COMMANDS}"
    elif not commands:
        reason = f"the log shows no compile command. {HOW_TO_SHOW_COMMANDS}"
    elif len(fully_shown) < len(commands):
        command = next(command for command in commands if command.arguments.response_files)
        reason = f"the flags for {command} are in the file {command.arguments.response_files[0]}"
    else:
        return
    raise WheelcheckError(printable(f"{log.label}: cannot tell {question}: {reason}"))


@lru_cache(maxsize=256)
def _settings(flag: str, dialect: Dialect) -> tuple[tuple[str, str], ...]:
    """Parse the user's flag with the parser for compile commands, and return its (setting, flag) pairs.

    A setting is what the flag controls: -O2 and -O3 both set the optimisation level. The result is empty if this kind
    of compiler has no such flag.
    """
    if dialect == "gcc" and flag.startswith("/"):  # Only nvcc takes such a flag, to pass it on to cl.
        flag = f"-Xcompiler={flag}"
    return tuple(parse_arguments(flag, dialect).flags.items())


def _is_in_effect(flag: str, command: CompileCommand) -> bool:
    return any(command.arguments.has(*setting) for setting in _settings(flag, command.dialect))


def _describe(flag: str, command: CompileCommand) -> str:
    """Name the command's source files. If another flag decides the same setting, as -O2 does for -O3, name it too."""
    for setting, spelling in _settings(flag, command.dialect):
        actual = command.arguments.flags.get(setting, spelling)
        if actual != spelling:
            return f"{command} has {flag[0]}{actual[1:]}"
    return str(command)
