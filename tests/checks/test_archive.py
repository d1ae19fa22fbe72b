import stat
import zipfile

import pytest

from pytest_wheelcheck import Wheel
from support.verdicts import only
from support.wheels import add_member, findings, make_wheel


def rewritten(wheel, change):
    wheel.path.write_bytes(change(wheel.path.read_bytes()))
    return Wheel(wheel.path)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:-30], "cut short"),
        (lambda data: b"\n<HTML>Not found</HTML>", "HTML page"),
        (lambda data: b"version https://git-lfs.example.org/spec/v1\n", "Git LFS pointer"),
        (lambda data: b"\x1f\x8b\x08", "perhaps an sdist"),
        (lambda data: data.replace(b"PK\x01\x02", b"PK\x01\x03"), "directory is damaged"),
        (lambda data: data.replace(b"VALUE = 1", b"VALUE = 2"), "demo/__init__.py has a bad CRC"),
        (lambda data: data.replace(b"Name: demo", b"Name: dema"), "METADATA has a bad CRC"),
        (lambda data: data.replace(b"sha256=", b"sha257="), "RECORD has a bad CRC"),
    ],
)
def test_damage_is_named_and_is_one_finding(made, change, said):
    assert said in only(rewritten(made(compression=zipfile.ZIP_STORED), change), "zip-corrupt").message


def test_zip64_comments_and_folder_entries_are_fine(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 5)
    path = make_wheel(tmp_path, {"demo/": "", "demo/__init__.py": "VALUE = 1\n", "demo/a..b.txt": "x"})
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = b"made with care"
    assert b"PK\x06\x06" in path.read_bytes()
    assert Wheel(path).check() == ()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda data: data + b"xy", "2 trailing bytes"),
        (lambda data: b"#!/bin/sh\n" + data, "preceded by 10 bytes"),
        (lambda data: data.replace(b"demo/__init__.py", b"demo/__INIT__.py", 1), "disagree on the name"),
    ],
)
def test_an_archive_with_two_readings_is_unsupported(made, change, said):
    assert said in only(rewritten(made(), change), "zip-unsupported").message


def test_other_compression_is_unsupported(made):
    assert "LZMA" in only(made(compression=zipfile.ZIP_LZMA), "zip-unsupported").message


@pytest.mark.parametrize("second", ["VALUE = 1\n", "VALUE = 2\n"])
def test_a_name_twice(made, second):
    path = made().path
    add_member(path, "demo/__init__.py", second)
    assert only(Wheel(path), "zip-duplicate-member").paths == ("demo/__init__.py",)


@pytest.mark.parametrize("other", ["{data}/platlib/demo/a.py", "demo/./a.py", "demo/a.py/b.txt"])
def test_two_members_for_one_place(made, other):
    assert "demo/a.py" in findings(made({"demo/a.py": "", other: ""}).path, "zip-duplicate-member")[0].paths


@pytest.mark.parametrize("name", ["/etc/x", "C:/x", "demo/../../x", "demo\\x.txt"])
def test_unsafe_paths(made, name):
    assert findings(made({"demo/a.py": "", name: ""}).path, "unsafe-path")[0].paths == (name,)


def test_a_link(made):
    path = made().path
    add_member(path, "demo/lib.so", "lib.so.1", mode=stat.S_IFLNK | 0o777)
    assert findings(path, "symlink-member")[0].paths == ("demo/lib.so",)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("demo-1.0-py3-none-any (2).whl", "browser"),
        ("demo.whl", "wrong number of parts"),
        ("demo-1.0-py3-none-any-gpu.whl", "variant label 'gpu'"),
        ("demo-1.0-py3-none-any+x.whl", "'+'"),
    ],
)
def test_a_bad_file_name_is_one_finding(made, name, said):
    path = made().path
    assert said in only(Wheel(path.rename(path.with_name(name))), "filename-invalid").message


def test_build_tags_and_unsorted_tag_sets_are_fine(made):
    path = made(tag="py3.py2-none-any").path
    assert Wheel(path.rename(path.with_name("demo-1.0-2fix-py3.py2-none-any.whl"))).check() == ()
