"""Finding the compile commands in a log. This is separate from parsing, so that only checks on flags pay for it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .facts import is_configure_test
from .flags import Arguments, Dialect, parse_arguments
from .reading import Reading

HOW_TO_SHOW_COMMANDS = (
    "Build from a clean tree, and have the build print its commands: VERBOSE=1 for CMake, -Cbuild.verbose=true for "
    "scikit-build-core, -Ccompile-args=-v for meson-python, V=1 for make, and -v for pip"
)

# The name may follow a folder, a cross compiler's prefix, a launcher such as ccache, or a counter such as [1/9].
_COMPILER = re.compile(
    r"""[ \t/\\"'-](?P<name>gcc|g\+\+|cc|c\+\+|clang-cl|(?:amd|arm)?clang(?:\+\+)?|cl|CL|nvcc|nvc(?:\+\+)?|hipcc"""
    r"|emcc|em\+\+|icx-cl|ic[clx]|icp[cx]|dpcpp|mpi(?:cc|cxx|c\+\+|f90|fort)|gfortran|flang(?:-new)?|ifx|ifort|f95)"
    r"""(?:-mp)?(?:-[\d.]+)?(?:-posix|-win32)?(?:\.exe|\.EXE)?["']? +(?=["']?[-/@]|\S+\.\w+(?: |$))"""
)
_DIALECTS: dict[str, Dialect] = {
    "cl": "msvc",
    "CL": "msvc",
    "icl": "clang-cl",
    "clang-cl": "clang-cl",
    "icx-cl": "clang-cl",
}
# If the text before a compiler's name matches this, the line does not run the compiler. It quotes a command, as in
# "error: command 'gcc' failed", or sets a variable, as in "CC=gcc".
_QUOTES_A_COMMAND = re.compile(
    r"(?i)(?<![\w/\\-])(?:error|warning|command|checking|compiler|linker)[: ]|--mode=compile|^-- |=[\"']?\S*$"
)
# cargo -v prints rustc's commands, and setuptools-rust prints cargo's command with its RUSTFLAGS.
_RUST_COMMAND = re.compile(r"\brustc(?:\.exe)?['\"]? (?!--crate-name build_script)|^\s*\[RUSTFLAGS=")
# Only these lines show all of rustc's flags: "Running `rustc --crate-name demo ...`", "[RUSTFLAGS="-C lto"]".
_RUST_FLAGS = re.compile(r"\brustc(?:\.exe)?['\"]? --crate-name (?!build_script)|^\s*\[RUSTFLAGS=")
# Example: "   Compiling pyo3 v0.22.1"
_CARGO_PROGRESS = re.compile(r"\s*(?:Compiling [\w-]+ v\d+\.\d|Finished .{1,80} target\(s\) in )")
_RUST_TARGET_CPU = re.compile(r"target[-_]cpu=([\w-]+)")
# automake's silent rules print a line such as "  CC  src/a.o" in place of a command.
_SILENT_RULE = re.compile(r"\s*(?:CC|CXX|FC|F77) +(?:\S*/)?(?P<object>[^\s/]+\.l?o)")
# ninja and make print a line such as "[1/9] Building C object src/a.c.o" in place of a command, or before it.
_PROGRESS = re.compile(r"\] (?:Building|Compiling) [\w+]+ object (?:\S*[/\\])?(?P<object>\S+)")
# A command's output file, as in " -o build/a.o" or " /Fobuild\a.obj".
_OUTPUT_OBJECT = re.compile(r""" (?:-o |[-/]Fo)["']?(?:\S*[/\\])?(?P<object>[^\s"']+)""")
_NAMES_A_RESPONSE_FILE = re.compile(r"@|-optf|-options-file")
_COMPILES_NOTHING = frozenset(["-E", "-M", "-MM", "-EP", "-fsyntax-only"])
# The files with which CMake, meson, setuptools and pybind11 try out a flag or a function.
_TRIAL_SOURCE = re.compile(
    r"(?:CMakeTmp|CMakeScratch|CompilerId\w+|meson-private)/|(?:^|/)(?:flagcheck|tmp\w{6,8})\.\w+$"
    r"|(?:^/tmp|/Temp|/T)/(?:tmp[\w-]+/)?[^/]+$"
)


@dataclass
class CompileCommand:
    """A line that runs a compiler. `text` is what follows the compiler's name."""

    dialect: Dialect
    text: str
    log_line: int

    @cached_property
    def arguments(self) -> Arguments:
        return parse_arguments(self.text, self.dialect)

    @property
    def compiles_the_project(self) -> bool:
        """Whether it compiles a source file, and does not just link, preprocess or try something out."""
        if not _COMPILES_NOTHING.isdisjoint(self.arguments.flags):
            return False
        return any(not _is_trial_source(source) for source in self.arguments.sources)

    def __str__(self) -> str:
        return f"{', '.join(self.arguments.sources)} (log line {self.log_line})"


@dataclass
class Compilation:
    """What a log shows of compiling.

    Attributes:
        candidates: The lines that run a compiler of C, C++, CUDA or Fortran, whether to compile or to link.
        unexplained_objects: The object files that were built by a command that the log does not show.
        rust_target_cpus: For each log line that gives rustc a `target-cpu`, the value that is in effect.
        hides_rust_flags: Whether cargo ran in some build that does not show what rustc was told.
    """

    candidates: list[CompileCommand] = field(default_factory=list)
    unexplained_objects: list[str] = field(default_factory=list)
    rust_target_cpus: dict[int, str] = field(default_factory=dict)
    hides_rust_flags: bool = False

    def commands(self, containing: re.Pattern[str] | None = None) -> Iterator[CompileCommand]:
        """Yield the commands that compile the project. Those without the given pattern are not even parsed."""
        for command in self.candidates:
            if containing and not containing.search(command.text):
                continue
            if command.compiles_the_project:
                yield command

    def with_response_files(self) -> Iterator[CompileCommand]:
        """Yield the commands that take flags from a file, and that may compile the project."""
        for command in self.candidates:
            if not _NAMES_A_RESPONSE_FILE.search(command.text):
                continue
            arguments = command.arguments
            # A response file (@args.rsp) may hold the source file's name, or all the arguments. So a command that shows
            # no source may still compile one.
            may_compile = not arguments.sources and ("-c" in arguments.flags or not arguments.flags)
            if arguments.response_files and (may_compile or command.compiles_the_project):
                yield command


def compilation_of(log: Reading) -> Compilation:
    """Collect the compile commands of the log's builds. Lines of a build dependency or another step are left out."""
    compilation = Compilation()
    for build in log.builds() or [log]:
        announced_objects, compiled_objects = [], set()
        has_run_cargo = shows_rust_flags = False
        for number, line in _join_continued_lines(build.numbered_lines()):
            has_run_cargo = has_run_cargo or bool(_CARGO_PROGRESS.match(line))
            if "--crate-name" in line or "RUSTFLAGS" in line:
                shows_rust_flags = shows_rust_flags or bool(_RUST_FLAGS.search(line))
            if object_file := _announced_object(line):
                announced_objects.append(object_file)
            elif "cpu=" in line and _RUST_TARGET_CPU.search(line) and _RUST_COMMAND.search(line):
                compilation.rust_target_cpus[number] = _RUST_TARGET_CPU.findall(line)[-1]
            elif _may_have_a_flag(line) and (command := _command_in(line, number)):
                compilation.candidates.append(command)
                if announced_objects and (output := _OUTPUT_OBJECT.search(line)):
                    compiled_objects.add(output["object"])
        compilation.unexplained_objects += [name for name in announced_objects if name not in compiled_objects]
        compilation.hides_rust_flags |= has_run_cargo and not shows_rust_flags
    return compilation


def _is_trial_source(source: str) -> bool:
    """Return whether a source file only tests what the compiler can do, and is not part of the project."""
    source = source.replace("\\", "/")
    return is_configure_test(source) or bool(_TRIAL_SOURCE.search(source))


def _announced_object(line: str) -> str | None:
    """Return the object file that a progress line names, as `[1/9] Building C object a.c.o` does."""
    progress = None
    if " object " in line:
        progress = _PROGRESS.search(line)
    elif line.endswith((".o", ".lo")):
        progress = _SILENT_RULE.fullmatch(line)
    return progress["object"] if progress else None


def _join_continued_lines(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Join the lines that a backslash continues, as make prints them."""
    pending: list[str] = []
    for number, line in lines:
        if line.endswith(" \\"):
            pending.append(line[:-1])
        elif pending:
            yield number - len(pending), "".join([*pending, line])
            pending.clear()
        else:
            yield number, line


def _may_have_a_flag(line: str) -> bool:
    """Return whether a line may be a command with flags. This is cheaper than a search for a compiler's name."""
    has_flag_prefix = " -" in line or " /" in line or ' "-' in line or ' "/' in line or " @" in line
    return has_flag_prefix and not line.lstrip().startswith(("copying ", "-- "))


def _command_in(line: str, number: int) -> CompileCommand | None:
    """Return the compile command that a line runs, or None if it runs none or only quotes one."""
    line = f" {line}"  # The pattern begins with the character before the name, which makes the search faster.
    compiler = _COMPILER.search(line)
    if not compiler:
        return None
    before = line[: compiler.start("name")]
    if _QUOTES_A_COMMAND.search(before[-300:].lstrip()):
        return None
    return CompileCommand(_DIALECTS.get(compiler["name"], "gcc"), line[compiler.end() :], number)
