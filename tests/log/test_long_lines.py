"""A line that nearly matches a pattern costs little more than any other line."""

import time

import pytest

from support.verdicts import command


@pytest.mark.timing
@pytest.mark.parametrize(
    "line",
    [
        "> [" + "1" * 3_900,
        "OK (" + "a" * 3_900,
        "a" * 3_900 + ".c:1:1: warning: x",
        "a.c:1:1: warning: x\n" + " " * 3_900 + "!",
    ],
    ids=["docker", "unittest", "path", "quoted source"],
)
def test_a_near_match_is_quick(tmp_path, made, line):
    log = tmp_path / "build.log"
    log.write_text(f"{line}\n" * 200 + "Successfully built demo-1.0-py3-none-any.whl\n")
    start = time.process_time()
    assert command("check", made().path, f"--log={log}").status in (0, 1)
    assert time.process_time() - start < 2
