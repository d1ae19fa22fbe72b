"""Time `wheelcheck log` on large logs against a loop that searches each line for `warning|error`.

Run it as `python tests/benchmark/logs.py [--megabytes N] [LOG...]`. Given logs are repeated up to the size. Both sides
are whole processes, run in alternation and measured in CPU seconds. It needs `os.wait4`, so not Windows.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_RATIO = 4

PLAIN_LOOP = """
import re, sys
search = re.compile("warning|error", re.IGNORECASE).search
with open(sys.argv[1], encoding="utf-8", errors="replace") as log:
    print(sum(1 for line in log if search(line)))
"""

FLAGS = "-fno-strict-overflow -Wsign-compare -DNDEBUG -g -O3 -Wall -Werror=format-security -fPIC -Iinclude -Ivendor"


def compile_step(number, *, warns):
    source = f"src/part{number % 97}/unit{number}.c"
    yield f"copying demo/part{number % 97}/module{number}.py -> build/lib.linux-x86_64-cpython-312/demo/part"
    yield f"[{number}/999999] Building C object CMakeFiles/demo.dir/{source}.o"
    yield f"gcc {FLAGS} -c {source} -o build/temp.linux-x86_64-cpython-312/{source}.o"
    if warns:
        yield f"{source}: In function 'step':"
        yield f"{source}:{number % 900 + 1}:9: warning: unused variable 'spare{number}' [-Wunused-variable]"
        yield f"  {number % 900 + 1:>3} |     int spare{number};"
        yield "      |         ^~~~~~"


def build(warns_every):
    yield "* Building wheel..."
    for number in itertools.count():
        yield from compile_step(number, warns=number % warns_every == 0)


def in_ci(lines):
    return (f"2026-01-02T03:04:05.1234567Z \x1b[1m{line}\x1b[0m\r" for line in lines)


KINDS = {
    "a warning in every tenth file": lambda: (f"{line}\n" for line in build(10)),
    "a warning in every file": lambda: (f"{line}\n" for line in build(1)),
    "timestamps, colour and CRLF": lambda: (f"{line}\n" for line in in_ci(build(10))),
    # The plain loop stops at this line's first match, so only the time and the memory mean anything.
    "pasted as one line": lambda: (f"{line} " for line in build(10)),
}


def write(path, pieces, size):
    with path.open("wb") as file:
        for piece in pieces:
            size -= file.write(piece if isinstance(piece, bytes) else piece.encode())
            if size <= 0:
                return


def measure(*arguments):
    """CPU seconds and peak MiB of a Python process."""
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1, 2):  # 2 is for a log that ends before its build does
        raise SystemExit(f"{arguments} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    given = {"the given logs, repeated": lambda: itertools.cycle(log.read_bytes() + b"\n" for log in options.logs)}
    print(f"{options.megabytes} MB logs; the target is a ratio of at most {MOST_RATIO}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.log")
        for kind, pieces in (given if options.logs else KINDS).items():
            write(path, pieces(), options.megabytes * 10**6)
            commands = ("-c", PLAIN_LOOP, path), ("-m", "pytest_wheelcheck", "log", path, "--format", "json")
            rounds = [[measure(*command) for command in commands] for _ in range(options.rounds)]
            (plain, _), (ours, peak) = map(min, zip(*rounds, strict=True))
            print(f"{kind:32} {ours:5.1f} s against {plain:4.1f} s: ratio {ours / plain:4.1f}, peak {peak:4.0f} MiB")


if __name__ == "__main__":
    main()
