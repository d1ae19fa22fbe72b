"""Templates and static files that the code asks for by name, and that a framework finds by convention."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ...assets.django import CONTRIB_NAMES
from ..imports.requirements import Requirements
from ..imports.statements import lineage
from ..program import Program
from ..python_versions import standard
from .missing_files import MissingFile
from .search import is_left_out, search
from .shipped import fixed_folder, pattern_of, suffix_of

_MAY_BE_SUPPLIED = "the application may be meant to supply it"


def missing_templates(program: Program) -> Iterator[MissingFile]:
    """Yield the project's own templates that are nowhere in the wheel, each with the path that it should have."""
    with_templates = {module: summary.templates for module, summary in program.summaries.items() if summary.templates}
    if not with_templates:
        return
    package = search(program).package
    shipped_templates = [path for path in program.layout.site if _is_template(path)]
    # An application may be meant to supply some templates, but hardly all of them.
    caveat = _MAY_BE_SUPPLIED if shipped_templates else ""
    for module, templates in with_templates.items():
        if is_left_out(program, module):
            continue
        source = program.modules[module]
        for name, line in templates:
            if folder := _absent_folder(program, source.package, name, shipped_templates):
                yield MissingFile(folder, source.path, line, "renders", caveat)
            if not _is_exact_file_name(name) or " " in name:
                continue
            if _is_textual_stylesheet(program, module, name):
                # Textual looks for CSS_PATH beside the module of the class.
                beside = posixpath.normpath(posixpath.join(source.package.replace(".", "/"), name))
                if package.shipped.is_inside(beside) and not package.shipped.has(beside):
                    yield MissingFile(beside, source.path, line, "loads")
                continue
            owner = _django_app(program, source.package, name) or _flask_application(program, source.package)
            if not owner and not shipped_templates and _has_no_other_source(program, module, name):
                owner = module.partition(".")[0]
            if owner and not _is_shipped_anywhere(program, name):
                yield MissingFile(f"{owner}/templates/{name}", source.path, line, "renders", caveat)


def missing_static_files(program: Program) -> Iterator[MissingFile]:
    """Yield the static files of a Django app that its Python code names, and that are nowhere in the wheel."""
    package = search(program).package
    for module, summary in program.summaries.items():
        source = program.modules[module]
        for name, line in summary.static_files:
            if not _is_exact_file_name(name) or is_left_out(program, module):
                continue
            app = _django_app(program, source.package, name, "static")
            if app and not _is_shipped_anywhere(program, name):
                has_similar_file = package.shipped.has(f"{app}/static/*{suffix_of(name)}")
                caveat = _MAY_BE_SUPPLIED if has_similar_file else ""
                yield MissingFile(f"{app}/static/{name}", source.path, line, "names", caveat)


def _is_template(path: str) -> bool:
    return "templates/" in path and not path.endswith(".py")


def _is_exact_file_name(name: str) -> bool:
    """Return whether a name has a suffix and no computed part."""
    return bool(suffix_of(name)) and pattern_of(name) == name


def _is_shipped_anywhere(program: Program, name: str) -> bool:
    same_name = search(program).package.shipped.named(posixpath.basename(name))
    return any(path.endswith(f"/{name}") for path in same_name)


def _is_textual_stylesheet(program: Program, module: str, name: str) -> bool:
    if not name.endswith((".tcss", ".css")):
        return False
    return any(imported.asks_for("textual") for imported in program.imports(module))


def _absent_folder(program: Program, package: str, name: str, shipped_templates: list[str]) -> str:
    """Return the folder that a computed name such as 'shop/{}.html' needs, if the wheel has no template in it.

    Return '' for a name that is not computed, or that belongs to none of the wheel's Django apps.
    """
    pattern = pattern_of(name)
    folder = fixed_folder(pattern)
    if pattern == name or " " in name or not folder:
        return ""
    if any(f"/{folder}/" in path for path in shipped_templates):
        return ""
    app = _django_app(program, package, name)
    return f"{app}/templates/{folder}" if app else ""


def _django_app(program: Program, package: str, name: str, kind: str = "templates") -> str:
    """Return the folder of the wheel's Django app that a template or static file belongs to, or ''.

    By convention 'shop/page.html' is in shop/templates/shop/. A name that starts with another app is that app's.
    """
    app, slash, _ = name.removeprefix("admin/").partition("/")
    parts = package.split(".")
    if not slash or "django" not in program.importers:
        return ""
    for depth in range(len(parts), 0, -1):
        folder = "/".join(parts[:depth])
        if parts[depth - 1] == app or f"{folder}/{kind}/{app}" in program.layout.folders:
            return folder
    return ""


def _has_no_other_source(program: Program, module: str, template: str) -> bool:
    """Return whether a template is not Django's own, and the wheel uses no other project that might have it."""
    folder, slash, _ = template.partition("/")
    may_be_in_django = folder in CONTRIB_NAMES or folder == "django"
    if not slash or may_be_in_django or Requirements(program).required != ["django"]:
        return False
    third_party = set()
    for imported in program.imports(module):
        top = imported.module.partition(".")[0]
        if not program.has(top) and not standard.is_standard(top, program.supported):
            third_party.add(top)
    return third_party == {"django"} and program.layout.is_package(module.partition(".")[0])


def _flask_application(program: Program, package: str) -> str:
    """Return the folder of the nearest package around this one that makes a Flask application, or ''.

    The answer is also '' if the wheel has any templates at all.
    """
    if "flask" not in program.importers or any("templates/" in path for path in program.layout.site):
        return ""
    enclosing = []
    for module, _ in program.imports_of("flask"):
        if module.package in lineage(package) and _makes_application(program, module.name):
            enclosing.append(module.package)
    nearest = max(enclosing, key=len, default="")
    return nearest.replace(".", "/")


def _makes_application(program: Program, module: str) -> bool:
    """Return whether a module calls `Flask(...)` and leaves the folder of its templates at the default."""
    package = search(program).package
    if not package.modules[module].summary.path_words.has("Flask"):
        return False
    steps = package.outline(module).steps
    for step in steps:
        if step.operation == "call" and "template_folder" not in step.text:
            callee = steps[step.inputs[0]]
            if callee.text.endswith("Flask"):
                return True
    return False
