"""Files that the code loads from its own package, and that the wheel does not ship."""

from __future__ import annotations

import ast
import re
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ..._wheel.layout import parents
from . import old_guards as guards
from . import templates
from .actions import Action, action_on, insists, places
from .old_program import OldModule, OldProgram
from .paths import UNKNOWN, Evaluator, Place
from .source import Statement
from .variables import Variables, assignments

# Statements followed in one module. Real ones stay far below it, and it keeps generated ones cheap.
_MOST_STATEMENTS = 400
_MOST_IMPORTERS = 12
_OWN_FILE = r"__file__(?![\"']| is | [=!]= )"
_RESOURCE_LIBRARIES = ("pkgutil", "pkg_resources", "importlib.resources", "importlib_resources")
# As they are also taken from a module of the project's own that picks a backport.
_RESOURCE_NAMES = frozenset(["resources", "importlib_resources", "files", "resource_filename", "resource_string"])
_RESOURCE_WORDS = (
    r"(?:get_data|resource_[a-z]+|read_text|read_binary|open_text|open_binary|contents|is_resource|files|path"
    r"|PackageLoader)\((?!\))|\bfiles\(\)"
)
_DATA_SUFFIX = r"\.[a-zA-Z][a-zA-Z0-9]{0,9}$"
_DATA_FOLDER = r"[/_](templates?|static|assets|data|schemas?|resources|fonts|icons)(/\*)?$"
_NOT_DATA = r"\.(py[cdoi]?|typed|so|dll|dylib|exe|lib|a|log|lock|pid|tmp|db|sqlite3?|env|git|pth)$"


class FileUse(NamedTuple):
    """A statement that needs a path. In `wanted`, '*' stands for what is not known until the code runs."""

    wanted: str
    path: str
    line: int


def missing(program: OldProgram) -> dict[str, list[FileUse]]:
    """Each absent file, or folder of absent files, with the statements that need it."""
    return _Search(program).run()


class _Search:
    """Follows paths from where they begin, through variables and functions, to where they are used."""

    def __init__(self, program: OldProgram) -> None:
        self._program = program
        self._variables = Variables(program)
        self._queue: list[tuple[OldModule, Statement]] = []
        self._queued: dict[str, set[tuple[int, str]]] = {}
        self._exported: set[tuple[str, str]] = set()
        self._readers: set[str] = set()
        self._provided = _Provided()
        self._needs: dict[tuple[str, OldModule, Statement], Action] = {}

    def run(self) -> dict[str, list[FileUse]]:
        program = self._program
        for name in program.mentions:
            module = program.modules[name]
            if (patterns := self._beginnings(module)) and not program.is_aside(name):
                source = program.source(module)
                for pattern in patterns:
                    for match in re.finditer(pattern, source.text):
                        if not self._is_foreign_file(module, source.text, match.start()):
                            self._add(module, match.start())
            while self._queue:
                self._visit(*self._queue.pop())
        for path, module, statement in templates.wanted(program):
            self._needs[_pattern(path), module, statement] = "reads"
        found: dict[str, list[FileUse]] = {}
        for (path, module, statement), action in self._needs.items():
            if self._is_needed(path, module, statement, action):
                use = FileUse(path, module.path, program.source(module).line_number(statement.start))
                found.setdefault(self._gap(path), []).append(use)
        return found

    def _beginnings(self, module: OldModule) -> list[str]:
        """Patterns for the expressions with which a path into the wheel may begin in a module."""
        sketch = self._program.facts.scanned[module.path].code
        if not sketch:
            return []
        patterns = [_OWN_FILE, r"__path__\[0\]"] if sketch.names_own_file else []
        if any(word in sketch.imports for word in ("pkgutil", "resource", "files", "jinja2")):
            for name, members, _ in self._program.mentions[module.name]:
                if name.startswith(_RESOURCE_LIBRARIES) or not _RESOURCE_NAMES.isdisjoint(members):
                    return [*patterns, _RESOURCE_WORDS]
                if name.startswith("jinja2") and (not members or "PackageLoader" in members):
                    patterns.append("PackageLoader")
        return patterns

    def _is_foreign_file(self, module: OldModule, text: str, at: int) -> bool:
        """Whether this is the `__file__` of something other than a module of the wheel."""
        if not text.startswith((".__file__", ".__path__"), at - 1):
            return False
        owner = re.split(r"[^\w.]", text[max(0, at - 100) : at])[-1].partition(".")[0]
        return not owner or not self._variables.module_called(module, owner)

    def _add(self, module: OldModule, offset: int, reason: str = "") -> None:
        """Queue the statement at an offset, once for each name that leads to it."""
        queued = self._queued.setdefault(module.name, set())
        if len(queued) < _MOST_STATEMENTS:
            source = self._program.source(module)
            statement = source.statement(offset)
            code = source.code_of(statement)
            is_code = source.code[offset] != "\0" or "{" in source.text[max(0, offset - 60) : offset]
            if is_code and (statement.start, reason) not in queued and code.strip("\0 "):
                queued.add((statement.start, reason))
                self._queue.append((module, statement))

    def _visit(self, module: OldModule, statement: Statement) -> None:
        source = self._program.source(module)
        if not (tree := source.parse(statement)):
            return
        evaluator = Evaluator(self._program, self._variables, module, statement)
        assigned = {value: name for name, value in assignments(tree)}
        for node, found, above in places(evaluator, tree, ()):
            action = action_on(evaluator, node, above, self._readers)
            if action == "provides" and insists(source, statement, tree):
                action = "reads"
            if action == "provides":
                # What a module writes when it is run by hand is made before the release, and has to ship.
                if not guards.is_run_by_hand(source, statement):
                    self._provide(found.path)
            elif not self._is_shipped(path := _pattern(found.path)):
                self._needs.setdefault((path, module, statement), action)
            if node in assigned and action != "reads":
                self._follow_variable(module, statement, assigned[node])
            elif action != "provides" and (isinstance(above[-1], ast.Return) or f"{UNKNOWN}<" in found.path):
                self._follow_function(module, statement, found, action)

    def _provide(self, path: str) -> None:
        """Note a path that the code tests for or writes. A folder that ships says nothing of what is in it."""
        if (pattern := _pattern(path)) not in self._program.layout.folders:
            folder, _, base = pattern.rpartition("/")
            if base != "*" or folder not in self._program.layout.folders:
                self._provided.add(pattern)

    def _follow_variable(self, module: OldModule, statement: Statement, name: str) -> None:
        self._variables.paths.add(name)
        source = self._program.source(module)
        scope = source.scope(statement)
        if scope and scope.keyword == "def" and not source.code_of(statement).startswith(("self.", "cls.")):
            for at in source.occurrences(name, statement.end, source.end_of_block(scope)):
                self._add(module, at, name)
        else:
            self._follow_name(module, name, is_global=not scope)

    def _follow_function(self, module: OldModule, statement: Statement, found: Place, action: Action) -> None:
        source = self._program.source(module)
        scope = source.scope(statement)
        if not scope or not (match := re.match(r"def (\w+)", source.code_of(scope))):
            return
        key, results = (module.name, match[1]), self._variables.results
        body = source.code[scope.end : source.end_of_block(scope)]
        # With a choice of results, or a way out, the caller's file may not be needed.
        has_choice = action != "reads" and len(re.findall(r"\breturn\b", body)) > 1
        way_out = re.search(r"if (?!.*cache).*:\s+return\b", source.code[scope.end : statement.start], re.IGNORECASE)
        if has_choice or way_out or re.search(r"exists\(|is_?file\(", body):
            return
        # Only a cache, or a choice of library, leaves it certain that the file is read.
        headers = takewhile(scope.__ne__, source.enclosing(statement))
        if not all(re.search(r"^with |^try|version_info| not in ", source.code_of(header)) for header in headers):
            return
        if not guards.setting(source, statement, self._program.pythons, guards.FILE_ERRORS).pythons:
            return
        if key not in results and (action == "reads" or source.code_of(statement).startswith("return")):
            results[key] = found
            if action == "reads":
                self._readers.add(match[1])
            self._follow_name(module, match[1], is_global=not scope.indent)

    def _follow_name(self, module: OldModule, name: str, is_global: bool) -> None:
        """Queue the uses of a name in a module and, for a global, in the modules that may take it from there."""
        program, pending = self._program, [module]
        for current in pending:
            if (current.name, name) not in self._exported:
                self._exported.add((current.name, name))
                for at in program.source(current).occurrences(name):
                    self._add(current, at, name)
                if is_global and not name.startswith("__"):
                    pending += [
                        program.modules[each] for each in self._takers(current, name) if not program.is_aside(each)
                    ]

    def _takers(self, module: OldModule, name: str) -> list[str]:
        """The modules that import a name from a module, or import it whole if they are few enough to read."""
        package, _, last = module.name.rpartition(".")
        whole = self._program.takers(package).get(last, [])
        takers = self._program.takers(module.name)
        named = takers.get(name, []) + takers.get("*", [])
        return named + whole if len(whole) <= _MOST_IMPORTERS and not name.startswith("_") else named

    def _is_shipped(self, pattern: str) -> bool:
        layout = self._program.layout
        if "*" not in pattern:
            return pattern in layout.site or pattern in layout.folders or pattern.strip("./") == ""
        folder = _fixed_folder(pattern)
        if not folder or pattern == f"{folder}/*":
            return not folder or folder in layout.folders
        # Only the ending is held against what is there, since the unknown part may bring folders or prefixes.
        suffix = re.search(_DATA_SUFFIX, pattern)
        return folder in layout.folders and (not suffix or (folder, suffix[0]) in self._suffixes)

    @cached_property
    def _suffixes(self) -> set[tuple[str, str]]:
        """Each folder, with each ending that a file anywhere below it has."""
        direct = {(path.rpartition("/")[0], "." + path.rpartition(".")[2]) for path in self._program.layout.site}
        return direct | {(parent, suffix) for folder, suffix in direct for parent in parents(folder)}

    def _gap(self, path: str) -> str:
        """The outermost folder that is absent with a path, or else the path."""
        absent = [folder for folder in parents(path) if folder not in self._program.layout.folders]
        return absent[-1] if absent and "*" not in absent[-1] and not path.startswith("..") else path

    def _is_needed(self, path: str, module: OldModule, statement: Statement, action: Action) -> bool:
        program = self._program
        if self._provided.covers(path):
            return False
        source = program.source(module)
        setting = guards.setting(source, statement, program.pythons, guards.FILE_ERRORS)
        if not setting.pythons or setting.fallback_for:
            return False
        if path.partition("/")[0] not in program.layout.folders:
            # Beside the package is the source tree, which tools for developers may count on. An import may not.
            return action == "reads" and not setting.deferred and program.on_import.origin(module.name) is not None
        if action == "reads":
            return True
        # A path that is only handed on may be a default or a place to write. It counts if all of its kind are lost.
        if re.search(_NOT_DATA, path) or any(header.keyword in ("if", "try") for header in source.enclosing(statement)):
            return False
        top = path.partition("/")[0]
        if suffix := re.search(_DATA_SUFFIX, path):
            return (top, suffix[0]) not in self._suffixes
        is_data = path.endswith("templates") or (not setting.deferred and re.search(_DATA_FOLDER, path))
        return bool(is_data) and top not in self._tops_with_data

    @cached_property
    def _tops_with_data(self) -> set[str]:
        return {folder for folder, suffix in self._suffixes if "/" not in folder and not re.search(_NOT_DATA, suffix)}


def _pattern(path: str) -> str:
    return re.sub(rf"(?:{UNKNOWN}(?:<\d+:[*\w]+>)?|\*|\?|\[[^/]*\]|\{{[^/]*\}}|%s)+", "*", path)


class _Provided:
    """The paths that the code tests for or writes."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._above: set[str] = set()
        self._patterns: dict[str, set[str]] = {}

    def add(self, pattern: str) -> None:
        self._paths.add(pattern)
        self._above.update(parents(pattern))
        if "*" in pattern:
            self._patterns.setdefault(_fixed_folder(pattern), set()).add(pattern)

    def covers(self, path: str) -> bool:
        """Whether a path is one of them, is inside one, or is a folder above one."""
        return path in self._above or any(
            each in self._paths or any(fnmatchcase(path, pattern) for pattern in self._patterns.get(each, ()))
            for each in (path, *parents(path))
        )


def _fixed_folder(pattern: str) -> str:
    return pattern.partition("*")[0].rpartition("/")[0]
