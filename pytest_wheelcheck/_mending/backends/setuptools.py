"""setuptools: modules ship by package and data by pattern, and each option may be set in any of three files."""

from __future__ import annotations

import glob
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile

from ..._analysis.compare.file_roles import is_test
from ..._backends import PackageFile
from ..._backends.setuptools import Setuptools
from ..._text import listing, spelt
from ..._wheel.layout import folders_above, parents
from ..._wheel.litter import litter_of
from ..cover import Pattern, cover
from ..edits import Add, AddCommands, ByHand, Create, DeclareByHand, Edit, Entry, Remove, Set, Setting, add
from ..project import source_paths
from .recipe import Recipe, unmatched
from .setuptools_declarations import SetuptoolsDeclarations
from .setuptools_options import Options


class SetuptoolsRecipe(Recipe):
    backend_class = Setuptools
    declarations = SetuptoolsDeclarations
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
        kept = self.staying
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
        # A file below a package that stays can still ship as that package's data, even from an excluded subpackage.
        inside = _files_in(staying, files)
        if any(map(self._is_taken, inside)) or not modules:
            yield from self._exclude_data(inside, kept)
        # setuptools warns about an excluded subpackage whose files are in the sdist, so remove them from there too.
        in_dropped = _files_in(set(packages), inside)
        if options.includes_package_data and any(map(self._is_taken, in_dropped)):
            yield from self.drop_from_sdist(source_paths(in_dropped))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return [AddCommands([_command("exclude", each) for each in self.project.to_exclude(paths)])]

    def _ship_modules(self, files: list[PackageFile]) -> Iterator[Edit]:
        options = self._options
        loose, names = _loose_modules(files), sorted(_packages_of(files))
        if options.discovers_by_itself:
            # Listing any package or module turns automatic discovery off, so list those that ship already too.
            if loose or any(map(self.project.is_in_a_lost_package, files)):
                yield from add(options.packages, [*sorted(self._shipped_packages), *names])
                yield from add(options.py_modules, [*_loose_modules(self.project.shipped), *loose])
            return
        yield from add(options.py_modules, loose)
        if not options.has_finder:
            yield from add(options.packages, names)
            return
        if any(file.source_path == f"src/{file.path}" and self.project.is_in_a_lost_package(file) for file in files):
            yield from self._search_src()
        yield from self._have_finder_take(names, files)
        if not self._backend.finds_namespaces:
            yield from self._make_packages(files)

    def _search_src(self) -> Iterator[Edit]:
        """Point the package finder at src/. Unlike automatic discovery, it does not look there by itself."""
        options = self._options
        where = options.finder("where")
        if where.file == "setup.py":
            if not options.has_package_dir:
                yield ByHand('in setup.py, give the finder `where="src"`, and add `package_dir={"": "src"}`')
        elif set(map(posixpath.normpath, self.patterns(where))) <= {"."}:
            yield Set(where, ["src"] if where.file == "pyproject.toml" else "src")
            if where.file == "setup.cfg" and not options.has_package_dir:
                yield Add(where._replace(table="options", key="package_dir"), ["=src"])

    def _have_finder_take(self, names: list[str], new_modules: list[PackageFile]) -> Iterator[Edit]:
        """Change the finder's `exclude` and `include`, so that it finds the packages `names` and no unwanted one."""
        if not names:
            return
        include, exclude = map(self._options.finder, ("include", "exclude"))
        unwanted = self._packages_left_out(new_modules)
        edits, others = self.remove_all(exclude, _matches_name, names, unwanted.difference(names))
        yield from (*edits, *add(exclude, sorted(others)))
        if self.patterns(include):
            yield from add(include, _name_patterns(self._unmatched(include, names), unwanted - others))

    def _find_namespaces(self, new_modules: list[PackageFile]) -> Iterator[Edit]:
        """Make the finder accept namespace packages. It then accepts every folder, so limit it to what should ship."""
        options = self._options
        include = options.finder("include")
        if include.file == "setup.py":
            limit = "" if self.patterns(include) else f" with `include={spelt(self._own_packages(new_modules))}`"
            yield ByHand(f"replace `find_packages` in setup.py by `find_namespace_packages`{limit}")
            return
        if include.file == "setup.cfg":
            yield Set(options.packages, "find_namespace:")
        else:
            yield Set(options.finder("namespaces"), True)
        if not self.patterns(include):
            yield from add(include, self._own_packages(new_modules))
        tests = [name for name in self._packages_left_out(new_modules) if is_test(f"{name.replace('.', '/')}/")]
        yield from self._drop_packages(sorted(tests), _packages_of([*self.staying, *new_modules]))

    def _own_packages(self, new_modules: list[PackageFile]) -> list[str]:
        """Return patterns for the finder's `include` that match the top-level packages: ["demo", "demo.*"]."""
        names = _packages_of([*self.staying, *new_modules])
        return _with_subpackages(sorted({name.partition(".")[0] for name in names}))

    def _unmatched(self, place: Setting, names: Iterable[str]) -> list[str]:
        return unmatched(names, self.patterns(place), _matches_name)

    def _declare_data_folders(self, data: list[PackageFile], new_modules: list[PackageFile]) -> Iterator[Edit]:
        """Declare the folders of the data as packages.

        With include-package-data, setuptools warns about an importable folder of data that is not in `packages`.
        """
        options = self._options
        if not options.includes_package_data or options.discovers_by_itself:
            return
        folders = set()
        for package, rests in self._by_package(data, [*self.project.shipped_beside(data), *new_modules]).items():
            for rest in rests:
                if importable := list(takewhile(str.isidentifier, rest.split("/")[:-1])):
                    folders.add(".".join([_dotted(package), *importable]))
        names = sorted(folders.difference(self.entries(options.packages)))
        edits = list(self._have_finder_take(names, new_modules)) if options.has_finder else add(options.packages, names)
        if names and options.has_finder and not self._backend.finds_namespaces:
            edits += self._find_namespaces(new_modules)
        if options.packages.file != "setup.py":
            yield from edits
        elif edits:  # an __init__.py would end the warning too, but code that lists the folder would then find it
            yield DeclareByHand(", and ".join(map(str, edits)))

    def _packages_left_out(self, wanted: list[PackageFile]) -> set[str]:
        """Return the subpackages in the source that do not ship, and that hold none of the `wanted` modules."""
        return _packages_of(self.project.in_packages) - _packages_of(wanted) - self._shipped_packages

    def _make_packages(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Create each missing __init__.py above the files, because `find_packages` skips a folder without one.

        A top-level folder without one is a namespace, and must stay so. The finder is then changed instead.
        """
        needed = set()
        for file in files:
            depth = file.path.count("/")
            inits = [f"{folder}/__init__.py" for folder in parents(file.source_path)][:depth]
            if inits and inits[-1] not in self.project.files:
                yield from self._find_namespaces(files)
                return
            needed.update(inits)
        yield from map(Create, sorted(needed - self.project.files))

    def _spell_out_discovery(self, kept: list[PackageFile]) -> Iterator[Edit]:
        """Replace automatic discovery, which cannot exclude anything, with a finder that finds the same packages."""
        options = self._options
        if options.packages.file != "pyproject.toml":
            yield ByHand(f"set {options.packages} to a finder, or to {listing(sorted(_packages_of(kept)))}")
        elif folders := sorted({posixpath.dirname(place) for place in self.project.roots.values()} - {""}):
            yield from add(options.finder("where"), folders)
        else:  # without `include`, the finder would take every folder of the project
            yield from add(options.finder("include"), self._own_packages([]))
        yield from add(options.py_modules, _loose_modules(kept))

    def _exclude_data(self, files: list[PackageFile], kept: list[PackageFile]) -> Iterator[Edit]:
        for package, rests in self._by_package(files, kept).items():
            patterns = cover(rests, self._within(_dotted(package), kept), whole_folders=True)
            # In exclude-package-data, a single star spans folders.
            globs = (each.as_glob().replace("**/*", "*").replace("**/", "*") for each in patterns)
            yield from add(self._options.per_package("exclude_package_data", _dotted(package)), globs)

    def _drop_packages(self, names: list[str], kept: set[str]) -> Iterator[Edit]:
        options = self._options
        if not (options.has_finder or options.discovers_by_itself):
            listed = self.entries(options.packages)
            yield from (Remove(options.packages, name) for name in names if name in listed)
            return
        exclude = options.finder("exclude")
        needed = {each for name in kept for each in _with_parents(name)}
        patterns = []
        for name in self._unmatched(exclude, names):
            # Exclude the outermost package that holds nothing to keep. If even this one does, exclude it alone.
            droppable = [each for each in _with_parents(name) if each not in needed]
            patterns += _with_subpackages([droppable[-1]]) if droppable else [name]
        yield from add(exclude, (each for each in dict.fromkeys(patterns) if each not in self.patterns(exclude)))

    def _add_data(self, files: list[PackageFile], new_modules: list[PackageFile]) -> Iterator[Edit]:
        source_path_of = dict(files)
        for package, rests in self._by_package(files, [*self.project.shipped_beside(files), *new_modules]).items():
            place = source_path_of[f"{package}/{rests[0]}"].removesuffix(rests[0])
            others = [path.removeprefix(place) for path in self.project.not_to_match(rests, place.rstrip("/"))]
            patterns = (each.as_glob() for each in cover(rests, others))
            yield from add(self._options.per_package("package_data", _dotted(package)), patterns)

    def _stop_excluding_data(self, files: list[PackageFile]) -> Iterator[Edit]:
        if not self._backend.excluded_data:
            return
        data = [file for file in self.project.in_packages if not _is_module(file)]
        for key in self._backend.excluded_data:
            place = self._options.per_package("exclude_package_data", key)
            edits, others = self.remove_all(place, _matches_name, self._within(key, files), self._within(key, data))
            yield from (*edits, *add(place, map(glob.escape, sorted(others))))

    def _within(self, key: str, files: list[PackageFile]) -> list[str]:
        """Return the files' paths relative to the package `key`. The keys "" and "*" stand for every package."""
        if key in ("", "*"):
            packages = folders_above(file.path for file in self.project.shipped)
            return [rest for package in packages for rest in self._within(_dotted(package), files)]
        folder = f"{key.replace('.', '/')}/"
        return [file.path.removeprefix(folder) for file in files if file.path.startswith(folder)]

    def _by_package(self, files: list[PackageFile], shipped: list[PackageFile]) -> dict[str, list[str]]:
        """Group the files by the folder of their package, each as its path relative to that folder.

        A file's package is the nearest folder with an __init__.py, or else with a module, or else the top folder.
        """
        regular = {posixpath.dirname(file.path) for file in shipped if file.path.endswith("/__init__.py")}
        with_code = {posixpath.dirname(file.path) for file in shipped if _is_module(file)}
        found: dict[str, list[str]] = {}
        for file in files:
            above = list(parents(file.path))
            if not above:
                continue
            packages = [each for each in above if each in regular] or [each for each in above if each in with_code]
            package = packages[0] if packages else above[-1]
            found.setdefault(package, []).append(file.path.removeprefix(f"{package}/"))
        return found

    def _is_taken(self, file: PackageFile) -> bool:
        """Whether some setting selects the file as package data. Exclusions are not considered."""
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
    """Whether setuptools ships the file as a module. A .py file in a folder such as `{{name}}/` is data."""
    return file.path.endswith(".py") and all(map(str.isidentifier, file.path.split("/")[:-1]))


def _package_of(file: PackageFile) -> str:
    return _dotted(posixpath.dirname(file.path))


def _packages_of(files: Iterable[PackageFile]) -> set[str]:
    return {_package_of(file) for file in files if _is_module(file)} - {""}


def _files_in(packages: set[str], files: list[PackageFile]) -> list[PackageFile]:
    """Return the files that lie at any depth in one of the packages."""
    return [file for file in files if not packages.isdisjoint(map(_dotted, parents(file.path)))]


def _loose_modules(files: Iterable[PackageFile]) -> list[str]:
    """Return the names of the top-level modules among the files."""
    return [file.path.removesuffix(".py") for file in files if _is_module(file) and "/" not in file.path]


def _dotted(folder: str) -> str:
    return folder.replace("/", ".")


def _matches_name(pattern: str, name: str) -> bool:
    return fnmatchcase(name, pattern)


def _with_subpackages(names: Iterable[str]) -> list[str]:
    return [pattern for name in names for pattern in (name, f"{name}.*")]


def _with_parents(name: str) -> list[str]:
    """Return a package and its parents, nearest first: ["a.b", "a"] for "a.b"."""
    return [name, *map(_dotted, parents(name.replace(".", "/")))]


def _name_patterns(names: list[str], unwanted: set[str]) -> list[str]:
    """Return the finder's patterns for these packages, as wide as they can be without matching an unwanted one.

    "demo.*" is better than "demo.sub", because it also finds the next subpackage that is added.
    """
    return list(dict.fromkeys(_widest_pattern(name, unwanted) for name in names))


def _widest_pattern(name: str, unwanted: set[str]) -> str:
    for parent in reversed(_with_parents(name)[1:]):
        pattern = f"{parent}.*"
        if not any(fnmatchcase(package, pattern) for package in unwanted):
            return pattern
    return name


def _command(verb: str, pattern: Pattern) -> str:
    """Return the line of MANIFEST.in for a pattern. `verb` is "include" or "exclude"."""
    folder = _escaped(pattern.folder)
    if pattern.is_whole_folder:
        return f"{'graft' if verb == 'include' else 'prune'} {folder}"
    if not pattern.is_deep:
        return f"{verb} {pattern.as_glob(_escaped)}"
    if folder:
        return f"recursive-{verb} {folder} {pattern.base(_escaped)}"
    return f"global-{verb} {pattern.base(_escaped)}"


def _escaped(text: str) -> str:
    """Escape a path for MANIFEST.in. That file has no quoting, so white space and `#` become the wildcard `?`."""
    return re.sub(r"[\s#]", "?", glob.escape(text))
