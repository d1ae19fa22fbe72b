"""Opening the project folder or sdist that a wheel is compared with, and checking that it is the wheel's source."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from .._analysis.compare import parity
from .._analysis.compare.source import SourceTree, open_source
from .._analysis.compare.version import other_version, why_outdated
from .._errors import WheelcheckError, hide_expected
from .._sources.origin import Origin
from .._text import printable
from .._wheel.paths import kinds_of_folders
from .._wheel.wheelfile import WheelFile
from .identity import is_readable
from .own_project import declared_name
from .request import OptionNames

__tracebackhide__ = hide_expected

# This maps each wheel of the run to the project folder that wheelcheck found for it, if any.
OtherWheels = Mapping[WheelFile, Path | None]


class SourceFinder(NamedTuple):
    """Finds the source of one wheel.

    `root` is the folder of the settings, and `own_project` is a folder that wheelcheck found by itself. `was_named`
    means that the user set `source` for this wheel, so a source that does not match is an error.
    """

    wheel: WheelFile
    origin: Origin
    root: Path
    own_project: Path | None
    options: OptionNames
    was_named: bool

    def as_evidence(self, path: Path | None, others: OtherWheels) -> SourceTree | str:
        """Return the source at `path` or else `own_project`, or the reason why the wheel cannot be compared with it."""
        if path:
            source = self._open_source(path)
            return self._why_not_its_source(path, source, others) or source
        assert self.own_project
        source_or_reason = self._open_own_project(self.own_project, others)
        return printable(source_or_reason) if isinstance(source_or_reason, str) else source_or_reason

    def find(self, named: Path | None) -> SourceTree:
        """Return the source at `named`, or else the wheel's project or its sdist. Raises if none matches the wheel."""
        root, filename = self.root, self.wheel.filename
        project = self.own_project
        if project is None and ((root / "pyproject.toml").is_file() or (root / "setup.py").is_file()):
            project = root
        candidates = [named] if named else [project, self.origin.sdist]
        for path in candidates:
            if path is None:
                continue
            source = self._open_source(path)
            if parity.is_comparable(self.wheel, source):
                if reason := self._version_mismatch(path, source):
                    raise WheelcheckError(reason)
                return source
        if named:
            raise WheelcheckError(f"none of the packages of {filename} is in {named}, so there is nothing to compare")
        raise WheelcheckError(f"the source of {filename} is not known; pass a project folder or an sdist")

    def _why_not_its_source(self, path: Path, source: SourceTree, others: OtherWheels) -> str | None:
        """Return the reason why the wheel cannot be compared with this source, or None if it can.

        If the user named the source, a mismatch is probably a mistake, so this raises instead. It does not raise if the
        wheel has no package to compare, or if the source matches another wheel of the run.
        """
        if parity.is_comparable(self.wheel, source):
            reason = self._version_mismatch(path, source)
            is_expected = False
        elif parity.is_source_of_extension(self.wheel, source):
            reason = self._version_mismatch(path, source)
            is_expected = reason is None
            reason = reason or "the project is all compiled code, with no package to compare"
        else:
            reason = f"none of the packages of {self.wheel.filename} is in {path}, so there is nothing to compare"
            # The wheel may install no package, or the source may be meant for another wheel of the run.
            is_expected = not self.wheel.layout.site or _is_source_of_any(source, others)
        if reason and self.was_named and not is_expected:
            raise WheelcheckError(printable(reason))
        return reason

    def _open_own_project(self, folder: Path, others: OtherWheels) -> SourceTree | str:
        """Return the checkout, or the reason why the wheel cannot be compared with it."""
        try:
            source = open_source(folder)
        except WheelcheckError as error:
            return f"the checkout cannot be listed: {error}"
        if declared_name(folder) is None and not _has_a_package_of(source, self.wheel):
            return f"{folder} is not the project of {self.wheel.filename}; name that with {self.options.source}"
        if reason := self._why_not_its_source(folder, source, others):
            return reason
        versions = [other.version for other, project in others.items() if project == folder]
        return why_outdated(folder, source, self.wheel.version, versions) or source

    def _version_mismatch(self, path: Path, source: SourceTree) -> str | None:
        """Return a message if the source has another version than the wheel."""
        origin, version = self.origin, self.wheel.version
        was_built_from_it = origin.was_built and not origin.by_tox and path in (origin.sdist, origin.checkout)
        if not version or was_built_from_it:
            return None
        other = other_version(path, source, version, self.wheel)
        if not other:
            return None
        project = self.wheel.filename.partition("-")[0]
        if any(self.wheel.path.parent.glob(f"{project}-{other}-*.whl")):
            advice = f"delete this wheel, since {other} lies beside it"
        else:
            advice = "delete this wheel, and build a new one"
        return f"{path} is the source of version {other}, not of {self.wheel.filename}; {advice}"

    def _open_source(self, path: Path) -> SourceTree:
        origin = self.origin
        # A wheel that was built by way of an sdist counts as built from both the checkout and that sdist.
        built_from = [origin.checkout, origin.sdist] if origin.sdist else []
        was_built_from = any(origin_path.resolve() == path.resolve() for origin_path in built_from if origin_path)
        return open_source(path, was_built_from=was_built_from)


def _is_source_of_any(source: SourceTree, wheels: Iterable[WheelFile]) -> bool:
    for wheel in wheels:
        if is_readable(wheel) and parity.is_comparable(wheel, source):
            return True
    return False


def _has_a_package_of(source: SourceTree, wheel: WheelFile) -> bool:
    """Return whether the source tree has one of the wheel's packages.

    Unrelated projects share names such as tests/ and docs/, so those do not count.
    """
    return any(not kinds_of_folders(f"{root}/", wheel.name) for root in source.places(wheel))
