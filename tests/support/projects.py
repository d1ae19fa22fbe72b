"""Small real projects, made in a folder, that really build."""

import importlib
import io
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from functools import cache
from importlib import metadata

import pytest

BACKENDS = {
    "setuptools": ("setuptools>=77", "setuptools.build_meta"),
    "hatchling": ("hatchling", "hatchling.build"),
    "flit-core": ("flit-core", "flit_core.buildapi"),
    "poetry-core": ("poetry-core>=2", "poetry.core.masonry.api"),
}

needs_compiler = pytest.mark.skipif(
    not shutil.which((sysconfig.get_config_var("CC") or "cl").split()[0]), reason="needs a C compiler"
)
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links and modes need POSIX")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

# What some file systems merge, change or take for a device.
ODD_NAMES = [("A.txt", "a.txt"), ("Sub/a", "sub/b"), ("\xe9", "e\u0301"), ("aux.py",), ("nul",), ("a.", "a")]

_EXTENSION = """\
#include <Python.h>

static PyObject *answer(PyObject *self, PyObject *unused) { return PyLong_FromLong(42); }

static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_core", NULL, -1, methods};

PyMODINIT_FUNC PyInit__core(void) { return PyModule_Create(&module); }
"""

# Needs nothing installed, so a build takes a fraction of a second. It packs every file it is given.
_BACKEND = """\
import base64, hashlib, os, pathlib, tarfile, zipfile

NAME, VERSION = {name!r}, {version!r}


def build_sdist(sdist_directory, config_settings=None):
    stem = NAME + "-" + VERSION
    pathlib.Path("PKG-INFO").write_text(metadata())
    with tarfile.open(os.path.join(sdist_directory, stem + ".tar.gz"), "w:gz") as archive:
        for name in set(os.listdir()) - {{".git", "__pycache__"}}:
            archive.add(name, stem + "/" + name)
    return stem + ".tar.gz"


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    files = {{path.as_posix(): path.read_bytes() for path in pathlib.Path(NAME).rglob("*") if path.is_file()}}
    exec({hook!r}, {{"files": files, "config_settings": config_settings, "os": os}})
    info = NAME + "-" + VERSION + ".dist-info/"
    files[info + "METADATA"] = metadata().encode()
    files[info + "WHEEL"] = b"Wheel-Version: 1.0\\nGenerator: sample\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    rows = [path + ",sha256=" + digest(data) + "," + str(len(data)) for path, data in files.items()]
    files[info + "RECORD"] = "\\n".join(rows + [info + "RECORD,,\\n"]).encode()
    filename = NAME + "-" + VERSION + "-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, filename), "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return filename


def metadata():
    return "Metadata-Version: 2.1\\nName: " + NAME + "\\nVersion: " + VERSION + "\\n"


def digest(data):
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
"""


def need_module(name):
    """The module, or a skip. Wine 8 cannot load extensions that are written in Rust."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        pytest.skip(f"needs {name}: {error}", allow_module_level=True)


def uv_backend():
    """The requirement for which the installed uv uses the backend that it has built in."""
    return f"uv_build=={metadata.version('uv')}"


def need_uv():
    """Skip the rest of the test where uv cannot start, as under Wine 8."""
    if sys.platform == "win32" and not _uv_starts():
        pytest.skip("needs uv")


@cache
def _uv_starts():
    return subprocess.run([sys.executable, "-m", "uv", "--version"], capture_output=True).returncode == 0


def write_files(folder, files):
    """Write text or bytes to each path below the folder; None writes nothing. Returns the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        if data is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def contents_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make_project(folder, backend="setuptools", files=None, *, name="demo", version="1.0", project="", tables=""):
    """A pure project with one package and a licence. `files` adds, replaces or (with None) removes files.

    `project` is more lines for [project], and `tables` more tables. Every backend is installed where the tests run,
    so `isolation=False` gives a quicker build.
    """
    requirement, module = BACKENDS[backend]
    pyproject = (
        f'[build-system]\nrequires = ["{requirement}"]\nbuild-backend = "{module}"\n\n'
        f'[project]\nname = "{name}"\nversion = "{version}"\ndescription = "A sample."\nreadme = "README.md"\n'
        f'license = "MIT"\nlicense-files = ["LICENSE"]\n{project}\n\n{tables}\n'
    )
    defaults = {
        "pyproject.toml": pyproject,
        "README.md": "A sample.\n",
        "LICENSE": "Use it freely.\n",
        f"{name}/__init__.py": "VALUE = 1\n",
    }
    return write_files(folder, defaults | (files or {}))


def make_extension_project(folder, files=None, *, name="demo", **options):
    """A setuptools project with the C extension NAME._core, which has `answer()`. Mark the test `needs_compiler`."""
    setup = (
        "from setuptools import Extension, setup\n\n"
        f'setup(packages=["{name}"], ext_modules=[Extension("{name}._core", ["csrc/core.c"])])\n'
    )
    own = {"setup.py": setup, "csrc/core.c": _EXTENSION}
    return make_project(folder, "setuptools", own | (files or {}), name=name, **options)


def make_quick_project(folder, files=None, *, name="demo", version="1.0", hook="", requires=(), tables=""):
    """A project with a tiny backend of its own, for tests that are about anything but the backend.

    `hook` is code that runs while the wheel is built. It has `os`, `config_settings`, and `files`, the wheel's members.
    """
    defaults = {
        "pyproject.toml": (
            f'[build-system]\nrequires = {list(requires)}\nbuild-backend = "backend"\nbackend-path = ["."]\n{tables}\n'
        ),
        "backend.py": _BACKEND.format(name=name, version=version, hook=hook),
        f"{name}/__init__.py": "VALUE = 1\n",
    }
    return write_files(folder, defaults | (files or {}))


def make_sdist(project, folder, *, name="demo", version="1.0"):
    """Pack a project folder as an sdist, without running its backend, and return the archive's path."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}.tar.gz"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode()
    with tarfile.open(path, "w:gz") as archive:
        archive.add(project, f"{name}-{version}")
        info = tarfile.TarInfo(f"{name}-{version}/PKG-INFO")
        info.size, info.mtime = len(metadata), int(project.stat().st_mtime)
        archive.addfile(info, io.BytesIO(metadata))
    return path


def git(folder, *arguments):
    """Run git there, apart from the user's own configuration, and return what it prints. Without git, skip the test."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    settings = (
        "user.name=test",
        "user.email=test@example.org",
        "protocol.file.allow=always",
        "init.defaultBranch=main",
    )
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=env, check=True, capture_output=True, encoding="utf-8"
    ).stdout.strip()


def commit_all(folder, tag=None):
    """Commit everything in the folder, making it a repository if it is not one. Returns the folder."""
    if not (folder / ".git").exists():
        git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Change")
    if tag:
        git(folder, "tag", "--annotate", "--message", tag, tag)
    return folder
