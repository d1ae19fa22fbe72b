"""Finding the file in which a setuptools project sets an option, or should: pyproject.toml, setup.py or setup.cfg."""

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
        return self._setting("packages")

    @property
    def py_modules(self) -> Setting:
        return self._setting("py_modules")

    @property
    def has_package_dir(self) -> bool:
        return bool(self._file_with("package_dir"))

    def finder(self, key: str) -> Setting:
        """Return one of the package finder's settings: "where", "include", "exclude" or "namespaces"."""
        file = self.packages.file
        tables = {"pyproject.toml": "tool.setuptools.packages.find", "setup.cfg": "options.packages.find"}
        return Setting(tables.get(file, ""), key, file)

    def per_package(self, option: str, package: str) -> Setting:
        """Return one package's entry in an option that is a table of packages, such as "package_data"."""
        file = self._file_with(option) or self._default_file
        tables = {"pyproject.toml": f"tool.setuptools.{option.replace('_', '-')}", "setup.cfg": f"options.{option}"}
        return Setting(tables.get(file, option), package, file)

    def values(self, setting: Setting) -> list[str]:
        """Return the strings in a list setting. From setup.py, only literal values can be read."""
        if setting.file == "setup.cfg":
            return self._backend.section(setting.table).get(setting.key, [])
        if setting.file == "pyproject.toml":
            return strings_in(as_table(self._backend.configuration.value(setting.table)).get(setting.key))
        if setting.key in ("include", "exclude") and not setting.table:
            # The finder's signature is find_packages(where, exclude, include).
            position = 1 if setting.key == "exclude" else 2
            names = []
            for call in self._script.calls(*FINDERS):
                names += strings_in(self._script.argument(call, setting.key, position))
            return names
        if setting.table:
            return strings_in(as_table(self._setup_argument(setting.table)).get(setting.key))
        return strings_in(self._setup_argument(setting.key))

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
        """Whether `include-package-data` is on, so that a package's files in the sdist also ship in the wheel."""
        file = self._file_with("include_package_data")
        if file == "pyproject.toml":
            return self._backend.configuration.value("tool.setuptools.include-package-data") is True
        if file == "setup.cfg":
            return "".join(self.values(self._setting("include_package_data"))).lower() in ("1", "true", "yes")
        if file == "setup.py":
            return bool(self._setup_argument("include_package_data"))
        return self._default_file == "pyproject.toml"  # The default is true only if there is a [project] table.

    @property
    def takes_tracked_files(self) -> bool:
        """Whether every file that git tracks in a package ships, as it does with setuptools-scm."""
        if not self.includes_package_data:
            return False
        texts = self._backend.configuration.texts.values()
        return any("setuptools_scm" in text.replace("-", "_") for text in texts)

    @property
    def data_belongs_in_the_manifest(self) -> bool:
        """Whether to list new data files in MANIFEST.in, and not in `package-data`.

        MANIFEST.in works for the wheel only if include-package-data is on. It is then chosen in two cases: the project
        has no `package-data` and already adds files in MANIFEST.in, or `package-data` would have to be edited in
        setup.py.
        """
        if not self.includes_package_data:
            return False
        file = self._file_with("package_data")
        if file:
            return file == "setup.py"
        uses_manifest = any(rule.adds for rule in self._backend.manifest)
        return uses_manifest or self._default_file == "setup.py"

    def _setting(self, option: str) -> Setting:
        file = self._file_with(option) or self._default_file
        if file == "pyproject.toml":
            return Setting("tool.setuptools", option.replace("_", "-"))
        return Setting("options" if file == "setup.cfg" else "", option, file)

    def _file_with(self, option: str) -> str | None:
        """Return the name of the file whose value of an option counts, or None if no file sets the option."""
        if self._backend.configuration.value(f"tool.setuptools.{option.replace('_', '-')}") is not None:
            return "pyproject.toml"
        for call in self._script.calls("setup"):
            if option in dict(self._script.keywords(call)):
                return "setup.py"
        if option in self._backend.section("options") or self._backend.section(f"options.{option}"):
            return "setup.cfg"
        return None

    @property
    def _default_file(self) -> str:
        """The file for an option that is not set yet. setuptools reads [tool.setuptools] only if [project] exists."""
        if self._backend.configuration.value("project") is not None:
            return "pyproject.toml"
        uses_setup_cfg = "name" in self._backend.section("metadata") or self._backend.section("options")
        if uses_setup_cfg or "setup.py" not in self._backend.configuration.texts:
            return "setup.cfg"
        return "setup.py"

    def _setup_argument(self, option: str) -> object:
        """Return the literal value of an option in the first call of `setup()`, or None."""
        calls = self._script.calls("setup")
        return self._script.argument(calls[0], option) if calls else None
