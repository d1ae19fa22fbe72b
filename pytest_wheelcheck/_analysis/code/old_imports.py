"""Import statements, as a sketch suggests them and as the source confirms them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from sys import intern
from typing import NamedTuple

from .source import SourceCode, Statement

_STATEMENT = r"(?:from[ \t\\\n]+([\w.]+)[ \t\\\n]+)?import\b[ \t]*"


class OldImport(NamedTuple):
    """`module` is absolute. `names` is empty for a plain `import module`. `aliases` are the names that it binds."""

    module: str
    names: tuple[str, ...]
    aliases: tuple[str, ...]
    statement: Statement


def absolute(written: str, package: str) -> str | None:
    """The module that a name with leading dots means inside a package; None if it climbs out of the top."""
    name = written.lstrip(".")
    if not (level := len(written) - len(name)):
        return name
    parts = package.rsplit(".", level - 1)
    if not package or len(parts) < level:
        return None
    return f"{parts[0]}.{name}" if name else parts[0]


def split_names(text: str) -> list[list[str]]:
    """[['a'], ['b', 'as', 'c']] for '(a, b as c)'."""
    if "#" in text:
        text = re.sub(r"#.*", "", text)
    text = text.partition(";")[0].replace("(", " ").replace(")", " ").replace("\\", " ").replace("\0", " ")
    return [words for words in map(str.split, text.split(",")) if len(words) in (1, 3)]


def suggested(text: str) -> list[tuple[str, tuple[str, ...]]]:
    """The modules, as written, that one statement of a sketch imports, each with the names taken from it."""
    match text.split(None, 2):
        case ["from", module, rest] if rest.startswith("import"):
            rest = rest[6:].strip()
            return [
                (
                    module,
                    (intern(rest),) if rest.isidentifier() else tuple([intern(item[0]) for item in split_names(rest)]),
                )
            ]
        case ["import", *rest]:
            return [(item[0], ()) for item in split_names(" ".join(rest))]
    return []


def origin_of(alias: str, text: str, package: str) -> tuple[str, str | None] | None:
    """The module, and the name in it, that one statement of a sketch binds to an alias."""
    match text.split(None, 2):
        case ["from", written, rest] if module := absolute(written, package):
            return next(((module, item[0]) for item in split_names(rest[6:]) if item[-1] == alias), None)
        case ["import", *rest]:
            for item in split_names(" ".join(rest)):
                if item[-1].partition(".")[0] == alias:
                    return item[0] if len(item) > 1 else alias, None
    return None


def confirmed(source: SourceCode, package: str, word: str) -> Iterator[OldImport]:
    """The real imports of a module that have this word in them, with `import_module` of a literal."""
    for statement in source.statements_with(word):
        yield from imports_in(source, statement, package)


def imports_in(source: SourceCode, statement: Statement, package: str) -> Iterator[OldImport]:
    code = source.code_of(statement)
    if match := re.match(_STATEMENT, code):
        items = split_names(code[match.end() :])
        if not match[1]:
            for words in items:
                yield OldImport(words[0], (), (words[-1].partition(".")[0],), statement)
        elif module := absolute(match[1], package):
            yield OldImport(module, tuple(words[0] for words in items), tuple(words[-1] for words in items), statement)
    elif "import" in code and not re.search(r"\b(if|lambda|and|or)\b", code):
        call = r"""\b(?:import_module|__import__)\(\s*["']([\w.]+)["']\s*(?:\)|,\s*(?:package\s*=\s*)?(__\w+__)\s*\))"""
        for found in re.finditer(call, source.text[statement.start : statement.end]):
            if code[found.start()] != "\0" and (module := absolute(found[1], package if found[2] else "")):
                yield OldImport(module, (), (), statement)


def lineage(name: str) -> list[str]:
    """['a', 'a.b', 'a.b.c'] for 'a.b.c'."""
    parts = name.split(".")
    return [".".join(parts[:size]) for size in range(1, len(parts) + 1)]
