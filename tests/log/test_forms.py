"""A log gives the same facts in every form, and no input breaks the reader."""

import gzip
import os
import pickle
import threading

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pytest_wheelcheck import BuildLog, WheelcheckError, _limits
from pytest_wheelcheck._log.decode import decoded
from support.logs import COPIES, DECORATIONS, ENCODINGS, SAMPLES, explain_failure, facts, sample, succeeded

TEXTS = {name: sample(name).text for name in SAMPLES}
LINES = sorted({line for text in TEXTS.values() for line in text.splitlines()})

# Once lines are joined, nothing tells these from their own quoted source or from their installer's output, or
# hatch's bare path from one in a sentence.
AMBIGUOUS_WHEN_JOINED = {"build-clang-warnings", "build-dependency-built", "hatch-pdm-backend"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "a build caf\xe9.log"

    def read(data):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return BuildLog.from_path(path)

    return read


@given(st.sampled_from(list(TEXTS)), st.sets(st.sampled_from(list(DECORATIONS))), st.sampled_from(list(ENCODINGS)))
def test_wrapping_leaves_the_facts_and_line_numbers_unchanged(read, name, decorations, encoding):
    # In cp1252, pip's multiplication sign and a no-break space together are a valid letter of UTF-8.
    assume(not (encoding == "cp1252" and "no-break spaces" in decorations and "\xd7 " in TEXTS[name]))
    text = TEXTS[name]
    for decoration in filter(decorations.__contains__, DECORATIONS):
        text = DECORATIONS[decoration](text)
    clean, wrapped = sample(name), read(ENCODINGS[encoding](text))
    assert facts(wrapped) == facts(clean)
    if clean.text.count("\n") > 1:  # in a log of one line, carriage returns count as line breaks
        assert [one.log_line for one in wrapped.errors] == [one.log_line for one in clean.errors]


@pytest.mark.parametrize("form", COPIES)
def test_copying_leaves_the_facts_unchanged(read, form):
    joined = form.startswith("one line")
    names = [name for name, text in TEXTS.items() if text.count("\n") > 3]
    for name in sorted(set(names) - (AMBIGUOUS_WHEN_JOINED if joined else set())):
        assert facts(read(COPIES[form](TEXTS[name])), wording=not joined) == facts(sample(name), wording=not joined), (
            name
        )


@pytest.mark.parametrize("form", ["one line", "one line with timestamps", "carriage returns", "table"])
def test_a_log_of_many_lines_loses_none(read, form):
    lines = [f"src/unit.c:{number}:9: warning: unused variable [-Wunused-variable]" for number in range(1, 10_001)]
    text = succeeded("\n".join(lines))
    log = read(COPIES[form](text))
    assert [one.line for one in log.warnings] == list(range(1, 10_001))
    assert log.outcome == "succeeded"


@pytest.mark.parametrize("lines_before", [10, 30_000])
@pytest.mark.parametrize("after", ["", "\n", "\nlast\n"])
@pytest.mark.parametrize(("length", "is_broken"), [(2**16, False), (2**16 + 1, True)])
def test_only_a_line_that_is_too_long_to_be_real_is_broken(lines_before, after, length, is_broken):
    text = "short\n" * lines_before + " running build_ext".rjust(length, "a") + after
    assert ("a\nrunning build_ext" in BuildLog.from_text(text).text) == is_broken


def test_an_endless_line_does_not_hide_what_follows(read):
    log = read(succeeded(f"{'x' * 10**6}\na.c:1:1: warning: after"))
    assert ([one.message for one in log.warnings], log.outcome) == (["after"], "succeeded")


DAMAGED = {
    "a stray cp1252 byte": lambda text: text.encode("utf-8-sig") + b"caf\xe9\n",
    "UTF-8 cut in a character": lambda text: f"{text}\u2018".encode()[:-1],
    "UTF-16 cut in a character": lambda text: f"{text}x".encode("utf-16")[:-1],
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_byte_that_does_not_fit_the_encoding_loses_no_diagnostic(read, damage):
    def outline(log):
        return log.outcome, log.wheels, [(one.tool, one.log_line, one.count) for one in log.warnings + log.errors]

    for name, text in TEXTS.items():
        assert outline(read(DAMAGED[damage](text))) == outline(sample(name)), name


@pytest.mark.parametrize("stray", [b"\xe9", b"\x81", b"\xe2\x80"])
def test_a_stray_byte_garbles_no_other_text(read, stray):
    log = read(succeeded("a.c:1:1: warning: unused \u2018caf\xe9\u2019").encode() + stray)
    assert [one.message for one in log.warnings] == ["unused \u2018caf\xe9\u2019"]


def test_patterns_match_where_utf8_and_a_legacy_code_page_are_mixed(read):
    before, after = succeeded("a.c:1:1: warning: unused \u2018caf\xe9\u2019\n@").encode().split(b"@")
    log = read(before + "b.c:1:1: warning: odd \u2018caf\xe9\u2019".encode("cp1252") + after)
    patterns = ["unused 'caf\xe9'", "odd 'caf\xe9'"]
    log.assert_no_warnings(allow=patterns)
    with pytest.raises(AssertionError, match="2 excluded patterns"):
        log.assert_excludes(*patterns)


def test_a_no_break_space_in_cp1252_hides_no_warning(read):
    log = read(succeeded("cl\xa0: Ligne de commande warning D9002\xa0: option ignor\xe9e").encode("cp1252"))
    assert [one.message for one in log.warnings] == ["option ignor\xe9e"]


PIECES = [
    "\x1b[31m\u2502\x1b[0m",
    "\u2713 ok",
    "caf\xe9 \u2018x\u2019",
    "# coding: latin-1",
    "gcc -O2 -c a.c",
    "\u8b66\u544a",
]


@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6),
    st.sampled_from([0, 3000]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_short_and_long_logs_decode_exactly(pieces, plain_lines, encoding):
    data = "\n".join(["running build"] * plain_lines + pieces).encode(encoding, "replace")
    assert decoded(data) == data.decode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_no_text_is_empty(encoding, caplog):
    assert (decoded("".encode(encoding)), caplog.text) == ("", "")


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_a_log_over_the_limit_is_refused(read, monkeypatch, wrap):
    monkeypatch.setattr(_limits, "LOG_SIZE", 1024)
    assert len(read(wrap(b"x\n" * 512)).text) == 1024
    with pytest.raises(WheelcheckError, match=r"over the limit of 1\.0 KiB"):
        read(wrap(b"x\n" * 513)).assert_succeeded()


def test_a_warning_that_progress_draws_over_is_kept(read):
    assert len(read(succeeded("a.c:1:1: warning: brief\r50%\r100%")).warnings) == 1


def test_powershell_and_the_github_cli_prefixes_are_peeled(read):
    powershell = succeeded("python : a.c:1:1: warning: odd\n    + FullyQualifiedErrorId : NativeCommandError")
    github = "".join(f"wheels\tBuild\t2026-01-02T03:04:05.1Z {line}\n" for line in powershell.splitlines())
    assert [one.file for log in (powershell, github) for one in read(log).warnings] == ["a.c", "a.c"]


def test_text_is_the_clean_log(read):
    assert read(DECORATIONS["actions"](DECORATIONS["colour"](succeeded("a.c")))).text == succeeded("a.c")


@given(st.binary() | st.binary().map(b"\x1f\x8b\x08".__add__) | st.binary().map(b"\xff\xfe".__add__))
def test_any_bytes_give_facts_or_our_own_error(read, data):
    try:
        assert read(data).outcome in ("succeeded", "failed", "unknown")
    except WheelcheckError:
        assert data.startswith((b"\x1f\x8b", b"PK"))


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=40), st.sampled_from(["\n", " ", "\r"]))
def test_any_lines_in_any_order_give_consistent_facts(lines, separator):
    log = BuildLog.from_text(separator.join(lines))
    assert log.cause is None or (log.outcome == "failed" and log.cause in log.errors)
    assert all(line.isprintable() for line in explain_failure(log))
    assert all(set(build.text.splitlines()) <= set(log.text.splitlines()) for build in log.builds)


def test_a_missing_file_or_a_folder_is_refused_at_once(tmp_path):
    for path in (tmp_path / "absent.log", tmp_path):
        with pytest.raises(WheelcheckError, match="cannot read the log"):
            BuildLog.from_path(path)


@pytest.mark.parametrize(
    ("data", "reason"), [(gzip.compress(b"x" * 999, mtime=0)[:20], "ended before"), (b"PK\3\4", "zip")]
)
def test_a_damaged_gzip_or_a_zip_is_refused(read, data, reason):
    with pytest.raises(WheelcheckError, match=reason):
        read(data).assert_succeeded()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_can_be_asked_more_than_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[succeeded()]).start()
    log = BuildLog.from_path(tmp_path / "pipe")
    assert (log.outcome, log.text) == ("succeeded", succeeded())


def test_a_log_pickles_before_and_after_it_is_read():
    log = sample("pip-two-projects")
    assert facts(pickle.loads(pickle.dumps(log))) == facts(log)
    assert facts(pickle.loads(pickle.dumps(log)).builds[0]) == facts(log.builds[0])
