"""The files of a release, taken together."""

import json

import pytest

from pytest_wheelcheck._sources.checkout.workspace import workspace_packages
from support.index import index  # noqa: F401
from support.projects import make_project, make_quick_project, make_sdist, write_files
from support.sdists import pack_sdist
from support.verdicts import command
from support.wheels import make_wheel

LINUX, ARM, WINDOWS = "manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "win_amd64"
ONLY_THE_SET = ("--select", "platform-dropped")


def found(*arguments):
    report = json.loads(command("check", *arguments, "--format", "json").out)
    return [each for file in (*report["wheels"], *report["sdists"]) for each in file["findings"]]


def levels(*arguments):
    return {each["rule"]: each["severity"] for each in found(*arguments)}


def test_mixed_versions_fail_only_for_an_upload(dist):
    pack_sdist(dist)
    make_wheel(dist)
    make_wheel(dist, version="0.9")
    assert levels(dist) == {"mixed-versions": "note"}
    assert levels(dist, "--profile", "pypi")["mixed-versions"] == "error"
    assert found(dist)[0]["paths"] == ["demo-0.9-py3-none-any.whl"]


def test_two_projects_may_differ_in_version(dist):
    for name, version in (("demo", "1.0"), ("other", "2.0")):
        pack_sdist(dist, name=name, version=version)
        make_wheel(dist, name=name, version=version)
    assert levels(dist) == {}


def test_a_folder_without_an_sdist_is_a_note_and_a_named_wheel_is_not(dist):
    wheel = make_wheel(dist)
    assert levels(dist) == {"sdist-missing": "note"}
    assert levels(wheel) == {}


def test_a_file_that_twine_would_stop_at(dist):
    pack_sdist(dist)
    make_wheel(dist)
    write_files(dist, {"build.txt": "", ".gitignore": "*"})
    (stray,) = (each for each in found(dist, "--profile", "pypi") if each["rule"] == "upload-stray-file")
    assert stray["paths"] == ["build.txt"]


@pytest.mark.parametrize(
    ("before", "now", "requires", "lost"),
    [
        ([f"cp312-cp312-{LINUX}", f"cp312-cp312-{WINDOWS}"], [f"cp312-cp312-{LINUX}"], "", "Windows"),
        ([f"cp312-cp312-{LINUX}", f"cp312-cp312-{ARM}"], [f"cp312-cp312-{LINUX}"], "", "manylinux_aarch64"),
        ([f"cp310-cp310-{LINUX}", f"cp312-cp312-{LINUX}"], [f"cp312-cp312-{LINUX}"], "", "cp310 on"),
        ([f"cp310-cp310-{LINUX}", f"cp312-cp312-{LINUX}"], [f"cp312-cp312-{LINUX}"], ">=3.12", None),
        ([f"cp310-cp310-{LINUX}", f"cp312-cp312-{LINUX}"], [f"cp310-abi3-{LINUX}"], "", None),
        ([f"cp313-cp313t-{LINUX}", f"cp313-cp313-{LINUX}"], [f"cp310-abi3-{LINUX}"], "", "cp313t"),
        (["cp312-cp312-macosx_10_9_universal2"], ["cp312-cp312-macosx_11_0_arm64"], "", "macosx_x86_64"),
        (["cp312-cp312-manylinux2014_x86_64"], [f"cp312-cp312-{LINUX}"], "", None),
        ([f"cp312-cp312-{WINDOWS}"], ["py3-none-any"], "", None),
        (["py3-none-any"], [f"cp312-cp312-{WINDOWS}"], "", "any platform"),
    ],
)
def test_what_the_last_release_served(dist, tmp_path, before, now, requires, lost):
    for tag in before:
        make_wheel(tmp_path / "old", version="0.9", tag=tag)
    for tag in now:
        make_wheel(dist, tag=tag, metadata=f"Requires-Python: {requires}\n" if requires else "")
    messages = [each["message"] for each in found(dist, "--previous", tmp_path / "old", *ONLY_THE_SET)]
    assert [lost in message for message in messages] == [True] * bool(lost)


def test_one_wheel_is_not_taken_for_the_release(dist, tmp_path):
    for platform in (LINUX, WINDOWS):
        make_wheel(tmp_path / "old", version="0.9", tag=f"py3-none-{platform}")
    wheel = make_wheel(dist, tag=f"py3-none-{LINUX}")
    assert "1 needs the folder of its wheels" in command("check", wheel, "--previous", "old").out
    assert command("check", wheel, "--previous", "old", *ONLY_THE_SET).status == 2
    # For an upload, it is all that the shell found for `dist/*.whl`.
    assert "[platform-dropped]" in command("check", wheel, "--previous", "old", "--profile=pypi").out


def test_the_index_is_asked_once_and_progress_is_shown(dist, index):  # noqa: F811
    for platform in (LINUX, ARM, WINDOWS):
        index.add_wheel(version="0.9", tag=f"py3-none-{platform}")
    for platform in (LINUX, ARM):
        make_wheel(dist, tag=f"py3-none-{platform}")
    run = command("check", dist, "--previous")
    assert "there is no wheel for Windows, which 0.9 had" in run.out.splitlines()[1]
    assert "getting the previous release for 2 wheels" in run.err
    assert len([path for path in index.requests if not path.endswith(".whl")]) == 1


def test_a_wheel_built_from_the_sdist_is_not_judged_as_an_upload(dist, tmp_path):
    project = make_quick_project(tmp_path / "project")
    backend = project / "backend.py"
    backend.write_text(backend.read_text().replace("py3-none-any", "py3-none-linux_x86_64"))
    sdist = make_sdist(project, dist)
    write_files(tmp_path, {"pyproject.toml": "[tool.wheelcheck.build]\nisolation = false"})
    uploaded = make_wheel(dist, tag="py3-none-linux_aarch64")
    report = json.loads(command("check", uploaded, sdist, "--profile", "pypi", "--format", "json").out)
    refused = [each["filename"] for each in report["wheels"] if "upload-platform" in str(each["findings"])]
    assert (len(report["wheels"]), refused) == (2, [uploaded.name])
    assert report["sdists"][0].keys() == report["wheels"][0].keys()


def test_the_members_of_a_workspace(tmp_path):
    settings = '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/c"]\n'
    write_files(tmp_path, {"pyproject.toml": settings + "[tool.wheelcheck.build]\nisolation = false"})
    for name in "abc":
        make_quick_project(tmp_path / "libs" / name, name=name)
    write_files(tmp_path, {"libs/app/pyproject.toml": '[project]\nname = "app"\nversion = "1"'})
    write_files(tmp_path, {"libs/site/pyproject.toml": "tool.uv.package = false"})
    _, out, err = command("check", "--format", "json")
    filenames = [each["filename"] for each in json.loads(out)["wheels"]]
    assert filenames == ["a-1.0-py3-none-any.whl", "b-1.0-py3-none-any.whl"]
    assert "without a [build-system] are not checked: libs/app\n" in err
    assert "give one of libs/a, libs/b" in command("build").err


def test_a_root_with_a_setup_py_is_a_member_too(tmp_path):
    write_files(tmp_path, {"pyproject.toml": "tool.uv.workspace.members = ['a']", "setup.py": ""})
    assert workspace_packages(tmp_path) == [tmp_path]


def test_init_asserts_for_each_of_several_projects(dist, tmp_path):
    for name in ("one", "two"):
        make_wheel(dist, name=name)
    assert command("init", dist).status == 0
    text = (tmp_path / "tests/test_wheel_contents.py").read_text()
    for name in ("one", "two"):
        assert f'    if wheel.name == "{name}":\n        wheel.assert_top_level("{name}")\n' in text


def test_init_tells_of_an_expectation_that_fails(dist, tmp_path):
    write_files(tmp_path, {"pyproject.toml": '[tool.wheelcheck]\ncontains = ["demo/absent.txt"]'})
    said = command("init", make_wheel(dist)).err
    assert "will fail" in said
    assert "demo/absent.txt" in said


def test_the_sdist_of_a_project_with_a_longer_name_does_not_count(dist):
    pack_sdist(dist, name="demo_extra")
    make_wheel(dist)
    assert levels(dist) == {"sdist-missing": "note"}


def test_twine_would_stop_at_a_folder_and_at_any_other_zip(dist):
    pack_sdist(dist)
    make_wheel(dist)
    write_files(dist, {"logs/a.log": "", "docs.zip": ""})
    (stray,) = (each for each in found(dist, "--profile", "pypi") if each["rule"] == "upload-stray-file")
    assert stray["paths"] == ["docs.zip", "logs"]


@pytest.mark.parametrize(("fault", "rule"), [("cut", "sdist-corrupt"), ("unsafe", "unsafe-path")])
def test_a_named_sdist_that_cannot_be_unpacked_is_a_finding_and_is_not_built(dist, fault, rule):
    sdist = pack_sdist(dist, {"../../outside": "" if fault == "unsafe" else None})
    if fault == "cut":
        sdist.write_bytes(sdist.read_bytes()[:150])
    run = command("check", make_wheel(dist, {"demo/__init__.py": "", "demo/.DS_Store": "x"}), sdist)
    assert (run.status, run.err) == (1, "")
    assert f"[{rule}]" in run.out.splitlines()[1]
    assert "[junk-file]" in run.out


def test_a_named_sdist_that_lacks_what_its_build_reads_still_gets_a_report(dist, tmp_path):
    project = make_quick_project(
        tmp_path / "project", hook="open('README.md')", tables='[project]\nreadme = "README.md"'
    )
    write_files(tmp_path, {"pyproject.toml": "[tool.wheelcheck.build]\nisolation = false"})
    run = command("check", make_wheel(dist), make_sdist(project, dist))
    assert run.status == 1
    assert "[sdist-build-input-missing] README.md" in run.out.splitlines()[1]
    assert "the build of demo-1.0.tar.gz failed; its log is" in run.err


def test_an_sdist_that_builds_another_version(dist, tmp_path):
    write_files(tmp_path, {"pyproject.toml": "[tool.wheelcheck.build]\nisolation = false"})
    sdist = make_sdist(make_quick_project(tmp_path / "project", version="1.2"), dist, version="1.1")
    (message,) = (each["message"] for each in found(sdist) if each["rule"] == "name-version-mismatch")
    assert "1.1 in the sdist that it was built from" in message


def test_a_workspace_as_the_source_stands_for_each_wheels_member(dist, tmp_path):
    root = '[project]\nname = "root"\nversion = "9"\n[tool.uv.workspace]\nmembers = ["libs/*"]'
    make_project(write_files(tmp_path, {"pyproject.toml": root}) / "libs" / "demo", files={"demo/a.json": "{}"})
    make_wheel(dist)
    assert levels(dist, "--source", tmp_path)["source-file-missing"] == "warning"
