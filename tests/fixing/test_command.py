"""What `wheelcheck fix` writes, and when it does not. Most builds are uv's, which take a fraction of a second."""

import subprocess

import pytest

from pytest_wheelcheck._cli import fix
from support.projects import commit_all, git, make_project, need_uv, needs_git, needs_links, uv_backend, write_files
from support.verdicts import command
from support.wheels import make_wheel

PLAIN = "[tool.wheelcheck.build]\nisolation = false\n"
SETTINGS = f'{PLAIN}frontend = "uv"\n'
UV = f"""\
[build-system]
requires = ["{uv_backend()}"]
build-backend = "uv_build"

[project]
name = "tides"
version = "1.0"

{SETTINGS}
[tool.uv.build-backend]
# Not for users.
wheel-exclude = ["*.json", "*.log"]
"""
MENDED = UV.replace('"*.json", ', "")
READS = "from pathlib import Path\nDATA = (Path(__file__).parent / 'ports.json').read_text()\n"


@pytest.fixture
def project(tmp_path):
    need_uv()
    files = {"pyproject.toml": UV, "src/tides/__init__.py": READS, "src/tides/ports.json": "{}"}
    return write_files(tmp_path / "tides", files)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts}


@needs_links
def test_it_edits_through_a_link_and_a_second_run_changes_nothing(project):
    real = project / "real.toml"
    (project / "pyproject.toml").unlink()
    real.write_bytes(UV.replace("\n", "\r\n").encode())
    (project / "pyproject.toml").symlink_to("real.toml")
    first = command("fix", project)
    assert first.status == 0
    assert 'remove "*.json" from `wheel-exclude` in [tool.uv.build-backend]' in first.out
    assert real.read_bytes() == MENDED.replace("\n", "\r\n").encode()
    before = contents(project)
    second = command("fix", project)
    assert (second.status, contents(project)) == (0, before)
    assert second.out.startswith("nothing to fix")


@needs_git
def test_diff_prints_a_patch_and_writes_nothing(project):
    write_files(project, {"pyproject.toml": f"[tool.wheelcheck]\ntyped = true\n{UV.rstrip()}"})
    before = contents(commit_all(project))
    done = command("fix", "--diff", project)
    assert (done.status, contents(project), git(project, "status", "--short")) == (1, before, "")
    subprocess.run(["git", "apply"], cwd=project, input=done.out.encode(), check=True)
    assert (project / "pyproject.toml").read_text().endswith(MENDED.rstrip())
    assert (project / "src/tides/py.typed").exists()


@needs_git
@needs_links
def test_the_patch_applies_in_a_subfolder_of_a_repository_and_through_a_link(project):
    (project / "pyproject.toml").rename(project / "real.toml")
    (project / "pyproject.toml").symlink_to("real.toml")
    commit_all(project.parent)
    subprocess.run(["git", "apply"], cwd=project, input=command("fix", "--diff", project).out.encode(), check=True)
    assert (project / "real.toml").read_text() == MENDED


def test_a_single_module_name_becomes_a_list(project):
    write_files(project, {"pyproject.toml": f'{MENDED}module-name = "tides"\n', "src/extra/__init__.py": ""})
    assert command("fix", project).status == 0
    assert (project / "pyproject.toml").read_text() == f'{MENDED}module-name = ["tides", "extra"]\n'


def test_a_read_only_file_is_left(project):
    (project / "pyproject.toml").chmod(0o444)
    done = command("fix", project)
    assert (done.status, (project / "pyproject.toml").read_text()) == (2, UV)
    assert "is read-only, so nothing was written" in done.err


def test_a_file_that_is_saved_meanwhile_is_not_overwritten(project, monkeypatch):
    def find_and_save(*arguments, find_fixes=fix.find_fixes):
        state = find_fixes(*arguments)
        write_files(project, {"pyproject.toml": f"{UV}# mine\n"})
        return state

    monkeypatch.setattr(fix, "find_fixes", find_and_save)
    done = command("fix", project)
    assert (done.status, (project / "pyproject.toml").read_text()) == (2, f"{UV}# mine\n")
    assert "changed while the edit was being tried" in done.err


def test_an_edit_that_brings_a_new_finding_is_refused_and_the_others_are_kept(project):
    code = f"{READS}KEY = (Path(__file__).parent / '.env').read_text()\n"
    write_files(project, {"src/tides/__init__.py": code, "src/tides/.env": "API_TOKEN=abc123def456\n"})
    write_files(project, {"pyproject.toml": UV.replace("*.log", ".env")})
    done = command("fix", project)
    assert done.status == 1
    assert "with that, a new problem is reported: [secret-file]" in done.out
    out_of_the_sdist = 'source-exclude = ["/src/tides/.env"]\n'
    assert (project / "pyproject.toml").read_text() == MENDED.replace("*.log", ".env") + out_of_the_sdist


@needs_git
@pytest.mark.parametrize(
    ("settings", "is_shipped"),
    [
        ("", False),
        ('contains = ["demo/*.json"]', False),
        ('contains = ["demo/ports.json"]', True),
        ('previous = "../old"', True),
    ],
)
def test_a_file_that_git_ignores_ships_only_on_the_owners_word(tmp_path, settings, is_shipped):
    need_uv()
    files = {"demo/__init__.py": READS, "demo/ports.json": "{}", "demo/other.json": "[]"}
    make_wheel(tmp_path / "old", files, version="0.9")
    tables = f'[tool.wheelcheck]\nignore = ["metadata-dropped"]\n{settings}\n{SETTINGS}'
    project = make_project(tmp_path / "p", "hatchling", files | {".gitignore": "ports.json\n"}, tables=tables)
    done = command("fix", commit_all(project))
    assert done.status == (0 if is_shipped else 1), done.out
    assert ("not shipped: demo/ports.json" in done.out) != is_shipped
    assert ("artifacts" in (project / "pyproject.toml").read_text()) == is_shipped


@needs_git
def test_tracked_files_ship_without_the_ignored_one_beside_them(tmp_path):
    files = {"demo/__init__.py": READS, "demo/ports.json": "{}", "demo/other.json": "{}", ".gitignore": "ports.json\n"}
    project = commit_all(make_project(tmp_path / "p", files=files, tables=PLAIN))
    done = command("fix", project)
    assert done.status == 1
    assert 'fix: add "ports.json" to' in done.out
    assert 'demo = ["other.json"]' in (project / "pyproject.toml").read_text()


@needs_git
def test_an_ignored_file_does_not_come_back_with_its_package(tmp_path):
    files = {"demo/__init__.py": "import demo.sub\n", "demo/sub/__init__.py": "", "demo/sub/keys.json": "{}"}
    setup = "[options]\npackages = demo\n[options.package_data]\n* = *.json\n"
    files |= {"setup.cfg": f"[metadata]\nname = demo\n{setup}", "pyproject.toml": PLAIN, ".gitignore": "keys.json\n"}
    before = contents(commit_all(write_files(tmp_path / "p", files)))
    done = command("fix", tmp_path / "p")
    assert (done.status, contents(tmp_path / "p")) == (1, before)
    assert "would also get demo/sub/keys.json, which git ignores" in done.out


def test_what_a_restored_module_needs_comes_with_it(project):
    write_files(project, {"src/tides/__init__.py": "from . import data\n", "src/tides/data.py": READS})
    write_files(project, {"pyproject.toml": UV.replace('"*.log"', '"*.log", "data.py"')})
    assert command("fix", project).status == 0
    assert (project / "pyproject.toml").read_text() == MENDED


def test_a_file_that_the_source_lacks_gets_no_edit(project):
    (project / "src/tides/ports.json").unlink()
    done = command("fix", project)
    assert (done.status, (project / "pyproject.toml").read_text()) == (1, UV)
    assert "it is not in the checkout either" in done.out


def test_what_is_ignored_is_not_fixed(project):
    text = f'[tool.wheelcheck]\nignore = ["missing-data-file"]\n{UV}'
    done = command("fix", write_files(project, {"pyproject.toml": text}))
    assert (done.status, (project / "pyproject.toml").read_text()) == (0, text)


def test_setup_py_gets_words_only(tmp_path):
    setup = "from setuptools import setup\nsetup(name='tides', version='1', packages=['tides'])\n"
    files = {"setup.py": setup, "pyproject.toml": PLAIN, "tides/__init__.py": READS, "tides/ports.json": "{}"}
    before = contents(write_files(tmp_path / "p", files))
    done = command("fix", tmp_path / "p")
    assert (done.status, contents(tmp_path / "p")) == (1, before)
    assert 'fix: add "ports.json" to `package_data["tides"]` in setup.py' in done.out
    assert done.out.startswith("`fix` does not edit setup.py")


def test_the_hint_for_one_file_covers_its_kind_in_a_folder_that_is_lost_whole(tmp_path, monkeypatch):
    files = {f"tides/locale/{name}": "" for name in ("de/tides.mo", "de/tides.po", "fr/tides.mo")}
    files["tides/__init__.py"] = ""
    files["setup.py"] = "from setuptools import setup\nsetup(name='tides', version='1', packages=['tides'])\n"
    files["pyproject.toml"] = f'[tool.wheelcheck]\ncontains = ["tides/locale/de/tides.mo"]\n{PLAIN}'
    monkeypatch.chdir(write_files(tmp_path / "p", files))
    done = command("check", "--select", "expect-contains")
    assert 'fix: add "locale/**/*.mo" to `package_data["tides"]` in setup.py' in done.out


def test_the_excluded_package_of_a_script_is_restored_whole(project):
    scripts = '[project.scripts]\ntides = "tides.cli.main:run"\n'
    settings = MENDED.replace('"*.log"', '"*.log", "tides/cli"') + scripts
    package = {f"src/tides/cli/{name}.py": "def run(): ..." for name in ("__init__", "main", "plugins")}
    done = command("fix", write_files(project, {"pyproject.toml": settings} | package))
    assert (done.status, (project / "pyproject.toml").read_text()) == (0, MENDED + scripts)


def test_an_sdist_that_cannot_be_built_is_fixed(tmp_path):
    files = {"setup.py": "import setuptools\nopen('notes.txt').close()\nsetuptools.setup()\n", "notes.txt": ""}
    project = make_project(tmp_path / "p", files=files, tables=PLAIN)
    assert command("fix", project).status == 0
    assert (project / "MANIFEST.in").read_text() == "include notes.txt\n"


@needs_git
def test_a_version_that_changes_with_any_edit_does_not_count_against_it(tmp_path):
    dirty = "import subprocess\nVERSION = '1.0+dirty' if subprocess.call(['git', 'diff', '--quiet']) else '1.0'\n"
    tables = '[tool.hatch]\nversion = { source = "code", path = "version.py", expression = "VERSION" }\n'
    tables += f'build.exclude = ["*.json"]\n[tool.wheelcheck]\nprofile = "pypi"\n{SETTINGS}'
    files = {"version.py": dirty, "demo/__init__.py": READS, "demo/ports.json": "{}"}
    settings = make_project(tmp_path / "p", "hatchling", files, tables=tables) / "pyproject.toml"
    settings.write_text(settings.read_text().replace('version = "1.0"', 'dynamic = ["version"]'))
    assert command("fix", commit_all(settings.parent)).out.startswith("fixed [missing-data-file]")
    assert "build.exclude = []" in settings.read_text()


def test_a_secret_that_no_setting_of_flit_keeps_out_is_not_called_fixed(tmp_path):
    files = {"demo/__init__.py": '"""Demo."""', "demo/.env": "API_KEY=a1b2c3\n"}
    before = contents(make_project(tmp_path / "p", "flit-core", files, tables=PLAIN))
    done = command("fix", tmp_path / "p")
    assert (done.status, "move demo/.env out" in done.out) == (1, True)
    assert contents(tmp_path / "p") == before


def test_a_workspace_is_fixed_member_by_member(tmp_path):
    files = {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]', "libs/one/pyproject.toml": "[build-system]"}
    done = command("fix", write_files(tmp_path, files))
    assert (done.status, "is a workspace" in done.err, done.err.endswith("one\n")) == (2, True, True)


def test_it_needs_a_project(tmp_path):
    done = command("fix", tmp_path)
    assert done.status == 2
    assert "is not a project folder" in done.err


def test_credentials_and_the_builds_own_files_are_kept_out(tmp_path):
    tables = f'{PLAIN}[tool.hatch.build.targets.wheel]\ninclude = ["*"]'
    project = make_project(tmp_path / "p", "hatchling", {"demo/.env": "API_KEY=a1b2c3\n"}, tables=tables)
    done = command("fix", project)
    assert done.status == 0, done.out
    assert "fixed [secret-file]" in done.out
    assert "revoke it" in done.out
    assert "fixed [stray-top-level]" in done.out
    assert (project / "demo/.env").is_file()
