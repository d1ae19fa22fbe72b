import base64
import hashlib

import pytest

from support.verdicts import fails, only
from support.wheels import digest

RECORD = "demo-1.0.dist-info/RECORD"
CODE = b"VALUE = 1\n"
HASH = digest(CODE).encode()


def record(old, new):
    return {"edit": lambda members: members.update({RECORD: members[RECORD].replace(old, new)})}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (HASH, b"sha256=" + hashlib.sha256(CODE).hexdigest().encode(), "hexadecimal"),
        (HASH, HASH + b"=", "padded"),
        (HASH, b"sha256=" + base64.b64encode(hashlib.sha256(CODE).digest()), "padded"),
        (HASH, digest(CODE, "sha1").encode(), "uses sha1"),
        (HASH, b"crc=1", "known algorithm"),
        (HASH, b"sha256=abc", "not base64"),
        (HASH, b"", "without a hash"),
        (b",10\n", b",ten\n", "whole numbers"),
        (b",10\n", b",10\n\n", "blank rows"),
        (b",10\n", b"\n", "three fields"),
        (b"demo-1.0.dist-info/METADATA", b"\xef\xbb\xbfdemo-1.0.dist-info/METADATA", "byte order mark"),
    ],
)
def test_a_fault_of_form_is_named_without_a_cascade(made, old, new, said):
    found = made(**record(old, new)).check()
    assert {finding.rule for finding in found} == {"record-malformed"}
    assert said in found[0].message


@pytest.mark.parametrize(
    "options",
    [
        record(b"\n", b"\r\n"),
        record(HASH, digest(CODE, "sha512").encode()),
        {"files": {'demo/a, "b".txt': "x", "demo/é\n.txt": "y"}, "tag": "py3-none-linux_x86_64"},
        {"edit": lambda members: members.update({f"{RECORD}.jws": b"signature"})},
    ],
)
def test_unusual_but_valid(made, options):
    made(**options).assert_record_valid()


@pytest.mark.parametrize(
    ("edit", "rule", "path"),
    [
        (
            lambda members: members.update({"demo/__init__.py": "VALUE = 2\n"}),
            "record-hash-mismatch",
            "demo/__init__.py",
        ),
        (record(b",10\n", b",11\n")["edit"], "record-hash-mismatch", "demo/__init__.py"),
        (lambda members: members.update({"demo/new.txt": "x"}), "record-unlisted-file", "demo/new.txt"),
        (record(RECORD.encode() + b",,\n", b"")["edit"], "record-unlisted-file", RECORD),
        (record(b"demo/__init__", b"demo//__init__")["edit"], "record-unlisted-file", "demo/__init__.py"),
        (record(b",10\n", b",10\ndemo/gone.py," + HASH + b",10\n")["edit"], "record-missing-file", "demo/gone.py"),
    ],
)
def test_disagreement(made, edit, rule, path):
    wheel = made(edit=edit)
    assert only(wheel, rule).paths == (path,)
    assert path in fails(wheel.assert_record_valid)


def test_a_record_saved_as_utf16_is_one_finding(made):
    wheel = made(edit=lambda members: members.update({RECORD: members[RECORD].decode().encode("utf-16")}))
    assert "UTF-16" in only(wheel, "record-malformed").message
    assert "UTF-16" in fails(wheel.assert_record_valid)


def test_a_hexadecimal_digest_is_still_verified(made):
    wheel = made(**record(HASH, b"sha256=" + b"0" * 64))
    assert {finding.rule for finding in wheel.check()} == {"record-malformed", "record-hash-mismatch"}


def test_no_record_fails_the_matcher(made):
    assert "has no demo-1.0.dist-info/RECORD" in fails(
        made(edit=lambda members: members.pop(RECORD)).assert_record_valid
    )


def test_a_record_in_another_encoding_is_one_finding(made):
    wheel = made({"demo/é.txt": "x"}, **record("é".encode(), "é".encode("latin-1")))
    assert "not UTF-8" in only(wheel, "record-malformed").message


@pytest.mark.parametrize("row", [b'"never closed', b"x" * 200_000 + b",,"], ids=["open quote", "huge field"])
def test_a_row_that_csv_cannot_split_does_not_make_the_later_files_unlisted(made, row):
    wheel = made(**record(b",10\n", b",10\n" + row + b"\n"))
    assert "three fields" in only(wheel, "record-malformed").message


def test_the_rows_after_an_open_quote_are_still_checked(made):
    wheel = made(**record(b"demo/__init__.py," + HASH, b'"never closed\ndemo/__init__.py,' + digest(b"other").encode()))
    assert [each.paths for each in wheel.check(select=["record-*"]) if each.rule != "record-malformed"] == [
        ("demo/__init__.py",)
    ]
