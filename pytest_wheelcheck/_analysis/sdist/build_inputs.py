"""The files that an sdist's own build needs, as its configuration names them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ... import _globs, _limits
from ..._backends import Backend, BuildInput, possible_backends
from ..._errors import WheelcheckError
from ..._settings import parse_toml
from ..._wheel.layout import folders_above, parents
from ..._wheel.sdistfile import SdistFile
from ..compare.source import tree_of_sdist

# These standard keys of pyproject.toml have paths as values. Keys of a single backend are in its `build_inputs`.
_PATH_KEYS = ("project.readme", "project.readme.file", "project.license.file", "build-system.backend-path")


def missing_inputs(sdist: SdistFile) -> list[BuildInput]:
    """Return the files that the build configuration names and the sdist lacks, without duplicates.

    A file that is named in several places is optional only if it is optional in all of them.
    """
    backend = tree_of_sdist(sdist).backend
    contents = _Contents(sdist)
    inputs = list(_standard_inputs(backend, contents))
    for candidate_backend in possible_backends(backend):
        inputs += candidate_backend.build_inputs()
    for listed in list(inputs):
        inputs += _included_requirements(sdist, listed)

    missing: dict[str, BuildInput] = {}
    required_first = sorted(inputs, key=lambda build_input: build_input.is_optional)
    for build_input in required_first:
        acceptable_paths = (build_input.path, *build_input.substitutes)
        if not any(map(contents.has, acceptable_paths)):
            path = _normalized(build_input.path)
            missing.setdefault(path, build_input._replace(path=path))
    return list(missing.values())


def why_inputs_are_incomplete(sdist: SdistFile) -> str | None:
    """Return why the result of `missing_inputs` may be incomplete, such as a setup.py that does not parse, or None."""
    for backend in possible_backends(tree_of_sdist(sdist).backend):
        if reason := backend.why_inputs_are_incomplete():
            return reason
    return None


def invalid_pyproject(sdist: SdistFile) -> str | None:
    """Return the reason why pyproject.toml does not parse, if it does not."""
    text = _text(sdist, "pyproject.toml")
    try:
        parse_toml(text, "pyproject.toml")
    except WheelcheckError as error:
        return str(error)
    return None


class _Contents:
    """The files and folders of an sdist."""

    def __init__(self, sdist: SdistFile) -> None:
        self._sdist = sdist
        self._folders = folders_above(sdist.files)

    def has(self, path_or_glob: str) -> bool:
        path = _normalized(path_or_glob)
        if path == "." or path in self._folders or self._sdist.resolve(path):
            return True
        if any(folder in self._sdist.files for folder in parents(path)):
            return True  # The path is below a link to a folder. Such links are not followed.
        return _globs.is_glob(path) and _globs.is_valid(path) and bool(self._sdist.glob(path))


def _standard_inputs(backend: Backend, contents: _Contents) -> Iterator[BuildInput]:
    """Yield the files that the standard keys of pyproject.toml name, such as the README and the licences."""
    configuration = backend.configuration
    for key in _PATH_KEYS:
        for path in configuration.all_strings(key):
            yield BuildInput(path, f"{key} in pyproject.toml")
    # Projects list globs such as "NOTICE*" for files that they may add later. So a glob that matches nothing is
    # optional, as long as another entry finds a licence file.
    licences = configuration.all_strings("project.license-files")
    has_a_licence = any(map(contents.has, licences))
    for path in licences:
        is_optional = has_a_licence and _globs.is_glob(path)
        yield BuildInput(path, "project.license-files in pyproject.toml", is_optional)


def _included_requirements(sdist: SdistFile, listed: BuildInput) -> Iterator[BuildInput]:
    """Yield the files that a requirements file includes with -r. The build may or may not follow those lines."""
    if not listed.path.endswith(".txt"):
        return
    for line in _text(sdist, listed.path).splitlines():
        option, _, name = line.strip().partition(" ")
        if option == "-r":
            path = posixpath.join(posixpath.dirname(listed.path), name.strip())
            yield BuildInput(path, listed.path, is_optional=True)


def _normalized(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _text(sdist: SdistFile, path: str) -> str:
    """Return the text of a file in the sdist, or "" if there is no such file."""
    if not sdist.resolve(path):
        return ""
    return sdist.read(path, _limits.METADATA_SIZE).decode("utf-8-sig", "replace")
