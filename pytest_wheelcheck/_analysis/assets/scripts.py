"""Finds the files that a JavaScript module refers to.

A bundle can be megabytes long, so it is not parsed. Instead, a fast search finds literal text such as
`import.meta.url`, and a second pattern checks the few characters before it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .pages import Link

_LOOK_BACK = 300
_RELATIVE_MODULE = re.compile(r"""\./[\w@./~-]{1,200}\.(?:m?js|css|json)(?=["'`])""")
_IMPORT_BEFORE = re.compile(r"""\b(?:from|import\s*\(?)\s*["'`](?P<dot>\.?)\Z""")
_OWN_URL = re.compile(r"import\.meta\.url")
_URL_BEFORE = re.compile(r"""new URL\(\s*(["'`])(?P<url>[^"'`\s]+)\1\s*,\s*(?:(?:""|''|``)\s*\+\s*)?\Z""")
_WORKER = re.compile(r"""Worker\(\s*(["'`])(?P<url>[\w@./~-]{1,200})\1\s*[,)]""")
_WORKER_BEFORE = re.compile(r"\bnew (?:Shared)?\Z")
# `/*` opens a comment only after whitespace or punctuation. Elsewhere it is likely part of a string such as "image/*".
_OPEN_COMMENT = re.compile(r"(?:^|[\s;,(){}])/\*")
# A library may load such a file with `new URL("a.wasm", import.meta.url)` by default. Its users usually configure
# another URL, so the file is optional.
_CONFIGURABLE = (".wasm", ".js", ".mjs", ".data")


def links(script: str) -> Iterator[Link]:
    """Yield the relative targets of `import`, `export ... from`, `new Worker` and `new URL(x, import.meta.url)`."""
    for path in _RELATIVE_MODULE.finditer(script):
        before = _before(script, path.start())
        statement = _IMPORT_BEFORE.search(before[-30:])
        if statement and not _is_in_comment(before):
            yield Link(statement["dot"] + path[0])
    for own_url in _OWN_URL.finditer(script):
        before = _before(script, own_url.start())
        call = _URL_BEFORE.search(before)
        if call and not _is_in_comment(before[: call.start()]):
            yield Link(call["url"], is_optional=call["url"].endswith(_CONFIGURABLE))
    for worker in _WORKER.finditer(script):
        before = _before(script, worker.start())
        if _WORKER_BEFORE.search(before) and not _is_in_comment(before):
            yield Link(worker["url"])


def _before(script: str, position: int) -> str:
    return script[max(0, position - _LOOK_BACK) : position]


def _is_in_comment(before: str) -> bool:
    """Return whether a position is inside a comment, judging by the text just before it."""
    line = before.rpartition("\n")[2]
    if line.lstrip().startswith(("//", "*")) or " // " in line:
        return True
    return bool(_OPEN_COMMENT.search(before.rpartition("*/")[2]))
