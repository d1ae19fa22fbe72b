"""Whether a module plainly lacks a name."""

from __future__ import annotations

import re

from . import old_guards as guards
from . import old_imports as imports
from .old_program import OldModule, OldProgram
from .source import SourceCode, Statement

_MOST_STAR_IMPORTS = 200

# Ways for a module to gain names that its text does not bind.
_DYNAMIC = (
    *("globals()", "locals()", "vars()", "exec(", "exec ", "sys.modules[", ".__dict__", "__builtins__"),
    *("current_module", "currentframe", "_getframe"),
)


def lacking(program: OldProgram, module: OldModule, names: set[str], before: int | None = None) -> set[str]:
    """Those names that nothing in a module binds, or nothing before an offset. In doubt, a name is there."""
    queue, seen = [module], {module.name}
    for current in queue:
        source = program.source(current)
        end = before if current is module else None
        if len(program.layout.modules[current.name]) > 1 or len(queue) > _MOST_STAR_IMPORTS:
            return set()
        if not (names := names - _evident(source.text[:end], names)):
            break
        if _is_dynamic(source.code[:end]):
            return set()
        names = {name for name in names if not _binds(source, current, name, end, module.name)}
        for star in re.finditer(r"import[ \t]*\*", source.code[:end]) if names else ():
            for found in imports.imports_in(source, source.statement(star.start()), current.package):
                if found.module in program.modules:
                    if found.module != module.name:
                        names = {name for name in names if not program.has(f"{found.module}.{name}")}
                    if found.module not in seen:
                        seen.add(found.module)
                        queue.append(program.modules[found.module])
                elif found.module not in ("__future__", "typing"):
                    return set()
    return names


def _is_dynamic(code: str) -> bool:
    # A lazy importer is handed the module's name, or stands behind a module-level __getattr__.
    patterns = (r"__getattr__\b(?!\(self)", r"__name__(?<!\.__name__),")
    return any(text in code for text in _DYNAMIC) or any(re.search(pattern, code) for pattern in patterns)


def _evident(text: str, names: set[str]) -> set[str]:
    """The cheap first look, which settles most names."""
    special = {name for name in names if name in ("*", "__file__", "__path__", "__name__", "__doc__", "__package__")}
    return special | {*re.findall(r"\n(?:def |class |(?=\w+ ?[=:]))(\w+)", text)}


def _binds(source: SourceCode, module: OldModule, name: str, end: int | None, asked: str) -> bool:
    return any(_is_binding(source, module, name, each, asked) for each in source.statements_with(name, 0, end))


def _is_binding(source: SourceCode, module: OldModule, name: str, statement: Statement, asked: str) -> bool:
    code = source.code_of(statement)
    if code.startswith("global "):
        return True
    if code.startswith(("from ", "import ")) and ";" not in code:
        # To import a name from the very module that is asked about does not make it.
        binds = any(
            name in found.aliases and not (found.module == asked and name in found.names)
            for found in imports.imports_in(source, statement, module.package)
        )
    else:
        word = re.escape(name)
        binds = bool(re.search(rf"\b(def|class)\s+{word}\b|(?<![\w.]){word}\b(?!\s*[.(])", code))
    if not binds:
        return False
    return not (source.scope(statement) or guards.is_run_by_hand(source, statement))
