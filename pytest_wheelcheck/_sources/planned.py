"""A wheel that is known of, and can be had on request."""

from __future__ import annotations

import errno
import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .._api.wheel import Wheel, open_wheel
from .._errors import WheelcheckError, hide_expected
from .._settings import Settings, load_settings
from .._settings.build import BuildSettings, with_arguments
from .._text import printable
from .._wheel.tags import tag_text
from .editable import refuse_editable
from .forms import Form, url_filename
from .origin import Found, Origin, Progress

if TYPE_CHECKING:
    from .fit import Preference
    from .index import RemoteFile

__tracebackhide__ = hide_expected


@dataclass(frozen=True)
class Planned:
    """`label` suits a test id, and `name` does where labels are equal. `key` is the same in every process."""

    label: str
    name: str
    key: str
    builds: bool
    _settings: Settings = field(repr=False, compare=False)
    _obtain: Callable[..., Found] = field(repr=False, compare=False)
    _fingerprint: Callable[[], str | None] | None = field(default=None, repr=False, compare=False)

    def fingerprint(self) -> str | None:
        """Differs once the project or sdist that is to be built has been changed."""
        with suppress(OSError):  # `get` explains it
            return self._fingerprint() if self._fingerprint else None
        return None

    def get(self, *, rebuild: bool = False, progress: Progress | None = None, log: Path | None = None) -> Wheel:
        """Build or fetch the wheel. `log` is the log of a wheel built elsewhere; a build of ours has its own."""
        try:
            path, origin = self._obtain(rebuild, progress or _silent) if self.builds else self._obtain()
        except OSError as error:
            raise WheelcheckError(printable(_explain(error))) from None
        except UnicodeEncodeError as error:
            raise WheelcheckError(
                f"a setting has {error.object[error.start]!a}, which the locale's encoding ({error.encoding}) "
                "lacks; set PYTHONUTF8=1"
            ) from None
        wheel = open_wheel(path, replace(origin, log=origin.log or log), self._settings)
        refuse_editable(wheel._facts)
        return wheel


def plan_form(form: Form, settings: Settings) -> Planned:
    if form.kind == "wheel":
        path = Path(form.location)
        return Planned(_label(path.name), _name(form), _key(form), False, settings, partial(_on_disk, path))
    if form.kind == "installed":
        return Planned("installed", _name(form), _key(form), False, settings, partial(_installed, form.location))
    if form.kind in ("requirement", "wheel-url"):
        from .fit import Installable

        return plan_fetch(form, settings, Installable(None, None), None)
    return plan_build(form, settings, {})


def plan_build(form: Form, settings: Settings, arguments: Mapping[str, object]) -> Planned:
    chosen = settings
    if form.kind == "project" and settings.build == BuildSettings() and Path(form.location) != settings.root:
        chosen = load_settings(Path(form.location))  # a project elsewhere knows best how it is built
    options = with_arguments(chosen.build, arguments)
    obtain, fingerprint = partial(_built, form, options, chosen.root), partial(_fingerprint, form, options)
    key = _key(form, json.dumps(vars(options), sort_keys=True))
    return Planned("built", _name(form), key, True, settings, obtain, fingerprint)


def plan_fetch(form: Form, settings: Settings, wanted: Preference, index_url: str | None) -> Planned:
    from . import fetch

    label = _label(url_filename(form.location)) if form.kind == "wheel-url" else "fetched"
    return Planned(label, _name(form), _key(form), False, settings, partial(fetch.wheel, form, wanted, index_url))


def plan_previous(file: RemoteFile, settings: Settings) -> Planned:
    from . import fetch

    form = Form("wheel-url", file.url)
    return Planned("previous", _name(form), _key(form), False, settings, partial(fetch.download, file))


def _on_disk(path: Path) -> Found:
    return path, Origin(printable(f"found in {path.parent}"))


def _installed(name: str) -> Found:
    from . import installed

    return installed.wheel(name)


def _built(form: Form, options: BuildSettings, root: Path, rebuild: bool, progress: Progress) -> Found:
    from . import build

    return build.wheel(form, options, root, rebuild, progress)


def _fingerprint(form: Form, options: BuildSettings) -> str | None:
    from . import build

    return build.fingerprint(form, options)


def _silent(line: str) -> None:
    """Progress that nobody asked for."""


def _label(filename: str) -> str:
    return printable(tag_text(filename))


def _name(form: Form) -> str:
    name = url_filename(form.location) if form.kind.endswith("-url") else Path(form.location).name
    return printable(name.removesuffix(".whl"))


def _key(form: Form, *more: object) -> str:
    return hashlib.sha256(ascii((form.kind, form.location, form.sha256, more)).encode()).hexdigest()[:24]


def _explain(error: OSError) -> str:
    where = f" at {error.filename2 or error.filename}" if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"the disk is full{where}; free some space, or point TMPDIR and WHEELCHECK_CACHE_DIR at another disk"
    return f"cannot get the wheel: {error.strerror or error}{where}"
