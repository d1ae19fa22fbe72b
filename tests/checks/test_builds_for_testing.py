"""A build of a checkout between releases may lack what only a release has."""

import json

import pytest

from pytest_wheelcheck._analysis.compare.source import open_source
from pytest_wheelcheck._checks.rule import Evidence
from pytest_wheelcheck._checks.rules.assets import translation_not_compiled
from pytest_wheelcheck._sources.origin import Origin
from pytest_wheelcheck._wheel.wheelfile import WheelFile
from support.projects import commit_all, make_quick_project, needs_git, write_files
from support.verdicts import command

CATALOGUE = "demo/locale/de/LC_MESSAGES/demo"


def severities(*arguments):
    [entry] = json.loads(command("check", *arguments, "--format", "json").out)["wheels"]
    return [(finding["rule"], finding["severity"]) for finding in entry["findings"]]


@pytest.mark.parametrize(
    ("of_sdist", "of_wheel", "severity"),
    [("1.1.dev1+gabc", "1.1.dev0+gunknown", "note"), ("1.1.dev1+gabc", "0.0.0", "error"), ("1.1", "1.1.dev0", "error")],
)
def test_a_version_that_needs_git_is_one_finding(tmp_path, monkeypatch, of_sdist, of_wheel, severity):
    project = make_quick_project(tmp_path / "project", version=of_sdist)
    with (project / "backend.py").open("a") as backend:
        backend.write(f"\nif os.path.exists('PKG-INFO'):\n    VERSION = {of_wheel!r}\n")
    monkeypatch.chdir(project)
    assert severities("--select", "name-version-mismatch,placeholder-version") == [("name-version-mismatch", severity)]


@needs_git
@pytest.mark.parametrize(
    ("artifacts", "ignored", "is_compiled", "severity"),
    [
        (["*.mo"], "*.mo", False, "note"),
        ([], "*.mo", False, "warning"),
        (["*.mo"], "", False, "warning"),
        (["*.mo"], "*.mo", True, "warning"),
    ],
)
def test_catalogues_that_a_release_compiles_first(made, tmp_path, artifacts, ignored, is_compiled, severity):
    files = {"demo/__init__.py": "", f"{CATALOGUE}.po": ""}
    settings = f'[build-system]\nbuild-backend = "hatchling.build"\n[tool.hatch.build]\nartifacts = {artifacts}\n'
    project = commit_all(write_files(tmp_path / "project", files | {"pyproject.toml": settings, ".gitignore": ignored}))
    write_files(project, {f"{CATALOGUE}.mo": ""} if is_compiled else {})
    wheel, source = WheelFile(made(files).path), open_source(project)

    def found(origin):
        [problem] = translation_not_compiled.check(Evidence(wheel, origin, source=source))
        return problem.severity or "warning"

    assert found(Origin(checkout=project)) == severity
    assert found(Origin()) == "warning"
