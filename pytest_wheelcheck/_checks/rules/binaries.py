"""Rules that check native code against the wheel's tags."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.binaries.bundled import has_repair_hash, library_name, without_licence
from ..._analysis.binaries.placement import above_floor, foreign_binaries, has_abi_suffix, native_in_pure
from ..._analysis.binaries.roles import is_fixture, is_program_code
from ..._analysis.binaries.targets import NativeTarget, built_for, targets_of
from ..._analysis.compare.manifest import masked_path
from ..._finding import Clues, Severity
from ..._text import listing
from ..._wheel.layout import is_named_as_extension
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Inconclusive, Problem, about, about_items, rule

# This maps the name of each library to the paths of the binaries that need it.
_Needers = dict[str, set[str]]

_REPAIR_COMMANDS = {
    "elf": "auditwheel repair",
    "mach-o": "delocate-wheel",
    "pe": "delvewheel repair",
    "wasm": "pyodide auditwheel repair",
}


def dotted(version: tuple[int, ...]) -> str:
    """Return a version as text: '2.17' for (2, 17)."""
    return ".".join(map(str, version))


def has_binaries(wheel: WheelFile) -> bool:
    wheel.require_intact()  # A member that cannot be read may be a binary.
    return bool(wheel.binaries)


@rule(
    "binary-in-pure-wheel",
    "error",
    summary="A wheel tagged `any` has native code for only one platform, or a program built only for Windows and one "
    "other system. Only a warning unless the file has an ABI suffix such as `.abi3.so`.",
    cause="The binary was added as package data, or built by a step that the backend does not know of.",
    fix="make the backend tag the wheel for its platform (setuptools: declare an Extension, or override "
    "Distribution.has_ext_modules; hatchling: set infer_tag in a build hook), or leave the file out",
)
def binary_in_pure_wheel(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if "pure" not in wheel.platforms or not has_binaries(wheel):
        return
    binaries = native_in_pure(wheel.binaries)
    paths = [binary.path for binary in binaries]
    systems = {built_for(binary) for binary in binaries}
    has_extension_module = any(has_abi_suffix(binary) for binary in binaries)
    message = f"tagged for any platform, but has native code for {listing(sorted(systems))}"
    yield from about(paths, message, severity=None if has_extension_module else "warning")


@rule(
    "binary-wrong-platform",
    "error",
    summary="A binary's system or processor does not match the platform tag, or its headers are damaged.",
    cause="A cross build used the build machine's compiler, a file was left from an earlier build, or the wheel was "
    "retagged.",
    fix="build each platform in a clean tree, and pass the target to every compiler that the build runs (on macOS: "
    "ARCHFLAGS, CMAKE_OSX_ARCHITECTURES); or tag the wheel for the platform that it is for",
)
def binary_wrong_platform(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    yield from _unreadable_binaries(wheel)
    if not has_binaries(wheel):
        return
    targets = targets_of(wheel.tags)
    if not targets and "pure" not in wheel.platforms:
        raise Inconclusive("the tags name no system whose binaries are known")
    paths_by_message: dict[str, list[str]] = {}
    seen = set()
    for target in targets:
        for binary in foreign_binaries(wheel.binaries, target):
            if binary.path in seen:
                continue
            seen.add(binary.path)
            message = f"tagged {target.platform}, but built for {built_for(binary)}"
            if "universal" in target.platform:
                message += f", with no {target.architecture} code"
            paths_by_message.setdefault(message, []).append(binary.path)
    for message, paths in paths_by_message.items():
        yield from about(paths, message)


def _unreadable_binaries(wheel: WheelFile) -> Iterator[Problem]:
    """Yield problems for damaged binaries, and for files that are extension modules only by name."""
    is_pure = wheel.platforms <= {"pure"}
    hint = "build it again; check each step that strips, patches or copies it, and that Git LFS files were fetched"
    misplaced: set[str] = set()
    if "pure" in wheel.platforms:
        # binary-in-pure-wheel reports these files, whether or not they are damaged.
        misplaced = {binary.path for binary in native_in_pure(wheel.binaries)}
    paths_by_message: dict[str, list[str]] = {}
    for path, scanned in wheel.scanned.items():
        if binary := scanned.binary:
            is_damaged_code = binary.damage and is_program_code(binary)
            if is_damaged_code and not is_fixture(path) and path not in misplaced:
                paths_by_message.setdefault(f"damaged binary ({binary.damage})", []).append(path)
        elif is_named_as_extension(path):
            if is_pure or scanned.damage or is_fixture(path):
                continue
            paths_by_message.setdefault("named as an extension module, but not native code", []).append(path)
    for message, paths in paths_by_message.items():
        yield from about(paths, message, hint)


@rule(
    "extension-wrong-abi",
    "error",
    summary="An extension module cannot be imported by a Python that the wheel is tagged for.",
    cause="The build picked up the wrong Python, a file was left from an earlier build, or the tag is too broad.",
    fix="build in a clean tree with the target's own Python (CMake: pass Python_EXECUTABLE); for abi3, compile with "
    "Py_LIMITED_API and mark the extension as limited too; or tag the wheel for the Python that it is for",
)
def extension_wrong_abi(evidence: Evidence) -> Iterator[Problem]:
    if not has_binaries(evidence.wheel):
        return
    from ..._analysis.binaries.abi import abi_mismatches

    paths_by_message: dict[str, list[str]] = {}
    for tag, reasons in abi_mismatches(evidence.wheel):
        for path, reason in reasons.items():
            paths_by_message.setdefault(f"tagged {tag}, but {reason}", []).append(path)
    for message, paths in paths_by_message.items():
        yield from about(paths, message)


@rule(
    "platform-floor-too-low",
    "warning",
    summary="A binary needs a newer glibc, C++ runtime, macOS or iOS than the platform tag promises.",
    cause="The tag was set by hand, or a bundled library was built for the build machine's own system.",
    fix="build everything for the tag's version (in its manylinux image, or with MACOSX_DEPLOYMENT_TARGET), or raise "
    "the tag (for macOS 11 and later, to a whole version such as 14_0); auditwheel and delocate work out the right one",
)
def platform_floor_too_low(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if not has_binaries(wheel):
        return
    from ..._analysis.binaries.symbol_versions import beyond_policy, newest_of_each

    targets_by_platform: dict[str, list[NativeTarget]] = {}
    for target in targets_of(wheel.tags):
        targets_by_platform.setdefault(target.platform, []).append(target)
    for platform, targets in targets_by_platform.items():
        floor_by_path: dict[str, tuple[int, ...]] = {}
        symbol_versions: set[str] = set()
        beyond_policy_paths = set()
        for target in targets:
            for binary, floor in above_floor(wheel.binaries, target):
                floor_by_path[binary.path] = max(floor, floor_by_path.get(binary.path, ()))
            for binary, symbol_version in beyond_policy(wheel.binaries, target):
                symbol_versions.add(symbol_version)
                beyond_policy_paths.add(binary.path)
        needs = newest_of_each(symbol_versions)
        if floor_by_path:
            system = {"manylinux": "glibc", "macosx": "macOS"}.get(targets[0].system, "iOS")
            needs.insert(0, f"{system} {dotted(max(floor_by_path.values()))}")
        if needs:
            # The binary that needs the newest system comes first.
            paths = sorted(floor_by_path, key=lambda path: floor_by_path[path], reverse=True)
            paths += sorted(beyond_policy_paths.difference(floor_by_path))
            yield Problem(f"tagged {platform}, but needs {listing(needs)}", tuple(paths), listed=True)


@rule(
    "library-not-bundled",
    "warning",
    summary="A binary needs a library that neither the wheel nor the platform provides. Only a note if the package "
    "works without that binary, or a dependency's name suggests that it has the library.",
    cause="No tool such as auditwheel repaired the wheel, so it relies on the build machine's libraries.",
    fix="bundle the library with auditwheel, delocate or delvewheel, or link it statically",
)
def library_not_bundled(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if not has_binaries(wheel):
        return
    from ..._analysis.binaries.libraries import missing_libraries

    needers: dict[tuple[str, str], set[str]] = {}  # The key is the binaries' format and the library that they need.
    essential = set()
    by_requirement: dict[str, _Needers] = {}
    for target in targets_of(wheel.tags):
        for binary, library, requirement in missing_libraries(wheel, target):
            if requirement:  # This requirement's name suggests that it provides the library.
                by_requirement.setdefault(requirement, {}).setdefault(library, set()).add(binary.path)
                continue
            needers.setdefault((binary.format, library), set()).add(binary.path)
            if has_repair_hash(library) or not _is_optional_binary(wheel, target, binary.path):
                essential.add(library)

    groups: dict[tuple[str, bool], _Needers] = {}
    for (binary_format, library), paths in needers.items():
        is_optional = library not in essential
        groups.setdefault((binary_format, is_optional), {})[library] = paths
    for (binary_format, is_optional), libraries in groups.items():
        yield from _unbundled_libraries(libraries, binary_format, is_optional=is_optional)

    for requirement, libraries in by_requirement.items():
        names = sorted(libraries)
        message = f"neither the wheel nor the platform provides {listing(names)}, which may come with {requirement}"
        hint = "`--run` shows whether the binary loads"
        yield from _about_libraries(names, libraries, f"{message}; needed by", hint, "note")


def _is_optional_binary(wheel: WheelFile, target: NativeTarget, path: str) -> bool:
    """Return whether the package still works on this target if the binary at `path` does not load."""
    from ..._analysis.binaries.linking import linkings_of

    return any(linking.is_optional(path) for linking in linkings_of(wheel) if linking.target == target)


def _unbundled_libraries(libraries: _Needers, binary_format: str, *, is_optional: bool) -> Iterator[Problem]:
    """Yield a problem for each library, or one for them all if there are many, as in a wheel that was not repaired."""
    batches = [[name] for name in sorted(libraries)]
    if len(batches) > 3:
        batches = [sorted(libraries)]
    needed_by = "needed by optional code" if is_optional else "needed by"
    repair = _REPAIR_COMMANDS[binary_format]
    hint = f"run `{repair}` on the wheel, or link statically, unless users are meant to install it"
    for names in batches:
        message = f"neither the wheel nor the platform provides {listing(names, 50)}, {needed_by}"
        yield from _about_libraries(names, libraries, message, hint, "note" if is_optional else None)


def _about_libraries(
    names: list[str], needers: _Needers, message: str, hint: str, severity: Severity | None
) -> Iterator[Problem]:
    """Yield one problem about the binaries that need these libraries. The user accepts it by the libraries' names."""
    paths: set[str] = set()
    for name in names:
        paths |= needers[name]
    subjects = [masked_path(name) for name in names]
    yield from about(paths, message, hint, severity, subjects=subjects, clues=Clues(libraries=tuple(names)))


@rule(
    "bundled-license-missing",
    "note",
    summary="No licence file mentions a library that a repair tool bundled.",
    cause="auditwheel, delocate and delvewheel copy a library without its licence, which most licences require with "
    "every copy.",
    fix="add the library's licence to license-files, in a file that has the library's name in its own or in its text",
    needs=("archive", "METADATA"),
)
def bundled_license_missing(evidence: Evidence) -> Iterator[Problem]:
    def describe(paths: list[str]) -> Problem:
        names = {library_name(path) for path in paths}
        return Problem(f"no licence file names these bundled libraries: {listing(sorted(names), 12)}", tuple(paths))

    if has_binaries(evidence.wheel):
        yield from about_items(without_licence(evidence.wheel), library_name, describe)


@rule(
    "platform-wheel-without-binary",
    "warning",
    summary="The wheel has an ABI tag and no native code.",
    cause="An optional extension failed to compile, or the compiled file was not packaged.",
    fix="look for the compiler's error in the build log, and make the extension required in release builds; if the "
    "wheel is meant to be pure, tag it py3-none-any",
)
def platform_wheel_without_binary(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    abis = {tag.abi for tag in wheel.tags if tag.platform != "any"}
    abis.discard("none")
    if not abis:
        return
    for binary in wheel.binaries:
        if is_program_code(binary) or is_fixture(binary.path):
            return
    if any(map(is_named_as_extension, wheel.archive.files)):
        return  # binary-wrong-platform reports that such a file is not native code.
    wheel.require_intact()
    message = f"tagged {'.'.join(sorted(abis))} for one platform, but has no extension module or other native code"
    if traces := _traces_of_extensions(wheel):
        message += f"; it does have {listing(traces, 3)}"
    yield Problem(message)


def _traces_of_extensions(wheel: WheelFile) -> list[str]:
    """Return the files that suggest a lost extension module: C or Cython sources, and stubs without a .py file."""
    site = wheel.layout.site
    traces = []
    for path in site:
        is_lone_stub = path.endswith(".pyi") and path.removesuffix("i") not in site
        if is_lone_stub or path.endswith((".pyx", ".c", ".cpp")):
            traces.append(path)
    return sorted(traces)


@rule(
    "debug-symbols",
    "warning",
    summary="A binary has debug symbols.",
    cause="It was compiled with -g, which Python's own flags often include, and not stripped.",
    fix="strip it: link with -Wl,-S, or run `auditwheel repair --strip`",
    group="optional",
)
def debug_symbols(evidence: Evidence) -> Iterator[Problem]:
    paths = [binary.path for binary in evidence.wheel.binaries if binary.has_debug_symbols]
    yield from about(paths, "not stripped")
    evidence.wheel.require_intact()
