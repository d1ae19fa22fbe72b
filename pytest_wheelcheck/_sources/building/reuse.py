"""The build setting `reuse`: a wheel is taken from the cache if it was built from the same sdist in the same way."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..._disk import file_hash
from ..._settings.build import BuildSettings
from .. import cache
from ..interpreters import Interpreter
from . import cache_key, environment, frontends

# A cached wheel expires after this time, because its key does not cover new releases of unpinned build requirements, or
# upgrades of system libraries.
MAX_AGE = cache.DAY

_LOCAL_REQUIREMENTS = "local-requirements.json"


def key_for(unpacked: Path, project: Path, options: BuildSettings, python: Interpreter) -> str:
    """Return the key of the wheel that an unpacked sdist would give. `project` is where the sdist came from."""
    variables = environment.for_build(options.env)
    requirements = cache_key.build_requirements(unpacked)
    return cache.key_of(
        "wheel of an sdist",
        _contents(unpacked),
        vars(replace(options, python=None, timeout=None)),
        python.identity(),
        None if options.isolation else python.packages(),
        frontends.fingerprint(options),
        sorted(variables.items()),
        environment.compilers(variables),
        cache_key.of_installation(requirements, options),
        cache_key.of_packages(cache_key.of_uv_sources(unpacked, project)),
    )


def find(key: str) -> cache.Entry | None:
    """Return the cache entry of a wheel that can be reused: it is recent, and its local requirements are unchanged."""
    entry = cache.find(key, MAX_AGE)
    if entry is None:
        return None
    with suppress(OSError, ValueError, TypeError):
        paths, recorded_state = json.loads((entry.folder / _LOCAL_REQUIREMENTS).read_bytes())
        if cache_key.of_packages(Path(path) for path in paths) == recorded_state:
            return entry
    return None


def record_requirements(requirements: Iterable[str], entry: Path) -> None:
    """Store the state of local build requirements with a wheel.

    The key cannot cover the requirements that the backend adds, because they are known only after the build.
    """
    paths = cache_key.local_paths(requirements)
    names = [str(path) for path in paths]
    record = [names, cache_key.of_packages(paths)]
    (entry / _LOCAL_REQUIREMENTS).write_text(json.dumps(record), encoding="utf-8")


def _contents(folder: Path) -> object:
    """Return the names, modes and hashes of all that is in a folder. Times differ in each sdist, and do not count."""
    contents = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_executable = os.access(path, os.X_OK)
        digest = file_hash(path) if path.is_file() else False
        contents.append((name, is_executable, digest))
    return contents
