"""Floors and libraries: in the report, against the previous release, and in assert_bundles."""

import json
import random

import pytest
from markdown_it import MarkdownIt

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._wheel.archive import Archive
from support.binaries import elf, macho, pe
from support.verdicts import command, fails
from support.wheels import make_wheel

OLD_GLIBC, NEW_GLIBC = "manylinux2014_x86_64", "manylinux_2_28_x86_64"
LIBRARY = elf(symbols=["part"])


def linux_files(bundled=(), external=()):
    core = elf(needed=["libc.so.6", *bundled, *external], runpath="$ORIGIN/../demo.libs")
    return {"demo/__init__.py": "", "demo/_core.abi3.so": core} | {f"demo.libs/{name}": LIBRARY for name in bundled}


@pytest.fixture
def changed(tmp_path, dist):
    before = linux_files(["libssl-0123abcd.so.1.1", "libpng16-0123abcd.so.16"], ["libz.so.1"])
    after = linux_files(["libssl-4567abcd.so.3", "libpng16-4567abcd.so.16", "libgomp-4567abcd.so.1"], ["libGL.so.1"])
    make_wheel(tmp_path / "old", before, version="0.9", tag=f"cp310-abi3-{OLD_GLIBC}")
    make_wheel(dist, after, tag=f"cp310-abi3-{NEW_GLIBC}")
    return ("check", dist, "--previous", tmp_path / "old")


def test_each_change_is_in_the_text(changed):
    assert (
        "  manylinux_x86_64  glibc 2.28 (was 2.17); bundled: gomp (added), ssl 3 (was 1.1), png16; "
        "external: libGL.so.1 (added), libz.so.1 (removed)"
    ) in command(*changed).out.splitlines()


def test_a_run_without_findings_shows_only_what_changed(changed):
    ignored = ("--ignore", "platform-floor-raised,bundled-license-missing,sdist-missing")
    out = command(*changed, *ignored).out
    assert "no findings" in out
    assert "gomp (added)" in out
    assert "binaries of" not in command(*changed[:2], *ignored).out


def test_each_change_is_bold_in_markdown(changed):
    html = MarkdownIt().enable("table").render(command(*changed, "--format", "markdown").out)
    assert "<strong>glibc 2.28 (was 2.17)</strong></td>" in html
    assert "<strong>gomp (added)</strong>, <strong>ssl 3 (was 1.1)</strong>, png16</td>" in html


def test_each_change_is_in_json(changed):
    (wheel,) = json.loads(command(*changed, "--format", "json").out)["wheels"]
    assert wheel["binaries"]["oldest"] == [{"name": "glibc", "version": "2.28", "change": "was 2.17"}]
    assert {"name": "png16", "version": None, "change": None} in wheel["binaries"]["bundled"]


def test_show_lists_the_floor_and_the_libraries(changed, dist):
    lines = command("show", dist).out.splitlines()
    assert {"  oldest: glibc 2.28", "  bundled: gomp, png16, ssl", "  external: libGL.so.1"} <= set(lines)
    lines = command("show", *changed[1:]).out.splitlines()
    assert {"  oldest: glibc 2.28 (was 2.17)", "  bundled: gomp (added), png16, ssl 3 (was 1.1)"} <= set(lines)


def test_a_librarys_name_stays_text_in_markdown(dist):
    make_wheel(dist, linux_files(external=["lib<b>|*x*.so"]), tag=f"cp310-abi3-{NEW_GLIBC}")
    html = MarkdownIt().enable("table").render(command("check", dist, "--format", "markdown").out)
    assert ">lib&lt;b&gt;|*x*.so</td>" in html


def test_a_universal2_wheel_is_shown_as_that(dist):
    for platform in ("macosx_10_12_x86_64.macosx_11_0_arm64.macosx_10_12_universal2", "win_amd64"):
        make_wheel(dist, {"demo/__init__.py": ""}, tag=f"py3-none-{platform}")
    lines = command("check", dist).out.splitlines()
    assert [line.split()[0] for line in lines if line.startswith("macosx")] == ["macosx_universal2"]
    assert "  macosx_universal2  macOS 10.12" in lines


def test_a_second_check_shows_the_libraries_without_reading_them(dist, tmp_path, monkeypatch):
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    files = linux_files(external=["libz.so.1"]) | {"demo/big.bin": random.Random(0).randbytes(2**20)}
    path = make_wheel(dist, files, tag=f"cp310-abi3-{NEW_GLIBC}")
    first = command("check", path, "-v")
    read, chunks = [], Archive.chunks
    monkeypatch.setattr(Archive, "chunks", lambda self, info, *more: read.append(info) or chunks(self, info, *more))
    assert command("check", path, "-v") == first
    assert "external: libz.so.1" in first.out
    assert "big.bin" not in str(read)


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ([OLD_GLIBC], [NEW_GLIBC], ["warning manylinux_x86_64"]),
        ([OLD_GLIBC, NEW_GLIBC], [NEW_GLIBC, "win32"], ["warning manylinux_x86_64"]),
        (["musllinux_1_1_aarch64"], ["musllinux_1_2_aarch64"], ["warning musllinux_aarch64"]),
        (["macosx_10_9_universal2"], ["macosx_10_13_x86_64", "macosx_11_0_arm64"], ["warning macosx_x86_64"]),
        ([OLD_GLIBC], [NEW_GLIBC, "any"], ["note manylinux_x86_64"]),
        ([OLD_GLIBC], [OLD_GLIBC, NEW_GLIBC], []),
        ([OLD_GLIBC], ["manylinux_2_17_x86_64"], []),
        ([NEW_GLIBC], [OLD_GLIBC], []),
        ([OLD_GLIBC], [OLD_GLIBC, "manylinux_2_28_aarch64"], []),
        ([OLD_GLIBC], ["linux_x86_64"], []),
    ],
)
def test_a_raised_floor(tmp_path, dist, before, now, expected):
    for platform in before:
        make_wheel(tmp_path / "old", {"demo/__init__.py": ""}, version="0.9", tag=f"py3-none-{platform}")
    for platform in now:
        make_wheel(dist, {"demo/__init__.py": ""}, tag=f"py3-none-{platform}")
    assert raised_floors(dist, tmp_path / "old") == expected


def test_a_new_python_may_have_a_higher_floor(tmp_path, dist):
    make_wheel(tmp_path / "old", {"demo/__init__.py": ""}, version="0.9", tag=f"cp312-cp312-{OLD_GLIBC}")
    make_wheel(dist, {"demo/__init__.py": ""}, tag=f"cp312-cp312-{OLD_GLIBC}")
    make_wheel(dist, {"demo/__init__.py": ""}, tag=f"cp313-cp313-{NEW_GLIBC}")
    assert raised_floors(dist, tmp_path / "old") == []


def test_an_upgraded_image_is_one_warning(tmp_path, dist):
    for machine in ("x86_64", "aarch64"):
        make_wheel(tmp_path / "old", {"demo/__init__.py": ""}, version="0.9", tag=f"py3-none-manylinux_2_17_{machine}")
        make_wheel(dist, {"demo/__init__.py": ""}, tag=f"py3-none-manylinux_2_28_{machine}")
    out = command("check", dist, "--previous", tmp_path / "old").out
    assert out.count("needs glibc 2.28") == 1
    assert "all 2 wheels" in out
    assert all(f"platform-floor-raised: manylinux_{machine}" in out for machine in ("x86_64", "aarch64"))


@pytest.mark.parametrize(("now", "shows_a_change"), [([NEW_GLIBC], True), ([OLD_GLIBC, NEW_GLIBC], False)])
def test_the_table_shows_the_loss_of_one_of_two_floors(tmp_path, dist, now, shows_a_change):
    for platform in (OLD_GLIBC, NEW_GLIBC):
        make_wheel(tmp_path / "old", linux_files(), version="0.9", tag=f"cp310-abi3-{platform}")
    for platform in now:
        make_wheel(dist, linux_files(), tag=f"cp310-abi3-{platform}")
    out = command("check", dist, "--previous", tmp_path / "old").out
    assert ("glibc 2.28 (was 2.17)" in out) is shows_a_change


def raised_floors(dist, old):
    report = json.loads(command("check", dist, "--previous", old, "--format", "json").out)
    findings = [each for wheel in report["wheels"] for each in wheel["findings"]]
    raised = [each for each in findings if each["rule"] == "platform-floor-raised"]
    return [" ".join([each["severity"], *each["subjects"]]) for each in raised]


@pytest.mark.parametrize(
    ("licences", "unnamed"),
    [
        ({"{dist_info}/licenses/LICENSE": "MIT, from A to Z"}, [("gomp", "png16", "z")]),
        ({"{dist_info}/licenses/LICENSE.zlib": "terms"}, [("gomp", "png16")]),
        ({"{dist_info}/LICENSE": "Files: libz-*.so, libpng. GCC Runtime Library Exception"}, []),
        ({"demo/LICENSE-3RD-PARTY.txt": "terms"}, []),
    ],
)
def test_bundled_libraries_and_their_licences(dist, licences, unnamed):
    files = linux_files(["libz-0123abcd.so.1", "libpng16-0123abcd.so.16", "libgomp-0123abcd.so.1"]) | licences
    found = Wheel(make_wheel(dist, files, tag=f"cp310-abi3-{NEW_GLIBC}")).check(select=["bundled-license-missing"])
    assert [each.subjects for each in found] == unnamed
    assert all(each.severity == "note" for each in found)


def test_one_licence_covers_the_parts_of_its_project(dist):
    parts = ["libbrotlidec.so.1", "libwebpmux.so.3", "libsharpyuv.so.0", "libsqlite3.so.0"]
    files = linux_files(parts) | {"{dist_info}/LICENSE": "Brotli; libwebp"}
    assert not Wheel(make_wheel(dist, files, tag=f"cp310-abi3-{NEW_GLIBC}")).check(select=["bundled-license-missing"])


@pytest.mark.parametrize(
    ("platform", "files"),
    [
        (NEW_GLIBC, {"demo.libs/libz-1a2b3c4d.so.1.3": LIBRARY, "demo.libs/libgomp-0f1e2d3c-1a2b3c4d.so.1": LIBRARY}),
        ("macosx_11_0_arm64", {"demo/.dylibs/libz.1.3.dylib": macho(), "demo/.dylibs/libgomp.1.dylib": macho()}),
        ("win_amd64", {f"Z-{'a1' * 16}.dll": pe(), "demo.libs/libgomp-1.dll": pe(), "demo.libs/.load-order": "Z"}),
    ],
)
def test_assert_bundles(dist, platform, files):
    wheel = Wheel(make_wheel(dist, files | {"demo/lib/libown.so": LIBRARY}, tag=f"py3-none-{platform}"))
    wheel.assert_bundles("z", "gomp")
    wheel.assert_bundles("libz.so.1", "libgomp")
    assert "gomp is bundled" in fails(wheel.assert_bundles, "z")
    assert "gomp is bundled" in fails(wheel.assert_bundles)
    assert "ssl is not bundled" in fails(wheel.assert_bundles, "z", "gomp", "ssl")


def test_a_wheels_own_library_is_not_bundled(dist):
    wheel = Wheel(make_wheel(dist, {"demo/lib/libown.so": LIBRARY}, tag=f"py3-none-{NEW_GLIBC}"))
    wheel.assert_bundles()
    assert "no repair tool" in fails(wheel.assert_bundles, "own")
