"""Resolving a request into the settings, the build log and the wheels to check."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .._errors import WheelcheckError, hide_expected
from .._settings import Settings, load_settings, unread_settings
from .._sources.checkout.workspace import members_without_a_build_system, workspace_packages
from .._sources.forms import is_project, parse_all
from .._sources.origin import Origin
from .._sources.planned import Planned, plan
from .._sources.saved_logs import is_of_another_build, log_name
from .._text import listing, printable
from .._wheel.sdistname import SDIST_SUFFIXES
from .nearby_settings import unused_settings_files
from .own_project import OwnProjects, is_package, project_around
from .request import IS_EMPTY, Given, Host, Request
from .selection import with_valid_rule_names

__tracebackhide__ = hide_expected

_BY_TOX = "TOX_PACKAGE"
_BY_SETTING = "the `wheel` setting"
_FILE_KINDS = ("wheel", "sdist")  # These kinds of SOURCE argument name a file on disk, as 'dist/demo-1.0.tar.gz' does.


class Target(NamedTuple):
    """A wheel under test, which may not have been built yet. `id` identifies it in a test's name."""

    id: str
    planned: Planned
    settings: Settings
    is_other_member: bool = False  # The wheel belongs to another project in the workspace of the main project.
    # For a wheel or sdist that was given as a file, this is its project's folder, if wheelcheck runs inside that
    # project.
    own_project: Path | None = None


class _Sources(NamedTuple):
    """The SOURCE arguments of a run, which say what to check: wheel files or project folders, for example.

    Paths in `texts` are relative to `base`. `named_by` is the variable, option or setting that supplied them.
    """

    texts: tuple[str, ...]
    base: Path
    named_by: str = ""
    is_default: bool = False


class Inputs:
    """The inputs of a run. Each input is validated on first use, so a bad one fails only the tests that need it."""

    def __init__(self, request: Request, host: Host) -> None:
        self._request = request
        self._host = host
        self._settings_by_project: dict[Path, Settings] = {}
        self._other_members: set[str] = set()

    @cached_property
    def settings(self) -> Settings:
        return self._settings_without_options.with_options(self._request.options)

    def settings_for(self, planned: Planned) -> Settings:
        """Return the run's settings, extended by those of the project that the wheel belongs to."""
        form = planned.form
        if form.kind == "project":
            return self._settings_of(Path(form.location), is_other_project=form.location in self._other_members)
        if form.kind in _FILE_KINDS:
            return self.settings_for_file(Path(form.location))
        return self.settings

    def settings_for_file(self, file: Path) -> Settings:
        folder = self.own_project(file)
        if folder is None or folder == self.project:
            return self.settings
        return self._settings_of(folder, is_other_project=is_package(self.project))

    def _settings_of(self, folder: Path, *, is_other_project: bool) -> Settings:
        """Return the settings for the project in a folder.

        `is_other_project` means that it is not the main project, so it does not inherit that project's expectations.
        """
        if folder == self.settings.root:
            return self.settings
        if folder not in self._settings_by_project:
            self._settings_by_project[folder] = self._combine_settings(folder, is_other_project=is_other_project)
        return self._settings_by_project[folder]

    def _combine_settings(self, folder: Path, *, is_other_project: bool) -> Settings:
        """Return the run's settings, overridden by the project's own (unless --config is given), then by options."""
        own = with_valid_rule_names(load_settings(folder))
        inherited = self._settings_without_options
        if is_other_project:
            inherited = inherited.for_another_project()
        if own.file and not self._request.config:
            return inherited.extended_by(own).with_options(self._request.options)
        if own.file and own.file != self.settings.file:
            self._host.remark(f"[tool.wheelcheck] in {own.file} is not used, since {self.settings.file} was named")
        if is_other_project:
            return inherited.with_options(self._request.options)
        return self.settings

    def file_to_edit(self, project: Path | None) -> Path:
        """Return the settings file that is read for a project's wheels, or that would be read if it existed."""
        if self._request.config:
            return self._path(self._request.config)
        return (project or self.project) / "pyproject.toml"

    def own_project(self, file: Path) -> Path | None:
        """Return the project that a wheel or sdist belongs to, if the run takes place inside that project."""
        return self._own_projects.project_of(file)

    @cached_property
    def _own_projects(self) -> OwnProjects:
        return OwnProjects([self.project, self._request.here])

    @cached_property
    def project(self) -> Path:
        """The main project's folder. The settings are read from it, and it is built if the user names no wheel."""
        request = self._request
        if not request.may_look_above:
            return request.project
        if folder := project_around(request.project):
            return folder
        # In a monorepo, pytest's rootdir may be the top folder, which has a pytest.ini but is not a project. Look for
        # the project from the working directory instead.
        if request.here.is_relative_to(request.project) and (folder := project_around(request.here)):
            return folder
        return request.project

    @cached_property
    def _settings_without_options(self) -> Settings:
        request = self._request
        if request.config:
            path = self._path(request.config)
            settings = with_valid_rule_names(load_settings(request.project, path))
            if not settings.file:
                self._host.remark(f"{request.config.named_by}: {path} has no settings")
            return settings
        settings = with_valid_rule_names(load_settings(self.project))
        if self.project != request.project:
            return Settings(root=request.project).extended_by(settings)
        return settings

    def _mention_unused_settings(self, targets: list[Target]) -> None:
        """Tell the user about nearby settings that this run does not read, since they may expect them to apply."""
        request, settings = self._request, self.settings
        if request.config:
            return
        if self._is_inside_cibuildwheel and not (settings.file or is_project(self.project)):
            self._host.remark(
                f"{self.project} has no project, so no [tool.wheelcheck] is read; inside cibuildwheel, run the tests "
                f"from {{project}}, or name the settings with {request.names.config}"
            )
        for path in unread_settings(self.project):
            self._host.remark(f"the settings in {path} are not read; put them in [tool.wheelcheck] in pyproject.toml")
        forms = [target.planned.form for target in targets]
        wheels = [Path(form.location) for form in forms if form.kind == "wheel"]
        in_use = {target.settings.file for target in targets}
        for file in unused_settings_files(request.here, wheels, settings, in_use):
            self._host.remark(
                f"[tool.wheelcheck] in {file} is not used here; name that file with {request.names.config}"
            )

    @cached_property
    def log(self) -> Path | None:
        """The log that the user gave: a file, or a folder with a log for each wheel."""
        given = self._request.log or self._variable("WHEELCHECK_LOG")
        if given is None:
            return None
        path = self._path(given)
        if not os.path.exists(path):  # noqa: PTH110 - never raises
            raise WheelcheckError(printable(f"{given.named_by}: there is no file {path}"))
        return path

    @property
    def named_by(self) -> str:
        """The option, variable or setting that named the wheels, if any."""
        return self._sources.named_by

    @property
    def names_a_wheel(self) -> bool:
        """Whether a wheel that was built elsewhere is under test."""
        return not self._sources.is_default and not all(target.planned.builds for target in self.targets)

    @cached_property
    def targets(self) -> list[Target]:
        """The wheels under test. Nothing is built or fetched, so pytest can ask for them during collection."""
        settings, sources = self.settings, self._sources
        if sources.is_default:
            self._refuse_inside_cibuildwheel("no wheel was named")
        plans: dict[str, Planned] = {}
        try:
            for text in self._expanded_sources:
                for planned in plan(text, settings, sources.base):
                    plans[planned.key] = planned
        except WheelcheckError as error:
            # Start the message with the option, variable or setting that supplied the bad value, since the user may not
            # know that a variable is set.
            culprit = "no wheel was named, so the project is built" if sources.is_default else sources.named_by
            raise WheelcheckError(f"{culprit}: {error}" if culprit else str(error)) from None
        # TOX_PACKAGE or the `wheel` setting may name a project to build. Inside cibuildwheel that is refused, because
        # the checks would run on a new build instead of the wheel that cibuildwheel made.
        if sources.named_by in (_BY_TOX, _BY_SETTING) and any(planned.builds for planned in plans.values()):
            self._refuse_inside_cibuildwheel(f"{sources.named_by} names a source to build")
        ids = _unique_ids(list(plans.values()))
        targets = []
        for target_id, planned in zip(ids, plans.values(), strict=True):
            targets.append(self._target(target_id, planned))
        self._mention_unused_settings(targets)
        return targets

    def _target(self, name: str, planned: Planned) -> Target:
        form = planned.form
        own_project = self.own_project(Path(form.location)) if form.kind in _FILE_KINDS else None
        return Target(name, planned, self.settings_for(planned), form.location in self._other_members, own_project)

    @cached_property
    def sdists(self) -> list[Path]:
        """The sdists that were named, or that lie among the wheels. tox's sdist is left out, as nobody uploads it."""
        if self.named_by == _BY_TOX:
            return []
        paths = []
        for text in self._expanded_sources:
            for form in parse_all(text, self._sources.base):
                if form.kind == "sdist":
                    paths.append(Path(form.location))
        return list(dict.fromkeys(paths))

    @cached_property
    def _expanded_sources(self) -> list[str]:
        """The SOURCE arguments, with the root folder of a workspace replaced by the folders of its projects."""
        sources = self._sources
        # A shell's `dist/*` also gives files such as x.whl.log and x.tar.gz.asc, which are left out.
        companions = tuple(f"{text}." for text in sources.texts if text.endswith((".whl", *SDIST_SUFFIXES)))
        texts: list[str] = []
        for text in sources.texts:
            if not text.startswith(companions):
                texts += self._workspace_members(absolute(text, sources.base)) or [text]
        return texts

    def _workspace_members(self, root: Path) -> list[str]:
        """Return the folders to build if `root` is a workspace, and otherwise an empty list.

        If the root is a project itself, the other members are recorded in `_other_members`.
        """
        if self.named_by == _BY_TOX:
            return []
        members = workspace_packages(root)
        if not members:
            return []
        folders = [str(member) for member in members]
        if members[0] == root:
            self._other_members.update(folders[1:])
        if unbuilt := members_without_a_build_system(root):
            names = listing(folder.relative_to(root).as_posix() for folder in unbuilt)
            self._host.remark(f"members of the workspace without a [build-system] are not checked: {names}")
        return folders

    def completed_origin(self, wheel: Path, origin: Origin) -> Origin:
        """Return a wheel's origin, with the log that the user gave and tox's checkout filled in."""
        if self.log and not origin.was_built:
            origin = origin._replace(log=_named_log(self.log, wheel), log_was_named=True)
        elif self.log:
            self._host.remark(f"{self.log} is not used for {wheel.name}, which was built anew, with a log of its own")
        if self.tox_checkout and not origin.checkout:
            origin = origin._replace(checkout=self.tox_checkout, by_tox=True)
        return origin

    @cached_property
    def tox_checkout(self) -> Path | None:
        """The project folder that tox made its package from, or None unless tox's package is under test."""
        if self.named_by != _BY_TOX:
            return None
        # With tox's `change_dir`, the tests may run outside the checkout. So the project is also looked for above tox's
        # work folder (.tox), which is inside the checkout by default.
        tox_folder = Path(self._request.environment.get("TOX_WORK_DIR", self.project))
        for start in (self.project, tox_folder):
            folder = project_around(start)
            if folder and is_project(folder):
                return folder
        return None

    @property
    def is_release(self) -> bool:
        """Whether the wheels are treated as a complete release.

        That is the case if the user gave a folder or a glob, or several wheels that wheelcheck does not build itself.
        """
        plans = [target.planned for target in self.targets]
        if self.named_by == _BY_TOX:
            return False
        if any(planned.form.is_in_wheelhouse for planned in plans):
            return True
        built_elsewhere = [planned for planned in plans if not planned.builds]
        return len(built_elsewhere) > 1

    @property
    def has_every_wheel(self) -> bool:
        """Whether all the wheels of the release are under test, which the `covers` setting needs.

        The only wheel of a folder counts too, because a shell expands `wheelhouse/*.whl` to that one argument.
        """
        if self.is_release:
            return True
        if self.named_by or self._is_inside_cibuildwheel or len(self.targets) > 1:
            return False
        form = self.targets[0].planned.form
        wheel = Path(form.location)
        return form.kind == "wheel" and list(wheel.parent.glob("*.whl")) == [wheel]

    @cached_property
    def _sources(self) -> _Sources:
        """What the user asked to check.

        The first of these that is set wins: the command line, WHEELCHECK_WHEEL, TOX_PACKAGE, the `wheel` setting. If
        none is set, the project is built.
        """
        request = self._request
        if request.sources:
            texts = tuple(_nonempty_text(source) for source in request.sources)
            return _Sources(texts, request.here, request.sources[0].named_by)
        if given := self._variable("WHEELCHECK_WHEEL"):
            return _Sources((given.text,), request.here, given.named_by)
        if given := self._variable(_BY_TOX):
            texts = tuple(text for text in given.text.split(os.pathsep) if text)
            return _Sources(texts, request.here, _BY_TOX)
        if self.settings.wheel:
            return _Sources(self.settings.wheel, self.settings.root, _BY_SETTING)
        return _Sources((str(self.project),), self.project, is_default=True)

    @property
    def _is_inside_cibuildwheel(self) -> bool:
        return self._request.environment.get("CIBUILDWHEEL", "0") not in ("", "0")

    def _refuse_inside_cibuildwheel(self, reason: str) -> None:
        if self._is_inside_cibuildwheel:
            raise WheelcheckError(
                f"inside cibuildwheel (CIBUILDWHEEL is set) {reason}, and a new build would not be the wheel that you "
                f"ship; name the wheel with {self._request.names.wheel}"
            )

    def _variable(self, name: str) -> Given | None:
        text = self._request.environment.get(name, "").strip()
        return Given(text, name) if text else None

    def _path(self, given: Given) -> Path:
        return absolute(_nonempty_text(given), self._request.here)


def _named_log(given: Path, wheel: Path) -> Path:
    """Return the wheel's log. `given` is that file, or a folder of logs."""
    log = given / log_name(wheel) if given.is_dir() else given
    if log != given and not log.is_file():
        raise WheelcheckError(printable(f"{given} has no {log.name}"))
    with suppress(OSError):  # The error is reported when the log or the wheel is read.
        if is_of_another_build(log, wheel):
            raise WheelcheckError(
                printable(f"{log} is the log of another build: {wheel.name} has since been replaced or changed")
            )
    return log


def absolute(text: str, base: Path) -> Path:
    # A shell does not expand the ~ in --option=~/path, so it is expanded here.
    return Path(os.path.normpath(base / os.path.expanduser(text)))  # noqa: PTH111 - never raises


def _nonempty_text(given: Given) -> str:
    if not given.text.strip():
        raise WheelcheckError(f"{given.named_by or 'a SOURCE'} {IS_EMPTY}")
    return given.text


def _unique_ids(plans: list[Planned]) -> list[str]:
    """Return a unique test id for each planned wheel.

    The id is the wheel's short label if that is unique. Otherwise it is the full name, with a number if needed.
    """
    label_counts = Counter(planned.label for planned in plans)
    names = []
    for planned in plans:
        has_unique_label = label_counts[planned.label] == 1
        names.append(planned.label if has_unique_label else planned.name)
    name_counts = Counter(names)
    seen: Counter[str] = Counter()
    ids = []
    for name in names:
        seen[name] += 1
        ids.append(name if name_counts[name] == 1 else f"{name}-{seen[name]}")
    return ids
