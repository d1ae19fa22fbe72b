"""Reading shipped Python code without running it.

Parsing every module costs many times what hashing a wheel does. So `sketch` notes what looks like an import with
plain searches, the rules pick their few suspects from that, and only a suspect's file is read again, with care.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from .paths import Kind, kinds_of_folders

# How far before the word 'import' its line may begin.
_LONGEST_HEAD = 240


class Sketch(NamedTuple):
    """What one module appears to do. Any of it may turn out to be inside a string.

    `imports` has the import statements, with NUL between them. An indented one begins with a space if it comes
    before the first function or class, and otherwise with a tab.
    """

    imports: str
    names_own_file: bool


def is_worth_sketching(path: str) -> bool:
    """Tests are most of the code in many wheels, and no rule judges them."""
    return path.endswith(".py") and not kinds_of_folders(path) & Kind.TEST


def sketch(source: bytes) -> Sketch:
    find_imports, find_definition = _searches()
    definition = find_definition.search(source)
    body = definition.start() if definition else len(source)
    found = []
    for match in find_imports.finditer(source):
        at, end = match.span()
        if match.lastindex:
            found.append(b"\timport " + match[1] if match[1][0] != ord(".") else b"\tfrom %b import *" % match[1])
            continue
        start = source.rfind(b"\n", at - _LONGEST_HEAD if at > _LONGEST_HEAD else 0, at) + 1
        if not start:
            if at > _LONGEST_HEAD:
                continue
            start = 3 if source.startswith(b"\xef\xbb\xbf") else 0
        line = source[start:end]
        if line[0] in b" \t":
            line = line.lstrip()
            if line.startswith((b"from ", b"import ")):
                found.append((b" " if at < body else b"\t") + line)
        else:
            found.append(line)
    return Sketch(b"\0".join(found).decode("utf-8", "replace"), b"__file__" in source or b"__path__[0]" in source)


@cache
def _searches() -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    names = rb"[ \t]*\([^()#]*(?:#[^\n]*[^()#]*)*|[ \t*\\][^\n#\\]*(?:\\\r?\n[^\n#\\]*)*"
    literal = rb"""(?:_module|__)\(\s*["']([\w.]+)["']"""
    return re.compile(rb"import(?:%b|%b)" % (names, literal)), re.compile(rb"\n(?:def|class) ")
