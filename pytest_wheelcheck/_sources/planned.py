"""Plans for getting a wheel. Nothing is built or downloaded until `Planned.get` is called.

Every run imports this module, even `wheelcheck check x.whl`, which builds and fetches nothing. To keep such runs fast,
the code for building and fetching is imported inside the functions that need it.
"""

from __future__ import annotations

import errno
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import NoCounterpart, WheelcheckError, hide_expected
from .._settings import Settings, load_settings
from .._settings.build import BuildSettings, with_arguments
from .._text import printable
from .._wheel.tags import WheelName, tag_text
from . import forms
from .cache import key_of
from .forms import Form, url_filename
from .index import fit
from .origin import Found, Origin, Progress

__tracebackhide__ = hide_expected


@dataclass(frozen=True)
class Planned:
    """How to get one wheel.

    A build has `options`, whose paths are relative to `root`. A download has a `preference`, and may have `index_url`.
    """

    form: Form
    options: BuildSettings | None = None
    root: Path = Path()
    preference: fit.Preference | None = None
    index_url: str | None = field(default=None, repr=False)

    @property
    def builds(self) -> bool:
        return self.options is not None

    @property
    def has_sdist(self) -> bool:
        """Whether the build makes an sdist, or starts from one."""
        return self.options is not None and (self.form.kind != "project" or self.options.mode == "sdist")

    @property
    def key(self) -> str:
        """A hash that identifies the plan, and is the same in every process."""
        options = self.options and json.dumps(vars(self.options), sort_keys=True)
        return key_of(self.form.kind, self.form.location, self.form.sha256, options)

    @property
    def name(self) -> str:
        """The name of the file, folder or requirement, without .whl, for use in messages."""
        location = self.form.location
        name = url_filename(location) if self.form.kind.endswith("-url") else Path(location).name
        return printable(name.removesuffix(".whl"))

    @property
    def label(self) -> str:
        """A short name for the wheel that is known before it is obtained.

        It is the tags in the file name, such as "py3-none-any". If the file name is not known yet, it is "built",
        "installed" or "fetched".
        """
        if self.builds:
            return "built"
        if self.form.kind == "installed":
            return "installed"
        if self.form.kind == "requirement":
            return "fetched"
        return tag_text(self.name)

    def fingerprint(self) -> str | None:
        """Return a hash that changes when the project or sdist that is to be built changes."""
        from .building import build

        with suppress(OSError):  # `get` will meet the same error, and report it.
            return build.fingerprint(self.form, self.options) if self.options else None
        return None

    def get(self, *, rebuild: bool = False, progress: Progress = lambda line: None) -> Found:
        """Build, fetch or find the wheel."""
        form = self.form
        with explained():
            if self.options:
                from .building import build

                return build.wheel(form, self.options, self.root, rebuild, progress)
            if self.preference:
                from .index import fetch

                return fetch.wheel_through_pip(form, self.preference, self.index_url)
            if form.kind == "installed":
                from . import installed

                return installed.wheel(form.location)
        path = Path(form.location)
        return path, Origin(printable(f"found in {path.parent}"))


def plan(source: str, settings: Settings, base: Path) -> list[Planned]:
    """Plan each wheel that a SOURCE gives. Paths are relative to `base`."""
    return [_plan(form, settings, fit.Installable(None, None)) for form in forms.parse(source, base)]


def plan_build(source: str | os.PathLike[str], settings: Settings, arguments: Mapping[str, object]) -> Planned:
    """Plan a build of a project folder, an sdist or a requirement. Arguments that are not None replace settings."""
    parsed = forms.parse(source, Path.cwd())
    if len(parsed) > 1 or not parsed[0].can_build:
        raise WheelcheckError(
            f"cannot build {forms.shown(source)}: give one project folder, sdist, or requirement with a version"
        )
    python = arguments.get("python")
    if isinstance(python, (str, os.PathLike)) and Path(python).parent.parts:
        # A path in an argument is relative to the current folder, and not to the settings file.
        arguments = {**arguments, "python": Path(python).absolute()}
    return _plan_build(parsed[0], settings, arguments)


def plan_fetch(
    requirement_or_url: str,
    platform: str | None = None,
    python: str | None = None,
    index_url: str | None = None,
    sha256: str | None = None,
) -> Planned:
    """Plan the download of a published wheel for a platform and a Python, by default those of this process."""
    form = forms.parse_remote(requirement_or_url, sha256)
    return Planned(form, preference=fit.Installable(platform, python), index_url=index_url)


def plan_comparable(source: str, wheel: WheelName, settings: Settings, base: Path) -> Planned:
    """Return the plan for getting the wheel that `wheel` is to be compared with.

    `source` is a SOURCE, such as a folder of wheels or a requirement. If it offers several wheels, the choice goes by
    version, and then by how similar their tags are to those of `wheel`.
    """
    parsed = forms.parse(source, base)
    if len(parsed) > 1 or parsed[0].is_in_wheelhouse:
        by_name = {Path(form.location).name: form for form in parsed}
        best = fit.best_on_disk(by_name, wheel)
        if best is None:
            wanted = f"{wheel.name} for {fit.Comparable(wheel.tags)}"
            raise NoCounterpart(printable(f"{source} has no wheel that can be compared with {wanted}"))
        parsed = [by_name[best]]
    return _plan(parsed[0], settings, fit.Comparable(wheel.tags))


def _plan(form: Form, settings: Settings, preference: fit.Preference) -> Planned:
    if form.kind in ("wheel", "installed"):
        return Planned(form)
    if form.kind in ("requirement", "wheel-url"):
        return Planned(form, preference=preference)
    return _plan_build(form, settings, {})


def _plan_build(form: Form, settings: Settings, arguments: Mapping[str, object]) -> Planned:
    is_another_project = form.kind == "project" and Path(form.location) != settings.root
    if is_another_project and settings.build == BuildSettings():
        # The project is in another folder, and our settings have no build options. So the project's own settings apply.
        settings = load_settings(Path(form.location))
    return Planned(form, with_arguments(settings.build, arguments), settings.root)


@contextmanager
def explained() -> Iterator[None]:
    """Turn an error of the operating system, or of the locale's encoding, into a WheelcheckError."""
    try:
        yield
    except OSError as error:
        where = f" at {error.filename2 or error.filename}" if error.filename else ""
        message = f"cannot get the wheel: {error.strerror or error}{where}"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            message = (
                f"the disk is full{where}; free some space, or point TMPDIR and WHEELCHECK_CACHE_DIR at another disk"
            )
        raise WheelcheckError(printable(message)) from None
    except UnicodeEncodeError as error:
        raise WheelcheckError(
            f"a setting has {error.object[error.start]!a}, which the locale's encoding ({error.encoding}) "
            "lacks; set PYTHONUTF8=1"
        ) from None
