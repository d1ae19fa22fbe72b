"""Prefixes that are learned from the log, and lines that were broken at a terminal's width."""

import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import BuildLog
from support.examples import examples
from support.logs import facts, pip_run, sample, succeeded

CACHE = "/var/cache/builder/sdists/tide/2.0/a1b2c3d4e5f6a7b8c9d0/src/vendor/harbour"
OUTPUT = f"""\
running bdist_wheel
running build_ext
building 'tide._gauge' extension
{CACHE}/setuptools/dist.py:120: UserWarning: The option 'moon_phase' is unknown and has no effect on this build at all
  warnings.warn(text)
gcc -O2 -Wall -Werror=format-security -I{CACHE}/include -c {CACHE}/gauge.c -o build/gauge.o
{CACHE}/gauge.c:7:3: warning: comparison of expressions of different signedness: 'int' and 'size_t' [-Wsign-compare]
{CACHE}/buoy.c(12): warning C4244: 'return': conversion from 'double' to 'int', possible loss of data
gauge.c:9:1: error: too few arguments to function 'level_at', which expects a harbour, a day and an hour of that day
error: command '/usr/bin/gcc' failed with exit code 1
"""


def uv_report(output, width=None, marks=("\u00d7", "├─▶", "╰─▶")):
    def rows(line):
        if not width:
            return [f"      {line}"]
        margins = {"initial_indent": " " * 6, "subsequent_indent": " " * 6}
        return textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False, **margins)

    hint = "hint: This usually indicates a problem with the package or the build environment."
    body = [row for line in ["[stderr]", *output.splitlines()] for row in rows(line)]
    heading = [
        " Downloaded kelp",
        f"  {marks[0]} Failed to build `tide==2.0`",
        f"  {marks[1]} The build backend returned an error",
        f"  {marks[2]} Call to `setuptools.build_meta.build_wheel` failed (exit status: 1)",
    ]
    return "\n".join([*heading, "", *body, "", *rows(hint), ""])


def pip_report(output):
    box = textwrap.indent(f"[9 lines of output]\n{output}[end of output]\n", "  ")
    return "Processing ./tide\n  Preparing metadata (setup.py): started\n", box


def powershell(stdout, stderr, width, first_line="  error: subprocess-exited-with-error"):
    def cut(row):
        return [row[start : start + width] for start in range(0, len(row), width)]

    def broken(line):
        """A word goes to the next row with the space after it, unless it is too long for any row."""
        rows = [""]
        for word in re.findall(r" *\S+ ?", line):
            if len(rows[-1] + word) > width >= len(word):
                rows.append("")
            rows[-1:] = cut(rows[-1] + word)
        return rows

    record = [*broken(f"pip : {first_line}"), "At line:1 char:1", "+ pip wheel .", "+ ~~~~~"]
    for field in (
        "CategoryInfo : NotSpecified: (error: x:String) [], " * 3,
        "FullyQualifiedErrorId : NativeCommandError",
    ):
        record += [row.ljust(width) for row in cut(f"    + {field}")]
    return stdout + "\n".join([*record, *(row for line in stderr.splitlines() for row in broken(line)), ""])


def test_a_powershell_record_whose_fields_were_wrapped_twice():
    rows = [
        "pip : error: subprocess-exited-with-error",
        "At line:1 char:1",
        "+ " + "~" * 48,
        "    + CategoryInfo : NotSpecified: (    ",
        "error:String) [], RemoteException",
        "    + FullyQualifiedErrorId : NativeComm    andError",
        "  [1 lines of output]",
        "  error: the tables for the spring tide are not ",
        "in this folder",
        "  [end of output]",
    ]
    cause = BuildLog.from_text("\n".join(rows)).cause
    assert cause.message == "the tables for the spring tide are not in this folder"


PREFIXES = [
    "    | ",
    "DEBUG ",
    "remote: ",
    "INFO:builder:",
    "wheels-1  | ",
    "2026-01-02 03:04:05,{n:03} - INFO - ",
    "[{n:>4}s] ",
    "Step #2 - {n}ms: ",
    'Step #2 - "wheels": ',
    "Jan  2 03:04:05 host runner[{n}]: ",
]


@examples(60)
@given(st.sampled_from(PREFIXES), st.sampled_from(["build-cython", "pip-two-projects", "build-meson", "build-nvcc"]))
def test_a_prefix_leaves_the_text_unchanged(prefix, name):
    lines = sample(name).text.splitlines()
    log = BuildLog.from_text("".join(f"{prefix.format(n=n)}{line}\n" for n, line in enumerate(lines)))
    assert log.text.splitlines() == lines


def test_a_prefix_is_learned_at_the_end_of_a_long_log():
    text = "Installing kelp\n" * 50_000 + textwrap.indent(OUTPUT, "    | ")
    assert "too few arguments" in BuildLog.from_text(text).cause.message


@pytest.mark.parametrize("prefix", ["+ echo ", 'print("', "< "])
def test_what_only_quotes_a_builds_lines_is_no_prefix(prefix):
    text = f"{prefix}running build\n{prefix}running build_ext\n"
    assert BuildLog.from_text(text).text == text


@examples(60)
@given(st.integers(70, 200), st.sampled_from([("\u00d7", "├─▶", "╰─▶"), ("x", "|->", "`->")]))
def test_uvs_wrapping_leaves_the_facts_unchanged(width, marks):
    whole, wrapped = BuildLog.from_text(uv_report(OUTPUT)), BuildLog.from_text(uv_report(OUTPUT, width, marks))
    assert (len(whole.warnings), whole.cause.file) == (3, "gauge.c")
    assert facts(wrapped) == facts(whole)


@examples(60)
@given(st.integers(22, 120))
def test_powershells_wrapping_leaves_the_facts_unchanged(width):
    stdout, stderr = pip_report(OUTPUT)
    assert facts(BuildLog.from_text(powershell(stdout, stderr, width))) == facts(BuildLog.from_text(stdout + stderr))


def test_a_narrow_powershell_with_a_long_first_line_is_rejoined():
    line = f"ERROR: Cannot install {', '.join(f'tide=={n}.0' for n in range(150))} because they conflict"
    assert BuildLog.from_text(powershell("", "", 22, first_line=line)).cause.message == line.removeprefix("ERROR: ")


def test_a_rejoined_line_has_the_number_of_its_first_row():
    text = uv_report(OUTPUT, 80)
    log = BuildLog.from_text(text)
    assert text.splitlines()[log.cause.log_line - 1].lstrip().startswith("gauge.c:9:1: error")
    assert len(log.text.splitlines()) == len(text.splitlines())


def test_a_report_with_a_part_cut_out_is_rejoined_after_the_cut():
    text = uv_report(OUTPUT, 80).replace("      running build_ext", "[...]")
    assert BuildLog.from_text(text).cause.message.endswith("an hour of that day")


def test_stderr_that_comes_before_stdout_is_the_same_build():
    stderr = "  Running command Building wheel for demo (pyproject.toml)\n  running bdist_wheel\n"
    log = BuildLog.from_text(stderr + pip_run())
    log.assert_no_warnings()
    assert len(log.builds) == 1


def test_a_log_with_no_wrapping_is_left_alone():
    assert BuildLog.from_text(succeeded(OUTPUT)).text == succeeded(OUTPUT)
