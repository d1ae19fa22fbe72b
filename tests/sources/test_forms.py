import pickle
import subprocess
import sys

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._api.wheel import under_test_of
from pytest_wheelcheck._sources.origin import Origin
from support.projects import make_quick_project, make_sdist, write_files
from support.sources import obtain, open_wheel, origin_of
from support.wheels import make_wheel


def test_a_wheel_file_is_labelled_with_its_tag(tmp_path, plan):
    path = make_wheel(tmp_path / "dist", tag="cp312-cp312-win_amd64")
    [planned] = plan(f"dist/{path.name}")
    assert (planned.label, planned.builds) == ("cp312-cp312-win_amd64", False)
    assert obtain(planned).path == path


@pytest.mark.parametrize("source", ["dist", "dist/", "dist/*", "**/*.whl", "dist/*-{any,win32}.whl"])
def test_a_folder_or_glob_gives_each_wheel_and_nothing_else(tmp_path, plan, source):
    make_wheel(tmp_path / "dist")
    make_wheel(tmp_path / "dist", tag="py3-none-win32")
    write_files(tmp_path / "dist", {"demo-1.0.tar.gz": "", "demo-1.0-py3-none-any.whl.log": ""})
    found = plan(source)
    assert [each.label for each in found] == ["py3-none-any", "py3-none-win32"]
    assert found[0].key != found[1].key


def test_a_folder_whose_name_looks_like_a_glob_is_a_folder(tmp_path, plan):
    path = make_wheel(tmp_path / "dist [old]")
    assert obtain(plan("dist [old]")[0]).path == path


@pytest.mark.parametrize(
    ("source", "builds"),
    [("demo==1.0", False), ("demo[x] >=1, <2", False), ("demo==1.*", False), ("{url}/demo-1.0.tar.gz", True)],
)
def test_planning_asks_nothing_of_the_index(index, plan, source, builds):
    [planned] = plan(source.format(url=index.url))
    assert planned.builds is builds
    assert index.requests == []


def test_planning_builds_nothing(tmp_path, plan, cache_folder):
    project = make_quick_project(tmp_path / "project")
    make_sdist(project, tmp_path / "dist")
    assert [plan(source)[0].builds for source in ("project", "dist/demo-1.0.tar.gz", "dist/*.gz")] == [True] * 3
    assert not cache_folder.exists()


def test_a_bare_word_is_never_fetched(index, plan):
    index.add_wheel()
    with pytest.raises(WheelcheckError, match=r"demo does not exist; a published project needs a version"):
        plan("demo")
    assert index.requests == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("dsit", r"does not exist \(did you mean 'dist'\?\)"),
        ("nowhere/x.whl", "does not exist"),
        ("x" * 5000, "does not exist"),
        ("dist/*.whl", r"the glob 'dist/\*.whl' matches no wheel"),
        ("tools/*", "matches no wheel.*only pyproject.toml"),
        ("dist", "has no wheel.*to build an sdist, name it: demo-1.0.tar.gz"),
        ("tools", "no project to build"),
        ("tools/pyproject.toml", "give its folder"),
        ("", "expected a wheel"),
        ("installed:", "needs the name"),
        ("demo==", "not a valid requirement"),
        ("git+https://example.org/demo.git", "only http, https and file"),
        ("https://example.org/demo/", "neither a wheel nor an sdist"),
        ("https://example.org/demo-1.0-py3-none-any.whl#sha256=12", "64 hexadecimal digits"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_source_gets_one_clear_error(tmp_path, plan, source, message):
    write_files(tmp_path, {"dist/demo-1.0.tar.gz": "", "tools/pyproject.toml": "[tool.ruff]\n"})
    with pytest.raises(WheelcheckError, match=message):
        plan(source)


def test_a_damaged_wheel_is_returned_for_the_rules_to_judge(tmp_path, plan):
    write_files(tmp_path, {"demo-1.0-py3-none-any.whl": "not a zip file"})
    assert obtain(plan("demo-1.0-py3-none-any.whl")[0]).filename == "demo-1.0-py3-none-any.whl"


def test_a_given_log_belongs_to_the_wheel(tmp_path, plan):
    write_files(tmp_path, {"ci.log": "Successfully built demo-1.0-py3-none-any.whl\n"})
    assert "Successfully" in open_wheel(make_wheel(tmp_path), origin=Origin(log=tmp_path / "ci.log")).log.text


def test_a_wheel_that_has_been_read_survives_pickling(tmp_path, plan):
    [planned] = plan(make_wheel(tmp_path))
    wheel = obtain(pickle.loads(pickle.dumps(planned)))
    wheel.assert_valid()
    assert (wheel.metadata.name, len(wheel.files), len(wheel.record)) == ("demo", 5, 5)
    copy = pickle.loads(pickle.dumps(wheel))
    assert (copy.path, origin_of(copy), under_test_of(copy).settings) == (
        wheel.path,
        origin_of(wheel),
        under_test_of(wheel).settings,
    )
    assert copy.files == wheel.files


def test_another_process_has_the_same_key_and_loads_nothing_for_builds(tmp_path, plan):
    path, project = make_wheel(tmp_path / "dist"), make_quick_project(tmp_path / "project")
    code = (
        "import sys, pathlib; from pytest_wheelcheck import _settings\n"
        "import pytest_wheelcheck._sources.planned as _sources\n"
        "found = [_sources.plan(each, _settings.Settings(), pathlib.Path.cwd())[0] for each in sys.argv[1:]]\n"
        "found[0].get(); print(*(each.key for each in found), *sys.modules)"
    )
    words = subprocess.check_output([sys.executable, "-c", code, path, project], cwd=tmp_path, text=True).split()
    assert words[:2] == [plan(path)[0].key, plan(project)[0].key]
    assert not {"filelock", "platformdirs", "tarfile", "pytest_wheelcheck._sources.building.build"} & set(words)
