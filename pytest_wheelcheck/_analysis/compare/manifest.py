"""A wheel reduced to what should stay the same from one version, Python or platform to the next."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ... import _globs
from ..._text import redact
from ..._wheel.layout import is_extension
from ..._wheel.metadata import SCRIPT_GROUPS, extras_of
from ..._wheel.wheelfile import WheelFile
from . import file_roles


class Item(NamedTuple):
    """One piece of metadata. `kind` and `text` make its line in a snapshot, so their spelling is a stored format."""

    kind: str
    text: str
    name: str
    extra: str = ""
    path: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.text}"


class Manifest(NamedTuple):
    """`files` maps each masked path to the archive path behind it. Of dist-info, only licences count, as items."""

    files: dict[str, str]
    items: frozenset[Item]


class Ignores:
    """The `ignore_files` and `ignore_metadata` of a comparison."""

    def __init__(self, files: Iterable[str] = (), metadata: Iterable[str] = ()) -> None:
        # Masked paths have the placeholders themselves, and a glob reads '{x}' without a comma as plain text.
        self.file = _globs.any_of(files)
        self._names = frozenset(map(canonicalize_name, metadata))

    def item(self, item: Item) -> bool:
        if item.path and (self.file(item.path) or self.file(re.sub(r"^[^/]+", "{dist_info}", item.path))):
            return True
        return not self._names.isdisjoint(map(canonicalize_name, (item.name, item.extra)))

    def apply(self, manifest: Manifest) -> Manifest:
        files = {key: name for key, name in manifest.files.items() if not (self.file(key) or self.file(name))}
        return Manifest(files, frozenset(item for item in manifest.items if not self.item(item)))


_MANIFESTS: WeakKeyDictionary[WheelFile, Manifest] = WeakKeyDictionary()


def manifest_of(wheel: WheelFile) -> Manifest:
    if wheel not in _MANIFESTS:
        _MANIFESTS[wheel] = Manifest(dict(_files(wheel)), frozenset(_items(wheel)))
    return _MANIFESTS[wheel]


def _files(wheel: WheelFile) -> Iterator[tuple[str, str]]:
    version = str(wheel.version)
    # A short version such as 1.0 turns up in names by chance, so it is masked only after the project's name.
    lead = "" if version.count(".") >= 2 else re.escape(wheel.name).replace(r"\-", "[-_.]") + "[-_.]"
    own_version = re.compile(rf"(?i)({lead})(?<!\d)(?<!\d\.){re.escape(version)}(?!\.?\d)")
    for name in sorted(wheel.archive.files):
        if name.partition("/")[0] not in wheel.layout.dist_infos:
            scheme, path = wheel.layout.destination(name)
            path = _mask_native(path)
            if version in path:
                path = own_version.sub(r"\1{version}", path)
            yield (path if scheme == "site" else f"{{data}}/{scheme}/{path}"), name


def masked_path(path: str) -> str:
    """Return an archive path with placeholders for its version, ABI tag and hash, as in 'kite/_core.{ext}'."""
    root, slash, rest = path.partition("/")
    if root.endswith(".dist-info"):
        root = "{dist_info}"
    elif root.endswith(".data") and slash:
        root = "{data}"
    return _mask_native(root + slash + rest)


def _mask_native(path: str) -> str:
    folder, slash, base = path.rpartition("/")
    if not (base.endswith((".pyd", ".dll", ".dylib", ".lib", ".a", ".pth")) or ".so" in base):
        return path
    if is_extension(path) and not file_roles.is_grafted(path):
        base = re.sub(r"^[0-9a-f]{8,}__mypyc$", "{hash}__mypyc", base.partition(".")[0]) + ".{ext}"
    else:
        base = re.sub(r"(-(?:[0-9a-f]{32}|[0-9a-f]{8}))+(?=\.)", "-{hash}", base)  # auditwheel's and delvewheel's
        base = re.sub(r"\.(cp|pypy)\d+[^.]*\.(?=lib$|dll\.a$)", ".{abi}.", base)  # an extension's import library
        base = re.sub(r"-py\d\.\d+-nspkg", "-nspkg", base)
    return folder + slash + base


def _items(wheel: WheelFile) -> Iterator[Item]:
    metadata = wheel.metadata
    for requirement in metadata.requirements:
        for extra in extras_of(requirement) or [""]:
            yield Item("requires", _requirement_text(wheel, requirement), canonicalize_name(requirement.name), extra)
    for extra in metadata.extras:
        yield Item("extra", extra, extra)
    if python := metadata.get("Requires-Python"):
        yield Item("requires-python", ",".join(sorted(python.replace(" ", "").split(","))), "python")
    for entry in wheel.entry_points:
        target = entry.value.replace(" ", "")
        if entry.group in SCRIPT_GROUPS:
            yield Item("script", f"{entry.name} = {target}", entry.name)
        else:
            yield Item("entry-point", f"[{entry.group}] {entry.name} = {target}", entry.name, entry.group)
    for name, path in wheel.licences.items():
        yield Item("license", name, name, path=path)


def _requirement_text(wheel: WheelFile, requirement: Requirement) -> str:
    name = canonicalize_name(requirement.name)
    related = name.partition("-")[0] == wheel.name.partition("-")[0] or wheel.name in name
    clauses = []
    for clause in requirement.specifier:
        in_step = clause.version == str(wheel.version) and (related or clause.operator == "==")
        clauses.append(clause.operator + ("{version}" if in_step else clause.version))
    extras = ",".join(sorted(map(canonicalize_name, requirement.extras)))
    return (
        name
        + (f"[{extras}]" if extras else "")
        + (f" @ {redact(requirement.url)}" if requirement.url else ",".join(sorted(clauses)))
        + (f"; {requirement.marker}" if requirement.marker else "")
    )
