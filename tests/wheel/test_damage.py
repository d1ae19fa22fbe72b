"""Whatever the bytes are, the answer is a finding or our own error."""

import contextlib
import random
import struct
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import Wheel, WheelcheckError, _limits
from pytest_wheelcheck._wheel.record import Record
from pytest_wheelcheck._wheel.stream import MemberStream
from support.verdicts import refuses
from support.wheels import digest, make_wheel

ALL_RULES = {"select": ["*"]}
WORDS = ["sha256=", "md5=", ",", '"', "\n", "\r", "=", "a/b", "0", "\0", "\ufeff", "é", "shake_128=", "A" * 43, "-1"]
FIELDS = ["Name: ", "Version: ", "Requires-Dist: ", "Requires-Python: ", "License-File: ", "Import-Name: ", "Tag: "]
FIELDS += ["Description-Content-Type: ", "License-Expression: ", "[console_scripts]\n", "a = b:c", "; extra == 'x'"]
FIELDS += [">=3", "(", " ", ".", "..", "py3-none-any", "Dynamic: ", "Provides-Extra: ", "Classifier: "]
TEXTS = st.lists(st.sampled_from(WORDS + FIELDS), max_size=25).map("".join)
NAMES = st.lists(st.sampled_from([*"/./\\a:", "demo", "..", "{data}", "{dist_info}", ".py", ".so", "__init__", "é"]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 255)), min_size=1, max_size=4))
def test_changed_bytes_never_pass_with_other_contents(folder, edits):
    path = make_wheel(folder)
    original = {name: Wheel(path).read_bytes(name) for name in Wheel(path).files}
    data = bytearray(path.read_bytes())
    for position, value in edits:
        data[position % len(data)] = value
    path.write_bytes(data)
    wheel = Wheel(path)
    with contextlib.suppress(WheelcheckError):
        if not any(finding.severity == "error" for finding in wheel.check(**ALL_RULES)):
            assert {name: wheel.read_bytes(name) for name in wheel.files} == original


@given(st.sampled_from(["METADATA", "WHEEL", "RECORD", "entry_points.txt", "top_level.txt"]), TEXTS)
def test_any_metadata_file_gives_findings_not_a_crash(folder, name, text):
    wheel = Wheel(make_wheel(folder, edit=lambda members: members.update({f"demo-1.0.dist-info/{name}": text})))
    assert any(finding.severity == "error" for finding in wheel.check(**ALL_RULES))
    with pytest.raises(AssertionError):
        wheel.assert_installs()


@given(st.lists(NAMES.map("".join).filter(bool), max_size=4))
def test_any_names_are_judged_and_installed_without_a_crash(folder, names):
    wheel = Wheel(make_wheel(folder, dict.fromkeys(names, "")))
    assert all(finding.message for finding in wheel.check(**ALL_RULES))
    with contextlib.suppress(AssertionError):
        wheel.assert_installs()


@given(TEXTS)
def test_a_good_row_of_record_survives_whatever_precedes_it(text):
    record = Record(f"{text}\ngood.py,{digest(b'')},0\n".encode(), "RECORD")
    assert record.entries["good.py"].size == 0


def test_a_stream_gives_the_right_bytes_in_any_order():
    rng = random.Random(0)
    data = rng.randbytes(2**16) * 400

    def chunks():
        return (data[start : start + 700_001] for start in range(0, len(data), 700_001))

    stream = MemberStream(len(data), chunks(), chunks)
    for offset in [len(data) - 5, 2**23 + 1, 2**23 - 3, *(rng.randrange(len(data)) for _ in range(20))]:
        assert stream.read_at(offset, 1000) == data[offset : offset + 1000]


def test_memory_does_not_grow_with_a_member(tmp_path):
    wheel = Wheel(make_wheel(tmp_path, {"demo/big.bin": bytes(100 * 2**20)}))
    tracemalloc.start()
    wheel.assert_record_valid()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * 2**20


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("MEMBERS", 3, "it has 5 members; the limit is 3"),
        ("UNPACKED_SIZE", 10, "the limit is 10 B"),
        ("NAME_LENGTH", 20, "characters; the limit is 20"),
    ],
)
def test_an_archive_past_a_limit_is_refused(made, monkeypatch, limit, value, said):
    monkeypatch.setattr(_limits, limit, value)
    assert said in refuses(made().check)


def test_huge_metadata_is_refused_unread(made):
    assert "the limit is 16.0 MiB" in refuses(made(metadata="\n" + "x" * 2**24).check)


def test_a_member_stops_inflating_at_its_declared_size(tmp_path):
    path = make_wheel(tmp_path, {"demo/bomb": bytes(2**24)}, compression=zipfile.ZIP_DEFLATED)
    path.write_bytes(path.read_bytes().replace(struct.pack("<L", 2**24) + b"\x09\0", struct.pack("<L", 10) + b"\x09\0"))
    assert "more than its declared 10 bytes" in Wheel(path).check(select=["zip-corrupt"])[0].message
