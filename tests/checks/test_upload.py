import io
import struct
import warnings
import zipfile

import pytest

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._checks.rules import upload
from support.wheels import findings

SCRIPTS = {"demo/__init__.py": "def main(): pass\n"}
ENTRY_POINTS = "{dist_info}/entry_points.txt"


def refused(wheel):
    """The errors and warnings under the profile."""
    return [found for found in wheel.check(select=["default", "upload-*"]) if found.severity != "note"]


@pytest.mark.parametrize(
    ("options", "rule", "said"),
    [
        ({"tag": "py3-none-linux_x86_64"}, "upload-platform-tag", "linux_x86_64"),
        ({"files": SCRIPTS | {ENTRY_POINTS: "[gui_scripts]\ng++ = demo:main\n"}}, "upload-metadata", "'g++'"),
        ({"version": "1.0+dirty"}, "upload-local-version", "1.0+dirty"),
        ({"metadata": "Requires-Dist: a @ https://u:pw@example.org/a.zip\n"}, "upload-url-dependency", "****@"),
        ({"metadata": "Classifier: Typing :: Typd\n"}, "upload-unknown-classifier", "'Typing :: Typed'?"),
        ({"name": "De.mo", "files": {"de_mo/a.py": ""}}, "upload-filename", "de_mo-1.0-"),
        ({"metadata": "\nSee :class:`Demo`.\n"}, "upload-description", "line 1"),
        ({"metadata": "\n.. include:: notes.txt\n"}, "upload-description", "disabled"),
        ({"metadata": f"Summary: {'x' * 513}\n"}, "upload-description", "513"),
    ],
)
def test_what_the_index_refuses(made, options, rule, said):
    wheel = made(**options)
    (finding,) = refused(wheel)
    assert finding.rule == rule
    assert said in finding.message
    assert wheel.check() == ()


@pytest.mark.parametrize(
    "metadata",
    ["Description-Content-Type: text/markdown\n\n# `a\n", "\nTitle\n=====\n\n.. code-block:: python\n\n   x = 1\n"],
)
def test_what_it_accepts(made, metadata):
    assert refused(made(tag="py3-none-manylinux_2_28_x86_64", metadata=metadata)) == []


def test_data_descriptors(made):
    class Pipe(io.BytesIO):
        def seek(self, *arguments):
            raise OSError

    wheel, pipe = made(), Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name in wheel.files:
            archive.writestr(name, wheel.read_bytes(name))
    wheel.path.write_bytes(pipe.getvalue())
    assert [found.rule for found in refused(Wheel(wheel.path))] == ["upload-data-descriptor"]


def test_size(made, monkeypatch):
    monkeypatch.setattr(upload, "_LARGEST_FILE", 100)
    assert [finding.rule for finding in refused(made())] == ["upload-size"]


@pytest.mark.parametrize(
    ("platform", "fix"),
    [
        ("linux_aarch64", "auditwheel"),
        ("macosx_13_3_arm64", "MACOSX_DEPLOYMENT_TARGET"),
        ("macosx_16_0_arm64", "MACOSX_DEPLOYMENT_TARGET"),
        ("macosx_14_0_aarch64", "arm64"),
        ("pyodide_2025_0_wasm32", "pyemscripten"),
        *((each, "spell") for each in ("manylinux_2_28_arm64", "manylinux2010_aarch64", "musllinux_1_2_ppc64")),
        *((each, "spell") for each in ("win_x86_64", "android_24_aarch64", "ios_13_0_arm64", "freebsd_14_amd64")),
    ],
)
def test_refused_platforms(made, platform, fix):
    (finding,) = findings(made(tag=f"py3-none-win32.{platform}").path, "upload-platform-tag")
    assert finding.message.endswith(f"tag {platform}")
    assert fix in finding.hint


def test_accepted_platforms(made):
    platforms = "linux_armv6l.manylinux_2_39_riscv64.manylinux2014_ppc64.macosx_10_13_intel.macosx_26_0_arm64"
    platforms += ".win_arm64.android_24_arm64_v8a.ios_13_0_arm64_iphoneos.pyemscripten_2025_0_wasm32"
    assert findings(made(tag=f"py3-none-{platforms}").path, "upload-platform-tag") == []


def test_a_version_need_not_be_normalised(made):
    assert refused(made(version="2024.01.05")) == []


@pytest.mark.parametrize(
    ("options", "rule"),
    [({"name": "Demo"}, "upload-filename"), ({"version": "1.0.0"}, "upload-filename"), ({"version": "2"}, "name-")],
)
def test_a_file_renamed_without_its_dist_info(made, options, rule):
    path = made(SCRIPTS, **options).path
    found = refused(Wheel(path.rename(path.with_name("demo-1.0-py3-none-any.whl"))))
    assert [finding.rule.startswith(rule) for finding in found] == [True]


def test_a_wheel_that_packs_too_well(made, monkeypatch):
    wheel = made(SCRIPTS | {"demo/table.bin": bytes(2**20)})
    assert refused(wheel) == []
    monkeypatch.setattr(upload, "_ZIP_BOMB_SIZE", 100)
    assert ["times its size" in finding.message for finding in refused(wheel)] == [True]
    assert refused(made()) == []


def with_folders(wheel, *names, **attributes):
    with warnings.catch_warnings(), zipfile.ZipFile(wheel.path, "a") as archive:
        warnings.simplefilter("ignore")  # a duplicate name may be the point
        for name in names:
            info = zipfile.ZipInfo(name)
            for attribute, value in attributes.items():
                setattr(info, attribute, value)
            archive.writestr(info, b"")
    return Wheel(wheel.path)


def field(kind, data):
    return struct.pack("<HH", kind, len(data)) + data


@pytest.mark.parametrize(
    ("names", "attributes", "said"),
    [
        (["demo/"], {"comment": b"mine"}, "a comment"),
        (["demo/", "demo/"], {}, "more than once"),
        (["demo/"], {"extra": b"\x99"}, "malformed extra"),
        (["demo/"], {"extra": field(1, bytes(4))}, "malformed extra"),
        (["demo/"], {"extra": field(1, bytes(16)) * 2}, "malformed extra"),
        (["demo/"], {"extra": field(1, bytes(8) + b"\x07" + bytes(7))}, "malformed extra"),
        (["demo/"], {"extra": field(0x7075, bytes(5) + b"\xff")}, "malformed extra"),
        (["demo/"], {"compress_type": zipfile.ZIP_BZIP2}, "another method"),
    ],
)
def test_zip_features_that_the_index_refuses(made, names, attributes, said):
    (finding,) = refused(with_folders(made(), *names, **attributes))
    assert (finding.rule, finding.paths) == ("upload-archive", ("demo/",))
    assert said in finding.message


def test_a_member_that_the_directory_leaves_out(made):
    wheel = made()
    with zipfile.ZipFile(wheel.path, "a") as archive:
        archive.writestr("unlisted/", b"")
        archive.filelist.pop()
    assert ["does not list" in finding.message for finding in refused(Wheel(wheel.path))] == [True]


def test_a_name_in_a_dos_code_page(made):
    wheel = with_folders(made(), "demo/X/")
    wheel.path.write_bytes(wheel.path.read_bytes().replace(b"demo/X/", b"demo/\x82/"))
    assert ["UTF-8" in finding.message for finding in refused(Wheel(wheel.path))] == [True]


def test_an_end_record_that_miscounts(made):
    wheel = made()
    data = wheel.path.read_bytes()
    wheel.path.write_bytes(data[:-14] + struct.pack("<HH", 2, 2) + data[-10:])
    assert ["counts 2 members" in finding.message for finding in refused(Wheel(wheel.path))] == [True]


def test_zip_features_that_it_accepts(made, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 5)
    wheel = with_folders(made(SCRIPTS | {"demo/é.txt": "some text"}), "demo/", extra=field(0x5455, bytes(5)) * 2)
    with zipfile.ZipFile(wheel.path, "a") as archive:
        archive.comment = b"on the archive as a whole"
    assert refused(Wheel(wheel.path)) == []
