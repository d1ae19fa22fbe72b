"""Templates that the code asks for by name, and that a framework finds by convention."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..program import Program
from .needs import Need
from .search import is_aside, search
from .shipped import pattern_of, suffix_of


def missing_templates(program: Program) -> Iterator[Need]:
    """The project's own templates that are nowhere in the wheel, each at the place where it would be."""
    package = search(program).package
    asked = [(module, source) for module, source in package.modules.items() if source.code.templates]
    if not asked:
        return
    present = [path for path in program.layout.site if "templates/" in path and not path.endswith(".py")]
    # An application may be meant to supply some templates, but hardly all of them.
    doubt = "the application may be meant to supply it" if present else ""
    for module, source in asked:
        if is_aside(program, module):
            continue
        for name, line in source.code.templates:
            if not suffix_of(name) or pattern_of(name) != name or " " in name:
                continue
            if name.endswith((".tcss", ".css")) and any(each.asks_for("textual") for each in program.imports(module)):
                # Textual looks for CSS_PATH beside the module of the class.
                beside = posixpath.normpath(posixpath.join(source.package.replace(".", "/"), name))
                if package.shipped.is_inside(beside) and not package.shipped.has(beside):
                    yield Need(beside, source.path, line, "loads")
                continue
            owner = _django_app(program, source.package, name) or _flask_application(program, source.package)
            if owner and not any(path.endswith(f"/{name}") for path in program.layout.site):
                yield Need(f"{owner}/templates/{name}", source.path, line, "renders", doubt)


def _django_app(program: Program, package: str, template: str) -> str:
    """Django's convention is app/templates/app/page.html. A name in another app's folder is that app's."""
    app, slash, _ = template.removeprefix("admin/").partition("/")
    parts = package.split(".")
    if not slash or "django" not in program.importers:
        return ""
    for depth in range(len(parts), 0, -1):
        folder = "/".join(parts[:depth])
        if parts[depth - 1] == app or f"{folder}/templates/{app}" in program.layout.folders:
            return folder
    return ""


def _flask_application(program: Program, package: str) -> str:
    """The folder of the nearest module that makes a Flask application, if the wheel has no templates at all."""
    if "flask" not in program.importers or any("templates/" in path for path in program.layout.site):
        return ""
    makers = [
        module.package for module, found in program.imports_of("flask") if _makes_application(program, module.name)
    ]
    around = [maker for maker in makers if maker and f"{package}.".startswith(f"{maker}.")]
    return max(around, key=len, default="").replace(".", "/")


def _makes_application(program: Program, module: str) -> bool:
    package = search(program).package
    if not package.modules[module].code.mentions("Flask"):
        return False
    steps = package.outline(module).steps
    calls = (step for step in steps if step.operation == "call" and "template_folder" not in step.text)
    return any(steps[call.inputs[0]].text.endswith("Flask") for call in calls)
