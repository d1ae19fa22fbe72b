"""The edits for setuptools, which ships modules by package and data files by pattern."""

from __future__ import annotations

import glob
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from ..._analysis.compare.file_roles import is_test
from ..._backends import PackageFile
from ..._backends.setuptools import Setuptools
from ..._text import listing, spelt
from ..._wheel.layout import folders_above, parents
from ..._wheel.litter import litter_of
from ..cover import as_globs, cover
from ..edits import Add, ByHand, Create, DeclareByHand, Edit, Entry, Remove, Set, Setting, add, in_words
from ..project import source_paths
from .recipe import Recipe, unmatched
from .setuptools_declarations import SetuptoolsDeclarations
from .setuptools_manifest import manifest_edit
from .setuptools_options import Options
from .setuptools_packages import (
    data_among,
    dotted,
    files_in,
    group_by_package,
    matches_name,
    modules_among,
    package_of,
    packages_of,
    patterns_to_exclude,
    patterns_to_include,
    top_level_modules,
    with_subpackages,
)


class SetuptoolsRecipe(Recipe):
    """The recipe for setuptools. A "finder" is `find_packages` in setup.py, or `packages.find` in another file."""

    backend_class = Setuptools
    declarations = SetuptoolsDeclarations
    must_be_told_of_data = True

    def entries(self, setting: Setting) -> list[Entry]:
        return list(self._options.values(setting))

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Ship modules by declaring their packages, and data files through `package-data` or MANIFEST.in."""
        modules, data = modules_among(files), data_among(files)
        untracked = self.project.untracked.intersection(source_paths(files))
        if untracked and self._options.takes_tracked_files and not modules:
            yield ByHand("setuptools-scm ships only what git tracks")
            return
        outside_shipped_packages = [file for file in modules if package_of(file) not in self._shipped_packages]
        yield from self._ship_modules(outside_shipped_packages)
        yield from self._stop_excluding_data(data)
        for_the_manifest = [file for file in files if self._backend.pruning(file)]
        if self._options.data_belongs_in_the_manifest:
            for_the_manifest += [file for file in data if not self._backend.including(file)]
        else:
            unselected = [file for file in data if not self._is_package_data(file)]
            yield from self._add_package_data(unselected, modules)
        yield from self._declare_data_folders(data, modules)
        if for_the_manifest:
            yield from self.ship_in_sdist(source_paths(for_the_manifest))

    def ship_in_sdist(self, paths: list[str]) -> list[Edit]:
        return [manifest_edit("include", self.project.patterns_to_include(paths))]

    def drop(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Drop modules by leaving out their whole packages, and data files through `exclude-package-data`."""
        options = self._options
        modules = [file for file in modules_among(files) if not litter_of(file.path)]
        kept_packages = packages_of(self.staying)
        dropped_packages = packages_of(modules) - kept_packages
        if options.discovers_by_itself and (dropped_packages or top_level_modules(modules)):
            yield from self._replace_automatic_discovery()
        yield from self._drop_packages(sorted(dropped_packages), kept_packages)
        yield from self._remove_listed(options.py_modules, top_level_modules(modules))
        undroppable = [file.source_path for file in modules if package_of(file) in kept_packages]
        if undroppable:
            yield ByHand(f"setuptools ships every module of a package, so move {listing(undroppable, 3)} out of it")
        # Excluding the subpackage demo.tests is not always enough. If demo is still shipped, the files in demo/tests/
        # can be shipped as package data of demo.
        below_kept = files_in(kept_packages, files)
        if self._has_package_data(below_kept) or not modules:
            yield from self._exclude_package_data(below_kept)
        # With include-package-data, setuptools warns if the sdist has the files of a subpackage that is excluded. So
        # those files are removed from the sdist too.
        in_dropped_subpackages = files_in(dropped_packages, below_kept)
        if options.includes_package_data and self._has_package_data(in_dropped_subpackages):
            yield from self.drop_from_sdist(source_paths(in_dropped_subpackages))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        return [manifest_edit("exclude", self.project.patterns_to_exclude(paths))]

    def _ship_modules(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Make `packages`, `py-modules` or the package finder select these modules, whichever the project uses."""
        options = self._options
        new_modules, new_packages = top_level_modules(files), sorted(packages_of(files))
        in_lost_packages = self.project.in_lost_packages(files)
        if options.discovers_by_itself:
            # Listing any package or module turns automatic discovery off, so list those that ship already too.
            if new_modules or in_lost_packages:
                yield from add(options.packages, sorted(self._shipped_packages) + new_packages)
                yield from add(options.py_modules, top_level_modules(self.project.shipped) + new_modules)
            return
        yield from add(options.py_modules, new_modules)
        if not options.has_finder:
            yield from add(options.packages, new_packages)
            return
        if any(file.source_path == f"src/{file.path}" for file in in_lost_packages):
            yield from self._search_src()
        yield from self._make_finder_include(new_packages, files)
        if not self._backend.finds_namespaces:
            yield from self._create_init_files(files)

    def _search_src(self) -> Iterator[Edit]:
        """Point the package finder at src/. Unlike automatic discovery, a finder does not look there by itself."""
        options = self._options
        where = options.finder("where")
        if where.file == "setup.py":
            if not options.has_package_dir:
                yield ByHand('in setup.py, give the finder `where="src"`, and add `package_dir={"": "src"}`')
            return
        searches_only_the_top = all(posixpath.normpath(folder) == "." for folder in self.patterns(where))
        if not searches_only_the_top:
            return
        yield Set(where, ["src"] if where.file == "pyproject.toml" else "src")
        if where.file == "setup.cfg" and not options.has_package_dir:
            yield Add(where._replace(table="options", key="package_dir"), ["=src"])

    def _make_finder_include(self, names: list[str], new_modules: list[PackageFile]) -> Iterator[Edit]:
        """Edit the package finder's `exclude` and `include` lists, so that it finds the packages `names`.

        The other packages that the finder leaves out are still left out after the edit.
        """
        if not names:
            return
        include, exclude = self._options.finder("include"), self._options.finder("exclude")
        unwanted = self._packages_left_out(new_modules)
        removals, to_exclude_again = self.remove_all(exclude, matches_name, names, unwanted.difference(names))
        yield from removals
        yield from add(exclude, sorted(to_exclude_again))
        if self.patterns(include):
            not_included = self._unmatched(include, names)
            yield from add(include, patterns_to_include(not_included, unwanted - to_exclude_again))

    def _find_namespaces(self, new_modules: list[PackageFile]) -> Iterator[Edit]:
        """Make the package finder accept namespace packages, which are folders without an __init__.py.

        The finder then treats every folder as a package. So its `include` is limited to the project's top-level
        packages, and the test packages that are not in the wheel are excluded.
        """
        options = self._options
        include = options.finder("include")
        if include.file == "setup.py":
            limit = "" if self.patterns(include) else f" with `include={spelt(self._top_level_patterns(new_modules))}`"
            yield ByHand(f"replace `find_packages` in setup.py by `find_namespace_packages`{limit}")
            return
        if include.file == "setup.cfg":
            yield Set(options.packages, "find_namespace:")
        else:
            yield Set(options.finder("namespaces"), True)
        if not self.patterns(include):
            yield from add(include, self._top_level_patterns(new_modules))
        test_packages = []
        for name in self._packages_left_out(new_modules):
            if is_test(name.replace(".", "/") + "/"):
                test_packages.append(name)
        yield from self._drop_packages(sorted(test_packages), packages_of(self.staying + new_modules))

    def _top_level_patterns(self, new_modules: list[PackageFile]) -> list[str]:
        """Return patterns for the finder's `include` that match the top-level packages: ["demo", "demo.*"]."""
        packages = packages_of(self.staying + new_modules)
        top_level = {name.partition(".")[0] for name in packages}
        return with_subpackages(sorted(top_level))

    def _unmatched(self, setting: Setting, names: Iterable[str]) -> list[str]:
        """Return the package names that no pattern in the setting matches."""
        return unmatched(names, self.patterns(setting), matches_name)

    def _declare_data_folders(self, data: list[PackageFile], new_modules: list[PackageFile]) -> Iterator[Edit]:
        """Declare the folders of the data files as packages.

        With include-package-data, setuptools warns about an importable folder of data that is not in `packages`.
        """
        options = self._options
        if not options.includes_package_data or options.discovers_by_itself:
            return
        names = sorted(self._importable_folders(data, new_modules).difference(self.entries(options.packages)))
        if options.has_finder:
            edits = list(self._make_finder_include(names, new_modules))
            if names and not self._backend.finds_namespaces:
                edits += self._find_namespaces(new_modules)
        else:
            edits = add(options.packages, names)
        if options.packages.file != "setup.py":
            yield from edits
        elif edits:
            # We never edit setup.py, so the user is asked to. Creating an __init__.py in the data folder would also
            # stop the warning, but code that lists the files in that folder would then get an extra file.
            yield DeclareByHand(in_words(edits))

    def _importable_folders(self, data: list[PackageFile], new_modules: list[PackageFile]) -> set[str]:
        """Return the dotted name of each data file's folder, up to the first part that is no identifier.

        For example, demo/static/en-GB/a.css gives "demo.static". A file directly in a package gives nothing.
        """
        names = set()
        shipped = self.project.shipped_beside(data) + new_modules
        for package_folder, relative_paths in group_by_package(data, shipped).items():
            for path in relative_paths:
                folders = path.split("/")[:-1]
                importable = list(takewhile(str.isidentifier, folders))
                if importable:
                    names.add(".".join([dotted(package_folder), *importable]))
        return names

    def _packages_left_out(self, wanted: list[PackageFile]) -> set[str]:
        """Return the subpackages in the source that do not ship, and that hold none of the `wanted` modules."""
        return packages_of(self.project.in_packages) - packages_of(wanted) - self._shipped_packages

    def _create_init_files(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Create the missing __init__.py files above these modules, because `find_packages` skips folders that lack it.

        A top-level folder without an __init__.py is a namespace package, and adding the file would break it. In that
        case no file is created, and the finder is changed to accept namespace packages.
        """
        needed = set()
        for file in files:
            # The source path may have more folders than the installed path, such as src/, which is no package.
            package_folders = list(parents(file.source_path))[: file.path.count("/")]
            init_files = [f"{folder}/__init__.py" for folder in package_folders]
            if init_files and init_files[-1] not in self.project.files:
                yield from self._find_namespaces(files)
                return
            needed.update(init_files)
        for path in sorted(needed - self.project.files):
            yield Create(path)

    def _replace_automatic_discovery(self) -> Iterator[Edit]:
        """Replace automatic discovery, which cannot exclude anything, with a finder that finds the same packages."""
        options = self._options
        if options.packages.file != "pyproject.toml":
            yield ByHand(f"set {options.packages} to a finder, or to {listing(sorted(packages_of(self.staying)))}")
        else:
            source_folders = {posixpath.dirname(path) for path in self.project.roots.values()} - {""}
            if source_folders:
                yield from add(options.finder("where"), sorted(source_folders))
            else:  # Without `include`, the finder would take every folder of the project.
                yield from add(options.finder("include"), self._top_level_patterns([]))
        yield from add(options.py_modules, top_level_modules(self.staying))

    def _exclude_package_data(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Add globs for the files to exclude-package-data, under the name of each file's package."""
        for package_folder, relative_paths in group_by_package(files, self.staying).items():
            package = dotted(package_folder)
            globs = []
            for pattern in cover(relative_paths, self._paths_within(package, self.staying), whole_folders=True):
                # In exclude-package-data, a single star spans folders.
                globs.append(pattern.as_glob().replace("**/*", "*").replace("**/", "*"))
            yield from add(self._options.per_package("exclude_package_data", package), globs)

    def _drop_packages(self, names: list[str], kept: set[str]) -> Iterator[Edit]:
        """Remove packages from the list `packages`, or exclude them in the finder. Those in `kept` must still ship."""
        options = self._options
        if not (options.has_finder or options.discovers_by_itself):
            yield from self._remove_listed(options.packages, names)
            return
        exclude = options.finder("exclude")
        present = self.patterns(exclude)
        patterns = patterns_to_exclude(self._unmatched(exclude, names), kept)
        yield from add(exclude, [pattern for pattern in patterns if pattern not in present])

    def _remove_listed(self, setting: Setting, names: list[str]) -> list[Edit]:
        """Return an edit that removes each of the names that the setting lists."""
        listed = self.entries(setting)
        return [Remove(setting, name) for name in names if name in listed]

    def _add_package_data(self, files: list[PackageFile], new_modules: list[PackageFile]) -> Iterator[Edit]:
        """Add globs for the files to package-data. `new_modules` are the modules that the same fix adds."""
        source_path_of = {file.path: file.source_path for file in files}
        shipped = self.project.shipped_beside(files) + new_modules
        for package_folder, relative_paths in group_by_package(files, shipped).items():
            # The first file shows where the package is in the source, for example in "src/demo/".
            first = relative_paths[0]
            source_prefix = source_path_of[f"{package_folder}/{first}"].removesuffix(first)
            must_not_match = self.project.not_to_match(relative_paths, source_prefix.rstrip("/"))
            others = [path.removeprefix(source_prefix) for path in must_not_match]
            setting = self._options.per_package("package_data", dotted(package_folder))
            yield from add(setting, as_globs(cover(relative_paths, others)))

    def _stop_excluding_data(self, files: list[PackageFile]) -> Iterator[Edit]:
        """Remove each pattern of exclude-package-data that matches one of the files.

        The other files that a removed pattern matched must still be excluded, so they are listed by their paths.
        """
        if not self._backend.excluded_data:
            return
        all_data = data_among(self.project.in_packages)
        for package in self._backend.excluded_data:
            setting = self._options.per_package("exclude_package_data", package)
            wanted, among = self._paths_within(package, files), self._paths_within(package, all_data)
            removals, to_exclude_again = self.remove_all(setting, matches_name, wanted, among)
            yield from removals
            yield from add(setting, [glob.escape(path) for path in sorted(to_exclude_again)])

    def _paths_within(self, package: str, files: list[PackageFile]) -> list[str]:
        """Return the paths of the files in a package, relative to it. The names "" and "*" stand for every package."""
        if package in ("", "*"):
            paths = []
            for folder in folders_above(file.path for file in self.project.shipped):
                paths += self._paths_within(dotted(folder), files)
            return paths
        prefix = package.replace(".", "/") + "/"
        return [file.path.removeprefix(prefix) for file in files if file.path.startswith(prefix)]

    def _has_package_data(self, files: list[PackageFile]) -> bool:
        return any(self._is_package_data(file) for file in files)

    def _is_package_data(self, file: PackageFile) -> bool:
        """Return whether some setting selects the file as package data. Exclusions are not considered."""
        if self._backend.in_package_data(file):
            return True
        is_in_sdist = self._options.takes_tracked_files or bool(self._backend.in_manifest(file))
        return self._options.includes_package_data and is_in_sdist

    @cached_property
    def _shipped_packages(self) -> set[str]:
        return packages_of(self.project.shipped)

    @cached_property
    def _backend(self) -> Setuptools:
        assert isinstance(self.project.backend, Setuptools)
        return self.project.backend

    @cached_property
    def _options(self) -> Options:
        return Options(self._backend)
