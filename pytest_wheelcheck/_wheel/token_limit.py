"""Whether Python source can be parsed within 1 GiB.

A syntax tree takes up to about 950 bytes for each token, so the memory follows the number of tokens, and not the size
of the file. The `tokenize` module would take as long as the parser, and before 3.12 it does not look into f-strings.
"""

from __future__ import annotations

import re

from .. import _limits

TOO_MANY_TOKENS = f"it has over {_limits.PYTHON_TOKENS:,} tokens"

# A name or a number, one character of punctuation, or a line break with the indentation after it.
_CODE = rb"[\w\x80-\xff]+|\S|(?:\r|\n)\s*"
# This matches a string literal, in source from which escaped quotes have been removed. A string that is never closed
# runs to the end of the source.
_STRING = rb"""(?P<quote>"{3}|'{3}|"|').*?(?:(?P=quote)|\Z)"""
# A comment, a string with its prefix (the group `formatted` is that of an f-string or a t-string), or a token of code.
_TOKEN = re.compile(rb"#[^\r\n]*|(?i:(?P<formatted>r?[ft]r?)|[bru]{0,2})(?:%s)|%s" % (_STRING, _CODE), re.DOTALL)
_TOKEN_OF_CODE = re.compile(_CODE)


def has_too_many_tokens(source: bytes) -> bool:
    """Return whether the source is over the limit on tokens.

    A plain string or a comment is one token, and the inside of an f-string counts as code.
    """
    if len(source) <= _limits.PYTHON_TOKENS:
        return False
    for escape in (b"\\\\", b'\\"', b"\\'"):
        source = source.replace(escape, b"_")
    count = 0
    for token in _TOKEN.finditer(source):
        if token["formatted"] and b"{" in token[0]:
            count += sum(1 for _ in _TOKEN_OF_CODE.finditer(token[0]))
        else:
            count += 1
        if count > _limits.PYTHON_TOKENS:
            return True
    return False
