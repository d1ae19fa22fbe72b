"""The interpreter that a script's first line names."""

from __future__ import annotations

import re
from typing import NamedTuple

# Every Unix system keeps its own programs in these folders.
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")
# If Python's path is too long for a `#!` line or has a space, installers write a /bin/sh script with this second line.
_RELAUNCH = re.compile(r"""'''exec' ("[^"$`]+"|'[^']+'|[^\s"'$`]+) """)


class Shebang(NamedTuple):
    """A script's `#!` line. `interpreter` is a path, or a bare name that `env` looks up."""

    interpreter: str

    @property
    def is_python(self) -> bool:
        _, name = self._folder_and_name
        return name.lower().startswith(("python", "pypy"))

    @property
    def is_looked_up(self) -> bool:
        """Whether the interpreter is a bare name, which is looked up on PATH."""
        folder, _ = self._folder_and_name
        return not folder

    @property
    def is_of_the_system(self) -> bool:
        """Whether the interpreter is in a folder that every Unix system has, such as /usr/bin."""
        folder, _ = self._folder_and_name
        return folder in _SYSTEM_FOLDERS

    @property
    def _folder_and_name(self) -> tuple[str, str]:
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
        words = [word for word in words[1:] if not _is_option_or_variable(word)]
    return Shebang(words[0]) if words else None


def _is_option_or_variable(word: str) -> bool:
    """Return whether an argument of `env` is an option such as -S, or sets a variable as in LANG=C."""
    return word.startswith("-") or "=" in word
