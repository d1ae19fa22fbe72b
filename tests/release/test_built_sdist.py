"""The sdist that is built on the way to a wheel is judged too, and a failed build is a result in every format."""

import json

import pytest

from support.index import index  # noqa: F401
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


@pytest.mark.usefixtures("index")
@pytest.mark.parametrize("options", [[], ["--run"]])
def test_a_failed_build_of_one_member_hides_no_other_member(tmp_path, options):
    write_files(tmp_path, {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]\n'})
    for name, hook in (("ebb", "raise RuntimeError('no luck')"), ("flow", "")):
        tables = f'[project]\nname = "{name}"\nversion = "1.0"\n{QUICK}'
        make_quick_project(tmp_path / "packages" / name, {".env": ENV_FILE}, name=name, hook=hook, tables=tables)
    with (tmp_path / "packages/flow/backend.py").open("a") as backend:
        backend.write("\nplain = metadata\nmetadata = lambda: plain().rstrip() + '\\nRequires-Dist: ebb\\n'\n")
    status, out, _ = command("check", *options, "--format=json")
    files = json.loads(out)["wheels"] + json.loads(out)["sdists"]
    found = {(each["filename"], finding["rule"]) for each in files for finding in each["findings"]}
    assert status == 1
    assert {("ebb", "log-build-failed"), ("flow-1.0.tar.gz", "secret-file")} <= found
    # With `--run`, a published ebb must not be installed in place of the one that failed.
    assert ("install-failed" in files[0]["skipped"]) == bool(options)


def test_outside_git_a_possible_secret_is_not_passed_in_silence(tmp_path):
    files = {"prod.env": ENV_FILE, ".env.old": ENV_FILE, "tests/.env": ENV_FILE, "local.env": "DEBUG=1\n"}
    make_quick_project(tmp_path, files, tables=QUICK)
    assert findings() == {
        ("secret-file", "warning", ".env.old", "prod.env"),
        ("secret-file", "note", "local.env", "tests/.env"),
    }


@needs_git
def test_an_untracked_settings_file_with_a_credential_is_a_secret(tmp_path):
    key = '{"api_key": "made-up-0123456789"}'
    commit_all(make_quick_project(tmp_path, {".gitignore": "config.json\n", "sample.json": key}, tables=QUICK))
    harmless = '{"js-tokens": "^4.0.0", "token": "your-token-goes-here"}'
    write_files(tmp_path, {"config.json": key, "deploy.yml": "db_password: madeUp0123456789", "lock.json": harmless})
    assert findings() == {
        ("secret-file", "warning", "config.json", "deploy.yml"),
        ("sdist-file-untracked", "note", "lock.json"),
    }
    # An exclusion from the sdist would leave the file in a wheel that is built straight from the checkout.
    assert "fix: remove the file" in command("check").out
