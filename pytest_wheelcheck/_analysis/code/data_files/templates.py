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

_SUPPLIED = "the application may be meant to supply it"


def missing_templates(program: Program) -> Iterator[MissingFile]:
    """Yield the project's own templates that are nowhere in the wheel, each with the path that it should have."""
    package = search(program).package
    asked = [(module, source) for module, source in package.modules.items() if source.code.templates]
    if not asked:
        return
    present = [path for path in program.layout.site if "templates/" in path and not path.endswith(".py")]
    # An application may be meant to supply some templates, but hardly all of them.
    caveat = _SUPPLIED if present else ""
    for module, source in asked:
        if is_left_out(program, module):
            continue
        for name, line in source.code.templates:
            if folder := _absent_folder(program, source.package, name, present):
                yield MissingFile(folder, source.path, line, "renders", caveat)
            if not suffix_of(name) or pattern_of(name) != name or " " in name:
                continue
            if name.endswith((".tcss", ".css")) and any(each.asks_for("textual") for each in program.imports(module)):
                # Textual looks for CSS_PATH beside the module of the class.
                beside = posixpath.normpath(posixpath.join(source.package.replace(".", "/"), name))
                if package.shipped.is_inside(beside) and not package.shipped.has(beside):
                    yield MissingFile(beside, source.path, line, "loads")
                continue
            owner = _django_app(program, source.package, name) or _flask_application(program, source.package)
            if not (owner or present) and _can_only_be_ours(program, module, name):
                owner = module.partition(".")[0]
            if owner and not any(path.endswith(f"/{name}") for path in program.layout.site):
                yield MissingFile(f"{owner}/templates/{name}", source.path, line, "renders", caveat)


def missing_static_files(program: Program) -> Iterator[MissingFile]:
    """Yield the static files of a Django app that its Python code names, and that are nowhere in the wheel."""
    package = search(program).package
    for module, source in package.modules.items():
        for name, line in source.code.static_files:
            if not suffix_of(name) or pattern_of(name) != name or is_left_out(program, module):
                continue
            app = _django_app(program, source.package, name, "static")
            if app and not any(path.endswith(f"/{name}") for path in program.layout.site):
                has_similar_file = package.shipped.has(f"{app}/static/*{suffix_of(name)}")
                yield MissingFile(
                    f"{app}/static/{name}", source.path, line, "names", _SUPPLIED if has_similar_file else ""
                )


def _absent_folder(program: Program, package: str, name: str, present: list[str]) -> str:
    """For a computed name such as 'shop/{}.html', return the Django app's folder for it if that has no templates."""
    folder = fixed_folder(pattern_of(name))
    if pattern_of(name) == name or " " in name or any(f"/{folder}/" in path for path in present):
        return ""
    app = _django_app(program, package, name) if folder else ""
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


def _can_only_be_ours(program: Program, module: str, template: str) -> bool:
    """Return whether a template is not Django's own, and the wheel uses no other project that might have it."""
    folder, slash, _ = template.partition("/")
    if not slash or folder in CONTRIB_NAMES or folder == "django" or Requirements(program).required != ["django"]:
        return False
    tops = {each.module.partition(".")[0] for each in program.imports(module)}
    foreign = {top for top in tops if not (program.has(top) or standard.is_standard(top, program.supported))}
    return foreign == {"django"} and program.layout.is_package(module.partition(".")[0])


def _flask_application(program: Program, package: str) -> str:
    """The folder of the nearest module that makes a Flask application, if the wheel has no templates at all."""
    if "flask" not in program.importers or any("templates/" in path for path in program.layout.site):
        return ""
    enclosing = []
    for module, _ in program.imports_of("flask"):
        if module.package in lineage(package) and _makes_application(program, module.name):
            enclosing.append(module.package)
    return max(enclosing, key=len, default="").replace(".", "/")


def _makes_application(program: Program, module: str) -> bool:
    package = search(program).package
    if not package.modules[module].code.mentions("Flask"):
        return False
    steps = package.outline(module).steps
    calls = (step for step in steps if step.operation == "call" and "template_folder" not in step.text)
    return any(steps[call.inputs[0]].text.endswith("Flask") for call in calls)
