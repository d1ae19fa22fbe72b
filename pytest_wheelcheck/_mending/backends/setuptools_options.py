"""Where a setuptools project sets each option, or would: in pyproject.toml, in setup.py or in setup.cfg."""

from __future__ import annotations

from ..._backends.configuration import as_table, strings_in
from ..._backends.setuptools import FINDERS, Setuptools
from ..edits import Setting


class Options:
    """The setuptools options of one project. Methods take an option's name as in setup.py, such as "py_modules"."""

    def __init__(self, backend: Setuptools) -> None:
        self._backend = backend
        self._script = backend.script

    @property
    def packages(self) -> Setting:
        return self._list("packages")

    @property
    def py_modules(self) -> Setting:
        return self._list("py_modules")

    @property
    def has_package_dir(self) -> bool:
        return bool(self._file_with("package_dir"))

    def finder(self, key: str) -> Setting:
        file = self.packages.file
        tables = {"pyproject.toml": "tool.setuptools.packages.find", "setup.cfg": "options.packages.find"}
        return Setting(tables.get(file, ""), key, file)

    def per_package(self, option: str, package: str) -> Setting:
        file = self._file_with(option) or self._home
        tables = {"pyproject.toml": f"tool.setuptools.{option.replace('_', '-')}", "setup.cfg": f"options.{option}"}
        return Setting(tables.get(file, option), package, file)

    def values(self, place: Setting) -> list[str]:
        """Return the strings in a list setting. From setup.py, only literal values can be read."""
        if place.file == "setup.cfg":
            return self._backend.section(place.table).get(place.key, [])
        if place.file == "pyproject.toml":
            return strings_in(as_table(self._backend.configuration.value(place.table)).get(place.key))
        if place.key in ("include", "exclude") and not place.table:
            position = 1 if place.key == "exclude" else 2
            names = []
            for call in self._script.calls(*FINDERS):
                names += strings_in(self._script.argument(call, place.key, position))
            return names
        value = self._in_script(place.table or place.key)
        return strings_in(as_table(value).get(place.key) if place.table else value)

    @property
    def discovers_by_itself(self) -> bool:
        """Whether automatic discovery is on, as it is when neither `packages` nor `py_modules` is set."""
        return not (self._file_with("packages") or self._file_with("py_modules"))

    @property
    def has_finder(self) -> bool:
        if self.packages.file == "pyproject.toml":
            return isinstance(self._backend.configuration.value("tool.setuptools.packages"), dict)
        if self.packages.file == "setup.cfg":
            return self.values(self.packages) in (["find:"], ["find_namespace:"])
        return bool(self._script.calls(*FINDERS))

    @property
    def includes_package_data(self) -> bool:
        """Whether the files of a package that are in the sdist's list ship in the wheel."""
        file = self._file_with("include_package_data")
        if file == "pyproject.toml":
            return self._backend.configuration.value("tool.setuptools.include-package-data") is True
        if file == "setup.cfg":
            return "".join(self.values(self._list("include_package_data"))).lower() in ("1", "true", "yes")
        if file == "setup.py":
            return bool(self._in_script("include_package_data"))
        return self._home == "pyproject.toml"  # the default is true only for a project with a [project] table

    @property
    def takes_tracked_files(self) -> bool:
        """Whether every file that git tracks in a package ships, as it does with setuptools-scm."""
        texts = self._backend.configuration.texts.values()
        return self.includes_package_data and any("setuptools_scm" in text.replace("-", "_") for text in texts)

    @property
    def data_belongs_in_the_manifest(self) -> bool:
        """Whether to list new data in MANIFEST.in: the project does so already, or else setup.py would need an edit."""
        file = self._file_with("package_data")
        uses_manifest = not file and any(rule.adds for rule in self._backend.manifest)
        return self.includes_package_data and (uses_manifest or (file or self._home) == "setup.py")

    def _list(self, option: str) -> Setting:
        file = self._file_with(option) or self._home
        if file == "pyproject.toml":
            return Setting("tool.setuptools", option.replace("_", "-"))
        return Setting("options" if file == "setup.cfg" else "", option, file)

    def _file_with(self, option: str) -> str | None:
        """Return the name of the file whose value of an option counts, or None if no file sets the option."""
        if self._backend.configuration.value(f"tool.setuptools.{option.replace('_', '-')}") is not None:
            return "pyproject.toml"
        if any(option in dict(self._script.keywords(call)) for call in self._script.calls("setup")):
            return "setup.py"
        if option in self._backend.section("options") or self._backend.section(f"options.{option}"):
            return "setup.cfg"
        return None

    @property
    def _home(self) -> str:
        """The file for an option that is not set yet. setuptools reads its table only beside [project]."""
        if self._backend.configuration.value("project") is not None:
            return "pyproject.toml"
        is_declared = "name" in self._backend.section("metadata") or self._backend.section("options")
        return "setup.cfg" if is_declared or "setup.py" not in self._backend.configuration.texts else "setup.py"

    def _in_script(self, option: str) -> object:
        return next((self._script.argument(call, option) for call in self._script.calls("setup")), None)
