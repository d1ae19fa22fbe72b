"""The examples in docs/logs.md, and the log reader in docs/architecture.md, are true."""

import re
from pathlib import Path

import pytest

from pytest_wheelcheck import BuildLog
from pytest_wheelcheck._cli import main
from pytest_wheelcheck._log.grammar import Grammar, Reader
from pytest_wheelcheck._log.lines import Lines
from pytest_wheelcheck._log.scan import Scan
from support.logs import SAMPLES, succeeded

DOCS = Path(__file__).parents[2] / "docs"


def examples(language, page="logs.md"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def summary(folder, text, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "build.log").write_text(text, encoding="utf-8")
    main(["log", "build.log"])
    return capsys.readouterr().out


def test_the_first_test_passes_and_can_fail():
    names = {}
    exec(examples("python")[0], names)
    output = '-- Found ZLIB: z (found version "1.3")\na.c:1:1: warning: signs differ [-Wsign-compare]'
    names["test_native_build"](BuildLog.from_text(succeeded(output)))
    with pytest.raises(AssertionError):
        names["test_native_build"](BuildLog.from_text(succeeded(f"{output}\nb.c:1:1: error: no")))


def test_the_summary_is_what_the_command_prints(tmp_path, capsys, monkeypatch):
    text = SAMPLES["build-undefined-reference"].read_text(encoding="utf-8")
    assert [summary(tmp_path, text, capsys, monkeypatch)] == examples("text")


def test_the_settings_add_diagnostics(tmp_path, capsys, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(examples("toml")[0], encoding="utf-8")
    output = summary(tmp_path, succeeded("falling back to C\ncodegen: a.def line 3: empty"), capsys, monkeypatch)
    assert "1 error, 1 warning" in output
    assert "a.def:3: empty" in output


def test_the_new_reader_reads():
    names = {"Reader": Reader, "Scan": Scan, "Match": re.Match}
    exec(examples("python", "architecture.md")[1], names)
    scan = Scan(Lines(["codegen: warning: slow"]), Grammar([names["reader"]]))
    scan.grammar.read(scan, scan.lines)
    assert [one.message for one in scan.finish().whole.warnings.listed()] == ["slow"]
