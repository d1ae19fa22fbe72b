"""Rules on whether the system's loader, and then Python, can load the installed binaries."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from ..._analysis.binaries.targets import oldest_promised
from ..._finding import Clues, Severity
from ..._text import listing
from ..._wheel.layout import module_of
from ..rule import Evidence, Inconclusive, Problem, about, rule
from .binaries import dotted, has_binaries

if TYPE_CHECKING:
    from ..._analysis.binaries.linking import Linking, Undefined, Unreachable
    from ..._analysis.binaries.rejected_files import RejectedFile
    from ..._analysis.binaries.stable_abi import Violation

_Failure = TypeVar("_Failure", "Unreachable", "Undefined")


def _linkings(evidence: Evidence) -> list[Linking]:
    """Return, for each platform in the wheel's tags, an analysis of how the loader would link the wheel's binaries."""
    if not has_binaries(evidence.wheel):
        return []
    from ..._analysis.binaries.linking import linkings_of

    return linkings_of(evidence.wheel)


def _require_symbols(linkings: Iterable[Linking]) -> None:
    """Mark the rule as skipped if a binary's symbol table could not be read.

    A binary that needs no library is statically linked, so it is not expected to have dynamic symbols.
    """
    unread: set[str] = set()
    for linking in linkings:
        for file in linking.loader.installed:
            if file.image.needed and not file.image.symbols:
                unread.add(file.path)
    if unread:
        raise Inconclusive(f"cannot read the symbols of {listing(sorted(unread))}")


def _without_uncertain_repeats(failures: Sequence[_Failure]) -> Iterator[_Failure]:
    """Yield the failures, without an uncertain one that repeats a certain one for the same binary and library.

    A failure is uncertain if it has a `caveat`.
    """
    certain = {(failure.dependent.path, failure.library) for failure in failures if not failure.caveat}
    for failure in failures:
        if not failure.caveat or (failure.dependent.path, failure.library) not in certain:
            yield failure


def _note_if(is_uncertain: object) -> Severity | None:
    """Return "note", or None for the rule's own severity."""
    return "note" if is_uncertain else None


def _in_brackets(caveat: str) -> str:
    return f" ({caveat})" if caveat else ""


@rule(
    "library-unreachable",
    "error",
    summary="A binary needs a library that is in the wheel, but not on the loader's search path. Only a note if the "
    "package may load it another way.",
    cause="The search path points into the build tree, a repair tool rewrote it, or the library was renamed or moved.",
    fix="give the binary a search path relative to itself ($ORIGIN on Linux, @loader_path on macOS; CMake: "
    "INSTALL_RPATH); on Windows, put the DLL beside it or call os.add_dll_directory",
)
def library_unreachable(evidence: Evidence) -> Iterator[Problem]:
    # Libraries in one folder share a finding, since one search path fixes them all.
    groups: dict[tuple[str, str], dict[tuple[str, str], Unreachable]] = {}
    for linking in _linkings(evidence):
        for failure in _without_uncertain_repeats(linking.unreachable):
            group = groups.setdefault((failure.shipped.folder, failure.caveat), {})
            group[failure.dependent.path, failure.library] = failure
    for (_, caveat), group in groups.items():
        dependents, libraries, shipped = set(), set(), set()
        for failure in group.values():
            dependents.add(failure.dependent.path)
            libraries.add(failure.library)
            shipped.add(failure.shipped.path)
        yield from about(
            dependents,
            f"the loader does not find {listing(sorted(shipped), 3)}{_in_brackets(caveat)}, needed by",
            _way_to_reach(group[min(group)]),
            _note_if(caveat),
            clues=Clues(libraries=tuple(sorted(libraries))),
        )


def _way_to_reach(example: Unreachable) -> str:
    """Return the advice that lets the loader find this library, in the terms of its binary format."""
    dependent, library, shipped = example.dependent, example.library, example.shipped
    name = posixpath.basename(library)
    if shipped.binary.format == "pe":
        if posixpath.basename(shipped.path).lower() != name.lower():
            return f"ship {shipped.path} under the name {name}"
        return (
            f"ship {name} in the folder of {example.root.path}, or pass its folder to os.add_dll_directory before "
            "the import; `delvewheel repair` does that"
        )
    if posixpath.basename(shipped.path) != name:
        return f"ship {shipped.path} under the name {name}: a wheel cannot hold the symbolic link that had that name"
    folder = f"/{posixpath.relpath(shipped.folder, dependent.folder)}".removesuffix("/.")
    if shipped.binary.format == "mach-o":
        return f"run `install_name_tool -change {library} @loader_path{folder}/{name}` on {dependent.path}"
    if "/" in library:
        return f"give {name} a soname (-Wl,-soname,{name}), and link {dependent.path} with -Wl,-rpath,'$ORIGIN{folder}'"
    return (
        f"link {dependent.path} with -Wl,-rpath,'$ORIGIN{folder}' (CMake: INSTALL_RPATH), "
        "and see that a repair keeps it"
    )


@rule(
    "binary-unloadable",
    "error",
    summary="An extension module, or a shipped library that it needs, cannot load. The file is empty, text or only "
    "debug data, lacks a symbol version, or is linked in a way that dlopen rejects.",
    cause="A symbolic link, a linker script, a debug file or another build was shipped in place of the library, or it "
    "was built with -pie, -z nodlopen or -ftls-model=initial-exec.",
    fix="ship the library that was linked to, built with -shared and without those flags",
)
def binary_unloadable(evidence: Evidence) -> Iterator[Problem]:
    if not has_binaries(evidence.wheel):
        return
    from ..._analysis.binaries.rejected_files import rejected_files

    first_for_file: dict[str, RejectedFile] = {}
    for linking in _linkings(evidence):
        for rejected in rejected_files(linking):
            first_for_file.setdefault(rejected.path, rejected)
    for path, rejected in first_for_file.items():
        clues = Clues(libraries=(posixpath.basename(path),))
        yield Problem(f"{path} does not load: it is {rejected.reason}", (path,), rejected.fix, clues=clues)


@rule(
    "symbol-undefined",
    "error",
    summary="A binary uses a symbol that neither Python, the wheel nor the platform provides. Only a note if the "
    "package may provide it at run time.",
    cause="A source file or a library was left out of the link, a function was called without being declared, or the "
    "shipped library is not the one that was linked to.",
    fix="add the source file or the library that defines it (for names that start with _Z, link with the C++ "
    "compiler), and compile with -Werror=implicit-function-declaration",
)
def symbol_undefined(evidence: Evidence) -> Iterator[Problem]:
    linkings = _linkings(evidence)
    groups: dict[tuple[str, str], list[Undefined]] = {}
    for linking in linkings:
        for failure in _without_uncertain_repeats(linking.undefined):
            groups.setdefault((failure.library, failure.caveat), []).append(failure)
    for (library, caveat), failures in groups.items():
        paths: set[str] = set()
        symbols: set[str] = set()
        for failure in failures:
            paths.add(failure.dependent.path)
            symbols.update(failure.symbols)
        listed = listing(sorted(symbols))
        if library:
            message = f"the wheel's {posixpath.basename(library)} does not export {listed}"
            hint = "ship the build of the library that was linked to"
        else:
            message, hint = f"nothing provides {listed}", _newer_python_hint(failures)
        yield from about(paths, f"{message}{_in_brackets(caveat)}, needed by", hint, _note_if(caveat))
    _require_symbols(linkings)


def _newer_python_hint(failures: Iterable[Undefined]) -> str:
    """Return a hint if one of the undefined symbols was added in a newer version of Python's C API, or else ""."""
    from ..._analysis.binaries.tables import versions_of

    additions = versions_of("cpython_additions")
    for undefined in failures:
        for name in undefined.symbols:
            if name in additions and name not in versions_of("cpython_removals"):
                return (
                    f"{name} was added in Python {dotted(additions[name])}; guard its use with PY_VERSION_HEX, or "
                    "include pythoncapi_compat.h, and compile with -Werror=implicit-function-declaration"
                )
    return ""


@rule(
    "extension-without-init",
    "error",
    summary="An extension module lacks the PyInit_ function for its name. Only a warning if no module imports it, and "
    "a note if the package may load it by its path.",
    cause="The module was renamed in the build and not in its source, or the function is not exported.",
    fix="give the module one name in the build and in its source (PyInit_NAME, PYBIND11_MODULE, #[pymodule]), and "
    "declare the function with PyMODINIT_FUNC",
)
def extension_without_init(evidence: Evidence) -> Iterator[Problem]:
    linkings = _linkings(evidence)
    by_path = {}  # A file is reported once, even if the wheel has several platforms.
    for linking in linkings:
        for file in linking.without_init:
            by_path[file.path] = (linking, file)
    for path, (linking, file) in by_path.items():
        message = f"exports no PyInit_{module_of(path)}"
        if file.image.symbols and file.image.symbols.other_modules:
            exported = [f"PyInit_{module}" for module in file.image.symbols.other_modules]
            message += f", only {listing(exported)}"
        severity: Severity | None = None
        if not linking.preparation.would_be_imported(file):
            severity = "note" if linking.may_be_loaded_by_path(file) else "warning"
        yield from about([path], message, severity=severity)
    _require_symbols(linkings)


@rule(
    "abi3-violation",
    "warning",
    summary="An abi3 wheel uses a C API function that is not in the stable ABI of its tag's Python version. Only a "
    "note if that Python exports it anyway, or a dependency's library may.",
    cause="Py_LIMITED_API was not defined, or was set to a later version than the tag's.",
    fix="compile every source file with Py_LIMITED_API set to the tag's version (PyO3: the feature abi3-pyXY), or tag "
    "the wheel for the version that it needs",
)
def abi3_violation(evidence: Evidence) -> Iterator[Problem]:
    oldest = oldest_promised(evidence.wheel)
    if oldest is None:
        return
    from ..._analysis.binaries.stable_abi import violations

    linkings = _linkings(evidence)
    paths: set[str] = set()
    outside: set[str] = set()
    added_in: dict[str, tuple[int, ...]] = {}
    is_harmless = True
    for linking in linkings:
        for violation in violations(linking):
            paths.add(violation.user.path)
            outside.update(violation.outside)
            added_in.update(violation.newer)
            if _is_harmful(violation):
                is_harmless = False
    faults = []
    if outside:
        faults.append(f"{listing(sorted(outside))}, outside it")
    if added_in:
        newest_first = sorted(added_in, key=lambda name: (added_in[name], name), reverse=True)
        additions = [f"{name} (added in {dotted(added_in[name])})" for name in newest_first]
        faults.append(listing(additions))
    message = f"tagged for the stable ABI of Python {dotted(oldest)}, but uses {'; and '.join(faults)}"
    yield from about(paths, message, severity=_note_if(is_harmless))
    _require_symbols(linkings)


def _is_harmful(violation: Violation) -> bool:
    """Return whether a violation of the stable ABI can break users.

    It can if the oldest Python that the tag allows does not export one of the symbols. It also can if a symbol is
    outside the stable ABI, unless some other library may be the one that provides it.
    """
    if violation.absent:
        return True
    return bool(violation.outside) and not violation.has_other_sources


@rule(
    "executable-stack",
    "warning",
    summary="A library needs an executable stack, so glibc 2.41 and later refuse to load it. Only a note if it seems "
    "unused.",
    cause="An assembly file has no .note.GNU-stack section, or the code takes the address of a nested function.",
    fix="link with -Wl,-z,noexecstack; for a library that you do not build, run `patchelf --clear-execstack`",
)
def executable_stack(evidence: Evidence) -> Iterator[Problem]:
    is_used = {}
    for linking in _linkings(evidence):
        for path in linking.with_executable_stack:
            is_used[path] = linking.is_used(path)
    yield from _by_use(is_used, "asks for an executable stack, which glibc 2.41 and later refuse")


@rule(
    "binary-unsigned",
    "error",
    summary="A macOS arm64 binary has no code signature, so macOS refuses it. Only a note if it seems unused.",
    cause="A cross linker did not sign it, or a later step removed the signature.",
    fix="run `codesign --force --sign -` on it as the build's last step (on another system: `rcodesign sign`)",
)
def binary_unsigned(evidence: Evidence) -> Iterator[Problem]:
    is_used = {}
    for linking in _linkings(evidence):
        for path in linking.unsigned:
            is_used[path] = linking.is_used(path)
    yield from _by_use(is_used, "has arm64 code without a signature")


def _by_use(is_used: dict[str, bool], message: str) -> Iterator[Problem]:
    """Report the binaries that are known to be loaded at the rule's default severity, and the others as a note."""
    used = {path for path in is_used if is_used[path]}
    yield from about(used, message)
    yield from about(is_used.keys() - used, f"{message} (it may be unused)", severity="note")
