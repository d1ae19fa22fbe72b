import pickle
import subprocess
import sys

import pytest
from packaging.tags import Tag
from packaging.version import Version

from pytest_wheelcheck import Wheel, WheelcheckError, WheelSet
from support.projects import write_files
from support.verdicts import refuses
from support.wheels import digest


def test_a_wheel_from_an_independent_writer_is_read(tmp_path):
    files = {
        "My_Demo/__init__.py": "",
        "solo.py": "",
        "My_Demo-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: My.Demo\nVersion: 1.0\nRequires-Dist: six>1\n",
        "My_Demo-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "My_Demo-1.0.dist-info/entry_points.txt": "[console_scripts]\ndemo = solo:main\n",
        "My_Demo-1.0.dist-info/top_level.txt": "My_Demo\r\nsolo\r\n",
    }
    write_files(tmp_path / "tree", files)
    subprocess.run([sys.executable, "-m", "wheel", "pack", "tree"], cwd=tmp_path, check=True)
    wheel = Wheel(next(tmp_path.glob("*.whl")))
    assert (wheel.name, wheel.version, wheel.metadata.name) == ("my-demo", Version("1.0"), "My.Demo")
    assert (wheel.tags, wheel.platforms) == ({Tag("py3", "none", "any")}, {"pure"})
    assert list(wheel.files) == sorted([*files, "My_Demo-1.0.dist-info/RECORD"])
    assert wheel.record["solo.py"] == (digest(b""), 0)
    assert wheel.top_level == wheel.top_level_txt == {"My_Demo", "solo"}
    assert list(map(str, wheel.requires)) == ["six>1"]
    assert wheel.entry_points == {"console_scripts": {"demo": "solo:main"}}
    assert wheel.size == wheel.path.stat().st_size
    wheel.assert_record_valid()


@pytest.mark.parametrize(
    ("platform", "family"),
    [
        ("manylinux2014_x86_64", "linux"),
        ("musllinux_1_2_aarch64", "linux"),
        ("macosx_11_0_arm64", "macos"),
        ("win32", "windows"),
        ("ios_13_0_arm64_iphoneos", "ios"),
        ("android_21_arm64_v8a", "android"),
        ("pyodide_2024_0_wasm32", "pyodide"),
    ],
)
def test_platforms_come_from_the_tags(made, platform, family):
    assert made(tag=f"py3-none-{platform}").platforms == {family}


def test_top_level_has_what_can_be_imported(made):
    names = "ns/part/a.py {data}/purelib/moved.py _ext.abi3.so demo.libs/libz.so libhelper.so x-stubs/a.pyi a.pth"
    wheel = made(dict.fromkeys([*names.split(), "{data}/scripts/tool.py", "__pycache__/a.pyc"], ""))
    assert wheel.top_level == {"ns", "moved", "_ext", "x-stubs"}
    assert wheel.top_level_txt is None


def test_metadata_is_the_projects_own_and_lenient(made):
    own = b"\xef\xbb\xbfMetadata-Version: 2.1\nName: demo\nVersion: 1.0\nLicense-File: LICENSE\n"
    other = "Metadata-Version: 2.1\nName: aaa\nVersion: 9\n"
    metadata = made({"aaa-9.dist-info/METADATA": other, "{dist_info}/METADATA": own}).metadata
    assert (metadata.name, metadata.metadata_version, metadata.license_file) == ("demo", "2.1", ["LICENSE"])


def test_members_are_read(made):
    wheel = made({"demo/a.json": '{"é": 1}', "demo/bad.json": b"\xff{"})
    assert wheel.read_json("demo/a.json") == {"é": 1}
    assert wheel.read_text("{dist_info}/WHEEL").startswith("Wheel-Version")
    assert "near: demo/a.json" in refuses(wheel.read_bytes, "a.json")
    assert "as text" in refuses(wheel.read_text, "demo/bad.json")
    assert "as JSON" in refuses(wheel.read_json, "demo/bad.json")


def test_in_takes_exact_paths_alone(made):
    files = made({"demo/[id].js": "", "tests/a.py": ""}).files
    assert "demo/[id].js" in files
    assert "{dist_info}/RECORD" in files
    assert "demo/other.js" not in files
    assert "is a glob" in refuses(files.__contains__, "**/*.pyc")
    assert "no folders" in refuses(files.__contains__, "tests")


def test_a_broken_wheel_opens_and_says_why_it_cannot_be_read(tmp_path):
    path = tmp_path / "demo-1.0-py3-none-any.whl"
    path.write_bytes(b"")
    wheel = Wheel(path)
    assert wheel.name == "demo"
    assert "the file is empty" in refuses(wheel.assert_excludes, "tests/**")


def test_what_is_no_file_is_refused(tmp_path):
    assert "does not exist" in refuses(Wheel, tmp_path / "a.whl")
    assert "is a folder" in refuses(Wheel, tmp_path)
    assert "holds Wheel objects" in refuses(WheelSet, ["a.whl"])
    assert not issubclass(WheelcheckError, AssertionError)


def test_a_log_beside_the_wheel_is_found(made):
    wheel = made()
    assert not wheel.has_log
    assert "has no build log" in refuses(lambda: wheel.log)
    wheel.path.with_name(f"{wheel.filename}.log").write_text(f"Successfully built {wheel.filename}\n")
    assert wheel.has_log
    assert wheel.log.outcome == "succeeded"


def test_a_set_is_a_sequence_and_a_wheel_pickles(made):
    first, second = made(), made(version="2")
    wheels = WheelSet(iter([first, second]))
    assert (len(wheels), wheels[1], list(wheels[:1])) == (2, second, [first])
    first.assert_valid()
    assert first.files == pickle.loads(pickle.dumps(first)).files
