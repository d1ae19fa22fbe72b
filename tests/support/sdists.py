"""Real sdists, made from a dictionary of files."""

import io
import tarfile

PYPROJECT = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'


def pack_sdist(folder, files=None, *, name="demo", version="1.0", metadata="", filename=None, more=()):
    """Write an sdist that no rule objects to, unless the arguments make it so, and return its path.

    `files` adds, replaces or (with None) removes files. `metadata` is appended to PKG-INFO's headers.
    `more` are TarInfo objects without contents, which are stored as they are.
    """
    given = {
        "PKG-INFO": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{metadata}",
        "pyproject.toml": PYPROJECT,
        f"{name}/__init__.py": "VALUE = 1\n",
        **(files or {}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (filename or f"{name}-{version}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for member, text in given.items():
            if text is not None:
                data = text.encode() if isinstance(text, str) else text
                info = tarfile.TarInfo(f"{name}-{version}/{member}")
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
        for info in more:
            archive.addfile(info)
    return path


def entry(name, kind=tarfile.REGTYPE, link=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, link
    return info
