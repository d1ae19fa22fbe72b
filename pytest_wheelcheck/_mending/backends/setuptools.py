"""setuptools: modules ship by package and data by pattern, and each option may be set in any of three files."""

from __future__ import annotations

import glob
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile

from ..._sources.buildsystem import PackageFile
from ..._sources.buildsystem.setuptools import Setuptools
from ..._text import listing
from ..._wheel.layout import parents
from ..._wheel.litter import litter_of
from ..cover import Pattern, cover
from ..edits import Add, AddCommands, ByHand, Create, Edit, Entry, Remove, Setting, add
from ..project import source_paths
from .recipe import Recipe
from .setuptools_options import Options


class SetuptoolsRecipe(Recipe):
    must_be_told_of_data = True

    def entries(self, place: Setting) -> list[Entry]:
        return list(self._options.values(place))

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        backend = self._backend
        untracked = self.project.untracked.intersection(source_paths(files))
        if untracked and self._options.takes_tracked_files and not any(map(_is_module, files)):
            yield ByHand("setuptools-scm ships only what git tracks")
            return
        modules = [file for file in files if _is_module(file)]
        data = [file for file in files if not _is_module(file)]
        yield from self._ship_modules([file for file in modules if _package_of(file) not in self._shipped_packages])
        yield from self._stop_excluding_data(data)
        pruned = [file for file in files if backend.is_pruned(file)]
        if self._options.data_belongs_in_the_manifest:
            pruned += [file for file in data if not backend.including(file)]
        else:
            yield from self._add_data([file for file in data if not self._is_taken(file)], modules)
        yield from self._declare_data_folders(data, modules)
        if pruned:
            yield from self.ship_in_sdist(source_paths(pruned))

    def ship_in_sdist(self, paths: list[str]) -> list[Edit]:
        return [AddCommands([_command("include", each) for each in self.project.to_include(paths)])]

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        options = self._options
        kept = sorted(set(self.project.shipped).difference(files))
        modules = [file for file in files if _is_module(file) and not litter_of(file.path)]
        staying = _packages_of(kept)
        packages = sorted(_packages_of(modules) - staying)
        if options.discovers_by_itself and (packages or _loose_modules(modules)):
            yield from self._spell_out_discovery(kept)
        yield from self._drop_packages(packages, staying)
        listed = self.entries(options.py_modules)
        yield from (Remove(options.py_modules, name) for name in _loose_modules(modules) if name in listed)
        if stuck := [file.source_path for file in modules if _package_of(file) in staying]:
            yield ByHand(f"setuptools ships every module of a package, so move {listing(stuck, 3)} out of it")
        # What lies in a package that stays can still come along as its data, even a subpackage that is excluded.
        inside = [file for file in files if not staying.isdisjoint(map(_dotted, parents(file.path)))]
        if any(map(self._is_taken, inside)) or not modules:
            yield from self._exclude_data(inside, kept)

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return [AddCommands([_command("exclude", each) for each in self.project.to_exclude(paths)])]

    def _ship_modules(self, files: list[PackageFile]) -> Iterator[Edit]:
        options = self._options
        loose, names = _loose_modules(files), sorted(_packages_of(files))
        if options.discovers_by_itself:
            # Naming one would end the search for all the others.
            if loose or any(map(self.project.is_in_a_lost_package, files)):
                yield from add(options.packages, [*sorted(self._shipped_packages), *names])
                yield from add(options.py_modules, [*_loose_modules(self.project.shipped), *loose])
            return
        yield from add(options.py_modules, loose)
        if not options.has_finder:
            yield from add(options.packages, names)
            return
        unwanted = self._packages_left_out(files)
        edits, others = self.narrow(options.finder("exclude"), _matches_name, names, unwanted)
        yield from (*edits, *add(options.finder("exclude"), sorted(others)))
        if patterns := self.patterns(options.finder("include")):
            unnamed = [name for name in names if not any(_matches_name(each, name) for each in patterns)]
            yield from add(options.finder("include"), _name_patterns(unnamed, unwanted - others))
        if not self._backend.finds_namespaces:
            yield from self._make_packages(files)

    def _declare_data_folders(self, data: list[PackageFile], new_modules: list[PackageFile]) -> Iterator[Edit]:
        """With include-package-data, setuptools warns of a folder of data that could be imported and is no package."""
        options = self._options
        if not options.includes_package_data or options.discovers_by_itself:
            return
        folders = set()
        for package, rests in self._by_package(data, [*self.project.shipped, *new_modules]).items():
            for rest in rests:
                if importable := list(takewhile(str.isidentifier, rest.split("/")[:-1])):
                    folders.add(".".join([_dotted(package), *importable]))
        names = sorted(folders.difference(self.entries(options.packages)))
        if not options.has_finder:
            yield from add(options.packages, names)
            return
        patterns = self.patterns(options.finder("include"))
        unnamed = [name for name in names if not any(fnmatchcase(name, each) for each in patterns)]
        if names and self.entries(options.packages) == ["find:"]:
            yield from (Remove(options.packages, "find:"), Add(options.packages, ["find_namespace:"]))
            if not patterns:  # it would take every folder of the project
                yield from add(options.finder("include"), _with_subpackages(self.project.roots))
        if patterns and options.packages.file != "setup.py":
            yield from add(options.finder("include"), _name_patterns(unnamed, self._packages_left_out(new_modules)))

    def _packages_left_out(self, wanted: list[PackageFile]) -> set[str]:
        """Those within the wheel's packages that are not shipped, and are not to be."""
        return _packages_of(self.project.in_packages) - _packages_of(wanted) - self._shipped_packages

    def _make_packages(self, files: list[PackageFile]) -> Iterator[Edit]:
        """The finder passes over a folder without an __init__.py. A namespace must not get one."""
        bare = set()
        for file in files:
            above = [posixpath.join(each, "__init__.py") for each in parents(file.source_path)][: file.path.count("/")]
            if above[-1:] and above[-1] not in self.project.files:
                yield ByHand(f"{posixpath.dirname(above[-1])} has no __init__.py, so find namespace packages too")
                return
            bare.update(above)
        yield from map(Create, sorted(bare - self.project.files))

    def _spell_out_discovery(self, kept: list[PackageFile]) -> Iterator[Edit]:
        """Automatic discovery takes no exceptions, so the finder has to stand in for it."""
        options = self._options
        if options.packages.file != "pyproject.toml":
            yield ByHand(f"set {options.packages} to a finder, or to {listing(sorted(_packages_of(kept)))}")
        elif folders := sorted({posixpath.dirname(place) for place in self.project.roots.values()} - {""}):
            yield from add(options.finder("where"), folders)
        else:  # it would take every folder of the project
            tops = sorted({name.partition(".")[0] for name in _packages_of(kept)})
            yield from add(options.finder("include"), _with_subpackages(tops))
        yield from add(options.py_modules, _loose_modules(kept))

    def _exclude_data(self, files: list[PackageFile], kept: list[PackageFile]) -> Iterator[Edit]:
        for package, rests in self._by_package(files, kept).items():
            patterns = cover(rests, self._within(_dotted(package), kept), whole_folders=True)
            # Here a single star spans folders.
            globs = (each.as_glob().replace("**/*", "*").replace("**/", "*") for each in patterns)
            yield from add(self._options.per_package("exclude_package_data", _dotted(package)), globs)

    def _drop_packages(self, names: list[str], kept: set[str]) -> Iterator[Edit]:
        options = self._options
        if not (options.has_finder or options.discovers_by_itself):
            listed = self.entries(options.packages)
            yield from (Remove(options.packages, name) for name in names if name in listed)
            return
        outermost = [name for name in names if not any(name.startswith(f"{other}.") for other in names)]
        whole = [name for name in outermost if not any(other.startswith(f"{name}.") for other in kept)]
        rest = [name for name in names if not any(f"{name}.".startswith(f"{top}.") for top in whole)]
        yield from add(options.finder("exclude"), [*_with_subpackages(whole), *rest])

    def _add_data(self, files: list[PackageFile], new_modules: list[PackageFile]) -> Iterator[Edit]:
        for package, rests in self._by_package(files, [*self.project.shipped, *new_modules]).items():
            place = next(
                file.source_path.removesuffix(rests[0]) for file in files if file.path == f"{package}/{rests[0]}"
            )
            alike = {posixpath.splitext(rest)[1] for rest in rests} - {".py"}
            harmless = {file.source_path for file in self.project.shipped if posixpath.splitext(file.path)[1] in alike}
            others = [path.removeprefix(place) for path in self.project.files - harmless if path.startswith(place)]
            patterns = (each.as_glob() for each in cover(rests, others))
            yield from add(self._options.per_package("package_data", _dotted(package)), patterns)

    def _stop_excluding_data(self, files: list[PackageFile]) -> Iterator[Edit]:
        data = [file for file in self.project.in_packages if not _is_module(file)]
        for key in self._backend.excluded_data:
            place = self._options.per_package("exclude_package_data", key)
            edits, others = self.narrow(place, _matches_name, self._within(key, files), self._within(key, data))
            yield from (*edits, *add(place, map(glob.escape, sorted(others))))

    def _within(self, key: str, files: list[PackageFile]) -> list[str]:
        """The files' paths within the package that a key names, or within any for the key that means all."""
        if key in ("", "*"):
            packages = {folder for file in self.project.shipped for folder in parents(file.path)}
            return [rest for package in packages for rest in self._within(_dotted(package), files)]
        folder = f"{key.replace('.', '/')}/"
        return [file.path.removeprefix(folder) for file in files if file.path.startswith(folder)]

    def _by_package(self, files: list[PackageFile], shipped: list[PackageFile]) -> dict[str, list[str]]:
        """Each file's path within the nearest package. The part of a namespace above that is no package itself."""
        regular = {posixpath.dirname(file.path) for file in shipped if file.path.endswith("/__init__.py")}
        with_code = {posixpath.dirname(file.path) for file in shipped if _is_module(file)}
        found: dict[str, list[str]] = {}
        for file in files:
            above = list(parents(file.path))
            nearest = [each for each in above if each in regular] or [each for each in above if each in with_code]
            for package in nearest[:1] or above[-1:]:
                found.setdefault(package, []).append(file.path.removeprefix(f"{package}/"))
        return found

    def _is_taken(self, file: PackageFile) -> bool:
        """Whether it is data of its package already, were it not excluded."""
        options = self._options
        is_listed = options.takes_tracked_files or bool(self._backend.in_manifest(file))
        return bool(self._backend.in_package_data(file)) or (options.includes_package_data and is_listed)

    @cached_property
    def _shipped_packages(self) -> set[str]:
        return _packages_of(self.project.shipped)

    @cached_property
    def _backend(self) -> Setuptools:
        assert isinstance(self.project.backend, Setuptools)
        return self.project.backend

    @cached_property
    def _options(self) -> Options:
        return Options(self._backend)


def _is_module(file: PackageFile) -> bool:
    """A script in a folder that cannot be imported, such as a project template, is data."""
    return file.path.endswith(".py") and all(map(str.isidentifier, file.path.split("/")[:-1]))


def _package_of(file: PackageFile) -> str:
    return _dotted(posixpath.dirname(file.path))


def _packages_of(files: Iterable[PackageFile]) -> set[str]:
    return {_package_of(file) for file in files if _is_module(file)} - {""}


def _loose_modules(files: Iterable[PackageFile]) -> list[str]:
    """The names of those that lie in no package."""
    return [file.path.removesuffix(".py") for file in files if _is_module(file) and "/" not in file.path]


def _dotted(folder: str) -> str:
    return folder.replace("/", ".")


def _matches_name(pattern: str, name: str) -> bool:
    return fnmatchcase(name, pattern)


def _with_subpackages(names: Iterable[str]) -> list[str]:
    return [pattern for name in names for pattern in (name, f"{name}.*")]


def _name_patterns(names: list[str], unwanted: set[str]) -> list[str]:
    """`demo.*` where that brings no package that is unwanted, so that the next subpackage is found too."""
    found = []
    for name in names:
        wider = (f"{_dotted(each)}.*" for each in reversed(list(parents(name.replace(".", "/")))))
        found.append(next((each for each in wider if not any(fnmatchcase(one, each) for one in unwanted)), name))
    return list(dict.fromkeys(found))


def _command(verb: str, pattern: Pattern) -> str:
    """A line of MANIFEST.in. `verb` is include or exclude."""
    folder = _escaped(pattern.folder)
    if pattern.is_whole_folder:
        return f"{'graft' if verb == 'include' else 'prune'} {folder}"
    if not pattern.is_deep:
        return f"{verb} {pattern.as_glob(_escaped)}"
    return (
        f"recursive-{verb} {folder} {pattern.base(_escaped)}" if folder else f"global-{verb} {pattern.base(_escaped)}"
    )


def _escaped(text: str) -> str:
    """MANIFEST.in has no quotes, so a blank or a comment's sign can only be matched by a wildcard."""
    return re.sub(r"[\s#]", "?", glob.escape(text))
