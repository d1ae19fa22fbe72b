"""Type information that type checkers would not find (PEP 561)."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis import py_typed
from ..._analysis.top_level import stray_folders
from ..._mending.goal import SHIP, ship
from ..._wheel.layout import parents
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, rule


@rule(
    "py-typed-missing",
    "warning",
    summary="The classifier `Typing :: Typed`, shipped stubs or the source say that a package is typed, "
    "and it has no py.typed.",
    cause="py.typed is a data file, so backends that ship only modules leave it out. Type checkers then ignore the "
    "package's annotations.",
    fix="add an empty py.typed to the package, and ship it as package data",
    needs=("METADATA",),
    may_use=("source",),
)
def py_typed_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    site = wheel.layout.site
    marked = {parent for path in site if path.endswith("/py.typed") for parent in parents(path)}
    roots = {root for root in wheel.layout.top_level & wheel.layout.folders if not root.endswith("-stubs")}
    classified = "Typing :: Typed" in wheel.metadata.get_all("Classifier")
    in_source = evidence.source.files_of(wheel) if evidence.source else {}
    stubbed = {path.partition("/")[0] for path in site if path.endswith(".pyi")}
    # In a distribution of stubs, the classifier speaks of those and not of a helper beside them.
    classified &= not any(root.endswith("-stubs") for root in wheel.layout.top_level)
    for root in sorted(roots - set(stray_folders(wheel))):
        if f"{root}-stubs" in wheel.layout.folders or not (classified or in_source or root in stubbed):
            continue
        for package in py_typed.packages(wheel, root):
            if py_typed.is_marked(wheel, package):
                continue
            marker = f"{package}/py.typed"
            if marker in in_source:
                why = "the source has it"
            elif package in marked:
                continue  # a subpackage is marked, and the rest may be untyped on purpose
            elif classified and not root.startswith("_"):
                why = "METADATA says 'Typing :: Typed'"
            elif _is_described_by_stubs(wheel, package):
                why = "the package has stubs"
            else:
                continue
            yield Problem(f"{marker} is not shipped, though {why}", (marker,), goal=SHIP)


def _is_described_by_stubs(wheel: WheelFile, package: str) -> bool:
    """Many untyped packages have a stub here and there, for an extension or from protoc, and promise nothing by it."""
    site = wheel.layout.site
    if f"{package}/__init__.pyi" in site:
        return True
    paths = (name.replace(".", "/") for name in wheel.layout.modules if not wheel.layout.is_package(name))
    inside = [path for path in paths if path.startswith(f"{package}/") and "_pb2" not in path]
    return len(wheel.layout.top_level) == 1 and bool(inside) and all(f"{path}.pyi" in site for path in inside)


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
            yield Problem(f"{root} has no .pyi file", (root,), goal=ship(f"{root}/**/*.pyi"))
