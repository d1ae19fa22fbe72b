"""Sample logs, and the forms in which people have a log, each as a function of the clean text."""

import gzip
import re
from pathlib import Path

from pytest_wheelcheck import BuildLog
from pytest_wheelcheck._log import explain

# Captured from builds of small projects with planted faults, with paths shortened and lines about indexes left out.
SAMPLES = {path.stem: path for path in sorted(Path(__file__).parent.parent.glob("log/samples/*.log"))}

WHEEL = "demo-1.0-py3-none-any.whl"


def sample(name):
    return BuildLog.from_path(SAMPLES[name])


def succeeded(output="", wheel=WHEEL):
    """The text of a successful run of pypa/build around a backend's output."""
    return f"* Building wheel...\nrunning bdist_wheel\n{output}\nSuccessfully built {wheel}\n"


def failed(output):
    return f"* Building wheel...\n{output}\n\nERROR Backend subprocess exited when trying to invoke build_wheel\n"


def pip_run(output=None, *, name="demo", wheel=WHEEL, sha256="0" * 64):
    """The text of a successful `pip wheel`: with -v and the backend's output, or quiet if that is None."""
    step = f"Building wheel for {name} (pyproject.toml)"
    shown = [] if output is None else [f"Running command {step}", *output.splitlines()]
    inner = [f"{step}: started", *shown, f"{step}: finished with status 'done'"]
    inner.append(f"Created wheel for {name}: filename={wheel} size=1234 sha256={sha256}")
    prepared = "Processing /project\n  Preparing metadata (pyproject.toml): started\n"
    body = "".join(f"  {line}\n" for line in inner)
    return f"{prepared}Building wheels for collected packages: {name}\n{body}Successfully built {name}\n"


def cibuildwheel_build(identifier, built, repaired, output="", test_output=""):
    """The text of one of cibuildwheel's Linux builds."""
    return f"""
Building {identifier} wheel

Setting up build environment...
WARNING: something about the environment
Building wheel...
{succeeded(output, built)}
Repairing wheel...
INFO:auditwheel.main_repair:Repairing {built}
INFO:auditwheel.main_repair:
Fixed-up wheel written to /tmp/repaired_wheel/{repaired}
Testing wheel...
{test_output}
\u2713 {identifier} finished in 9.1s
"""


def facts(log, *, wording=True):
    """All that must not depend on a log's form. Where lines were joined, a message's end (`wording`) is uncertain."""

    def each(diagnostics):
        return [
            (one.message if wording else one.message[:12], one.file, one.line, one.code, one.count)
            for one in diagnostics
        ]

    return {
        "outcome": log.outcome,
        "wheels": log.wheels,
        "added": log.added,
        "warnings": each(log.warnings),
        "errors": each(log.errors),
        "cause": each([log.cause] if log.cause else []),
        "found": log.found,
        "not_found": log.not_found,
        "compilers": log.compilers,
        "builds": len(log.builds),
    }


def _each_line(change):
    def changed(text):
        lines = text.removesuffix("\n").split("\n")
        return "".join(f"{change(number, line)}\n" for number, line in enumerate(lines, 1))

    return changed


def _coloured(number, line):
    return (
        re.sub(r"warning|error|-W[a-z-]+|(?<![\w\[])\w+\.c\b", "\x1b[01;35m\x1b[K\\g<0>\x1b[m\x1b[K", line) + "\x1b[0m"
    )


# These can be combined, in this order.
DECORATIONS = {
    "progress": _each_line(
        lambda number, line: f"fetching 1%\rfetching 99%\r\x1b[K{line}" if line.strip() and number % 3 == 0 else line
    ),
    "trailing spaces": _each_line(lambda number, line: f"{line}  "),
    "colour": _each_line(_coloured),
    "pip --log": _each_line(lambda number, line: f"2026-01-02T03:04:{number % 60:02},123 {line}"),
    "docker": _each_line(lambda number, line: f"#7 {number / 8:.3f} {line}"),
    "jenkins": _each_line(lambda number, line: f"[2026-01-02T03:04:{number % 60:02}.123Z] {line}"),
    "actions": _each_line(lambda number, line: f"2026-01-02T03:04:{number % 60:02}.1234567Z {line}"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
}

ENCODINGS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252", "replace"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}


def _table(text):
    rows = "".join(f"| {' '.join(line.split())} | |\n" for line in text.splitlines() if line.strip())
    return f"Skip to content\nRaw\n{rows}Sign in to comment\n"


def _column(text):
    lines = [" ".join(line.split()) for line in text.splitlines()]
    return "\n".join(["Copy path", *map(str, range(1, len(lines) + 1)), *filter(None, lines), ""])


# These lose line breaks or indentation, or add lines.
COPIES = {
    "one line": lambda text: " ".join(text.splitlines()),
    "one line, spaces squeezed": lambda text: " ".join(text.split()),
    "one line with timestamps": lambda text: " ".join(DECORATIONS["pip --log"](text).split()),
    "table": _table,
    "table with numbers": _each_line(lambda number, line: f"| {number} | {line} |"),
    "table of one column": _each_line(lambda number, line: f"| {line} |"),
    "column of numbers": _column,
    "numbered lines": _each_line(lambda number, line: f"{number}\t{line}"),
    "numbers between lines": _each_line(lambda number, line: f"{number}\n{line}"),
    "carriage returns": lambda text: text.replace("\n", "\r"),
}


def explain_failure(log):
    return explain.explain_failure(log._reading)


def part_for(log, filename):
    return BuildLog(log._reading.part_for(filename))
