"""Finds compiler flags such as -march=native in a build log, for the rule `log-march-native`."""

from __future__ import annotations

import re
from collections import defaultdict

from .._log.commands import HOW_TO_SHOW_COMMANDS, Compilation
from .rule import Inconclusive

# These flags let the compiler use every instruction that the build machine's processor has.
_FOR_THE_BUILD_MACHINE = re.compile(r"-(?:march|mcpu|arch|-gpu-architecture|-offload-arch)[= ]native\b|-Q?x[Hh]ost\b")


def require_all_flags(compilation: Compilation) -> None:
    """Skip the rule if the log does not show every flag that the compilers were given."""
    if compilation.unexplained_objects:
        raise Inconclusive(f"the log hides the compile commands. {HOW_TO_SHOW_COMMANDS}")
    if compilation.hides_rust_flags:
        raise Inconclusive("cargo needs CARGO_TERM_VERBOSE=true")
    for command in compilation.with_response_files():
        if command.dialect != "msvc":  # MSVC has no flag for the build machine's processor.
            raise Inconclusive(f"the flags are in the file {command.arguments.response_files[0]}")


def uses_of_native_flags(compilation: Compilation) -> dict[str, list[str]]:
    """Return each flag that is for the build machine's processor, with the places where it is in effect."""
    by_flag: dict[str, list[str]] = defaultdict(list)
    for command in compilation.commands(_FOR_THE_BUILD_MACHINE):
        for flag in command.arguments.flags.values():
            if flag.startswith("-Xarch_"):  # Apple's clang applies the next word to one half of a universal2 binary.
                flag = flag.partition(" ")[2]
            if _FOR_THE_BUILD_MACHINE.match(flag):
                by_flag[flag].append(str(command))
    for log_line, cpu in compilation.rust_target_cpus.items():
        if cpu == "native":
            by_flag["target-cpu=native"].append(f"rustc (log line {log_line})")
    return by_flag
