"""Getting a wheel for the SOURCE installed:NAME.

If the wheel file that was installed still exists and matches the installed files, it is used. Otherwise the installed
files are packed into a new wheel.
"""

from __future__ import annotations

import base64
import csv
import io
import json
import os
import sysconfig
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.tags import Tag, parse_tag
from packaging.utils import canonicalize_name

from .._disk import file_hash
from .._errors import WheelcheckError, hide_expected
from .._text import did_you_mean, printable
from .._wheel.layout import split_dist_info
from .._wheel.metadata import SCRIPT_GROUPS, Headers
from .._wheel.record import Record
from .._wheel.wheelfile import WheelFile
from . import cache
from .building.environment import stamp
from .origin import Found, Origin

__tracebackhide__ = hide_expected

_ADDED_BY_INSTALLERS = ("INSTALLER", "REQUESTED", "RECORD", "direct_url.json", "uv_cache.json", "uv_build.json")
_LAUNCHER_SUFFIXES = ("", ".exe", "-script.py", "-script.pyw")


def wheel(name: str) -> Found:
    """Return the wheel of a distribution that is installed in the running environment."""
    installed = _Installed(name, _distribution(name))
    if original := installed.original_wheel():
        return original, Origin(printable(f"found in {original.parent}, and installed in {installed.site}"))
    stamps = [stamp(path) for path in installed.files.values()]
    key = cache.key_of("installed", installed.rows, installed.unreadable_rows, stamps)
    entry = cache.find(key)
    if not entry:
        with cache.staging() as staged:
            installed.pack(staged / installed.filename)
            entry = cache.publish(staged, key)
    description = printable(f"repacked from the files installed in {installed.site}")
    return entry.folder / installed.filename, Origin(description, installed=True)


def _distribution(name: str) -> metadata.Distribution:
    """Find an installed distribution. Raise if it is missing, is editable, or did not come from a wheel."""
    candidates = list(metadata.distributions(name=name))
    if not candidates:
        suggestion = did_you_mean(name, _installed_names())
        raise WheelcheckError(printable(f"{name!r} is not installed in this environment{suggestion}"))
    # An egg-info that a build left in the checkout often comes first on the path.
    distribution = _first_from_a_wheel(candidates)
    if _direct_url(distribution or candidates[0], "dir_info").get("editable"):
        raise WheelcheckError(
            printable(
                f"{name} is an editable install: it points at a checkout, and is not what users get. "
                "Install it without -e, or give the project folder."
            )
        )
    if distribution is None:
        raise WheelcheckError(
            printable(
                f"{name} in {candidates[0].locate_file('')} has no RECORD and WHEEL: it is an editable install, "
                "or was not installed from a wheel"
            )
        )
    return distribution


def _installed_names() -> list[str]:
    names = []
    for distribution in metadata.distributions():
        fields = distribution.metadata
        if fields and "Name" in fields:
            names.append(fields["Name"])
    return names


def _first_from_a_wheel(distributions: list[metadata.Distribution]) -> metadata.Distribution | None:
    for distribution in distributions:
        if distribution.read_text("RECORD") and distribution.read_text("WHEEL"):
            return distribution
    return None


def _direct_url(distribution: metadata.Distribution, kind: str) -> dict[str, object]:
    """Return one table of direct_url.json (PEP 610), such as "dir_info", with the `url` added. It may be empty."""
    with suppress(ValueError, LookupError, TypeError):
        record = json.loads(distribution.read_text("direct_url.json") or "")
        return {**record[kind], "url": record["url"]}
    return {}


class _Installed:
    """An installed distribution.

    `rows` are the installed RECORD's rows, with each path as the wheel had it. `files` maps those paths to the disk.
    """

    def __init__(self, name: str, distribution: metadata.Distribution) -> None:
        self._distribution = distribution
        self.site = Path(str(distribution.locate_file(""))).absolute()
        record = Record((distribution.read_text("RECORD") or "").encode())
        self.unreadable_rows = record.unreadable_rows
        dist_info = _dist_info_among(record.entries)
        if dist_info is None:
            raise WheelcheckError(printable(f"the RECORD of {name} in {self.site} does not list its own metadata"))
        self._dist_info = dist_info
        self._launchers: set[str] = set()
        for entry_point in distribution.entry_points:
            if entry_point.group in SCRIPT_GROUPS:
                self._launchers.update(entry_point.name + suffix for suffix in _LAUNCHER_SUFFIXES)
        self.rows: list[tuple[str, ...]] = []
        self.files: dict[str, Path] = {}
        for path, digest, size in record.rows:
            if member := self._archive_path(path, digest):
                self.rows.append((member, digest, size))
                self.files[member] = self.site / path

    @property
    def filename(self) -> str:
        """The wheel's file name, put together from the dist-info folder's name and the WHEEL file."""
        headers = Headers((self._distribution.read_text("WHEEL") or "").encode())
        tags: set[Tag] = set()
        for text in headers.get_all("Tag"):
            with suppress(ValueError):
                tags |= parse_tag(text)
        name, version = split_dist_info(self._dist_info)
        words = [canonicalize_name(name).replace("-", "_"), version]
        if build := headers.get("Build"):
            words.append(build)
        words.append(_compressed(tags) if tags else "py3-none-any")
        return Path("-".join(words) + ".whl").name

    def original_wheel(self) -> Path | None:
        """Return the wheel file that the installer recorded, if its contents are still exactly what is installed."""
        url = urlsplit(str(_direct_url(self._distribution, "archive_info").get("url", "")))
        path = Path(url2pathname(url.path))
        if url.scheme != "file" or path.suffix != ".whl" or not path.is_file():
            return None
        with suppress(WheelcheckError, OSError):
            if self._matches(WheelFile(path)):
                return path
        return None

    def _matches(self, wheel: WheelFile) -> bool:
        """Return whether the installed files are those that the wheel's RECORD lists, with the same hashes."""
        entries = wheel.record.entries
        hashes = {}
        for name, member in wheel.layout.site.items():
            hashes[name] = entries[member].hash if member in entries else None
        hashes[f"{self._dist_info}/METADATA"] = entries[wheel.in_dist_info("METADATA")].hash
        for member in self.files:
            if member not in hashes and not member.startswith((f"{self._dist_info}/", f"{self._data_folder}/")):
                return False
        return all(digest == _record_hash(self.site / name) for name, digest in hashes.items())

    def pack(self, path: Path) -> None:
        """Write the installed files as a wheel. RECORD is not corrected, so the rules find changed or deleted files."""
        record = io.StringIO()
        csv.writer(record, lineterminator="\n").writerows([*self.rows, (f"{self._dist_info}/RECORD", "", "")])
        record.writelines(f"{row}\n" for row in self.unreadable_rows)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            dist_info_last = sorted(self.files, key=lambda member: member.startswith(self._dist_info))
            for member in dist_info_last:
                if self.files[member].is_file():
                    archive.write(self.files[member], member)
            archive.writestr(f"{self._dist_info}/RECORD", record.getvalue())

    @property
    def _data_folder(self) -> str:
        return self._dist_info.removesuffix(".dist-info") + ".data"

    def _archive_path(self, recorded: str, digest: str) -> str | None:
        """Return the archive path that an installed file came from, or None if the installer added the file."""
        folder, _, name = recorded.rpartition("/")
        is_installers_metadata = folder == self._dist_info and name in _ADDED_BY_INSTALLERS
        is_installers_bytecode = name.endswith(".pyc") and not digest
        if is_installers_metadata or is_installers_bytecode:
            return None
        path = Path(os.path.normpath(self.site / recorded))
        if path.is_relative_to(self.site):
            return path.relative_to(self.site).as_posix()
        if path.parent.name in ("bin", "Scripts"):
            return None if name in self._launchers else f"{self._data_folder}/scripts/{name}"
        prefix = os.path.commonpath([path, self.site])
        parts = path.relative_to(prefix).parts
        if parts[:2] == ("include", "site") or path.is_relative_to(sysconfig.get_path("include")):
            return "/".join([self._data_folder, "headers", *self._header_path(parts)])
        return "/".join([self._data_folder, "data", *parts])

    def _header_path(self, parts: tuple[str, ...]) -> tuple[str, ...]:
        """Return what follows the project's name in a header's path: include/site/python3.12/demo/a.h gives a.h."""
        name, _ = split_dist_info(self._dist_info)
        project = canonicalize_name(name)
        for position, part in enumerate(parts):
            if canonicalize_name(part) == project:
                return parts[position + 1 :]
        return parts


def _dist_info_among(paths: Iterable[str]) -> str | None:
    for path in paths:
        folder, _, name = path.partition("/")
        if name == "WHEEL" and folder.endswith(".dist-info"):
            return folder
    return None


def _compressed(tags: set[Tag]) -> str:
    """Return tags as a wheel's file name has them, such as py2.py3-none-any."""
    interpreters = {tag.interpreter for tag in tags}
    abis = {tag.abi for tag in tags}
    platforms = {tag.platform for tag in tags}
    return "-".join(".".join(sorted(part)) for part in (interpreters, abis, platforms))


def _record_hash(path: Path) -> str:
    """Return a file's hash as RECORD writes it."""
    digest = bytes.fromhex(file_hash(path))
    return "sha256=" + base64.urlsafe_b64encode(digest).decode().rstrip("=")
