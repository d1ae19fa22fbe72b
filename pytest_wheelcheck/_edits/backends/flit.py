"""The edits for flit-core. It ships one whole package, so its only settings are those of the sdist."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.secrets import may_hold_a_secret
from ..._backends import PackageFile
from ..._backends.flit import Flit
from ..._backends.patterns import found_without_dotfiles
from ..._text import listing
from ..cover import as_paths, cover
from ..edits import ByHand, Edit, Setting, add
from ..project import source_paths, source_roots
from .recipe import Recipe, unmatched

_INCLUDE = Setting("tool.flit.sdist", "include")
_EXCLUDE = Setting("tool.flit.sdist", "exclude")


class FlitRecipe(Recipe):
    backend_class = Flit

    def ship(self, files: list[PackageFile]) -> Iterator[Edit]:
        outside = source_roots(self.project.in_lost_packages(files))
        if outside:
            yield ByHand(f"flit ships one package and nothing beside it, so move {outside[0]} into that")
        yield from self._stop_excluding(source_paths(files))

    def ship_in_sdist(self, paths: list[str]) -> Iterator[Edit]:
        yield from self._stop_excluding(paths)
        included = [*self.patterns(_INCLUDE), *self.project.roots.values()]
        not_included = unmatched(paths, included, found_without_dotfiles)
        yield from add(_INCLUDE, as_paths(self.project.patterns_to_include(not_included)))

    def drop(self, files: list[PackageFile]) -> list[Edit]:
        """Exclude the files from the sdist. That affects only a wheel that is built from the sdist."""
        return self.drop_from_sdist(source_paths(files))

    def drop_from_sdist(self, paths: list[str]) -> list[Edit]:
        """Add the paths to `exclude`. If a file in the package may hold a secret, ask the user to move it instead."""
        # `exclude` applies only to the sdist. The wheel that we build from the sdist would lose the secret and pass our
        # check, but a wheel that is built directly from the checkout would still contain the secret.
        secrets = []
        for path in paths:
            if self._is_in_the_package(path) and may_hold_a_secret(path, head=b""):
                secrets.append(path)
        if secrets:
            return [ByHand(f"flit puts a package's whole folder in the wheel, so move {listing(secrets, 3)} out of it")]
        return add(_EXCLUDE, as_paths(self.project.patterns_to_exclude(paths)))

    def _is_in_the_package(self, path: str) -> bool:
        configuration = self.project.backend.configuration
        names = configuration.all_strings("tool.flit.module.name") or configuration.all_strings("project.name")
        folders = tuple(name.replace("-", "_").replace(".", "/") + "/" for name in names)
        return path.removeprefix("src/").startswith(folders)

    def _stop_excluding(self, paths: list[str]) -> list[Edit]:
        """Replace the exclusions that match the paths with narrower ones, because nothing overrides `exclude`."""
        removals, to_exclude_again = self.remove_all(_EXCLUDE, found_without_dotfiles, paths, self.project.files)
        narrower = cover(to_exclude_again, self.project.files)
        return removals + add(_EXCLUDE, as_paths(narrower))
