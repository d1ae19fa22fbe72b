"""Parsing a SOURCE: a wheel, an sdist, a folder, a glob, a URL or a requirement. Nothing is built or downloaded."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement

from .. import _globs
from .._errors import WheelcheckError, hide_expected
from .._secrets import without_secrets
from .._settings import read_toml
from .._text import did_you_mean, listing, printable
from .._wheel.sdistname import SDIST_SUFFIXES, split_sdist_name

__tracebackhide__ = hide_expected

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")

# This matches a name with a version specifier, such as "demo==1.0" or "demo[cli] >= 2".
_VERSIONED_REQUIREMENT = r"\s*[\w.-]+\s*(\[[^]]*\])?[\s(]*([<>]|[=~!]=).*"


@dataclass(frozen=True)
class Form:
    """A parsed SOURCE. `location` is an absolute path, a URL, a requirement or a name.

    `sha256` is the hash that a download must have.
    """

    kind: Literal["wheel", "sdist", "project", "wheel-url", "sdist-url", "requirement", "installed"]
    location: str = field(repr=False)
    sha256: str | None = None
    # This is true for a file that was found with wheels in a folder or by a glob, such as dist/*. An sdist that is
    # found in this way is not built.
    is_in_wheelhouse: bool = False

    @property
    def can_build(self) -> bool:
        return self.kind in ("sdist", "project", "sdist-url", "requirement")


def shown(source: object) -> str:
    """Return a SOURCE or a URL without secrets and control characters, for use in a message."""
    return printable(without_secrets(str(source)))


def parse(source: object, base: Path) -> list[Form]:
    """Parse a SOURCE into a `Form` for each wheel that it stands for. A folder or a glob may give several."""
    forms = []
    for form in parse_all(source, base):
        is_sdist_beside_wheels = form.kind == "sdist" and form.is_in_wheelhouse
        if not is_sdist_beside_wheels:
            forms.append(form)
    return forms


def parse_all(source: object, base: Path) -> list[Form]:
    """Parse a SOURCE as `parse` does, but also return the sdists in a folder or glob of wheels, such as dist/."""
    text = os.fspath(source) if isinstance(source, os.PathLike) else source
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise WheelcheckError(f"expected a wheel, an sdist, a folder, a URL or a requirement, not {source!r}")
    if text.startswith("installed:"):
        name = text.removeprefix("installed:").strip()
        if not name:
            raise WheelcheckError("'installed:' needs the name of a distribution after it")
        return [Form("installed", name)]
    if "://" in text:
        return [_parse_url(text.strip())]
    path = Path(os.path.abspath(base / os.path.expanduser(text)))  # noqa: PTH100, PTH111 - drops '..'; never raises
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        return _parse_folder(path)
    if os.path.exists(path):  # noqa: PTH110
        return [_parse_file(path)]
    if re.fullmatch(_VERSIONED_REQUIREMENT, text):
        return [_parse_requirement(text)]
    if re.search(r"[*?[{]", text):
        return _parse_glob(text, base)
    raise WheelcheckError(printable(_no_such_path(text, path)))


def parse_remote(text: object, sha256: object) -> Form:
    """Parse the arguments of fetch_wheel. Here a bare name is a project, and never a path."""
    if not isinstance(text, str):
        raise WheelcheckError(f"fetch_wheel() takes a requirement or a URL, not {text!r}; open a file with Wheel(path)")
    if "://" not in text and text.endswith(".whl"):
        raise WheelcheckError(f"fetch_wheel() takes a requirement or a URL; open {shown(text)} with Wheel(path)")
    form = _parse_url(text.strip()) if "://" in text else _parse_requirement(text)
    if form.can_build and form.kind != "requirement":
        raise WheelcheckError(f"{shown(text)} is not a wheel; build it with build_wheel()")
    if sha256 is None:
        return form
    wanted = _parse_sha256(sha256)
    if form.sha256 not in (None, wanted):
        raise WheelcheckError(f"the URL has sha256 {form.sha256}, but the argument is {wanted}")
    return Form(form.kind, form.location, wanted)


def url_filename(url: str) -> str:
    """Return the last part of a URL's path, which is safe to join to a folder."""
    without_query = re.split(r"[?#]", url)[0]
    return re.split(r"[/\\:\0]", unquote(without_query))[-1]


def is_project(folder: Path) -> bool:
    """Return whether the folder can be built. A pyproject.toml that only configures tools is not enough."""
    if (folder / "setup.py").is_file():
        return True
    if not (folder / "pyproject.toml").is_file():
        return False
    tables = read_toml(folder / "pyproject.toml")
    return "project" in tables or "build-system" in tables or (folder / "setup.cfg").is_file()


def glob_files(pattern: str, base: Path) -> list[str]:
    """Return the files on disk that a glob matches. The syntax is that of the globs over a wheel's paths."""
    names = []
    for glob in _globs.alternatives(pattern.replace(os.sep, "/")):
        names += _globs.on_disk(_with_home_expanded(glob), base)
    return [name for name in dict.fromkeys(names) if not (base / name).is_dir()]


def _with_home_expanded(glob: str) -> str:
    """Replace a leading '~' or '~user' with that folder's path, in which no character is a wildcard."""
    first_name, slash, rest = glob.partition("/")
    home = os.path.expanduser(first_name)  # noqa: PTH111 - never raises
    if home == first_name:
        return glob
    return _globs.escape(home.replace(os.sep, "/")) + slash + rest


def _parse_sha256(value: object) -> str:
    if isinstance(value, str) and (match := re.fullmatch(r"(?:sha256[:=])?([0-9a-f]{64})", value.strip().lower())):
        return match[1]
    raise WheelcheckError(f"a sha256 is 64 hexadecimal digits, not {value!r}")


def _parse_url(text: str) -> Form:
    """Parse the URL of a wheel or an sdist, which may start with "name @ " and end with "#sha256=..."."""
    url = re.sub(r"^[\w.-]+\s*(\[[^]]*\])?\s*@\s*(?=[\w+]+://)", "", text)  # Drop the start of 'name @ URL'.
    if not url.lower().startswith(("http://", "https://", "file://")):
        raise WheelcheckError(f"cannot fetch {shown(url)}: only http, https and file URLs; clone a repository first")
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 - raises if the port is not a number
    except ValueError:
        raise WheelcheckError(
            f"{shown(url)} is not a valid URL; percent-encode '/', '#' and '?' in passwords"
        ) from None
    hash_match = re.search(r"(?:^|&)sha256=([^&]*)", parts.fragment)
    name = url_filename(url)
    if not name.endswith((".whl", *SDIST_SUFFIXES)):
        raise WheelcheckError(f"{shown(url)} names neither a wheel nor an sdist")
    kind: Literal["wheel-url", "sdist-url"] = "wheel-url" if name.endswith(".whl") else "sdist-url"
    sha256 = _parse_sha256(hash_match[1]) if hash_match else None
    return Form(kind, url.partition("#")[0], sha256)


def _parse_requirement(text: str) -> Form:
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        raise WheelcheckError(f"{shown(text)!r} is not a valid requirement: {str(error).splitlines()[0]}") from None
    return Form("requirement", f"{requirement.name}{requirement.specifier}")


def _parse_file(path: Path) -> Form:
    if path.name in PROJECT_FILES:
        raise WheelcheckError(printable(f"{path} is not a wheel; to build the project, give its folder"))
    return Form("sdist" if path.name.endswith(SDIST_SUFFIXES) else "wheel", str(path))


def _parse_folder(folder: Path) -> list[Form]:
    """Return the folder as a project to build, or else the wheels and sdists in it. Raise if it has no wheel."""
    try:
        if is_project(folder):
            return [Form("project", str(folder))]
        # A broken symbolic link is listed too, so that it is reported when it is opened.
        files = sorted(path for path in folder.iterdir() if not path.is_dir())
    except OSError as error:
        raise WheelcheckError(printable(f"cannot read {folder}: {error.strerror}")) from None
    if wheelhouse := _wheelhouse_forms(files):
        return wheelhouse
    hint = ""
    sdists = [path.name for path in files if path.name.endswith(SDIST_SUFFIXES)]
    if sdists:
        hint = f"; to build an sdist, name it: {listing(sdists)}"
    elif nested_wheel := next(folder.glob("*/*.whl"), None):
        hint = f"; there are wheels in {nested_wheel.parent}"
    raise WheelcheckError(
        printable(
            f"{folder} has no wheel, and no project to build "
            f"(a setup.py, or a pyproject.toml with [project] or [build-system]){hint}"
        )
    )


def _parse_glob(pattern: str, base: Path) -> list[Form]:
    """Return the wheels and sdists that a glob matches. If it matches no wheel, the sdists are to be built."""
    paths = sorted(base / name for name in glob_files(pattern, base))
    # If a glob such as dist/* matches a wheel, its sdists are not built, and other files such as logs are ignored.
    if wheelhouse := _wheelhouse_forms(paths):
        return wheelhouse
    sdists_to_build = [Form("sdist", str(path)) for path in paths if path.name.endswith(SDIST_SUFFIXES)]
    if sdists_to_build:
        return sdists_to_build
    names = [path.name for path in paths]
    only = f", only {listing(names)}" if names else ""
    where = "" if Path(pattern).is_absolute() else f" in {base}"
    raise WheelcheckError(printable(f"the glob {pattern!r} matches no wheel{where}{only}"))


def _wheelhouse_forms(paths: list[Path]) -> list[Form]:
    """Return the wheels among the files, followed by the sdists. The list is empty if there is no wheel.

    An archive other than a .tar.gz counts as an sdist only if it is named like demo-1.0.zip.
    """
    forms = [Form("wheel", str(path), is_in_wheelhouse=True) for path in paths if path.suffix == ".whl"]
    if not forms:
        return []
    for path in paths:
        with suppress(ValueError):
            if path.name.endswith(".tar.gz") or split_sdist_name(path.name):
                forms.append(Form("sdist", str(path), is_in_wheelhouse=True))
    return forms


def _no_such_path(text: str, path: Path) -> str:
    """Return the message for a path that does not exist, with suggestions for what the user may have meant."""
    message = f"{path} does not exist"
    if os.access(path.parent, os.R_OK) and path.parent.is_dir():
        message += did_you_mean(path.name, [entry.name for entry in path.parent.iterdir()])
    if re.fullmatch(r"[\w-]+", text) and text not in ("dist", "wheelhouse"):
        message += (
            f"; a published project needs a version, as in '{text}==1.0', and an installed one is installed:{text}"
        )
    return message
