"""Files that were lying about when the wheel was built."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._wheel.wheelfile import WheelFile
from ..backends import how_to_exclude
from ..rule import Evidence, Problem, about, rule

_LITTER_FOLDERS = frozenset(
    ".git .hg .svn .bzr __MACOSX .mypy_cache .pytest_cache .ruff_cache .hypothesis .tox .nox .ipynb_checkpoints "
    ".cache .eggs .venv".split()
)
_EDITOR_FOLDERS = frozenset((".idea", ".vscode", ".vs"))
_LITTER_NAMES = frozenset((".ds_store", "thumbs.db", "desktop.ini", ".coverage", "nohup.out"))
_LITTER_ENDINGS = (".swp", ".swo", "~", ".rej", "#", ".bak")
_IGNORE_FILES = frozenset((".gitignore", ".gitattributes", ".gitmodules", ".hgignore", ".dockerignore", ".git"))
_TEMPLATE = r"(?i)templates?|scaffold|skel(eton)?\b|cookiecutter|boilerplate|blueprint|starter|\{\{"
_FIXTURE = r"(?i)(^|[/_.-])(tests?|testing|testdata|fixtures?|examples?|samples?|demos?|dummy|fake|mock|snakeoil)"
_CREDENTIALS = frozenset((".netrc", "_netrc", ".git-credentials", ".npmrc", ".pgpass"))
_SSH_KEYS = frozenset(("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"))


@rule(
    "bytecode-file",
    "warning",
    summary="The wheel has .pyc files or a __pycache__ folder.",
    cause="A broad include rule swept up what an earlier run of Python left. Installers compile their own, and "
    "stale bytecode can stand in for source.",
    fix='build from a clean checkout, or exclude "*.pyc" (`global-exclude *.py[cod]` in MANIFEST.in)',
)
def bytecode_file(evidence: Evidence) -> Iterator[Problem]:
    names = evidence.wheel.archive.files
    if not evidence.installed:
        yield from about((n for n in names if n.endswith((".pyc", ".pyo")) or "__pycache__/" in n), "bytecode")


@rule(
    "junk-file",
    "warning",
    summary="The wheel has litter of version control, an editor, the operating system or a cache. "
    "A note for files such as .gitignore.",
    cause="A broad include rule swept up files that are no part of the project.",
    fix="build from a clean checkout, or exclude them",
)
def junk_file(evidence: Evidence) -> Iterator[Problem]:
    litter, ignore_files = [], []
    files = evidence.wheel.archive.files
    for name in files:
        *folders, base = name.split("/")
        # Litter only beside the original: JupyterLab needs its package.json.orig.
        is_backup = base.endswith(".orig") and (name.rpartition(".")[0] in files or ".py." in base)
        if base in _IGNORE_FILES:
            if not _is_template(name):
                ignore_files.append(name)
        elif (
            base.lower() in _LITTER_NAMES
            or base.startswith(("._", ".#", ".nfs", ".coverage."))
            or ((is_backup or base.endswith(_LITTER_ENDINGS)) and not re.search(_FIXTURE, "/".join(folders[1:])))
            or not _LITTER_FOLDERS.isdisjoint(folders)
            or (not _EDITOR_FOLDERS.isdisjoint(folders) and not _is_template(name))
        ):
            litter.append(name)
    hint = f"build from a clean checkout, or {how_to_exclude(evidence.wheel.backend)}" if litter or ignore_files else ""
    yield from about(litter, "litter", hint)
    yield from about(ignore_files, "of use only in a checkout", hint, "note")


@rule(
    "secret-file",
    "warning",
    summary="The wheel has a .env file, stored credentials or a private key. Their contents are never shown.",
    cause="An untracked file lay inside a package when the wheel was built.",
    fix="remove the file and build again; if this wheel was published, revoke the secret",
)
def secret_file(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    found: dict[str, list[str]] = {}
    for name in wheel.archive.files:
        if kind := _kind_of_secret(wheel, name):
            found.setdefault(kind, []).append(name)
    for kind, names in found.items():
        yield from about(names, kind)


def _kind_of_secret(wheel: WheelFile, name: str) -> str | None:
    base = name.rpartition("/")[2]
    head = wheel.scanned[name].head
    if base == ".pypirc" or name.endswith(".aws/credentials"):
        kind, telltale = "stored credentials", rb"\S"
    elif base in _CREDENTIALS:
        kind, telltale = "stored credentials", rb"(?i)password|token|://[^/\s]+:[^/\s]+@|^[^#\s:]+:\w+:"
    elif base.startswith(".env") and re.fullmatch(r"\.env(\.(local|dev|development|prod|production|staging))*", base):
        kind, telltale = "an environment file", rb"(?m)^[ \t]*(export )?\w+[ \t]*=[ \t]*\S"
    elif base in _SSH_KEYS:
        kind, telltale = "a private key", rb"\S"
    elif base.endswith((".pem", ".key")):
        kind, telltale = "a private key", rb"-----BEGIN [A-Z ]*PRIVATE KEY"
    elif b"PRIVATE KEY" in head or b'"service_account"' in head:
        # Code may quote the first line of a key, so here the key itself has to follow.
        kind, telltale = "a private key", rb"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[\w+/]"
    else:
        return None
    # The top folder is the project's own name, which may have 'test' or 'demo' in it.
    if re.search(_FIXTURE, name if name.startswith("test") else name.partition("/")[2]) or _is_template(name):
        return None
    if wheel.scanned[name].damage or wheel.archive.files[name].file_size > 2**20:
        return None
    return kind if re.search(telltale, wheel.archive.read(name)) else None


def _is_template(name: str) -> bool:
    """Whether a file belongs to a skeleton that the package copies out for its users."""
    return bool(re.search(_TEMPLATE, name.partition("/")[2].rpartition("/")[0]))
