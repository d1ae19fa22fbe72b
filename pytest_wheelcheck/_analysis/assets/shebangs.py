"""The interpreter that a script's first line names."""

from __future__ import annotations

import re
from typing import NamedTuple

# Every Unix system keeps its own programs in these folders.
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")
# Installers write this as the second line of a /bin/sh script when the path is too long for the first, or has a space.
_RELAUNCH = re.compile(r"""'''exec' ("[^"$`]+"|'[^']+'|[^\s"'$`]+) """)


class Shebang(NamedTuple):
    """A script's `#!` line. `interpreter` is a path, or a bare name that `env` looks up."""

    interpreter: str

    @property
    def is_python(self) -> bool:
        return self._parts[1].lower().startswith(("python", "pypy"))

    @property
    def is_looked_up(self) -> bool:
        return not self._parts[0]

    @property
    def is_of_the_system(self) -> bool:
        return self._parts[0] in _SYSTEM_FOLDERS

    @property
    def _parts(self) -> tuple[str, str]:
        folder, _, name = self.interpreter.replace("\\", "/").rpartition("/")
        return folder, name


def fixed_shebang(head: bytes) -> Shebang | None:
    """Return a script's shebang, or None if it has none or has the `#!python` that installers replace."""
    if not head.startswith(b"#!") or head.startswith(b"#!python"):
        return None
    first, _, rest = head[2:].decode("utf-8", "replace").partition("\n")
    if relaunch := _RELAUNCH.match(rest):
        return Shebang(relaunch[1].strip("\"'"))
    words = [word.strip('"') for word in re.findall(r'"[^"]+"|\S+', first)]
    if words and words[0] in ("/usr/bin/env", "/bin/env"):
        words = [word for word in words[1:] if not word.startswith("-") and "=" not in word]
    return Shebang(words[0]) if words else None
