"""Native code against the wheel's tags."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.binaries.abi import abi_mismatches
from ..._analysis.binaries.bundled import library_name, without_licence
from ..._analysis.binaries.libraries import has_repair_hash, missing_libraries
from ..._analysis.binaries.linking import linkings_of
from ..._analysis.binaries.placement import above_floor, foreign_binaries, has_abi_suffix, native_in_pure
from ..._analysis.binaries.roles import is_fixture, is_program_code
from ..._analysis.binaries.symbol_versions import beyond_policy, newest_of_each
from ..._analysis.binaries.targets import NativeTarget, built_for, targets_of
from ..._analysis.compare.manifest import masked_path
from ..._finding import Clues
from ..._text import listing
from ..._wheel.layout import is_named_as_extension
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Inconclusive, Problem, about, divisible, rule

_REPAIR = {
    "elf": "auditwheel repair",
    "mach-o": "delocate-wheel",
    "pe": "delvewheel repair",
    "wasm": "pyodide auditwheel repair",
}


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def has_binaries(wheel: WheelFile) -> bool:
    wheel.require_intact()  # a member that cannot be read may be one
    return bool(wheel.binaries)


@rule(
    "binary-in-pure-wheel",
    "error",
    summary="A wheel for any platform has native code for one, or a program for Windows and for only one other "
    "system. A warning unless the file has an ABI suffix.",
    cause="The binary was added as package data, or built by a step that the backend does not know of.",
    fix="make the backend tag the wheel for its platform (setuptools: declare an Extension, or override "
    "Distribution.has_ext_modules; hatchling: set infer_tag in a build hook), or leave the file out",
)
def binary_in_pure_wheel(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if "pure" not in wheel.platforms or not has_binaries(wheel):
        return
    found = native_in_pure(wheel.binaries)
    systems = listing(sorted(set(map(built_for, found))))
    yield from about(
        (binary.path for binary in found),
        f"tagged for any platform, but has native code for {systems}",
        severity=None if any(map(has_abi_suffix, found)) else "warning",
    )


@rule(
    "binary-wrong-platform",
    "error",
    summary="A binary is for another system or processor than the platform tag's, or its headers are damaged.",
    cause="A cross build used the build machine's compiler, a file was left from an earlier build, or the wheel was "
    "retagged.",
    fix="build each platform in a clean tree, and pass the target to every compiler that the build runs (on macOS: "
    "ARCHFLAGS, CMAKE_OSX_ARCHITECTURES); or tag the wheel for the platform that it is for",
)
def binary_wrong_platform(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    yield from _unreadable(wheel)
    if not has_binaries(wheel):
        return
    targets = targets_of(wheel.tags)
    if not targets and "pure" not in wheel.platforms:
        raise Inconclusive("the tags name no system whose binaries are known")
    groups: dict[str, list[str]] = {}
    seen = set()
    for target in targets:
        for binary in foreign_binaries(wheel.binaries, target):
            if binary.path not in seen:
                seen.add(binary.path)
                half = f", with no {target.architecture} code" if "universal" in target.platform else ""
                message = f"tagged {target.platform}, but built for {built_for(binary)}{half}"
                groups.setdefault(message, []).append(binary.path)
    for message, paths in groups.items():
        yield from about(paths, message)


def _unreadable(wheel: WheelFile) -> Iterator[Problem]:
    is_pure = wheel.platforms <= {"pure"}
    hint = "build it again; check each step that strips, patches or copies it, and that Git LFS files were fetched"
    # binary-in-pure-wheel reports these files, whether or not they are damaged.
    misplaced = {binary.path for binary in native_in_pure(wheel.binaries)} if "pure" in wheel.platforms else set()
    groups: dict[str, list[str]] = {}
    for path, scanned in wheel.scanned.items():
        if binary := scanned.binary:
            if binary.damage and is_program_code(binary) and not (is_fixture(path) or path in misplaced):
                groups.setdefault(f"damaged binary ({binary.damage})", []).append(path)
        elif is_named_as_extension(path) and not (is_pure or scanned.damage or is_fixture(path)):
            groups.setdefault("named as an extension module, but not native code", []).append(path)
    for message, paths in groups.items():
        yield from about(paths, message, hint)


@rule(
    "extension-wrong-abi",
    "error",
    summary="No build of an extension module can be imported by a Python that the tags admit.",
    cause="The build found another Python than the one that it was run for, a file was left from an earlier build, or "
    "the tag claims more than the module was built for.",
    fix="build in a clean tree with the target's own Python (CMake: pass Python_EXECUTABLE); for abi3, compile with "
    "Py_LIMITED_API and mark the extension as limited too; or tag the wheel for the Python that it is for",
)
def extension_wrong_abi(evidence: Evidence) -> Iterator[Problem]:
    if not has_binaries(evidence.wheel):
        return
    groups: dict[str, list[str]] = {}
    for tag, reasons in abi_mismatches(evidence.wheel):
        for path, reason in reasons.items():
            groups.setdefault(f"tagged {tag}, but {reason}", []).append(path)
    for message, paths in groups.items():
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
            paths = sorted(floor_by_path, key=floor_by_path.__getitem__, reverse=True)
            paths += sorted(beyond_policy_paths.difference(floor_by_path))
            yield Problem(f"tagged {platform}, but needs {listing(needs)}", tuple(paths), listed=True)


@rule(
    "library-not-bundled",
    "warning",
    summary="A binary needs a library that is neither in the wheel nor part of the platform. A note if "
    "the package survives the failure to import it, or if a requirement's name suggests that it has the library.",
    cause="The wheel was not repaired, so it works only where the build machine's libraries are installed.",
    fix="bundle the library with auditwheel, delocate or delvewheel, or link it statically",
)
def library_not_bundled(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if not has_binaries(wheel):
        return
    needs: dict[tuple[str, str], set[str]] = {}
    essential = set()
    borrowed: dict[str, dict[str, set[str]]] = {}
    for target in targets_of(wheel.tags):
        for binary, library, lender in missing_libraries(wheel, target):
            if lender:
                borrowed.setdefault(lender, {}).setdefault(library, set()).add(binary.path)
                continue
            needs.setdefault((binary.format, library), set()).add(binary.path)
            is_optional = any(each.is_optional(binary.path) for each in linkings_of(wheel) if each.target == target)
            if has_repair_hash(library) or not is_optional:
                essential.add(library)
    lacking: dict[tuple[str, bool], dict[str, set[str]]] = {}
    for (kind, library), paths in needs.items():
        lacking.setdefault((kind, library not in essential), {})[library] = paths
    for (kind, is_optional), libraries in lacking.items():
        # Each library gets its own finding, unless there are many. Then the likely cause is an unrepaired wheel.
        batches = [[name] for name in sorted(libraries)]
        if len(batches) > 3:
            batches = [sorted(libraries)]
        for names in batches:
            needers = "needed by optional code" if is_optional else "needed by"
            yield from about(
                {path for name in names for path in libraries[name]},
                f"neither the wheel nor the platform provides {listing(names, 50)}, {needers}",
                f"run `{_REPAIR[kind]}` on the wheel, or link statically, unless users are meant to install it",
                severity="note" if is_optional else None,
                subjects=map(masked_path, names),
                clues=Clues(libraries=tuple(names)),
            )
    for lender, libraries in borrowed.items():
        names = sorted(libraries)
        yield from about(
            set().union(*libraries.values()),
            f"neither the wheel nor the platform provides {listing(names)}, which may come with {lender}; needed by",
            "`--run` shows whether the binary loads",
            severity="note",
            subjects=map(masked_path, names),
            clues=Clues(libraries=tuple(names)),
        )


@rule(
    "bundled-license-missing",
    "note",
    summary="A repair tool bundled a library, and no licence file in the wheel names that library.",
    cause="auditwheel, delocate and delvewheel copy a library without its licence. Most licences ask that their text "
    "goes with every copy.",
    fix="add the library's licence to license-files, in a file that has the library's name in its own or in its text",
    needs=("archive", "METADATA"),
)
def bundled_license_missing(evidence: Evidence) -> Iterator[Problem]:
    def describe(paths: list[str]) -> Problem:
        names = listing(sorted(set(map(library_name, paths))), 12)
        return Problem(f"no licence file names these bundled libraries: {names}", tuple(paths))

    if has_binaries(evidence.wheel):
        yield from divisible(without_licence(evidence.wheel), library_name, describe)


@rule(
    "platform-wheel-without-binary",
    "warning",
    summary="The wheel has an ABI tag and no native code.",
    cause="An optional extension failed to compile and the build went on, or the built file was not collected.",
    fix="look for the compiler's error in the build log, and make the extension required in release builds; if the "
    "wheel is meant to be pure, tag it py3-none-any",
)
def platform_wheel_without_binary(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    abis = sorted({tag.abi for tag in wheel.tags if tag.platform != "any"} - {"none"})
    if not abis:
        return
    if any(is_program_code(binary) or is_fixture(binary.path) for binary in wheel.binaries):
        return
    if any(map(is_named_as_extension, wheel.archive.files)):  # binary-wrong-platform reports it as unreadable.
        return
    wheel.require_intact()
    site = wheel.layout.site
    sources = [path for path in site if path.endswith((".pyx", ".c", ".cpp"))]
    sources += [path for path in site if path.endswith(".pyi") and path.removesuffix("i") not in site]
    clue = f"; it does have {listing(sorted(sources), 3)}" if sources else ""
    yield Problem(f"tagged {'.'.join(abis)} for one platform, but has no extension module or other native code{clue}")


@rule(
    "debug-symbols",
    "warning",
    summary="A binary has debug symbols.",
    cause="It was compiled with -g, which Python's own flags often include, and not stripped.",
    fix="strip it: link with -Wl,-S, or run `auditwheel repair --strip`",
    group="optional",
)
def debug_symbols(evidence: Evidence) -> Iterator[Problem]:
    yield from about((binary.path for binary in evidence.wheel.binaries if binary.has_debug_symbols), "not stripped")
    evidence.wheel.require_intact()
