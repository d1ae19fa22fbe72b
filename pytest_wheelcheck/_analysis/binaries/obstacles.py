"""Finds what stops one extension module from loading on a target, whatever else is installed on the machine."""

from __future__ import annotations

from collections.abc import Iterator

from ..._text import listing
from ..._wheel.binaries import NativeFile
from ..._wheel.wheelfile import WheelFile
from .linking import Linking, linkings_of
from .rejected_files import rejected_files
from .stable_abi import violations
from .targets import NativeTarget


def obstacles_to(wheel: WheelFile, module: NativeFile, target: NativeTarget) -> Iterator[str]:
    """Yield the reasons why a module is certain not to load. Each completes the sentence "the file is ...".

    A predicted failure that may not happen, as when the package's code may preload the library, is left out.
    """
    for linking in linkings_of(wheel):
        if (linking.target.system, linking.target.architecture) == (target.system, target.architecture):
            yield from _obstacles_in(linking, module)


def _obstacles_in(linking: Linking, module: NativeFile) -> Iterator[str]:
    """Yield the reasons why a module is certain not to load on the one system and processor of `linking`."""
    for root, load in linking.loads:
        if root.path != module.path:
            continue
        if module.has_init is False and not linking.has_init_in_a_library(root):
            yield "without an init function for this module name"
        for path in linking.unsigned:
            if path in load.loaded:
                yield "unsigned" if path == module.path else f"linked to {path}, which is unsigned"
    for rejected in rejected_files(linking):
        if rejected.root.path == module.path:
            is_itself = rejected.path == module.path
            yield rejected.reason if is_itself else f"linked to {rejected.path}, which is {rejected.reason}"
    for unreachable in linking.unreachable:
        if unreachable.root.path == module.path and not unreachable.caveat:
            yield f"unable to reach {unreachable.shipped.path}"
    for undefined in linking.undefined:
        if undefined.root.path == module.path and not undefined.caveat:
            yield f"in need of symbols that nothing provides: {listing(undefined.symbols)}"
    for violation in violations(linking):
        if violation.root.path == module.path and violation.absent:
            yield f"in need of a newer stable ABI, for {listing(violation.absent)}"
