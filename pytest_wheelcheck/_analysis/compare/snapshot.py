"""The snapshot file: a manifest for each platform, as sorted lines. docs/matchers.md has the format."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from pathlib import Path

from ..._disk import write_all
from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.wheelfile import WheelFile
from .manifest import Manifest
from .release import target_of

__tracebackhide__ = hide_expected

FORMAT = 1
_HEADER = f"# wheelcheck snapshot, format {FORMAT}\n# Rewrite it with: pytest --wheelcheck-update\n"
_KINDS = ("requires-python", "requires", "extra", "script", "entry-point", "license", "file")
_LOCK_SECONDS = 60

Sections = dict[str, set[str]]


def section_of(wheel: WheelFile) -> str:
    """Return the name of a wheel's section. Wheels for one system and processor share it, whatever their versions."""
    target = target_of(wheel)
    platform = "_".join(part for part in (target.system, target.architecture) if part)
    return platform if target.implementation == "cp" else f"{target.implementation}-{platform}"


def lines_of(manifest: Manifest) -> set[str]:
    lines = [str(item) for item in manifest.items]
    lines += [f"file {key}" for key in manifest.files]
    return {_escaped(line) for line in lines}


def _escaped(line: str) -> str:
    """Escape unprintable characters, and also a trailing space, since editors strip and add those."""
    return re.sub(r" $", r"\\x20", printable(line))


def read(path: Path) -> Sections | None:
    """Return the file's sections, or None if there is no file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise WheelcheckError(f"cannot read the snapshot {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise WheelcheckError(f"the snapshot {path} is not UTF-8; restore it from version control") from None
    lines = [line.strip() for line in text.split("\n")]
    first_line = next((line for line in lines if line), "")
    header = re.fullmatch(r"# wheelcheck snapshot, format (\d{1,9})", first_line)
    if not header:
        raise WheelcheckError(f"{path} is not a wheelcheck snapshot: its first line does not name a format")
    if int(header[1]) != FORMAT:
        raise WheelcheckError(f"the snapshot {path} has format {header[1]}; upgrade pytest-wheelcheck to read it")
    sections: Sections = {}
    section = None
    for number, line in enumerate(lines, start=1):
        if heading := re.fullmatch(r"\[([^\]]*)\]", line):
            section = sections.setdefault(heading[1], set())
        elif section is not None and line.partition(" ")[0] in _KINDS and " " in line:
            section.add(line)
        elif line and not line.startswith("#"):
            message = f"{path}, line {number}: cannot read {line[:80]!r}; correct it, or delete the file and update"
            raise WheelcheckError(printable(message))
    return sections


def update(path: Path, section: str, lines: set[str]) -> None:
    """Replace one section and keep the others. The write is atomic, and is locked against other processes."""
    from filelock import FileLock, Timeout  # It is slow to import, and only an update needs it.

    # Resolve only the folder. Windows opens a file to resolve it, and another process then cannot replace it.
    path = path.parent.resolve() / path.name
    # The lock is kept outside the checkout, so that it does not show up as an untracked file.
    path_hash = hashlib.sha256(os.fsencode(path) + os.fsencode(Path.home())).hexdigest()[:32]
    try:
        with FileLock(Path(tempfile.gettempdir()) / f"wheelcheck-{path_hash}.lock", timeout=_LOCK_SECONDS):
            sections = read(path) or {}
            if sections.get(section) != lines:
                write_all({path: _render({**sections, section: lines}).encode()})
    except Timeout:
        raise WheelcheckError(f"another process has been updating {path} for {_LOCK_SECONDS} seconds") from None
    except OSError as error:
        raise WheelcheckError(f"cannot write the snapshot {path}: {error.strerror}; it is unchanged") from None


def in_order(lines: set[str]) -> list[str]:
    """Sort the lines of a section by their kind, in the order of `_KINDS`, and then alphabetically."""
    return sorted(lines, key=lambda line: (_KINDS.index(line.partition(" ")[0]), line))


def _render(sections: Sections) -> str:
    blocks = [_HEADER]
    for name in sorted(sections):
        lines = [f"[{name}]", *in_order(sections[name])]
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)
