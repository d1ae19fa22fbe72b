"""What to do about well-known errors."""

from __future__ import annotations

import re
import sys

_COMPILER = r"(?:[^\s']*[/\\-])?(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?|gfortran|cl)(?:-[\d.]+)?(?:\.exe)?"
_NOT_FOUND = r"(?:No such file|not found|[Cc]ommand not found|None|The system cannot find)"
_TOOLS = (
    r"(?:cmake|ninja|g?make|meson|scons|bazel|git|swig|pkg-config|protoc|auto\w+|libtool\w*|patch(?:elf)?|bison|flex"
    r"|m4|[ny]asm|perl|node|npm|yarn|go|javac?|cargo|rustc|cython|ar|(?:ba)?sh|curl|wget|ps|which|tar|unzip)"
)
# Examples: "bash: line 3: ", "/bin/sh: 1: "
_SHELL_PREFIX = r"\b(?:ba|da|z)?sh: (?:line \d+: |\d+: )?"
_ONLY_ON_UNIX = r"fcntl|grp|pwd|resource|termios"
_OPTIONAL_IN_PYTHON = r"_(?:bz2|ctypes|curses|lzma|sqlite3|ssl|tkinter)|zlib"
# These are the standard modules that every installation has. Debian packages ensurepip, venv and tkinter separately,
# and a missing `test` is more likely the project's own package.
_ALWAYS_IN_PYTHON = "|".join(sorted(sys.stdlib_module_names - {"ensurepip", "venv", "tkinter", "test"}))

# Errors about names that a release of Python removed or changed, in its standard library or its C API.
_REMOVED_FROM_PYTHON = (
    r"No module named '?(?:(?:numpy\.)?distutils|imp|lib2to3|pipes|cgi|asyncore|asynchat|smtpd|crypt|imghdr"
    r"|audioop|telnetlib)\b"
    r"|ImpImporter|SafeConfigParser|'getargspec'"
    r"|(?:longintrepr|pystrhex)\.h|[ '\"](?:code|eval|pytime)\.h\W.*(?:No such file|not found)"
    r"|\bob_digit\b|\bcurexc_\w+"
    r"|\b(?:_Py[A-Z]\w+|PyUnicode_(?:GET_SIZE|AS_UNICODE|FromUnicode)|PyEval_CallObject)\b.*(?:arguments|declared)"
    r"|(?:arguments to|declaration of|undeclared) function\W+(?:\w+ )?"
    r"(?:_Py[A-Z]|PyCode_New|PyUnicode_(?:GET_SIZE|AS_UNI))"
    r"|(?:PyThreadState|struct _ts|PyFrameObject|struct _frame|PyCodeObject)\b.*no member|incomplete type\w*\W+PyFrame"
    r"|no member named .* in .(?:struct )?_ts|is not a member of '(?:_ts|_frame|PyCodeObject)'"
    r"|newer than PyO3's maximum|Cannot install on Python version"
    r"|cannot import name '\w+' from 'collections'|module 'collections' has no attribute"
    r"|Missing parentheses in call to|name '(?:execfile|file|unicode|basestring|xrange)' is not defined"
)

SDIST_MAY_LACK_IT = "if the file is in the checkout, the sdist that the wheel is built from may lack it"

# The first pattern that matches an error's message gives the hint. The group that matched, if any, fills its {}.
_HINTS = [
    (
        _REMOVED_FROM_PYTHON,
        "the package is probably too old for this Python; use a newer release of it or an older Python. If its C was "
        "generated, generate it with a newer Cython",
    ),
    (
        r"requires a different Python|does not support (?:Windows|macOS|Python)"
        r"|No module named '(?:msvcrt|winreg|_winapi)'",
        "the package does not support this Python or system; use a release that does",
    ),
    (
        rf"No module named '(?:{_ONLY_ON_UNIX})'|module 'os' has no attribute '(?:uname|fork|gete?uid)'",
        "the build script uses a part of Python that Windows lacks; use a release that supports Windows, or WSL",
    ),
    (
        rf"No module named '({_OPTIONAL_IN_PYTHON})'",
        "this Python was built without {}; use another, or install that library's development package and rebuild it",
    ),
    (
        rf"No module named '(?:{_ALWAYS_IN_PYTHON})'|init_fs_encoding",
        "this Python cannot find its standard library, or is too old for the package; check its version, PYTHONHOME "
        "and PYTHONPATH, and make the virtual environment anew",
    ),
    (r"build_meta\S* has no attribute 'build_editable'", "an editable install needs setuptools 64 or later"),
    (
        r"use_2to3 is invalid|\bcython_sources\b|undeclared name not builtin: long\b|Invalid dash-separated key"
        r"|module '(?:setuptools|distutils)[\w.]*' has no attribute"
        r"|cannot import name '\w+' from 'setuptools",
        "the package is probably too old for the newest build tools; use a newer release of it, or constrain "
        "setuptools or Cython to an older one",
    ),
    (
        r"Python\.h\W.*(?:No such file|not found)|Cannot compile `Python\.h`",
        "Python's own headers are missing; install its development package (python3-dev or python3-devel)",
    ),
    (
        r"['\"](?:io|basetsd|windows|corecrt)\.h['\"]: No such|Cannot run 'rc\.exe'|'kernel32\.lib'",
        "the Windows SDK is missing; add it in the Visual Studio Installer",
    ),
    (
        r"invalid active developer path|No developer tools were found|SDK .* cannot be located"
        r"|no such sysroot directory|Xcode license",
        "Apple's developer tools or SDK are missing; run `xcode-select --install`, and check SDKROOT",
    ),
    (
        rf"CUDA_HOME|nvcc\W+(?:was |failed: )?{_NOT_FOUND}|No such file or directory: '\S*nvcc'|Failed to find nvcc"
        r"|No CUDA toolset",
        "the CUDA toolkit is missing; install it, and name its folder in CUDA_HOME",
    ),
    (
        r"detected CUDA version .* mismatches",
        "install the CUDA toolkit that PyTorch was built with and name it in CUDA_HOME, or a PyTorch for this toolkit",
    ),
    (r"\bpg_config\b", "pg_config is missing; install PostgreSQL's development package (libpq-dev or libpq-devel)"),
    (
        r"\b(?:mysql|mariadb)_config\b|MYSQLCLIENT_CFLAGS",
        "MySQL's client library is missing; install its development package (default-libmysqlclient-dev or "
        "mariadb-devel)",
    ),
    (
        rf"(?<![\w-])(?!pkg-)(\w+[-_]config)\W+(?:(?:executable |failed: )?{_NOT_FOUND}|failed executing)"
        r"|(?:No such file or directory: '|Unable to run \"|not run )(?!pkg-)(\w+[-_]config)\b",
        "{} is missing; install the development package of its library, or add its folder to PATH",
    ),
    (
        r"([^\s'\"]+\.(?:h|hh|hpp|hxx|cuh|inc))['\"]?(?:: No such file| file not found)"
        r"|open source file \"([^\"]+)\"",
        "the header {} is missing; install the development package that has it, or add its folder to the include "
        "path. If it is the project's own, check that the sdist ships it",
    ),
    (
        r"(?:cannot find|unable to find library|library not found for) -l([^\s:]+)|library '([^']+)' not found"
        r"|cannot open (?:input )?file '([^']+\.lib)'",
        "the library {} is missing; install its development package, or add its folder to the linker's search path",
    ),
    (
        r"headers or library files could not be found for (\w+)",
        "the library {} is missing; install its development package",
    ),
    (
        r"\bu?int\d+_t\W+(?:was not declared|does not name a type|has not been declared)",
        "the source lacks `#include <cstdint>`, which newer compilers need; add it, or set CXXFLAGS='-include cstdint'",
    ),
    (
        r"unrecognized command.line option \W(-[\w=+,.-]+)|unknown argument:? '(-[^']+)'",
        "the compiler does not know {}; take it out of the flags, or name a compiler that does in CC and CXX",
    ),
    (
        r"undefined reference to|unresolved external symbol|[Uu]ndefined symbol",
        "no linked object or library defines this symbol; add the source file or the library that does",
    ),
    (
        r"Microsoft Visual C\+\+ [\d.]+ (?:or greater )?is required|vcvarsall|vswhere|'nmake'|`link\.exe` not found"
        r"|Unable to find a compatible Visual Studio|Unknown compiler.*\['cl'\]",
        "install Microsoft's C++ Build Tools",
    ),
    (
        rf"'{_COMPILER}'(?: failed)?: {_NOT_FOUND}|No such file or directory: '{_COMPILER}'|Unknown compiler"
        rf"|: {_COMPILER}: {_NOT_FOUND}|CMAKE_\w+_COMPILER\b.*(?:not set|could be found|not found|not a full path)"
        r"|Could not find (?:the )?compiler|linker `\S+` not found|no acceptable C compiler|execute\W+cc1"
        r"|[Ff]ailed to find tool|need a C compiler",
        "the compiler is missing; install it, or name one that is installed in CC, CXX or FC",
    ),
    (r"[Cc]an't find Rust compiler|Cargo, the Rust package manager|cargo in your PATH", "install Rust and cargo"),
    (
        r"version of Cargo is older than|feature `edition\d+` is required|requires rustc \d|lock file version \d+ req",
        "this Rust is too old for the package; run `rustup update`, or install a newer one",
    ),
    (
        r"Running '[^']*[/\\](ninja|g?make)(?:\.exe)?' '--version' failed with: [Nn]o such file",
        "CMake has cached the path of a {} that was deleted, as after an isolated build; delete the build folder",
    ),
    (
        r"\b(yum|dnf|apt-get|apt|apk): (?:command )?not found",
        "this system has no {}; use its own package manager. Most manylinux images have yum, and musllinux has apk",
    ),
    (
        r"No package (\S+) available|Unable to (?:find a match:|locate package) (\S+)|(\S+) \(no such package\)",
        "the system's repositories have no {}; check its name for this distribution, and refresh or add a repository",
    ),
    (r"exec format error", "the program is for another processor; build on that one, or set up QEMU for docker"),
    (rf"{_SHELL_PREFIX}(\S+): Permission denied", "{} is probably not executable; run it with `sh`, or `chmod +x` it"),
    (
        r"[Cc]ommand '([^']+)' failed: (?:No such file|None)|unable to execute '?([^\s']+?)'?: No such file"
        rf"|([^\s:]+): (?:[Cc]ommand )?not found$|No such file or directory: '({_TOOLS})'|^({_TOOLS}): No such file"
        r"|'([^']+)' is not recognized as an internal|Program '([^']+)' not found|(CMake) must be installed"
        rf"|build program corresponding to \"([^\"]+)\"|(?:Could not|Cannot) find ((?i:{_TOOLS})) (?:with )?(?:ver|exe)"
        r"|(Pkg-config) (?:binary )?for machine .* not found"
        rf"|{_SHELL_PREFIX}(\S+): No such file|(Git) executable not found|install (pkg-config) on",
        "the program {} is missing; install it, or add its folder to PATH",
    ),
    (
        r"\[WinError 2\] [^:]*$",  # Without a file name, this error means that a program could not be started.
        "a program that the build runs is probably missing; install it, or add its folder to PATH",
    ),
    (r"required `project\.version` field", "give `version` in [project], or list it in `dynamic`"),
    (r"TOMLDecodeError|TOML parse error", "a TOML file, probably pyproject.toml, is not valid at that line"),
    (r"invalid command 'bdist_wheel'", "install wheel, or setuptools 70.1 or later"),
    (
        r"satisfies the requirement (\S+)|requirements are unsatisfiable|conflicting dependencies"
        r"|\[RequirementInformation\(",
        "a build requirement cannot be installed; check its name and version in [build-system] requires, any "
        "constraints, and that the index has it for this Python",
    ),
    (
        r"No module named '?pkg_resources",
        "newer setuptools has no pkg_resources; stop importing it, or build with the constraint setuptools<81",
    ),
    (
        r"^No module named (build|cibuildwheel|maturin|poetry|hatch|flit|pdm)$",  # as `python -m build` says it
        "the front end is not installed; run `python -m pip install {}` first",
    ),
    (
        r"No module named '?([\w.]+)|Cannot import '([\w.]+)'|Backend '([\w.:]+)' is not available",
        "the build imports {}; add the project that provides it to [build-system] requires, or if it is the project's"
        " own, check that the sdist ships it. For another's package, install it first and build without isolation",
    ),
    (
        r"Multiple top-level (?:packages|modules) discovered",
        "name what to ship under [tool.setuptools] in `packages` or `py-modules`, or move it into src/",
    ),
    (
        r"Unable to determine which files to ship",
        "no folder has the project's name; list its packages in [tool.hatch.build.targets.wheel] `packages`",
    ),
    (
        r"Expected a Python module at",
        "put the package there, or set `module-name` and `module-root` in [tool.uv.build-backend]",
    ),
    (
        r"required library \"([^\"]+)\" could not be located",
        "auditwheel cannot find {}; add its folder to LD_LIBRARY_PATH for the repair, or to the extension's RPATH if "
        "the wheel has it",
    ),
    (
        r"(\S+\.dylib) not found",
        "delocate cannot find {}; add its folder to the extension's RPATH, or set DYLD_LIBRARY_PATH in the repair "
        "command itself",
    ),
    (
        r"Unable to find library: (\S+\.dll)",
        "delvewheel cannot find {}; name its folder with --add-path, or pass --ignore-existing if the wheel has it",
    ),
    (
        r"do not satisfy target MacOS.*?has a minimum target of (\d+(?:\.\d+)*)",
        "a library needs a newer macOS than the wheel's tag; set MACOSX_DEPLOYMENT_TARGET={}, or build the library "
        "for the older one",
    ),
    (
        r"binary with the required architecture|Some missing architectures",
        "a binary was built for another processor; pass ARCHFLAGS on to the compiler, or build on that processor",
    ),
    (
        r"too-recent versioned symbols",
        "build in the manylinux image of that platform tag, or repair to a newer tag with --plat",
    ),
    (
        r"pure Python wheel was generated",
        "the wheel has no extension; if it needs none, build it once with `python -m build` in place of cibuildwheel",
    ),
    (r"No build identifiers selected", "check cibuildwheel's `build`, `skip` and `archs`, and `requires-python`"),
    (r"timestamps before 1980", "set SOURCE_DATE_EPOCH to 315532800 or later, or touch the files that are older"),
    (r"(?:Missing|Unmet) dependencies", "install these build requirements, or build with isolation"),
    (
        r"Could NOT find (\w+)|configuration file provided by \"([^\"]+)\"|Dependency \"([^\"]+)\" not found"
        r"|Could not find directory of (\w+) installation|Package '?([^\s']+)'? was not found in the pkg-config",
        "install {} with its development files, or point CMAKE_PREFIX_PATH or PKG_CONFIG_PATH at it",
    ),
    (
        r"Compatibility with CMake < [\d.]+ has been removed",
        "the project is too old for this CMake; raise its cmake_minimum_required, or set "
        "CMAKE_POLICY_VERSION_MINIMUM=3.5",
    ),
    (
        r"unable to detect version",
        "the version comes from git; build from a clone with its tags or from the sdist, or set "
        "SETUPTOOLS_SCM_PRETEND_VERSION",
    ),
    (
        r"(?:could not create|No such file or directory:) 'build\\+bdist\.win",
        "the path is probably over Windows' limit of 260 characters; enable long paths, or build in a shorter one",
    ),
    (
        r"failed to execute (?:command|process).*No such file",
        "a program that the build runs is missing; install it, or add its folder to PATH",
    ),
    (
        r"(?<!^)No such file or directory|does not exist|Cannot find source file|doesn't match any files"
        r"|Forced include not found",
        SDIST_MAY_LACK_IT,
    ),
    (r"Killed signal|out of memory|[Cc]annot allocate memory", "the machine ran out of memory; run fewer jobs at once"),
    (r"^Killed\b", "the system killed a program, most often for lack of memory; run fewer jobs at once"),
]


def hint_for_message(message: str) -> str | None:
    """Return the advice for an error's message, or None if the message is not a well-known one."""
    for pattern, hint in _HINTS:
        if match := re.search(pattern, message):
            return hint.format(match[match.lastindex or 0])
    return None


def hint_for_failed_test(message: str) -> str | None:
    """Return the advice for an error in the tests of a built wheel. Advice on building does not apply there."""
    if match := re.search(r"No module named '?([\w.]+)", message):
        return (
            f"the tests import {match[1]}; if it is the project's own, the wheel lacks it or the source tree hides the "
            "installed package. Otherwise add it to the dependencies or to cibuildwheel's test-requires"
        )
    if match := re.search(r"([^\s:]+): (?:command )?not found$", message):
        return f"the program {match[1]} is missing; add it to cibuildwheel's test-requires"
    return None
