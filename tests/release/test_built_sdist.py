"""The sdist that is built on the way to a wheel is judged too, and a failed build is a result in every format."""

import json

import pytest

from support.projects import commit_all, make_quick_project, needs_git, write_files
from support.verdicts import command

ENV_FILE = "API_KEY=made-up-0123456789\n"
QUICK = "[tool.wheelcheck.build]\nisolation = false"


def findings(*arguments):
    (sdist,) = json.loads(command("check", *arguments, "--format=json").out)["sdists"]
    return {(each["rule"], each["severity"], *each["paths"]) for each in sdist["findings"]}


def test_a_secret_that_only_the_sdist_has_fails_the_check(tmp_path):
    make_quick_project(tmp_path, {".env.production": ENV_FILE}, tables=QUICK)
    status, out, _ = command("check")
    assert status == 1
    assert "FAILED demo-1.0-py3-none-any.whl and its sdist" in out
    assert "[secret-file] an environment file: .env.production\n      of: demo-1.0.tar.gz" in out


@needs_git
def test_untidiness_fails_only_under_the_profile_and_an_ignored_secret_is_no_fixture(tmp_path):
    commit_all(make_quick_project(tmp_path, {".gitignore": "/tests/.env\n", "tests/data/.env": ENV_FILE}, tables=QUICK))
    write_files(tmp_path, {"notes.txt": "", "tests/.env": ENV_FILE})
    assert findings() == {("secret-file", "warning", "tests/.env"), ("sdist-file-untracked", "note", "notes.txt")}
    assert ("sdist-file-untracked", "warning", "notes.txt") in findings("--profile=pypi")


@pytest.mark.parametrize("form", ["json", "markdown", "github"])
def test_a_failed_build_is_reported_in_each_format(tmp_path, form):
    make_quick_project(tmp_path / "p", hook="raise RuntimeError('no licence server')", tables=QUICK)
    status, out, err = command("check", "p", "--format", form)
    assert status == 1
    assert "no licence server" in out
    assert "no licence server" in err
    if form == "json":
        (entry,) = json.loads(out)["wheels"]
        assert (entry["filename"], entry["findings"][0]["rule"]) == ("p", "log-build-failed")
    elif form == "github":
        assert "\n::error title=log-build-failed in p::" in out
