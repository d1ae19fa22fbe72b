"""Rules on type information that type checkers would not find or could not use (PEP 561)."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis import py_typed
from ..._analysis.code.program import program_of
from ..._analysis.code.stubs import StubFault, Stubs, stubs_of
from ..._analysis.top_level import stray_folders
from ..._edits.wanted_change import SHIP, ship
from ..._finding import Clues, Location, Severity
from ..._wheel.layout import parents
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, about, rule


@rule(
    "py-typed-missing",
    "warning",
    summary="A package lacks py.typed, though the classifier `Typing :: Typed`, its stubs or its source show that it "
    "is typed.",
    cause="py.typed is a data file, so backends that ship only modules leave it out. Type checkers then ignore the "
    "package's annotations.",
    fix="add an empty py.typed to the package, and ship it as package data",
    needs=("METADATA",),
    may_use=("source",),
)
def py_typed_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel, layout = evidence.wheel, evidence.wheel.layout
    above_a_marker: set[str] = set()
    roots_with_stubs = set()
    for path in layout.site:
        if path.endswith("/py.typed"):
            above_a_marker.update(parents(path))
        elif path.endswith(".pyi"):
            roots_with_stubs.add(path.partition("/")[0])
    stub_packages = {root for root in layout.top_level if root.endswith("-stubs")}
    # In a distribution of stubs, the classifier is about the stubs, and not about a helper package beside them.
    has_classifier = "Typing :: Typed" in wheel.metadata.get_all("Classifier") and not stub_packages
    in_source = evidence.source.files_of(wheel) if evidence.source else {}
    roots = (layout.top_level & layout.folders) - stub_packages - set(stray_folders(wheel))
    for root in sorted(roots):
        may_be_typed = has_classifier or in_source or root in roots_with_stubs
        if not may_be_typed or f"{root}-stubs" in layout.folders:
            continue
        for package in py_typed.packages(wheel, root):
            if py_typed.is_marked(wheel, package):
                continue
            marker = f"{package}/py.typed"
            if marker in in_source:
                why = "the source has it"
            elif package in above_a_marker:
                continue  # A subpackage has py.typed, so the rest of the package may be untyped on purpose.
            elif has_classifier and not root.startswith("_"):
                why = "METADATA says 'Typing :: Typed'"
            elif _is_described_by_stubs(wheel, package):
                why = "the package has stubs"
            else:
                continue
            yield Problem(f"{marker} is not shipped, though {why}", (marker,), wanted_change=SHIP)


def _is_described_by_stubs(wheel: WheelFile, package: str) -> bool:
    """Return whether the package has a stub for its __init__, or for all its other modules.

    A stub here and there, for an extension module or from protoc, does not mean that a package is typed.
    """
    site = wheel.layout.site
    if f"{package}/__init__.pyi" in site:
        return True
    if len(wheel.layout.top_level) != 1:
        return False
    expected_stubs = []
    for module in wheel.layout.modules:
        path = module.replace(".", "/")
        if wheel.layout.is_package(module) or "_pb2" in path:
            continue
        if path.startswith(f"{package}/"):
            expected_stubs.append(f"{path}.pyi")
    return bool(expected_stubs) and all(stub in site for stub in expected_stubs)


@rule(
    "stub-package-invalid",
    "warning",
    summary="A `-stubs` package has no .pyi file.",
    cause="Stubs are data files to most backends, so they must be included by name.",
    fix='ship "*.pyi" as package data',
)
def stub_package_invalid(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    for root in sorted(wheel.layout.top_level):
        if root.endswith("-stubs") and not py_typed.has_stubs(wheel, root):
            yield Problem(f"{root} has no .pyi file", (root,), wanted_change=ship(f"{root}/**/*.pyi"))


@rule(
    "stub-broken",
    "warning",
    summary="A .pyi file does not parse, or imports a module of its package that is not shipped as code or as a stub. "
    "Only a note if the package has no py.typed.",
    cause="Stubs are never run, so a generator's bug or a missing .pyi goes unnoticed. Type checkers stop at a syntax "
    "error, and treat names from a missing module as `Any`.",
    fix="correct the stub, or ship what it imports",
)
def stub_broken(evidence: Evidence) -> Iterator[Problem]:
    stubs = stubs_of(program_of(evidence.wheel))
    importers: dict[str, list[StubFault]] = {}
    for fault in stubs.faults():
        if fault.lost:
            importers.setdefault(fault.lost, []).append(fault)
            continue
        place = Location(fault.stub.path, fault.line)
        message, clues = f"{place} does not parse: {fault.reason}", Clues(locations=(place,))
        yield Problem(message, (place.file,), "correct the stub", _severity_of(stubs, [fault]), clues=clues)
    for lost, faults in sorted(importers.items()):
        places = tuple(Location(fault.stub.path, fault.line) for fault in faults)
        stub_paths = {place.file for place in places}
        path = lost.replace(".", "/")
        yield Problem(
            f"{lost} is not in the wheel, but the stub {places[0]} imports it",
            tuple(sorted(stub_paths)),
            'ship "*.pyi" as package data, in subpackages too; if the module is gone on purpose, correct the import',
            _severity_of(stubs, faults),
            subjects=(lost,),
            clues=Clues(absent=(f"{path}.pyi",), locations=places),
        )


def _severity_of(stubs: Stubs, faults: list[StubFault]) -> Severity:
    is_in_typed_package = any(stubs.is_promised(fault.stub) for fault in faults)
    return "warning" if is_in_typed_package else "note"


@rule(
    "extension-without-stub",
    "note",
    summary="A package with py.typed has an extension module with no .pyi file, and the modules that import it have "
    "none either.",
    cause="Type checkers cannot read a compiled module, so they treat its names as `Any`.",
    fix="write a stub beside the extension, and ship it as package data",
)
def extension_without_stub(evidence: Evidence) -> Iterator[Problem]:
    path_by_module = stubs_of(program_of(evidence.wheel)).extensions_without_stub()
    yield from about(path_by_module.values(), "in a typed package, but without a stub", subjects=sorted(path_by_module))
