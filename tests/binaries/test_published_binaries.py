import subprocess
import sys

import pytest

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._checks.rules import RULES
from support.binaries import describe
from support.other_readers import assert_agrees

pytestmark = pytest.mark.published

RULES = [name for name, rule in RULES.items() if rule.family in ("binaries", "loading") and rule.group == "default"]
MARKUPSAFE = ("markupsafe==3.0.2", "markupsafe._speedups")


def download(folder, requirement, platform, python):
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "-d", folder]
    subprocess.run([*command, f"--platform={platform}", f"--python-version={python}", requirement], check=True)
    return Wheel(next(folder.glob("*.whl")))


@pytest.mark.parametrize(
    ("requirement", "module", "platform"),
    [
        (*MARKUPSAFE, "manylinux2014_x86_64"),
        (*MARKUPSAFE, "manylinux2014_i686"),
        (*MARKUPSAFE, "musllinux_1_2_aarch64"),
        (*MARKUPSAFE, "macosx_11_0_arm64"),
        (*MARKUPSAFE, "macosx_10_13_universal2"),
        (*MARKUPSAFE, "win_amd64"),
        (*MARKUPSAFE, "win32"),
        ("pillow==11.3.0", "PIL._imaging", "manylinux_2_28_aarch64"),
        ("pillow==11.3.0", "PIL._imaging", "macosx_11_0_x86_64"),
        ("pillow==11.3.0", "PIL._imaging", "win_arm64"),
        ("pillow==12.0.0", "PIL._imaging", "ios_13_0_arm64_iphoneos"),
        ("xxhash==4.1.0", "xxhash._xxhash", "android_24_arm64_v8a"),
        ("xxhash==4.1.0", "xxhash._xxhash", "pyemscripten_2025_0_wasm32"),
    ],
)
def test_a_sound_wheel_is_quiet_and_reads_as_other_libraries_read_it(tmp_path, requirement, module, platform):
    wheel = download(tmp_path, requirement, platform, "3.13")
    wheel.assert_extension(module)
    assert [finding for finding in wheel.check() if finding.rule in RULES] == []
    for binary in wheel.binaries:
        if binary.format != "wasm":  # for which no other reader is at hand
            data = wheel.read_bytes(binary.path)
            assert_agrees(describe(data, binary.path), data, tmp_path)


@pytest.mark.parametrize(
    ("requirement", "platform", "python", "rule", "words"),
    [
        ("capstone==5.0.0.post1", "macosx_12_0_universal2", "3.11", "binary-wrong-platform", "libcapstone.dylib"),
        ("maturin==1.10.0", "macosx_12_0_universal2", "3.11", "library-not-bundled", "liblzma.5.dylib"),
        ("pillow==11.3.0", "ios_13_0_arm64_iphoneos", "3.13", "library-not-bundled", "libjpeg.62.dylib"),
        ("irspack==0.4.1", "manylinux_2_28_x86_64", "3.12", "extension-wrong-abi", "_core_evaluator"),
        ("networkit==11.1", "manylinux2014_x86_64", "3.11", "library-unreachable", "libnetworkit.so"),
        ("bonsai==1.5.4", "macosx_11_0_arm64", "3.12", "symbol-undefined", "ldap_install_tls"),
    ],
)
def test_a_release_that_is_broken_is_caught(tmp_path, requirement, platform, python, rule, words):
    found = download(tmp_path, requirement, platform, python).check(select=[rule])
    assert any(finding.rule == rule and words in finding.message for finding in found)
