"""installed:NAME. The wheel that a distribution was installed from, or else its files packed into one again."""

from __future__ import annotations

import base64
import csv
import io
import json
import os
import sysconfig
import zipfile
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
    """PEP 610's record of one kind of source, with its `url`."""
    with suppress(ValueError, LookupError, TypeError):
        record = json.loads(distribution.read_text("direct_url.json") or "")
        return {**record[kind], "url": record["url"]}
    return {}


class _Installed:
    """`rows` is RECORD as the wheel had it, with the installer's claims; `files` maps archive paths to the disk."""

    def __init__(self, name: str, distribution: metadata.Distribution) -> None:
        self._distribution = distribution
        self.site = Path(str(distribution.locate_file(""))).absolute()
        record = Record((distribution.read_text("RECORD") or "").encode())
        self.unreadable_rows = record.unreadable_rows
        folders = (path.partition("/")[0] for path in record.entries if path.partition("/")[2] == "WHEEL")
        if not (dist_info := next((folder for folder in folders if folder.endswith(".dist-info")), None)):
            raise WheelcheckError(printable(f"the RECORD of {name} in {self.site} does not list its own metadata"))
        self._dist_info = dist_info
        scripts = (each.name for each in distribution.entry_points if each.group in SCRIPT_GROUPS)
        self._launchers = {
            script + suffix for script in scripts for suffix in ("", ".exe", "-script.py", "-script.pyw")
        }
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
        parts = (sorted({getattr(tag, part) for tag in tags}) for part in ("interpreter", "abi", "platform"))
        name, version = split_dist_info(self._dist_info)
        build = headers.get("Build")
        words = [canonicalize_name(name).replace("-", "_"), version, *([build] if build else [])]
        return Path("-".join([*words, *(map(".".join, parts) if tags else ["py3-none-any"])]) + ".whl").name

    def original(self) -> Path | None:
        """The wheel file that the installer recorded, if what is installed is exactly what it holds today."""
        url = urlsplit(str(_direct_url(self._distribution, "archive_info").get("url", "")))
        path = Path(url2pathname(url.path))
        if url.scheme != "file" or path.suffix != ".whl" or not path.is_file():
            return None
        with suppress(WheelcheckError, OSError):
            facts = WheelFile(path)
            theirs = {
                name: facts.record.entries[member].hash if member in facts.record.entries else None
                for name, member in facts.layout.site.items()
            }
            theirs[f"{self._dist_info}/METADATA"] = facts.record.entries[facts.in_dist_info("METADATA")].hash
            ours = {row[0] for row in self.rows if not row[0].startswith((f"{self._dist_info}/", f"{self._data}/"))}
            if ours <= theirs.keys() and all(
                digest == _record_hash(self.site / name) for name, digest in theirs.items()
            ):
                return path
        return None

    def pack(self, path: Path) -> None:
        """A file that has been changed or deleted since, or a garbled row, is left for the rules on RECORD to find."""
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
        """The archive path that an installed file came from; None for what the installer added."""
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
            # The installer's own folders end with one named after the project.
            project = canonicalize_name(split_dist_info(self._dist_info)[0])
            start = next((at + 1 for at, part in enumerate(below) if canonicalize_name(part) == project), 0)
            return "/".join([self._data, "headers", *below[start:]])
        return "/".join([self._data, "data", *below])


def _record_hash(path: Path) -> str:
    return "sha256=" + base64.urlsafe_b64encode(bytes.fromhex(file_hash(path))).decode().rstrip("=")
