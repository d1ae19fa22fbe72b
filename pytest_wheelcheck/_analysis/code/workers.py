"""Summarising a large wheel's modules on several cores. Parsing holds Python's lock, so that takes processes.

They are plain subprocesses, since `multiprocessing` would run the user's main script again in each. A summary that
a worker fails to give is only made later, by the process that needs it.
"""

from __future__ import annotations

import gc
import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ..._wheel.archive import Archive
from ..._wheel.cores import cores_for
from . import serialization
from .summary import summarise

# Less source than this is parsed in about a second, and does not repay a process.
_BYTES_FOR_EACH_WORKER = 3 * 2**20


def summarise_side_by_side(archive: Archive, paths: Collection[str]) -> Iterator[tuple[str, Any]]:
    """The sha256 of each module that a worker has read, and its summary as plain data. Nothing for a small job."""
    by_size = sorted(paths, key=lambda path: archive.files[path].file_size)
    count = cores_for(sum(archive.files[path].file_size for path in paths) // _BYTES_FOR_EACH_WORKER)
    if count < 2:
        return
    with suppress(OSError), tempfile.TemporaryDirectory(prefix="wheelcheck-", ignore_cleanup_errors=True) as folder:
        shares = {Path(folder, f"{number}.json"): by_size[number::count] for number in range(count)}
        _run_workers(archive.path.absolute(), shares)
        for file in shares:
            # A worker that was ended may have left half a line.
            with suppress(ValueError), file.with_suffix(".out").open("rb") as lines:
                yield from map(json.loads, lines)


def _run_workers(wheel: Path, shares: dict[Path, list[str]]) -> None:
    from ..._sources.building.tools import module  # with importlib.metadata, which a small check does not need

    command = module(sys.executable, __name__, found_in=Path(__file__).parents[3])
    with ExitStack() as stack:
        workers = []
        for file, paths in shares.items():
            file.write_text(json.dumps(paths), encoding="ascii")
            quiet = subprocess.DEVNULL
            worker = subprocess.Popen([*command, wheel, file], cwd=file.parent, stdin=quiet, stdout=quiet, stderr=quiet)
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        for worker in workers:
            worker.wait()


def _work(wheel: Path, share: Path) -> None:
    gc.set_threshold(1_000_000)  # a tree is many objects, with no cycles among them
    archive = Archive(wheel)
    with share.with_suffix(".out").open("w", encoding="ascii") as lines:
        for path in json.loads(share.read_bytes()):
            source = archive.read(path)
            summary = summarise(source)
            if summary.may_be_cached:
                print(json.dumps([hashlib.sha256(source).hexdigest(), serialization.dump(summary)]), file=lines)


if __name__ == "__main__":
    _work(*map(Path, sys.argv[1:]))
