"""Each option and setting, given nothing to work on, ends in a refusal, a finding or a visible skip."""

import json
import shutil
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from pytest_wheelcheck._checks import expectations
from support.index import index, serve  # noqa: F401
from support.projects import make_quick_project, needs_links, write_files
from support.verdicts import command
from support.wheels import make_wheel

INIT = {"demo/__init__.py": ""}
MISSING = 'contains = ["demo/missing.json"]\n'
START = "* Building wheel...\nrunning bdist_wheel\n"
END = "Successfully built demo-1.0-py3-none-any.whl\n"


@pytest.fixture(autouse=True)
def wheel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_wheel(tmp_path / "dist", INIT)


def write(files):
    return write_files(Path.cwd(), files)


def refusal(*arguments):
    status, out, err = command("check", *arguments)
    assert (status, out) == (2, "")
    return err


def reasons(*arguments):
    status, out, _ = command("check", *arguments, "--format=json")
    assert status == 0
    return json.loads(out)["wheels"][0]["skip_reasons"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "is empty"),
        ("python: No module named build\n", "shows no build"),
        (START, "cut short"),
        ("* Building sdist...\nrunning sdist\nSuccessfully built demo-1.0.tar.gz\n", "an sdist alone"),
    ],
)
def test_a_log_that_proves_nothing(wheel, monkeypatch, text, said):
    write({"build.log": text})
    assert said in refusal("dist", "--log", "build.log")
    shutil.copy("build.log", f"{wheel}.log")  # which nobody named
    assert said in reasons("dist")["log-compiler-warning"]
    monkeypatch.setenv("WHEELCHECK_LOG", "build.log")
    assert said in refusal("dist")


def test_a_log_that_hides_the_backend_is_a_visible_skip():
    write(
        {
            "pip.log": "Processing /p\nBuilding wheels for collected packages: demo\n"
            "  Building wheel for demo (pyproject.toml): started\n"
            "  Building wheel for demo (pyproject.toml): finished with status 'done'\nSuccessfully built demo\n"
        }
    )
    assert "hides the backend's output" in reasons("dist", "--log", "pip.log")["log-compiler-warning"]


def test_a_log_for_a_wheel_that_would_be_built_anew(tmp_path):
    write({"build.log": START + END})
    assert "name the wheel" in refusal(make_quick_project(tmp_path / "p"), "--log", "build.log")


def test_a_source_without_the_package():
    write({"p/docs/index.md": "", "pyproject.toml": '[tool.wheelcheck]\nsource = "p"'})
    assert "none of the packages" in refusal("dist")
    assert "none of the packages" in refusal("dist", "--source", "p/docs")


def test_the_source_of_a_project_that_is_all_compiled_is_a_skip():
    wheel = make_wheel(Path("native"), {"demo/__init__.py": "from .demo import *", "demo/demo.abi3.so": ""})
    options = (wheel, "--source", "p", "--select", "source-file-*,junk-file")
    write({"p/pyproject.toml": '[project]\nname = "Demo"\nversion = "1.0"', "p/src/lib.rs": ""})
    assert "all compiled code" in reasons(*options)["source-file-missing"]
    assert "none of the packages" in refusal("dist", "--source", "p")
    write({"p/pyproject.toml": '[project]\nname = "demo"\nversion = "2.0"'})
    assert "the source of version 2.0" in refusal(*options)
    write({"p/pyproject.toml": '[project]\nname = "other"'})
    assert "none of the packages" in refusal(*options)


def test_a_source_of_one_project_among_several_is_a_skip_for_the_others():
    make_wheel(Path("dist"), name="aaa")
    write({"p/demo/__init__.py": ""})
    assert "none of the packages of aaa" in reasons("dist", "--source", "p")["source-file-missing"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\nversion = "VERSION"'),
        ("pyproject.toml", '[tool.poetry]\nversion = "VERSION"'),
        ("setup.cfg", "[metadata]\nversion = VERSION"),
        ("setup.py", "setup(name='demo', version='VERSION')"),
        ("PKG-INFO", "Name: demo\nVersion: VERSION\n"),
    ],
)
def test_a_source_of_another_version(name, text):
    for version in ("1.0.0", "0.0.0"):  # the same, and a placeholder
        write({"p/demo/__init__.py": "", f"p/{name}": text.replace("VERSION", version)})
        assert "source-file-missing" not in reasons("dist", "--source", "p")
    write({f"p/{name}": text.replace("VERSION", "2.0")})
    assert "the source of version 2.0" in refusal("dist", "--source", "p")


@pytest.mark.parametrize(
    "configuration",
    [
        {"p/pyproject.toml": '[tool.setuptools.dynamic]\nversion = {file = "VERSION"}'},
        {"p/setup.cfg": "[metadata]\nversion = file: VERSION"},
    ],
)
def test_a_source_of_another_version_in_a_file(configuration):
    write({"p/demo/__init__.py": "", "p/VERSION": "1.0\n"} | configuration)
    assert "source-file-missing" not in reasons("dist", "--source", "p")
    write({"p/VERSION": "2.0\r\n"})
    assert "the source of version 2.0" in refusal("dist", "--source", "p")


@pytest.mark.parametrize("module", ["demo/__init__.py", "demo/__about__.py", "demo/_version.py"])
def test_a_source_of_another_version_in_a_module(module):
    make_wheel(Path("dist"), INIT | {module: '__version__ = "1.0"'})
    for same in ('__version__ = "1.0"  # edited', '__version__ = "0.0.0"', "__version__ = from_git()"):
        write({"p/src/demo/__init__.py": "", f"p/src/{module}": same})
        assert "source-file-missing" not in reasons("dist", "--source", "p")
    write({f"p/src/{module}": '__version__ = "2.0"'})
    assert "the source of version 2.0" in refusal("dist", "--source", "p")


def test_a_source_of_another_version_in_cargos_manifest():
    write({"p/demo/__init__.py": "", "p/Cargo.toml": '[package]\nversion = "2.0.0"'})
    assert command("check", "dist", "--source", "p").status == 0  # only maturin takes its version from there
    write({"p/pyproject.toml": '[build-system]\nbuild-backend = "maturin"'})
    assert "the source of version 2.0.0" in refusal("dist", "--source", "p")


def test_a_version_of_something_else_says_nothing_of_the_source():
    make_wheel(Path("dist"), INIT | {"demo/protocol/__init__.py": '__version__ = "3"'})
    write({"p/demo/__init__.py": "", "p/demo/protocol/__init__.py": '__version__ = "4"'})
    assert "source-file-missing" not in reasons("dist", "--source", "p")


def test_an_sdist_of_another_version():
    write({"demo-2.0/demo/__init__.py": ""})
    assert "version 2.0" in refusal("dist", "--source", shutil.make_archive("demo-2.0", "gztar", ".", "demo-2.0"))


@pytest.mark.parametrize("previous", ["dist", "dist/demo-1.0-py3-none-any.whl", "copy"])
def test_a_wheel_as_its_own_previous_release(previous):
    shutil.copytree("dist", "copy")
    assert "its own previous release" in refusal("dist", "--previous", previous)


@pytest.mark.parametrize(
    "page",
    [
        ("text/html", b""),
        ("text/plain", b"down for maintenance"),
        ("text/html", b"<form>Sign in</form><a href='/help'>help</a>"),
        ("text/html", b"Sign in, or get the <a href='/vpn.exe'>VPN</a> and its <a href='/ca-1.zip'>certificate</a>"),
        ("text/html", b"<h1>Sign in</h1>Useful links for staff"),
        ("application/json", b'{"error": "no"}'),
    ],
)
def test_a_reply_that_is_no_index_page_is_no_first_release(index, page):  # noqa: F811
    index.page = page
    assert "not a list of files" in refusal("dist", "--previous")


@pytest.mark.parametrize(
    "page", [None, ("text/html", b"<h1>Links for demo</h1>"), ("application/json", b'{"files": []}')]
)
def test_a_first_release(index, page):  # noqa: F811
    index.page = page
    assert "first release" in reasons("dist", "--previous")["file-dropped"]


def test_a_first_release_names_the_index_that_was_asked_without_its_password(index, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PIP_INDEX_URL", f"http://me:Open-Sesame@{index.host}/mistyped")
    message = refusal("dist", "--previous")
    assert f"{index.host}/mistyped has no page for it" in message
    assert "Open-Sesame" not in message
    monkeypatch.setenv("PIP_INDEX_URL", f"http://me:Open-Sesame@{index.host}/simple")
    reason = reasons("dist", "--previous")["file-dropped"]
    assert reason.endswith(f"{index.host}/simple")
    assert "Open-Sesame" not in reason


def test_a_404_from_a_login_server_is_no_first_release(index, tmp_path):  # noqa: F811
    with serve(tmp_path / "other") as other:
        index.moved_to = f"http://{other.host}/login/page?next="
        assert "it redirects to /login/page" in refusal("dist", "--previous")
        index.moved_to = f"http://{other.host}"
        assert "first release" in reasons("dist", "--previous")["file-dropped"]


def test_a_404_that_asks_for_a_password_is_no_first_release(index, monkeypatch):  # noqa: F811
    monkeypatch.setattr(BaseHTTPRequestHandler, "error_message_format", '<form><input type="password"></form>')
    assert "a login page" in refusal("dist", "--previous")


def test_a_version_below_all_releases_is_no_first_release(index):  # noqa: F811
    index.add_wheel(version="2.0")
    assert "fetch the tags" in refusal("dist", "--previous")


def test_the_only_release_is_compared_with_if_it_differs(index, wheel):  # noqa: F811
    shutil.copy(wheel, index.folder)
    assert "first release" in reasons("dist", "--previous")["file-dropped"]
    index.add_wheel(INIT | {"demo/a.json": "{}"})
    assert "[file-dropped]" in command("check", "dist", "--previous").out


def test_a_project_folder_is_held_to_its_own_settings_and_to_ours(tmp_path):
    make_quick_project(tmp_path / "p", tables=f"[tool.wheelcheck]\n{MISSING}build.isolation = false")
    assert "demo/missing.json" in command("check", "p").out
    write({"pyproject.toml": '[tool.wheelcheck]\ncontains = ["demo/ours.json"]', "named.toml": "typed = false"})
    out = command("check", "p").out
    assert "demo/missing.json" in out
    assert "demo/ours.json" in out
    status, _, err = command("check", "p", "--config", "named.toml")
    assert status == 0
    assert "pyproject.toml is not used" in err


@pytest.mark.parametrize(
    ("name", "text"),
    [("wheelcheck.toml", MISSING), ("setup.cfg", "[tool:wheelcheck]\n"), ("tox.ini", "[tox]\n[wheelcheck]\n")],
)
def test_settings_in_a_file_that_is_not_read_are_mentioned(name, text):
    write({"tox.ini": "[testenv:wheelcheck]\n"})
    assert "are not read" not in command("check", "dist").err
    write({name: text})
    assert f"{name} are not read" in command("check", "dist").err


def test_settings_in_a_folder_above_are_mentioned(monkeypatch):
    write({"pyproject.toml": f"[tool.wheelcheck]\n{MISSING}"})
    monkeypatch.chdir("dist")
    assert "is not used here" in command("check", ".").err


@pytest.mark.parametrize(
    "table",
    "tool.wheelchek tool.wheel-check tool.pytest-wheelcheck tool.pytest.wheelcheck tools.wheelcheck Tool.wheelcheck "
    "wheelcheck tool-wheelcheck tool.wheelchecks".split(),
)
def test_a_near_miss_of_our_table(table):
    write({"pyproject.toml": f"[{table}]\n{MISSING}"})
    assert f"unknown table [{table}]" in refusal("dist")


@pytest.mark.parametrize("table", ["tool.cibuildwheel", "tool.check-wheel-contents", "tool.tox.env.wheelcheck"])
def test_the_tables_of_other_tools_are_theirs(table):
    write({"pyproject.toml": f"[{table}]\n{MISSING}"})
    assert command("check", "dist").status == 0


@pytest.mark.parametrize("way", ["../dist", "../dist/", "../dist/*", "variable", "setting"])
def test_covers_runs_on_a_wheelhouse_however_it_was_named(wheel, monkeypatch, way):
    wheel.unlink()
    make_wheel(wheel.parent, tag="py3-none-win32")
    setting = 'wheel = "../dist"' if way == "setting" else ""
    monkeypatch.chdir(write({"p/pyproject.toml": f'[tool.wheelcheck]\ncovers = ["cp312-win_amd64"]\n{setting}'}) / "p")
    if way == "variable":
        monkeypatch.setenv("WHEELCHECK_WHEEL", "../dist")
    assert "[expect-covers]" in command("check", *[way] * way.startswith("..")).out


@pytest.mark.parametrize("name", sorted(set(expectations.NAMES) - {"expect-typed", "expect-max-size"}))
def test_an_expectation_that_lists_nothing(name):
    write({"pyproject.toml": f"[tool.wheelcheck]\n{expectations.setting_of(name)} = []"})
    assert "empty list" in reasons("dist")[name]


def test_an_override_that_fits_no_wheel():
    write({"pyproject.toml": f'[[tool.wheelcheck.overrides]]\nmatch = "windows"\n{MISSING}'})
    assert "fits no wheel" in reasons("dist")["expect-contains"]


def test_what_select_leaves_out():
    write({"pyproject.toml": f"[tool.wheelcheck]\n{MISSING}", "build.log": ""})
    found = reasons("dist", "--select", "junk-file", "--log", "build.log", "--source", ".", "--previous")
    assert "add 'expect-*'" in found["expect-contains"]
    assert found["log-mismatch"].endswith("uses --log")
    assert found["source-file-missing"].endswith("uses --source")
    assert found["file-dropped"].endswith("uses --previous")


@pytest.mark.parametrize("form", ["text", "json", "github", "markdown"])
def test_every_format_says_what_was_skipped_with_this_front_ends_option(form):
    write({"pyproject.toml": '[tool.wheelcheck]\nimports = ["demo"]'})
    out = command("check", "dist", "--format", form).out
    assert all(text in out for text in ("expect-imports", "runs the wheel's code", " --log", " --source"))
    assert "--wheelcheck-log" not in out


@pytest.mark.parametrize("password", ["Hunter2", "Hunter2/#x", "Hunter2 two"])
@pytest.mark.parametrize(
    "words",
    [
        "check dist --source",
        "check dist --log",
        "check dist --config",
        "check dist --select",
        "check dist --format",
        "show dist extra",
        "log",
        "rules",
        pytest.param(
            "init dist --output",
            marks=pytest.mark.skipif(
                sys.platform == "win32", reason="Wine makes a folder 'https:' that it cannot delete"
            ),
        ),
    ],
)
def test_a_password_is_never_printed(words, password):
    _, out, err = command(*words.split(), f"https://me:{password}@127.0.0.1/demo-1.0.tar.gz")
    assert "127.0.0.1" in out + err
    assert "Hunter2" not in out + err


@pytest.mark.parametrize("setting", ['source = "URL"', 'contains = "URL"', 'covers = ["URL"]', 'requires = ["URL"]'])
def test_a_password_in_the_settings_is_never_printed(setting):
    write({"pyproject.toml": "[tool.wheelcheck]\n" + setting.replace("URL", "https://me:Hunter2@127.0.0.1/x")})
    assert "Hunter2" not in refusal("dist")


@pytest.mark.parametrize("arguments", [["p/dist"], ["dist", "--source", "p"]], ids=" ".join)
def test_the_settings_of_a_wheels_own_project_are_mentioned(arguments):
    make_wheel(Path("p/dist"), INIT)
    write_files(Path("p"), {**INIT, "pyproject.toml": f"[tool.wheelcheck]\n{MISSING}"})
    assert "pyproject.toml is not used here; name that file with --config" in command("check", *arguments)[2]
    status, _, err = command("check", *arguments, "--config", "p/pyproject.toml")
    assert (status, "not used" in err) == (1, False)


def test_settings_that_are_used_are_not_mentioned():
    write({**INIT, "pyproject.toml": f"[tool.wheelcheck]\n{MISSING}"})
    assert "not used" not in command("check", "dist", "--source", ".")[2]


def test_a_named_settings_file_that_sets_nothing():
    write({"empty.toml": "# to do\n"})
    assert "empty.toml has no settings" in command("check", "dist", "--config", "empty.toml")[2]


def test_a_setting_above_the_heading_of_its_file():
    write({"own.toml": f"{MISSING}[tool.wheelcheck]\ntyped = false\n"})
    assert "'contains' stands outside [tool.wheelcheck]" in refusal("dist", "--config", "own.toml")


@pytest.mark.parametrize("table", ['"tool.wheelcheck"', "project.wheelcheck"])
def test_our_table_in_a_place_that_nobody_reads(table):
    write({"pyproject.toml": f"[{table}]\n{MISSING}"})
    assert f"unknown table [{table}]" in refusal("dist")


@needs_links
def test_a_link_to_nothing_in_a_wheelhouse():
    Path("dist/demo-1.0-py3-none-win32.whl").symlink_to("gone")
    status, out, err = command("check", "dist")
    assert status != 0
    assert "win32.whl" in out + err


def test_a_clone_without_tags_is_not_compared_with_an_ancient_release(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "published"))
    untagged = make_wheel(tmp_path / "untagged", INIT, version="0.1.dev1+gabc1234")
    make_wheel(tmp_path / "published", INIT, version="0.0.1")
    assert command("check", untagged, "--previous")[0] == 0
    make_wheel(tmp_path / "published", INIT, version="2.0")
    assert "fetch-depth" in refusal(untagged, "--previous")


@pytest.mark.parametrize(
    "words",
    [
        *(["check", "dist", option] for option in ("--source", "--previous", "--log", "--config")),
        *([name] for name in ("check", "fix", "log", "show", "diff", "build", "init")),
        ["build", "--outdir"],
        ["build", "--log-dir"],
        ["init", "--output"],
    ],
    ids=" ".join,
)
def test_an_empty_value_does_not_mean_the_working_folder(words):
    status, out, err = command(*words, "")
    assert (status, out) == (2, "")
    assert "is empty; was it given a variable that is not set?" in err
