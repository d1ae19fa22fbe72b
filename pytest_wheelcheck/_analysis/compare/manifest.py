"""Reduces a wheel to a manifest: what should stay the same from one version, Python or platform to the next."""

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
    """One piece of metadata.

    Attributes:
        kind: The first word of the item's line in a snapshot, such as "requires". Its spelling is a stored format.
        text: The rest of that line, which is a stored format too.
        name: The name of the required project, extra, script, entry point or licence file.
        extra: The extra of a requirement, or the group of an entry point.
        path: The archive path of a licence file.
    """

    kind: str
    text: str
    name: str
    extra: str = ""
    path: str = ""

    @property
    def identity(self) -> tuple[str, str, str]:
        """A key for the item that ignores a requirement's version specifier and an entry point's `module:attribute`."""
        return self.kind, self.name, self.extra

    def __str__(self) -> str:
        return f"{self.kind} {self.text}"


class Manifest(NamedTuple):
    """A wheel's files and metadata.

    `files` maps each masked path to its archive path. A masked path has placeholders for the parts that vary, as in
    'kite/_core.{ext}'. The dist-info folder is left out, but its licence files are among the `items`.
    """

    files: dict[str, str]
    items: frozenset[Item]


class Ignores:
    """The `ignore_files` and `ignore_metadata` of a comparison."""

    def __init__(self, files: Iterable[str] = (), metadata: Iterable[str] = ()) -> None:
        # Users can write a placeholder such as '{ext}' in a glob, since braces without a comma are matched literally.
        self.file = _globs.any_of(files)
        self._names = frozenset(map(canonicalize_name, metadata))

    def item(self, item: Item) -> bool:
        """Return whether an item is ignored: by its name, by its extra or group, or by a licence file's path."""
        if item.path:
            masked = re.sub(r"^[^/]+", "{dist_info}", item.path)
            if self.file(item.path) or self.file(masked):
                return True
        return canonicalize_name(item.name) in self._names or canonicalize_name(item.extra) in self._names

    def apply(self, manifest: Manifest) -> Manifest:
        """Return the manifest without the ignored files and items."""
        files = {}
        for key, name in manifest.files.items():
            if not self.file(key) and not self.file(name):
                files[key] = name
        items = frozenset(item for item in manifest.items if not self.item(item))
        return Manifest(files, items)


_MANIFESTS: WeakKeyDictionary[WheelFile, Manifest] = WeakKeyDictionary()


def manifest_of(wheel: WheelFile) -> Manifest:
    if wheel not in _MANIFESTS:
        _MANIFESTS[wheel] = Manifest(dict(_files(wheel)), frozenset(_items(wheel)))
    return _MANIFESTS[wheel]


def _files(wheel: WheelFile) -> Iterator[tuple[str, str]]:
    """Yield the masked path and the archive path of each file outside the dist-info folder."""
    version = str(wheel.version)
    # The wheel's version in a path is replaced with {version}. A short version such as 1.0 occurs in file names by
    # chance, so it is replaced only where it follows the project's name, as in demo-1.0.
    prefix = ""
    if version.count(".") < 2:
        prefix = re.escape(wheel.name).replace(r"\-", "[-_.]") + "[-_.]"
    own_version = re.compile(rf"(?i)({prefix})(?<!\d)(?<!\d\.){re.escape(version)}(?!\.?\d)")
    for name in sorted(wheel.archive.files):
        if name.partition("/")[0] not in wheel.layout.dist_infos:
            scheme, path = wheel.layout.destination(name)
            path = _mask_native(path)
            if version in path:
                path = own_version.sub(r"\1{version}", path)
            masked = path if scheme == "site" else f"{{data}}/{scheme}/{path}"
            yield masked, name


def masked_path(path: str) -> str:
    """Return an archive path with placeholders for its version, ABI tag and hash, as in 'kite/_core.{ext}'."""
    root, slash, rest = path.partition("/")
    if root.endswith(".dist-info"):
        root = "{dist_info}"
    elif root.endswith(".data") and slash:
        root = "{data}"
    return _mask_native(root + slash + rest)


def _mask_native(path: str) -> str:
    """Replace the parts of a binary's or a .pth file's name that vary from build to build with placeholders."""
    folder, slash, base = path.rpartition("/")
    if not (base.endswith((".pyd", ".dll", ".dylib", ".lib", ".a", ".pth")) or ".so" in base):
        return path
    if is_extension(path) and not file_roles.is_grafted(path):
        module = base.partition(".")[0]
        base = re.sub(r"^[0-9a-f]{8,}__mypyc$", "{hash}__mypyc", module) + ".{ext}"
    else:
        # auditwheel and delvewheel add these hashes.
        base = re.sub(r"(-(?:[0-9a-f]{32}|[0-9a-f]{8}))+(?=\.)", "-{hash}", base)
        # On Windows, an extension module's import library has the ABI tag in its name, as in core.cp312-win_amd64.lib.
        base = re.sub(r"\.(cp|pypy)\d+[^.]*\.(?=lib$|dll\.a$)", ".{abi}.", base)
        # setuptools puts the Python version in the name of a namespace package's .pth file.
        base = re.sub(r"-py\d\.\d+-nspkg", "-nspkg", base)
    return folder + slash + base


def _items(wheel: WheelFile) -> Iterator[Item]:
    """Yield the wheel's requirements, extras, Requires-Python, entry points and licence files."""
    metadata = wheel.metadata
    for requirement in metadata.requirements:
        for extra in extras_of(requirement) or [""]:
            yield Item("requires", _requirement_text(wheel, requirement), canonicalize_name(requirement.name), extra)
    for extra in metadata.extras:
        yield Item("extra", extra, extra)
    if requires_python := metadata.get("Requires-Python"):
        clauses = requires_python.replace(" ", "").split(",")
        yield Item("requires-python", ",".join(sorted(clauses)), "python")
    for entry in wheel.entry_points:
        target = entry.value.replace(" ", "")
        if entry.group in SCRIPT_GROUPS:
            yield Item("script", f"{entry.name} = {target}", entry.name)
        else:
            yield Item("entry-point", f"[{entry.group}] {entry.name} = {target}", entry.name, entry.group)
    for name, path in wheel.licences.items():
        yield Item("license", name, name, path=path)


def _requirement_text(wheel: WheelFile, requirement: Requirement) -> str:
    """Return a requirement in a normalised spelling.

    A version that tracks the wheel's own is replaced with a placeholder: in demo 1.2, 'demo-core==1.2' gives
    'demo-core=={version}'.
    """
    name = canonicalize_name(requirement.name)
    is_related_project = name.partition("-")[0] == wheel.name.partition("-")[0] or wheel.name in name
    clauses = []
    for clause in requirement.specifier:
        follows_own_version = clause.version == str(wheel.version) and (is_related_project or clause.operator == "==")
        clauses.append(clause.operator + ("{version}" if follows_own_version else clause.version))
    text: str = name
    if requirement.extras:
        extras = sorted(canonicalize_name(extra) for extra in requirement.extras)
        text += f"[{','.join(extras)}]"
    if requirement.url:
        text += f" @ {redact(requirement.url)}"
    else:
        text += ",".join(sorted(clauses))
    if requirement.marker:
        text += f"; {requirement.marker}"
    return text
