import contextlib
import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._analysis.compare import snapshot
from pytest_wheelcheck._settings import Settings
from support.sources import open_wheel
from support.verdicts import fails, refuses
from support.wheels import make_wheel

FILES = {
    "demo/__init__.py": "",
    "demo/_c.cp312-win_amd64.pyd": "",
    f"demo.libs/z-{'0a' * 16}.dll": "",
    "{data}/scripts/tool": "",
    "{dist_info}/entry_points.txt": "[console_scripts]\nrun = demo : main\n[pytest11]\ndemo = demo\n",
}
METADATA = "Requires-Python: >=3.10\nRequires-Dist: A_b[Y,x] (>=1,<2)\nProvides-Extra: cli\n"
METADATA += "Requires-Dist: demo-cli==1.0; extra=='cli'\n"

# Users have this stored. Every later release must read it, and match it with the same wheel.
FORMAT_1 = """\
# wheelcheck snapshot, format 1
# Rewrite it with: pytest --wheelcheck-update

[win_amd64]
requires-python >=3.10
requires a-b[x,y]<2,>=1
requires demo-cli=={version}; extra == "cli"
extra cli
script run = demo:main
entry-point [pytest11] demo = demo
license LICENSE
file demo.libs/z-{hash}.dll
file demo/__init__.py
file demo/_c.{ext}
file {data}/scripts/tool
"""


def matcher(root, files=FILES, *, update=False, tag="cp312-cp312-win_amd64", version="1.0"):
    path = make_wheel(root / "dist", files, tag=tag, version=version, metadata=METADATA.replace("1.0", version))
    return open_wheel(path, Settings(root=root, update_snapshots=update)).assert_matches_snapshot


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "tests" / "snapshots" / "demo.txt"
    path.parent.mkdir(parents=True)
    path.write_bytes(FORMAT_1.encode())
    return path


def test_a_missing_snapshot_fails_and_update_writes_format_1(tmp_path):
    message = fails(matcher(tmp_path))
    assert "there is no snapshot" in message
    assert "--wheelcheck-update" in message
    assert not (tmp_path / "tests").exists()
    matcher(tmp_path, update=True)()
    assert [path.read_bytes() for path in (tmp_path / "tests" / "snapshots").iterdir()] == [FORMAT_1.encode()]


@pytest.mark.parametrize("saved", [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", " \t\r\n")])
def test_format_1_matches_another_version_and_python_however_it_was_saved(tmp_path, file, saved):
    file.write_bytes(saved.encode())
    matcher(tmp_path, version="2.0.1", tag="cp313-cp313-win_amd64")()


def test_changes_are_listed_and_can_be_ignored(tmp_path, file):
    check = matcher(
        tmp_path, FILES | {"demo/new.py": "", "{data}/scripts/tool": None, "{dist_info}/entry_points.txt": None}
    )
    assert "\n  - file {data}/scripts/tool\n  + file demo/new.py\n" in fails(check)
    check(ignore_files=["demo/new.py", "{data}/**"], ignore_metadata=["run", "demo"])


def test_updates_keep_the_other_platforms(tmp_path, file):
    tags = [f"cp312-cp312-manylinux_2_28_{name}" for name in ("x86_64", "aarch64", "i686", "s390x")]
    assert "has no [manylinux_x86_64]" in fails(matcher(tmp_path, tag=tags[0]))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda tag: matcher(tmp_path, {"demo/a.py": ""}, tag=tag, update=True)(), tags))
    matcher(tmp_path)()
    assert len(snapshot.read(file)) == 5


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (FORMAT_1.replace("format 1", "format 2"), "upgrade"),
        (FORMAT_1 + "<<<<<<< HEAD\n", "line 16"),
        ("my notes\n", "not a wheelcheck snapshot"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_overwritten(tmp_path, file, text, said):
    file.write_text(text)
    assert said in refuses(matcher(tmp_path))
    assert said in refuses(matcher(tmp_path, update=True))
    assert file.read_text() == text


def test_a_full_disk_leaves_the_old_snapshot(tmp_path, file, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    update = matcher(tmp_path, {"demo/a.py": ""}, update=True)
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in refuses(update)
    assert [path.read_text() for path in file.parent.iterdir()] == [FORMAT_1]


@given(names=st.lists(st.text("a/ #[]\n\r\x85\u2028\xa0é\\{}", min_size=1, max_size=8), max_size=4))
def test_any_names_survive_the_round_trip(tmp_path_factory, names):
    root = tmp_path_factory.getbasetemp() / "round-trip"
    matcher(root, dict.fromkeys(names, ""), update=True)()
    matcher(root, dict.fromkeys(names, ""))()


@given(position=st.integers(0, len(FORMAT_1)), noise=st.binary(max_size=6))
def test_any_damage_is_read_or_refused(tmp_path_factory, position, noise):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes(FORMAT_1.encode()[:position] + noise + FORMAT_1.encode()[position:])
    with contextlib.suppress(WheelcheckError):
        assert all(snapshot.in_order(lines) is not None for lines in snapshot.read(path).values())
