import json

import pytest

from pytest_wheelcheck import WheelSet
from support.verdicts import command, fails, refuses

LINUX, ARM = "cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-manylinux_2_28_aarch64"
WINDOWS, MACOS = "cp312-cp312-win_amd64", "cp312-cp312-macosx_11_0_universal2"


@pytest.fixture
def release(made):
    def release(extra, metadata=None):
        return WheelSet(
            made(
                dict.fromkeys(["demo/__init__.py", *names.split()], ""), tag=tag, metadata=(metadata or {}).get(tag, "")
            )
            for tag, names in extra.items()
        )

    return release


def test_what_differs_by_nature_is_consistent(release):
    wheels = {
        LINUX: "demo/_c.cpython-312-x86_64-linux-gnu.so demo.libs/libz-0a1b2c3d.so.1.3 demo.libs/libquadmath.so.0 "
        "demo/_posix.abi3.so demo/_avx2.abi3.so demo/tool",
        ARM: "demo/_c.cpython-312-aarch64-linux-gnu.so demo.libs/libz-ffff0000.so.1.2 demo/_posix.abi3.so demo/tool",
        WINDOWS: "demo/_c.cp312-win_amd64.pyd demo.libs/zlib1.dll demo/_winapi.pyd demo/tool.exe demo/_c.lib",
        MACOS: "demo/_c.cpython-312-darwin.so demo/.dylibs/libz.1.dylib demo/_posix.abi3.so demo/tool demo/.DS_Store",
        "py3-none-any": "demo/tool",
    }
    release(wheels).assert_consistent()


def test_the_platform_that_lacks_something_is_shown_in_a_matrix(release):
    wheels = release({LINUX: "demo/a.pyi demo/_c.abi3.so", WINDOWS: ""}, {LINUX: "Requires-Dist: six\n"})
    assert fails(wheels.assert_consistent).splitlines()[:5] == [
        f"demo-1.0-{WINDOWS}.whl lacks what other wheels of the release have",
        "                   cp312-win_amd64  cp312-manylinux_2_28_x86_64",
        "  requires six     no               yes",
        "  demo/_c.abi3.so  no               yes",
        "  demo/a.pyi       no               yes",
    ]
    wheels.assert_consistent(ignore_files=["**/*.pyi", "demo/_c.*"], ignore_metadata=["six"])


def test_libraries_are_compared_within_one_system(release):
    assert "libz" in fails(release({LINUX: "demo.libs/libz-0a1b2c3d.so.1", ARM: ""}).assert_consistent)


def test_the_rule_reports_under_the_wheel_that_lacks(release, made):
    paths = [wheel.path for wheel in (*release({LINUX: "demo/a.json", WINDOWS: ""}), made(version="2"))]
    run = command("check", *paths, "--select", "platform-*,junk-file", "--ignore", "*-binary", "--format", "json")
    linux, windows, other_release = json.loads(run.out)["wheels"]
    assert linux["findings"] == other_release["findings"] == []
    assert windows["findings"][0]["paths"] == ["demo/a.json"]
    assert "platform-contents-differ" in other_release["skipped"]


def test_one_wheel_or_two_versions_are_no_pass(made):
    assert "only one" in refuses(WheelSet([made()]).assert_consistent)
    mixed = WheelSet([made(tag=LINUX), made(tag=WINDOWS, version="0.9")])
    assert "not of one release" in fails(mixed.assert_consistent)
    assert "not of one release" in fails(mixed.assert_covers, "cp312-win_amd64")


@pytest.mark.parametrize(
    ("tag", "covered", "uncovered"),
    [
        (LINUX, "cp312-manylinux_x86_64", "cp312-musllinux_x86_64"),
        (LINUX, "cp312-manylinux_2_34_x86_64", "cp312-manylinux2014_x86_64"),
        (MACOS, "cp312-macosx_{arm64,x86_64,universal2}", "cp313-macosx_arm64"),
        ("cp310-abi3-win32", "cp3{10,13}-win32", "cp39-win32"),
        ("cp310-abi3-win_arm64", "cp314-win_arm64", "cp314t-win_arm64"),
        ("cp313-cp313t-win_amd64", "cp313t-win_amd64", "cp313-win_amd64"),
        ("pp311-pypy311_pp73-win_amd64", "pp311-win_amd64", "cp311-win_amd64"),
        ("cp312-cp312-linux_x86_64", "cp312-linux_x86_64", "cp312-manylinux_x86_64"),
        ("cp313-cp313-ios_13_0_arm64_iphoneos", "cp313-ios_arm64_iphoneos", "cp313-ios_arm64_iphonesimulator"),
        ("cp313-cp313-android_21_arm64_v8a", "cp313-android_arm64_v8a", "cp313-android_x86_64"),
        ("cp312-cp312-pyodide_2024_0_wasm32", "cp312-pyodide_wasm32", "cp313-pyodide_wasm32"),
        ("graalpy311-graalpy242_311_native-win_amd64", "gp311_242-win_amd64", "gp311_250-win_amd64"),
        ("py3-none-any", "pp311-win_amd64", "cp38-win_amd64"),
    ],
)
def test_covers(made, tag, covered, uncovered):
    wheels = WheelSet([made(tag=tag, metadata="Requires-Python: >=3.9\n")])
    wheels.assert_covers(covered)
    assert fails(wheels.assert_covers, covered, uncovered).partition("\n")[0].endswith(f": {uncovered}")


@pytest.mark.parametrize("tag", ["cp312-cp312d-macosx_11_0_arm64", "cp312-cp312-macosx_13_3_arm64", "cp312-abi3-any"])
def test_a_wheel_that_no_installer_takes_covers_nothing(made, tag):
    assert "no wheel for" in fails(WheelSet([made(tag=tag)]).assert_covers, "cp312-macosx_arm64")


def test_a_range_within_one_version_covers_that_version(made):
    WheelSet([made(metadata="Requires-Python: >3.9.1,<3.9.5\n")]).assert_covers("cp39-win32")


def test_covers_refuses_what_is_no_identifier(made):
    wheels = WheelSet([made()])
    assert "did you mean 'macosx'" in refuses(wheels.assert_covers, "cp312-macos_arm64")
    assert "at least one" in refuses(wheels.assert_covers)
    assert "no wheel" in fails(WheelSet([]).assert_covers, "cp312-win32")


def test_a_lost_extension_is_named_as_on_its_own_system(release):
    wheels = {MACOS: "demo/_c.abi3.so", WINDOWS: "", "cp312-cp312-win_arm64": "demo/_c.pyd"}
    assert "demo/_c.pyd" in fails(release(wheels).assert_consistent)


def test_an_init_that_delvewheel_made_is_not_missed_elsewhere(made):
    patch = '"""""" # start delvewheel patch\r\nimport os\r\n# end delvewheel patch\r\n'
    linux = made({"demo/a.py": ""}, tag=LINUX)
    WheelSet([linux, made({"demo/a.py": "", "demo/__init__.py": patch}, tag=WINDOWS)]).assert_consistent()
    own = made({"demo/a.py": "", "demo/__init__.py": f"{patch}A = 1"}, tag=WINDOWS)
    assert "demo/__init__.py" in fails(WheelSet([linux, own]).assert_consistent)


def test_a_script_may_be_named_for_the_python_of_its_wheel(made):
    def with_script(name, tag):
        return made(
            {"demo/__init__.py": "", "{dist_info}/entry_points.txt": f"[console_scripts]\n{name} = a:b"}, tag=tag
        )

    WheelSet([with_script("demo-3.12", LINUX), with_script("demo-3.11", "py3-none-any")]).assert_consistent()
    assert "demo3" in fails(WheelSet([with_script("demo3", LINUX), with_script("demo", WINDOWS)]).assert_consistent)


@pytest.mark.parametrize(
    ("path", "holders", "expected"),
    [
        ("demo/win_rate.py", [WINDOWS], ["note"]),
        ("demo/win_rate.py", [WINDOWS, MACOS], ["warning"]),
        ("demo/_windows.py", [WINDOWS], []),
        ("demo/windows/console.json", [WINDOWS, MACOS], []),
        ("demo/start.bat", [WINDOWS], []),
    ],
)
def test_a_word_for_a_system_in_a_longer_name_is_only_a_hint(release, path, holders, expected):
    paths = [wheel.path for wheel in release({LINUX: "", **dict.fromkeys(holders, path)})]
    report = json.loads(command("check", *paths, "--select", "platform-contents-differ", "--format", "json").out)
    assert [finding["severity"] for entry in report["wheels"] for finding in entry["findings"]] == expected
