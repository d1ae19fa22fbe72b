import io
import os
import pickle
import shutil
import sys
import tarfile

import pytest

from pytest_wheelcheck import BuildError, WheelcheckError
from pytest_wheelcheck._settings import load_settings
from pytest_wheelcheck._sources import interpreters, process
from pytest_wheelcheck._sources.sdist import unpack
from support.projects import (
    BACKENDS,
    ODD_NAMES,
    commit_all,
    contents_of,
    git,
    make_extension_project,
    make_project,
    make_quick_project,
    make_sdist,
    needs_compiler,
    needs_git,
    write_files,
)
from support.sources import obtain, origin_of
from support.wheels import make_wheel

FRONTENDS = ["build", "pip", "uv"]
DESCRIBE = (
    "import subprocess\n"
    "files['demo/git'] = subprocess.run(['git', 'describe', '--dirty'], capture_output=True).stdout.strip()"
)


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_backend_builds_and_nothing_is_written_into_the_checkout(tmp_path, build, backend):
    project = make_project(tmp_path / "my prôject", backend)
    before = contents(project)
    wheel = build(project, isolation=False)
    assert "demo/__init__.py" in wheel.files
    assert wheel.log.outcome == "succeeded"
    assert origin_of(wheel).checkout == project
    assert origin_of(wheel).sdist.name == "demo-1.0.tar.gz"
    assert contents(project) == before


@needs_compiler
def test_an_extension_builds_with_the_compilers_warnings_in_the_log(tmp_path, build):
    project = make_extension_project(tmp_path / "project", {"build/lib/demo/stale.py": ""})
    with (project / "csrc/core.c").open("a") as source:
        source.write("static int never_used(void) { return 0; }\n")
    wheel = build(project, isolation=False, env={"CFLAGS": "-Wall"})
    assert wheel.glob("demo/_core.*")
    assert not wheel.glob("**/stale.py")
    assert "never_used" in wheel.log.text


@needs_git
def test_the_default_build_is_isolated_and_has_its_version_from_git(tmp_path, build):
    pyproject = (
        '[build-system]\nrequires = ["hatchling", "hatch-vcs"]\nbuild-backend = "hatchling.build"\n'
        '[project]\nname = "demo"\ndynamic = ["version"]\n'
        '[tool.hatch.version]\nsource = "vcs"\nraw-options = { root = "../.." }\n'
    )
    project = write_files(tmp_path / "mono/libs/demo", {"pyproject.toml": pyproject, "demo/__init__.py": ""})
    before = contents(commit_all(tmp_path / "mono", tag="v3.2.1"))
    assert str(build(project, frontend="uv").version) == "3.2.1"
    assert contents(tmp_path / "mono") == before


@needs_git
def test_the_copy_has_the_files_as_they_are_on_disk_less_leftovers(tmp_path, build):
    project = commit_all(make_quick_project(tmp_path / "p", {".gitignore": "*.gen\n", "demo/gone.py": ""}))
    write_files(project, {"demo/__init__.py": "edited", "demo/new.py": "", "demo/parser.gen": ""})
    write_files(project, {"demo/.cache/table": ""})
    (project / "demo/gone.py").unlink()
    wheel = build(project)
    assert wheel.glob("demo/**") == ["demo/__init__.py", "demo/new.py", "demo/parser.gen"]
    assert wheel.read_bytes("demo/__init__.py") == b"edited"
    assert "demo/.cache/table" in build(project, include=["**/table"]).files


@needs_git
@pytest.mark.parametrize("mode", ["direct", "in-tree"])
def test_git_describes_the_projects_own_repository_and_never_one_around_it(tmp_path, build, monkeypatch, mode):
    outer = commit_all(make_quick_project(tmp_path / "outer", hook=DESCRIBE), tag="v9.9")
    (outer / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(outer / "tmp"))
    git(outer, "worktree", "add", tmp_path / "worktree")
    assert build(tmp_path / "worktree", mode=mode).read_bytes("demo/git") == b"v9.9"
    unpacked = make_quick_project(outer / "demo-1.0", {"PKG-INFO": ""}, hook=DESCRIBE)
    commit_all(outer)
    assert build(unpacked, mode=mode).read_bytes("demo/git") == b""
    assert build(make_sdist(unpacked, outer), mode=mode).read_bytes("demo/git") == b""


def test_a_build_in_the_tree_sees_everything_and_is_never_reused(tmp_path, build):
    project = make_quick_project(tmp_path / "p", hook="files['demo/up'] = open('../up.txt', 'rb').read()")
    for text in (b"one", b"two"):
        write_files(tmp_path, {"up.txt": text})
        wheel = build(project, mode="in-tree")
        assert (wheel.read_bytes("demo/up"), origin_of(wheel).sdist) == (text, None)


@pytest.mark.parametrize("frontend", FRONTENDS)
def test_each_front_end_takes_constraints_config_settings_and_env(tmp_path, index, build, monkeypatch, frontend):
    for version in ("1.0", "2.0"):
        index.add_wheel({"helper.py": f"VERSION = '{version}'"}, name="helper", version=version)
    hook = (
        "import helper, importlib.util; print('said by the backend')\n"
        "facts = [helper.VERSION, config_settings, os.environ['FLAVOUR'], importlib.util.find_spec('pytest')]\n"
        "files['demo/facts'] = repr(facts + [os.path.exists('PKG-INFO')]).encode()"
    )
    project = make_quick_project(tmp_path / "p", hook=hook, requires=["helper"])
    monkeypatch.setattr("tempfile.tempdir", str(write_files(tmp_path / "témp folder", {})))
    monkeypatch.chdir(write_files(tmp_path / "cwd", {"build.py": "raise SystemExit('not the front end')"}))
    monkeypatch.setenv("PYTHONPATH", ".")
    wheel = build(
        project,
        frontend=frontend,
        constraints=["helper<2"],
        config_settings={"--option": ["a b", "c=d"]},
        env={"FLAVOUR": "mint"},
    )
    assert wheel.read_text("demo/facts") == repr(["1.0", {"--option": ["a b", "c=d"]}, "mint", None, True])
    assert "said by the backend" in wheel.log.text
    assert origin_of(wheel).sdist.is_file()
    assert os.listdir(tmp_path / "témp folder") == []  # noqa: PTH208


def test_relative_paths_in_pips_variables_mean_the_current_folder(tmp_path, index, build, monkeypatch):
    make_wheel(tmp_path / "vendor", name="helper")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIP_FIND_LINKS", "vendor")
    make_quick_project(tmp_path / "p", hook="import helper", requires=["helper"])
    assert build("p", mode="direct").name == "demo"


def another_python(root):
    for version in {f"3.{minor}" for minor in range(10, 16)} - {"{}.{}".format(*sys.version_info)}:
        try:
            return version, interpreters.find(version, root).executable
        except WheelcheckError:
            continue
    return pytest.skip("needs a second Python")


def test_each_front_end_builds_with_another_interpreter(tmp_path, build):
    version, path = another_python(tmp_path)
    project = make_quick_project(tmp_path / "p", hook="import sys; files['demo/python'] = sys.version.encode()")
    for arguments in (
        {"python": version},
        {"python": path, "isolation": False},
        {"python": path, "frontend": "pip", "isolation": False},
        {"python": version, "frontend": "uv"},
    ):
        assert build(project, mode="direct", **arguments).read_text("demo/python").startswith(f"{version}.")


def test_a_failure_gives_its_cause_and_its_log(tmp_path, build):
    with pytest.raises(BuildError) as caught:
        build(make_quick_project(tmp_path / "p", hook="import absent_module"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert "No module named 'absent_module'" in str(error)
    assert error.log.outcome == "failed"
    with open(str(error).rpartition("full log: ")[2], encoding="utf-8") as log:  # noqa: PTH123
        assert "absent_module" in log.read()


def test_a_long_build_shows_progress(tmp_path, build, monkeypatch):
    monkeypatch.setattr(process, "TICK", 0.05)
    lines = []
    hold = write_files(tmp_path, {"hold": ""}) / "hold"
    hook = (
        "import os, time; print('[3/9] compiling \\x1b[1m', flush=True)\n"
        f"while os.path.exists({str(hold)!r}): time.sleep(0.02)"
    )

    def progress(line):
        lines.append(line)
        if "[3/9]" in line:
            hold.unlink(missing_ok=True)

    build(make_quick_project(tmp_path / "p", hook=hook), mode="direct", progress=progress, timeout=300)
    assert lines[0].startswith("building a wheel from a copy of")
    assert any(line.startswith("still building") and line.endswith(r"[3/9] compiling \x1b[1m") for line in lines)


def test_secrets_are_neither_stored_nor_shown(tmp_path, build, monkeypatch, cache_folder):
    monkeypatch.setenv("DEPLOY_TOKEN", "t0ken-value")
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    hook = "print('postgres'); raise RuntimeError(os.environ['DEPLOY_TOKEN'] + ' ' + os.environ['MIRROR'])"
    mirror = "https://me:mirror-password@example.org/?key=mirror-key"
    with pytest.raises(BuildError) as caught:
        build(make_quick_project(tmp_path / "p", hook=hook), env={"MIRROR": mirror})
    everything = str(caught.value) + repr(contents(cache_folder))
    # Each is too long to turn up by chance in the name of a temporary folder.
    words = ("t0ken-value", "mirror-password", "mirror-key", "postgres")
    assert [word for word in words if word in everything] == ["postgres"]


def test_a_requirement_or_a_url_is_built_from_its_published_sdist(tmp_path, index, build, plan):
    index.add_wheel()
    sdist = make_sdist(make_quick_project(tmp_path / "p", {"demo/only_in_sdist.py": ""}), index.folder)
    for wheel in (build("demo==1.0"), obtain(plan(index.url_of(sdist))[0])):
        assert "demo/only_in_sdist.py" in wheel.files
        assert (origin_of(wheel).checkout, origin_of(wheel).sdist.read_bytes()) == (None, sdist.read_bytes())
    index.add_wheel(version="2.0")
    with pytest.raises(WheelcheckError, match="no published sdist"):
        build("demo==2.0")


def test_a_zip_sdist_builds(tmp_path, build):
    make_quick_project(tmp_path / "demo-1.0")
    assert build(shutil.make_archive(tmp_path / "demo-1.0", "zip", tmp_path, "demo-1.0")).name == "demo"


def tar(path, *members):
    with tarfile.open(path, "w:gz") as archive:
        for name, link in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = (tarfile.SYMTYPE, link) if link else (tarfile.REGTYPE, "")
            archive.addfile(info, io.BytesIO())
    return path


def test_a_damaged_sdist_is_refused_before_any_build(tmp_path, build):
    whole = make_sdist(make_quick_project(tmp_path / "p"), tmp_path).read_bytes()
    write_files(tmp_path, {"cut.tar.gz": whole[: len(whole) // 2], "text.tar.gz": "text", "text.zip": "text"})
    tar(tmp_path / "other.tar.gz", ("photos/a.jpg", None))
    tar(tmp_path / "escape.tar.gz", ("p/setup.py", None), ("p/../../x", None))
    make_wheel(tmp_path).rename(tmp_path / "wheel.zip")
    for name, message in {
        "cut.tar.gz": "not a readable sdist",
        "text.tar.gz": "not a readable sdist",
        "text.zip": "not a readable sdist",
        "other.tar.gz": "not an sdist",
        "escape.tar.gz": "lies outside its folder",
        "wheel.zip": "renamed wheel",
    }.items():
        with pytest.raises(WheelcheckError, match=message):
            build(tmp_path / name)


@pytest.mark.parametrize("names", ODD_NAMES, ids=ascii)
def test_an_sdist_is_built_with_every_name_or_not_at_all(tmp_path, names):
    sdist = tar(tmp_path / "p.tar.gz", *((f"p/{name}", None) for name in ("setup.py", *names)))
    try:
        folder = unpack(sdist, tmp_path / "unpacked")
    except WheelcheckError as error:
        said = str(error)
        assert any(f"would merge, rename or lose p/{name}" in said for name in names)
    else:
        assert contents_of(folder).keys() == {"setup.py", *names}


def test_links_in_an_sdist_become_copies_and_lead_nowhere_outside(tmp_path):
    outside = write_files(tmp_path / "outside", {})
    members = [("p/setup.py", None), ("p/a/f", None), ("p/b", "a"), ("p/out", str(outside)), ("p/out/x", None)]
    folder = unpack(tar(tmp_path / "p.tar.gz", *members), tmp_path / "unpacked")
    assert (folder / "b/f").is_file()
    assert not any(outside.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"frontend": "piip"}, "did you mean 'pip'"),
        ({"constraint": ["a<1"]}, "no argument 'constraint' .did you mean 'constraints'"),
        ({"constraints": "setuptools<81"}, "expected a list"),
        ({"constraints": ["constraints.txt"]}, "expected a requirement with a version"),
        ({"python": 3.10}, "not the number 3.1"),
        ({"python": "3.99"}, "Python 3.99 was not found"),
        ({"python": "/no/such/python"}, "nor a Python that runs"),
        ({"timeout": 0}, "seconds above 0"),
        ({"env": {"JOBS": 4}}, "'JOBS' must be a string"),
        ({"config_settings": {"cmake": {"verbose": "true"}}}, "put a name with dots in quotes"),
        ({"include": ["../x"]}, "leads out of the project"),
    ],
)
def test_a_bad_argument_is_named(tmp_path, build, arguments, message):
    with pytest.raises(WheelcheckError, match=message):
        build(make_quick_project(tmp_path / "p"), **arguments)


def test_a_wheel_cannot_be_built(tmp_path, build):
    with pytest.raises(WheelcheckError, match="give one project folder, sdist, or requirement"):
        build(make_wheel(tmp_path))


def test_a_misspelt_build_setting_is_named(tmp_path):
    write_files(tmp_path, {"pyproject.toml": "[tool.wheelcheck.build]\nconfig_settings = {}\n"})
    with pytest.raises(
        WheelcheckError, match=r"build: unknown setting 'config_settings' .did you mean 'config-settings'"
    ):
        load_settings(tmp_path)


def test_a_project_elsewhere_is_built_by_its_own_settings_and_arguments_replace_them(tmp_path, build):
    tables = '[tool.wheelcheck.build]\nmode = "direct"\nenv = { FLAVOUR = "mint" }'
    project = make_quick_project(tmp_path / "p", hook="files['demo/f'] = os.environ['FLAVOUR'].encode()", tables=tables)
    assert build(project, env=None).read_text("demo/f") == "mint"
    wheel = build(project, env={"FLAVOUR": "lime"})
    assert (wheel.read_text("demo/f"), origin_of(wheel).sdist) == ("lime", None)
