"""Summarises a large wheel's modules on several cores. Parsing holds the GIL, so the workers are processes.

They are plain subprocesses, since `multiprocessing` would run the user's main script again in each. If a worker fails
to deliver a summary, the main process makes that summary when it is needed.
"""

from __future__ import annotations

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from ..._memory import tune_for_parsing
from ..._wheel.archive import Archive
from ..._wheel.cores import cores_for
from ..._wheel.pythons import Python
from .store import line_of
from .summary import summarise

# This much source takes about a second to parse. A worker with less would not be worth its start-up time.
_BYTES_FOR_EACH_WORKER = 3 * 2**20


def summarise_in_parallel(archive: Archive, paths: Collection[str], oldest: Python) -> Iterator[str]:
    """Yield the line for the cache of each module that a worker read. A small job yields nothing."""
    by_size = sorted(paths, key=lambda path: archive.files[path].file_size)
    total_size = sum(archive.files[path].file_size for path in paths)
    count = cores_for(total_size // _BYTES_FOR_EACH_WORKER)
    if count < 2:
        return
    with suppress(OSError), tempfile.TemporaryDirectory(prefix="wheelcheck-", ignore_cleanup_errors=True) as folder:
        shares = {Path(folder, f"{number}.json"): by_size[number::count] for number in range(count)}
        _run_workers(archive.path.absolute(), shares, oldest)
        for file in shares:
            # A worker that was killed may have left half a line after the last line break.
            *whole_lines, _ = file.with_suffix(".out").read_text(encoding="ascii").split("\n")
            yield from whole_lines


def _run_workers(wheel: Path, shares: dict[Path, list[str]], oldest: Python) -> None:
    """Run one process for each item of `shares`, which maps a job file to the modules to list in it, and wait."""
    from ..._sources.building.tools import module  # It loads importlib.metadata, which is slow to import.

    command = module(sys.executable, __name__, found_in=Path(__file__).parents[3])
    with ExitStack() as stack:
        workers = []
        for file, paths in shares.items():
            file.write_text(json.dumps([oldest, paths]), encoding="ascii")
            quiet = subprocess.DEVNULL
            worker = subprocess.Popen([*command, wheel, file], cwd=file.parent, stdin=quiet, stdout=quiet, stderr=quiet)
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        for worker in workers:
            worker.wait()


def _work(wheel: Path, share: Path) -> None:
    """Summarise the modules that the job file `share` lists, and write one line for each to a '.out' file."""
    tune_for_parsing()
    archive = Archive(wheel)
    oldest, paths = json.loads(share.read_bytes())
    with share.with_suffix(".out").open("w", encoding="ascii") as lines:
        for path in paths:
            source = archive.read(path)
            summary = summarise(source, "module", tuple(oldest))
            if summary.may_be_cached:
                digest = hashlib.sha256(source).hexdigest()
                print(line_of(digest, "module", summary), file=lines)


if __name__ == "__main__":
    _work(*map(Path, sys.argv[1:]))
