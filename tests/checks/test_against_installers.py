"""Our verdict beside those of pip and uv themselves."""

import subprocess
import sys
from importlib.metadata import version

import pytest
from packaging.version import Version

from support.projects import need_uv
from support.verdicts import fails, only

CODE = {"demo/__init__.py": "def main(): pass\n"}
ENTRY_POINTS = "{dist_info}/entry_points.txt"
SCRIPTS = "[console_scripts]\n"
WHEEL = "Wheel-Version: 1.0\nGenerator: café\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
AS_STRICT_SINCE = {"pip": "24.1", "uv": "0.13"}
COMMANDS = {
    "pip": ["pip", "install", "--isolated", "--disable-pip-version-check", "--no-compile"],
    "uv": ["uv", "pip", "install", "--no-config", "--no-cache", "--python", sys.executable],
}


def installs(installer, wheel, *options):
    if installer == "uv":
        need_uv()
    target = wheel.path.parent / installer
    command = [sys.executable, "-m", *COMMANDS[installer], "--no-index", "--target", target, *options, wheel.path]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize(
    ("installer", "files", "metadata", "rule", "said"),
    [
        ("uv", {"demo-0.9.dist-info/": ""}, "", "dist-info-invalid", "more than one"),
        ("pip", {"old.dist-info": "x"}, "", "dist-info-invalid", "more than one"),
        ("uv", {"{dist_info}/WHEEL": WHEEL.encode("latin-1")}, "", "dist-info-invalid", "line 2 has the byte 0xe9"),
        ("uv", {}, "Requires-Dist: \n", "metadata-invalid", "is empty"),
        ("pip", {}, 'Requires-Dist: a; python_version ~= "3"\n', "metadata-invalid", "cannot evaluate"),
        ("pip", {}, 'Requires-Dist: a; "b" in extras\n', "metadata-invalid", "cannot evaluate"),
        ("pip", {}, 'Requires-Dist: a;\n python_version < "3"\n', "metadata-invalid", "folded"),
        ("pip", {"demo.data/table.json": "{}"}, "", "data-scheme-invalid", "pip takes demo.data"),
        ("pip", {"table.data": "1"}, "", "data-scheme-invalid", "pip takes table.data"),
        ("uv", {"{data}/scripts/tools/run": "x"}, "", "script-invalid", "a folder"),
        ("uv", {"{data}/scripts/tools/": ""}, "", "script-invalid", "a folder"),
        ("uv", {"{data}/scripts/python3": "x"}, "", "script-invalid", "interpreter"),
        ("uv", {"{data}/data/bin/python": "x"}, "", "script-invalid", "interpreter"),
        ("uv", {"demo/a\x7fb": ""}, "", "unsafe-path", "control character"),
        ("uv", {"demo/a\tb": ""}, "", "unsafe-path", "control character"),
        ("uv", {ENTRY_POINTS: b"[a]\n# \xe9\nb = demo\n"}, "", "entry-point-invalid", "not UTF-8"),
        ("uv", {ENTRY_POINTS: "[a]\nb = demo\n".encode("utf-16")}, "", "entry-point-invalid", "UTF-16"),
        ("uv", {ENTRY_POINTS: "[a]\nb = demo\n".encode("utf-8-sig")}, "", "entry-point-invalid", "byte order mark"),
        ("uv", {ENTRY_POINTS: "[a]\nb = demo\nb = demo\n"}, "", "entry-point-invalid", "b twice in [a]"),
        ("uv", {ENTRY_POINTS: "[a]\nb = demo\n[a]\nc = demo\n"}, "", "entry-point-invalid", "[a] twice"),
        ("uv", {ENTRY_POINTS: f"{SCRIPTS}a = demo:main\n  b = demo:main\n"}, "", "entry-point-invalid", "indented"),
        ("uv", {ENTRY_POINTS: f"{SCRIPTS}python3.13t = demo:main\n"}, "", "entry-point-invalid", "reserved"),
        ("uv", {ENTRY_POINTS: f"{SCRIPTS}graalpy = demo:main\n"}, "", "entry-point-invalid", "reserved"),
    ],
)
def test_what_an_installer_refuses_is_one_error(made, installer, files, metadata, rule, said):
    if Version(version(installer)) < Version(AS_STRICT_SINCE[installer]):
        pytest.skip(f"this {installer} lets more through")
    wheel = made(CODE | files, metadata=metadata)
    assert not installs(installer, wheel)
    finding = only(wheel, rule)
    assert finding.severity == "error"
    assert said in finding.message
    assert rule in fails(wheel.assert_installs)


@pytest.mark.parametrize("installer", COMMANDS)
def test_near_misses_install_and_pass(made, installer):
    files = {
        "demo/tables.data/a.json": "{}",
        "{data}/scripts/": "",
        "{data}/scripts/python-demo": "x",
        ENTRY_POINTS: f"  {SCRIPTS}  a = demo:main\n  b = demo:main\n    # note\n\n  [c]\n  d = demo\n  D = demo\n",
    }
    wheel = made(CODE | files, metadata='Requires-Dist: a; python_version ~= "2.7" and platform_release >= "20"\n')
    assert installs(installer, wheel)
    assert wheel.check() == ()
    wheel.assert_installs()


@pytest.mark.parametrize("folder", ["demo-0.9.data", "Demo-1.0.data", "demo.data"])
def test_uv_does_not_spread_a_data_folder_of_another_name(made, folder):
    wheel = made(CODE | {f"{folder}/purelib/demo/more.py": ""})
    assert installs("uv", wheel)
    assert not (wheel.path.parent / "uv/demo/more.py").exists()
    assert "uv looks only for demo-1.0.data" in only(wheel, "data-scheme-invalid").message


@pytest.mark.parametrize(
    ("platform", "severities"),
    [
        ("macosx_13_3_arm64", ["error"]),
        ("macosx_10_15_arm64", ["error"]),
        ("macosx_13_3_arm64.macosx_13_0_arm64", ["note"]),
        ("macosx_13_0_arm64", []),
        ("macosx_10_15_universal2", []),
    ],
)
def test_macos_tags_that_no_mac_takes(made, monkeypatch, platform, severities):
    wheel = made(tag=f"py3-none-{platform}")
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.5")
    assert installs("uv", wheel, "--python-platform", "aarch64-apple-darwin") == (severities != ["error"])
    assert [(found.rule, found.severity) for found in wheel.check()] == [("tag-uninstallable", s) for s in severities]
