"""The files and patterns that a build configuration lists."""

import json
from types import SimpleNamespace

import pytest

from support.projects import commit_all, write_files
from support.verdicts import command
from support.wheels import make_wheel

INIT = {"demo/__init__.py": ""}
WEB = {"web/index.html": "<p>", "web/a.css": "p {}", "web/app.js": "1"}


def pyproject(backend, settings):
    return {"pyproject.toml": f'[build-system]\nbuild-backend = "{backend}"\n{settings}\n'}


def hatch(settings):
    return pyproject("hatchling.build", f"[tool.hatch.build.targets.wheel]\n{settings}")


def setuptools(settings):
    return pyproject("setuptools.build_meta", f"[tool.setuptools]\n{settings}")


def check(folder, rule, source, shipped=None):
    project = write_files(folder / "project", INIT | source)
    return compared(make_wheel(folder / "dist", INIT | (shipped or {})), project, rule)


def compared(wheel, project, rule):
    report = json.loads(command("check", wheel, "--source", project, "--select", rule, "--format", "json").out)
    return [SimpleNamespace(**finding) for finding in report["wheels"][0]["findings"]]


def shipped_in(folder, *names):
    return {f"{folder}/{name}": WEB[f"web/{name}"] for name in names}


@pytest.mark.parametrize(
    ("settings", "folder"),
    [
        (hatch('shared-data = {"web" = "share/demo"}'), "{data}/data/share/demo"),
        (hatch('force-include = {"./web/" = "demo/ui"}'), "demo/ui"),
        (hatch('force-include = {"web" = "src/demo/ui"}\nsources = ["src"]'), "demo/ui"),
        (hatch('shared-data = {"web" = "s"}\n[tool.hatch.build.targets.sdist]\nexclude = ["*.js"]'), "{data}/data/s"),
        (setuptools('data-files = {"share/demo" = ["web/*"]}'), "{data}/data/share/demo"),
        (
            {"setup.cfg": "[options.data_files]\nshare =\n  web/*.js\n  web/*.css\n  web/index.html\n"},
            "{data}/data/share",
        ),
        ({"setup.py": "setup(data_files=[('s', ['web/app.js', 'web/a.css', 'web/index.html'])])"}, "{data}/data/s"),
        (pyproject("flit_core.buildapi", '[tool.flit.external-data]\ndirectory = "web"'), "{data}/data"),
        (pyproject("uv_build", '[tool.uv.build-backend]\ndata = {data = "web"}'), "{data}/data"),
    ],
)
def test_a_file_from_outside_the_package_must_be_in_the_wheel(tmp_path, settings, folder):
    most = shipped_in(folder, "index.html", "a.css")
    [finding] = check(tmp_path / "broken", "source-file-missing", WEB | settings, most)
    assert (finding.severity, finding.subjects, finding.file) == ("warning", ["web/app.js"], next(iter(settings)))
    assert not check(tmp_path / "sound", "source-file-missing", WEB | settings, most | shipped_in(folder, "app.js"))


@pytest.mark.parametrize("settings", ['{"web" = "demo/ui"}', '{"web" = "src/demo/ui/"}\npackages = ["src/demo"]'])
def test_only_the_folder_that_force_include_fills_needs_no_source(tmp_path, settings):
    shipped = shipped_in("demo/ui", "index.html", "app.js") | {"demo/stale.css": ""}
    [finding] = check(tmp_path, "file-not-in-source", WEB | hatch(f"force-include = {settings}"), shipped)
    assert finding.paths == ["demo/stale.css"]


def test_a_sibling_that_a_list_leaves_out_is_a_note_at_the_list(tmp_path):
    settings = setuptools('[tool.setuptools.data-files]\n"share" = [\n  "web/index.html",\n  "web/a.css",\n]')
    source = WEB | settings | {"web/README.md": "", "web/app.ts": ""}
    [finding] = check(tmp_path, "source-file-missing", source, shipped_in("{data}/data/share", "index.html", "a.css"))
    assert (finding.severity, finding.subjects) == ("note", ["web/app.js"])
    assert (finding.file, finding.line) == ("pyproject.toml", 6)


def test_a_list_may_take_one_kind_of_file_from_a_folder(tmp_path):
    source = setuptools('data-files = {"man" = ["docs/demo.1"]}') | {
        "docs/demo.1": "",
        "docs/a.rst": "",
        "docs/b.rst": "",
    }
    assert not check(tmp_path, "source-file-missing", source, {"{data}/data/man/demo.1": ""})


@pytest.mark.parametrize(
    "settings",
    [
        hatch('artifacts = ["demo/statik/*.js", "*.pyd", "!demo/gone"]'),
        hatch('include = ["/demo", "demo/statik/*.js"]'),
        setuptools('package-data = {demo = ["statik/*.js"]}'),
        setuptools('package-data = {"*" = ["statik/*.js"]}'),
        pyproject(
            "poetry.core.masonry.api", '[tool.poetry]\ninclude = [{path = "demo/statik/*.js", format = "wheel"}]'
        ),
        pyproject("pdm.backend", '[tool.pdm.build]\nincludes = ["demo", "demo/statik/*.js"]'),
        pyproject("flit_core.buildapi", '[tool.flit.sdist]\ninclude = ["demo/statik/*.js"]'),
        pyproject("maturin", '[tool.maturin]\ninclude = ["demo/statik/*.js"]'),
    ],
)
def test_a_pattern_must_match_a_file_of_the_source_or_one_that_the_build_made(tmp_path, settings):
    rule, script = "include-pattern-unmatched", {"demo/statik/a.js": ""}
    [finding] = check(tmp_path / "misspelt", rule, settings | {"demo/static/a.js": ""})
    assert (finding.severity, finding.file, finding.line) == ("note", "pyproject.toml", 4)
    assert finding.subjects[0].endswith("statik/*.js")
    assert not check(tmp_path / "tracked", rule, settings | script)
    assert not check(tmp_path / "generated", rule, settings, script)


def test_a_pattern_may_match_only_what_git_ignores(tmp_path):
    files = INIT | hatch('artifacts = ["built/*.js"]') | {".gitignore": "built", "built/a.js": ""}
    project = commit_all(write_files(tmp_path / "project", files))
    assert not compared(make_wheel(tmp_path / "dist", INIT), project, "include-pattern-unmatched")
