"""Templates that web frameworks find by convention, in a wheel that has lost them all."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .old_program import OldModule, OldProgram
from .source import Statement

_RENDERS = (
    r"(?:template(?:_name)?\s*=|(?:render(?:_to_string|_template)?|get_template|TemplateResponse)\((?:\s*[\w.]+\s*,)?)"
    r"""\s*f?["']([\w./{}-]+)["']"""
)


def wanted(program: OldProgram) -> Iterator[tuple[str, OldModule, Statement]]:
    """Where each template that the code renders by name would be.

    A wheel with any template is left alone, since an application may be meant to supply the others.
    """
    if any("templates/" in path or path.endswith(".html") for path in program.layout.site):
        return
    if not any(name.startswith(("django.", "flask")) for name in program.imported):
        return
    for name, mentions in program.mentions.items():
        frameworks = {mention.module.partition(".")[0] for mention in mentions} & {"django", "flask"}
        if not frameworks or program.is_aside(name):
            continue
        module = program.modules[name]
        source = program.source(module)
        packages = module.package.split(".")
        for match in re.finditer(_RENDERS, source.text):
            # Django's convention is app/templates/app/page.html. A name in another app's folder is that app's.
            app = match[1].removeprefix("admin/").partition("/")[0]
            if app in packages:
                depth = packages.index(app) + 1
            elif "flask" in frameworks and re.search(r"Flask\(__name__\)|template_folder=.templates.", source.text):
                depth = len(packages)
            else:
                continue
            if module.package and source.code[match.start()] != "\0":
                yield "/".join([*packages[:depth], "templates", match[1]]), module, source.statement(match.start())
