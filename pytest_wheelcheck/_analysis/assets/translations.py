"""Finds gettext catalogues that were shipped as .po files without their compiled .mo files."""

from __future__ import annotations

import ast
import re

from packaging.utils import canonicalize_name

from ..._wheel.metadata import extras_of
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from .syntax import imported_names, text_of, tree_of

# gettext looks for the compiled file in LANGUAGE/LC_MESSAGES/.
_CATALOGUE = re.compile(r"(?:^|/)(?P<language>[^/]+)/LC_MESSAGES/[^/]+\.po$")
_ENGLISH = re.compile(r"en([-_.@].*)?")
_UNUSED = Kind.TEST | Kind.EXAMPLE | Kind.DOCUMENTATION
# The modules that parse or compile a .po file, and the frameworks that do so for their add-ons at start-up.
_READERS = ("polib", "babel.messages.pofile", "babel.messages.frontend", "pythongettext", "msgfmt")
_COMPILING_HOSTS = ("plone", "products-cmfplone", "zope")
_COMPILING_COMMANDS = ("msgfmt", "compilemessages")


def uncompiled(wheel: WheelFile) -> list[str]:
    """Return the catalogues, other than English ones, that have no .mo file for their language and domain."""
    files = wheel.archive.files
    compiled = {_language_and_domain(path) for path in files if path.endswith(".mo")}
    without_mo = []
    for path in files:
        if not path.endswith(".po"):
            continue
        catalogue = _CATALOGUE.search(path)
        if not catalogue or _ENGLISH.fullmatch(catalogue["language"]) or kinds_of_folders(path, wheel.name) & _UNUSED:
            continue
        if _language_and_domain(path) not in compiled:
            without_mo.append(path)
    return without_mo


def has_compiled(wheel: WheelFile) -> bool:
    return any(path.endswith(".mo") for path in wheel.archive.files)


def reads_po_files(wheel: WheelFile) -> bool:
    """Return whether the package, or the framework that it is for, reads .po files as it runs."""
    if _is_for_a_compiling_framework(wheel):
        return True
    words = (b".po'", b'.po"', b"polib", b"babel.messages", b"msgfmt", b"pythongettext", b"compilemessages")
    for path in wheel.layout.site:
        if not path.endswith(".py") or kinds_of(path, wheel.name) & (_UNUSED | Kind.BUILD | Kind.TOOL):
            continue
        tree = tree_of(wheel, path, *words)
        if tree and _module_reads_po_files(tree):
            return True
    return False


def _module_reads_po_files(tree: ast.Module) -> bool:
    """Return whether a module imports a .po parser, or has a string that names a .po file or a compiling command."""
    if any(name.startswith(_READERS) for name in imported_names(tree)):
        return True
    for node in ast.walk(tree):
        text = text_of(node)
        if not text:
            continue
        is_file_name = text.endswith(".po") and " " not in text
        if is_file_name or text in _COMPILING_COMMANDS:
            return True
    return False


def _is_for_a_compiling_framework(wheel: WheelFile) -> bool:
    """Return whether a requirement or a classifier names Plone or Zope, which compile their add-ons' .po files."""
    names: set[str] = set()
    for requirement in wheel.metadata.requirements:
        if not extras_of(requirement):
            names.add(canonicalize_name(requirement.name))
    for classifier in wheel.metadata.get_all("Classifier"):
        names.add(classifier.removeprefix("Framework :: ").lower())
    names.discard("zope-interface")  # Many projects that have nothing to do with Zope use this library.
    return any(name.startswith(_COMPILING_HOSTS) for name in names)


def _language_and_domain(path: str) -> tuple[str, ...]:
    """Return ('de', 'LC_MESSAGES', 'demo') for both locale/de/LC_MESSAGES/demo.po and its .mo file."""
    return tuple(path.rpartition(".")[0].split("/")[-3:])
