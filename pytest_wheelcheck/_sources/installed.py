"""installed:NAME. The wheel that a distribution was installed from, or else its files packed into one again."""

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

_INSTALLERS_OWN = ("INSTALLER", "REQUESTED", "RECORD", "direct_url.json", "uv_cache.json", "uv_build.json")
_LAUNCHER_SUFFIXES = ("", ".exe", "-script.py", "-script.pyw")


def wheel(name: str) -> Found:
    installed = _Installed(name, _distribution(name))
    if original := installed.original():
        return original, Origin(printable(f"found in {original.parent}, and installed in {installed.site}"))
    stamps = [stamp(path) for path in installed.files.values()]
    key = cache.key_of("installed", installed.rows, installed.unreadable_rows, stamps)
    if not (entry := cache.find(key)):
        with cache.staging() as staged:
            installed.pack(staged / installed.filename)
            entry = cache.publish(staged, key)
    description = printable(f"repacked from the files installed in {installed.site}")
    return entry.folder / installed.filename, Origin(description, installed=True)


def _distribution(name: str) -> metadata.Distribution:
    found = list(metadata.distributions(name=name))
    if not found:
        known = [each.metadata["Name"] for each in metadata.distributions() if "Name" in (each.metadata or ())]
        raise WheelcheckError(printable(f"{name!r} is not installed in this environment{did_you_mean(name, known)}"))
    # An egg-info that a build left in the checkout often comes first on the path.
    distribution = next((each for each in found if each.read_text("RECORD") and each.read_text("WHEEL")), None)
    if _direct_url(distribution or found[0], "dir_info").get("editable"):
        raise WheelcheckError(
            printable(
                f"{name} is an editable install: it points at a checkout, and is not what users get. "
                "Install it without -e, or give the project folder."
            )
        )
    if distribution is None:
        raise WheelcheckError(
            printable(
                f"{name} in {found[0].locate_file('')} has no RECORD and WHEEL: it is an editable install, "
                "or was not installed from a wheel"
            )
        )
    return distribution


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
            if member := self._member(path, digest):
                self.rows.append((member, digest, size))
                self.files[member] = self.site / path

    @property
    def filename(self) -> str:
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

    def original(self) -> Path | None:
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
        entries = wheel.record.entries
        hashes = {}
        for name, member in wheel.layout.site.items():
            hashes[name] = entries[member].hash if member in entries else None
        hashes[f"{self._dist_info}/METADATA"] = entries[wheel.in_dist_info("METADATA")].hash
        for member in self.files:
            if member not in hashes and not member.startswith((f"{self._dist_info}/", f"{self._data}/")):
                return False
        return all(digest == _record_hash(self.site / name) for name, digest in hashes.items())

    def pack(self, path: Path) -> None:
        """Write the installed files as a wheel. RECORD is not corrected, so the rules find changed or deleted files."""
        record = io.StringIO()
        csv.writer(record, lineterminator="\n").writerows([*self.rows, (f"{self._dist_info}/RECORD", "", "")])
        record.writelines(f"{row}\n" for row in self.unreadable_rows)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            for member, file in sorted(self.files.items(), key=lambda item: item[0].startswith(self._dist_info)):
                if file.is_file():
                    archive.write(file, member)
            archive.writestr(f"{self._dist_info}/RECORD", record.getvalue())

    @property
    def _data(self) -> str:
        return self._dist_info.removesuffix(".dist-info") + ".data"

    def _member(self, recorded: str, digest: str) -> str | None:
        """Return the archive path that an installed file came from, or None if the installer added the file."""
        folder, _, name = recorded.rpartition("/")
        if (folder == self._dist_info and name in _INSTALLERS_OWN) or (name.endswith(".pyc") and not digest):
            return None
        path = Path(os.path.normpath(self.site / recorded))
        if path.is_relative_to(self.site):
            return path.relative_to(self.site).as_posix()
        if path.parent.name in ("bin", "Scripts"):
            return None if name in self._launchers else f"{self._data}/scripts/{name}"
        below = path.relative_to(os.path.commonpath([path, self.site])).parts
        if below[:2] == ("include", "site") or path.is_relative_to(sysconfig.get_path("include")):
            # Headers are installed below a folder that is named after the project. The wheel's path starts after it.
            project = canonicalize_name(split_dist_info(self._dist_info)[0])
            start = next((at + 1 for at, part in enumerate(below) if canonicalize_name(part) == project), 0)
            return "/".join([self._data, "headers", *below[start:]])
        return "/".join([self._data, "data", *below])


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
    return "sha256=" + base64.urlsafe_b64encode(bytes.fromhex(file_hash(path))).decode().rstrip("=")
