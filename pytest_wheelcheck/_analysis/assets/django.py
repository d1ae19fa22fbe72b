"""Finds which packages are Django apps, and which migrations they lack."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.utils import canonicalize_name

from ..._wheel.metadata import extras_of
from ..._wheel.wheelfile import WheelFile
from .syntax import class_attributes, imported_names, text_of, tree_of

# The names under which Django's own apps keep migrations, templates and static files. Other apps add to those folders.
CONTRIB_NAMES = frozenset(
    "admin admin_doc auth contenttypes flatpages gis redirects registration sessions sites".split()
)
# The static files of Django's own apps, from 2.2 to 6.0. Other apps add files to the same folders.
_STATIC_FILES = r"""(?x)
    admin/css/(autocomplete|base|changelists|dark_mode|dashboard|fonts|forms|login|nav_sidebar|responsive
                  |responsive_rtl|rtl|unusable_password_field|widgets)\.css
    | admin/img/(calendar-icons|inline-delete|search|selector-icons|sorting-icons|tooltag-\w+|gis/\w+)\.svg
    | admin/img/icon-((add|change|delete|hide|view)link|alert|calendar|clock|debug|info|no|unknown|unknown-alt|yes)
                     (-dark)?\.svg
    | admin/fonts/Roboto-\w+-webfont\.woff
    | admin/(css|js)/vendor/(jquery|select2|xregexp)/.+\.(css|js)
    | admin/js/(SelectBox|SelectFilter2|actions|autocomplete|calendar|cancel|change_form|collapse|core|filters|inlines
                 |jquery\.init|nav_sidebar|popup_response|prepopulate|prepopulate_init|theme|timeparse|urlify
                 |unusable_password_field|admin/DateTimeShortcuts|admin/RelatedObjectLookups)(\.min)?\.js
    | gis/(css|img|js)/.+"""
_USUAL_MODULES = ("apps", "models", "models/__init__", "urls", "views", "views/__init__", "admin", "forms", "__init__")
_CONFIG_MODULES = ("apps", "apps/__init__", "app", "config", "__init__")


def is_app(wheel: WheelFile, folder: str) -> bool:
    """Return whether a folder in site-packages is a package that a Django project would install."""
    if f"{folder}/__init__.py" not in wheel.layout.site:
        return False
    for requirement in wheel.metadata.requirements:
        if canonicalize_name(requirement.name) == "django" and not extras_of(requirement):
            return True
    if "Framework :: Django" in wheel.metadata.get_all("Classifier"):
        return True
    for tree in _trees(wheel, folder, _USUAL_MODULES, b"django"):
        if any(name.partition(".")[0] == "django" for name in imported_names(tree)):
            return True
    return False


def is_djangos_static_file(name: str) -> bool:
    """Return whether Django itself has a static file of this name, such as 'admin/img/search.svg'."""
    return bool(re.fullmatch(_STATIC_FILES, name))


class AbsentParent(NamedTuple):
    """A Django migration that the wheel lacks at `path`, although the shipped migration `child` depends on it.

    A squashed migration may replace the absent one. `is_certain` is false if that cannot be ruled out, because a
    migration or its `replaces` list could not be read.
    """

    path: str
    child: str
    is_certain: bool


class Migrations:
    """The migration graph of each app. `unread` are the modules that the running Python cannot parse."""

    def __init__(self, wheel: WheelFile) -> None:
        self._wheel = wheel
        self.unread: list[str] = []
        self._folders: dict[str, list[str]] = {}
        for path in wheel.layout.site:
            folder, _, name = path.rpartition("/")
            # Django's loader skips names that start with "_" or "~".
            if folder.endswith("/migrations") and name.endswith(".py") and not name.startswith(("_", "~")):
                self._folders.setdefault(folder, []).append(path)

    def absent_parents(self) -> Iterator[AbsentParent]:
        """Yield the absent migrations that the shipped migrations of the same app depend on."""
        for folder, paths in self._folders.items():
            trees = {}
            unparsed = []
            for path in sorted(paths):
                if tree := tree_of(self._wheel, path, b"dependencies", b"replaces"):
                    trees[path] = tree
                else:
                    unparsed.append(path)
            if is_app(self._wheel, posixpath.dirname(folder)) or any(map(_is_migration, trees.values())):
                self.unread += unparsed
                yield from self._absent_in(folder, trees, all_read=not unparsed)

    def _absent_in(self, folder: str, trees: dict[str, ast.Module], *, all_read: bool) -> Iterator[AbsentParent]:
        """Yield the absent dependencies in one migrations folder. `all_read` says that all its modules were parsed."""
        labels = self._labels(posixpath.dirname(folder))
        # A squashed migration stands in for those that it replaces, which may then be deleted.
        replaces_lists: list[ast.expr] = []
        for tree in trees.values():
            replaces_lists.extend(class_attributes(tree, "replaces"))
        are_literal = all(isinstance(value, (ast.List, ast.Tuple)) for value in replaces_lists)
        is_certain = all_read and are_literal
        need_no_file = {"__first__", "__latest__"}
        for value in replaces_lists:
            for _, name in _pairs(value):
                need_no_file.add(name)

        for path, tree in trees.items():
            for label, name in _dependencies(tree):
                is_shipped = f"{folder}/{name}".replace("/", ".") in self._wheel.layout.modules
                if label in labels and not is_shipped and name not in need_no_file:
                    yield AbsentParent(f"{folder}/{name}.py", path, is_certain)

    def _labels(self, app: str) -> set[str]:
        """Return the labels that the app's AppConfig declares, or else the name of its folder."""
        declared = set()
        for tree in _trees(self._wheel, app, _CONFIG_MODULES, b"label"):
            for value in class_attributes(tree, "label"):
                if label := text_of(value):
                    declared.add(label)
        if declared:
            return declared
        # If the folder has the name of one of Django's own apps, such as auth, a dependency on that label means
        # Django's app.
        return {posixpath.basename(app)} - CONTRIB_NAMES


def _is_migration(tree: ast.Module) -> bool:
    return any(name.startswith("django.db") for name in imported_names(tree))


def _dependencies(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for value in class_attributes(tree, "dependencies"):
        yield from _pairs(value)


def _pairs(value: ast.expr) -> Iterator[tuple[str, str]]:
    """Yield the literal (app, migration) pairs in a list."""
    if not isinstance(value, (ast.List, ast.Tuple)):
        return
    for pair in value.elts:
        if isinstance(pair, (ast.List, ast.Tuple)) and len(pair.elts) == 2:
            label, name = map(text_of, pair.elts)
            if label and name:
                yield label, name


def _trees(wheel: WheelFile, folder: str, modules: tuple[str, ...], word: bytes) -> Iterator[ast.Module]:
    """Yield the syntax trees of those of the named modules that the folder has.

    To save time, a module whose source does not contain `word` is not parsed, and gives an empty tree.
    """
    for module in modules:
        path = f"{folder}/{module}.py"
        if path not in wheel.layout.site:
            continue
        if tree := tree_of(wheel, path, word):
            yield tree
