"""flit-core ships one package whole, so its only settings are those of the sdist."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.secrets import may_hold_a_secret
from ..._backends import PackageFile
from ..._backends.flit import Flit
from ..._backends.patterns import found_by_glob
from ..._text import listing
from ..cover import cover
from ..edits import ByHand, Edit, Setting, add
from ..project import source_paths, top_places
from .recipe import Recipe, unmatched

_INCLUDE, _EXCLUDE = Setting("tool.flit.sdist", "include"), Setting("tool.flit.sdist", "exclude")


class FlitRecipe(Recipe):
    backend_class = Flit

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        if outside := top_places(filter(self.project.is_in_a_lost_package, files)):
            yield ByHand(f"flit ships one package and nothing beside it, so move {outside[0]} into that")
        yield from self._stop_excluding(source_paths(files))

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        yield from self._stop_excluding(paths)
        taken = [*self.patterns(_INCLUDE), *self.project.roots.values()]
        unnamed = unmatched(paths, taken, _matches)
        yield from add(_INCLUDE, (each.as_path() for each in self.project.to_include(unnamed)))

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        """Exclude the files from the sdist. That affects only a wheel that is built from the sdist."""
        return self.drop_from_sdist(source_paths(files))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        # An exclusion would hide a secret from our check, and leave it in a wheel that is built from the checkout.
        if secrets := [path for path in paths if self._is_in_the_package(path) and may_hold_a_secret(path, head=b"")]:
            return [ByHand(f"flit puts a package's whole folder in the wheel, so move {listing(secrets, 3)} out of it")]
        return add(_EXCLUDE, (each.as_path() for each in self.project.to_exclude(paths)))

    def _is_in_the_package(self, path: str) -> bool:
        configuration = self.project.backend.configuration
        names = configuration.all_strings("tool.flit.module.name") or configuration.all_strings("project.name")
        folders = tuple(name.replace("-", "_").replace(".", "/") + "/" for name in names)
        return path.removeprefix("src/").startswith(folders)

    def _stop_excluding(self, paths: list[str]) -> list[Edit]:
        """Replace the exclusions that match the paths with narrower ones, because nothing overrides `exclude`."""
        edits, others = self.remove_all(_EXCLUDE, _matches, paths, self.project.files)
        narrower = cover(others, self.project.files)
        return [*edits, *add(_EXCLUDE, (each.as_path() for each in narrower))]


def _matches(pattern: str, path: str) -> bool:
    return found_by_glob(pattern, path, dotfiles=False)
